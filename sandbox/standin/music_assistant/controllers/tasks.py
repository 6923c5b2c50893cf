"""Background tasks. At most two run at once."""

from collections import deque
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from uuid import uuid4

from music_assistant_models.auth import Scope, User
from music_assistant_models.background_task import BackgroundTask, TaskMetadata
from music_assistant_models.enums import EventType, TaskStatus
from music_assistant_models.errors import InvalidDataError

from ..helpers.api import api_command
from .webserver.helpers.auth_middleware import (
    get_current_user,
    has_scope,
    set_current_user,
    set_impersonated_user,
)

if TYPE_CHECKING:
    from ..mass import MusicAssistant

_ACTIVE = (TaskStatus.PENDING, TaskStatus.RUNNING)
_FINISHED_KEPT = 100
_MAX_RUNNING = 2
_current_task: ContextVar[BackgroundTask] = ContextVar("current_task")


class TasksController:
    """The `tasks/*` commands."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self.logger = mass.logger.getChild("tasks")
        self._tasks: dict[str, BackgroundTask] = {}
        self._handlers: dict[str, Callable[[], Awaitable[object]]] = {}
        self._pending: deque[BackgroundTask] = deque()

    def run_background_task(
        self,
        *,
        name: str,
        handler: Callable[[], Awaitable[object]],
        task_id: str | None = None,
        user_id: str | None = None,
        metadata: TaskMetadata | None = None,
        allow_retry: bool = False,
        priority: bool = False,
    ) -> BackgroundTask:
        """Queue work and return its record. With `priority`, it is the next to get a slot."""
        if task_id in self._tasks and self._tasks[task_id].status in _ACTIVE:
            return self._tasks[task_id]
        task = BackgroundTask(name, user_id=user_id, metadata=metadata or {})
        task.id, task.allow_retry, task.allow_cancel = task_id or uuid4().hex, allow_retry, True
        self._tasks[task.id] = task
        self._handlers[task.id] = handler
        finished = [each for each in self._tasks.values() if each.status not in _ACTIVE]
        for each in finished[:-_FINISHED_KEPT]:
            del self._tasks[each.id], self._handlers[each.id]
        self._move(task, TaskStatus.PENDING)
        (self._pending.appendleft if priority else self._pending.append)(task)
        self._start_pending()
        return task

    def get_tasks_by_metadata(self, **metadata: object) -> list[BackgroundTask]:
        """Return the tasks whose metadata includes these values."""
        return [task for task in self._tasks.values() if metadata.items() <= task.metadata.items()]

    def list_tasks_for_user(self, user: User | None) -> list[BackgroundTask]:
        """Return the tasks that `user` may see; all of them for None."""
        return [task for task in self._tasks.values() if _is_visible(task, user)]

    @api_command("tasks/list", required_scope=Scope.SYSTEM_READ)
    def list_tasks(self) -> list[BackgroundTask]:
        """List the background tasks that the user may see."""
        return self.list_tasks_for_user(get_current_user())

    @api_command("tasks/get", required_scope=Scope.SYSTEM_READ)
    def get_task(self, task_id: str) -> BackgroundTask:
        """Get one background task."""
        task = self._tasks.get(task_id)
        if task is None or not _is_visible(task, get_current_user()):
            raise InvalidDataError(f"Task {task_id} not found")
        return task

    @api_command("tasks/cancel", required_scope=Scope.SYSTEM_MANAGE)
    def cancel_task(self, task_id: str) -> BackgroundTask:
        """Cancel a pending or running background task."""
        task = self.get_task(task_id)
        if task.status not in _ACTIVE:
            raise InvalidDataError(f"Task {task_id} is not running")
        self.mass.cancel_task(task_id)
        self._move(task, TaskStatus.CANCELLED)
        self._start_pending()
        return task

    def _start_pending(self) -> None:
        statuses = [task.status for task in self._tasks.values()]
        free_slots = _MAX_RUNNING - statuses.count(TaskStatus.RUNNING)
        while free_slots and self._pending:
            if (task := self._pending.popleft()).status is TaskStatus.PENDING:
                free_slots -= 1
                task.started_at = task.last_run = datetime.now(UTC)
                self._move(task, TaskStatus.RUNNING)
                self.mass.create_task(self._run(task), task_id=task.id, eager_start=False)

    async def _run(self, task: BackgroundTask) -> None:
        set_current_user(None)
        set_impersonated_user(None)
        _current_task.set(task)
        try:
            await self._handlers[task.id]()
        except Exception as error:
            self.logger.exception("Task %s failed", task.name)
            task.last_error = str(error)
            self._move(task, TaskStatus.FAILED)
        else:
            self._move(
                task, TaskStatus.PARTIAL_SUCCESS if task.failure_count else TaskStatus.SUCCESS
            )
        self._start_pending()

    def _move(self, task: BackgroundTask, status: TaskStatus) -> None:
        task.status = status
        task.updated_at = datetime.now(UTC)
        task.finished_at = None if status in _ACTIVE else task.updated_at
        task.logs.append(f"{task.updated_at:%Y-%m-%d %H:%M:%S} {task.name}: {status}")
        self.mass.signal_event(EventType.TASKS_UPDATED, data=list(self._tasks.values()))


def report_task_failure(message: str) -> None:
    """Record a failure in the running task, which continues and ends as a partial success."""
    task = _current_task.get()
    task.failure_count += 1
    task.failure_messages.append(message)


def _is_visible(task: BackgroundTask, user: User | None) -> bool:
    return not user or task.user_id == user.user_id or has_scope(user, Scope.SYSTEM_MANAGE)
