"""Rectangles, in screen pixels."""

from typing import NamedTuple


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def moved(self, x: int, y: int) -> "Rect":
        return Rect(self.x + x, self.y + y, self.width, self.height)

    def clipped(self, other: "Rect") -> "Rect":
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.corners[2], other.corners[2]), min(self.corners[3], other.corners[3])
        return Rect(left, top, max(0, right - left), max(0, bottom - top))

    def has_centre_of(self, other: "Rect") -> bool:
        left, top, right, bottom = self.corners
        return left <= other.x + other.width / 2 <= right and top <= other.y + other.height / 2 <= bottom
