"""Sessions that are exported and replayed, judged by the app's journal."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from deskhand import Desktop
from support import BINARY, FORM, LONG, eventually, journal

ROOT = Path(__file__).parents[3]
HOSTILE = "Say \"hi\"); import os; os._exit(0) # ''' {0} \\N{x}"
INPUTS = {"name": "Zoë = O'Neil", "pin": "hunter2"}
DONE = [("Name", INPUTS["name"]), ("Pin", "hunter2"), ("agree", True), ("clicked", "Delete Bob")]
DONE += [("clicked", HOSTILE), ("clicked", "Ask"), ("answered",)]


def outcome(desktop):
    """The journal, with only the last of the values that a field has had while it was typed into."""
    return list({event[0] if event[0] in ("Name", "Pin") else event: event for event in journal(desktop)}.values())


def install(home, *arguments):
    """Puts the form where a session launches it from, so that a replay can find another version there."""
    words = json.dumps([FORM[0], *map(str, FORM[1]), *arguments])
    (home / "form").write_text(f"#!{FORM[0]}\nimport os\nos.execv({FORM[0]!r}, {words})\n")
    (home / "form").chmod(0o755)


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    install(folder, HOSTILE)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        with Desktop.sandbox(size=(1600, 1000), session=folder.name, env={"XDG_STATE_HOME": str(folder)}) as desktop:
            window = desktop.app_launch("./form", wait_ready=True, timeout=LONG).window
            rows = desktop.see(window_id=window.id).ui_elements
            name, pin, hostile = (next(row.id for row in rows if row.name == own) for own in ("Name", "Pin", HOSTILE))
            desktop.type(INPUTS["name"], on=name)
            desktop.type(INPUTS["pin"], on=pin)
            box = desktop.get("checkbox:Agree", property="bounds").raw["value"]
            desktop.click(at=(box["x"] + 10, box["y"] + box["height"] // 2))
            desktop.click([row.id for row in rows if row.name == "Delete"][1])
            steps = [{"op": "click", "on": hostile}, {"op": "click", "on": "Ask"}, {"op": "sleep", "duration_ms": 50}]
            desktop.batch([*steps, {"op": "dialog_click", "label": "Proceed", "wait_for_ms": LONG * 1000}])
            eventually(lambda: outcome(desktop) == DONE)
            for format, out in (("batch", "form.json"), ("python", "test_form.py")):
                replay = desktop.trace_export(format=format, out=out).replay
                assert ([own.name for own in replay.inputs], replay.notes) == (list(INPUTS), [])
    return folder


def run(desktop, exports, format, inputs, *form_arguments):
    install(desktop.home, *form_arguments)
    env = os.environ | desktop.env | {f"DESKHAND_INPUT_{name.upper()}": text for name, text in inputs.items()}
    batch = [BINARY, "batch", *(f"--input={name}={text}" for name, text in inputs.items())]
    command = batch if format == "batch" else [sys.executable, exports / "test_form.py"]
    steps = (exports / "form.json").read_text()
    return subprocess.run(command, input=steps, env=env, cwd=desktop.home, capture_output=True, text=True)


@pytest.mark.parametrize("format", ["batch", "python"])
def test_a_session_replays_on_another_screen(exports, format):
    with Desktop.sandbox(size=(1024, 768)) as desktop:
        refused = run(desktop, exports, format, {"name": "Ada"}, HOSTILE)
        assert refused.returncode != 0 and "pin" in refused.stderr.lower() and not desktop.window_list().windows

        ran = run(desktop, exports, format, INPUTS, "An added button", HOSTILE)

        assert ran.returncode == 0, ran.stdout + ran.stderr
        eventually(lambda: outcome(desktop) == DONE)
    for file in exports.rglob("*.*"):
        assert not any(text in file.read_text() for text in INPUTS.values()), file


@pytest.mark.parametrize("format", ["batch", "python"])
def test_a_replay_stops_where_the_app_has_changed(exports, format):
    with Desktop.sandbox() as desktop:
        ran = run(desktop, exports, format, INPUTS, HOSTILE.replace("Say", "Shout"))

        assert ran.returncode == 1 and "ELEMENT_NOT_FOUND" in ran.stderr and "Shout" in ran.stderr, ran.stderr
        eventually(lambda: outcome(desktop) == DONE[:4])


def every_step():
    """A record of each step with all its parameters, as an earlier release stored them."""
    samples = {"flag": True, "integer": "2", "duration": "1.5s", "strings": [HOSTILE, "a"], "files": ["a", "b"]}
    samples |= {"numbers": "1,2", "place": "1,2"}
    for operation in json.loads(subprocess.check_output([BINARY, "driver", "schema"]))["operations"]:
        properties = operation["input_schema"]["properties"]
        params = {
            name: properties[name].get("enum", [samples.get(about["kind"], HOSTILE)])[0]
            for name, about in operation["params"].items()
            if name not in ("describe", "root", "window_bounds", "stable_samples")
        }
        if (operation["is_action"] or operation["name"] == "verify") and "notification" not in operation["name"]:
            for left_out in ("at", "on") if "at" in params else ("",):
                own = {name: value for name, value in params.items() if name != left_out}
                yield {"version": 1, "op": operation["name"], "success": True, "params": own, "app": "class"}


def test_exports_pass_ruff_and_mypy(exports, tmp_path):
    traces = tmp_path / "deskhand/traces"
    shutil.copytree(ROOT / "crates/deskhand/tests/compat/v1/state/traces", traces)
    (traces / "all").mkdir()
    (traces / "all/trace.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in every_step()))
    for session in ("sample", "all"):
        command = [BINARY, "trace", "export", session, "--format=python", f"--out=test_{session}.py"]
        subprocess.run(command, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}, cwd=tmp_path, check=True)
    shutil.copy(exports / "test_form.py", tmp_path)

    env = os.environ | {"MYPYPATH": str(ROOT / "sdk/python/src")}
    for check in (["ruff", "check", "--isolated"], ["ruff", "format", "--isolated", "--diff"], ["mypy", "--strict"]):
        files = [file.name for file in tmp_path.glob("*.py") if "format" not in check or file.stem != "test_all"]
        command = [sys.executable, "-m", *check, *files]
        checked = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout + checked.stderr
