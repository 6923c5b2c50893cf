"""Each call draws afresh, and a plan that was shown keeps what it drew."""

PLAY = "assistant/play"
ASKS = {"query:library": "allow", "control:playback": "confirm"}


async def queued(ma, player_id):
    rows = await ma.api("player_queues/items", queue_id=player_id)
    return [row["media_item"]["uri"] for row in rows]


async def test_a_mix_is_fresh_each_time(ma):
    client, player = await ma.client("Home control"), await ma.test_player()
    mixes = []
    for _ in range(2):
        await client.data(PLAY, query="90s", player=player["player_id"])
        mixes.append(await queued(ma, player["player_id"]))
    assert len(mixes[0]) > 10
    assert mixes[0] != mixes[1]


async def test_a_confirmed_mix_is_planned_again_as_it_was_shown(ma, era):
    client, player = await ma.client(custom=ASKS, era=era, confirm=True), await ma.test_player()
    await client.data(PLAY, query="90s", player=player["player_id"])
    assert len(client.questions) == 1
    assert await queued(ma, player["player_id"])


async def test_a_mix_keeps_its_approval_link(ma):
    client, player = await ma.client(custom=ASKS), await ma.test_player()
    arguments = {"query": "90s", "player": player["player_id"]}
    first = await client.refusal(PLAY, arguments)
    assert "link" in first.message
    assert (await client.refusal(PLAY, arguments | {"query": "80s"})).text != first.text
    assert (await client.refusal(PLAY, arguments)).text == first.text


async def test_a_random_pick_is_fresh_each_time(ma):
    client = await ma.client()
    pick = {"strategy": "random", "limit": 30}
    first, second = [await client.data("assistant/pick_tracks", **pick) for _ in range(2)]
    assert first != second
