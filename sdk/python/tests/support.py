"""What the tests share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

BINARY = os.environ["DESKHAND_BIN"]
# The system's Python has GTK.
FORM = ("/usr/bin/python3", [Path(__file__).with_name("form_app.py")])
# For whatever must happen in the end, however busy the machine is.
LONG = 60


def launch_form(desktop, *arguments):
    return desktop.launch(FORM[0], [*FORM[1], *arguments], timeout=LONG)


def journal(desktop):
    file = desktop.home / "journal"
    return [tuple(json.loads(line)) for line in file.read_text().splitlines()] if file.exists() else []


def eventually(holds):
    end = time.monotonic() + LONG
    while not holds():
        assert time.monotonic() < end, "It never came true."
        time.sleep(0.05)


def sandboxes(env=None):
    listed = subprocess.check_output([BINARY, "--json", "sandbox", "list"], env=os.environ | (env or {}))
    return [sandbox["name"] for sandbox in json.loads(listed)["data"]["sandboxes"]]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def script(path, source):
    """Writes an executable Python program."""
    path.write_text(f"#!{sys.executable}\n{source}")
    path.chmod(0o755)
    return path
