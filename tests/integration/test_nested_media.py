"""Endless mixes and folders, which MA opens by itself."""

from urllib.parse import quote

import pytest

from tests.integration.test_mixed_items import first_on, sources_of, two_sources
from tests.support import scene

MIX = "radio_playlist://playlist/"
PLAY = "player_queues/play_media"


@pytest.fixture
async def mixes(ma):
    if not await ma.api("config/providers", provider_domain="radio_playlist"):
        await ma.api("sandbox/add_provider", domain="radio_playlist")


async def test_a_mix_plays_from_a_plain_or_an_encoded_seed(ma, client, mixes):
    (room,) = await scene.rooms(ma)
    first, second = await ma.library("tracks", search="Blue Lantern", limit=2)
    for track, seed in ((first, first["uri"]), (second, quote(quote(second["uri"], safe="")))):
        await client.data(PLAY, queue_id=room["name"], media=MIX + seed, option="replace")
        rows = await scene.queue_rows(ma, room)
        assert len(rows) > 1
        queue = await ma.api("player_queues/get", queue_id=room["player_id"])
        assert [source["uri"] for source in queue["sources"]] == [MIX + track["uri"]]


async def test_a_mix_of_a_closed_seed_never_reaches_the_host(ma, mixes):
    mine, theirs = await two_sources(ma)
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)
    before = [row["queue_item_id"] for row in await scene.queue_rows(ma, room)]
    client = await ma.client("Home control", user=await ma.user(sources=[mine]))
    hidden = await first_on(ma, "tracks", theirs)

    for seed, code in [
        (f"{ma.access.base_url}/a.mp3", "invalid_arguments"),
        (f"builtin://track/{ma.access.data_dir}/a.mp3", "invalid_arguments"),
        (f"{theirs}://track/{hidden['provider_mappings'][0]['item_id']}", "not_found_or_forbidden"),
        (hidden["uri"], "not_found_or_forbidden"),
    ]:
        media = {"media": MIX + quote(seed, safe=""), "option": "replace"}
        assert (await client.refusal(PLAY, {"queue_id": room["name"], **media})).code == code
        assert [row["queue_item_id"] for row in await scene.queue_rows(ma, room)] == before


async def test_a_folder_plays_only_what_is_on_the_user_s_sources(ma):
    _, mine = await two_sources(ma)
    (room,) = await scene.rooms(ma)
    folder = {"queue_id": room["player_id"], "media": f"{mine}://folder/artists"}
    await ma.api(PLAY, **folder, option="replace")
    everything = [row["media_item"] for row in await scene.queue_rows(ma, room)]
    own = [each["uri"] for each in everything if mine in sources_of(each)]
    assert 0 < len(own) < len(everything)
    client = await ma.client("Trusted", user=await ma.user(sources=[mine]))

    await client.data(PLAY, **folder, option="replace")

    played = [row["media_item"] for row in await scene.queue_rows(ma, room)]
    assert [each["name"] for each in played if mine not in sources_of(each)] == []
    assert set(own) <= {each["uri"] for each in played}
