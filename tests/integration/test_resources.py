"""Resources, their completions, and subscriptions to them."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from mcp import types

from tests.support.client import HANDSHAKE, wire
from tests.support.raw import next_message
from tests.support.waiting import until

READER = {"query:players": "allow", "query:queue": "allow", "query:library": "allow"}


async def _refusal(raw, uri):
    return (await raw.rpc("resources/read", {"uri": uri})).json["error"]


async def _templates(client):
    return [wire(each)["uriTemplate"] for each in await client.mcp.list_resource_templates()]


async def _completions(client, template, name, value):
    reference = types.ResourceTemplateReference(type="ref/resource", uri=template)
    return (await client.mcp.complete(reference, {"name": name, "value": value})).values


@pytest.mark.parametrize("kind", ["artist", "album", "track", "playlist", "radio"])
async def test_a_library_item_is_its_full_record(ma, client, kind):
    rows = await ma.library(f"{kind}s")
    row = rows[0]
    record = await client.read(f"library://{kind}/{row['item_id']}")
    assert (record["uri"], record["name"]) == (row["uri"], row["name"])
    assert "provider_mappings" in record


async def test_a_player_is_read_by_id_or_name(ma, era):
    client = await ma.connect(era=era)
    player = (await ma.players())[0]
    record = await client.read(f"player://{player['player_id']}")
    assert (record["name"], record["volume_level"]) == (player["name"], player["volume_level"])
    assert (record["state"], record["external_source"]) == (player["playback_state"], None)
    assert await client.read(f"player://{player['name'].upper().replace(' ', '%20')}") == record


async def test_offline_players_and_external_sources_are_shown_as_such(client):
    assert (await client.read("player://demo_garage"))["state"] == "unavailable"
    den = await client.read("player://demo_den")
    assert den["external_source"]
    assert "Windfall" in den["current_item"]


async def test_a_queue_lists_its_rows(ma, client):
    queue_id = (await ma.test_player())["player_id"]
    uris = [track["uri"] for track in await ma.library("tracks", limit=3)]
    await ma.api("player_queues/play_media", queue_id=queue_id, media=uris, option="replace")
    rows = await ma.api("player_queues/items", queue_id=queue_id)
    queue = await client.read(f"queue://{queue_id}")
    assert [(row["index"], row["item_id"]) for row in queue["items"]] == [
        (index, row["queue_item_id"]) for index, row in enumerate(rows)
    ]
    assert (queue["item_count"], queue["items_start_index"]) == (3, 0)
    assert all(row["artists"] for row in queue["items"])


async def test_a_long_queue_is_shown_around_its_current_row(ma, client):
    queue_id = (await ma.test_player())["player_id"]
    uris = [track["uri"] for track in await ma.library("tracks", limit=560)]
    await ma.api("player_queues/play_media", queue_id=queue_id, media=uris, option="replace")
    await ma.api("player_queues/play_index", queue_id=queue_id, index=550)
    queue = await client.read(f"queue://{queue_id}")
    assert (queue["item_count"], queue["items_start_index"]) == (560, 60)
    assert [row["index"] for row in queue["items"]] == list(range(60, 560))
    assert queue["next_insertable_index"] == 551


async def test_the_catalog_is_paged_by_next_uri(client):
    names, uri = [], "catalog://commands?limit=50"
    while uri:
        page = await client.read(uri)
        names += [item["name"] for item in page["items"]]
        uri = page["next_uri"]
    assert names == sorted(set(names))
    assert len(names) == page["total"] > 50


async def test_bad_uris_are_refused_by_cause(ma, era):
    raw = await ma.raw(era=era).start()
    missing = await _refusal(raw, "nothing://here")
    assert missing["code"] == (-32002 if era == HANDSHAKE else -32602)
    assert missing["data"] == {"uri": "nothing://here"}
    for uri, code in {
        "library://track/99999999": "not_found_or_forbidden",
        "library://track/..%2F1": "not_found_or_forbidden",
        "library://folder/1": "not_found_or_forbidden",
        "catalog://commands?limit=0": "invalid_limit",
        "catalog://commands?cursor=nonsense": "invalid_cursor",
        "catalog://commands?page=2": "invalid_arguments",
    }.items():
        assert (await _refusal(raw, uri))["message"].startswith(f"[{code}]"), uri


@pytest.mark.parametrize("mode", ["confirm", "deny"])
async def test_a_read_needs_allow(ma, mode):
    token = await ma.token(custom=dict.fromkeys(READER, mode))
    player_id = (await ma.players())[0]["player_id"]
    track = (await ma.library("tracks"))[0]
    raw = await ma.raw(token, capabilities={"elicitation": {}}).start()
    for uri, capability in {
        f"player://{player_id}": "query:players",
        f"queue://{player_id}": "query:queue",
        track["uri"]: "query:library",
    }.items():
        assert capability in (await _refusal(raw, uri))["message"]
    client = await ma.connect(token)
    assert [str(each.uri) for each in await client.mcp.list_resources()] == ["catalog://commands"]
    assert await _completions(client, "player://{player_id}", "player_id", "") == []
    assert await _completions(client, "library://track/{id}", "id", "") == []


async def test_a_limited_user_sees_only_their_player(ma):
    own, other = (player["player_id"] for player in (await ma.players())[:2])
    token = await ma.token("Read-only", user=await ma.user(players=[own]))
    client = await ma.connect(token)
    listed = {str(each.uri) for each in await client.mcp.list_resources()}
    assert listed == {"catalog://commands", f"player://{own}", f"queue://{own}"}
    assert await _completions(client, "queue://{queue_id}", "queue_id", "") == [own]
    raw = await ma.raw(token).start()
    for uri in (f"player://{other}", f"queue://{other}"):
        assert await _refusal(raw, uri)
        assert "error" in (await raw.rpc("resources/subscribe", {"uri": uri})).json


async def test_arguments_are_completed_from_names(ma, era):
    client = await ma.connect(era=era)
    player, album = (await ma.players())[0], (await ma.library("albums"))[0]
    typed = player["name"][:4].upper()
    assert player["player_id"] in await _completions(
        client, "player://{player_id}", "player_id", typed
    )
    for typed in (album["name"], album["item_id"]):
        assert album["item_id"] in await _completions(client, "library://album/{id}", "id", typed)
    assert await _completions(client, "other://{id}", "id", "") == []


@pytest.mark.parametrize(
    ("switch", "gone"), [("res_library", {"library"}), ("res_player", {"player", "queue"})]
)
async def test_each_switch_removes_its_own_group(ma, switch, gone):
    player_id = (await ma.players())[0]["player_id"]
    uris = [(await ma.library("tracks"))[0]["uri"], f"player://{player_id}", f"queue://{player_id}"]
    await ma.configure(**{switch: False})
    client, raw = await ma.connect(), await ma.raw().start()
    schemes = {template.partition(":")[0] for template in await _templates(client)}
    assert schemes == {"catalog", "library", "player", "queue"} - gone
    for uri in uris:
        reply = (await raw.rpc("resources/read", {"uri": uri})).json
        assert ("error" in reply) == (uri.partition(":")[0] in gone)
    assert await client.mcp.list_prompts()


@asynccontextmanager
async def _following(raw, uris):
    """Subscribe in the client's era, and give the list to which updated URIs are added."""
    if raw.era == HANDSHAKE:
        for uri in uris:
            assert (await raw.rpc("resources/subscribe", {"uri": uri})).json["result"] == {}
        opening = raw.open(method="GET")
    else:
        wanted = {"notifications": {"resourceSubscriptions": uris}}
        opening = raw.open(raw.message("subscriptions/listen", wanted))
    heard = []

    async def collect():
        while message := await next_message(stream):
            if message.get("method") == "notifications/resources/updated":
                heard.append(message["params"]["uri"])

    async with opening as stream:
        task = asyncio.create_task(collect())
        try:
            yield heard
        finally:
            task.cancel()


