"""Walks the command inventory of both MA versions (names, scopes and parameters are MA's)."""

import re
import tomllib
from pathlib import Path

import pytest

from provider.commands.registration import declared
from provider.host.interface import Command, Parameter, Player, PlayerRecord, QueueRecord
from provider.policy.capabilities import Capability as Cap
from provider.specs import advice
from provider.specs.effects import added_by_arguments, effect_of
from provider.specs.families import SPECS, library, playlists
from provider.specs.lookup import spec_of
from provider.specs.observation import Observation
from provider.specs.parameters import is_main_player, item_parameters, refusal, role_of, uri_fills
from provider.specs.patterns import expand, matcher
from provider.specs.spec import SLOTS, Role, UndoKind
from tests.support.inventory import HIDDEN, INVENTORY
from tools import permission_reference

ROOT = Path(__file__).parents[2]
OPEN = {
    name: parameters
    for name, parameters in INVENTORY.items()
    if name not in HIDDEN and not spec_of(name).closed
}
OWN = {each.name for each in declared()}

SUSPECT = re.compile(
    r"player|queue_id|member|provider|instance|source|user|owner|uri|url|path|item$|media$|_id$"
)
# Suspect names that were looked at and refer to no player, source, user or location.
HARMLESS = {
    "return_protocol_players": "a flag",
    "strict_provider_instance": "a flag",
    "user_initiated": "a flag",
    "user_initiated_only": "a flag",
    "provider_type": "an enum",
    "queue_item_id": "a row of the queue that queue_id names",
    "exclude_item_id": "narrows a checked podcast's episodes",
    "external_id": "a look-up whose result is filtered",
    "control_id": "a Home Assistant entity",
    "flow_id": "checked through the flow's own target",
    "action_id": "an action of the provider that instance_id names",
    "image_id": "a cached image",
    "ir_id": "shared by all players",
    "session_id": "checked through the session's own player, or a read whose result is filtered",
    "profile_id": "MA checks that it belongs to the player that player_id names",
    "calibration_id": "shared by all players",
    "skip_artist_ids": "only withholds play credits",
    "preset_id": "shared by all players",
}


def command(name, *parameters, **fields):
    return Command(
        name, parameters=tuple(Parameter(each, str, True) for each in parameters), **fields
    )


def needs(name, *scopes):
    effect = effect_of(Command(name, scopes=scopes))
    return effect and set(effect.capabilities)


def test_every_known_command_is_classified_on_purpose():
    assert len(INVENTORY) > 400
    assert [name for name in OPEN if not spec_of(name).needs] == []


def test_every_player_source_and_user_parameter_is_checked():
    unchecked = [
        (name, parameter)
        for name, parameters in OPEN.items()
        if not effect_of(Command(name)).whole_server
        for parameter in parameters
        if SUSPECT.search(parameter) and parameter not in HARMLESS and not role_of(name, parameter)
        # A row edit's `uri` and `uris` are only compared with the rows at its positions.
        if not (spec_of(name).rows and parameter in ("uri", "uris"))
    ]
    assert unchecked == []


def test_no_command_has_two_specs_of_its_own():
    names = [name for spec in SPECS for name in expand(spec.commands) if "*" not in name]
    # These override a spec that all media types share.
    overrides = {"music/playlists/update", "music/playlists/remove"}
    assert {name for name in names if names.count(name) > 1} == overrides


def test_no_pattern_states_capabilities():
    assert [spec.commands for spec in SPECS if spec.needs and "*" in spec.commands] == []


@pytest.mark.parametrize(
    "scope", ["library.read", "players.read", "config.core.read", "system.read"]
)
def test_no_pattern_makes_an_unknown_command_a_read(scope):
    names = {name for spec in SPECS for name in expand(spec.commands)}
    # Each known name with one segment replaced, and a new name under each pattern.
    variants = {
        "/".join([*parts[:index], "novel", *parts[index + 1 :]]).replace("*", "x")
        for parts in (name.split("/") for name in names)
        for index in range(len(parts))
    } | {name.replace("*", "x") for name in names if "*" in name}
    effects = {name: effect_of(Command(name, scopes=(scope,))) for name in variants}
    assert "music/novel/get" in effects
    reads = [
        name
        for name, effect in effects.items()
        if effect and (effect.only_reads or all(each.only_reads for each in effect.capabilities))
    ]
    assert reads == []


