"""Score commands by the concepts in a query."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from .vocabulary import Cue


class CueIndex:
    """The cues of the commands that exist, filed by concept."""

    def __init__(self, cues_by_command: Sequence[Sequence[Cue]]) -> None:
        self._cues: dict[str, list[tuple[int, Cue]]] = {}
        shares: dict[str, dict[int, float]] = defaultdict(dict)
        for number, cues in enumerate(cues_by_command):
            for cue in cues:
                for concept in cue.needs[0]:
                    self._cues.setdefault(concept, []).append((number, cue))
                for concept, share in cue.shares():
                    shares[concept][number] = max(share, shares[concept].get(number, 0.0))
        # A concept that many commands use says little about any of them.
        self._shares = {
            concept: [
                (number, share / math.log2(2 + len(users))) for number, share in users.items()
            ]
            for concept, users in shares.items()
        }

    def score(self, concepts: Mapping[str, float]) -> dict[int, float]:
        """Return the weight of the best cue that holds for each command, by position."""
        scores: dict[int, float] = {}
        for concept in concepts:
            for number, cue in self._cues.get(concept, ()):
                if (score := cue.score(concepts)) > scores.get(number, 0.0):
                    scores[number] = score
        return scores

    def kinship(self, concepts: Mapping[str, float]) -> dict[int, float]:
        """Return how much each command's cues share with the query, whether they hold or not."""
        scores: dict[int, float] = defaultdict(float)
        for concept, certainty in concepts.items():
            for number, share in self._shares.get(concept, ()):
                scores[number] += share * certainty
        return scores
