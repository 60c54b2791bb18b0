"""The driver: how it starts, ends and fails, and what it leaves behind."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import deskhand
import pytest
from deskhand import Desktop, async_api, expect
from support import BINARY, FORM, LONG, eventually, is_running, journal, launch_form, sandboxes, script

HOUR = 3500


def stand_in(tmp_path, hello, envelope=None):
    """A driver that gives one reply to everything, after lines that this SDK does not know."""
    source = f"""import json, sys
print(json.dumps({hello!r}), flush=True)
for line in sys.stdin:
    id = json.loads(line)["id"]
    print(json.dumps({{"id": id, "progress": 1}}), "[]", "not JSON", sep="\\n")
    print(json.dumps({{"id": id, "envelope": {envelope!r}, "text": "said", "later": 1}}), flush=True)
"""
    return script(tmp_path / "driver", source)


def test_a_missing_or_mismatched_binary_is_explained(tmp_path, monkeypatch):
    old = script(tmp_path / "old", "import sys; sys.exit(\"unrecognized subcommand 'driver'\")")
    cases = [
        (tmp_path / "absent", "is not a program"),
        (old, "too old.*unrecognized subcommand"),
        (stand_in(tmp_path, {"deskhand_driver": 2, "version": "9.0"}), "deskhand 9.0, with version 2.*needs version 1"),
    ]
    for executable, message in cases:
        with pytest.raises(deskhand.DriverError, match=message):
            Desktop(executable=executable)
    monkeypatch.delenv("DESKHAND_BIN")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(deskhand.DriverError, match="nor on PATH"):
        Desktop()


def test_what_a_newer_binary_adds_is_kept(tmp_path):
    hello = {"deskhand_driver": 1, "later": 1}
    data = {"ui_elements": [{"role": "hologram", "glow": 3, "bounds": None}], "mood": "good"}
    with Desktop(executable=stand_in(tmp_path, hello, {"success": True, "data": data, "later": 1})) as desktop:
        seen = desktop.see()
    assert (seen.ui_elements[0].role, seen.ui_elements[0].raw["glow"], str(seen)) == ("hologram", 3, "said")
    assert not hasattr(seen, "mood") and seen.raw["mood"] == "good"

    error = {"code": "TOO_LATE", "message": "m", "hint": "h", "retry_safe": False, "later": 1}
    with (
        Desktop(executable=stand_in(tmp_path, hello, {"success": False, "error": error})) as desktop,
        pytest.raises(deskhand.DeskhandError) as raised,
    ):
        desktop.see()
    assert (raised.value.code, raised.value.hint, raised.value.retry_safe) == ("TOO_LATE", "h", False)


def test_what_only_a_newer_sdk_knows_fails_with_the_version_of_the_binary():
    version = subprocess.check_output([BINARY, "--version"], text=True).split()[1]
    with Desktop() as desktop:
        for op, params in [("later_operation", {}), ("see", {"later_field": True})]:
            with pytest.raises(deskhand.InvalidArgsError, match="later_") as raised:
                desktop.call(op, params)
            assert f"deskhand {version}. If the SDK is newer" in raised.value.hint
        with pytest.raises(deskhand.InvalidArgsError) as raised:
            desktop.call("click", {"on": "Save", "count": "many"})
        assert version not in raised.value.hint


def test_bad_arguments_are_refused_and_leave_nothing(tmp_path):
    with pytest.raises(deskhand.InvalidArgsError, match="1280x800"):
        Desktop.sandbox(size=(1, 1))
    with pytest.raises(deskhand.DeskhandError, match="absent"):
        Desktop.sandbox(home_from=tmp_path / "absent")
    with pytest.raises(deskhand.DesktopUnavailableError, match="No sandbox"):
        Desktop(sandbox="absent")
    assert sandboxes() == []

    with Desktop() as desktop:
        misuses = [
            lambda: desktop.type("\ud800"),
            lambda: desktop.type(b"bytes"),
            lambda: desktop.see(timeout=float("nan")),
            lambda: desktop.see(timeout="2s"),
            lambda: desktop.see(window_titel="x"),
            lambda: desktop.call("no_such_operation"),
            lambda: desktop.home,
            desktop.reset,
        ]
        for misuse in misuses:
            with pytest.raises(deskhand.InvalidArgsError):
                misuse()
    with pytest.raises(deskhand.DriverError, match="closed"):
        desktop.see()


def test_a_sandbox_has_its_own_home_and_ends_with_its_block(tmp_path):
    (tmp_path / "seed.txt").write_text("seed")
    with Desktop.sandbox(size=(900, 700), home_from=tmp_path) as desktop:
        app = launch_form(desktop)
        with Desktop(sandbox=desktop.sandbox_name) as other:
            other.app("form").get_by_text("Agree").click()
        eventually(lambda: journal(desktop) == [("agree", True)])
        assert desktop.screen_list().screens[0].bounds.width == 900

        desktop.reset()
        assert (journal(desktop), (desktop.home / "seed.txt").read_text(), is_running(app.pid)) == ([], "seed", False)
        app = launch_form(desktop)
    assert (sandboxes(), is_running(app.pid), desktop.home.exists()) == ([], False, False)


@pytest.mark.parametrize("forks", [False, True])
def test_a_sandbox_ends_when_its_program_is_killed(forks):
    program = f"""
