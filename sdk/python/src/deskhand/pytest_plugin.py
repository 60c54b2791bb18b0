"""The pytest fixture `desktop`: a new sandbox for each test, and evidence when the test fails."""

import contextlib
import hashlib
import re
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import DeskhandError, Desktop

SESSION = "pytest"
OUTLINE, PICTURE, TRACE = "outline.txt", "screenshot.png", "trace.html"
_DESKTOP = pytest.StashKey[Desktop]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("deskhand").addoption(
        "--deskhand-output",
        default="test-results",
        metavar="FOLDER",
        help="where a failed test's outline, picture and trace go (default: test-results)",
    )


@pytest.fixture
def desktop_options() -> dict[str, Any]:
    """Arguments for `Desktop.sandbox`. Override this fixture to set them."""
    return {}


@pytest.fixture
def desktop(request: pytest.FixtureRequest, desktop_options: dict[str, Any]) -> Iterator[Desktop]:
    """A private desktop with a home of its own, which ends with the test."""
    _remove_evidence(_folder(request.node))
    # The traces of passing tests would pile up in the person's own folder.
    with tempfile.TemporaryDirectory(prefix="deskhand-", ignore_cleanup_errors=True) as state:
        session = desktop_options.get("session") or f"{SESSION}-{Path(state).name}"
        env = {"XDG_STATE_HOME": state, **(desktop_options.get("env") or {})}
        with Desktop.sandbox(**{**desktop_options, "session": session, "env": env}) as own:
            own.session_start(session, record_text=True, record_pictures=True)
            request.node.stash[_DESKTOP] = own
            yield own
            del request.node.stash[_DESKTOP]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """This runs before any fixture is torn down, so the apps are still as the test left them."""
    report: pytest.TestReport = (yield).get_result()
    if report.failed and _DESKTOP in item.stash:
        report.sections.append(("deskhand", _keep_evidence(item.stash[_DESKTOP], _folder(item))))


def _folder(item: pytest.Item) -> Path:
    """The hash tells apart the tests whose ids differ only in what a file name cannot have."""
    name = re.sub(r"[^A-Za-z0-9_]+", "-", item.nodeid).strip("-")[-100:]
    digest = hashlib.sha256(item.nodeid.encode(errors="replace")).hexdigest()[:8]
    return Path(item.config.invocation_params.dir, item.config.getoption("deskhand_output"), f"{name}-{digest}")


def _remove_evidence(folder: Path) -> None:
    """That of an earlier run would mislead."""
    for name in (OUTLINE, PICTURE, TRACE):
        with contextlib.suppress(OSError):
            (folder / name).unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()


def _keep_evidence(desktop: Desktop, folder: Path) -> str:
    """Returns the text for pytest's report. What cannot be kept is named there, and does not hide the failure."""
    outlines: list[str] = []

    def keep_outline(file: Path) -> None:
        outlines.extend(_outlines(desktop))
        file.write_text("\n".join(outlines) + "\n", "utf-8")

    # The trace comes first, so that it has only the test's own calls.
    keepers: dict[str, Callable[[Path], object]] = {
        TRACE: lambda file: desktop.trace_export(out=file),
        PICTURE: lambda file: file.write_bytes(desktop.screenshot()),
        OUTLINE: keep_outline,
    }
    notes = []
    for name, keep in keepers.items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            keep(folder / name)
            notes.append(f"kept {folder / name}")
        except (DeskhandError, OSError) as error:
            notes.append(f"{name} was not kept: {error}")
    return "\n".join(outlines + notes)


def _outlines(desktop: Desktop) -> Iterator[str]:
    windows = desktop.window_list().windows
    if not windows:
        yield "No window is open."
    for window in windows:
        try:
            yield str(desktop.see(window_id=window.id, timeout=10))
        except DeskhandError as error:
            yield f"window {window.id} {window.title!r} was not read: {error}"
