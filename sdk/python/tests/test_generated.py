"""The generated code against the binary that it was made from."""

import json
import keyword
import os
import subprocess
import typing
from pathlib import Path

import deskhand
from deskhand import async_api, results
from support import BINARY, script

ROOT = Path(__file__).parents[3]
SCHEMA = json.loads(subprocess.check_output([BINARY, "driver", "schema"]))


def test_every_operation_and_error_code_is_there():
    for operation in SCHEMA["operations"]:
        name = operation["name"] + "_" * keyword.iskeyword(operation["name"])
        result = getattr(results, getattr(deskhand.Desktop, name).__annotations__["return"].removeprefix("results."))
        fields = {field.rstrip("_") for field in typing.get_type_hints(result)} - {"raw"}
        assert fields == set(operation["output_schema"]["properties"]), name
        assert not fields & {"success", "effect", "warnings"}, name
        for api in (deskhand, async_api):
            assert getattr(api.Desktop, name).__module__.endswith("operations"), f"{name} is hidden by another method"
    assert {getattr(deskhand, name).code for name in deskhand.errors.__all__} == set(SCHEMA["error_codes"])


def test_a_changed_operation_makes_the_files_stale(tmp_path):
    changed = json.loads(json.dumps(SCHEMA))
    changed["operations"][0]["output_schema"]["properties"]["later"] = {"type": "string"}
    binary = script(tmp_path / "deskhand", f"print({json.dumps(changed)!r})")

    command = [ROOT / "scripts/generate-sdks", "--check"]
    checked = subprocess.run(command, env=os.environ | {"DESKHAND": str(binary)}, capture_output=True, text=True)

    assert checked.returncode == 1 and "deskhand/results.py" in checked.stderr
