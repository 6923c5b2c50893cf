"""Recognise a query that is a command's name, or an unmistakable end of one."""

from collections import defaultdict
from collections.abc import Iterable

from .text import split_words


class CommandNames:
    """Finds `player_queues/play_media` by that name, or by "play_media" or "playMedia"."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)
        whole: dict[str, str] = {}
        endings = defaultdict(list)
        for name in sorted(self._names):
            parts = [_spoken(part) for part in name.split("/")]
            whole.setdefault(" ".join(parts), name)
            for start in range(1, len(parts)):
                endings[" ".join(parts[start:])].append(name)
        # One word, such as "next", is a request and not a name.
        unique = {key: names[0] for key, names in endings.items() if len(names) == 1 and " " in key}
        # Of `volume_set` and a rarer `set_volume`, only the shorter name is found by its ending.
        self._by_words = {
            ending: name
            for ending, name in unique.items()
            if len(name) <= len(unique.get(" ".join(reversed(ending.split())), name))
        } | whole

    def find(self, query: str) -> str | None:
        """Return the command that the query names, if it names one."""
        return query if query in self._names else self._by_words.get(_spoken(query))


def _spoken(text: str) -> str:
    return " ".join(split_words(text)).casefold()
