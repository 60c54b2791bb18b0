"""Text as a person reads it: without case, spacing, mnemonics, invisible marks or Unicode form."""

import re
import unicodedata

EMBEDDED_OBJECT = "\ufffc"
WORD = re.compile(r"\w+")
TOKEN = re.compile(r"\w+|[^\w\s.:]")
# GTK 4.8 names a nameless widget after its class.
CLASS_NAME = re.compile(
    r"(Gtk|Adw|Hdy|Nautilus|Editor|Ephy|Baobab|Clocks|Math|Kgx|Pps|Gjs_|Yelp|WebKit|Vte)[A-Z]\w+|[a-z-]+-symbolic"
)


def fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace(EMBEDDED_OBJECT, " ")).casefold()
    # Cf holds soft hyphens and direction marks, and Co the glyphs of icon fonts.
    return "".join(c for c in text if c not in "_&" and unicodedata.category(c) not in ("Cf", "Co"))


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def phrase(text: str) -> str:
    """The words and symbols with a space around each, so that `in` matches whole ones only."""
    tokens = TOKEN.findall(fold(text))
    return f" {' '.join(tokens)} " if tokens else ""


def real_name(name: str) -> str:
    """An accessible name without class and icon names, and once only: GTK 4.8 names the button 7 "7 7"."""
    parts = [part for part in name.split() if not CLASS_NAME.fullmatch(part)]
    half = len(parts) // 2
    first, second = " ".join(parts[:half]), " ".join(parts[half:])
    return first if fold(first) == fold(second) else " ".join(parts)
