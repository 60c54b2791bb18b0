"""A private desktop for one of scripts/tasks.py's tasks, with the stand-in typing in front, and the score."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, Self, cast

from deskhand import Desktop


class Desk(Desktop):
    """It counts its calls, and the bytes of text that a model would read. Apps start in `folder`."""

    calls = output = disturbances = 0
    folder: Path
    environment: dict[str, str]
    person: Popen[str]
    verbose: bool

    @classmethod
    @contextmanager
    def new(cls, verbose: bool, env: dict[str, str] | None = None, **options: Any) -> Iterator[Self]:
        with tempfile.TemporaryDirectory(prefix="dh", ignore_cleanup_errors=True) as folder, chdir(folder):
            # With a home of its own, deskhand has none of the developer's config, models or sandboxes.
            env = {"HOME": folder, "DESKHAND_RUNTIME_DIR": f"{folder}/r", **(env or {})}
            with (own := cast(Self, cls.sandbox(env=env, **options))):
                own.folder, own.environment, own.verbose = Path(folder), os.environ | env | own.env, verbose
                with Popen(["stand_in"], stdin=PIPE, stdout=PIPE, text=True, env=own.environment) as own.person:
                    own.ask_person()
                    yield own

    def _request(self, request: dict[str, Any]) -> dict[str, Any]:
        began, reply = time.monotonic(), super()._request(request)
        self.calls, self.output = self.calls + 1, self.output + len(reply["text"].encode()) + 1
        noticed = self.ask_person()
        if self.verbose:
            print(f"$ {request}\n{reply['text']}\n({time.monotonic() - began:.1f} s) {noticed}")
        return reply

    def start(self, name: str, *args: str, open: str | None = None) -> None:
        self.app_launch(name, args=args, open=open, wait_ready=True, timeout=90)

    def ask_person(self) -> str:
        assert self.person.stdin and self.person.stdout
        print(file=self.person.stdin, flush=True)
        noticed: str = self.person.stdout.readline().strip()
        self.disturbances += bool(noticed)
        return noticed

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, name: str, text: str) -> None:
        self.write(f"{self.home}/.config/{name}", text)


def comes_true(holds: Callable[[], bool]) -> bool:
    """An app may write its file a moment after it has said so."""
    end = time.monotonic() + 10
    while time.monotonic() < end:
        with suppress(FileNotFoundError, EOFError):
            if holds():
                return True
        time.sleep(0.2)
    return holds()
