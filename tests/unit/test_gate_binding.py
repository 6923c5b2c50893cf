"""Binding of arguments, on a host that has only the commands that each test adds."""

from dataclasses import replace
from typing import Any

import pytest

from provider.host.interface import ConfigShape, HostError, Player, Provider
from provider.policy.capabilities import Capability
from provider.results.view import View
from tests.support.gate_rig import Person, Rig
from tests.support.small_host import SAM

MAPPING = {"provider_instance": "tunes--mine", "item_id": "1"}


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


@pytest.fixture
def limited(rig):
    rig.sign_in(SAM, players={"kitchen"}, sources={"tunes--mine"})
    return rig


@pytest.fixture(autouse=True)
def one_name_leads_inside(rig):
    rig.addresses["inside.example"] = ["127.0.0.1"]


def import_playlist(_, m3u_data: str):
    return None


@pytest.mark.parametrize(
    "line",
    [
        "/etc/hostname",
        "http://127.0.0.1/a.mp3",
        "tunes--theirs://track/1",
        '#EXTINF:-1 tvg-logo="http://169.254.169.254/a",Name',
        "#EXTIMG:thumb||/etc/hostname||builtin",
        "#EXTPROV:builtin||settings.json||builtin",
        "#EXTPROV:library||1||tunes--theirs",
        "https://inside.example/a.mp3",
    ],
)
async def test_every_location_in_a_playlist_file_is_checked(limited, line):
    limited.registry.add("music/playlists/import_playlist", import_playlist)
    clean = (
        '\ufeff#EXTM3U\r\n\r\n#EXTINF:1 tvg-logo="https://a.example/a.png",AC/DC - Song\r\n'
        "#EXTIMG:thumb||https://a.example/a.png\r\nhttps://a.example/a.mp3\r\ntunes://track/1\r\n"
    )
    assert "command" in await limited.call("music/playlists/import_playlist", {"m3u_data": clean})
    refusal = await limited.call("music/playlists/import_playlist", {"m3u_data": clean + line})
    assert refusal.startswith(("[invalid_arguments]", "[not_found_or_forbidden]"))
    assert len(limited.registry.ran) == 1


async def test_a_name_is_resolved_only_once_the_call_is_allowed(rig):
    def item_by_uri(_, uri: str):
        return None

    rig.registry.add("music/item_by_uri", item_by_uri)
    rig.settings.write({"policy_default": "Read-only"})
    assert "control:media" in await rig.call("music/item_by_uri", {"uri": "https://data.example/"})
    assert rig.resolved == []


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("music/browse", {"path": "live_sources://"}),
        ("music/browse", {"path": "discover://tunes--mine/new"}),
        ("music/browse", {"path": "browse_group--tunes://"}),
        ("music/item_by_uri", {"uri": "external://album/barcode:4006381333931"}),
    ],
)
async def test_a_location_that_spans_sources_needs_an_unlimited_user(rig, command, arguments):
    def read_location(_, path: str | None = None, uri: str | None = None):
        return None

    rig.registry.add(command, read_location)
    await rig.call(command, arguments)
    rig.sign_in(SAM, sources={"tunes--mine"})
    assert "There is no source" in await rig.call(command, arguments)
    assert rig.registry.ran == [(command, arguments)]


async def test_a_domain_stands_for_the_one_instance_within_reach(limited):
    def browse(_, path: str):
        return None

    limited.registry.add("music/browse", browse)
    await limited.call("music/browse", {"path": "tunes://albums"})
    assert limited.registry.ran == [("music/browse", {"path": "tunes--mine://albums"})]


@pytest.mark.parametrize(
    ("command", "given"),
    [
        ("music/albums/library_items", "Tunes"),
        ("music/albums/library_items", "tunes"),
        ("music/recommendations/items", "Tunes"),
    ],
)
async def test_two_sources_of_one_name_are_listed(rig, command, given):
    def listing(_, provider: str):
        return None

    rig.registry.add(command, listing)
    refusal = await rig.call(command, {"provider": given})
    assert "tunes--mine" in refusal
    assert "tunes--theirs" in refusal


