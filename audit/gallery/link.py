"""The judge's line to a gallery app, which shows a control, says where its parts are, and hands over its journal."""

import json
import os
import select
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..catalog import HERE, App
from ..geometry import Rect
from ..page_server import PageServer, viewport
from ..screen import Screen, Window, wait_for

TITLE = "Gallery"
PATIENCE = 60


class Link:
    """A native app takes orders on its standard input, and a page takes them from the server."""

    def __init__(self, app: App, screen: Screen) -> None:
        self.screen = screen
        self.server = PageServer(HERE.parent / "bundles", TITLE, "gallery") if app.is_browser else None
        self.process = subprocess.Popen(
            app.command_line() + ([self.server.url("button")] if self.server else []),
            stdin=subprocess.PIPE,
            stdout=None if self.server else subprocess.PIPE,
            cwd=Path.home(),
            text=True,
            start_new_session=True,
        )
        if self.server:
            self.server.answer()
        self.id = wait_for("the gallery", lambda: [w for w in screen.windows() if TITLE in w.title], 90)[0].id

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        wait_for("the gallery to close", lambda: all(window.id != self.id for window in self.screen.windows()), 20)

    @property
    def window(self) -> Window:
        return wait_for("the gallery's window", lambda: [w for w in self.screen.windows() if w.id == self.id], 5)[0]

    def ask(self, **order: str) -> dict[str, Any]:
        if self.server:
            self.server.orders.put(order)
            return self.server.answer()
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(order), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
            raise TimeoutError("the app did not answer")
        answer: dict[str, Any] = json.loads(self.process.stdout.readline() or '{"error": "it ended"}')
        if "error" in answer:
            raise RuntimeError(f"the app failed: {answer['error']}")
        return answer

    def show(self, control: str) -> None:
        if self.server:
            self.server.open(control)
        else:
            self.ask(show=control)

    def find(self, part: str) -> Rect | None:
        # A page knows nothing of its browser's dialogs.
        if part == "dialog":
            front = self.screen.front_window()
            return front.rect if front.id != self.id else None
        answer = self.ask(find=part)
        if "rect" not in answer:
            return None
        rect = Rect(*map(round, answer["rect"]))
        if "viewport" in answer:
            rect = rect.moved(*viewport(self.window, *answer["viewport"])[:2])
        elif "window" in answer:
            rect = rect.moved(*self.screen.origin(answer["window"]))
        return None if rect.is_empty else rect
