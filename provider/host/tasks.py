"""The state of MA's background tasks."""

from music_assistant.mass import MusicAssistant
from music_assistant_models.enums import TaskStatus
from music_assistant_models.errors import MusicAssistantError

from .context import unfiltered
from .interface import Json, TaskState
from .queue_ids import replace_internal_queue_ids

_TASK_FIELDS = frozenset({"id", "status", "allow_cancel"})


def get_task_state(mass: MusicAssistant, data: Json) -> TaskState | None:
    """Return the live state of the task that `data` describes; None if `data` is not a task."""
    if not isinstance(data, dict) or not data.keys() >= _TASK_FIELDS:
        return None
    try:
        task = unfiltered(lambda: mass.tasks.get_task(data["id"]))
    except MusicAssistantError:
        return TaskState(True, "The background task was removed before its result was read.")
    if task.status in (TaskStatus.PENDING, TaskStatus.RUNNING):
        return TaskState(done=False)
    if task.status in (TaskStatus.SUCCESS, TaskStatus.IDLE):
        return TaskState(done=True)
    cause = replace_internal_queue_ids(mass, task.last_error or "; ".join(task.failure_messages))
    return TaskState(True, cause or f"The background task ended as {task.status}.")
