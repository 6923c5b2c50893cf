"""The settings as they are now."""

import logging
from collections.abc import Callable, Mapping

from ..host.interface import Json, Remove, SettingsStore
from .normalization import normalize_saved_values
from .revisions import get_corrections
from .values import Settings

LOGGER = logging.getLogger(__name__)

type Listener = Callable[[Settings, Settings], None]


class LiveSettings:
    """Follows MA's stored config, and tells listeners when it changes."""

    def __init__(self, store: SettingsStore) -> None:
        self._store = store
        self._listeners: dict[object, Listener] = {}
        self.stored = store.read()
        self.current = Settings.parse(self.stored)

    def on_change(self, callback: Listener) -> Remove:
        """Call back with the old and the new settings after each change."""
        handle = object()
        self._listeners[handle] = callback

        def remove() -> None:
            self._listeners.pop(handle, None)

        return remove

    def merge_save(self) -> None:
        """Apply what MA has stored, except the unedited fields of an outdated form."""
        after = self._store.read()
        corrections = get_corrections(self.stored, after)
        corrections |= normalize_saved_values(self.current, {**after, **corrections})
        if corrections:
            self._store.write(corrections)
        self.reload()

    def reload(self) -> None:
        """Apply the stored values as they are."""
        self.stored = self._store.read()
        old, new = self.current, Settings.parse(self.stored)
        if new == old:
            return
        self.current = new
        for listener in list(self._listeners.values()):
            try:
                listener(old, new)
            except Exception as error:  # noqa: BLE001 - the others must still hear of it
                LOGGER.error("A settings listener failed with %s", type(error).__name__)

    def write(self, values: Mapping[str, Json]) -> None:
        """Store values and apply them at once. None removes a key."""
        # MA stores a save before it reports it, and `reload` must not adopt it unmerged.
        self.merge_save()
        self._store.write(values)
        self.reload()
