"""How scripts/bench.py runs the tools and takes its figures."""

import json
import re
import statistics
import subprocess
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The native program, without its Python wrapper.
CUA = str(Path(sysconfig.get_path("purelib")) / "cua_driver/bin/cua-driver")

Command = list[str]


def table(*headings: str) -> None:
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def timed(command: Command) -> tuple[float, bytes]:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    elapsed = (time.perf_counter() - began) * 1000
    if done.returncode != 0:
        raise SystemExit(f"{command[:3]} failed: {(done.stdout + done.stderr).decode()}")
    return elapsed, done.stdout


def deskhand(*words: str) -> Any:
    return json.loads(timed(["deskhand", "--json", *words])[1])["data"]


def wait_until(holds: Callable[[], bool], seconds: float) -> bool:
    end = time.monotonic() + seconds
    while not holds():
        if time.monotonic() >= end:
            return False
        time.sleep(0.005)
    return True


def cpu_ms(pid: int) -> float:
    """What the threads that a process has now have used."""
    nanoseconds = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            nanoseconds += int((thread / "schedstat").read_text().split()[0])
    return nanoseconds / 1e6


def megabytes(pid: int, field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


@dataclass
class App:
    pid: int
    window: int

    def command(self, *words: str) -> Command:
        return ["deskhand", *words, f"--window-id={self.window}"]


@dataclass
class Race:
    """Medians of one piece of work."""

    ours: float
    calls: float
    app_cpu: float
    peers: list[float]
    said: bytes


def race(app: App, ours: Command, peers: list[Callable[[], float]], runs: int, peer_runs: int | None = None) -> Race:
    """The tools take turns, so that load on the machine falls on all alike. The first turn warms them up."""
    own, theirs = [], []
    for turn in range(runs + 1):
        calls, cpu = deskhand("daemon", "status")["bus_calls"], cpu_ms(app.pid)
        elapsed, said = timed(ours)
        cpu = cpu_ms(app.pid) - cpu
        own.append((elapsed, deskhand("daemon", "status")["bus_calls"] - calls, cpu))
        if turn <= (runs if peer_runs is None else peer_runs):
            theirs.append([peer() for peer in peers])
    elapsed, calls, cpu = (statistics.median(column) for column in zip(*own[1:], strict=True))
    return Race(elapsed, calls, cpu, [statistics.median(column) for column in zip(*theirs[1:], strict=True)], said)


def run(command: Command) -> Callable[[], float]:
    return lambda: timed(command)[0]


class Cua:
    def __init__(self, socket: Path) -> None:
        self.socket = str(socket)

    def command(self, tool: str, **arguments: object) -> Command:
        return [CUA, "call", tool, json.dumps({"session": "bench", **arguments}), "--socket", self.socket]

    def read(self, app: App, **options: object) -> Command:
        wishes = {"include_screenshot": False, **options}
        return self.command("get_window_state", pid=app.pid, window_id=app.window, **wishes)

    def token(self, app: App, row: str) -> str:
        """Each read renews the tokens."""
        state = json.loads(timed(self.read(app))[1])
        number = re.findall(rf"\[(\d+)\] {row}", state["tree_markdown"])[0]
        return f"{state['snapshot_id']}:{number}"


@contextmanager
def cua_daemon(folder: Path) -> Iterator[Cua]:
    socket = folder / "cua.sock"
    serve = [CUA, "serve", "--no-overlay", "--socket", str(socket)]
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as daemon:
        try:
            wait_until(socket.exists, 20)
            yield Cua(socket)
        finally:
            daemon.kill()


@contextmanager
def launched(*command: str) -> Iterator[App]:
    """It is closed afterwards, since its spinners would slow the next one."""
    flags = ["--wait-ready", "--foreground", "--timeout=60s"]
    app = deskhand("app", "launch", command[0], *flags, "--", *command[1:])
    try:
        wait_until(lambda: is_quiet(app["pid"]), 4)
        yield App(app["pid"], int(app["window"]["id"].removeprefix("w-")))
    finally:
        deskhand("app", "quit", "--pid", str(app["pid"]), "--force")


@contextmanager
def copied_elsewhere() -> Iterator[None]:
    """Another program owns the clipboard, as on a person's desktop."""
    xclip = ["xclip", "-selection", "clipboard"]
    with subprocess.Popen([*xclip, "-quiet"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as owner:
        try:
            assert owner.stdin
            with owner.stdin:
                owner.stdin.write(b"copied")
            wait_until(lambda: subprocess.run([*xclip, "-o"], capture_output=True, check=False).stdout == b"copied", 20)
            yield
        finally:
            owner.kill()


def is_quiet(pid: int) -> bool:
    before = cpu_ms(pid)
    time.sleep(0.3)
    return cpu_ms(pid) - before < 10
