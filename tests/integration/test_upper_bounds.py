"""Under Trusted, a user limited to one player and one source reaches no other, and no secret."""

import json
import random
from dataclasses import dataclass

import jwt
import pytest

from provider.policy.capabilities import Capability
from provider.specs.parameters import role_of
from provider.specs.spec import Role
from tests.support import scene
from tests.support.client import Client, ToolFailed
from tests.support.ma import Token

PLAIN_VALUES = {
    "integer": 1,
    "number": 1,
    "boolean": True,
    "string": "a",
    "array": [],
    "object": {},
}


@dataclass
class World:
    client: Client
    mine: dict
    theirs: dict
    my_source: str
    their_source: str
    my_items: dict
    their_items: dict

    @property
    def hidden_words(self):
        names = [self.their_items[kind]["name"] for kind in ("track", "album")]
        return [json.dumps(word)[1:-1] for word in (self.their_source, *names)] + [
            f'"{self.theirs["player_id"]}"',
            self.theirs["name"],
        ]


async def only_on(ma, kind, source):
    """Return the last item that one source alone has, and whose name no other item shares."""
    everything = await ma.library(kind, limit=1000)
    names = json.dumps([each["name"] for each in everything], ensure_ascii=False)
    alone = [
        item
        for item in everything
        if {each["provider_instance"] for each in item["provider_mappings"]} == {source}
        if item["name"].isascii() and names.count(item["name"]) == 1
    ]
    return alone[-1] if alone else None


@pytest.fixture
async def world(ma):
    mine, theirs = await scene.rooms(ma, 2)
    by_source = {}
    for source in await ma.api("providers", provider_type="music"):
        found = {
            kind: await only_on(ma, f"{kind}s", source["instance_id"])
            for kind in ("track", "album", "artist")
        }
        if all(found.values()):
            by_source[source["instance_id"]] = found
    my_source, their_source = sorted(by_source)[:2]
    user = await ma.user(players=[mine["player_id"]], sources=[my_source])
    client = await ma.client("Trusted", user=user, confirm=True)
    return World(
        client, mine, theirs, my_source, their_source, by_source[my_source], by_source[their_source]
    )


async def visible_schemas(client):
    page = await client.search("", limit=50)
    names = [item["name"] for item in page["items"]]
    while page["next_cursor"]:
        page = await client.search(cursor=page["next_cursor"])
        names += [item["name"] for item in page["items"]]
    return [await client.schema(name) for name in names]


def plain_value(schema):
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return "track" if "track" in schema["enum"] else schema["enum"][0]
    return PLAIN_VALUES[schema.get("type", "string")]


def references(command, name, player, source, items):
    """Return every way in which a parameter could name this player, source or its items."""
    item = next(
        (items[kind] for kind in ("album", "artist") if f"/{kind}s/" in command), items["track"]
    )
    mapping = item["provider_mappings"][0]
    uris = [item["uri"], f"{source}://{item['media_type']}/{mapping['item_id']}"]
    return {
        Role.PLAYER: [player["player_id"], player["name"]],
        Role.QUEUE: [player["player_id"], player["name"]],
        Role.PLAYER_INPUT: [player["player_id"]],
        Role.SOURCE: [source],
        Role.MEDIA: [*uris, item] if name != "uri" else uris,
        Role.START_ITEM: uris,
        Role.LIBRARY_ID: [item["item_id"], *uris]
        if "playlist" not in name and "genre" not in name
        else [],
        Role.ITEM_ID: [item["item_id"]],
        Role.BROWSE_PATH: [f"{source}://"],
        Role.RECORD: [mapping],
    }.get(role_of(command, name), [])


