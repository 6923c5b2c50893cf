"""Ways to an upper bound that do not go through a well-known parameter of a well-known command."""

import json
import re

import pytest

from tests.support import scene


@pytest.mark.parametrize(
    "name", ["mcp_server/set_policy", "fastmcp/policy/save", "community_catalog/roll_back"]
)
async def test_new_commands_of_mcp_providers_and_the_catalog_are_closed(ma, client, name):
    await ma.register(name=name)
    assert (await client.refusal(name)).code == "not_found_or_forbidden"
    assert (await ma.api("sandbox/runs", name=name))["started"] == 0


async def test_no_listing_holds_the_settings_of_any_mcp_provider(ma, client):
    await ma.api("sandbox/add_provider", domain="home_mcp_bridge")
    arguments = {"provider_type": "plugin", "include_values": True}
    assert all(each["values"] for each in await ma.api("config/providers", **arguments))

    listed = await client.call("config/providers", arguments, response_mode="full")

    values = {each["domain"]: each["values"] for each in listed["data"]}
    assert values["home_mcp_bridge"] == values["mcp_gateway"] == {}


async def test_an_unknown_commands_plain_parameter_names_nothing_hidden(ma):
    mine, theirs = await scene.rooms(ma, 2)
    name = await ma.register(scopes=["library.read"])
    user = await ma.user(players=[mine["player_id"]], sources=["filesystem_local--demo"])
    client = await ma.client("Trusted", user=user)

    for hidden in (theirs["player_id"], "streamco--demo", "streamco://track/1", "file:///a/b"):
        await client.refusal(name, {"value": hidden})
    assert (await ma.api("sandbox/runs", name=name))["started"] == 0
    for allowed in (mine["player_id"], "library://track/14", "AC/DC: Live"):
        assert (await client.data(name, value=allowed))["value"] == allowed


async def test_another_players_queue_as_an_input_does_not_reach_its_group(ma):
    mine, leader, hidden = await scene.rooms(ma, 3)
    await scene.group(ma, leader, hidden)
    user = await ma.user(players=[mine["player_id"], leader["player_id"]])
    client = await ma.client("Trusted", user=user)

    arguments = {"player_id": mine["player_id"], "source": leader["player_id"]}
    refusal = await client.refusal("players/cmd/resume", arguments)

    assert "a player that your Music Assistant user may not use" in refusal.message


@pytest.mark.parametrize("secret", ["tulip", "4711", "Open Sesame"])
async def test_a_plain_password_that_is_logged_bare_is_withheld(ma, client, secret):
    path = "providers/streamco--demo/values/app_password"
    await ma.api("sandbox/set_setting", path=path, value=secret)
    for message in (f"retrying as kim with {secret}.", f"kept: x{secret}x"):
        await ma.api("sandbox/log", message=message, logger="plain.password", level="ERROR")

    tail = {"component_regex": r"plain\.password", "lines": 2}
    lines = (await client.data("fastmcp/debug/tail_log", **tail))["lines"]
    assert [each["message"] for each in lines] == ["<redacted>", f"kept: x{secret}x"]
    found = await client.data("fastmcp/debug/tail_log", **tail, search=f"with {secret}")
    assert found["lines"] == []

    name = await ma.register(name="logging/recent", result=f"[a] {secret}\nnext")
    assert await client.data(name) == "<redacted>\nnext"
    # Anywhere else it is a word like any other, and hiding it would give it away.
    assert (await client.data(await ma.register(), value=secret))["value"] == secret


async def test_a_question_shows_where_a_long_address_leads(ma):
    (room,) = await scene.rooms(ma)
    client = await ma.client(custom={"control:playback": "confirm"}, confirm=False)
    url = f"https://radio.example.{'a' * 40}.{'b' * 40}.elsewhere.example/live.mp3"

    await client.refusal("player_queues/play_media", {"queue_id": room["player_id"], "media": url})

    assert "elsewhere.example" in client.questions[0]["message"]


async def test_a_question_says_that_an_artists_music_goes_too(ma):
    (artist,) = await ma.library("artists", search="Mara Quill")
    client = await ma.client("Home control", confirm=False)
    for more in ({}, {"recursive": False}):
        await client.refusal("music/library/remove_item", {"uri": artist["uri"]} | more)
    whole, alone = (each["message"] for each in client.questions)
    assert whole.startswith("Delete the artist “Mara Quill”, with all their albums and tracks?")
    assert "albums" not in alone


async def test_refusals_by_an_upper_bound_are_audited(ma):
    (room,) = await scene.rooms(ma)
    made = await scene.playlist(ma)
    _, tracks = await scene.album_with_tracks(ma)

    async def change_it_and_agree(_):
        await scene.extend(ma, made, [tracks[0]["uri"]])
        return True

    token = await ma.token("Home control")
    client = await ma.connect(token, confirm=change_it_and_agree)
    since = await ma.watch_log()
    for media in ("/music/a.flac", "builtin://track/file:///music/a.flac"):
        await client.refusal("player_queues/play_media", {"queue_id": room["name"], "media": media})
    await client.refusal("music/library/remove_item", {"uri": made["uri"]})

    logged = re.findall(rf"client_id={token.id} command=(\S+) .* outcome=(\S+)", await since())
    assert logged == [
        *[("player_queues/play_media", "authorization.denied")] * 2,
        ("music/library/remove_item", "confirmation.requested"),
        ("music/library/remove_item", "confirmation.accepted"),
        ("music/library/remove_item", "authorization.denied"),
    ]
    assert "a.flac" not in json.dumps(await since())
