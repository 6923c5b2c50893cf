"""What undo cannot bring back is a deletion, under the profile that asks only about those."""

import pytest

from tests.support import scene


@pytest.fixture
async def home(ma):
    """A client that says no to every question."""
    return await ma.client("Home control", confirm=False)


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=40) if row["duration"] > 100]


async def record_of(ma, item):
    return await ma.api("music/item_by_uri", uri=item["uri"], allow_update_metadata=False)


async def question_about(client, command, **arguments):
    refusal = await client.refusal(command, arguments)
    assert refusal.code == "operation_cancelled", refusal.message
    question = client.questions.pop()["message"]
    assert question.endswith("This cannot be undone.")
    return question


async def parts_of(ma, artist):
    given = {"item_id": artist["item_id"], "provider_instance_id_or_domain": "library"}
    lists = [await ma.api(f"music/artists/artist_{kind}", **given) for kind in ("albums", "tracks")]
    return [[row for row in rows if row["provider"] == "library"] for rows in lists]


@pytest.mark.parametrize("through_update", [False, True])
async def test_a_merge_is_a_deletion_that_names_what_goes(ma, home, through_update):
    kept, other = await ma.library("artists", limit=2, album_artists_only=True)
    albums, songs = await parts_of(ma, other)
    mapping = other["provider_mappings"][0]

    if through_update:
        update = await record_of(ma, kept)
        update["provider_mappings"].append(mapping)
        question = await question_about(
            home, "music/artists/update", item_id=kept["item_id"], update=update
        )
    else:
        given = {"media_type": "artist", "db_id": kept["item_id"], "mapping": mapping}
        question = await question_about(home, "music/add_provider_mapping", **given)

    assert f"the artist “{other['name']}” as a separate item (its {len(albums)} album" in question
    assert f"{len(songs)} track" in question
    assert "every user's favourite marks move to the item that stays" in question
    assert await parts_of(ma, other) == [albums, songs]


async def test_a_merge_moves_another_users_favourite_as_its_question_says(ma, tracks):
    kept, other = [await record_of(ma, {"uri": uri}) for uri in tracks[:2]]
    token = await ma.token(user=await ma.user())
    await ma.api_as(token, "music/favorites/add_item", item=other["uri"])
    client = await ma.client("Home control", confirm=True)

    mapping = other["provider_mappings"][0]
    await client.data("music/add_provider_mapping", uri=kept["uri"], mapping=mapping)

    assert "every user's favourite marks move" in client.questions[0]["message"]
    favourites = await ma.api_as(token, "music/tracks/library_items", favorite=True)
    assert {kept["uri"], other["uri"]} & {each["uri"] for each in favourites} == {kept["uri"]}


async def test_a_mapping_that_no_other_item_has_is_not_asked_about(ma, home):
    (artist,) = await ma.library("artists", limit=1)
    mapping = artist["provider_mappings"][0]

    await home.data("music/add_provider_mapping", uri=artist["uri"], mapping=mapping)

    assert not home.questions


@pytest.mark.parametrize("kind", ["playlist", "track", "album", "artist", "genre"])
async def test_a_new_name_is_taken_and_can_be_undone(ma, home, tracks, kind):
    if kind == "playlist":
        item = await scene.playlist(ma, tracks[:2])
    else:
        (item,) = await ma.library(f"{kind}s", limit=1)
    before = await record_of(ma, item)
    full = await home.call("music/item_by_uri", {"uri": item["uri"]}, response_mode="full")
    update = (full["data"] if kind == "playlist" else {}) | {"name": "Zebra Crossing"}

    reply = await home.call(f"music/{kind}s/update", {"uri": item["uri"], "update": update})

    assert (await record_of(ma, item))["name"] == "Zebra Crossing"
    assert "“Zebra Crossing”" in (await home.data("assistant/history"))[0]["change"]

    await home.data("assistant/undo", id=reply["undo_id"])

    after = await record_of(ma, item)
    for key in ("name", "sort_name", "provider_mappings", "favorite", "is_editable"):
        assert after.get(key) == before.get(key)
    for key in ("album", "artists"):
        assert repr(after.get(key)).count("item_id") == repr(before.get(key)).count("item_id")
    assert not home.questions


