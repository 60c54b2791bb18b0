"""A plain libatspi walk, which records every node and drops none for its states or its place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib  # noqa: E402

from .geometry import Rect  # noqa: E402
from .screen import Window  # noqa: E402

T = TypeVar("T")
MAX_CHILDREN = 5000
MAX_DEPTH = 120
NOWHERE = Rect(0, 0, 0, 0)
POPUP_ROLES = {"window", "popup menu", "menu", "list"}


def ask(call: Callable[[], T], otherwise: T) -> T:
    """Toolkits answer with an error for what they do not implement, and for a node that has just gone."""
    try:
        return call()
    except GLib.Error:
        return otherwise


@dataclass(frozen=True)
class Toolkit:
    name: str
    version: tuple[int, ...]
    window: Window

    @property
    def is_gtk4(self) -> bool:
        return self.name.lower() == "gtk" and self.version >= (4,)

    @property
    def is_qt(self) -> bool:
        return self.name.lower() == "qt"

    @property
    def coordinates(self) -> Any:
        # GTK 4 gives no screen coordinates.
        return Atspi.CoordType.WINDOW if self.is_gtk4 else Atspi.CoordType.SCREEN

    def on_screen(self, box: Any) -> Rect:
        rect = Rect(box.x, box.y, box.width, box.height)
        return rect.moved(self.window.rect.x, self.window.rect.y) if self.is_gtk4 else rect


@dataclass
class Node:
    accessible: Any
    toolkit: Toolkit
    role: str
    name: str
    description: str
    text: str | None
    states: frozenset[str]
    rect: Rect
    children: list["Node"] = field(default_factory=list)

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def text_rect(self, start: int, end: int) -> Rect:
        toolkit = self.toolkit
        extents = Atspi.Text.get_range_extents
        return ask(lambda: toolkit.on_screen(extents(self.accessible, start, end, toolkit.coordinates)), NOWHERE)

    def contains_own_centre(self) -> bool:
        window = self.toolkit.window.rect
        x, y = self.rect.x - window.x + self.rect.width // 2, self.rect.y - window.y + self.rect.height // 2
        return bool(ask(lambda: self.accessible.contains(x, y, Atspi.CoordType.WINDOW), False))

    def activate(self) -> bool:
        # Qt does not answer until the dialog that the action opens has closed.
        return bool(self.accessible.get_action_iface() and ask(lambda: self.accessible.do_action(0), True))


def children_of(accessible: Any) -> list[Any]:
    count = ask(accessible.get_child_count, 0)
    children = []
    for index in range(min(count, MAX_CHILDREN)):
        try:
            children.append(accessible.get_child_at_index(index))
        except GLib.Error:
            continue
    return [child for child in children if child is not None]


def cells_in_view(table: Any, rect: Rect, toolkit: Toolkit) -> Iterator[Any]:
    """The cells of a sheet that is scrolled to its start. Calc's has billions of children."""
    right, bottom = rect.corners[2:]
    for row in range(100):
        for column in range(50):
            cell = Atspi.Table.get_accessible_at(table, row, column)
            place = toolkit.on_screen(cell.get_extents(toolkit.coordinates))
            if place.y >= bottom:
                return
            if place.x >= right:
                break
            yield cell


def read_node(accessible: Any, toolkit: Toolkit) -> Node:
    interfaces: list[str] = ask(accessible.get_interfaces, [])
    text, rect = None, NOWHERE
    if "Text" in interfaces:
        # GTK 4 returns nothing for an end of -1.
        text = ask(lambda: Atspi.Text.get_text(accessible, 0, Atspi.Text.get_character_count(accessible)), "")
    if "Component" in interfaces:
        rect = ask(lambda: toolkit.on_screen(accessible.get_extents(toolkit.coordinates)), NOWHERE)
    return Node(
        accessible,
        toolkit,
        # By number, since each toolkit spells the names in its own way.
        role=ask(lambda: str(accessible.get_role().value_nick).replace("-", " "), "invalid"),
        name=ask(accessible.get_name, "") or "",
        description=ask(accessible.get_description, "") or "",
        text=text,
        states=frozenset(state.value_nick for state in accessible.get_state_set().get_states()),
        rect=rect,
    )


def walk(accessible: Any, toolkit: Toolkit, depth: int = 0) -> Node:
    node = read_node(accessible, toolkit)
    if depth < MAX_DEPTH:
        is_sheet = node.role == "table" and Atspi.Table.get_n_rows(accessible) > MAX_CHILDREN
        children = cells_in_view(accessible, node.rect, toolkit) if is_sheet else children_of(accessible)
        node.children = [walk(child, toolkit, depth + 1) for child in children]
    return node


def top_levels(window: Window) -> list[Node]:
    # With no main loop, libatspi caches nothing. Setting a cache mask, even an empty one, can deadlock 2.46.
    found = []
    for app in children_of(Atspi.get_desktop(0)):
        version = (ask(app.get_toolkit_version, "") or "").split(".")
        name = ask(app.get_toolkit_name, "") or ""
        toolkit = Toolkit(name, tuple(int(part) for part in version if part.isdigit()), window)
        found += [read_node(child, toolkit) for child in children_of(app)]
    return found


def read_window(window: Window) -> list[Node]:
    """The window's tree, followed by those of its open popups. It is empty if the window has no tree yet."""

    def likeness(node: Node) -> tuple[bool, bool, bool]:
        same_size = abs(node.rect.width - window.rect.width) < 16 and abs(node.rect.height - window.rect.height) < 48
        return same_size, bool(node.name) and window.title.startswith(node.name), "active" in node.states

    Atspi.set_timeout(10_000, 10_000)
    showing = [node for node in top_levels(window) if "showing" in node.states]
    own = max(showing, key=likeness, default=None)
    if own is None or not any(likeness(own)[:2]):
        return []
    popups = [node for node in showing if node is not own and node.role in POPUP_ROLES and not node.toolkit.is_gtk4]
    return [walk(node.accessible, node.toolkit) for node in (own, *popups)]