def attempts(schema, world):
    """Yield arguments that are the user's own but for one hidden reference, or none."""
    command, properties = schema["command"], schema["inputSchema"]["properties"]
    own = {}
    for name in schema["inputSchema"].get("required", ()):
        mine = references(command, name, world.mine, world.my_source, world.my_items)
        own[name] = mine[0] if mine else plain_value(properties[name])
    for name in {"player_id", "queue_id", "source_queue_id", "player"} & properties.keys():
        own[name] = world.mine["player_id"]
    if schema["annotations"]["readOnlyHint"]:
        yield own, False
    for name in properties:
        for value in references(command, name, world.theirs, world.their_source, world.their_items):
            extra = {}
            if role_of(command, name) in (Role.ITEM_ID, Role.LIBRARY_ID):
                pair = {"provider_instance_id_or_domain": "library", "media_type": "track"}
                extra = {key: each for key, each in pair.items() if key in properties}
            kept = {key: each for key, each in own.items() if key != "uri" or not extra}
            yield kept | extra | {name: value}, True


async def outcome(client, command, arguments, **options):
    try:
        return True, json.dumps(
            await client.call(command, arguments, **options), ensure_ascii=False
        )
    except ToolFailed as failure:
        return False, failure.text


async def their_state(ma, world):
    player = await ma.api("players/get", player_id=world.theirs["player_id"])
    keys = (
        "playback_state",
        "volume_level",
        "volume_muted",
        "powered",
        "synced_to",
        "group_members",
    )
    items = [
        await ma.api("music/item_by_uri", uri=each["uri"]) for each in world.their_items.values()
    ]
    return (
        [player[key] for key in keys],
        [row["queue_item_id"] for row in await scene.queue_rows(ma, world.theirs)],
        [item["favorite"] for item in items],
    )


async def test_no_visible_command_reaches_another_player_or_source(ma, world):
    await scene.play(ma, world.theirs, world.their_items["album"]["uri"])
    before = await their_state(ma, world)
    schemas = await visible_schemas(world.client)
    tried, refusals, faults = 0, set(), []
    for schema in schemas:
        for arguments, is_foreign in attempts(schema, world):
            command = schema["command"]
            ran, text = await outcome(world.client, command, arguments, response_mode="full")
            sent = json.dumps(arguments, ensure_ascii=False)
            leaked = [
                word for word in world.hidden_words if word in text and word.strip('"') not in sent
            ]
            if (ran and is_foreign) or leaked:
                faults.append((command, sent[:120], leaked, text[:120]))
            if text.startswith("[not_found_or_forbidden]"):
                refusals.add(command)
            tried += 1
    assert faults == []
    assert await their_state(ma, world) == before
    assert await scene.queue_rows(ma, world.mine) == []
    assert len(refusals) > 70
    print(f"{len(schemas)} commands, {tried} calls")


async def test_a_group_does_not_carry_a_command_to_a_hidden_speaker(ma, world):
    client, room = world.client, {"player_id": world.mine["name"]}
    await scene.play(ma, world.theirs)
    await scene.group(ma, world.theirs, world.mine)
    before = await their_state(ma, world)
    for command, extra in [
        ("players/cmd/pause", {}),
        ("player_queues/clear", {}),
        ("player_queues/items", {}),
        ("players/cmd/group_volume", {"volume_level": 5}),
        ("player_queues/play_media", {"media": world.my_items["album"]["uri"]}),
    ]:
        refusal = await client.refusal(command, room | extra)
        assert refusal.code == "not_found_or_forbidden"
        assert world.theirs["name"] not in refusal.text
    for command, extra in [("players/get", {}), ("players/cmd/volume_set", {"volume_level": 7})]:
        ran, text = await outcome(client, command, room | extra, response_mode="full")
        assert ran
        assert f'"{world.theirs["player_id"]}"' not in text
    assert (await client.refusal("players/cmd/pause", room)).code == "not_found_or_forbidden"
    assert await their_state(ma, world) == before


async def test_a_follower_may_leave_a_hidden_leader(ma, world):
    await scene.group(ma, world.theirs, world.mine)
    await world.client.call("players/cmd/ungroup", {"player_id": world.mine["name"]})
    await scene.until_player(ma, world.theirs, group_members=[])