def test_every_name_and_pattern_in_a_spec_fits_a_command():
    names = [name for spec in SPECS for name in expand(spec.commands)]
    unfit = [name for name in names if not any(map(matcher(name).fullmatch, INVENTORY))]
    assert unfit == []


def test_no_query_has_a_verb_that_changes_something():
    verbs = re.compile(r"(^|[/_])(add|set|save|remove|delete|clear|update|create|mark|move)($|_)")
    reads = [name for name in OPEN if effect_of(Command(name)).only_reads]
    assert len(reads) > 150
    assert [name for name in reads if verbs.search(name)] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("player_queues/play_media", {Cap.CONTROL_PLAYBACK}),
        ("player_queues/save_as_playlist", {Cap.EDIT_PLAYLISTS}),
        ("music/playlists/remove", {Cap.DELETE_PLAYLISTS}),
        ("music/albums/remove", {Cap.DELETE_LIBRARY}),
        ("players/sleep_timer/clear", {Cap.CONTROL_PLAYBACK}),
        ("config/providers/remove", {Cap.CONFIG_WRITE_PROVIDER, Cap.DELETE_LIBRARY}),
        ("auth/token/create", None),
        ("dashboard/get_url", None),
        ("community_catalog/install", None),
        ("remote_access/configure", None),
    ],
)
def test_effect_beats_family(name, expected):
    assert needs(name) == expected


@pytest.mark.parametrize(
    ("name", "scopes", "expected"),
    [
        ("music/albums/liner_notes", ["library.read"], {Cap.QUERY_LIBRARY, Cap.EDIT_LIBRARY}),
        ("music/playlists/shuffle", ["library.write"], {Cap.EDIT_PLAYLISTS}),
        ("music/playlists/clear", ["library.read"], {Cap.DELETE_PLAYLISTS}),
        ("music/playlists/audition", ["library.control"], {Cap.SYSTEM_ADMIN}),
        ("concerts/nearby", ["library.read"], {Cap.QUERY_LIBRARY, Cap.EDIT_LIBRARY}),
        ("concerts/join", ["players.read"], {Cap.QUERY_PLAYERS, Cap.CONTROL_PLAYERS}),
        ("providers/stats", ["providers.read"], {Cap.DEBUG_PROVIDERS, Cap.SYSTEM_ADMIN}),
        ("concerts/tune", ["config.providers.own"], {Cap.CONFIG_WRITE_PROVIDER}),
        ("concerts/x", ["library.write", "queues.control"], {Cap.EDIT_LIBRARY, Cap.EDIT_QUEUE}),
        ("concerts/nearby", [], {Cap.SYSTEM_ADMIN}),
        ("music/albums/liner_notes", [], {Cap.SYSTEM_ADMIN}),
        ("music/albums/liner_notes", ["admin"], {Cap.SYSTEM_ADMIN}),
        ("music/vacuum", ["system.read"], {Cap.SYSTEM_ADMIN}),
        ("tasks/pause", ["library.read"], {Cap.SYSTEM_ADMIN}),
        ("concerts/nearby", ["unknown"], None),
        ("concerts/invite", ["users.invite"], None),
        ("backup/restore", ["system.manage"], None),
        ("concerts/get_token", ["library.read"], None),
    ],
)
def test_an_unknown_command_goes_by_family_and_scope(name, scopes, expected):
    assert needs(name, *scopes) == expected


@pytest.mark.parametrize("field", [{"alias": True}, {"variadic": True}, {"authenticated": False}])
def test_aliases_and_open_commands_are_hidden(field):
    assert effect_of(Command("players/all", **field)) is None