async def _nudge(ma, player, step=1):
    level = player["volume_level"] + step
    await ma.api("players/cmd/volume_set", player_id=player["player_id"], volume_level=level)


async def test_a_subscriber_hears_of_changes_coalesced(ma, era):
    player, other = (await ma.players())[:2]
    uri, queue_uri = f"player://{player['player_id']}", f"queue://{player['player_id']}"
    uris = [uri, queue_uri, f"player://{other['player_id']}"]
    async with _following(await ma.raw(era=era).start(), uris) as heard:
        await asyncio.gather(*(_nudge(ma, player, step) for step in range(1, 21)))
        await until(lambda: uri in heard)
        track = (await ma.library("tracks"))[0]["uri"]
        await ma.api("player_queues/play_media", queue_id=player["player_id"], media=track)
        await until(lambda: queue_uri in heard)
    assert heard.count(uri) < 10


@pytest.mark.parametrize("loss", ["policy", "player"])
async def test_a_subscriber_hears_only_while_it_may_read(ma, era, loss):
    player, other = (await ma.players())[:2]
    user = await ma.user()
    token = await ma.token(user=user, custom=READER)
    uri = f"player://{player['player_id']}"
    async with (
        _following(await ma.raw(token, era=era).start(), [uri]) as heard,
        _following(await ma.raw(era=era).start(), [uri]) as witness,
    ):
        await _nudge(ma, player)
        await until(lambda: heard and witness)
        if loss == "policy":
            await ma.override(token, custom={"query:players": "confirm"})
        else:
            only = [other["player_id"]]
            await ma.api("auth/user/update", user_id=user["user_id"], player_filter=only)
        # The first round lets anything that was already on its way arrive.
        for step in (2, 3, 4):
            witness.clear()
            await _nudge(ma, player, step)
            await until(lambda: witness)
            if step == 2:
                heard.clear()
    assert heard == []


async def test_unsubscribing_ends_the_updates(ma):
    players = (await ma.players())[:2]
    dropped, kept = (f"player://{player['player_id']}" for player in players)
    raw = await ma.raw().start()
    async with _following(raw, [dropped, kept]) as heard:
        await raw.rpc("resources/unsubscribe", {"uri": dropped})
        # An update that was sent earlier arrives before this one.
        await _nudge(ma, players[1], step=2)
        await until(lambda: kept in heard)
        heard.clear()
        for player in players:
            await _nudge(ma, player)
        await until(lambda: kept in heard)
    assert dropped not in heard
