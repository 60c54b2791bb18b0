"""The Python examples in docs/sdk.md and docs/tutorials.md run, and pass a strict type check."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGES = [Path(__file__).parents[3] / "docs" / name for name in ("sdk.md", "tutorials.md")]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]
MISUSES = [
    "desktop.see().ui_element",
    "desktop.click(nth='2')",
    "desktop.click(buton='left')",
    "desktop.get_by_text('Save').click(on='Open')",
    "expect(desktop).to_be_checked()",
]


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_an_example_runs(number, tmp_path):
    file = tmp_path / "example.py"
    file.write_text(EXAMPLES[number], "utf-8")
    runner = ["-m", "pytest", "-p", "deskhand.pytest_plugin"] if "def test_" in EXAMPLES[number] else []

    subprocess.run([sys.executable, *runner, file], cwd=tmp_path, env=os.environ | {"LANGUAGE": "en"}, check=True)


def test_the_examples_are_well_typed_and_misuses_are_not(tmp_path):
    for number, source in enumerate(EXAMPLES):
        (tmp_path / f"example{number}.py").write_text(source, "utf-8")
    lines = ["from deskhand import Desktop, expect", "desktop = Desktop()", *MISUSES]
    (tmp_path / "misuses.py").write_text("\n".join(lines))

    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "."], cwd=tmp_path, capture_output=True, text=True
    )

    faulted = set(re.findall(r"^(\S+:\d+): error", checked.stdout, re.MULTILINE))
    assert EXAMPLES and faulted == {f"misuses.py:{3 + index}" for index in range(len(MISUSES))}, checked.stdout
