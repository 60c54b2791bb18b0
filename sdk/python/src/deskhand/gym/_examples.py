"""Example tasks in the editor Mousepad. The seed chooses the details, and only the files that are left count."""

from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
from numpy.random import Generator

from .. import Desktop
from ._env import DesktopEnv

NAMES = ["Ada", "Zoë", "Łukasz", "Søren", "Ирина", "美咲", "José"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


class _Task:
    def __init__(self) -> None:
        self.wanted: dict[Path, str] = {}

    def setup(self, desktop: Desktop, rng: Generator) -> str:
        raise NotImplementedError

    def reward(self, desktop: Desktop) -> bool:
        return all(_lines(path) == text.splitlines() for path, text in self.wanted.items())


class WriteNote(_Task):
    def setup(self, desktop: Desktop, rng: Generator) -> str:
        note = f"Call {rng.choice(NAMES)} on {rng.choice(DAYS)}"
        self.wanted = {_open(desktop, "note.txt", ""): note}
        return f'Write "{note}" in the open file, and save it.'


class ChangeSetting(_Task):
    def setup(self, desktop: Desktop, rng: Generator) -> str:
        settings = "[server]\nhost = localhost\nport = {}\nworkers = 4\n"
        old, new = rng.integers(1024, 5000), rng.integers(5000, 10000)
        self.wanted = {_open(desktop, "server.ini", settings.format(old)): settings.format(new)}
        return f"Change the port to {new} in the open file, and save it. Leave the rest as it is."


class SaveCopy(_Task):
    def setup(self, desktop: Desktop, rng: Generator) -> str:
        rota = "".join(f"{day}: {rng.choice(NAMES)}\n" for day in DAYS)
        original, name = _open(desktop, "rota.txt", rota), f"week-{rng.integers(1, 53)}.txt"
        self.wanted = {original: rota, original.with_name(name): rota}
        return f'Save a copy of the open file as "{name}", in the same folder.'


def register() -> None:
    for task in (WriteNote, ChangeSetting, SaveCopy):
        gymnasium.register(f"deskhand/{task.__name__}-v0", partial(_make, task), nondeterministic=True)


def _make(kind: type[_Task], **settings: Any) -> DesktopEnv:
    task = kind()
    return DesktopEnv(task.setup, task.reward, **settings)


def _open(desktop: Desktop, name: str, text: str) -> Path:
    path = desktop.home / name
    path.write_text(text, encoding="utf-8")
    desktop.launch("mousepad", open=path, timeout=60)
    return path


def _lines(path: Path) -> list[str] | None:
    try:
        return path.read_text(encoding="utf-8", errors="replace").splitlines()
    except (FileNotFoundError, IsADirectoryError):
        return None
