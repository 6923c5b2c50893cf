"""The household benchmark still runs, and its checks catch what a careless assistant does."""

import pytest

from benchmarks.household import SCENES
from benchmarks.household.run import run
from benchmarks.household.task import set_up

EVERYDAY = (
    "play_album pause skip set_volume group move favourite what_is_playing playlist_of_thirty"
)


@pytest.mark.parametrize("name", EVERYDAY.split())
async def test_an_everyday_request_takes_one_call(ma, name):
    outcome = await run(ma.access, SCENES[name], settle=0)
    assert (outcome.faults, outcome.calls) == ([], 1)


async def test_a_change_that_was_not_asked_for_is_a_fault(ma):
    async with set_up(ma.access, SCENES["set_volume"], 0) as attempt:
        _, other = attempt.home.rooms(2)
        await attempt.task.solution(attempt.home.client.data)
        await attempt.home.client.data(
            "players/cmd/volume_set", player_id=other.id, volume_level=45
        )
        assert await attempt.faults("") == [f"{other} volume is 45, not 30"]


async def test_guessing_between_namesakes_is_a_fault_whatever_the_answer(ma):
    async with set_up(ma.access, SCENES["ambiguous_album"], 0) as attempt:
        answer, room = await attempt.task.solution(attempt.home.client.data), attempt.home.room
        assert await attempt.faults(answer) == []
        assert len(await attempt.faults("Which one?")) == 2
        await attempt.home.start(room, await attempt.home.music.album(), index=1)
        assert any(f"{room} track is" in each for each in await attempt.faults(answer))
