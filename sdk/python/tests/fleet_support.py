"""What the fleet's tests share with the programs and workers that they start."""

import fcntl
import json
import os
import time
from contextlib import suppress
from pathlib import Path

import gymnasium

TESTS = Path(__file__).parent


class Echo(gymnasium.Env):
    """Needs no desktop. The observation is the seed, and the action is the reward of the only step."""

    observation_space = action_space = gymnasium.spaces.Discrete(1000)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return seed, {}

    def step(self, action):
        return 0, action, True, False, {}


def count_try(folder: Path, key) -> int:
    """Returns the number of this try, from 1."""
    with open(folder / f"tries-{key}", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        return file.write("x") + os.fstat(file.fileno()).st_size


def tries(folder: Path, key) -> int:
    return len((folder / f"tries-{key}").read_text())


def write_note(observation) -> str:
    note = observation["task"].split('"')[1]
    return json.dumps([{"op": "type", "text": note}, {"op": "press", "keys": ["ctrl+s"]}])


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, f"still false: {condition}"
        time.sleep(0.05)
    return value


def processes_with(variable: str, value) -> dict[int, str]:
    """The command lines of the processes that have inherited a variable."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"{variable}={value}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
    return found


def manual_examples() -> list[str]:
    manual = (TESTS.parents[2] / "docs/fleets.md").read_text()
    return [block.split("```")[0] for block in manual.split("```python\n")[1:]]
