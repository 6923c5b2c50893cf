"""Invented cover art: a mosaic drawn from a name, as a JPEG."""

import colorsys
import math
import random
import struct

type Colour = tuple[int, int, int]

# A tile is one JPEG block. Being flat, it needs only its mean, and so no cosine transform.
_TILE = 8


def draw_cover(name: str, size: int) -> bytes:
    """Return a square picture that is always the same for the same name."""
    return _jpeg(_mosaic(name, math.ceil(size / _TILE)), size)


def _mosaic(name: str, count: int) -> list[list[Colour]]:
    dice = random.Random(name)  # noqa: S311
    hue, centre_x, centre_y, rings = dice.random(), dice.random(), dice.random(), dice.randint(3, 6)

    def colour(x: float, y: float) -> Colour:
        ring = int(math.hypot(x - centre_x, y - centre_y) * rings)
        red, green, blue = colorsys.hsv_to_rgb((hue + ring / 14) % 1, 0.6, 0.95 - 0.09 * ring)
        return int(red * 255), int(green * 255), int(blue * 255)

    return [[colour(x / count, y / count) for x in range(count)] for y in range(count)]


def _jpeg(tiles: list[list[Colour]], size: int) -> bytes:
    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body

    return b"".join(
        (
            b"\xff\xd8",
            segment(0xDB, bytes([0, *[8] * 64])),
            segment(0xC0, struct.pack(">BHHB", 8, size, size, 3) + b"\1\x11\0\2\x11\0\3\x11\0"),
            # A mean's bit length is coded as itself in four bits, and "end of block" as a zero.
            segment(0xC4, bytes([0x00, 0, 0, 0, 12, *[0] * 12, *range(12)])),
            segment(0xC4, bytes([0x10, 1, *[0] * 15, 0])),
            segment(0xDA, b"\3\1\0\2\0\3\0\0\x3f\0"),
            _scan(tiles),
            b"\xff\xd9",
        )
    )


def _scan(tiles: list[list[Colour]]) -> bytes:
    codes = []
    previous = (0, 0, 0)
    for row in tiles:
        for red, green, blue in row:
            luma = 0.299 * red + 0.587 * green + 0.114 * blue
            means = (round(luma) - 128, round((blue - luma) / 1.772), round((red - luma) / 1.402))
            for mean, before in zip(means, previous, strict=True):
                step = mean - before
                width = step.bit_length()
                digits = f"{step + (2**width - 1) * (step < 0):0{width}b}" if step else ""
                codes.append(f"{width:04b}{digits}0")
            previous = means
    bits = "".join(codes)
    bits += "1" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8).replace(b"\xff", b"\xff\0")