@pytest.mark.parametrize(
    ("command", "sources", "expected"),
    [
        ("music/albums/library_items", None, ["tunes--mine", "tunes--theirs"]),
        ("music/albums/library_items", {"tunes--mine"}, ["tunes--mine"]),
        ("music/recommendations/items", None, "tunes"),
    ],
)
async def test_a_domain_in_a_filter_stands_for_its_instances(rig, command, sources, expected):
    def listing(_, provider: str | list[str]):
        return None

    rig.registry.add(command, listing)
    if sources:
        rig.sign_in(SAM, sources=sources)
    await rig.call(command, {"provider": "tunes"})
    assert rig.registry.ran == [(command, {"provider": expected})]


async def test_a_name_stands_for_a_domain_only_if_it_has_just_one(rig, monkeypatch):
    def configs(_, provider_domain: str):
        return None

    rig.registry.add("config/providers", configs)
    await rig.call("config/providers", {"provider_domain": "Tunes"})
    assert rig.registry.ran == [("config/providers", {"provider_domain": "tunes"})]
    more = rig.home.providers() | {"nas": Provider("nas", "files", "Tunes", "music")}
    monkeypatch.setattr(rig.home, "providers", lambda: more)
    assert "ambiguous" in await rig.call("config/providers", {"provider_domain": "Tunes"})


async def test_a_list_setting_keeps_members_that_are_no_longer_on_offer(rig):
    def save(_, domain: str, values: dict[str, Any]):
        return None

    rig.registry.add("config/core/save", save)
    shape = ConfigShape(frozenset({"rooms"}), frozenset(), {"rooms": ["old"]})
    rig.home.shapes = {"streams": replace(shape, choices={"rooms": ["new"]})}
    for rooms in (["old", "NEW"], ["old", "other"]):
        await rig.call("config/core/save", {"domain": "streams", "values": {"rooms": rooms}})
    assert [given["values"] for _, given in rig.registry.ran] == [{"rooms": ["old", "new"]}]


async def test_a_question_shows_null_as_a_word(rig):
    def set_item(_, item: str, favorite: bool | None):
        return None

    rig.registry.add("music/favorites/set_item", set_item)
    rig.settings.write({"policy_default": "Home control"})
    person = Person()
    arguments = {"item": "tunes--mine://track/1", "favorite": None}
    await rig.call("music/favorites/set_item", arguments, person)
    assert "(favorite: none)" in person.questions[0]


@pytest.mark.parametrize("arguments", [{}, {"providers": []}])
async def test_a_sync_stays_within_the_users_sources(limited, arguments):
    def sync(_, providers: list[str] | None = None):
        return None

    limited.registry.add("music/sync", sync)
    await limited.call("music/sync", arguments)
    assert limited.registry.ran == [("music/sync", {"providers": ["builtin", "tunes--mine"]})]


@pytest.mark.parametrize(
    ("media", "runs"),
    [
        ({"uri": "https://a.example/a.mp3"}, True),
        ({"uri": "https://a.example/a.mp3", "image_url": "https://a.example/a.png"}, True),
        ({"uri": "https://a.example/a.mp3", "image_url": "http://localhost/a.png"}, False),
        ({"uri": "https://a.example/a.mp3", "source_id": "attic"}, False),
        ({"uri": "/etc/hostname"}, False),
    ],
)
async def test_media_handed_straight_to_a_player(limited, media, runs):
    def resume(_, player_id: str, media: dict[str, Any]):
        limited.home.known_players["kitchen"] = Player("kitchen", "Kitchen", state="playing")

    limited.registry.add("players/cmd/resume", resume)
    await limited.call("players/cmd/resume", {"player_id": "Kitchen", "media": media})
    assert bool(limited.registry.ran) == runs


