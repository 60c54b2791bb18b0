"""The results file: JSON lines that are only appended. The first names the run, and each other is an episode."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

from ._results import EpisodeResult, Results

FORMAT = "deskhand-fleet"
VERSION = 1
HEADER_START = json.dumps({"format": FORMAT}).encode()[:-1]


class ResultsFileError(Exception):
    """The file is in use, is damaged, or is not this run's. Nothing in it was changed."""


@dataclass
class _Content:
    name: str | None
    """The run's name, or None if the file has no header yet."""
    results: dict[tuple[str, int], EpisodeResult]
    whole: bytes
    """The file without a torn last line."""


class ResultsFile:
    def __init__(self, file: BinaryIO, results: dict[tuple[str, int], EpisodeResult]) -> None:
        self._file = file
        self.results = results

    def append(self, result: EpisodeResult) -> None:
        _write(self._file, asdict(result))


def load(path: str | os.PathLike[str]) -> Results:
    """Reads a results file, also while its run goes on. Each episode is there once, with its latest result."""
    results = _parse(Path(path).read_bytes(), path).results
    return Results(results[key] for key in sorted(results))


@contextmanager
def open_for_run(path: str | os.PathLike[str], name: str) -> Iterator[ResultsFile]:
    # Windows lacks it, and can still import the package to load results.
    import fcntl

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ResultsFileError(f"Another run is writing {path}. Wait for it, or name another file.") from None
        file.seek(0)
        content = _parse(file.read(), path)
        if content.name not in (None, name):
            raise ResultsFileError(
                f"{path} holds the run {content.name!r}, and this one is {name!r}: its name, policy or environments "
                f"differ. Name another file, or pass name={content.name!r} if it is the same run."
            )
        file.truncate(len(content.whole))
        if content.name is None:
            _write(file, {"format": FORMAT, "version": VERSION, "name": name})
        elif not content.whole.endswith(b"\n"):
            file.write(b"\n")
        yield ResultsFile(file, content.results)


def _write(file: BinaryIO, record: dict[str, Any]) -> None:
    file.write(json.dumps(record).encode() + b"\n")
    file.flush()
    os.fsync(file.fileno())


def _parse(data: bytes, path: str | os.PathLike[str]) -> _Content:
    last = data.rpartition(b"\n")[2]
    if _record(last) is None:
        data = data.removesuffix(last)
    lines = [(number, line) for number, line in enumerate(data.split(b"\n"), 1) if line.removeprefix(BOM_UTF8).strip()]
    # A torn header is ours to replace, and the only line of some other file is not.
    if not lines and HEADER_START.startswith(last[: len(HEADER_START)]):
        return _Content(None, {}, b"")
    header = (_record(lines[0][1]) if lines else None) or {}
    if header.get("format") == FORMAT and header.get("version") != VERSION:
        raise ResultsFileError(
            f"{path} has version {header.get('version')}, and this reads {VERSION}. Update deskhand."
        )
    if header.get("format") != FORMAT or not isinstance(header.get("name"), str):
        raise ResultsFileError(f"{path} is not a fleet's results file. Name another file.")
    results = {}
    for number, line in lines[1:]:
        result = _result(_record(line) or {})
        if result is None:
            raise ResultsFileError(f"Line {number} of {path} is damaged. Delete it, and its episode will run again.")
        results[result.task, result.seed] = result
    return _Content(header["name"], results, data)


def _record(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def _result(record: dict[str, Any]) -> EpisodeResult | None:
    match record:
        case {"task": str(), "seed": int()} if _has_outcome(record):
            return EpisodeResult(
                **{part.name: record[part.name] for part in fields(EpisodeResult) if part.name in record}
            )
        case _:
            return None


def _has_outcome(record: dict[str, Any]) -> bool:
    reward, error = record.get("reward"), record.get("error")
    return isinstance(error, str) if reward is None else isinstance(reward, int | float) and error is None
