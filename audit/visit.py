"""Starts one app on the current desktop, and scores each of its windows or pages."""

import signal
import subprocess
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from deskhand import DeskhandError, Desktop

from .catalog import App
from .compare import compare
from .outline import read_rows, see
from .page_server import PageServer
from .report import Result
from .score import Score
from .screen import Picture, Screen, Window, wait_for, xdotool
from .tree import read_window
from .truth import Truth
from .visibility import judge_trees
from .words import phrase

Judge = Callable[[Window, Picture], Truth]
ATTEMPTS = 3
SCENE_TIMEOUT = 100
FAILURES = (TimeoutError, RuntimeError, subprocess.SubprocessError, DeskhandError)


def judge_window(window: Window, picture: Picture) -> Truth:
    return judge_trees(wait_for(f"the tree of {window.title!r}", lambda: read_window(window), 15), picture)


def give_up(*_: object) -> None:
    raise TimeoutError(f"it took more than {SCENE_TIMEOUT} s")


class Visit:
    def __init__(self, app: App, release: int, output: Path) -> None:
        self.app, self.release, self.output = app, release, output
        signal.signal(signal.SIGALRM, give_up)
        self.desktop, self.screen = Desktop(), Screen()
        self.screen.park_pointer()

    def start(self, *more: str) -> None:
        """The app ends with the sandbox."""
        subprocess.Popen([*self.app.command_line(), *more], stdin=subprocess.DEVNULL)

    @contextmanager
    def recording_failure(self, result: Result, scene: str) -> Iterator[None]:
        signal.alarm(SCENE_TIMEOUT)
        try:
            yield
        except FAILURES as failure:
            traceback.print_exc()
            result.errors.append(f"{scene}: {failure}")
            self.screen.picture().save(self.output / f"{self.release}-{self.app.name}-{scene}.png")
        finally:
            signal.alarm(0)

    def score(self, scene: str, judge: Judge) -> Score:
        """deskhand reads first, so that it gains nothing from the judge's questions to the app."""
        for _ in range(ATTEMPTS):
            picture, window = self.screen.settle(), self.screen.front_window()
            rows = read_rows(self.desktop, window)
            truth = judge(window, picture)
            score = compare(scene, truth, rows)
            agree = truth.visible and not score.missed and not score.hidden_shown
            if agree or not self.screen.picture().differs_from(picture):
                break
        if score.missed:
            # The saved outline is a later read too, so without this note it would seem to contradict the report.
            still = compare(scene, truth, read_rows(self.desktop, window)).missed
            score.missed = [
                (text, at if (text, at) in still else f"{at}, first read only") for text, at in score.missed
            ]
        stem = f"{self.release}-{self.app.name}-{scene}"
        picture.save(self.output / f"{stem}.png")
        (self.output / f"{stem}.txt").write_text(f"{see(self.desktop, window)}\n")
        (self.output / f"{stem}.judge.txt").write_text("\n".join(truth.notes) + "\n")
        if not truth.visible:
            raise RuntimeError("the judge saw nothing")
        return score

    def activate(self, name: str) -> None:
        nodes = (node for root in read_window(self.screen.front_window()) for node in root.descendants())
        if not any(phrase(node.name) == phrase(name) and node.activate() for node in nodes):
            raise RuntimeError(f"nothing named {name!r} has an action")

    def perform(self, steps: list[str]) -> None:
        for step in steps:
            before = self.screen.settle()
            windows = {window.id for window in self.screen.windows()}
            verb, _, argument = step.removesuffix(" +window").partition(" ")
            if verb == "activate":
                self.activate(argument)
            elif verb == "click":
                origin, (x, y) = self.screen.front_window().rect, map(int, argument.split(","))
                xdotool("mousemove", str(origin.x + x % origin.width), str(origin.y + y), "click", "1")
                self.screen.park_pointer()
            else:
                xdotool("key", "--delay", "60", *argument.split())
            self.await_effect(step, before, windows)

    def await_effect(self, step: str, before: Picture, windows: set[int]) -> None:
        if step.endswith(" +window"):
            wait_for(f"a window after {step!r}", lambda: self.screen.front_window().id not in windows, 20)
        else:
            wait_for(f"a change after {step!r}", lambda: self.screen.picture().differs_from(before), 10)

    def return_to(self, main: Window) -> None:
        if (front := self.screen.front_window()).id == main.id:
            xdotool("key", "Escape")
        else:
            self.screen.close(front)
            wait_for(f"{front.title!r} to close", lambda: self.screen.front_window().id != front.id, 10)

    def windows(self) -> Result:
        result = Result(self.app.name, self.release, self.app.toolkit)
        with self.recording_failure(result, "main"):
            self.start()
            wait_for("the main window", lambda: any(self.app.title in w.title for w in self.screen.windows()), 90)
            self.perform(self.app.prepare)
            result.scores.append(self.score("main", judge_window))
            main = self.screen.front_window()
            for scene, steps in self.app.scenes.items():
                with self.recording_failure(result, scene):
                    self.perform(steps)
                    result.scores.append(self.score(scene, judge_window))
                self.return_to(main)
        return result

    def pages(self, bundles: Path) -> Iterator[Result]:
        server = PageServer(bundles)
        self.start(server.url(self.app.pages[0]))
        for page in self.app.pages:
            result = Result(f"{page} (page)", self.release, self.app.toolkit)
            with self.recording_failure(result, page):
                if page == self.app.pages[0]:
                    server.answer()
                else:
                    server.open(page)
                result.scores.append(self.score(page, lambda window, _: server.truth(window)))
            yield result
