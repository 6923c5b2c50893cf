"""What is filtered out of a result, and what is redacted in it."""

import copy
import json

import pytest

from provider.policy.reach import Reach
from provider.results.screen import screen, screen_gently
from provider.results.visibility import is_hidden
from tests.unit import results_world as world
from tests.unit.results_world import (
    ATTIC,
    EVERYONE,
    FILES,
    KITCHEN,
    LIMITED,
    MY_TIDAL,
    QOBUZ,
    SECRET,
    STUDY,
    THEIR_TIDAL,
    lean,
)

GONE = "<redacted>"


def folder(provider, path):
    return {"item_id": "root", "provider": provider, "media_type": "folder", "path": path}


@pytest.mark.parametrize(
    "record",
    [
        world.player(ATTIC),
        world.player("cast_removed_long_ago"),
        world.queue(ATTIC),
        world.queue_item(1, world.track(1), ATTIC),
        {"player_id": ATTIC, "provider": "cast", "values": {}},
        {"event": "queue_time_updated", "object_id": ATTIC, "data": 12},
        {"event_type": "media_item_deleted", "object_id": "qobuz://track/1", "data": None},
        {"event_type": "media_item_added", "object_id": None, "data": world.track(1, QOBUZ)},
        {"event": "provider_event", "object_id": f"{QOBUZ}/sync", "data": {}},
        world.track(1, QOBUZ, THEIR_TIDAL),
        world.track(1, THEIR_TIDAL, provider="tidal"),
        world.track(1, QOBUZ, FILES, provider=QOBUZ),
        {"item_id": "1", "provider": "unheard_of", "name": "A mapping"},
        {"uri": "qobuz://album/1", "seconds_played": 3},
        {"type": "thumb", "path": "a.jpg", "provider": QOBUZ},
        folder("tidal", f"{THEIR_TIDAL}://"),
        world.provider_config(QOBUZ),
        {"player_ids": [ATTIC], "dsp": {}},
        {"name": "Sync Qobuz", "status": "running", "metadata": {"provider_instance": QOBUZ}},
    ],
)
def test_a_hidden_record_goes_at_any_depth(record):
    assert is_hidden(record, LIMITED.reach)
    assert screen(record, LIMITED) is None
    nested = {"a": [{"b": [record, 1], "c": record}]}
    assert screen(nested, LIMITED) == {"a": [{"b": [1], "c": None}]}
    assert lean(nested, LIMITED) == {"a": [{"b": [1]}]}
    assert screen(nested, EVERYONE) == nested


@pytest.mark.parametrize(
    "record",
    [
        world.player(KITCHEN, source_list=[{"id": "qobuz", "name": "Qobuz Connect"}]),
        world.queue(KITCHEN, current_item=world.queue_item(1, world.track(1))),
        world.track(1, MY_TIDAL, provider="tidal"),
        world.track(1, provider_mappings=[], uri=f"{FILES}://track/Secret: Part2.mp3"),
        folder("tidal", f"{MY_TIDAL}://"),
        folder("library", "root"),
        folder("builtin", "builtin://playlists"),
        {"event": "player_updated", "object_id": KITCHEN, "data": world.player(KITCHEN)},
        {"domain": "qobuz", "type": "music", "codeowners": []},
        {"preview": "Play it", "token_id": "abc123", "config:write:secret": "deny"},
    ],
)
def test_a_visible_record_is_untouched(record):
    assert screen(record, LIMITED) == record


def test_hidden_players_leave_the_records_of_visible_ones():
    record = world.player(
        KITCHEN,
        group_members=[KITCHEN, ATTIC, "cast_removed", STUDY],
        can_group_with=[ATTIC],
        synced_to=ATTIC,
        active_source=ATTIC,
        source_list=[{"id": ATTIC, "name": "Attic queue"}, {"id": "line_in", "name": "Line in"}],
        extra_attributes={ATTIC: 1, "why": f"lost {ATTIC}.", "twin": f"{ATTIC}_2"},
        dsp={KITCHEN: {"state": "on"}, "cast_removed": {"state": "on"}},
        by_id={"cast_removed": world.player("cast_removed")},
        options=[{"title": "Attic", "value": ATTIC}],
    )
    before = copy.deepcopy(record)
    assert screen(record, LIMITED) == before | {
        "group_members": [KITCHEN, STUDY],
        "can_group_with": [],
        "synced_to": None,
        "active_source": None,
        "source_list": [{"id": "line_in", "name": "Line in"}],
        "extra_attributes": {"why": f"lost {GONE}.", "twin": f"{ATTIC}_2"},
        "dsp": {KITCHEN: {"state": "on"}},
        "by_id": {},
        "options": [],
    }
    assert record == before


