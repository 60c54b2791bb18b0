"""The steps of scripts/audit, which runs each on the right release and as the right user."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .catalog import HERE, App, select
from .report import Result, load, render
from .samples import fill_home

APP_TIMEOUT = 300


def run_in_sandbox(app: App, options: argparse.Namespace) -> None:
    """Visits the app in a new process, since libatspi connects to one desktop for good."""
    deskhand = os.environ["DESKHAND"]
    visit = [sys.executable, "-B", "-m", "audit", "visit", f"--release={options.release}", f"--output={options.output}"]
    visit += [f"--app={app.name}", *(app.pages or [app.name])]
    with (
        tempfile.TemporaryDirectory(prefix="home", ignore_cleanup_errors=True) as home,
        (options.output / f"{options.release}-{app.name}.log").open("w") as log,
    ):
        fill_home(Path(home), app)
        runtime = Path(home, ".run")
        runtime.mkdir(mode=0o700)
        environment = os.environ | {
            "HOME": home,
            "XDG_RUNTIME_DIR": str(runtime),
            "DESKHAND_RUNTIME_DIR": str(runtime / "deskhand"),
            "DESKHAND_SANDBOX": "audit",
            "GSETTINGS_BACKEND": "keyfile",
            "PYTHONPATH": str(HERE.parent),
            "SHELL": "/bin/sh",
        }

        def sandbox(*words: str, check: bool = True) -> None:
            command = [deskhand, "sandbox", *words]
            subprocess.run(command, env=environment, cwd=home, stdout=log, stderr=log, timeout=APP_TIMEOUT, check=check)

        try:
            sandbox("start", "--size=1600x1000", "--timeout=60s")
            sandbox("run", "--", *visit)
        except subprocess.SubprocessError:
            failed = Result(app.name, options.release, app.toolkit, errors=[f"see {Path(log.name).name}"])
            failed.append_to(options.output / "results.jsonl")
        finally:
            sandbox("stop", check=False)


def visit(app: App, options: argparse.Namespace) -> None:
    # The other steps run before libatspi, Xlib and Pillow are installed.
    from .visit import Visit

    own = Visit(app, options.release, options.output)
    for result in own.pages(HERE.parent / "bundles") if app.pages else [own.windows()]:
        result.append_to(options.output / "results.jsonl")


def main() -> int:
    parser = argparse.ArgumentParser(prog="audit", description=__doc__)
    parser.add_argument("step", choices=["packages", "run", "visit", "report"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--release", type=int, default=12)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--app")
    options = parser.parse_intermixed_args()
    apps = select(options.names, options.short, options.release)
    if options.step == "packages":
        for package in sorted({package for app in apps for package in app.packages}):
            print(package)
    elif options.step == "run":
        for app in apps:
            began = time.monotonic()
            run_in_sandbox(app, options)
            print(f"Debian {options.release}: {app.name}, {time.monotonic() - began:.0f} s", file=sys.stderr)
    elif options.step == "visit":
        visit(next(app for app in apps if app.name == options.app), options)
    else:
        text, passed = render(load(options.output / "results.jsonl"))
        (options.output / "report.md").write_text(text)
        print(text, end="")
        return 0 if passed else 1
    return 0


sys.exit(main())