import os, sys, deskhand, support
desktop = deskhand.Desktop.sandbox()
app = support.launch_form(desktop)
if {forks} and os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
print(app.pid, desktop._connection._process.pid, flush=True)
desktop.sleep(duration={HOUR})
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parent, **pipes) as python:
        app, driver = map(int, python.stdout.readline().split())
        assert len(sandboxes()) == 1
        if not forks:
            # Some supervisors kill a worker's children with it.
            os.kill(driver, signal.SIGKILL)
        python.kill()
        eventually(lambda: sandboxes() == [] and not is_running(app) and not is_running(driver))


def test_a_dead_driver_fails_the_calls_that_wait():
    with Desktop.sandbox() as desktop, ThreadPoolExecutor() as pool:
        waiting = pool.submit(desktop.sleep, duration=HOUR)
        eventually(lambda: desktop._connection._pending)
        assert desktop.window_list().windows == []

        desktop._connection._process.kill()

        error = waiting.exception(LONG)
        assert isinstance(error, deskhand.DriverError) and not error.retry_safe and "signal 9" in error.message
        with pytest.raises(deskhand.DriverError) as raised:
            desktop.see()
        assert raised.value.retry_safe
    eventually(lambda: sandboxes() == [])


def test_an_interrupted_call_is_cancelled(request):
    # A shell's background job starts with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with Desktop.sandbox() as desktop, ThreadPoolExecutor() as pool:
        app = launch_form(desktop)
        pool.submit(lambda: (eventually(lambda: journal(desktop)), os.kill(os.getpid(), signal.SIGINT)))
        with pytest.raises(KeyboardInterrupt):
            app.batch([{"op": "click", "on": "Agree"}, {"op": "sleep", "duration_ms": HOUR * 1000}])

        eventually(lambda: not desktop._connection._pending)
        expect(app.get_by_text("Agree")).to_be_checked(timeout=LONG)


def test_the_async_api_runs_calls_side_by_side_and_cancels_them():
    async def main():
        async with async_api.Desktop.sandbox() as desktop:
            asleep = asyncio.create_task(desktop.sleep(duration=HOUR))
            app = await desktop.launch(*FORM, timeout=LONG)
            finished = async_api.expect(app).to_contain_text("Finished", timeout=LONG)
            await asyncio.gather(finished, app.get_by_role("button", name="Start").click())
            assert journal(desktop) == [("clicked", "Start")]
            with pytest.raises(async_api.ElementNotFoundError):
                await app.get_by_text("Nowhere").click(wait_for=0)

            asleep.cancel()
            await asyncio.to_thread(eventually, lambda: not desktop._connection._pending)
        assert sandboxes() == []

    asyncio.run(main())


def test_an_agents_call_is_held_to_the_policy(tmp_path):
    with Desktop.sandbox() as desktop:
        with pytest.raises(deskhand.PolicyDeniedError):
            desktop.call("app_launch", {"name": "touch", "args": [tmp_path / "ran"]}, agent=True)
        assert not (tmp_path / "ran").exists()


def test_a_recorded_command_runs_and_cannot_read_the_requests(tmp_path):
    with Desktop.sandbox() as desktop:
        command = ["sh", "-c", 'cat; echo "$DISPLAY" > "$0"', tmp_path / "ran"]
        recording = desktop.capture_action(command, screen=0, out=tmp_path / "frames")
        assert (recording.exit_status, (tmp_path / "ran").read_text().strip()) == (0, desktop.env["DISPLAY"])


def test_a_command_that_hangs_does_not_keep_the_sandbox(tmp_path):
    pid = tmp_path / "pid"
    with ThreadPoolExecutor() as pool, Desktop.sandbox() as desktop:
        command = ["sh", "-c", f'echo $$ > "$0"; exec sleep {HOUR}', pid]
        recording = pool.submit(desktop.capture_action, command, screen=0, out=tmp_path / "frames")
        eventually(lambda: pid.exists() and pid.read_text())
        try:
            desktop.close()
            assert sandboxes() == [] and isinstance(recording.exception(LONG), deskhand.DriverError)
        finally:
            os.kill(int(pid.read_text()), signal.SIGKILL)


def test_a_sandbox_on_another_host(tmp_path):
    with tempfile.TemporaryDirectory(prefix="dh") as runtime:
        there = {"DESKHAND_RUNTIME_DIR": runtime}
        # It stands for ssh, and runs the remote end here with a runtime folder of its own.
        source = f"import os, sys\nos.execve({BINARY!r}, sys.argv[-4:], os.environ | {json.dumps(there)})"
        env = {"DESKHAND_SSH": str(script(tmp_path / "ssh", source))}
        with Desktop.sandbox(host="user@127.0.0.1", env=env) as desktop:
            app = launch_form(desktop)
            app.get_by_text("Agree").click()
            eventually(lambda: journal(desktop) == [("agree", True)])
            assert app.screenshot()[:4] == b"\x89PNG"
            assert (sandboxes(), sandboxes(there)) == ([], [desktop.sandbox_name])
        assert sandboxes(there) == []

    refusing = script(tmp_path / "ssh", "import sys; print('Connection refused', file=sys.stderr); sys.exit(255)")
    with pytest.raises(deskhand.DesktopUnavailableError, match="refused"):
        Desktop(host="127.0.0.1", env={"DESKHAND_SSH": str(refusing)})
