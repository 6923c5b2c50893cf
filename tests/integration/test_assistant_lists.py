"""Finding, picking and profiling tracks, and building playlists of them."""

import secrets
import time
from collections import Counter

import pytest

from tests.support import scene
from tests.support.playlists import get_library_uris

FIND, PICK, BUILD = "assistant/find_tracks", "assistant/pick_tracks", "assistant/build_playlist"


@pytest.fixture
async def library(ma):
    return await ma.library(
        "tracks", limit=2000, sort_field="timestamp_added", sort_direction="asc"
    )


@pytest.fixture
def tracks(library):
    """Thirty tracks that "Artist - Title" tells from all others."""
    counts = Counter(map(entry, library))
    return [each for each in library if counts[entry(each)] == 1][::3][:30]


@pytest.fixture
def name():
    return f"Test {secrets.token_hex(4)}"


def entry(track):
    return f"{track['artists'][0]['name']} - {track['name']}"


def uris(items):
    return [each["uri"] for each in items]


async def contents(ma, name):
    (playlist,) = [e for e in await ma.library("playlists", search=name) if e["name"] == name]
    rows = await scene.playlist_rows(ma, playlist)
    library_uris = await get_library_uris(ma, rows)
    return [{"name": row["name"], "uri": uri} for row, uri in zip(rows, library_uris, strict=True)]


async def picked(client, strategy, **arguments):
    return (await client.call(PICK, {"strategy": strategy} | arguments, max_items=200))["data"]


async def test_a_pasted_list_gives_the_clean_lists_tracks(client, tracks):
    lines = [
        f"{n}. “{each['name'].upper()}” by {each['artists'][0]['name']}"
        for n, each in enumerate(tracks, 1)
    ]
    clean = await client.data(FIND, tracks=list(map(entry, tracks)))
    pasted = await client.data(FIND, tracks="\r\n".join(["For the drive", "", *lines, ""]))
    assert clean["found_count"] == 30
    assert uris(clean["found"]) == uris(tracks)[: len(clean["found"])]
    assert pasted == clean | {"ignored_lines": ["For the drive"]}


async def test_found_ambiguous_and_missing(client):
    reply = await client.data(
        FIND,
        tracks=[
            "Mara Quil - Blue Lanturn",
            "Homeward",
            "Velvet Antler - Cider Light",
            "DJ Okapi - Gull Song",
            "library://track/99999999",
            "library://album/1",
            "Zoe Marchetti - Afterglow",
        ],
    )
    assert [(each["n"], each["uri"]) for each in reply["found"]] == [
        (1, "library://track/2"),
        (3, "streamco--demo://track/tr000057"),
        (7, "library://track/31"),
    ]
    assert reply["found"][0]["approximate"]
    assert sorted(uris(reply["ambiguous"][0]["candidates"])) == [
        "library://track/15",
        "library://track/27",
    ]
    assert [each["n"] for each in reply["missing"]] == [4, 5]
    assert [(each["n"], each["media_type"]) for each in reply["other_type"]] == [(6, "album")]
    assert uris(reply["missing"][0]["nearest"]) == ["library://track/16"]


async def test_a_malformed_uri_is_missing_and_blames_no_service(client):
    reply = await client.data(FIND, tracks=["library://track/x"])
    assert reply["missing"] == [{"n": 1, "entry": "library://track/x"}]
    assert reply["note"] == "Retrying the same words will not help."


async def test_more_than_1000_entries_are_refused(client):
    error = await client.refusal(FIND, {"tracks": "Artist - Title\n" * 1001})
    assert (error.code, "1,000" in error.message) == ("invalid_arguments", True)


async def test_thirty_tracks_in_one_call(ma, client, tracks, name):
    listed = [*map(entry, tracks), "Zzyzx - Qwertyuiop", tracks[0]["uri"]]
    forecast = await client.data(BUILD, name=name, tracks=listed, dry_run=True)
    assert await ma.library("playlists", search=name) == []

    reply = await client.data(BUILD, name=name, tracks=listed)
    assert uris(await contents(ma, name)) == uris(tracks)
    for each in (forecast, reply):
        assert (each["tracks"], each["added"], len(each["duplicates"])) == (30, 30, 1)
        assert [line["entry"] for line in each["missing"]] == ["Zzyzx - Qwertyuiop"]
        assert each["duration"] == sum(track["duration"] for track in tracks)
        assert each["artists"] == len({track["artists"][0]["name"] for track in tracks})
    assert reply["link"].endswith(reply["uri"].rpartition("/")[2])

    again = await client.refusal(BUILD, {"name": name.lower(), "tracks": listed})
    assert reply["uri"] in again.message


