"""Editing playlists and queues by name, and picking tracks."""

from itertools import pairwise

import pytest

from tests.support import scene
from tests.support.curated import music, server

__all__ = ["music", "server"]
EDIT, QUEUE, PICK = "assistant/edit_playlist", "assistant/edit_queue", "assistant/pick_tracks"
MIXED = "ferry gears slack ferry_live salt ferry_cover tin ferry_again zinc moss fern dead"


def without(gone):
    return " ".join(each for each in MIXED.split() if each not in gone.split())


@pytest.mark.parametrize(
    ("match", "by", "gone"),
    [
        ("orrery", None, "gears ferry_cover tin"),
        ("songs by emile roux", None, "zinc"),
        ("salt rope and tar", None, "salt"),
        ("Night Ferry by Ada Lund", None, "ferry ferry_again"),
        ("Ada Lund - Night Ferry (Live)", None, "ferry_live"),
        ("Ada Lund - Night Ferry - Live at the Quay", None, "ferry_live"),
        ("Ada Lund - Night Ferry (2011 Remaster)", None, "ferry_again"),
        ("Slack Water", "title", "slack"),
        ("Slack Water", "album", "ferry slack salt"),
        ("the album Bracken", None, "moss"),
        ("Best Of by The Orrery", None, "tin"),
        (["Zinc", "Brass Moons"], None, "zinc gears ferry_cover"),
    ],
    ids=str,
)
async def test_remove_takes_just_what_is_named(client, music, match, by, gone):
    await music.playlist(MIXED)
    reply = await client.data(EDIT, name="mix", action="remove", match=match, by=by)
    assert await music.listed() == without(gone)
    assert reply["removed"] == len(reply["removed_tracks"]) == len(gone.split())


async def test_a_near_or_ambiguous_name_removes_nothing(client, music):
    await music.playlist(MIXED)
    await music.play(MIXED)
    cases = {
        "The Orery": ["The Orrery"],
        "Gear": [],
        "Lund": ["Ada Lund"],
        "Play Gears": ["Gears"],
        "Bracken - Gears": [],
        "Night Ferry": ["Ada Lund - Night Ferry", "The Orrery - Night Ferry"],
        "Slack Water": ["the title", "the album"],
        "Bracken": ["the artist", "the album"],
        "Best Of": ["Ada Lund - Best Of", "The Orrery - Best Of"],
    }
    for command, target in ((EDIT, {"name": "Mix"}), (QUEUE, {})):
        for match, candidates in cases.items():
            call = target | {"action": "remove", "match": ["Zinc", match]}
            message = (await client.refusal(command, call)).message
            assert [each for each in candidates if each not in message] == [], message
    near = await client.refusal(EDIT, {"name": "Mixx", "action": "remove", "match": "Zinc"})
    assert "no playlist" in near.message
    assert await music.listed() == await music.queued() == MIXED


async def test_one_question_names_what_goes_and_undo_brings_it_back(ma, music):
    await music.playlist(MIXED)
    await music.play(MIXED)
    refuses = await ma.client("Home control", confirm=False)
    agrees = await ma.client("Home control", confirm=True)
    for command, target, read in ((EDIT, {"name": "Mix"}, music.listed), (QUEUE, {}, music.queued)):
        call = target | {"action": "remove", "match": "The Orrery"}
        await refuses.refusal(command, call)
        assert await read() == MIXED
        agrees.questions.clear()
        await agrees.call(command, call)
        assert await read() == without("gears ferry_cover tin")
        (question,) = agrees.questions
        assert all(
            each in str(question) for each in ("3 tracks", "Gears", "Night Ferry", "Tin Sun")
        )
        await agrees.call("assistant/undo")
        assert await read() == MIXED


async def test_edits_need_what_their_steps_need(ma, music):
    await music.playlist(MIXED)
    await music.play(MIXED)
    allowed = ("query:library", "query:queue", "edit:playlists", "edit:queue")
    client = await ma.client(custom=dict.fromkeys(allowed, "allow"))
    call = {"action": "remove", "match": "Zinc"}
    assert "delete:playlists" in (await client.refusal(EDIT, call | {"name": "Mix"})).message
    assert "delete:queue" in (await client.refusal(QUEUE, call)).message
    assert await music.listed() == await music.queued() == MIXED


async def test_dedupe_drops_other_releases_and_keeps_other_music(client, music):
    await music.playlist("ferry_live ferry intro ferry_cover ferry_again intro2")
    reply = await client.data(EDIT, name="Mix", action="dedupe")
    assert await music.listed() == "ferry_live ferry intro ferry_cover intro2"
    assert len(reply["other_recordings_kept"]) == 2
    assert (await client.data(EDIT, name="Mix", action="dedupe"))["removed"] == 0
    await client.call(EDIT, {"name": "Mix", "action": "dedupe", "by": "title", "match": "Intro"})
    assert await music.listed() == "ferry_live ferry intro ferry_cover"


@pytest.mark.parametrize(
    ("by", "descending", "order"),
    [
        ("title", False, "comet moss ferry salt zinc"),
        ("artist", False, "salt ferry moss zinc comet"),
        ("album", False, "zinc moss comet ferry salt"),
        ("year", True, "moss salt ferry comet zinc"),
        ("duration", False, "salt moss comet ferry zinc"),
        ("reverse", False, "ferry moss salt comet zinc"),
    ],
)
async def test_sort_and_its_undo(ma, client, music, by, descending, order):
    await music.playlist("zinc comet salt moss ferry")
    await client.call(EDIT, {"name": "Mix", "action": "sort", "by": by, "descending": descending})
    assert await music.listed() == order
    await client.call("assistant/undo")
    assert await music.listed() == "zinc comet salt moss ferry"
    assert await ma.library("playlists", search="being moved") == []


