"""Changes that meet each other, a stop, or a journal that fails."""

import asyncio

import pytest

from provider.errors import ExecutionFailed
from provider.gate.own import Proposal, Step
from provider.host.interface import HostError, TaskState
from tests.support.gate_rig import Person, Rig

CREATE, CLEAR = "music/playlists/create_playlist", "player_queues/clear"
BUILD = "assistant/build_playlist"


class Journal:
    """Has a way back from everything, and notes how each recording ends."""

    undo_id = "back"

    def __init__(self, failing=None):
        self.failing = failing
        self.calls = []

    async def covers(self, *_):
        return True

    async def list_unrestorable(self, *_):
        return []

    async def begin(self, *_):
        self._note("begin")
        return self

    async def finish(self, *_, is_deferred):
        self._note("finish")

    def close(self):
        self._note("close")

    def interruptions(self, _):
        return None

    def _note(self, call):
        self.calls.append(call)
        if call == self.failing:
            raise ExecutionFailed("The disk is full.")


class Slow:
    """MA's `create_playlist`, which returns only when the test lets it."""

    def __init__(self, rig, error=None):
        self.entered = asyncio.Queue()
        self.may_return = asyncio.Event()

        async def create(_, name: str):
            self.entered.put_nowait(name)
            await self.may_return.wait()
            if error:
                raise error
            return {"item_id": "7", "media_type": "playlist", "name": name}

        rig.registry.add(CREATE, create)


def creating(rig, name, **options):
    return asyncio.create_task(rig.call(CREATE, {"name": name}, **options))


def planning(rig, plan):
    async def report(_, results):
        return len(results)

    async def build(_) -> Proposal:
        return Proposal("Build it", report, plan())

    rig.own(BUILD, build)


async def queued(rig, count):
    while len(rig.gate._changes._locks._line) < count:
        await asyncio.sleep(0)


async def test_one_name_waits_its_turn_while_another_goes_ahead(tmp_path):
    rig = Rig(tmp_path)
    slow = Slow(rig)
    calls = [creating(rig, name) for name in ("Mix", " mix", "Other")]
    await queued(rig, 3)

    assert {await slow.entered.get(), await slow.entered.get()} == {"Mix", "Other"}
    assert slow.entered.empty()
    slow.may_return.set()
    assert all(each["data"] for each in await asyncio.gather(*calls))


async def test_a_wait_for_the_lock_is_bounded_and_does_nothing(tmp_path):
    rig = Rig(tmp_path, lock_wait=0.05)
    slow = Slow(rig)
    first = creating(rig, "Mix")
    await slow.entered.get()

    assert "nothing was done" in await creating(rig, "Mix")

    slow.may_return.set()
    await first
    assert len(rig.registry.ran) == 1


@pytest.mark.parametrize(
    ("afterwards", "expected"),
    [
        ([], 0),
        ([Step(CREATE, {"name": "Other"})], 1),
        ([Step(CLEAR, {"queue_id": "kitchen"})], "Another change came first"),
    ],
)
async def test_a_plan_is_made_and_decided_again_under_the_lock(tmp_path, afterwards, expected):
    def clear(_, queue_id: str):
        raise AssertionError("nobody confirmed this")

    rig = Rig(tmp_path, profile="Home control")
    rig.registry.add(CLEAR, clear)
    slow = Slow(rig)
    planning(
        rig, lambda: afterwards if slow.may_return.is_set() else [Step(CREATE, {"name": "Mix"})]
    )
    first = creating(rig, "Mix")
    await slow.entered.get()
    second = asyncio.create_task(rig.call(BUILD))
    await queued(rig, 2)

    slow.may_return.set()
    _, reply = await asyncio.gather(first, second)

    assert expected in reply if isinstance(expected, str) else reply["data"] == expected
    assert rig.registry.ran.count((CREATE, {"name": "Mix"})) == 1


async def test_a_confirmed_plan_that_still_holds_runs_after_another(tmp_path):
    rig = Rig(tmp_path, profile="Interactive admin")
    slow = Slow(rig)
    calls = [creating(rig, "Mix", channel=Person()) for _ in range(2)]
    await queued(rig, 2)
    slow.may_return.set()

    assert all(each["data"] for each in await asyncio.gather(*calls))


async def test_a_change_does_not_run_unrecorded(tmp_path):
    rig = Rig(tmp_path, Journal(failing="begin"))
    Slow(rig).may_return.set()

    assert "Nothing was done" in await creating(rig, "Mix")
    assert rig.registry.ran == []


async def test_a_change_whose_end_is_not_recorded_keeps_its_way_back(tmp_path):
    rig = Rig(tmp_path, Journal(failing="finish"))
    Slow(rig).may_return.set()

    assert (await creating(rig, "Mix"))["undo_id"] == "back"


async def test_a_timeout_names_the_spare_playlist_and_the_way_back(tmp_path):
    async def hang(*_):
        await asyncio.Event().wait()

    rig = Rig(tmp_path, journal := Journal(), command_timeout=0.3)
    Slow(rig).may_return.set()
    planning(rig, lambda: [Step(CREATE, {"name": "Spare"}), Step(CREATE, {"name": "x"}, hang)])

    refusal = await rig.call(BUILD)

    assert refusal.startswith("[execution_timeout]")
    assert "“Spare”" in refusal
    assert "undo_id: back" in refusal
    assert journal.calls == ["begin", "close"]


@pytest.mark.parametrize(
    ("error", "calls"),
    [(None, ["begin", "finish", "close"]), (HostError("unavailable", "gone"), ["begin", "close"])],
)
async def test_a_stop_waits_for_a_running_change_and_starts_no_other(tmp_path, error, calls):
    rig = Rig(tmp_path, journal := Journal())
    slow = Slow(rig, error)
    running = creating(rig, "Mix")
    await slow.entered.get()
    stop = asyncio.create_task(rig.gate.close())

    assert "is stopping" in await creating(rig, "Other")
    assert not stop.done()
    slow.may_return.set()
    await asyncio.gather(stop, running)
    assert journal.calls == calls


@pytest.mark.parametrize("ends", [True, False])
async def test_work_in_the_background_keeps_its_lock_and_its_entry_open(tmp_path, ends):
    def start(_, name: str):
        return {"id": "task"}

    rig = Rig(tmp_path, journal := Journal(), task_wait=0.01, stop_wait=0.05)
    rig.registry.add(CREATE, start)
    rig.registry.tasks["task"] = TaskState(done=False)
    assert (await creating(rig, "Mix"))["undo_id"] == "back"
    second = creating(rig, "Mix")
    await queued(rig, 2)
    await asyncio.sleep(0.05)
    assert (journal.calls, len(rig.registry.ran)) == (["begin"], 1)

    if ends:
        rig.registry.tasks["task"] = TaskState(done=True)
        assert (await second)["data"]["status"] == "done"
        assert journal.calls[:3] == ["begin", "finish", "close"]
    else:
        await rig.gate.close()
        await asyncio.wait([second])
        assert (journal.calls, len(rig.registry.ran)) == (["begin", "close"], 1)
