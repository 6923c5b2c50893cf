"""What counts as seen, for speakers and sources that the sandbox does not have."""

from dataclasses import replace

import pytest

from provider.catalog.values import ValueReader
from provider.errors import ExecutionFailed, InvalidArguments
from provider.gate.limits import GateLimits
from provider.gate.plan import BoundStep
from provider.gate.run.shortfall import require_renamed
from provider.host.interface import HostError
from provider.policy.decision import Needs
from tests.support.gate_rig import Rig


class House(Rig):
    limits = GateLimits(state_wait=0.02)

    def __init__(self, data_dir):
        super().__init__(data_dir)
        self.record = {"player_id": "kitchen"}
        self.queue = {
            "queue_id": "kitchen",
            "items": 3,
            "current_index": 0,
            "current_item": {"queue_item_id": "a"},
            "elapsed_time": 90,
            "state": "idle",
        }

        def get_player(_, player_id: str):
            return dict(self.record)

        def get_queue(_, queue_id: str):
            return dict(self.queue)

        self.registry.add("players/get", get_player)
        self.registry.add("player_queues/get", get_queue)

    def set(self, player="kitchen", **state):
        self.home.known_players = self.home.known_players | {
            player: replace(self.home.known_players[player], **state)
        }

    def offers(self, command, effect=lambda **_: None):
        """Add a command that takes any of the usual arguments."""

        def declared(
            _,
            player_id: str | None = None,
            queue_id: str | None = None,
            seconds: int = 10,
            speed: float = 1,
            queue_item_id: str | None = None,
            pos_shift: int = 1,
            powered: bool = True,
            muted: bool = True,
            volume_level: int = 0,
            option_key: str = "",
            option_value: int = 0,
        ):
            return None

        self.registry.add(command, declared)
        known, other = (
            self.registry.known[command],
            "player_id" if "queues" in command else "queue_id",
        )
        kept = tuple(each for each in known.parameters if each.name != other)
        self.registry.known[command] = replace(known, parameters=kept)
        self.registry.handlers[command] = lambda _, **given: effect(**given)

    async def send(self, command, **arguments):
        subject = "queue_id" if "queues" in command else "player_id"
        return await self.call(command, {subject: "kitchen"} | arguments)


@pytest.fixture
def house(tmp_path):
    return House(tmp_path)


@pytest.mark.parametrize(
    ("command", "arguments", "said"),
    [
        ("player_queues/skip", {"seconds": -30}, "the position is 90 s. Sending it again could"),
        ("player_queues/skip", {"seconds": 3}, "the position is 90 s"),
        ("player_queues/next", {}, "the queue is at index 0"),
        ("player_queues/previous", {}, "the queue is at index 0"),
        ("player_queues/move_item", {"queue_item_id": "gone"}, "did not move"),
        ("players/cmd/volume_set", {"volume_level": 5}, "“Kitchen” reports no volume"),
        ("players/cmd/set_option", {"option_key": "treble", "option_value": 1}, "was not seen"),
    ],
)
async def test_an_ignored_command_says_how_things_stand(house, command, arguments, said):
    house.offers(command)
    assert said in await house.send(command, **arguments)


async def test_a_player_that_is_off_or_drops_out_is_named_so(house):
    house.offers("players/cmd/play")
    house.set(powered=False)
    assert "“Kitchen” is switched off" in await house.send("players/cmd/play")
    house.offers("players/cmd/play", lambda **_: house.set(available=False))
    assert "“Kitchen” is offline" in await house.send("players/cmd/play")


async def test_a_member_that_stays_is_named(house):
    house.offers("players/cmd/ungroup")
    house.set(leader="attic")
    assert "“Kitchen” is in a group" in await house.send("players/cmd/ungroup")


async def test_the_error_shows_no_state_to_a_client_that_may_not_read_it(house):
    house.settings.write({"policy_default": "Custom", "policy_mode_control_playback": "allow"})
    house.offers("players/cmd/play")
    reply = await house.send("players/cmd/play")
    assert "may not read the player's state" in reply
    assert "Kitchen" not in reply


async def test_an_addition_that_is_ignored_says_that_nothing_came(house):
    def play_media(_, queue_id: str, media: list[str], option: str = ""):
        return None

    house.registry.add("player_queues/play_media", play_media)
    add = {"queue_id": "kitchen", "media": ["https://192.0.2.7/a.mp3"], "option": "add"}
    assert "gained 0 items" in await house.call("player_queues/play_media", add)


