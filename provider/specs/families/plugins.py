"""The commands that MA's optional providers add, such as the party and the AI radio."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import Harmless, Role, RowArgument, Sound, Spec, TargetQuery

SONIC_SEARCH = "sonic_similarity/text_search"

_read = partial(Spec, needs=(Cap.CONFIG_READ,))
_write = partial(Spec, needs=(Cap.CONFIG_WRITE_PROVIDER,))
_play = partial(Spec, needs=(Cap.CONTROL_PLAYBACK,))
_analysis = partial(Spec, needs=(Cap.QUERY_LIBRARY,), whole_server=True)
_group = partial(Spec, needs=(Cap.CONTROL_PLAYERS,), loses=Harmless.SOUNDS)
# These start the party's player if it is idle.
_party = partial(Spec, target_query=TargetQuery("party/player"), sound=Sound.STARTS)
_request = partial(_party, needs=(Cap.CONTROL_PLAYBACK, Cap.EDIT_QUEUE))

SPECS = (
    Spec("party/** ai_radio/**", whole_server=True),
    Spec("party/player", "See which player the party uses", needs=(Cap.QUERY_PLAYERS,)),
    _read("party/config", "Read the party's settings"),
    Spec(
        "party/can_listen_in",
        "See whether {players} can join the party",
        needs=(Cap.QUERY_PLAYERS,),
    ),
    _group("party/listen_in", "Group {players} with the party's player", sound=Sound.ALL_NAMED),
    _group("party/stop_listen_in", "Take {players} out of the party's group"),
    _party(
        "party/skip",
        "Skip the party's current track[, {rows}], if enough guests have voted to",
        rows=RowArgument("queue", "queue_item_id", "set"),
        needs=(Cap.CONTROL_PLAYBACK,),
        loses=Harmless.SOUNDS,
    ),
    _request("party/add_to_queue", "Add {items} to the party's queue", loses=Harmless.ADDS),
    _request(
        "party/boost_queue_item",
        "Move {rows} up the party's queue",
        rows=RowArgument("queue", "queue_item_id", "move"),
        loses=Harmless.MOVES,
    ),
    Spec("ai_radio/queue_dj/status", "See which queues have an AI host", needs=(Cap.QUERY_QUEUE,)),
    _play(
        "ai_radio/queue_dj/set",
        "Set the AI host of {players}[ to {host_id}]",
        loses=Harmless.SETS,
    ),
    _read(
        """ai_radio/{hosts,sections,stations}/{list,get,template}
        ai_radio/hosts/presets/list ai_radio/engines/tts/list""",
        "Read the AI radio's hosts and stations",
    ),
    _write("ai_radio/hosts/save", "Save an AI radio host: {host}"),
    _write("ai_radio/sections/save", "Save a section of an AI radio show: {section}"),
    _write("ai_radio/stations/save", "Save an AI radio station: {station}"),
    _write("ai_radio/hosts/delete", "Delete the AI radio host {host_id}"),
    _write("ai_radio/stations/delete", "Delete the AI radio station {station_id}"),
    Spec(SONIC_SEARCH, "Search for tracks that sound like {query}", needs=(Cap.QUERY_LIBRARY,)),
    _write("ai_radio/sections/delete", "Delete the section {section_id} of AI radio shows"),
    _read("ai_radio/stations/validate", "Check an AI radio station: {station}"),
    _write("ai_radio/stations/set_image", "Replace the image of the AI radio station {station_id}"),
    _write(
        "ai_radio/stations/remove_image", "Delete the image of the AI radio station {station_id}"
    ),
    Spec(
        "yandex_station/say",
        "Play an announcement on {players}: {text}",
        needs=(Cap.CONTROL_MEDIA,),
        sound=Sound.ALL_NAMED,
        loses=Harmless.SOUNDS,
    ),
    # The speaker's voice assistant runs any request, including smart-home and volume commands.
    Spec(
        "yandex_station/command",
        "Give the voice assistant of {players} the command {text}",
        needs=(Cap.SYSTEM_ADMIN,),
        sound=Sound.UNBOUNDED,
    ),
    # They query a separate server, which has one music source and no users.
    _analysis(
        "audiomuse_ai/similar", "Find tracks that sound like others", roles={"item_id": None}
    ),
    _analysis("audiomuse_ai/search", "Search for tracks that sound like {query}"),
    _read("audiomuse_ai/status", "See the address and state of the AudioMuse-AI server"),
    _read(
        "hass/search_control_entities",
        "List the Home Assistant entities that can control a player",
        whole_server=True,
    ),
    Spec(
        "sonic_similarity/{similar,similar_clap}",
        "Find tracks that sound like others",
        needs=(Cap.QUERY_LIBRARY,),
        # MA looks for the id on every source.
        whole_server=True,
        roles={"item_id": None, "seed_provider": Role.SOURCE, "filter_providers": Role.SOURCE},
        instance_ids_only=True,
    ),
    Spec(
        "sonic_similarity/status",
        "See how much music can be searched by its sound",
        needs=(Cap.QUERY_LIBRARY,),
        whole_server=True,
    ),
    Spec(
        "sonic_similarity/rebuild_index",
        "Refresh the index of how tracks sound",
        needs=(Cap.EDIT_LIBRARY,),
        whole_server=True,
        loses=Harmless.SCHEDULED,
    ),
)
