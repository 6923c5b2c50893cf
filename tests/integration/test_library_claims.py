"""What is said of the library is true: its genres, and what a search did not find."""

import pytest

from tests.support import scene

STREAMCO = "streamco--demo"
ONLY_STREAMED = "Velvet Antler - Windfall"


@pytest.fixture
async def silent_service(ma):
    await ma.api("sandbox/fail_search", instance_id=STREAMCO)


async def test_spoken_word_genres_are_not_music(client):
    profile = await client.data("assistant/library_profile")
    named = [each["name"] for each in profile["top_genres"]] + profile.get("other_genres", [])
    assert "Jazz" in named
    assert not {"History", "Science"} & set(named)
    pick = {"strategy": "random", "genre": "Science"}
    refusal = await client.refusal("assistant/pick_tracks", pick)
    assert "no music of the genre" in refusal.message


async def test_a_miss_is_not_final_when_a_service_may_have_failed(ma, client, silent_service):
    (player,) = await scene.rooms(ma)
    play = {"query": ONLY_STREAMED, "player": player["name"]}
    build = {"name": "Windy", "tracks": [ONLY_STREAMED]}
    said = [
        (await client.refusal("assistant/play", play)).message,
        (await client.refusal("assistant/build_playlist", build)).message,
        (await client.data("assistant/find_tracks", tracks=[ONLY_STREAMED]))["note"],
        (await client.call("music/search", {"query": ONLY_STREAMED}))["note"],
    ]
    for text in said:
        assert "will not help" not in text
        assert "helps only" not in text
        assert "retry" in text.lower()

    await ma.api("sandbox/fail_search", instance_id=STREAMCO, failing=False)
    assert (await client.data("assistant/find_tracks", tracks=[ONLY_STREAMED]))["found_count"] == 1
    await client.data("assistant/play", **play)
    await scene.until_player(ma, player, playback_state="playing")


async def test_a_miss_in_the_library_alone_is_final(ma, client):
    (player,) = await scene.rooms(ma)
    asked = {"query": ONLY_STREAMED, "player": player["name"], "source": "filesystem_local"}
    assert "will not help" in (await client.refusal("assistant/play", asked)).message