@pytest.mark.parametrize("changes", [{"year": 1901}, {"name": "Other", "album_type": "ep"}])
async def test_a_change_that_would_be_ignored_is_an_error(ma, home, changes):
    album = await record_of(ma, (await ma.library("albums", limit=1))[0])
    if not album["year"]:
        await ma.api("music/albums/update", item_id=album["item_id"], update=album | {"year": 1980})
        album = await record_of(ma, album)

    refusal = await home.refusal(
        "music/albums/update", {"item_id": album["item_id"], "update": album | changes}
    )

    assert "would ignore" in refusal.message
    assert (await record_of(ma, album))["album_type"] == album["album_type"]


async def test_an_update_keeps_what_it_leaves_out_and_asks_about_what_it_replaces(ma, home):
    (genre,) = await ma.library("genres", limit=1)
    await ma.api("music/favorites/add_item", item=genre["uri"])
    bare = {key: genre[key] for key in ("item_id", "provider", "name", "provider_mappings")}

    await home.data("music/genres/update", item_id=genre["item_id"], update=bare)

    assert (await record_of(ma, genre))["favorite"]
    assert "deletes the present favourite mark" in await question_about(
        home, "music/genres/update", item_id=genre["item_id"], update=bare | {"favorite": False}
    )


async def test_making_a_track_unavailable_is_asked_about(ma, home, tracks):
    track = await record_of(ma, {"uri": tracks[0]})
    track["provider_mappings"][0]["available"] = False

    question = await question_about(home, "music/tracks/update", uri=tracks[0], update=track)

    assert f"deletes the present availability of the track “{track['name']}”" in question


async def test_a_refresh_is_asked_about_once_notes_could_go(ma, home):
    artist = await record_of(ma, (await ma.library("artists", limit=1))[0])
    bare = artist | {"metadata": artist["metadata"] | {"description": None}}
    await ma.api("music/artists/update", item_id=artist["item_id"], update=bare, overwrite=True)
    noted = artist | {"metadata": artist["metadata"] | {"description": "Seen live in May"}}
    await home.data("music/artists/update", uri=artist["uri"], update=noted)
    assert not home.questions

    question = await question_about(home, "music/refresh_item", media_item=artist["uri"])

    assert f"your own changes to the artist “{artist['name']}” (title, notes" in question
    assert (await record_of(ma, artist))["metadata"]["description"] == "Seen live in May"


@pytest.mark.parametrize("kind", ["audiobook", "episode"])
@pytest.mark.parametrize("command", ["music/mark_played", "music/mark_unplayed"])
async def test_a_resume_position_comes_back_after_a_mark(ma, home, kind, command):
    found = await ma.library("audiobooks" if kind == "audiobook" else "podcasts", limit=1)

    async def item():
        if kind == "audiobook":
            return await record_of(ma, found[0])
        given = {"item_id": found[0]["item_id"], "provider_instance_id_or_domain": "library"}
        return (await ma.api("music/podcasts/podcast_episodes", **given))[0]

    async def mark(seconds):
        given = {"media_item": await item(), "fully_played": False, "seconds_played": seconds}
        await ma.api("music/mark_played", **given)

    await mark(75)

    reply = await home.call(command, {"media_item": (await item())["uri"]})
    assert not (await item())["resume_position_ms"]
    undone = await home.data("assistant/undo", id=reply["undo_id"])

    assert ((await item())["resume_position_ms"], (await item())["fully_played"]) == (75_000, False)
    assert "heard up to 1:15" in undone["done"]
    assert not home.questions


async def test_erasing_when_music_was_played_is_asked_about(ma, home):
    track = (await ma.library("tracks", limit=1, sort_field="last_played", sort_direction="asc"))[0]
    await home.data("music/mark_played", media_item=track["uri"])

    question = await question_about(home, "music/mark_unplayed", media_item=track["uri"])

    assert f"when the track “{track['name']}” was last played" in question


async def fill(ma, room, uris, count):
    rows = (uris * count)[:count]
    await ma.api("player_queues/play_media", queue_id=room["player_id"], media=rows, option="add")
    return rows


async def uris_of(ma, room):
    rows = await ma.api("player_queues/items", queue_id=room["player_id"], limit=20_000)
    return [row["media_item"]["uri"] for row in rows if not row["added_by_autoplay"]]


async def test_a_queue_longer_than_one_call_takes_comes_back(ma, home, tracks):
    (room,) = await scene.rooms(ma)
    rows = await fill(ma, room, tracks, 1003)
    await ma.api("player_queues/play_index", queue_id=room["player_id"], index=1001)
    await scene.until_queue(ma, room, state="playing", current_index=1001)
    given = {"queue_id": room["player_id"], "media": tracks[:2], "option": "replace"}

    reply = await home.call("player_queues/play_media", given)
    undone = await home.data("assistant/undo", id=reply["undo_id"])

    assert await uris_of(ma, room) == rows
    await scene.until_queue(ma, room, state="playing", current_index=1001)
    assert "incomplete" not in undone
    assert not home.questions