@pytest.mark.parametrize(
    ("name", "only_reads", "destructive"),
    [
        ("players/all", True, False),
        ("logging/get", True, False),
        ("assistant/undo", False, False),
        ("players/cmd/pause", False, False),
        ("player_queues/clear", False, True),
    ],
)
def test_reads_and_removals_are_told_apart(name, only_reads, destructive):
    effect = effect_of(Command(name))
    assert (effect.only_reads, effect.destructive) == (only_reads, destructive)


@pytest.mark.parametrize(
    ("name", "arguments", "added"),
    [
        ("music/favorites/set_item", {"favorite": True}, set()),
        ("music/favorites/set_item", {"favorite": None}, {Cap.DELETE_FAVORITES}),
        ("music/favorites/set_item", {"favorite": False}, {Cap.DELETE_FAVORITES}),
        ("music/library/remove_item", {"media_type": "playlist"}, {Cap.DELETE_PLAYLISTS}),
        ("music/library/remove_item", {"media_type": "track"}, set()),
        ("music/remove_provider_mapping", {"media_type": "playlist"}, {Cap.DELETE_PLAYLISTS}),
        ("music/albums/update", {"overwrite": True}, {Cap.DELETE_LIBRARY}),
        ("music/albums/update", {"overwrite": False}, set()),
        ("players/cmd/play_announcement", {"volume_level": 0}, {Cap.CONTROL_VOLUME}),
        ("storage/network_shares/add", {"password": ""}, {Cap.CONFIG_WRITE_SECRET}),
        ("metadata/update_metadata", {"force_refresh": True}, {Cap.DELETE_LIBRARY}),
    ],
)
def test_arguments_add_capabilities(name, arguments, added):
    assert added_by_arguments(name, arguments) == added


def test_a_name_can_mean_different_things():
    assert role_of("player_queues/play_media", "username") is Role.USER
    assert role_of("storage/network_shares/add", "username") is None
    assert role_of("some_plugin/send", "target_player_id") is Role.PLAYER
    assert role_of("some_plugin/send", "item") is None
    assert "history" in refusal("userid")


def test_a_removal_never_falls_on_an_unnamed_player():
    assert is_main_player("player_queues/pause", "queue_id")
    assert not is_main_player("player_queues/clear", "queue_id")
    assert not is_main_player("players/remove", "player_id")
    assert not is_main_player("players/cmd/group", "target_player")


def test_what_a_uri_stands_in_for():
    source = "provider_instance_id_or_domain"
    assert uri_fills(command("music/albums/get", "item_id", source)) == {"item_id", source}
    removal = command("music/favorites/remove_item", "media_type", "library_item_id")
    assert uri_fills(removal) == {"media_type", "library_item_id"}
    mapping = command("music/genres/add_media_mapping", "genre_id", "media_type", "media_id")
    assert item_parameters(mapping) == ("media_id", None)
    assert not uri_fills(command("music/playlists/move_playlist_track", "db_playlist_id", "uri"))
    assert not uri_fills(command("players/all"))


def test_the_permission_reference_is_current():
    assert permission_reference.PAGE.read_text("utf-8") == permission_reference.render()


def test_every_control_and_edit_command_says_what_it_can_lose():
    def is_unasked(name):
        groups = {each.group for each in spec_of(name).needs}
        return groups & {"control", "edit"} and groups <= {"control", "edit", "query"}

    assert {name for name in OPEN if spec_of(name).loses} == set(filter(is_unasked, OPEN))


def named_parameters(spec):
    """Return the parameters that a spec relies on."""
    slots = re.findall(r"{(\w+)}", " ".join((spec.says, *spec.says_if.values())))
    return {
        *(each for each in slots if each not in SLOTS),
        *(name for name, _ in spec.says_if),
        *(rule.parameter for rule in spec.rules),
        *(name for name, role in spec.roles.items() if role),
        *spec.aliases.values(),
        *(spec.runs_as.parameters if spec.runs_as else ()),
        spec.rows.parameter if spec.rows else "",
        spec.opens,
        spec.all_sources,
        spec.volume_parameter,
        *(spec.target_query.parameters if spec.target_query else ()),
    } - {""}


