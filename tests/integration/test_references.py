"""Each way of naming a thing works, and what MA would swallow is refused."""

import pytest

from tests.support import scene

TRACKS = "music/tracks/library_items"


async def music_source(ma):
    """Return a source of library tracks whose instance id is not its domain."""
    (track, *_) = await ma.library("tracks")
    wanted = track["provider_mappings"][0]["provider_instance"]
    (source,) = [each for each in await ma.api("providers") if each["instance_id"] == wanted]
    assert source["domain"] != wanted
    return source


@pytest.mark.parametrize("spelling", ["instance_id", "domain", "name"])
async def test_a_provider_goes_by_any_of_its_names(ma, client, spelling):
    source = await music_source(ma)
    given, wanted = source[spelling], source["instance_id"]
    tracks = await ma.library("tracks", provider=wanted, limit=5)
    rows = await client.data(TRACKS, provider=given, limit=5)
    assert [row["uri"] for row in rows] == [track["uri"] for track in tracks] != []
    assert (await client.data("config/providers/get", instance_id=given))["instance_id"] == wanted
    listed = await client.data("config/providers", provider_domain=given)
    assert wanted in [each["instance_id"] for each in listed]


async def test_the_library_is_no_source_to_filter_by(ma, client):
    refusal = await client.refusal(TRACKS, {"provider": "library"})
    assert (await music_source(ma))["instance_id"] in refusal.message


async def test_a_uri_is_enough_in_place_of_an_id(ma, client):
    (album, *_) = await ma.library("albums")
    assert (await client.data("music/albums/get", item_id=album["uri"]))["name"] == album["name"]
    made = await scene.playlist(ma)
    await client.data("music/library/remove_item", library_item_id=made["uri"])
    assert not await scene.exists(ma, made)


async def test_a_genre_filter_takes_what_a_result_gave(ma, client):
    (genre, *_) = await client.data("music/genres/library_items", search="Jazz")
    tracks = await ma.library("tracks", genre=int(genre["item_id"]), limit=5)
    for given in (genre["uri"], [genre["uri"]], genre, genre["item_id"]):
        rows = await client.data(TRACKS, genre=given, limit=5)
        assert [row["uri"] for row in rows] == [track["uri"] for track in tracks] != []
    assert "uri" not in (await client.schema(TRACKS))["inputSchema"]["properties"]


async def test_a_name_in_place_of_a_library_id_says_what_to_do(client):
    arguments = {"media_type": "album", "library_item_id": "Static Bloom"}
    refusal = await client.refusal("music/favorites/remove_item", arguments)
    assert "Look the album up" in refusal.message


async def test_a_search_takes_the_kinds_as_its_result_names_them(ma, client):
    (album, *_) = await ma.library("albums")
    found = await client.data("music/search", query=album["name"], media_types="albums")
    assert album["name"] in [each["name"] for each in found["albums"]]
    assert not found["tracks"]


async def test_recommendations_offer_no_path_that_cannot_be_browsed(client):
    folders = await client.data("music/recommendations")
    assert folders
    assert not any("path" in each for each in folders)


async def test_a_player_by_name_is_bound_like_any_other(ma, client):
    mine, hidden, *_ = await ma.players()
    reply = await client.call("players/get_by_name", {"name": mine["name"].upper()})
    assert reply["command"] == "ma_api:players/get_by_name"
    assert reply["data"]["player_id"] == mine["player_id"]
    limited = await ma.client(user=await ma.user(players=[mine["player_id"]]))
    for name in ("No such room", hidden["name"]):
        refusal = await limited.refusal("players/get_by_name", {"name": name})
        assert refusal.message == f"There is no player “{name}”. Usable players: “{mine['name']}”."


async def test_a_position_past_the_end_is_refused_before_anyone_is_asked(ma):
    (player,) = await scene.rooms(ma)
    album, tracks = await scene.album_with_tracks(ma)
    await scene.play(ma, player, album["uri"])
    made = await scene.playlist(ma, [track["uri"] for track in tracks[:2]])
    client = await ma.client("Home control", confirm=True)
    end = len(await scene.queue_rows(ma, player))
    for command, arguments in (
        ("player_queues/delete_item", {"player": player["name"], "item_id_or_index": end}),
        ("player_queues/play_index", {"player": player["name"], "index": end}),
        ("music/playlists/remove_playlist_tracks", {"uri": made["uri"], "positions": [1, 3]}),
    ):
        refusal = await client.refusal(command, arguments)
        assert refusal.code == "invalid_arguments"
        assert "has no" in refusal.message
    assert not client.questions
    assert len(await scene.playlist_rows(ma, made)) == 2


async def test_a_setting_is_held_to_its_range_and_options(ma):
    (player,) = await scene.rooms(ma)
    target = {"player_id": player["player_id"]}

    async def settings():
        return (await ma.api("config/players/get", **target))["values"]

    async def refusal(client, **values):
        failure = await client.refusal("config/players/save", target | {"values": values})
        assert failure.code == "invalid_arguments"
        return failure.message

    before = await settings()
    kept = {key: before[key]["value"] for key in ("max_volume", "announce_volume_strategy")}
    client = await ma.client()
    for level in (500, "-1", "loud"):
        assert "from 0 to 100" in await refusal(client, max_volume=level)
    assert "“percentual”" in await refusal(client, announce_volume_strategy="loud")
    blind = await ma.client(custom={"config:write:player": "allow"})
    assert "percentual" not in await refusal(blind, announce_volume_strategy="loud")
    assert {key: (await settings())[key]["value"] for key in kept} == kept
    for strategy in ("none", "PERCENTUAL"):
        values = {"max_volume": "40", "announce_volume_strategy": strategy}
        await client.data("config/players/save", **target, values=values)
        after = await settings()
        assert [after[key]["value"] for key in kept] == [40, strategy.lower()]


async def test_an_unknown_core_domain_says_where_they_are_listed(client):
    assert (await client.data("config/core/get", domain="music"))["domain"] == "music"
    refusal = await client.refusal("config/core/get", {"domain": "nothing"})
    assert "config/core lists" in refusal.message


async def test_an_unknown_key_inside_the_host_is_put_in_words(client):
    refusal = await client.refusal("providers/manifests/get", {"instance_id_or_domain": "library"})
    assert refusal.message.count("Music Assistant") == 1
    assert "may not exist" in refusal.message
