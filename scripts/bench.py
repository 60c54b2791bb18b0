"""The measurements of scripts/bench, which runs this inside a sandbox. docs/performance.md explains them."""

import argparse
import json
import os
import re
import shlex
import statistics
import string
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import (
    App,
    Command,
    Cua,
    Race,
    copied_elsewhere,
    cpu_ms,
    cua_daemon,
    deskhand,
    is_quiet,
    launched,
    megabytes,
    race,
    row,
    run,
    table,
    timed,
    wait_until,
)

APPS = ["mousepad", "gnome-calculator", "featherpad", "gtk3-widget-factory"]
FORMS = {
    "GTK 3": "gtk_form.py 3",
    "GTK 4": "gtk_form.py 4",
    "Qt 5": "qt_form.py 5",
    "Qt 6": "qt_form.py 6",
    "Chromium": "web_form.py chromium",
    "Firefox": "web_form.py firefox",
}
FIXTURES = Path(__file__).parent.parent / "crates/deskhand-testkit/fixtures"
HEADINGS = ["deskhand, ms", "Bus calls", "App's CPU, ms", "cua-driver, ms", "xa11y, ms", "Times faster"]


def figures(raced: Race) -> list[str]:
    peers = [*(f"{peer:.0f}" for peer in raced.peers), ""][:2]
    ratio = f"{min(raced.peers) / raced.ours:.1f}"
    return [f"{raced.ours:.1f}", f"{raced.calls:.0f}", f"{raced.app_cpu:.1f}", *peers, ratio]


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"The figure would be false: {what}")