@pytest.mark.parametrize(
    ("update", "runs"),
    [
        ({"name": "New", "image": {"provider": "tunes--mine", "path": "a/b.jpg"}}, True),
        ({"image": {"provider": "builtin", "path": "logo.png"}}, True),
        ({"image": {"provider": "tunes--theirs", "path": "a/b.jpg"}}, False),
        ({"mappings": [{"provider_instance": "tunes--theirs", "item_id": "1"}]}, False),
        ({"mappings": [{"url": "<redacted>"}]}, False),
        ({"image": {"provider": "tunes--mine", "path": "https://a.example/a.jpg"}}, True),
        ({"image": {"provider": "tunes--mine", "path": "/data/a.jpg"}}, False),
        ({"image": {"provider": "tunes--mine", "path": "file:/data/a.flac"}}, False),
        ({"mappings": [MAPPING | {"url": "https://a.example/a.mp3", "details": None}]}, True),
        ({"mappings": [MAPPING | {"url": "http://localhost/a.mp3"}]}, False),
        ({"mappings": [MAPPING | {"details": "https://inside.example/a.mp3"}]}, False),
        ({"mappings": [{"provider_instance": "builtin", "item_id": "a.flac"}]}, False),
        ({"seeds": ["tunes--mine://track/1", "library://track/1"]}, True),
        ({"seeds": ["tunes--theirs://track/1"]}, False),
    ],
)
async def test_an_update_is_checked_at_every_depth(limited, update, runs):
    def change(_, item_id: str, update: dict[str, Any]):
        return None

    shelve(limited, lambda _: [])
    limited.registry.add("music/albums/update", change)
    await limited.call("music/albums/update", {"item_id": "1", "update": update})
    assert ("music/albums/update" in dict(limited.registry.ran)) == runs


async def test_sharing_always_asks_and_names_the_users(rig):
    def set_access(_, instance_id: str, shared_users: list[str]):
        return None

    rig.registry.add("config/providers/set_access", set_access)
    person, target = Person(), {"instance_id": "tunes--mine"}
    await rig.call("config/providers/set_access", target | {"shared_users": ["sam"]}, person)
    assert "sharing with the user “sam”" in person.questions[0]
    assert rig.registry.ran[0][1]["shared_users"] == [SAM.id]
    assert "no user" in await rig.call(
        "config/providers/set_access", target | {"shared_users": "x"}
    )


async def test_impersonation_runs_as_that_user(rig):
    def whoami(user):
        return user.username

    rig.registry.add("music/recommendations", whoami, allows_impersonation=True)
    assert (await rig.call("music/recommendations", {"user": "sam"}, Person()))["data"] == "sam"


async def test_a_password_is_not_in_the_question(rig):
    def add_share(_, server: str, password: str):
        return None

    rig.settings.write({"policy_default": "Interactive admin"})
    rig.registry.add("storage/network_shares/add", add_share)
    person = Person()
    await rig.call("storage/network_shares/add", {"server": "nas", "password": "hunter2"}, person)
    assert "server: “nas”; password: <redacted>" in person.questions[0]


async def test_a_flow_is_checked_through_its_target(limited):
    def submit(_, flow_id: str, values: dict[str, Any]):
        return None

    def get(_, flow_id: str):
        return None

    limited.registry.add("config/flows/submit", submit)
    limited.registry.add("config/flows/get", get)
    keys = frozenset({"pin"})
    limited.home.shapes = {
        "mine": ConfigShape(keys, keys, {}, player_id="kitchen"),
        "theirs": ConfigShape(keys, keys, {}, player_id="attic"),
        "gateway": ConfigShape(keys, keys, {}, domain="other_mcp_bridge"),
    }
    modes = dict.fromkeys(("policy_mode_config_read", "policy_mode_config_write_provider"), "allow")
    limited.settings.write({"policy_default": "Custom", **modes})
    for flow in ("theirs", "gateway", "unknown"):
        assert "[not_found_or_forbidden]" in await limited.call(
            "config/flows/get", {"flow_id": flow}
        )
    await limited.call("config/flows/get", {"flow_id": "mine"})
    refusal = await limited.call("config/flows/submit", {"flow_id": "mine", "values": {"pin": "1"}})
    assert "config:write:player and config:write:secret" in refusal
    assert limited.registry.ran == [("config/flows/get", {"flow_id": "mine"})]


async def test_a_start_item_may_be_a_keyword_but_not_a_hidden_uri(limited):
    def play(_, start_item: str):
        return None

    limited.registry.add("party_mode/start", play)
    await limited.call("party_mode/start", {"start_item": "latest"})
    await limited.call("party_mode/start", {"start_item": "tunes--theirs://track/1"})
    assert limited.registry.ran == [("party_mode/start", {"start_item": "latest"})]


async def test_a_look_up_that_fails_refuses_the_call(limited):
    failures = [HostError("failed", "database is locked"), HostError("not_found", "gone")]

    def library_item(_, media_type: str, item_id: str, provider_instance_id_or_domain: str):
        raise failures.pop(0)

    def add(_, item: str):
        raise AssertionError

    limited.registry.add("music/get_library_item", library_item)
    limited.registry.add("music/favorites/add_item", add)
    arguments = {"item": "library://track/1"}
    assert "[execution_failed]" in await limited.call("music/favorites/add_item", arguments)
    assert "no item" in await limited.call("music/favorites/add_item", arguments)


