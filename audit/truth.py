"""What a judge knows of one window."""

from dataclasses import dataclass, field

from .geometry import Rect


@dataclass(frozen=True)
class Item:
    """A visible word, or the name of a visible control."""

    text: str
    rect: Rect
    source: str
    is_control: bool = False
    # The whole word, if `text` is only a piece that markup splits off, or an abbreviation.
    whole: str = ""


@dataclass
class Truth:
    visible: list[Item] = field(default_factory=list)
    # Each hidden text, with where it comes from.
    hidden: dict[str, str] = field(default_factory=dict)
    # Every text that an outline may show: what is visible, labels for screen readers, and what is undecided.
    allowed: list[str] = field(default_factory=list)
    # A page's words are each listed once, so each occurrence needs its own in the outline. A tree repeats its words.
    counts_are_exact: bool = False
    # The part of the screen that is judged, if it is not the whole window.
    area: Rect | None = None
    # The judge's reasons, a line for each node.
    notes: list[str] = field(default_factory=list)
