"""The steps of scripts/audit, which runs each on the right release and as the right user."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from deskhand import DeskhandError, Desktop

from .catalog import HERE, App, select
from .gallery import report as gallery_report
from .report import Result, load, render
from .samples import fill_home

APP_TIMEOUT = 300
CASE_TIMEOUT = 60


def run_in_sandbox(app: App, options: argparse.Namespace) -> None:
    """Visits the app in a new process, since libatspi connects to one desktop for good."""
    visit = [sys.executable, "-B", "-m", "audit", "visit", f"--release={options.release}", f"--output={options.output}"]
    visit += [f"--app={app.name}", *([case.name for case in app.cases] or app.pages or [app.name])]
    timeout = APP_TIMEOUT + CASE_TIMEOUT * len(app.cases)
    with (options.output / f"{options.release}-{app.name}.log").open("w") as log:
        try:
            with Desktop.sandbox(size=(1600, 1000)) as desktop:
                fill_home(desktop.home, app)
                # What runs under `sandbox run` ends with the sandbox, and so do the apps that it starts.
                command = [desktop.executable, f"--sandbox={desktop.sandbox_name}", "sandbox", "run", "--", *visit]
                subprocess.run(command, cwd=desktop.home, stdout=log, stderr=log, timeout=timeout, check=True)
        except (subprocess.SubprocessError, DeskhandError) as failure:
            print(failure, file=log)
            reason = f"see {Path(log.name).name}"
            if app.cases:
                finding = gallery_report.Finding(app.name, options.release, app.toolkit, reason=reason)
                finding.append_to(options.output / "gallery.jsonl")
            else:
                Result(app.name, options.release, app.toolkit, errors=[reason]).append_to(
                    options.output / "results.jsonl"
                )


def visit(app: App, options: argparse.Namespace) -> None:
    # The other steps run before libatspi, Xlib and Pillow are installed.
    from .gallery.trial import Trial
    from .visit import Visit

    if app.cases:
        for finding in Trial(app, options.release, options.output).findings():
            finding.append_to(options.output / "gallery.jsonl")
        return
    own = Visit(app, options.release, options.output)
    for result in own.pages(HERE.parent / "bundles") if app.pages else [own.windows()]:
        result.append_to(options.output / "results.jsonl")


def report(output: Path) -> bool:
    parts = {}
    if (results := output / "results.jsonl").exists():
        parts["Reading"] = render(sorted(load(results), key=lambda result: result.release))
    if (findings := output / "gallery.jsonl").exists():
        by_release = sorted(gallery_report.load(findings), key=lambda finding: finding.release)
        parts["Acting"] = gallery_report.render(by_release)
    text = "\n".join(f"## {title}\n\n{body}" for title, (body, _) in parts.items())
    (output / "report.md").write_text(text)
    print(text, end="")
    return bool(parts) and all(passed for _, passed in parts.values())


def main() -> int:
    parser = argparse.ArgumentParser(prog="audit", description=__doc__)
    parser.add_argument("step", choices=["packages", "run", "visit", "report"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--release", type=int, default=12)
    parser.add_argument(
        "--half", type=int, choices=[0, 1], default=0, help="`run` takes every other app, from this one"
    )
    parser.add_argument("--output", type=Path)
    parser.add_argument("--app")
    options = parser.parse_intermixed_args()
    apps = select(options.names, options.short, options.release)
    if options.step == "packages":
        for package in sorted({package for app in apps for package in app.packages}):
            print(package)
    elif options.step == "run":
        for app in apps[options.half :: 2]:
            began = time.monotonic()
            run_in_sandbox(app, options)
            print(f"Debian {options.release}: {app.name}, {time.monotonic() - began:.0f} s", file=sys.stderr)
    elif options.step == "visit":
        visit(next(app for app in apps if app.name == options.app), options)
    else:
        return 0 if report(options.output) else 1
    return 0


sys.exit(main())
