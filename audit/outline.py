"""What deskhand says of a window."""

from dataclasses import dataclass

from deskhand import Desktop, results

from .geometry import Rect
from .screen import Window

# It is generous, since speed is not what is judged here.
TIMEOUT = 30


@dataclass(frozen=True)
class Row:
    role: str
    name: str
    # Or the placeholder that an empty field shows in its stead.
    value: str
    states: frozenset[str]
    rect: Rect | None
    is_cut: bool

    @property
    def admits_gap(self) -> bool:
        return self.is_cut or "opaque" in self.states


def see(desktop: Desktop, window: Window) -> results.SeeResult:
    return desktop.see(window_id=f"w-{window.id}", include_bounds=True, max_elements=100_000, timeout=TIMEOUT)


def parse_row(desktop: Desktop, row: results.Row, window: Window) -> Row:
    # Where a row says that its value is cut, a user would read on.
    value = desktop.get(row.id, timeout=TIMEOUT).value if row.value_omitted and row.id else row.value
    rect = Rect(**row.bounds.raw).moved(window.rect.x, window.rect.y) if row.bounds else None
    is_cut = bool(row.name_omitted or row.value_omitted or row.children_count or row.subtree_truncated)
    return Row(row.role, row.name, str(value or row.placeholder), frozenset(row.states), rect, is_cut)


def read_rows(desktop: Desktop, window: Window) -> list[Row]:
    """The rows that deskhand says are on screen."""
    rows = see(desktop, window).ui_elements or []
    return [parse_row(desktop, row, window) for row in rows if "offscreen" not in row.states]
