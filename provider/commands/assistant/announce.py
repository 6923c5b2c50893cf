"""`assistant/announce`: a spoken message, through MA's own announcements."""

import textwrap
from typing import Annotated

from ...errors import InvalidArguments
from ...gate.own import Proposal, Reader, Step, own_planner
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...specs.speakers import leader_of, led_by
from ...text.quoting import quoted
from .items import present
from .room_sets import RoomPlan, Rooms, RoomSet, VolumeLevel, unique

_PLAY_ANNOUNCEMENT = "players/cmd/play_announcement"
_MOST_CHARACTERS = 400  # about 25 seconds of speech, for which the call waits


@own_planner(
    "assistant/announce",
    Capability.CONTROL_MEDIA,
    scope="players.control",
    everyday=Everyday("(message, player)", rank=1),
)
async def announce(
    reader: Reader,
    message: str,
    player: Rooms = None,
    volume: VolumeLevel | None = None,
    language: Annotated[str, {"pattern": "^[A-Za-z0-9_-]{2,20}$"}] | None = None,
) -> Proposal:
    """Speak an announcement in one room, several or all at once. The music carries on afterwards.

    :param message: The words to say.
    :param player: A room, a list of rooms, or `all`. Default: what is playing.
    :param volume: The level for the announcement alone.
    :param language: Such as nl-NL. Default: that of Music Assistant's voice.
    """
    if not 0 < len(text := " ".join(message.split())) <= _MOST_CHARACTERS:
        raise InvalidArguments(f"message takes 1 to {_MOST_CHARACTERS} characters.")
    rooms = RoomSet.of(reader, player)
    speakers, records = rooms.speakers, await reader.for_deciding().records.players()
    native = {each.id for each in records if each.has_feature("play_announcement")}
    targets = []
    for head in unique(leader_of(rooms.players, each) for each in speakers):
        members = led_by(rooms.players, head) or [head]
        meant = [each for each in members if each in speakers]
        # MA would break a group up, for a while, to reach a member that cannot announce by itself.
        is_as_one = meant == members and not native.issuperset(each.id for each in members)
        targets += [head] if is_as_one else meant
    plan = RoomPlan(rooms, speakers)
    given = present(message=text, volume_level=volume or None, language=language)
    plan.add_at_once(
        (each, Step(_PLAY_ANNOUNCEMENT, {"player_id": each.id, **given})) for each in targets
    )
    # A quotation is cut short, and the person who confirms must see every word.
    said = map(quoted, textwrap.wrap(text))
    level = f" at volume {volume}" if volume else ""
    return Proposal(f"Announce {' '.join(said)} on {rooms.phrase}{level}", plan.report, plan.steps)
