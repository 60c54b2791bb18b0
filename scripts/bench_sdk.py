"""The measurement of `scripts/bench sdk`: what a call through the Python SDK costs beyond the daemon's own time.

The daemon's own time is that of the same request, written straight to its socket by this process.
"""

import argparse
import asyncio
import json
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from deskhand import Desktop, async_api
from measure import is_quiet, wait_until

# The command, and the same as a method with its arguments.
CALLS: list[tuple[list[str], str, dict[str, Any]]] = [
    (["session", "list"], "session_list", {}),
    (["window", "list"], "window_list", {}),
    (["get", "button:7"], "get", {"on": "button:7"}),
    (["see"], "see", {}),
]


def request_of(command: list[str]) -> bytes:
    """The daemon's protocol is private to a build, so this records what the command sends."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/spy")
        listener.listen()
        listener.settimeout(20)
        with subprocess.Popen([*command, f"--bridge-socket={folder}/spy"], stderr=subprocess.DEVNULL):
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as stream:
                return stream.readline()


def ask_daemon(path: str, request: bytes) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(request)
        with connection.makefile("rb") as stream:
            reply = stream.readline()
    if b'"success":true' not in reply[:100]:
        raise SystemExit(f"The daemon answered {reply[:300]!r}")


async def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    if isinstance(done := work(), Awaitable):
        await done
    return (time.perf_counter() - began) * 1000


async def main(runs: int) -> None:
    with Desktop.sandbox() as desktop:
        program = [desktop.executable, f"--sandbox={desktop.sandbox_name}"]
        pid = desktop.app_launch("gnome-calculator", wait_ready=True, timeout=60).pid
        wait_until(lambda: is_quiet(pid), 4)
        path = json.loads(subprocess.check_output([*program, "--json", "bridge", "status"]))["data"]["socket"]
        print("| Call | The daemon, ms | Sync adds | Async adds | The command adds |\n|---|---|---|---|---|")
        async with async_api.Desktop(sandbox=desktop.sandbox_name) as async_desktop:
            for words, method, arguments in CALLS:
                ways: list[Callable[[], object]] = [
                    partial(ask_daemon, path, request_of([*program, *words])),
                    partial(getattr(desktop, method), **arguments),
                    partial(getattr(async_desktop, method), **arguments),
                    partial(subprocess.check_output, [*program, *words]),
                ]
                times: list[list[float]] = [[] for _ in ways]
                for turn in range(runs):
                    # They take turns at going first, so that load on the machine falls on all alike.
                    for index in ((turn + offset) % len(ways) for offset in range(len(ways))):
                        times[index].append(await timed(ways[index]))
                own = times[0]
                added = [statistics.median(b - a for a, b in zip(own, other, strict=True)) for other in times[1:]]
                cells = [f"{figure:.2f}" for figure in (statistics.median(own), *added)]
                print(f"| `{' '.join(words)}` | {' | '.join(cells)} |", flush=True)


parser = argparse.ArgumentParser(prog="scripts/bench sdk")
parser.add_argument("--runs", type=int, default=200, help="of each call")
asyncio.run(main(parser.parse_args().runs))