async def test_extend(ma, client, tracks, name):
    await client.data(BUILD, name=name, tracks=uris(tracks[:3]))
    reply = await client.data(BUILD, name=name, tracks=uris(tracks[2:5]), mode="extend")
    assert uris(await contents(ma, name)) == uris(tracks[:5])
    assert (reply["added"], len(reply["duplicates"])) == (2, 1)

    near = await client.refusal(BUILD, {"name": name[:-1], "tracks": "A - B", "mode": "replace"})
    assert "no playlist" in near.message


@pytest.mark.parametrize(
    "order", [(5, 6), (0, 2), (0, 1, 2, 3), (3, 2, 1, 0), (5, 2, 0, 6), (1, 5, 3)], ids=str
)
async def test_replace_gives_just_these_tracks_in_this_order(ma, client, tracks, name, order):
    await client.data(BUILD, name=name, tracks=uris(tracks[:4]))
    wanted = [tracks[index] for index in order]
    reply = await client.data(BUILD, name=name, tracks=list(map(entry, wanted)), mode="replace")

    assert uris(await contents(ma, name)) == uris(wanted)
    assert len(await ma.library("playlists", search=name)) == 1
    assert reply["added"] == len(set(order) - {0, 1, 2, 3})
    assert reply.get("removed", 0) == len({0, 1, 2, 3} - set(order))


async def test_replace_needs_delete_playlists(ma, client, tracks, name):
    await client.data(BUILD, name=name, tracks=uris(tracks[:3]))
    call = {"name": name, "tracks": uris([tracks[1], tracks[5], tracks[0]]), "mode": "replace"}
    editor = await ma.client(custom={"query:library": "allow", "edit:playlists": "allow"})
    assert "delete:playlists" in (await editor.refusal(BUILD, call)).message
    assert uris(await contents(ma, name)) == uris(tracks[:3])

    asked = await ma.client("Home control", confirm=True)
    await asked.call(BUILD, call)
    assert len(asked.questions) == 1
    assert uris(await contents(ma, name)) == call["tracks"]


async def test_a_list_with_no_match_changes_nothing(ma, client, tracks, name):
    await client.refusal(BUILD, {"name": name, "tracks": ["Zzyzx - Qwertyuiop"]})
    assert await ma.library("playlists", search=name) == []
    await client.data(BUILD, name=name, tracks=uris(tracks[:2]))
    await client.refusal(BUILD, {"name": name, "tracks": ["Zzyzx - Qwerty"], "mode": "replace"})
    assert uris(await contents(ma, name)) == uris(tracks[:2])


async def test_a_replacement_that_fails_is_rolled_back(ma, client, name):
    """The service's playlist skips, in silence, tracks that the service lacks."""
    playlist = await ma.api(
        "music/playlists/create_playlist", name=name, provider_instance_or_domain="streamco"
    )
    old = ["Four AM", "Afterglow", "Clocking Out"]
    await client.data(BUILD, name=playlist["uri"], tracks=old, mode="extend")
    call = {"name": name, "tracks": ["Gull Song", "Low Tide", "Afterglow"], "mode": "replace"}

    message = (await client.refusal(BUILD, call)).message
    assert [each["name"] for each in await contents(ma, name)] == old
    assert len(await ma.library("playlists", search=name)) == 1
    assert ("Gull Song" in message, "rolled back" in message) == (True, True)
    assert "undo_id" not in message

    call = {"name": name, "tracks": ["Gull Song"], "mode": "extend"}
    assert "source did not take" in (await client.refusal(BUILD, call)).message
    in_part = await client.refusal(BUILD, call | {"tracks": ["Gull Song", "Low Tide"]})
    assert "Added: 1 track. Not in it: “The Paper Foxes - Gull Song”." in in_part.message
    assert len(await contents(ma, name)) == 4


async def test_tracks_that_were_moving_survive_a_broken_edit(ma, client):
    old = await contents(ma, "Sunday Morning")
    await ma.api("sandbox/remove_command", name="music/playlists/add_playlist_tracks")

    call = {"name": "Sunday Morning", "tracks": ["Gull Song", *uris(old)[::-1]], "mode": "replace"}
    await client.refusal(BUILD, call)
    assert await contents(ma, "Sunday Morning") == old


