"""Moves apart the markers that would hide each other on logarithmic axes."""

import math
from collections.abc import Sequence

Point = tuple[float, float]


def spread(points: Sequence[Point], width: float, height: float) -> list[Point]:
    """Where to draw markers that span these factors in x and y. Each moves right of any before it."""

    def touch(one: Point, other: Point) -> bool:
        across, up = (abs(math.log(a / b)) for a, b in zip(one, other, strict=True))
        return across < math.log(width) and up < math.log(height)

    places: list[Point] = []
    for x, y in points:
        while any(touch((x, y), place) for place in places):
            x *= width**0.25
        places.append((x, y))
    return places
