"""Records a task once, and replays it on new desktops of another size. The task's own check judges each replay."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from desk import Desk

Task = Callable[[Desk], bool]
RECORDED_SIZE, REPLAYED_SIZES = (1920, 1080), [(1280, 800), (1600, 1200), (1366, 768)]
FORMATS: list[Literal["batch", "python"]] = ["batch", "python"]
# The tasks that can be replayed, with the text that their traces redact.
INPUTS = {
    "geany": {"app_launch_open": "notes.txt", "search_for": "colour", "replace_with": "färg"},
    "thunar": {"app_launch_open": "docs", "text": "Archive", "text_2": "final.txt"},
    "keepassxc": {
        "password_field": "correct horse battery staple",
        "title_field": "Bank",
        "password_field_2": "s3cret",
    },
    "sqlitebrowser": {"text": "update fruit set price = 3;"},
    "german": {"text": "Schöne Grüße"},
}


class Replaying(Desk):
    """Runs an export in place of a task's calls, which leaves the task its set-up and its check."""

    format: str
    export: str
    inputs: dict[str, str]

    def start(self, name: str, *args: str, open: str | None = None) -> None:
        environment = self.environment | {f"DESKHAND_INPUT_{own.upper()}": text for own, text in self.inputs.items()}
        batch = ["deskhand", "batch", *(f"--input={own}={text}" for own, text in self.inputs.items())]
        command = batch if self.format == "batch" else [sys.executable, "-"]
        ran = subprocess.run(command, input=self.export, env=environment, capture_output=True, text=True)
        if ran.returncode or self.verbose:
            print(self.export, ran.stdout, ran.stderr, sep="", file=sys.stderr)
        ran.check_returncode()

    def _request(self, request: dict[str, Any]) -> dict[str, Any]:
        return {"envelope": {"success": True}, "text": ""}


def record(task: Task, env: dict[str, str], verbose: bool) -> list[str]:
    """Returns the export in each format."""
    with Desk.new(verbose, env, size=RECORDED_SIZE, session=task.__name__) as do:
        assert task(do), "The recording itself has failed."
        return [Path(do.trace_export(format=own, out=own).path).read_text() for own in FORMATS]


def main(tasks: dict[Task, dict[str, str]], times: int, verbose: bool) -> bool:
    """Each task comes with its environment. The replays take the formats and the sizes in turn."""
    print("| Task | Replays | Passed as a batch | Passed as Python |\n|---|---|---|---|")
    failures = 0
    for task, env in tasks.items():
        exports, passed = record(task, env, verbose), [0, 0]
        for run in range(times):
            with Replaying.new(verbose, env, size=REPLAYED_SIZES[run % 3]) as do:
                do.format, do.export, do.inputs = FORMATS[run % 2], exports[run % 2], INPUTS[task.__name__]
                with suppress(subprocess.CalledProcessError, OSError):
                    passed[run % 2] += task(do)
        print(f"| {task.__name__} | {times} | {passed[0]} | {passed[1]} |", flush=True)
        failures += times - sum(passed)
    return failures == 0
