"""MA keeps the caller in context variables, and filters nothing when they are empty.

Every call into MA starts from an empty context. So it cannot inherit the user, token,
impersonation or client of whoever started the calling task, and leaves nothing to restore.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any

from music_assistant.controllers.webserver.helpers.auth_middleware import set_current_user

from .interface import User


async def run_as[T](user: User | None, work: Coroutine[Any, Any, T]) -> T:
    """Run as this user, or as the server itself. Cancelling the caller cancels the work."""
    context = Context()
    if user is not None:
        if user.native is None:
            work.close()
            raise ValueError("A user that did not come from MA cannot be filtered by it")
        context.run(set_current_user, user.native)
    loop = asyncio.get_running_loop()
    return await asyncio.Task(work, loop=loop, context=context, eager_start=True)


def unfiltered[T](read: Callable[[], T]) -> T:
    """Read as the server itself."""
    return Context().run(read)
