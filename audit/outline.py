"""What deskhand says of a window."""

import json
import os
import subprocess
from dataclasses import dataclass
from typing import Any

from .geometry import Rect
from .screen import Window

CUT_MARKS = ("name_omitted", "value_omitted", "children_count", "subtree_truncated")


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


def deskhand(*words: str) -> str:
    """A command's output, or its error. The timeout is generous, since speed is not what is judged here."""
    command = [os.environ["DESKHAND"], *words, "--timeout=30s"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    return done.stdout or done.stderr


def see(window: Window, *flags: str) -> str:
    return deskhand("see", f"--window-id=w-{window.id}", "--include-bounds", "--max-elements=100000", *flags)


def whole_value(element: dict[str, Any]) -> str:
    """Reads on where a row says that its value is cut, as a user would."""
    if element.get("value_omitted") and "id" in element:
        element = json.loads(deskhand("get", element["id"], "--json")).get("data") or element
    return str(element.get("value", ""))


def parse_row(element: dict[str, Any], window: Window) -> Row:
    bounds = element.get("bounds")
    rect = Rect(*(round(bounds[key]) for key in Rect._fields)).moved(window.rect.x, window.rect.y) if bounds else None
    return Row(
        role=element["role"],
        name=element.get("name") or "",
        value=whole_value(element) or element.get("placeholder", ""),
        states=frozenset(element.get("states", [])),
        rect=rect,
        is_cut=any(element.get(mark) for mark in CUT_MARKS),
    )


def read_rows(window: Window) -> list[Row]:
    """The rows that deskhand says are on screen."""
    envelope = json.loads(see(window, "--json"))
    if not envelope["success"]:
        raise RuntimeError(f"see failed: {envelope['error']['code']}: {envelope['error']['message']}")
    rows = [parse_row(element, window) for element in envelope["data"]["ui_elements"]]
    return [row for row in rows if "offscreen" not in row.states]
