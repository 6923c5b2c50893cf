"""Seeded values that a confused client might send.

None is a web address. The gate looks up the host of one, and nothing here may leave the sandbox.
"""

import json
import re

_WEB_ADDRESS = re.compile(r"(https?|rtsp|rtmp)://", re.IGNORECASE)
_TEXTS = (
    *("", " ", "\t\n", "null", "None", "true", "-1", "0", "007", "1e400", "NaN", "9" * 30),
    *("\x00", "a\x00b", "\x1b[31m", "\u202e", "\ufeff", "\U0010ffff"),
    *("٣", "²", "İß", "e\u0301", "🎵", "東京"),
    *("%", "%zz", "%00", "%ff", "\\", "'", '"', "*", "(", "[a-", "{0}", "%s%n", "<b>", "a,b;c"),
    *(".", "..", "/", "://", ":", "::", "?", "#", "-", " - ", " by ", "offset:-1", "0001-01-01"),
    *("[]", "{}", "[[", '{"a":', "x" * 257, "word " * 300),
)
_SCALARS = (None, True, False, 0, 1, -1, 2, 50, 101, 2**31, 2**53, 2**63, -(2**63), 0.5, 1e308)
_SCHEMES = ("library", "player", "queue", "catalog", "ui", "builtin", "streamco--demo", "LIBRARY")
_SEGMENTS = ("track", "album", "artist", "playlist", "radio", "folder", "commands", "1", "Kitchen")
_RECORD_KEYS = ("uri", "item_id", "provider", "media_type", "name", "provider_mappings", "path")


class Values:
    def __init__(self, random):
        self.random = random

    def text(self):
        return "".join(self.random.choices(_TEXTS, k=self.random.choice((1, 1, 1, 2, 3))))

    def anything(self, depth=0):
        pick = self.random.choice
        match pick(("text", "text", "scalar", "scalar", "uri", "list", "record", "json")):
            case "list" if depth < 3:
                return [self.anything(depth + 1) for _ in range(pick((0, 1, 3)))]
            case "record" if depth < 3:
                keys = self.random.sample((*_RECORD_KEYS, self.text()), pick((0, 1, 4)))
                return {key: self.anything(depth + 1) for key in keys}
            case "json" if depth < 3:
                return json.dumps(self.anything(depth + 1))
            case "scalar":
                return pick(_SCALARS)
            case "uri":
                return self.uri()
        return self.text()

    def uri(self):
        pick = self.random.choice
        path = "/".join(
            pick(_SEGMENTS) if self.random.random() < 0.7 else self.text()
            for _ in range(pick((1, 2, 2, 3)))
        )
        query = pick(("", "", "", f"?limit={self.text()}", f"?cursor={self.text()}"))
        return f"{pick(_SCHEMES)}://{path}{query}"

    def mangled(self, text):
        """Return the text with one slip in it."""
        at = self.random.randint(0, len(text))
        slips = (
            text[:at],
            text[:at] + text[at + 1 :],
            text[:at] + self.text() + text[at:],
            text[:at] + self.random.choice("AQgw09_") + text[at + 1 :],
            text.swapcase(),
            f" {text} ",
            text * 2,
        )
        return self.random.choice(slips)

    def header(self, usual):
        """Return what HTTP lets a header hold; None to leave it out."""
        value = self.random.choice((self.text(), self.mangled(usual), self.mangled(usual), None))
        return value and re.sub(r"[\x00-\x08\x0a-\x1f\x7f]", "", value)


def has_web_address(message):
    return _WEB_ADDRESS.search(json.dumps(message)) is not None