class Bench:
    def __init__(self, cua: Cua, runs: int, folder: Path) -> None:
        self.cua, self.runs, self.few, self.folder = cua, runs, max(1, runs // 5), folder
        self.journal = folder / "journal"
        self.forms = 0

    @contextmanager
    def form(self, toolkit: str, *options: str) -> Iterator[App]:
        # A browser's profile lies beside its journal.
        self.forms += 1
        self.journal = self.folder / f"journal-{self.forms}"
        os.environ["JOURNAL"] = str(self.journal)
        script, version = FORMS[toolkit].split()
        with launched("/usr/bin/python3", str(FIXTURES / script), version, "bench", *options) as app:
            require(wait_until(lambda: self.journal.exists() and "ready" in self.journal.read_text(), 60), "no form")
            yield app

    def reads(self) -> None:
        table("Read", *HEADINGS, "Bytes", "cua-driver's bytes")
        for name in APPS:
            with launched(name) as app:
                peers = [run(self.cua.read(app)), run(["xa11y", "tree", "--pid", str(app.pid)])]
                raced = race(app, app.command("see"), peers, self.runs)
                size = len(json.loads(timed(self.cua.read(app))[1])["tree_markdown"].encode())
            row(name, *figures(raced), len(raced.said), size)

    def against(self, baseline: str) -> None:
        """Each build has a daemon of its own, and goes through the same wrapper."""
        table("`see`", "ms", "Baseline, ms", "Times the time", "Bytes", "Baseline's bytes")
        own, theirs = ["env", "deskhand"], ["env", f"DESKHAND_RUNTIME_DIR={self.folder}/baseline", baseline]
        starts = {name: launched(name) for name in APPS} | {"Chromium, 500 rows": self.form("Chromium", "rows=500")}
        try:
            for name, start in starts.items():
                with start as app:
                    both = [[*build, "see", f"--window-id={app.window}"] for build in (own, theirs)]
                    rounds = [[timed(command)[0] for command in both] for _ in range(4 * self.runs + 1)]
                    sizes = [len(timed(command)[1]) for command in both]
                new, old = (statistics.median(times) for times in zip(*rounds[1:], strict=True))
                row(name, f"{new:.1f}", f"{old:.1f}", f"{new / old:.2f}", *sizes)
        finally:
            timed([*theirs, "daemon", "stop"])

    def page(self) -> None:
        table("A page of 500 rows in Chromium", *HEADINGS)
        with self.form("Chromium", "rows=500") as app:
            row("`see`", *figures(race(app, app.command("see"), [run(self.cua.read(app))], self.runs, self.few)))
            whole = self.cua.read(app, max_elements=20000, timeout_ms=60000)
            xa11y = ["xa11y", "tree", "--pid", str(app.pid)]
            ours = app.command("see", "--offscreen", "--max-elements=20000", "--timeout=60s")
            raced = race(app, ours, [run(whole), run(xa11y)], self.few, 1)
            require(b"Customer 500" in raced.said, "the whole tree lacks the last row")
            row("The whole tree", *figures(raced))
            # cua-driver has no search, so it needs the whole tree.
            xa11y = ["xa11y", "find", 'table_cell[name="Customer 500"]', "--pid", str(app.pid)]
            require(b"Customer 500" in timed(xa11y)[1], "xa11y did not find the last row")
            ours = app.command("find", "--role=cell", "--name=Customer 500")
            found = race(app, ours, [run(xa11y)], self.runs, self.few)
            require(b'"Customer 500"' in found.said, "the last row was not found")
            found.peers.insert(0, raced.peers[0])
            row("`find` of the last row, by role and name", *figures(found))
            self.picture(app)

    def picture(self, app: App) -> None:
        deskhand("window", "maximize", f"--window-id={app.window}")
        file = str(self.folder / "picture.png")
        theirs = self.cua.read(app, include_screenshot=True, include_accessibility_tree=False, screenshot_out_file=file)
        peers = [run(theirs), run(["xa11y", "screenshot", "--out", file])]
        ours = ["deskhand", "see", "--screen=0", "--screenshot", file]
        row("A 1080p screenshot to PNG", *figures(race(app, ours, peers, self.runs)))

    def growth(self) -> None:
        table("`see` of a list", "Rows", "ms", "Bus calls", "Ten times the rows, ms", "Bus calls", "Times the time")
        for toolkit, rows in (("Chromium", 500), ("GTK 3", 1000), ("Qt 6", 1000)):
            races = []
            for count in (rows, 10 * rows):
                with self.form(toolkit, "tables", f"rows={count}") as app:
                    title = "bench form" if toolkit == "Chromium" else "bench tables"
                    timed(["deskhand", "verify", "--window-title", title, "--window-exists"])
                    races.append(race(app, ["deskhand", "see", "--window-title", title], [], self.runs))
                    require(b"rows off screen" in races[-1].said, "the list was not read")
            cells = [f"{figure:.0f}" for raced in races for figure in (raced.ours, raced.calls)]
            row(toolkit, rows, *cells, f"{races[1].ours / races[0].ours:.1f}")

    def huge(self) -> None:
        """Each command has its default timeout, and the page's journal says what was clicked."""
        table("A huge page in Chromium", "Rows", "ms", "Bus calls", "App's CPU, ms")

        def measure(*words: str, clicks: str = "", may_time_out: bool = False) -> None:
            calls, cpu, began = deskhand("daemon", "status")["bus_calls"], cpu_ms(app.pid), time.perf_counter()
            done = subprocess.run(app.command(*words), capture_output=True, text=True, check=False)
            elapsed, said = (time.perf_counter() - began) * 1000, done.stdout + done.stderr
            late = may_time_out and "TIMEOUT" in said
            require(late or done.returncode == 0, said)
            if clicks and not late:
                require(wait_until(lambda: json.dumps(["click", clicks]) in self.journal.read_text(), 10), said)
            spent = [deskhand("daemon", "status")["bus_calls"] - calls, f"{cpu_ms(app.pid) - cpu:.0f}"]
            row(f"`{shlex.join(words)}`", rows, f"{elapsed:.0f}" + (", timed out" if late else ""), *spent)

        def shown_ref(name: str) -> str:
            seen = subprocess.run(app.command("see"), capture_output=True, text=True, check=False).stdout
            return "".join(re.findall(rf'(e\d+) button "{name}"', seen))

        for shape, rows in (("table", 5000), ("bare", 50_000)):
            with self.form("Chromium", "page=long.html", f"shape={shape}", f"rows={rows}") as app:
                # Chromium builds the tree long after it has drawn the page.
                require(wait_until(lambda: is_quiet(app.pid) and bool(shown_ref("Edit 3")), 180), "no tree")
                measure("see")
                measure("click", shown_ref("Edit 3"), clicks="Edit 3")
                measure("click", f"button:Edit {rows - 1}", clicks=f"Edit {rows - 1}", may_time_out=rows > 5000)
                if shape == "table":
                    measure("get", "button:Delete", "--near", "Order 4000")
                    measure("click", "button:Delete", "--near", "Order 4000", clicks="Delete 4000")

    def clicks(self) -> None:
        headings = ["deskhand, ms", "App's CPU, ms", "cua-driver, ms", "Times faster", "Reads' worth of bus calls"]
        table("Click by selector, and see what changed", *headings, "By ref, ms", "Reads' worth")
        for toolkit in FORMS:
            # What the peer's clicks changed would look to deskhand like a label that changes by itself.
            with self.form(toolkit) as app, self.form(toolkit) as other:

                def theirs(app: App = other) -> float:
                    token = self.cua.token(app, r'(?:push )?button "Save[^"]*"')
                    click = self.cua.command("click", pid=app.pid, element_token=token)
                    return timed(click)[0] + timed(self.cua.read(app))[0]

                found = deskhand("find", "--role=button", "--name=Save", "--exact", f"--window-id={app.window}")
                read = race(app, app.command("see"), [], 1)
                raced = race(app, app.command("click", "button:Save"), [theirs], self.few + 2)
                by_ref = race(app, app.command("click", found["matches"][0]["id"]), [], self.few + 2)
                for said in (raced.said, by_ref.said):
                    require(said.startswith(b"confirmed") and b"Saved" in said, "the diff lacks the effect")
            times = [f"{own:.0f}" for own in (raced.ours, raced.app_cpu, *raced.peers)]
            ratios = [f"{own:.1f}" for own in (raced.peers[0] / raced.ours, raced.calls / read.calls)]
            row(toolkit, *times, *ratios, f"{by_ref.ours:.0f}", f"{by_ref.calls / read.calls:.1f}")

    def typing(self) -> None:
        """Each run ends when the command has returned and the page has logged the exact text."""
        short = ((string.ascii_letters + string.digits + string.punctuation + " ") * 11)[:1000]
        long = "".join(f"Line {number} of a long text, with Zoë and 日本語 in it.\n" for number in range(1775)) + "End"

        def measure(text: str, command: Callable[[str], Command]) -> float:
            timed(app.command("set-value", "", "--on=textfield:Notes"))
            self.journal.write_text("")
            ready, logged = command(text), json.dumps(["Notes", text])
            began = time.perf_counter()
            timed(ready)
            require(wait_until(lambda: logged in self.journal.read_text(), 30), "the text differs")
            return (time.perf_counter() - began) * 1000

        def covered(text: str) -> float:
            with launched("xterm", "-geometry", "220x70+0+0"):
                return measure(text, lambda text: [*app.command("type", "--on=textfield:Notes"), "--", text])

        def theirs(text: str) -> Command:
            token = self.cua.token(app, 'entry "Notes"')
            return self.cua.command(
                "type_text", pid=app.pid, element_token=token, text=text, delivery_mode="foreground"
            )

        with self.form("Chromium") as app:
            rounds = [(covered(short), measure(short, theirs)) for _ in range(self.few)]
            # deskhand takes the clipboard from another app only for a very long text.
            with copied_elsewhere():
                keys, whole = statistics.median(covered(short) for _ in range(self.few)), covered(long)
        own, peer = (statistics.median(times) for times in zip(*rounds, strict=True))
        table("Type", "deskhand, covered, ms", "cua-driver, foreground, ms", "Times faster")
        row("1,000 ASCII characters into Chromium", f"{own:.0f}", f"{peer:.0f}", f"{peer / own:.1f}")
        row("The same, while another app owns the clipboard", f"{keys:.0f}", f"{peer:.0f}", f"{peer / keys:.1f}")
        row(f"{len(long.encode()) // 1000} KB with newlines and Unicode, likewise", f"{whole:.0f}", "", "")

    def daemon(self) -> None:
        table("The client and the daemon", "Figure")
        pid = deskhand("daemon", "start")["pid"]
        row("Peak memory in all of the above, MB", f"{megabytes(pid, 'VmHWM'):.1f}")
        rounds = [(timed(["deskhand", "daemon", "status"])[0], timed(["true"])[0]) for _ in range(10 * self.runs)]
        own, empty = (statistics.median(times) for times in zip(*rounds, strict=True))
        row("`daemon status`, and an empty program, ms", f"{own:.1f}, {empty:.1f}")

        with self.form("GTK 3") as app:
            lines = ["see", "window list", "get textfield:Name", "see --diff", "is checkbox:Wi-Fi --property checked"]
            memory = []
            for number in range(1, 10_001):
                line = "click checkbox:Wi-Fi" if number % 250 == 0 else lines[number % len(lines)]
                timed(app.command(*line.split()))
                if number in (1000, 5000, 10_000):
                    memory.append(f"{megabytes(pid, 'VmRSS'):.1f}")
            row("Memory after 1,000, 5,000 and 10,000 operations, MB", ", ".join(memory))
            time.sleep(4)
            before = cpu_ms(pid)
            time.sleep(10)
            row("CPU in 10 idle seconds, ms", f"{cpu_ms(pid) - before:.2f}")


def main() -> None:
    parts = ["reads", "page", "growth", "huge", "clicks", "typing", "daemon"]
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument("--runs", type=int, default=15, help="of each read; slow work gets a fifth as many")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--baseline", metavar="PROGRAM", help="instead, compare `see` with another build's")
    wishes = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, cua_daemon(Path(folder)) as cua:
        bench = Bench(cua, wishes.runs, Path(folder))
        if wishes.baseline:
            return bench.against(wishes.baseline)
        for part in wishes.only:
            getattr(bench, part)()


main()
