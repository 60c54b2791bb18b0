"""Runs the cases of one toolkit on the current desktop, with one start of its app."""

import re
import subprocess
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from deskhand import DeskhandError, Desktop
from deskhand.results import SeeResult

from ..catalog import App
from ..outline import TIMEOUT
from ..screen import Screen, await_idle, wait_for, xdotool
from .cases import Case
from .cover import Cover
from .hands import perform, point
from .link import Link
from .report import Finding
from .verdict import Attempt, Journal, Outcome, Reply, judge, judge_guard

FAILURES = (TimeoutError, RuntimeError, LookupError, subprocess.SubprocessError, DeskhandError)
# Only the hands get more than one try, and the state that they must reach is written in the case.
TRIES = 3


def follow(hint: str, case: Case) -> list[str]:
    """The calls that the hint leads to: the same in the foreground, or the case's fallback if it names that."""
    if "--foreground" in hint:
        return [f"{command.removesuffix(')')}, foreground=True)" for command in case.commands]
    names = re.findall(r"^[\w-]+|[\w-]+=", case.fallback[0].replace("_", "-")) if case.fallback else []
    words = {f"--{name[:-1]}" if name.endswith("=") else name for name in names}
    return case.fallback if words & set(re.findall(r"[a-z-]+", hint.lower())) else []


class Trial:
    def __init__(self, app: App, release: int, output: Path) -> None:
        self.app, self.release, self.output = app, release, output
        self.desktop, self.screen = Desktop(), Screen()
        self.cover = Cover(self.screen)
        self.link = Link(app, self.screen)
        self.outline = ""

    def restart(self) -> None:
        self.link.close()
        self.link = Link(self.app, self.screen)

    def set_up(self, case: Case) -> None:
        """Shows a new control in the front window, whatever the last turn left open."""
        self.screen.park_pointer()
        for _ in range(TRIES):
            if self.screen.has_popup():
                xdotool("key", "Escape")
                await_idle()
        for window in self.screen.windows():
            if window.id not in (self.cover.id, self.link.id):
                self.screen.close(window)
                await_idle()
        self.screen.activate(self.link.id)
        self.link.show(case.control)
        await_idle()

    def journal(self, since: int) -> Journal:
        answer = self.link.ask()
        return Journal.of(answer["state"], answer["signals"][since:])

    def settled_journal(self, since: int, want: object) -> Journal:
        """Gives the wanted state a moment to come, since an animation leaves the app idle between its frames."""
        if want is not None:
            with suppress(TimeoutError):
                wait_for("the wanted state", lambda: self.journal(since).state == want, 2)
        await_idle()
        return self.journal(since)

    def by_hand(self, case: Case) -> Journal:
        for number in range(TRIES):
            # The last case may have left a popup or a grab that outlives its control.
            if number > 0:
                self.restart()
            self.set_up(case)
            start = self.link.ask()
            try:
                for step in case.hands + ["click Save"] * case.saves:
                    perform(self.link, step)
            except TimeoutError as failure:
                problem = str(failure)
                continue
            journal = self.settled_journal(len(start["signals"]), case.want)
            problem = f"they left {journal}"
            is_saved = ("save" in journal.commits) == case.saves
            if is_saved and journal.state == (start["state"] if case.want is None else case.want):
                return journal
        raise RuntimeError(f"the hands failed: {problem}")

    def part(self, place: str) -> tuple[int, int]:
        (x, y), window = point(self.link, place), self.link.window.rect
        return x - window.x, y - window.y

    def send(self, command: str, outline: SeeResult) -> Reply:
        method, rows = command.partition("(")[0], outline.ui_elements or []
        names = {
            method: partial(getattr(self.desktop, method), timeout=TIMEOUT),
            "ref": lambda word: [row.id for row in rows if row.id and row.name.startswith(word)][-1],
            "part": self.part,
            "home": Path.home(),
        }
        try:
            return Reply(command, eval(command, names).effect, True)
        except DeskhandError as error:
            return Reply(command, error.effect or "refused", False, error.message, error.hint)

    def by_deskhand(self, case: Case, commands: list[str]) -> Attempt:
        self.set_up(case)
        self.screen.activate(self.cover.id)
        await_idle()
        start = self.link.ask()
        # An agent looks before it acts. This also makes the window the target of the commands.
        outline = self.desktop.see(window_id=f"w-{self.link.id}", timeout=TIMEOUT)
        self.outline = str(outline)
        replies: list[Reply] = []
        for command in commands:
            if not replies or replies[-1].success:
                replies.append(self.send(command, outline))
        save = self.send("click('button:Save')", outline) if case.saves and replies[-1].effect != "refused" else None
        journal = self.settled_journal(len(start["signals"]), case.want)
        return Attempt(start["state"], journal, replies, len(replies) == len(commands), save, self.cover.holds())

    def decide(self, case: Case, hands: Journal, attempt: Attempt) -> tuple[Outcome, str]:
        outcome, reason = judge_guard(attempt) if case.want is None else judge(hands, attempt)
        if outcome != "refused":
            return outcome, reason
        if not (commands := follow(attempt.replies[-1].hint, case)):
            return "disagrees", "refused, with a hint that leads nowhere"
        second = self.by_deskhand(case, commands)
        attempt.replies += second.replies
        outcome, reason = judge(hands, second)
        if outcome == "agrees":
            return "refused", "the hint works"
        attempt.journal = second.journal
        return "misreported" if outcome == "misreported" else "disagrees", f"after the hint: {reason or outcome}"

    def run(self, case: Case) -> Finding:
        began, self.outline = time.monotonic(), ""
        finding = Finding(case.name, self.release, self.app.toolkit)
        stem = f"{self.release}-{case.name.replace('/', '-')}"
        try:
            finding.hands = self.by_hand(case)
            attempt = self.by_deskhand(case, case.commands)
            finding.outcome, finding.reason = self.decide(case, finding.hands, attempt)
            finding.deskhand, finding.replies = attempt.journal, attempt.replies
            finding.save = attempt.save
        except FAILURES as failure:
            traceback.print_exc()
            finding.reason = str(failure)
            self.screen.picture().save(self.output / f"{stem}.png")
            self.restart()
        if finding.outcome != "agrees" and self.outline:
            (self.output / f"{stem}.txt").write_text(self.outline)
        print(f"{case.name}: {finding.outcome}, {time.monotonic() - began:.1f} s", flush=True)
        return finding

    def findings(self) -> Iterator[Finding]:
        return map(self.run, self.app.cases)
