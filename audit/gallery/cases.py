"""The cases of cases.toml and libraries.toml, for each toolkit."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

STANDARD, LIBRARIES = (tomllib.loads(Path(__file__).with_name(f"{n}.toml").read_text()) for n in ("cases", "libraries"))
TABLE = STANDARD | {control: {"in": "web"} | table for control, table in LIBRARIES.items()}
FAMILIES = {"gtk3": "gtk", "gtk4": "gtk", "qt5": "qt", "qt6": "qt", "chromium": "web", "firefox": "web"}


@dataclass(frozen=True)
class Case:
    name: str
    control: str
    hands: list[str]
    commands: list[str]
    # The state that the hands must reach. None means that the control must not yield, to them or to deskhand.
    want: object
    saves: bool
    fallback: list[str]


def steps(text: str) -> list[str]:
    return [step.strip() for step in text.split(";") if step.strip()]


def cases_of(toolkit: str) -> list[Case]:
    own = (FAMILIES[toolkit], toolkit)
    found = []
    for control, table in TABLE.items():
        shared = {key: value for key, value in table.items() if not isinstance(value, dict)}
        for name, case in table.items():
            if name in shared:
                continue
            entry: dict[str, Any] = shared | case
            for key in own:
                entry |= case.get(key, {})
            if set(own) & set(entry["in"].split()):
                found.append(
                    Case(
                        name=f"gallery/{toolkit}/{control}/{name}",
                        control=control,
                        hands=steps(entry["hands"]),
                        commands=steps(entry["run"]),
                        want=entry.get("want"),
                        saves=entry.get("save", False),
                        fallback=steps(entry.get("fallback", "")),
                    )
                )
    return found


def is_named(case: Case, names: list[str]) -> bool:
    """A name is the start of a case's, up to a slash, and may have wildcards."""
    return any(fnmatchcase(f"{case.name}/", f"{name}/*") for name in names)
