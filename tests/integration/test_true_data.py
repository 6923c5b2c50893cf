"""Commands compute on true data, and no secret leaves by any way out."""

import json
import secrets

import pytest
from mcp.types import PromptReference

from tests.support import scene
from tests.support.ma import ApiError
from tests.support.waiting import until

STREAMCO = "streamco--demo"
STORED = "streamco-pass-7Qx4"
STATION = f"https://radio.example/{STORED}/live"
NEEDED = ("query:library", "query:players", "edit:playlists", "edit:library", "delete:playlists")
ASKS = {"delete:library": "confirm"}


async def answer(ma, key, value):
    """Store an answer to a setup flow, encrypted as MA does."""
    path = f"providers/{STREAMCO}/setup_data"
    await ma.api("sandbox/set_setting", path=f"{path}/{key}", value=value, encrypt=True)


@pytest.mark.parametrize(
    "name", ["Top Secret: Mix2024", "top secret: mix2024", "Access Key=Mix2024", "Bearer Mix2024x"]
)
async def test_a_playlist_named_like_a_credential_comes_back_whole(ma, name):
    client = await ma.client(confirm=True, custom=dict.fromkeys(NEEDED, "allow") | ASKS)
    uris = [each["uri"] for each in await ma.library("tracks", limit=2)]
    made = await scene.playlist(ma, uris, name)

    assert (await client.data("music/item_by_uri", uri=made["uri"]))["name"] == name
    target = {"media_type": "playlist", "library_item_id": made["item_id"]}
    deleted = await client.call("music/library/remove_item", target)
    undone = await client.data("assistant/undo", id=deleted["undo_id"])

    assert [each["name"] for each in await ma.library("playlists", limit=500)].count(name) == 1
    history = await client.data("assistant/history")
    for text in (client.questions[0]["message"], deleted, undone, history):
        assert name in str(text)


async def test_a_title_named_like_a_credential_is_played(ma, client):
    (room,) = await scene.rooms(ma)
    _, tracks = await scene.album_with_tracks(ma)
    name = "Sleep Token: B-Sides"
    await scene.playlist(ma, [tracks[1]["uri"]], name)

    reply = await client.data("assistant/play", query=name, player=room["player_id"])

    assert name in str(reply)
    assert [row["media_item"]["name"] for row in await scene.queue_rows(ma, room)] == [
        tracks[1]["name"]
    ]


async def test_a_secret_in_a_name_leaves_by_no_way_out(ma):
    await ma.configure(enable_mcp_app=True)
    (room,) = await scene.rooms(ma)
    room_id = room["player_id"]
    await ma.api("config/players/save", player_id=room_id, values={"name": f"Den {STORED}"})
    # The second name is long enough to be cut inside the secret where a sentence quotes it.
    made, long = [await scene.playlist(ma, name=f"{each} {STORED}") for each in ("Mix", "ab " * 22)]
    (track,) = await ma.library("tracks", limit=1)
    await ma.api("sandbox/sync_track", item_id=int(track["item_id"]), name=f"Song {STORED}")
    await scene.play(ma, room, [STATION, track["uri"]])
    token = await ma.token(custom=dict.fromkeys((*NEEDED, "query:queue"), "allow") | ASKS)
    client = await ma.connect(token, confirm=True)

    async def on_the_api(command, **arguments):
        try:
            return await ma.api(command, **arguments)
        except ApiError as error:
            return error.text

    ways_out = {
        "result": await client.data("player_queues/items", queue_id=room_id),
        "own command": await client.data("assistant/now_playing"),
        "error": (await client.refusal("players/get", {"player_id": "Nowhere at all"})).text,
        "listing": [each.name for each in await client.mcp.list_resources()],
        "library resource": await client.read(made["uri"]),
        "player resource": await client.read(f"player://{room_id}"),
        "queue resource": await client.read(f"queue://{room_id}"),
        "completion": await complete(client, "Den"),
        "app": await client.result("app_music_assistant", player_id=room_id),
        "app state": await client.result("ma_app_state", player_id=room_id),
        "MA's API": await on_the_api("assistant/now_playing"),
    }
    for each in (made, long):
        target = {"media_type": "playlist", "library_item_id": each["item_id"]}
        await client.call("music/library/remove_item", target)
    ways_out |= {"question": client.questions, "history": await client.data("assistant/history")}
    log = await ma.watch_log()
    refusal = await on_the_api("assistant/play", query="x", player="Nowhere at all")
    ways_out["error on MA's API"] = refusal + await log()

    assert [way for way, seen in ways_out.items() if "streamco-p" in str(seen)] == []
    assert [way for way, seen in ways_out.items() if "<redacted>" not in str(seen)] == []
    assert "streamco-p" not in str(client.notifications)
    assert await complete(client, "streamco-p") == []


