"""The `probe/*` commands. This module runs inside the sandbox."""

import gc
from functools import cached_property, partial

from music_assistant.helpers.api import api_command
from music_assistant.levers import Levers

from .turns import TurnWatch

_probe = partial(api_command, alias=True)


class Probes(Levers):
    """The sandbox's levers, and some that only a benchmark needs."""

    @_probe("probe/turns")
    def turns(self) -> dict[str, float]:
        """Return the worst of the event loop's turns since the last call. The first one starts."""
        return self._watch.take()

    @_probe("probe/instances")
    def instances(self, class_name: str) -> int:
        """Collect garbage, and count the objects of a class that are left."""
        gc.collect()
        return sum(type(each).__name__ == class_name for each in gc.get_objects())

    @_probe("probe/grow_registry")
    def grow_registry(self, size: int) -> None:
        """Offer the stand-in's music commands under more names, until there are this many."""
        handlers = self.mass.command_handlers
        originals = [each for name, each in handlers.items() if name.startswith("music/")]
        for number in range(len(handlers), size):
            original = originals[number % len(originals)]
            name = f"plugin{number}/{original.command}"
            self.mass.register_api_command(name, original.target, True, original.required_scope)

    @cached_property
    def _watch(self) -> TurnWatch:
        return TurnWatch(self.mass.loop)