async def test_a_playlist_that_cannot_be_opened_is_not_played(limited):
    def play(_, queue_id: str, media: list[str]):
        raise AssertionError

    limited.registry.add("player_queues/play_media", play)
    arguments = {"queue_id": "Kitchen", "media": "builtin://playlist/mix"}
    assert "no item" in await limited.call("player_queues/play_media", arguments)


async def test_a_reader_names_no_hidden_leader(limited):
    limited.home.known_players["kitchen"] = Player(
        "kitchen", "Kitchen", leader="attic", queue_id="attic", members=("attic", "kitchen")
    )
    reader = limited.gate.reader(await limited.caller())
    expected = Player("kitchen", "Kitchen", members=("kitchen",))
    assert reader.players() == {"kitchen": expected}
    assert reader.find_player("the KITCHEN") == expected
    assert reader.providers().keys() == {"builtin", "tunes--mine"}
    assert reader.screen([{"player_id": "attic"}]) == []


@pytest.mark.parametrize("kind", ["playlist", "artist"])
async def test_a_built_in_id_is_not_a_file_in_the_working_folder(rig, kind):
    def item_by_uri(_, uri: str):
        return None

    rig.registry.add("music/item_by_uri", item_by_uri)
    for name in ("a.flac", "Vol.2", "R.E.M."):
        await rig.call("music/item_by_uri", {"uri": f"builtin://{kind}/{name}"})
    assert [given["uri"].rpartition("/")[2] for _, given in rig.registry.ran] == ["Vol.2", "R.E.M."]


async def test_a_default_counts_like_a_given_argument(rig):
    def report(_, include_log_tail: bool = True):
        return None

    rig.registry.add("diagnostics/get", report)
    rig.settings.write({"policy_default": "Custom", "policy_mode_debug_inspect": "allow"})
    assert "debug:logs" in await rig.call("diagnostics/get")
    assert "data" in await rig.call("diagnostics/get", {"include_log_tail": False})


async def test_a_new_command_reads_nobody_elses_history(rig):
    def streaks(_, user_id: str | None = None):
        raise AssertionError

    rig.registry.add("statistics/streaks", streaks)
    assert "your own" in await rig.call("statistics/streaks", {"user_id": SAM.id})


async def test_every_setting_that_changes_is_in_the_question(rig):
    def save(_, domain: str, values: dict[str, Any]):
        return None

    values = {f"key{number}": number for number in range(30)}
    rig.registry.add("config/core/save", save)
    rig.home.shapes = {"streams": ConfigShape(frozenset(values), frozenset(), {})}
    rig.settings.write({"policy_default": "Interactive admin"})
    person = Person()
    await rig.call("config/core/save", {"domain": "streams", "values": values}, person)
    assert "“key29” to 29" in person.questions[0]


async def test_a_name_that_leads_inside_is_audited_as_a_denial(rig):
    def add(_, item: str):
        raise AssertionError

    rig.registry.add("music/library/add_item", add)
    await rig.call("music/library/add_item", {"item": "https://inside.example/a.mp3"})
    assert "authorization.denied" in [record.outcome for _, record in rig.gate.audit.recent()]


async def test_a_source_that_is_down_does_not_stand_for_someone_elses_account(limited):
    def create(_, provider_instance_or_domain: str):
        return None

    def reload(_, instance_id: str):
        return None

    limited.registry.add("music/playlists/create_playlist", create)
    limited.registry.add("config/providers/reload", reload)
    providers = limited.home.providers()
    providers["tunes--mine"] = replace(providers["tunes--mine"], available=False, is_streaming=True)
    limited.home.providers = lambda: providers
    arguments = {"provider_instance_or_domain": "tunes--mine"}
    assert "unavailable" in await limited.call("music/playlists/create_playlist", arguments)
    await limited.call("config/providers/reload", {"instance_id": "tunes--mine"})
    assert [name for name, _ in limited.registry.ran] == ["config/providers/reload"]