async def complete(client, typed):
    prompt = PromptReference(type="ref/prompt", name="find_and_play")
    return (await client.mcp.complete(prompt, {"name": "target_player", "value": typed})).values


async def test_the_journal_restores_a_secret_address_and_stores_it_sealed(ma, client):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room, STATION)
    (before,) = await scene.queue_rows(ma, room)

    cleared = await client.call("player_queues/clear", {"queue_id": room["player_id"]})
    await ma.reload()
    stored = (ma.access.data_dir / "mcp_gateway" / "undo.json").read_text()
    undone = await (await ma.connect()).call("assistant/undo", {"id": cleared["undo_id"]})

    assert cleared["undo_id"] in stored
    assert STORED not in stored + json.dumps([cleared, undone])
    (after,) = await scene.queue_rows(ma, room)
    assert STORED in after["media_item"]["uri"] == before["media_item"]["uri"]


@pytest.mark.parametrize("key", ["access_key", "license_key", "smb_pass"])
async def test_a_plain_setting_with_a_secret_name_is_a_secret(ma, key):
    value = f"AK{secrets.token_hex(8)}"
    domain = f"vault{secrets.token_hex(2)}"
    await ma.api("sandbox/add_provider", domain=domain, values={key: value})
    (config,) = await ma.api("config/providers", provider_domain=domain)
    target = {"instance_id": config["instance_id"]}
    await ma.api("sandbox/log", message=f"signing with {value} failed")
    allowed = ("config:read", "config:write:provider", "debug:logs")
    client = await ma.client(custom=dict.fromkeys(allowed, "allow"))

    assert await client.data("config/providers/get_value", **target, key=key) == "<redacted>"
    tail = await until(lambda: client.data("fastmcp/debug/tail_log", search="signing with"))
    assert "signing with <redacted> failed" in str(tail)
    assert value not in str(tail)
    saving = target | {"provider_domain": domain, "values": {key: "another"}}
    assert "config:write:secret" in (await client.refusal("config/providers/save", saving)).text


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("url", "https://jellyfin.example:8920/media"),
        ("ip_address", "192.0.2.17"),
        ("plex_provider_id", "filesystem_local--demo"),
        ("linked", "filesystem_local--demo"),
        ("box", "http://nas.example:4533"),
    ],
)
async def test_an_answer_that_says_where_something_is_stays_visible(ma, client, key, value):
    await answer(ma, key, value)
    data = {"uri": f"{value}://track/1", "link": f"{value}/cover.jpg"}

    assert await client.data(await ma.register(result=data)) == data


@pytest.mark.parametrize(
    ("key", "value"),
    [("sp_dc", "{}"), ("session_id", "{}"), ("url", "https://kim:{}@nas.example")],
)
async def test_any_other_answer_is_a_secret(ma, client, key, value):
    await answer(ma, key, value.format("AQB7x9Kd2mPq"))

    assert await client.data(await ma.register(result="sent AQB7x9Kd2mPq")) == "sent <redacted>"


async def test_an_image_shows_no_absolute_path(ma, client):
    def image(path):
        return {"type": "thumb", "path": path, "provider": "builtin", "remotely_accessible": False}

    proxy = "http://ma.example:8095/imageproxy?provider=builtin&size=500&path="
    paths = ["/data/collage_images/a.jpg", "C:\\data\\a.jpg", "Queen/cover.jpg"]
    data = {"images": [*map(image, paths)], "image_url": f"{proxy}%252Fdata%252Fa.jpg"}

    page = await client.call(await ma.register(result=data), response_mode="full")

    assert page["data"] == {
        "images": [*map(image, ["<redacted>", "<redacted>", "Queen/cover.jpg"])],
        "image_url": f"{proxy}<redacted>",
    }
