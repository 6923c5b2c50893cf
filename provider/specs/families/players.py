"""Reading players, grouping them, and their power, inputs and options."""

from functools import partial

from ...host.interface import Json
from ...policy.capabilities import Capability as Cap
from ..observation import SLOW_START, Expectation, Observation
from ..spec import Harmless, Inference, InGroup, Risk, Role, Sound, Spec, Substitute, UndoKind

GET_PLAYER = "players/get"
POWER = "players/cmd/power"


def _members_set(given: Json, _: Observation, now: Observation) -> bool:
    heads = (now.player.id, now.player.leader)
    joiner = [given["player_id"]] if "player_id" in given else ()
    added = given.get("player_ids_to_add") or given.get("child_player_ids") or joiner
    removed = given.get("player_ids_to_remove") or ()
    return all(now.follows(each) for each in added if each not in heads) and not any(
        now.follows(each) for each in removed if each not in heads
    )


def _parted(given: Json, _: Observation, now: Observation) -> bool:
    named = given.get("player_ids") or [now.player.id]
    return not any(
        each.leader and (each.id in named or each.leader in named)
        for each in now.players.values()
        if each.available and not each.is_protocol
    )


def _switched(given: Json, _: Observation, now: Observation) -> bool:
    if now.player.powered is None:  # it has no switch, so it is on, and "off" only stops it
        return given["powered"] or now.player.state != "playing"
    return now.player.powered is given["powered"]


def _source_selected(given: Json, before: Observation, now: Observation) -> bool:
    active = now.source_id
    wanted = given.get("source") or now.player.id
    return wanted in (active, now.player.queue_id) or active != before.source_id


def _sound_mode_set(given: Json, _: Observation, now: Observation) -> bool:
    return now.record is not None and now.record.sound_mode == given["sound_mode"]


def _setting_changed(given: Json, before: Observation, now: Observation) -> bool:
    def value(state: Observation) -> list[Json]:
        options = state.record.options if state.record else {}
        return [each for key, each in options.items() if key == given["option_key"]]

    return value(now) != value(before) or given["option_value"] in value(now)


_read = partial(Spec, needs=(Cap.QUERY_PLAYERS,))
_control = partial(Spec, needs=(Cap.CONTROL_PLAYERS,), loses=Harmless.SOUNDS)
_option = partial(_control, in_group=InGroup.ONE, loses=Harmless.SETS)
_join = partial(
    _control,
    sound=Sound.JOINS,
    expects=Expectation(_members_set, SLOW_START, aspect="group"),
    undo=UndoKind.GROUPING,
)
_leave = partial(
    _control,
    in_group=InGroup.LEAVES,
    loses=Risk.TARGET_REPLACED,  # a leader that leaves hands its queue to a member
    expects=Expectation(_parted, aspect="group"),
    undo=UndoKind.GROUPING,
)
_configure = partial(Spec, needs=(Cap.CONFIG_WRITE_PLAYER,), configures=True, in_group=InGroup.ONE)

SPECS = (
    Spec(
        "players/**",
        inference=Inference(
            Cap.QUERY_PLAYERS, Cap.CONTROL_PLAYERS, Cap.CONFIG_WRITE_PLAYER, Cap.CONFIG_WRITE_PLAYER
        ),
        roles={"source": Role.PLAYER_INPUT, "source_id": Role.PLAYER_INPUT, "members": Role.PLAYER},
        records="played",
    ),
    Spec("players/cmd/**", controls_player=True),
    Spec("players/{cmd,sleep_timer}/*", implies_player=True),
    _read("players/all", "List the players"),
    _read(GET_PLAYER, "See the state of {players}", implies_player=True),
    # MA would pick the first of two, answer null for none, and name a hidden player's id.
    _read(
        "players/get_by_name",
        "See the state of {name}",
        runs_as=Substitute(GET_PLAYER, {"name": "player_id"}),
    ),
    _read("players/currently_playing_track", "See the track on {players}", implies_player=True),
    _read("players/sleep_timer/get", "See the sleep timer of {players}"),
    _read("players/tts_engines", "List the voices for announcements"),
    _read("players/player_{control,controls}", "See the power and volume controls for players"),
    _read(
        "players/multi_channel_{candidates,candidate_channel_counts,layouts}",
        "See which speakers of {provider} can be combined, and how",
    ),
    _join("players/cmd/group", "Group {player_id} with {target_player}"),
    _join("players/cmd/group_many", "Group {child_player_ids} with {target_player}"),
    _join(
        "players/cmd/set_members",
        "Change the group of {target_player}[, adding {player_ids_to_add}]"
        "[, taking out {player_ids_to_remove}]",
        loses=Risk.TARGET_REPLACED,
    ),
    _leave("players/cmd/ungroup", "Take {players} out of its group"),
    _leave("players/cmd/ungroup_many", "Take {players} out of their groups"),
    _control(
        POWER,
        "Switch {players} on or off",
        {("powered", True): "Switch {players} on", ("powered", False): "Switch {players} off"},
        in_group=InGroup.LEAVES,
        sound=Sound.POWERS,
        loses=Risk.TARGET_REPLACED,  # a leader that is switched off leaves its group
        expects=Expectation(_switched, SLOW_START),
        undo=UndoKind.GROUPING,
    ),
    _control(
        "players/cmd/select_source",
        "Switch the input of {players}[ to {source}]",
        sound=Sound.CHOOSES,
        expects=Expectation(_source_selected, SLOW_START, reads_record=True),
    ),
    _option(
        "players/cmd/select_sound_mode",
        "Set the sound mode of {players} to {sound_mode}",
        expects=Expectation(_sound_mode_set, reads_record=True),
    ),
    _option(
        "players/cmd/set_option",
        "Set {option_key} to {option_value} on {players}",
        expects=Expectation(_setting_changed, reads_record=True),
    ),
    _configure("players/create_group_player", "Create the group {name}[ of {members}]"),
    _configure("players/remove_group_player", "Remove the group {players}"),
    _configure("players/remove", "Remove the player {players}"),
    _configure(
        "players/remove_unavailable",
        "Remove every player that is unavailable, with its settings and queue",
        {("dry_run", True): "Check which unavailable players would be removed"},
        whole_server=True,
    ),
    _configure(
        "players/merge",
        "Delete the player {player_id} and its queue, and move its outputs to {target_player}",
    ),
    _configure(
        "players/unlink_protocol",
        "Make the output {protocol_id} a player of its own",
        whole_server=True,
    ),
    _configure(
        "players/create_multi_channel_player",
        "Create the multi-channel player {name}[ from {members}], deleting each speaker's own "
        "player, settings and queue unless it has another output",
    ),
    _configure(
        "players/add_multi_channel_speaker",
        "Add {speaker}[ and {second_speaker}] to {player_id}, deleting each speaker's own player, "
        "settings and queue unless it has another output",
        roles={"speaker": Role.PLAYER, "second_speaker": Role.PLAYER},
    ),
    _configure(
        "players/remove_multi_channel_speaker",
        "Take speaker {number}[ and speaker {second_number}] out of {players}",
    ),
)