def test_every_parameter_in_a_spec_is_one_that_its_commands_have():
    def missing(spec):
        fitting = filter(matcher(spec.commands).fullmatch, INVENTORY)
        return named_parameters(spec) - {each for name in fitting for each in INVENTORY[name]}

    assert {spec.commands: missing(spec) for spec in SPECS if missing(spec)} == {}


def every_argument(name):
    given = dict.fromkeys(INVENTORY[name], 1)
    given |= {key: "kitchen" for key in given if key.endswith(("_id", "player", "media"))}
    return given | {key: ["kitchen"] for key in given if "player_ids" in key}


@pytest.mark.parametrize("name", [name for name in OPEN if spec_of(name).expects])
def test_an_expected_state_reads_only_parameters_that_its_command_has(name):
    player = Player("kitchen", "Kitchen", state="playing", volume=1, powered=True)
    queue = {"queue_id": "kitchen", "state": "playing", "items": 2, "playback_speed": 1}
    record = {"options": [{"key": 1, "value": 1}]}
    state = Observation(
        player,
        {"kitchen": player},
        PlayerRecord(record),
        QueueRecord(queue),
        ["kitchen", "other"],
        0,
    )
    assert spec_of(name).expects.is_met(every_argument(name), state, state) in (True, False)


def test_every_command_that_controls_a_player_has_an_expected_state_or_shows_none():
    unobserved = {
        name for name in OPEN if spec_of(name).controls_player and not spec_of(name).expects
    }
    changes = {name for name in unobserved if not effect_of(Command(name)).only_reads}
    assert changes == {
        # A group's steps and mute run as a command for each speaker.
        *expand("players/cmd/group_volume_{up,down,mute}"),
        *expand("players/cmd/play_announcement player_queues/overlay"),
        *expand("player_queues/{add_to_playlist,save_as_playlist}"),
        # MA raises an error if it cannot do these.
        *expand("player_queues/{delete_item,move_item_end}"),
    }


def test_the_hints_name_only_commands_that_exist():
    hints = tomllib.loads((ROOT / "provider" / "catalog" / "hints.toml").read_text("utf-8"))
    headings = [*hints["summaries"], *hints["parameters"]]
    names = [name for heading in headings for name in expand(heading)]
    assert [name for name in names if not any(map(matcher(name).fullmatch, {*OPEN, *OWN}))] == []


def test_the_gate_holds_no_commands_name():
    families = {name.partition("/")[0] for name in (*INVENTORY, *OWN) if "/" in name}
    endings = {name.rpartition("/")[2] for name in INVENTORY if "_" in name.rpartition("/")[2]}
    forms = (rf"\b({'|'.join(families)})/", rf"/({'|'.join(endings)})\b", r"\.command\.\w+with\(")
    pattern = re.compile("|".join(forms))
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for path in sorted((ROOT / "provider" / "gate").rglob("*.py"))
        for line in path.read_text("utf-8").splitlines()
        if pattern.search(line)
    ]
    assert found == []


def test_the_commands_that_the_gate_uses_or_recommends_exist():
    assert {advice.HISTORY, advice.NOW_PLAYING, advice.PLAY, advice.UNDO} <= OWN
    assert {library.LIST_TRACKS, playlists.LIST_PLAYLISTS} <= OPEN.keys()


def test_a_commands_own_spec_is_laid_over_its_families():
    spec = spec_of("music/playlists/update")
    assert spec.needs == (Cap.EDIT_PLAYLISTS,)
    assert (spec.item_type, spec.undo) == ("playlist", UndoKind.NAME)
    assert spec.roles["item_id"] is Role.LIBRARY_ID
    assert spec.roles["item"] is Role.MEDIA
    assert added_by_arguments(spec.commands, {"overwrite": True}) == {
        Cap.DELETE_LIBRARY,
        Cap.DELETE_PLAYLISTS,
    }
