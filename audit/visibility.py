"""Decides which nodes of a libatspi tree a person can see, from their states, their extents and the pixels."""

import re
from dataclasses import dataclass, replace
from enum import Enum

from .geometry import Rect
from .screen import Picture
from .tree import Node
from .truth import Item, Truth
from .words import EMBEDDED_OBJECT, phrase, real_name, words

CONTROLS = {
    *("push button", "button", "toggle button", "push button menu", "check box", "radio button", "switch", "link"),
    *("menu", "menu item", "check menu item", "radio menu item", "page tab", "combo box", "slider", "spin button"),
    *("entry", "text", "password text", "table column header", "table row header", "column header", "row header"),
}
# Roles whose name is drawn. The name of any other role, such as a panel's or an image's, is only for screen readers.
DRAWS_NAME = {"label", "static", "heading", "caption", "table cell", "list item", "tree item", "icon", "canvas"}
CLIPS = {"scroll pane", "viewport", "document web", "table", "tree", "tree table", "list"}
MENUS = {"menu", "popup menu"}
SMALLEST_LEGIBLE = 4


class Verdict(Enum):
    VISIBLE = "visible"
    HIDDEN = "hidden"
    # Scrolled away, covered or blank: an outline may have it or not.
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Context:
    """What a node's ancestors say of it."""

    clip: Rect
    under_hidden: bool = False
    covered: bool = False
    in_web_page: bool = False
    depth: int = 0


def is_legible(rect: Rect) -> bool:
    return min(rect.width, rect.height) >= SMALLEST_LEGIBLE


def is_hidden(node: Node, context: Context) -> bool:
    if node.toolkit.is_gtk4 and not context.in_web_page:
        if context.under_hidden or (node.states and "visible" not in node.states):
            return True
        # GTK 4.8 sets SHOWING on the window alone, but only a mapped widget contains its centre. In 4.18 none does.
        if node.toolkit.version < (4, 10) and context.depth > 0 and not node.rect.is_empty:
            return not node.contains_own_centre()
        return False
    return "showing" not in node.states and "defunct" not in node.states


def decide(node: Node, context: Context, picture: Picture) -> Verdict:
    in_view = node.rect.clipped(context.clip)
    if is_hidden(node, context):
        # What is merely scrolled away lacks SHOWING too.
        is_scrolled_away = not context.under_hidden and "visible" in node.states and not is_legible(in_view)
        return Verdict.UNDECIDED if is_scrolled_away and not node.rect.is_empty else Verdict.HIDDEN
    if context.under_hidden:
        # The items of a hidden view claim to be showing, in Qt and in GTK 3.
        return Verdict.HIDDEN
    if node.toolkit.is_gtk4 and node.rect.is_empty and node.role == "label":
        return Verdict.HIDDEN
    if context.covered or not is_legible(in_view) or not picture.has_ink(in_view):
        return Verdict.UNDECIDED
    return Verdict.VISIBLE


def placed_words(node: Node, in_view: Rect) -> list[tuple[str, Rect]]:
    """The words of a node's text that are in view. A field or a document may hold more than it shows."""
    text = node.text or ""
    pieces = list(re.finditer(rf"[^\s{EMBEDDED_OBJECT}]+", text))
    if in_view == node.rect and node.role in DRAWS_NAME | CONTROLS - {"text", "entry"}:
        return [(piece[0], in_view) for piece in pieces]
    placed = [(piece[0], node.text_rect(*piece.span())) for piece in pieces]
    if not any(in_view.has_centre_of(rect) and not rect.is_empty for _, rect in placed):
        # No extents, or wrong ones. The text is taken to be in view if it could fit.
        fits = (text.strip().count("\n") + 1) * 12 <= in_view.height + 4
        return [(piece, in_view) for piece, _ in placed if fits]
    return [(piece, rect) for piece, rect in placed if not rect.is_empty and in_view.has_centre_of(rect)]


def visible_items(node: Node, in_view: Rect) -> list[Item]:
    name, items = real_name(node.name), []
    source = f"{node.role} {node.name[:40]!r} {','.join(sorted(node.states))}"
    if node.role in CONTROLS and phrase(name):
        items.append(Item(name, in_view, source, is_control=True))
    if node.role == "password text":
        return items
    # A sheet's cell is named by its address, so a name counts only where there is no text.
    if node.text is None or (not node.text and node.role != "table cell"):
        placed = [(name, in_view)] if node.role in DRAWS_NAME else []
    else:
        placed = [] if items and phrase(node.text) == phrase(name) else placed_words(node, in_view)
    return items + [Item(word, rect, source) for piece, rect in placed for word in words(piece)]


def leads_to_web_page(node: Node) -> bool:
    """WebKitGTK's root and scroll pane lack SHOWING, though the page in them is on screen."""
    return any(child.role == "document web" or leads_to_web_page(child) for child in node.children[:1]) and (
        node.role in ("filler", "scroll pane") and len(node.children) <= 3
    )


def inner_context(node: Node, context: Context, verdict: Verdict, picture: Picture) -> Context:
    clip = context.clip
    if node.role in MENUS:
        clip = picture.rect
    elif (node.role in CLIPS or node.toolkit.is_qt) and not node.rect.is_empty:
        clip = clip.clipped(node.rect)
    elif node.toolkit.is_qt and node.role == "list":
        # The closed list of a combobox has no size, and its items claim to be showing.
        clip = node.rect
    hides = verdict is Verdict.HIDDEN and not leads_to_web_page(node)
    return replace(
        context,
        clip=clip,
        under_hidden=context.under_hidden or hides,
        in_web_page=context.in_web_page or node.role == "document web",
        depth=context.depth + 1,
    )


def judge_node(node: Node, context: Context, picture: Picture, truth: Truth, dialog: Node | None) -> None:
    if node is dialog:
        context = replace(context, covered=False)
    verdict = decide(node, context, picture)
    states = ",".join(sorted(node.states - {"enabled", "sensitive"}))
    text = f" text={node.text[:80]!r}" if node.text else ""
    truth.notes.append(
        f"{' ' * context.depth}{verdict.value}: {node.role} {node.name!r}{text} {tuple(node.rect)} {states}"
    )
    texts = [real_name(node.name), node.text or ""]
    if verdict is Verdict.HIDDEN:
        truth.hidden |= {text: f"{node.role} {tuple(node.rect)} {states}" for text in texts}
    else:
        truth.allowed += [*texts, node.description]
        if node.role == "combo box":
            # It shows one of the items of its closed list.
            truth.allowed += [item.name for item in node.descendants()]
    if verdict is Verdict.VISIBLE:
        truth.visible += visible_items(node, node.rect.clipped(context.clip))
    inner = inner_context(node, context, verdict, picture)
    for child in node.children:
        judge_node(child, inner, picture, truth, dialog)


def inner_dialog(root: Node) -> Node | None:
    """Since 1.5, libadwaita draws a dialog inside its parent window, over the rest."""
    dialogs = [node for node in root.descendants() if node.role in ("dialog", "alert") and is_legible(node.rect)]
    return dialogs[-1] if dialogs and root.toolkit.is_gtk4 else None


def judge_trees(roots: list[Node], picture: Picture) -> Truth:
    truth = Truth()
    for root in roots:
        clip = root.toolkit.window.rect.clipped(picture.rect) if root is roots[0] else picture.rect
        dialog = inner_dialog(root)
        judge_node(root, Context(clip, covered=dialog is not None), picture, truth, dialog)
    return truth
