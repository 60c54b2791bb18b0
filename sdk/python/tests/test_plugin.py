"""The pytest plugin, in a pytest of its own."""

import os
from pathlib import Path

import pytest
from support import sandboxes

TESTS = """
import pytest
from deskhand import expect
from support import LONG, eventually, journal, launch_form

@pytest.fixture
def desktop_options():
    return {"size": (900, 700)}

@pytest.fixture
def app(desktop):
    own = launch_form(desktop)
    yield own
    own.app_quit(force=True)

@pytest.mark.parametrize("name", ["a/b", "a:b"])
def test_side_by_side(desktop, app, name, request):
    app.get_by_text("Name").set_value(name)
    meeting = request.config.rootpath
    (meeting / f"{desktop.sandbox_name}.here").touch()
    eventually(lambda: len(list(meeting.glob("*.here"))) == 2)
    assert len(desktop.window_list().windows) == 1 and journal(desktop)[-1] == ("Name", name)
    assert desktop.screen_list().screens[0].bounds.width == 900
    expect(app.get_by_text("Name")).to_have_value("a:b", timeout=LONG if name == "a:b" else 0)
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    return lambda *arguments: pytester.runpytest_subprocess("-p", "deskhand.pytest_plugin", *arguments)


def test_each_test_has_a_desktop_and_a_failure_keeps_evidence(pytester, run):
    pytester.makepyfile(TESTS)

    result = run("-n", "2")

    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*- deskhand -*", '*textfield "Name" = "a/b"*', "kept *trace.html"])
    (folder,) = (pytester.path / "test-results").iterdir()
    assert 'textfield "Name" = "a/b"' in (folder / "outline.txt").read_text()
    assert (folder / "screenshot.png").read_bytes()[:4] == b"\x89PNG"
    assert "set_value" in (folder / "trace.html").read_text()
    assert sandboxes() == []


def test_evidence_that_cannot_be_had_does_not_hide_the_failure(pytester, run):
    pytester.makepyfile("def test_closes(desktop):\n    desktop.close()\n    assert 1 == 2")

    result = run()

    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*assert 1 == 2", "outline.txt was not kept: *closed*"])
