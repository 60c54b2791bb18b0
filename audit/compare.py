"""Scores an outline against what a judge knows."""

from collections import Counter
from collections.abc import Callable

from .outline import Row
from .score import Score
from .truth import Item, Truth
from .words import phrase, words


def absent_items(truth: Truth, rows: list[Row], is_in_gap: Callable[[Item], bool]) -> list[Item]:
    texts = [text for row in rows for text in (row.name, row.value)]
    # WebKit puts a field's value into its name.
    phrases = "\n".join(phrase(f"{row.name} {row.value}") for row in rows)
    supply = Counter(word for text in texts for word in words(text))
    absent = []
    # Where a word occurs twice and is read once, it is the one in a gap that was not read.
    for item in sorted(truth.visible, key=is_in_gap):
        if item.is_control:
            is_found = phrase(item.text) in phrases
        elif supply[item.whole] > 0:
            is_found = True
        else:
            is_found = supply[item.text] > 0
            if is_found and truth.counts_are_exact:
                supply[item.text] -= 1
        if not is_found:
            absent.append(item)
    return absent


def hidden_rows(truth: Truth, rows: list[Row]) -> list[str]:
    """The rows that hold a text which is hidden, and is nowhere else in the window."""
    allowed = "\n".join(map(phrase, truth.allowed))
    hidden = {phrase(text): source for text, source in truth.hidden.items() if words(text)}
    hidden = {text: source for text, source in hidden.items() if text not in allowed}
    shown = []
    for row in rows:
        own = phrase(row.name), phrase(row.value)
        # A single word inside a longer text may be chance.
        matches = [text for text in hidden if text in own or (len(text.split()) > 1 and text in "\n".join(own))]
        if matches:
            label, text = row.name or row.value, matches[0]
            shown.append(f"{row.role} {label[:60]!r} has {text.strip()[:60]!r} of {hidden[text]}")
    return shown


def compare(window: str, truth: Truth, rows: list[Row]) -> Score:
    if area := truth.area:
        rows = [row for row in rows if row.rect is None or not row.rect.clipped(area).is_empty]
    gaps = [row.rect for row in rows if row.admits_gap and row.rect]

    def is_in_gap(item: Item) -> bool:
        return any(gap.has_centre_of(item.rect) for gap in gaps)

    absent = absent_items(truth, rows, is_in_gap)
    score = Score(window, found=len(truth.visible) - len(absent), hidden_shown=hidden_rows(truth, rows))
    for item in absent:
        (score.excused if is_in_gap(item) else score.missed).append((item.text, item.source))
    return score
