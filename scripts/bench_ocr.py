"""The measurements of scripts/bench ocr, which runs this inside a sandbox. docs/ocr.md explains them."""

import argparse
import importlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import deskhand, is_quiet, megabytes, timed, wait_until
from ocr_text import content, shell_lines

SCRIPTS = Path(__file__).resolve().parent
MODELS = os.environ.setdefault("DESKHAND_OCR_MODELS", str(SCRIPTS.parent / "target/ocr-models"))
TOOLKITS = ["tk", "canvas", "gtk", "qt"]
READERS = ["deskhand", "RapidOCR", "Tesseract"]


@dataclass
class Window:
    kind: str
    strings: list[str]
    picture: Path
    changed: Path


@dataclass
class Read:
    lines: list[str]
    ms: float
    cpu_ms: float


@contextmanager
def shown(kind: str, seed: int) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    command = ["/usr/bin/python3", "-B", str(SCRIPTS / "ocr_window.py"), kind, str(seed)]
    if kind == "xterm":
        # The shell waits for a line on the input that xterm was given.
        script = f'printf "%s\\n" "$@"; read -r _ </proc/$PPID/fd/0; echo "{content(seed).next_status}"; sleep 600'
        theme = ["-rv"] if seed % 2 else []
        command = ["xterm", *theme, "-e", "sh", "-c", script, "sh", *shell_lines(seed)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as app:
        try:
            if not wait_until(lambda: is_quiet(app.pid) and bool(deskhand("window", "list")["windows"]), 60):
                raise SystemExit(f"{kind} {seed} showed no window")
            wait_until(lambda: is_quiet(app.pid), 10)
            yield app, f"--window-id={deskhand('window', 'list')['windows'][0]['id'].removeprefix('w-')}"
        finally:
            app.terminate()


def capture(kind: str, seed: int, folder: Path) -> Window:
    strings = " ".join(shell_lines(seed)).split() if kind == "xterm" else content(seed).strings()
    window = Window(kind, strings, folder / f"{kind}-{seed}.png", folder / f"{kind}-{seed}-changed.png")
    if not window.changed.exists():
        with shown(kind, seed) as (app, target):
            deskhand("see", target, "--no-elements", f"--screenshot={window.picture}")
            print(file=app.stdin, flush=True)

            def has_changed() -> bool:
                is_quiet(app.pid)
                deskhand("see", target, "--no-elements", f"--screenshot={window.changed}")
                return window.changed.read_bytes() != window.picture.read_bytes()

            if not wait_until(has_changed, 20):
                raise SystemExit(f"{kind} {seed} did not change")
    return window


def family(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    found = [pid]
    for children in lists:
        # A thread may end after it has been listed.
        with suppress(FileNotFoundError, ProcessLookupError):
            found += map(int, children.read_text().split())
    return found


def process_cpu_ms(pid: int) -> float:
    """Also of threads that have ended. The clock's number is what clock_getcpuclockid gives on Linux."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


class Ours:
    """The daemon's reader, in a program that takes files."""

    def __init__(self) -> None:
        program = Path(shutil.which("deskhand") or "").parent / "examples/read"
        self.process = subprocess.Popen([program, MODELS], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.runs: list[Any] = []

    def forget(self) -> None:
        print(file=self.process.stdin, flush=True)
        wait_until(lambda: len(family(self.process.pid)) == 1, 10)

    def __call__(self, picture: Path) -> Read:
        assert self.process.stdout
        before = sum(map(process_cpu_ms, family(self.process.pid)))
        print(picture, file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        self.runs = answer["runs"]
        cpu = sum(map(process_cpu_ms, family(self.process.pid))) - before
        return Read([run["text"] for run in self.runs], answer["ms"], cpu)


def rapidocr() -> Callable[[Path], Read]:
    """As it comes, but for the turning of upside-down lines, which costs time and can only do harm on a screen."""
    # ONNX Runtime reports its use unless told not to, and RapidOCR downloads any model whose path it is not given.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = importlib.import_module("rapidocr")
    models = Path(module.__file__ or "").parent / "models"
    names = {"Det": "PP-OCRv6_det_small", "Rec": "PP-OCRv6_rec_small", "Cls": "ch_ppocr_mobile_v2.0_cls_mobile"}
    paths = {f"{part}.model_path": str(models / f"{name}.onnx") for part, name in names.items()}
    engine = module.RapidOCR(params={**paths, "Global.use_cls": False, "Global.log_level": "error"})

    def read(picture: Path) -> Read:
        pixels = importlib.import_module("cv2").imread(str(picture))
        began, cpu = time.perf_counter(), time.process_time()
        lines = list(engine(pixels).txts or [])
        return Read(lines, (time.perf_counter() - began) * 1000, (time.process_time() - cpu) * 1000)

    return read


def tesseract(picture: Path) -> Read:
    """It is made for scans, so it gets dark on light at three times the size. Mode 6 did better than 3 and 11."""
    cv2 = importlib.import_module("cv2")
    with tempfile.NamedTemporaryFile(suffix=".pgm") as large:
        grey = cv2.imread(str(picture), cv2.IMREAD_GRAYSCALE)
        grey = 255 - grey if grey.mean() < 128 else grey
        cv2.imwrite(large.name, cv2.resize(grey, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        ms, said = timed(["env", "OMP_THREAD_LIMIT=1", "tesseract", large.name, "-", "--psm", "6"])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Read(said.decode().splitlines(), ms, (sum(after[:2]) - sum(before[:2])) * 1000)


def missed(strings: list[str], lines: list[str]) -> list[str]:
    """A string is read exactly if it stands as whole words in a line. No word counts twice."""
    rest, lost = "\n".join(f" {' '.join(line.split())} " for line in lines), []
    for string in sorted(strings, key=len, reverse=True):
        if f" {string} " not in rest:
            lost.append(string)
        rest = rest.replace(f" {string} ", " \n ", 1)
    return lost


def compare(title: str, windows: list[Window], peers: list[Callable[[Path], Read]], is_verbose: bool) -> None:
    ours, tally = Ours(), Counter[str]()
    firsts: list[list[Read]] = []
    seconds: list[Read] = []
    for window in windows:
        ours.forget()
        reads = [ours(window.picture), *(peer(window.picture) for peer in peers)]
        known = {word for string in window.strings for word in string.split()}
        wrong = [run for run in ours.runs if not known.issuperset(run["text"].split())]
        doubtful = sum(run["doubtful"] for run in wrong)
        tally.update(runs=len(ours.runs), wrong=len(wrong), caught=doubtful)
        tally.update(doubtful=sum(run["doubtful"] for run in ours.runs))
        tally.update(whole=(Counter(window.strings) & Counter(reads[0].lines)).total())
        if is_verbose:
            odd = [run["text"] + " (?)" * run["doubtful"] for run in ours.runs if run["text"] not in window.strings]
            print(window.picture.name, missed(window.strings, reads[0].lines), odd * (window.kind != "xterm"))
        firsts.append(reads)
        seconds.append(ours(window.changed))
    ours.process.communicate()

    total = sum(len(window.strings) for window in windows)
    print(f"\n| {len(windows)} {title} | {' | '.join(READERS[: len(peers) + 1])} |\n{'|---' * (len(peers) + 2)}|")
    columns = list(zip(*firsts, strict=True))
    lost = [sum(len(missed(w.strings, r.lines)) for w, r in zip(windows, reads, strict=True)) for reads in columns]
    print(f"| Read exactly, of {total} | {' | '.join(f'{1 - count / total:.1%}' for count in lost)} |")

    def times(reads: Any) -> str:
        return f"{statistics.median(r.ms for r in reads):.0f} ({statistics.median(r.cpu_ms for r in reads):.0f})"

    print(f"| First read, ms (CPU) | {' | '.join(map(times, columns))} |")
    print(f"| After one line has changed | {times(seconds)} |{' The same |' * len(peers)}\n")
    for name, own in [("First read", columns[0]), ("After a change", seconds)] if peers else []:
        pairs = list(zip(own, columns[1], strict=True))
        wall = statistics.median(peer.ms / read.ms for read, peer in pairs)
        cpu = statistics.median(peer.cpu_ms / read.cpu_ms for read, peer in pairs)
        print(f"{name}: {wall:.1f} times as fast as RapidOCR, and {cpu:.1f} times by CPU time.")
    print(f"Of {tally['runs']} runs, {tally['doubtful']} were doubtful.", end=" ")
    print(f"{tally['wrong']} held a word that is not there, of which {tally['caught']} were doubtful.")
    if windows[0].kind != "xterm":
        print(f"{tally['whole'] / total:.1%} of the strings were exactly one run.", flush=True)


def overhead(seed: int, folder: Path) -> None:
    """What OCR costs where it has nothing to read. The two settings take turns, so that load falls on both alike."""
    settings = [folder / "on.toml", folder / "off.toml"]
    for path, enabled in zip(settings, ["true", "false"], strict=True):
        path.write_text(f"version = 1\n[ocr]\nenabled = {enabled}\n")
    print("\n| A GTK window with no opaque area, ms | With models | `ocr.enabled = false` |\n|---|---|---|")
    with shown("gtk", seed) as (_, target):
        text = content(seed)
        work = {
            "The client's start (`--version`)": ["--version"],
            "`see`": ["see", target],
            "`find`, with no match": ["find", "--text=nowhere", target],
            "`verify --text`": ["verify", f"--text={text.status}", target],
            "`click` of a checkbox": ["click", f"checkbox:{text.check}", target],
        }
        for name, words in work.items():
            commands = [["env", f"DESKHAND_CONFIG={path}", "deskhand", *words] for path in settings]
            turns = [[timed(command)[0] for command in commands] for _ in range(6 if words[0] == "click" else 16)]
            print(f"| {name} | {' | '.join(f'{statistics.median(own):.1f}' for own in zip(*turns[1:], strict=True))} |")


def memory(seed: int) -> "Future[str]":
    """The minute of rest passes while other things are measured, none of which may call the daemon."""
    deskhand("daemon", "stop")
    pid = deskhand("daemon", "start")["pid"]
    for kind in "tk", "canvas", "xterm":
        with shown(kind, seed) as (_, target):
            deskhand("window", "maximize", target)
            if b'"ocr"' not in timed(["deskhand", "--json", "see", "--ocr", "--timeout=120s", target])[1]:
                raise SystemExit(f"nothing was read from the pixels of {kind}")
    peak = sum(megabytes(process, "VmHWM") for process in family(pid))

    def after_rest() -> str:
        time.sleep(60)
        rest, files = (sum(megabytes(own, field) for own in family(pid)) for field in ("VmRSS", "RssFile"))
        later = f"{rest:.0f} MB a minute later, of which {files:.0f} MB are pages of the program and its libraries"
        return f"\nThe daemon and its worker: {peak:.0f} MB at their peaks, and {later}."

    return ThreadPoolExecutor().submit(after_rest)


def main() -> None:
    parts = ["windows", "xterm", "overhead", "memory"]
    parser = argparse.ArgumentParser(prog="scripts/bench ocr")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=1000, help="of the first window; tune on those below 1000")
    parser.add_argument("--windows", type=int, default=24)
    parser.add_argument("--pictures", type=Path, help="keep the pictures here, and use those that are there")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="list what was misread")
    wishes = parser.parse_args()
    seeds = range(wishes.seed, wishes.seed + wishes.windows)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (wishes.pictures or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        sets = {
            "windows": [(TOOLKITS[seed % 4], seed) for seed in seeds],
            "xterm": [("xterm", seed) for seed in seeds[:4]],
        }
        captured = {part: [capture(*one, folder) for one in sets[part]] for part in wishes.only if part in sets}
        if "overhead" in wishes.only:
            overhead(wishes.seed, Path(scratch))
        resting = memory(wishes.seed) if "memory" in wishes.only else None
        peers = [] if wishes.no_peers or not captured else [rapidocr(), tesseract]
        for part, windows in captured.items():
            for warm_up in peers:
                warm_up(windows[0].picture)
            compare("xterms" if part == "xterm" else part, windows, peers, wishes.verbose)
    if resting:
        print(resting.result())


if __name__ == "__main__":
    main()