def record_of(media_type, item_id, source):
    mapping = {"provider_instance": source, "provider_domain": "tunes", "item_id": item_id}
    mapping["in_library"] = True
    identity = {"provider": "library", "media_type": media_type, "item_id": item_id}
    identity["name"] = "Low Tide"
    return identity | {"uri": f"library://{media_type}/{item_id}", "provider_mappings": [mapping]}


def shelve(rig, tracks_for):
    """Give the library playlist 1, whose tracks depend on who asks."""

    def library_item(_, media_type: str, item_id: str, provider_instance_id_or_domain: str):
        is_known = provider_instance_id_or_domain == "library"
        return record_of(media_type, item_id, "builtin") if is_known else None

    def tracks(user, item_id: str, provider_instance_id_or_domain: str):
        return tracks_for(user)

    rig.registry.add("music/get_library_item", library_item)
    rig.registry.add("music/playlists/playlist_tracks", tracks)


def delete_playlist(_, item_id: str):
    raise AssertionError


async def test_a_deletion_counts_the_tracks_that_the_server_keeps_from_the_user(limited):
    shelve(limited, lambda user: [] if user else [record_of("track", "2", "tunes--theirs")])
    limited.registry.add("music/playlists/remove", delete_playlist)
    assert "music source" in await limited.call("music/playlists/remove", {"item_id": "1"})


async def test_a_playlist_too_long_to_check_is_not_deleted(limited):
    shelve(limited, lambda _: [record_of("track", "2", "tunes--mine")] * (Rig.limits.most_rows + 1))
    limited.registry.add("music/playlists/remove", delete_playlist)
    assert "too many to check" in await limited.call("music/playlists/remove", {"item_id": "1"})


async def test_what_the_library_lacks_is_on_its_own_source_alone(limited):
    def play(_, media: list[str]):
        return None

    def add(_, item: str, overwrite_existing: bool = False):
        return None

    shelve(limited, lambda _: [record_of("track", "2", "tunes--theirs")])
    limited.registry.add("player_queues/play_media", play)
    limited.registry.add("music/library/add_item", add)
    uri = "tunes--mine://playlist/9"
    await limited.call("player_queues/play_media", {"media": uri})
    await limited.call("music/library/add_item", {"item": uri, "overwrite_existing": True})
    assert [each for each in limited.registry.ran if each[0] != "music/get_library_item"] == [
        ("player_queues/play_media", {"media": [uri]}),
        ("music/library/add_item", {"item": uri, "overwrite_existing": True}),
    ]


async def test_a_declared_username_is_resolved_and_asked_about(rig):
    def play(_, username: str):
        return None

    rig.registry.add("player_queues/play_media", play)
    person = Person()
    await rig.call("player_queues/play_media", {"username": SAM.id}, person)
    assert "as the user “sam”" in person.questions[0]
    assert rig.registry.ran == [("player_queues/play_media", {"username": "sam"})]


@pytest.mark.parametrize("loss", ["nothing", "a change", "a query", "a player"])
async def test_a_report_is_not_continued_for_a_caller_who_may_now_read_less(rig, loss):
    async def history(_) -> list[str]:
        return ["Play “Low Tide” on “Attic”"] * 3

    rig.sign_in(SAM)
    rig.own("assistant/history", history)
    cursor = (await rig.call("assistant/history", view=View(max_items=1)))["next_cursor"]
    if loss == "a player":
        rig.accounts.enabled[SAM.id] = replace(SAM, players=frozenset({"kitchen"}))
    elif loss == "a query":
        rig.settings.write({"policy_default": "Custom", "policy_mode_query_players": "allow"})
    elif loss == "a change":
        modes = {f"policy_mode_{each.replace(':', '_')}": "allow" for each in Capability}
        rig.settings.write({"policy_default": "Custom", **modes, "policy_mode_edit_queue": "deny"})
    page = await rig.call("assistant/history", cursor=cursor)
    assert ("Attic" in str(page)) == (loss in ("nothing", "a change"))


async def test_an_unknown_room_is_not_blamed_on_a_capability(rig):
    def stop(_, player_id: str):
        return None

    rig.registry.add("players/cmd/stop", stop)
    await rig.call("players/cmd/stop", {"player_id": "Dungeon"})
    ((_, record),) = rig.gate.audit.recent()
    assert (record.command, record.capability) == ("players/cmd/stop", "unknown")