async def test_replace_removes_nothing_that_is_missing_while_a_source_is_down(ma, client):
    call = {"name": "Mixed", "tracks": ["Gull Song", "Velvet Antler - Windfall"]}
    await client.call(BUILD, call)
    await ma.api("sandbox/fail_provider", instance_id="streamco--demo")

    # A line as the playlist lists it needs no source.
    assert "removed" not in await client.data(BUILD, **call, mode="replace")
    call = {"name": "Mixed", "tracks": ["Gull Song", "Windfall by Velvet Antler"]}
    assert "“StreamCo”" in (await client.refusal(BUILD, call | {"mode": "replace"})).message
    await ma.api("sandbox/restore_provider", instance_id="streamco--demo")
    assert [each["name"] for each in await contents(ma, "Mixed")] == ["Gull Song", "Windfall"]


async def test_a_read_only_playlist_is_refused(client):
    error = await client.refusal(BUILD, {"name": "Fresh Finds", "tracks": "Sær", "mode": "extend"})
    assert "cannot edit" in error.message


async def test_picks_obey_their_filters(client, library):
    by_uri = {each["uri"]: each for each in library}
    model = next(each for each in library if not each["last_played"])
    genre, decade = model["metadata"]["genres"][0], model["album"]["year"] // 10 * 10
    filters = {"genre": genre, "decade": f"{decade}s", "max_duration": model["duration"]}
    expected = {
        each["uri"]
        for each in library
        if genre in each["metadata"]["genres"] and each["album"]["year"] // 10 * 10 == decade
        if each["duration"] <= model["duration"] and not each["last_played"]
    }
    reply = await picked(client, "never_played", limit=200, **filters)
    assert set(uris(reply["tracks"])) == expected

    varied = await picked(client, "random", limit=8, max_per_artist=1)
    assert len({by_uri[uri]["artists"][0]["name"] for uri in uris(varied["tracks"])}) == 8

    unheard = {each["uri"] for each in library if each["favorite"] and not each["last_played"]}
    assert set(uris((await picked(client, "unheard_favorites", limit=200))["tracks"])) == unheard

    similar = await picked(client, "similar", seed=model["uri"], limit=3)
    assert len(similar["tracks"]) == 3
    assert model["uri"] not in uris(similar["tracks"])


async def test_picks_by_history(ma, client, library):
    most = await ma.library("tracks", sort_field="play_count", sort_direction="desc", limit=3)
    assert uris((await picked(client, "most_played", limit=3))["tracks"]) == uris(most)

    long_ago = time.time() - 365 * 86400
    stale = {
        each["uri"]
        for each in library
        if 0 < each["last_played"] < long_ago and each["metadata"]["genres"] == ["Folk"]
    }
    reply = await picked(client, "not_heard_lately", days=365, genre="folk", limit=200)
    assert stale
    assert set(uris(reply["tracks"])) == stale


async def test_picks_refuse_what_makes_no_sense(client):
    for arguments in (
        {"strategy": "similar"},
        {"strategy": "random", "limit": 0},
        {"strategy": "random", "decade": "lately"},
        {"strategy": "random", "min_duration": 9, "max_duration": 3},
    ):
        assert (await client.refusal(PICK, arguments)).code == "invalid_arguments"


async def test_the_profile_counts_the_library(ma, client, library):
    profile = await client.data("assistant/library_profile")
    genres = Counter(genre for each in library for genre in each["metadata"]["genres"])
    decades = Counter(f"{each['album']['year'] // 10}0s" for each in library)
    assert profile["tracks"] == len(library)
    assert profile["albums"] == await ma.api("music/albums/count")
    assert profile["favorite_tracks"] == sum(bool(each["favorite"]) for each in library)
    assert profile["top_genres"][0]["tracks"] == max(genres.values())
    assert {each["name"]: each["tracks"] for each in profile["decades"]} == decades


async def test_the_profile_leaves_out_hidden_sources(ma):
    source = "filesystem_local--demo"
    client = await ma.client("Read-only", user=await ma.user(sources=[source]))
    profile = await client.data("assistant/library_profile")
    assert profile["tracks"] == len(await ma.library("tracks", provider=source, limit=5000))
    assert "StreamCo" not in str(profile)


@pytest.mark.timeout(900)
async def test_a_capped_scan_says_so(private_ma):
    client = await (await private_ma(tracks=5100)).connect()
    assert "5,000" in (await picked(client, "random", min_duration=9999))["note"]
    profile = await client.data("assistant/library_profile")
    assert "estimated" in profile["note"]
    assert sum(each["tracks"] for each in profile["decades"]) == pytest.approx(5100, abs=20)
