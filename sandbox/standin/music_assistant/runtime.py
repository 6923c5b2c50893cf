"""The server's events, tasks and timers."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any
from uuid import uuid4

from music_assistant_models.enums import EventType
from music_assistant_models.event import MassEvent

from .constants import MASS_LOGGER_NAME

type EventCallBackType = Callable[[MassEvent], Any]


class Runtime:
    """The part of `MusicAssistant` that runs things on the event loop."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.logger = logging.getLogger(MASS_LOGGER_NAME)
        self.closing = False
        self._subscribers: set[tuple[EventCallBackType, tuple[Any, ...], tuple[Any, ...]]] = set()
        self._tracked_tasks: dict[str, asyncio.Task[Any]] = {}
        self._tracked_timers: dict[str, asyncio.TimerHandle] = {}

    def signal_event(
        self, event: EventType, object_id: str | None = None, data: Any = None
    ) -> None:
        """Tell the subscribers, on a later turn of the loop. No user's filters apply."""
        if self.closing:
            return
        message = MassEvent(event, object_id, data)
        for callback, events, ids in tuple(self._subscribers):
            if (not events or event in events) and (not ids or object_id in ids):
                self.loop.call_soon(self._call, callback, (message,), {})

    def subscribe(
        self,
        cb_func: EventCallBackType,
        event_filter: EventType | tuple[EventType, ...] | None = None,
        id_filter: str | tuple[str, ...] | None = None,
    ) -> Callable[[], None]:
        """Call back for events. The returned remover raises if it is called twice."""
        subscriber = (cb_func, _as_tuple(event_filter), _as_tuple(id_filter))
        self._subscribers.add(subscriber)
        return partial(self._subscribers.remove, subscriber)

    def create_task[R](
        self,
        target: Callable[..., Coroutine[Any, Any, R]] | Coroutine[Any, Any, R],
        *args: Any,
        task_id: str | None = None,
        abort_existing: bool = False,
        eager_start: bool = True,
        **kwargs: Any,
    ) -> asyncio.Task[R]:
        """Start a task that ends with the server. One with the same id is kept or aborted."""
        coroutine = target(*args, **kwargs) if callable(target) else target
        key = task_id or uuid4().hex
        if (running := self._tracked_tasks.get(key)) and not running.done():
            if not abort_existing:
                coroutine.close()
                return running
            running.cancel()
        task = asyncio.Task(coroutine, loop=self.loop, eager_start=eager_start)
        self._tracked_tasks[key] = task
        task.add_done_callback(partial(self._forget_task, key))
        return task

    def call_later(
        self,
        delay: float,
        target: Callable[..., Any],
        *args: Any,
        task_id: str | None = None,
        **kwargs: Any,
    ) -> asyncio.TimerHandle:
        """Call a function or coroutine function later, in place of any timer with the same id."""
        key = task_id or uuid4().hex

        def fire() -> None:
            del self._tracked_timers[key]
            self._call(target, args, kwargs)

        self.cancel_timer(key)
        self._tracked_timers[key] = self.loop.call_later(delay, fire)
        return self._tracked_timers[key]

    def cancel_task(self, task_id: str) -> None:
        """Cancel a task, if it still runs."""
        if task := self._tracked_tasks.pop(task_id, None):
            task.cancel()

    def cancel_timer(self, task_id: str) -> None:
        """Cancel a timer, if it is still pending."""
        if timer := self._tracked_timers.pop(task_id, None):
            timer.cancel()

    def cancel_pending_work(self) -> None:
        """Cancel every timer, and every task but the current one."""
        for key in tuple(self._tracked_timers):
            self.cancel_timer(key)
        for key, task in tuple(self._tracked_tasks.items()):
            if task is not asyncio.current_task():
                self.cancel_task(key)

    def _call(
        self, target: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        if inspect.iscoroutine(result := target(*args, **kwargs)):
            self.create_task(result)

    def _forget_task(self, key: str, task: asyncio.Task[Any]) -> None:
        if self._tracked_tasks.get(key) is task:
            del self._tracked_tasks[key]
        if not task.cancelled() and (error := task.exception()):
            self.logger.warning("Exception in task %s: %s", key, error, exc_info=error)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)
