"""Read a command's description and its parameters' from its docstring."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .wording import shorten

_MAX_SUMMARY = 160
_MAX_DESCRIPTION = 900
_MAX_PARAMETER = 300
# MA writes ":param name:", ":param name [type]:", "- name:" and a bare "name:".
_PARAMETER = re.compile(r"(?P<tag>:param\s+|-\s*)?(?P<name>\w+)\s*(?:[\[(][^:]*[\])])?:(?!//)(.*)")
_SECTION = re.compile(r":\w[^:]*:|(?:Args|Arguments|Parameters|Returns|Raises|Yields):$")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<=[^.])\.\s+(?=[A-Z])")


@dataclass(frozen=True, slots=True)
class Docstring:
    """A docstring's prose, and what it says of each parameter, as single lines."""

    summary: str
    description: str
    parameters: Mapping[str, str]


def read_docstring(text: str, names: Collection[str]) -> Docstring:
    """Split a docstring. `names` tells a parameter's line from prose with a colon in it."""
    paragraphs: list[list[str]] = [[]]
    parameters: dict[str, list[str]] = {}
    target = paragraphs[0]
    for line in map(str.strip, text.strip().splitlines()):
        match = _PARAMETER.match(line)
        if match and (match["name"] in names or (match["tag"] or "").startswith(":")):
            target = parameters.setdefault(match["name"], [])
            target.append(match[3])
        elif _SECTION.match(line):
            target = []
        elif line:
            target.append(line)
        else:
            target = []
            paragraphs.append(target)
    prose = [_sentence(lines) for lines in paragraphs if lines]
    first = _SENTENCE_END.split(prose[0], maxsplit=1)[0] if prose else ""
    return Docstring(
        shorten(_sentence([first]), _MAX_SUMMARY),
        shorten(" ".join(prose), _MAX_DESCRIPTION),
        {name: shorten(_sentence(lines), _MAX_PARAMETER) for name, lines in parameters.items()},
    )


def _sentence(lines: list[str]) -> str:
    text = " ".join(" ".join(lines).replace("``", "`").split())
    return text if not text or text.endswith((".", "?", "!", ":")) else f"{text}."
