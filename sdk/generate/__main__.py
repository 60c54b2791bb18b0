"""Writes the generated files of the SDKs, or with --check fails if any is stale."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import model, python, typescript

ROOT = Path(__file__).resolve().parents[2]
# Each gives the text of its files, by their paths from the root.
EMITTERS: list[Callable[[model.Api], dict[str, str]]] = [python.emit, typescript.emit]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/generate-sdks", description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing")
    parser.add_argument("--binary", required=True, help="the deskhand to ask for its operations")
    options = parser.parse_args()
    api = model.load(json.loads(subprocess.check_output([options.binary, "driver", "schema"])))
    files = {path: text for emit in EMITTERS for path, text in emit(api).items()}
    stale = [
        path for path, text in files.items() if not (ROOT / path).exists() or (ROOT / path).read_text("utf-8") != text
    ]
    if options.check and stale:
        sys.exit("\n  ".join(["These files are stale. Run scripts/generate-sdks.", *stale]))
    for path in stale:
        (ROOT / path).write_text(files[path], "utf-8", newline="\n")
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
