"""The measurements of scripts/bench sandboxes. docs/fleets.md explains them."""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from deskhand import Desktop, fleet
from deskhand.gym import DesktopEnv
from measure import timed, wait_until

TYPE_LETTER = json.dumps([{"op": "type", "text": "a"}])
# What the sizing of a fleet assumes.
FLEET, STEPS_PER_EPISODE, SECONDS_PER_STEP = 1000, 15, 5


def deskhand(*words: str) -> float:
    """Returns the seconds that the command took."""
    return timed([os.environ["DESKHAND_BIN"], *words])[0] / 1000


def open_editor(desktop: Desktop) -> None:
    (desktop.home / "note.txt").touch()
    desktop.launch("mousepad", open=desktop.home / "note.txt", timeout=60)


def editor_env(image: bool = True) -> DesktopEnv:
    return DesktopEnv(open_editor, lambda desktop: 0, max_steps=None, image=image)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def row(what: str, figure: str, aim: str = "") -> None:
    print(f"| {what} | {figure} | {aim} |", flush=True)


def start_and_reset(runs: int) -> None:
    starts = []
    for _ in range(runs + 1):
        starts.append(deskhand("sandbox", "start", "one", "--private-home"))
        deskhand("sandbox", "stop", "one")
    row("`sandbox start --private-home`", f"{statistics.median(starts[1:]):.2f} s", "under 0.5 s")
    with editor_env() as env:
        env.reset()
        resets = []
        for _ in range(runs):
            # The editor is left with an unsaved change, as by a policy that failed.
            env.step(TYPE_LETTER)
            resets.append(seconds(env.reset))
            if "note.txt" not in env.step(TYPE_LETTER)[0]["text"]:
                raise SystemExit("the editor was not ready after a reset")
    row("A reset, to a ready Mousepad and the first observation", f"{statistics.median(resets):.2f} s", "under 1.5 s")


def megabytes_in_use() -> float:
    """The PSS of every process that this one has started, however indirectly: each inherits the runtime folder."""
    mark, total = f"DESKHAND_RUNTIME_DIR={os.environ['DESKHAND_RUNTIME_DIR']}".encode(), 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark in (process / "environ").read_bytes().split(b"\0"):
                total += int(re.findall(r"^Pss:\s+(\d+)", (process / "smaps_rollup").read_text(), re.M)[0])
    return total / 1024


def empty_memory(count: int) -> None:
    names = [f"empty-{number}" for number in range(count)]
    with ExitStack() as stack:
        for name in names:
            deskhand("sandbox", "start", name, "--private-home")
            stack.callback(deskhand, "sandbox", "stop", name)
        row(f"Memory of each of {count} empty desktops", f"{megabytes_in_use() / count:.1f} MB", "at most 35 MB")
        for name in names:
            deskhand("--sandbox", name, "window", "list")
        row("The same after a first call, which starts its daemon", f"{megabytes_in_use() / count:.1f} MB")


def wait_to_be_measured(folder: Path, observation: object) -> None:
    (folder / f"ready-{os.getpid()}").touch()
    while not (folder / "measured").exists():
        time.sleep(0.1)


def worker_memory(count: int) -> float:
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        folder = Path(scratch)
        policy = partial(wait_to_be_measured, folder)
        run = pool.submit(fleet.run, editor_env, policy, count, workers=count, retries=0, progress=False)
        try:
            wait_until(lambda: run.done() or len(list(folder.iterdir())) == count, 120)
            ready, figure = len(list(folder.iterdir())), megabytes_in_use() / count
        finally:
            (folder / "measured").touch()
        if run.result().failed or ready < count:
            raise SystemExit("not every worker began its episode")
    row(f"Memory of each of {count} fleet workers, with its desktop and Mousepad (M)", f"{figure:.0f} MB")
    return figure


@contextmanager
def on_one_core() -> Iterator[None]:
    """The threads and processes that are started meanwhile inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def gym_step(env: DesktopEnv) -> None:
    env.step(TYPE_LETTER)


def gym_reset(env: DesktopEnv) -> None:
    env.reset()


def xdotool_step(env: DesktopEnv) -> None:
    """Its best case: it does not wait for the app, and the picture is not encoded."""
    variables = {**os.environ, **env.desktop.env}
    subprocess.run(["xdotool", "key", "--delay=0", "a"], env=variables, check=True)
    subprocess.run(["xwd", "-root", "-silent"], env=variables, check=True, capture_output=True)


def check_typed(env: DesktopEnv, letters: int) -> None:
    env.desktop.press("ctrl+s")
    if not wait_until(lambda: (env.desktop.home / "note.txt").read_text().strip() == "a" * letters, 20):
        raise SystemExit(f"the saved file does not have the {letters} letters that were typed")


def rate(work: Callable[[DesktopEnv], None], desktops: int, duration: float, image: bool = True) -> float:
    """How often a second the desktops together do the work, with all their processes and this one on one core."""

    def repeat(env: DesktopEnv) -> tuple[int, float]:
        count, began = 0, time.perf_counter()
        while time.perf_counter() - began < duration:
            work(env)
            count += 1
        return count, time.perf_counter() - began

    with on_one_core(), ExitStack() as stack, ThreadPoolExecutor(desktops) as pool:
        envs = [stack.enter_context(editor_env(image)) for _ in range(desktops)]
        for env in envs:
            env.reset()
            env.desktop.window_focus(foreground=True)
        done = list(pool.map(repeat, envs))
        if work is not gym_reset:
            for env, (count, _) in zip(envs, done, strict=True):
                check_typed(env, count)
    return sum(count / elapsed for count, elapsed in done)


def rates(desktops: int, duration: float) -> tuple[float, float]:
    row("Steps a second for each core, with text", f"{rate(gym_step, desktops, duration, image=False):.1f}")
    steps = rate(gym_step, desktops, duration)
    row("Steps a second for each core, with text and a picture (S)", f"{steps:.1f}")
    row("The same for a loop of `xdotool` and `xwd`", f"{rate(xdotool_step, desktops, duration):.1f}")
    resets = rate(gym_reset, desktops, duration)
    row("Resets a second for each core (R)", f"{resets:.2f}")
    return steps, resets


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench sandboxes")
    parser.add_argument("--runs", type=int, default=9, help="of the start and the reset")
    parser.add_argument("--empty", type=int, default=50, help="how many empty desktops run at once")
    parser.add_argument("--workers", type=int, default=8, help="how many fleet workers run at once")
    parser.add_argument("--desktops", type=int, default=4, help="how many share the one core")
    parser.add_argument("--seconds", type=float, default=8, help="for each rate")
    wishes = parser.parse_args()
    with tempfile.TemporaryDirectory() as runtime:
        os.environ["DESKHAND_RUNTIME_DIR"] = runtime
        print("| Measure | Figure | Aim |\n|---|---|---|")
        start_and_reset(wishes.runs)
        empty_memory(wishes.empty)
        memory = worker_memory(wishes.workers)
        steps, resets = rates(wishes.desktops, wishes.seconds)
    cores = math.ceil(FLEET / SECONDS_PER_STEP * (1 / steps + 1 / (STEPS_PER_EPISODE * resets)))
    print(
        f"\nWorked out, not run: {FLEET:,} desktops, with a step every {SECONDS_PER_STEP} s and {STEPS_PER_EPISODE} "
        f"steps in an episode, need {FLEET * memory / 1024:.0f} GB and {cores} cores."
    )


if __name__ == "__main__":
    main()