async def test_replacing_a_queue_that_is_too_long_for_undo_is_a_deletion(ma, home):
    room, other = await scene.rooms(ma, 2)
    album, songs = await scene.album_with_tracks(ma)
    big = await scene.playlist(ma, [row["uri"] for row in await ma.library("tracks", limit=500)])
    await fill(ma, room, [big["uri"]], 21)
    await scene.play(ma, other)
    here = {"queue_id": room["player_id"], "media": album["uri"]}

    questions = [
        await question_about(home, "player_queues/play_media", **here),
        await question_about(home, "assistant/play", query=album["uri"], player=room["player_id"]),
        await question_about(
            home,
            "player_queues/transfer",
            source_queue_id=other["player_id"],
            target_queue_id=room["player_id"],
        ),
    ]
    rest = await question_about(home, "player_queues/play_media", **here, option="replace_next")
    await home.data("player_queues/play_media", **here, option="add")

    assert all("deletes 10500 items in the queue of" in each for each in questions)
    assert "deletes 10499 items" in rest
    await scene.until_queue(ma, room, items=10_500 + len(songs))


async def test_replacing_rows_that_are_hidden_from_the_user_is_a_deletion(ma):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room, ["library://track/14", "library://track/30"])
    user = await ma.user(sources=["filesystem_local--demo"])
    client = await ma.client("Home control", user=user, confirm=True)
    given = {"queue_id": room["player_id"], "media": "library://track/14", "option": "replace"}

    await client.data("player_queues/play_media", **given)

    assert "deletes 2 items" in client.questions[0]["message"]
    assert await uris_of(ma, room) == ["library://track/14"]


async def test_a_queue_that_an_anonymous_caller_replaced_comes_back_for_its_user(ma, tracks):
    (room,) = await scene.rooms(ma)
    user = await ma.user()
    await ma.configure(
        require_auth=False, anonymous_user=user["username"], policy_default="Home control"
    )
    anonymous = await ma.connect("", confirm=False)
    given = {"queue_id": room["player_id"], "media": tracks[:2], "option": "replace"}
    await anonymous.data("player_queues/play_media", **given)

    reply = await anonymous.call("player_queues/play_media", given | {"media": given["media"][:1]})

    assert (anonymous.questions, "undo_id" in reply) == ([], False)
    owner = await ma.client(user=user)
    await owner.data("assistant/undo", id=(await owner.data("assistant/history"))[0]["id"])
    assert len(await scene.queue_rows(ma, room)) == 2


@pytest.mark.parametrize("from_leader", [False, True])
async def test_a_transfer_to_a_member_of_a_group_can_be_undone(ma, tracks, from_leader):
    home = await ma.client("Home control", confirm=True)
    source, leader, member = await scene.rooms(ma, 3)
    await scene.play(ma, member, tracks[6:9])
    await scene.play(ma, source, tracks[:3])
    await scene.play(ma, leader, tracks[3:6])
    await scene.group(ma, leader, member)
    moved = leader if from_leader else source
    await scene.until_queue(ma, moved, state="playing")  # MA goes by this, which lags the player
    given = {"source_queue_id": moved["player_id"], "target_queue_id": member["player_id"]}

    reply = await home.call("player_queues/transfer", given)
    assert not home.questions
    undone = await home.data("assistant/undo", id=reply["undo_id"])

    queues = [await uris_of(ma, each) for each in (source, leader, member)]
    assert queues == [tracks[:3], tracks[3:6], tracks[6:9]]
    await scene.until_player(ma, member, synced_to=leader["player_id"])
    await scene.until_queue(ma, leader, state="playing")
    assert "incomplete" not in undone


@pytest.mark.parametrize("option", ["replace", None])
@pytest.mark.parametrize("start", [False, True])
async def test_playing_nothing_leaves_the_queue_alone(ma, home, tracks, option, start):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room, tracks[:3])
    playlist = await scene.playlist(ma, tracks[:1] if start else ())
    given = {"queue_id": room["player_id"], "media": playlist["uri"], "option": option}

    refusal = await home.refusal(
        "player_queues/play_media", given | ({"start_item": tracks[1]} if start else {})
    )

    assert "nothing to play" in refusal.message
    assert await uris_of(ma, room) == tracks[:3]
    await scene.until_queue(ma, room, state="playing")