async def test_a_speaker_without_a_switch_is_on(house):
    house.offers("players/cmd/power")
    assert "data" in await house.send("players/cmd/power", powered=True)


async def test_another_source_has_moved_on_once_its_title_has(house):
    house.set(queue_id=None)
    house.record["current_media"] = {"title": "One"}
    house.offers("players/cmd/next")
    assert "was not seen" in await house.call("players/cmd/next", {"player_id": "kitchen"})
    house.offers("players/cmd/next", lambda **_: house.record.update(current_media={"title": "2"}))
    assert "data" in await house.call("players/cmd/next", {"player_id": "kitchen"})


async def test_a_speed_shows_only_for_the_current_row(house):
    command = "player_queues/set_playback_speed"
    house.offers(command)
    house.queue["playback_speed"] = 1
    assert "was not seen" in await house.send(command, speed=1.5)
    assert "data" in await house.send(command, speed=1.5, queue_item_id="later")


async def test_a_row_that_is_next_already_needs_no_move(house):
    house.home.queue_row_ids = lambda _: ["a", "b", "c"]
    house.offers("player_queues/move_item")
    assert "data" in await house.send("player_queues/move_item", queue_item_id="b", pos_shift=0)
    stays = await house.send("player_queues/move_item", queue_item_id="c", pos_shift=0)
    assert "did not move" in stays


async def test_a_group_is_judged_by_the_members_that_can_follow(house):
    house.set(volume=30, group_volume=30, members=("kitchen", "attic"))
    house.set("attic", leader="kitchen")
    house.offers("players/cmd/group_volume", lambda **_: house.set(volume=10, group_volume=10))
    assert "data" in await house.send("players/cmd/group_volume", volume_level=10)


def with_a_ceiling(house):
    house.settings.write({"volume_ceiling": 40})
    house.offers("players/cmd/volume_set", lambda volume_level, **_: house.set(volume=volume_level))


async def test_a_failure_after_turning_down_says_so(house):
    def fail(**_):
        raise HostError("failed", "No stream")

    with_a_ceiling(house)
    house.set(volume=90)
    house.offers("players/cmd/play", fail)
    reply = await house.send("players/cmd/play")
    assert "No stream" in reply
    assert "ceiling of 40: “Kitchen” from 90" in reply


async def test_a_speaker_that_stays_loud_is_not_started(house):
    with_a_ceiling(house)
    house.set(volume=90)
    house.offers("players/cmd/volume_set")
    house.offers("players/cmd/play")
    assert "“Kitchen” is at volume 90" in await house.send("players/cmd/play")
    assert "players/cmd/play" not in dict(house.registry.ran)


async def test_a_level_that_shows_only_after_unmuting_is_turned_down(house):
    with_a_ceiling(house)
    house.set(volume=0, muted=True)
    house.offers("players/cmd/volume_mute", lambda **_: house.set(volume=90, muted=False))
    await house.send("players/cmd/volume_mute", muted=False)
    assert house.home.known_players["kitchen"].volume == 40


async def test_an_update_that_keeps_the_old_name_is_an_error(house):
    house.offers("music/playlists/update")
    entry = house.gate.catalog.find("music/playlists/update", (await house.caller()).user)
    step = BoundStep(entry, {"update": {"name": "New"}, "overwrite": True}, Needs(), ("", {}))
    require_renamed(step, {"name": "New"})
    with pytest.raises(ExecutionFailed, match="the name is “Old” and not “New”"):
        require_renamed(step, {"name": "Old"})


@pytest.mark.parametrize(
    ("unit", "text", "number"),
    [
        ("percent", "50 %", 50),
        ("percent", "50", 50),
        ("seconds", "1:30", 90),
        ("seconds", "75:00", 4500),
        ("seconds", "1:02:03", 3723),
        ("seconds", "-0:30", -30),
        ("seconds", "+15", 15),
    ],
)
def test_a_value_is_read_with_its_unit(unit, text, number):
    assert ValueReader("value", unit=unit).read(text, {"type": "integer"}) == number


@pytest.mark.parametrize("text", ["+30", "1:75", "50%"])
def test_a_position_that_could_mean_something_else_is_refused(text):
    with pytest.raises(InvalidArguments):
        ValueReader("position", unit="seconds").read(text, {"type": "integer", "minimum": 0})
