"""The measurements of scripts/bench, which runs this inside a sandbox.

Every figure is the median wall time of a whole process. The tools take turns, so that load on the machine falls on
all alike, and each gets its best case: a warm daemon, no picture and no overlay.
"""

import argparse
import json
import os
import re
import statistics
import string
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

APPS = ["mousepad", "gnome-calculator", "featherpad", "gtk3-widget-factory"]
FIXTURES = Path(__file__).parent.parent / "crates/deskhand-testkit/fixtures"
# The native program, without its Python wrapper.
CUA = str(Path(sysconfig.get_path("purelib")) / "cua_driver/bin/cua-driver")

Command = list[str]


def timed(command: Command) -> tuple[float, bytes]:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False, timeout=120)
    elapsed = (time.perf_counter() - began) * 1000
    if done.returncode != 0:
        raise SystemExit(f"{command[:3]} failed: {(done.stdout + done.stderr).decode()}")
    return elapsed, done.stdout


def deskhand(*words: str) -> Any:
    return json.loads(timed(["deskhand", "--json", *words])[1])["data"]


def wait_until(holds: Callable[[], bool], seconds: float) -> bool:
    end = time.monotonic() + seconds
    while not holds() and time.monotonic() < end:
        time.sleep(0.005)
    return holds()


class Cua:
    def __init__(self, socket: Path) -> None:
        self.socket = str(socket)

    def command(self, tool: str, **arguments: object) -> Command:
        return [CUA, "call", tool, json.dumps({"session": "bench", **arguments}), "--socket", self.socket]

    def read(self, pid: int, window: int) -> Command:
        return self.command("get_window_state", pid=pid, window_id=window, include_screenshot=False)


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
def launched(*command: str) -> Iterator[tuple[int, int]]:
    """An app's process and window. It is closed afterwards, since its spinners would slow the next one."""
    app = deskhand("app", "launch", command[0], "--wait-ready", "--foreground", "--", *command[1:])
    try:
        yield app["pid"], int(app["window"]["id"].removeprefix("w-"))
    finally:
        deskhand("app", "quit", "--pid", str(app["pid"]), "--force")


def reads(cua: Cua, runs: int) -> None:
    print("| Read | deskhand, ms | cua-driver, ms | xa11y, ms | Times faster | Bytes | cua-driver's bytes |")
    print("|---|---|---|---|---|---|---|")
    for name in APPS:
        with launched(name) as (pid, window):
            tools = [
                ["deskhand", "see", "--pid", str(pid)],
                cua.read(pid, window),
                ["xa11y", "tree", "--pid", str(pid)],
            ]
            warm = [timed(tool)[1] for tool in tools]
            rounds = [[timed(tool)[0] for tool in tools] for _ in range(runs)]
        ours, *peers = (statistics.median(times) for times in zip(*rounds, strict=True))
        size = len(json.loads(warm[1])["tree_markdown"].encode())
        times = f"{ours:.1f} | {peers[0]:.0f} | {peers[1]:.0f} | {min(peers) / ours:.1f}"
        print(f"| {name} | {times} | {len(warm[0])} | {size} |")
    status = Path(f"/proc/{deskhand('daemon', 'status')['pid']}/status").read_text()
    peak = next(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))
    print(f"\nThe daemon's peak memory after these reads: {peak / 1024:.1f} MB\n")


def typing(cua: Cua, runs: int, folder: Path) -> None:
    """Each run ends when the command has returned and the page has logged the exact text."""
    text = ((string.ascii_letters + string.digits + string.punctuation + " ") * 11)[:1000]
    journal = folder / "journal"
    os.environ["JOURNAL"] = str(journal)

    def measure(command: Callable[[], Command]) -> float:
        deskhand("set-value", "", "--on", "textfield:Notes", "--pid", str(pid))
        journal.write_text("")
        ready = command()
        began = time.perf_counter()
        timed(ready)
        if not wait_until(lambda: json.dumps(["Notes", text]) in journal.read_text(), 30):
            raise SystemExit(f"{ready[0]} did not type the exact text")
        return (time.perf_counter() - began) * 1000

    def theirs() -> Command:
        state = json.loads(timed(cua.read(pid, window))[1])
        token = state["snapshot_id"] + ":" + re.findall(r'\[(\d+)\] entry "Notes"', state["tree_markdown"])[0]
        return cua.command("type_text", pid=pid, element_token=token, text=text, delivery_mode="foreground")

    def ours() -> Command:
        return ["deskhand", "type", "--on", "textfield:Notes", "--pid", str(pid), "--", text]

    with launched("/usr/bin/python3", str(FIXTURES / "web_form.py"), "chromium", "bench") as (pid, window):
        deskhand("verify", "--on", "textfield:Notes")
        rounds = []
        for _ in range(runs):
            with launched("xterm", "-geometry", "220x70+0+0"):
                covered = measure(ours)
            rounds.append((covered, measure(theirs)))
    own, peer = (statistics.median(times) for times in zip(*rounds, strict=True))
    print("| Type | deskhand, covered, ms | cua-driver, foreground, ms | Times faster |\n|---|---|---|---|")
    print(f"| 1,000 ASCII characters into Chromium | {own:.0f} | {peer:.0f} | {peer / own:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument("--runs", type=int, default=15, help="reads per app and tool; a fifth as many runs of typing")
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, cua_daemon(Path(folder)) as cua:
        reads(cua, runs)
        typing(cua, max(1, runs // 5), Path(folder))


main()