def test_a_hidden_instance_id_goes_even_from_inside_another_id():
    assert screen([f"sync_{QOBUZ}_tracks", f"{QOBUZ}0"], LIMITED) == [
        f"sync_{GONE}_tracks",
        f"{QOBUZ}0",
    ]


def test_a_library_item_keeps_only_its_visible_copies():
    seen = screen(world.track(1, FILES, QOBUZ), LIMITED)
    assert [each["provider_instance"] for each in seen["provider_mappings"]] == [FILES]
    assert [each["provider"] for each in seen["metadata"]["images"]] == [FILES]


@pytest.mark.parametrize("show", [screen, lean])
def test_a_queue_keeps_its_row_but_not_a_hidden_item(show):
    item = world.queue_item(1, world.track(1, QOBUZ))
    playing = {"uri": "qobuz://track/1", "title": item["name"], "queue_item_id": "1"}
    data = [world.queue(KITCHEN, current_item=item), world.player(KITCHEN, current_media=playing)]
    seen = show(data, LIMITED)
    assert seen[0]["current_item"]["queue_item_id"] == item["queue_item_id"]
    assert seen[1]["player_id"] == KITCHEN
    assert "Harbour" not in json.dumps(seen)


def test_an_empty_reach_hides_everything():
    nobody = world.audience(Reach(frozenset(), frozenset()))
    assert screen([world.player(KITCHEN), world.track(1)], nobody) == []


def test_secure_settings_are_masked_and_plain_ones_usable():
    secure = world.entry("pin", "secure_string", value="0000", default_value="1111")
    unset, plain = world.entry("password", "secure_string"), world.entry("url", value="http://nas")
    masked = secure | {"value": GONE, "default_value": GONE}
    assert screen(secure, EVERYONE) == masked
    config = world.provider_config(FILES, secure, unset, plain) | {"setup_data": {"a": "b"}}
    seen = screen(config, EVERYONE)
    assert seen["values"] == {"pin": masked, "password": unset, "url": plain}
    assert seen["setup_data"] == GONE


@pytest.mark.parametrize("instance", ["mcp_gateway", "fastmcp_server--x1", "mcp_server"])
@pytest.mark.parametrize("show", [screen, lean])
def test_mcp_providers_show_no_settings(instance, show):
    config = world.provider_config(instance, world.entry("policy_default", value="Trusted"))
    seen = show([config], EVERYONE)
    assert seen[0]["instance_id"] == instance
    assert "Trusted" not in json.dumps(seen)


def test_credentials_go_by_their_key_and_from_keys():
    data = {"access_token": "abc", "api_key": ["a"], "password": 1234, SECRET: 1, "secret": False}
    expected = {"access_token": GONE, "api_key": GONE, "password": GONE, GONE: 1, "secret": False}
    assert screen(data, EVERYONE) == expected
    event = {"event": "auth_session", "object_id": "s1", "data": "https://login.example/a"}
    assert screen(event, EVERYONE) == event | {"object_id": GONE, "data": GONE}


def test_audio_addresses_go_and_stations_stay():
    url = "https://cdn.example/a.flac"
    item = world.track(1, MY_TIDAL)
    item["provider_mappings"][0] |= {"url": url, "details": url}
    item["metadata"]["preview"] = url
    stream = {"provider": MY_TIDAL, "item_id": url, "stream_type": "http", "path": url}
    playing = {"uri": url, "media_type": "track", "title": "A", "custom_data": {"a": url}}
    data = [world.queue_item(1, item) | {"streamdetails": stream}]
    data.append(world.player(KITCHEN, current_media=playing))
    station = world.player(KITCHEN, current_media={"uri": url, "media_type": "radio"})
    for show in (screen, lean):
        assert "cdn.example" not in json.dumps(show(data, EVERYONE))
        assert show(station, EVERYONE)["current_media"]["uri"] == url


def test_nesting_past_the_limit_is_left_out_in_plain_words():
    data = SECRET
    for _ in range(2000):
        data = [data]
    assert "nested too deeply" in json.dumps(screen(data, EVERYONE))


async def test_gentle_screening_gives_the_same_result():
    rows = [world.track(n, FILES if n % 3 else QOBUZ) for n in range(60)]
    data = {"rows": rows, ATTIC: 1, "log": f"{ATTIC} sent {SECRET}\n" * 5000}
    assert await screen_gently(data, LIMITED) == screen(data, LIMITED)
    assert await screen_gently(world.player(ATTIC), LIMITED) is None
