"""The measurements of scripts/bench wayland, which runs this inside a sandbox. docs/performance.md explains them."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from measure import Command, is_quiet, launched, row, table, timed, wait_until

APPS = ["mousepad", "gnome-calculator", "featherpad", "gtk3-widget-factory"]
STORE = "org.freedesktop.impl.portal.PermissionStore"
# Windows float, as they do on X11. KDE's portal has its answer in advance, since its dialog needs all of Plasma.
PREPARE = {
    "sway": "swaymsg -q 'for_window [title=.] floating enable'",
    "gnome": "./deskhand permissions request",
    "kwin": f"gdbus call --session --dest {STORE} --object-path /{STORE.replace('.', '/')}"
    f" --method {STORE}.SetPermission kde-authorized true remote-desktop org.deskhand.deskhand \"['yes']\""
    " && ./deskhand permissions request",
}


@contextmanager
def session(compositor: str) -> Iterator[Command]:
    """Gives the command that runs deskhand in a Wayland session of its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        program = shutil.copy(shutil.which("deskhand") or "deskhand", folder)
        start = [str(Path(__file__).with_name("wayland")), compositor, folder, "sh", "-c"]
        if compositor == "gnome":
            # The shell loads the extension only at the next login.
            timed([*start, PREPARE[compositor]])
        start.append(f"({PREPARE[compositor]}) >/dev/null && env && echo && cat")
        with subprocess.Popen(start, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as keeper:
            assert keeper.stdout
            variables = list(takewhile(bool, map(str.rstrip, keeper.stdout)))
            user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
            yield ["setpriv", *user, "env", "-i", "-C", folder, *variables, program]


def compare(name: str, inside: Command, runs: int) -> None:
    """The app runs on both desktops at once, so that whatever either draws meanwhile slows both reads alike."""
    with launched(name) as app:
        pid = json.loads(timed([*inside, "--json", "app", "launch", name, "--wait-ready"])[1])["data"]["pid"]
        wait_until(lambda: is_quiet(pid), 4)
        # Both go through one wrapper, which takes a moment itself.
        both = [["setpriv", "env", *app.command("see")], [*inside, "see"]]
        rounds = [[timed(command)[0] for command in both] for _ in range(runs + 1)]
        rows = [timed(command)[1].count(b"\n") for command in both]
        timed([*inside, "app", "quit", "--pid", str(pid), "--force"])
    if min(rows) < 0.7 * max(rows):
        raise SystemExit(f"The figure would be false: {name} has {rows[0]} rows on X11, and {rows[1]} on Wayland")
    on_x11, on_wayland = (statistics.median(times) for times in zip(*rounds[1:], strict=True))
    row(name, f"{on_x11:.1f}", f"{on_wayland:.1f}", f"{on_wayland / on_x11:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench wayland")
    parser.add_argument("compositors", nargs="+", choices=list(PREPARE))
    parser.add_argument("--runs", type=int, default=41)
    wishes = parser.parse_args()
    for compositor in wishes.compositors:
        table("`see`", "X11, ms", f"{compositor}, ms", "Times the time")
        with session(compositor) as inside:
            for name in APPS:
                compare(name, inside, wishes.runs)


main()