async def test_a_confirmed_shuffle_runs(ma, music):
    await music.playlist(MIXED)
    client = await ma.client("Home control", confirm=True)
    await client.call(EDIT, {"name": "Mix", "action": "sort", "by": "random"})
    assert (now := await music.listed()) != MIXED
    assert sorted(now.split()) == sorted(MIXED.split())


async def test_rename(client, music):
    await music.playlist("zinc moss")
    await music.playlist("gears", "Other")
    call = {"name": "Mix", "action": "rename"}
    assert "already" in (await client.refusal(EDIT, call | {"new_name": "other"})).message
    assert (await client.data(EDIT, **call, new_name="MIX"))["name"] == "MIX"
    assert await music.listed("MIX") == "zinc moss"
    await client.call("assistant/undo")
    assert await music.listed() == "zinc moss"


async def test_arguments_that_make_no_sense_are_refused(client, music):
    await music.playlist("zinc current")
    for arguments in (
        {"action": "remove"},
        {"action": "remove", "match": [" "]},
        {"action": "remove", "match": "Zinc", "by": "year"},
        {"action": "sort"},
        {"action": "sort", "by": "year"},
        {"action": "sort", "by": "title", "match": "Zinc"},
        {"action": "dedupe", "by": "artist"},
        {"action": "rename"},
        {"action": "rename", "new_name": "a/b"},
    ):
        assert (await client.refusal(EDIT, {"name": "Mix"} | arguments)).code == "invalid_arguments"
    assert await music.listed() == "zinc current"


@pytest.mark.parametrize("is_paused", [False, True])
async def test_move_next_keeps_the_order_given_and_the_current_row(ma, client, music, is_paused):
    await music.play("zinc moss gears salt comet dead")
    if is_paused:
        await ma.api("player_queues/pause", queue_id=music.room["player_id"])
        await scene.until_queue(ma, music.room, state="paused")
    call = {"action": "move_next", "player": music.room["name"]}
    reply = await client.data(QUEUE, **call, match=["Dead Calm", "The Orery"])
    assert await music.queued() == "zinc dead gears comet moss salt"
    assert (reply["taken_as"], reply["next"]) == (["The Orrery"], "Ada Lund - Dead Calm")
    await client.call(QUEUE, call | {"match": "Dead Calm"})
    assert await music.queued() == "zinc dead gears comet moss salt"
    await client.call("assistant/undo")
    assert await music.queued() == "zinc moss gears salt comet dead"


async def test_a_follower_dedupes_its_groups_queue(ma, client, music):
    await music.play("ferry zinc ferry_again zinc ferry_live moss ferry")
    follower = (await scene.rooms(ma, 2))[1]
    await scene.group(ma, music.room, follower)
    await client.call(QUEUE, {"action": "dedupe", "player": follower["name"]})
    assert await music.queued() == "ferry zinc ferry_live moss"


async def picked(client, music, **arguments):
    reply = await client.data(PICK, **arguments)
    return music.keys(reply["tracks"]).split(), reply


async def test_picks_share_genres_and_artists_in_turn(client, music):
    for arguments in (
        {"genre": ["jazz", "blues"]},
        {"genre": "jazz, blues"},
        {"artist": ["Emile Roux", "bracken"]},
    ):
        keys, _ = await picked(client, music, limit=4, **arguments)
        assert {"moss", "fern"} in ({*keys[::2]}, {*keys[1::2]})
        assert len(keys) == 4


async def test_picks_spread_artists_and_repeat_no_song(client, music):
    _, reply = await picked(client, music)
    artists = [each["artist"] for each in reply["tracks"]]
    assert len(artists) == 17
    assert all(one != other for one, other in pairwise(artists))


async def test_picks_leave_out_what_is_excluded(client, music):
    await music.playlist("salt intro")
    exclude = ["jazz", "The Orery", "Undergrowth", "Mix", "Dead Calm", "live", "Qzxv"]
    keys, reply = await picked(client, music, exclude=exclude)
    assert sorted(keys) in (["ferry", "moss", "slack"], ["ferry_again", "moss", "slack"])
    assert "Qzxv" in reply["note"]


async def test_picks_fill_a_time(client, music):
    _, reply = await picked(client, music, total_minutes=20)
    assert reply["duration"] == sum(each["duration"] for each in reply["tracks"])
    # So small a library may have no track for the last minutes, and then the reply says so.
    assert abs(reply["duration"] - 1200) <= 60 or (900 < reply["duration"] < 1140 and reply["note"])
    _, short = await picked(client, music, total_minutes=60, genre="blues")
    assert "only 7 minutes" in short["note"]


@pytest.mark.parametrize(("action", "others"), [("remove", 200), ("remove", 0), ("move_next", 200)])
async def test_many_rows_of_a_long_queue_change_and_the_others_keep_their_ids(
    ma, client, music, action, others
):
    rest = ["moss", "zinc"] * (others // 2)
    await music.play(" ".join(keys := ["salt", *rest, *["gears", "comet"] * 200]))
    queue = {"queue_id": music.room["player_id"]}

    async def rows():
        return await ma.api("player_queues/items", **queue, limit=1000)

    before, call = await rows(), {"action": action, "match": "The Orrery"}
    modes = dict.fromkeys(("query:library", "query:queue", "control:playback"), "allow")
    await (await ma.client(custom=modes)).refusal(QUEUE, call)
    await client.call(QUEUE, call)
    after = await rows()
    moved = keys[1 + others :] if action == "move_next" else []
    assert music.keys(after).split() == ["salt", *moved, *rest]
    assert {each["queue_item_id"] for each in after} <= {each["queue_item_id"] for each in before}
    await client.call("assistant/undo")
    assert music.keys(await rows()).split() == keys
