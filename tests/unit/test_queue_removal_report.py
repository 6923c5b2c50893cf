"""The planner's report, when the queue changes between the plan and its steps."""

from provider.commands.queue_removal import remove_items_safe
from provider.errors import ExecutionFailed
from provider.gate.own import StepResult
from provider.host.interface import QueueRow, Records


class OneQueue:
    """A reader of one queue, for a client that may query nothing."""

    def __init__(self, rows, state):
        self.rows, self.state, self.records = rows, state, Records(self._read)

    def allows(self, _):
        return False

    def for_deciding(self):
        return self

    async def queue_rows(self, _, limit):
        return [QueueRow(each) for each in self.rows[:limit]]

    async def _read(self, command, queue_id):
        return self.state


async def test_each_row_is_judged_by_the_queue_of_that_moment():
    rows, state = list("abcdefgh"), {"current_index": 0, "last_locked_index": 0}
    reader = OneQueue(rows, state)
    proposal = await remove_items_safe(reader, "kitchen", list("bcdefgh"))
    assert proposal.preview == "Remove 7 items from the queue of “kitchen”"

    state.update(current_index=1, last_locked_index=2)
    rows.remove("d")
    results = []
    for step in proposal.steps:
        item = step.arguments["item_id_or_index"]
        if item in "bcdf":
            results.append(StepResult(error=ExecutionFailed("Not now.")))
        elif item == "g":  # reported as removed, and still there
            results.append(StepResult())
        else:
            rows.remove(item)
            results.append(StepResult())

    assert rows == list("abcfg")
    assert await proposal.report(reader, results) == {
        "removed": ["e", "h"],
        "skipped_played": ["b"],
        "skipped_buffered": ["c"],
        "not_found": ["d"],
        "failed": [
            {"id": "f", "error": "[execution_failed] Not now."},
            {"id": "g", "error": "It is still in the queue."},
        ],
    }