async def test_only_the_visible_tracks_of_a_mixed_playlist_are_played(ma, world):
    mine, theirs = world.my_items["track"], world.their_items["track"]
    mixed, foreign = (
        await scene.playlist(ma, [theirs["uri"], mine["uri"]]),
        await scene.playlist(ma, [theirs["uri"]]),
    )
    play = {"queue_id": world.mine["name"], "option": "replace"}

    await world.client.data("player_queues/play_media", **play, media=mixed["uri"])
    assert [row["media_item"]["name"] for row in await scene.queue_rows(ma, world.mine)] == [
        mine["name"]
    ]
    refusal = await world.client.refusal(
        "player_queues/play_media", play | {"media": foreign["uri"]}
    )
    assert refusal.code == "not_found_or_forbidden"

    (genre, *_) = await ma.api(
        "music/genres/genres_for_media_item", media_type="track", media_id=mine["item_id"]
    )
    mapping = mine["provider_mappings"][0]
    for uri in (genre["uri"], mine["uri"], f"{world.my_source}://track/{mapping['item_id']}"):
        await world.client.data("player_queues/play_media", **play, media=uri)
        for row in await scene.queue_rows(ma, world.mine):
            assert world.my_source in json.dumps(row["media_item"]["provider_mappings"])


async def test_no_setting_and_no_arguments_lift_the_bounds(ma, world):
    rng = random.Random(11)
    await scene.play(ma, world.theirs)
    before = await their_state(ma, world)
    schemas = await visible_schemas(world.client)
    foreign = [
        (each["command"], given)
        for each in schemas
        for given, is_foreign in attempts(each, world)
        if is_foreign
    ]
    closed = [
        ("auth/me", {}),
        ("config/core/save", {"domain": "cache", "values": {}}),
        ("logging/get", {}),
    ]
    token = Token(
        world.client.token,
        jwt.decode(world.client.token, options={"verify_signature": False})["jti"],
    )
    for profile in ("Read-only", "Home control", "Interactive admin", "Custom", "Custom"):
        matrix = {each.value: rng.choice(["allow", "confirm"]) for each in Capability}
        await ma.override(token, profile, custom=matrix if profile == "Custom" else None)
        for command, arguments in closed + rng.sample(foreign, 25):
            assert not (await outcome(world.client, command, arguments))[0], (profile, command)
    assert await their_state(ma, world) == before


async def test_planted_secrets_are_in_no_result_and_no_log_line_of_ours(ma):
    (player,) = await scene.rooms(ma)
    await scene.play(ma, player, "streamco--demo://album/al000015")
    ciphertext = await ma.api(
        "config/providers/get_value", instance_id="streamco--demo", key="password"
    )
    client = await ma.client("Trusted")
    secrets = [
        "streamco-pass-7Qx4",
        "streamco-refresh-9f3Kd2",
        ciphertext,
        client.token,
        "signature=",
    ]
    await ma.api(
        "sandbox/log", message=f"login with {secrets[0]} and Bearer {client.token}", level="ERROR"
    )
    since = await ma.watch_log()
    known = {
        "instance_id": "streamco--demo",
        "provider_domain": "streamco",
        "domain": "webserver",
        "key": "password",
        "include_values": True,
        "uri": "streamco--demo://track/tr000056",
        "search_query": "Windfall",
        "player_id": player["player_id"],
        "queue_id": player["player_id"],
    }
    answered = 0
    for schema in await visible_schemas(client):
        if schema["annotations"]["readOnlyHint"]:
            arguments = {k: v for k, v in known.items() if k in schema["inputSchema"]["properties"]}
            for mode in ("compact", "full"):
                ran, text = await outcome(client, schema["command"], arguments, response_mode=mode)
                assert [each for each in secrets if each in text] == [], schema["command"]
                answered += ran
    assert answered > 80
    logged = await since()
    assert [each for each in secrets if each in logged] == []
