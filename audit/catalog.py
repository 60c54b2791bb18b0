"""The apps and pages to audit, from apps.toml and pages/src."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
SHORT_PAGES = ("bootstrap", "mui-dialog", "quill")


@dataclass(frozen=True)
class App:
    name: str
    toolkit: str
    releases: list[int]
    packages: list[str]
    command: list[str]
    title: str = ""
    prepare: list[str] = field(default_factory=list)
    scenes: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    short: list[int] = field(default_factory=list)
    # Only a browser has these.
    pages: list[str] = field(default_factory=list)


TABLE = tomllib.loads((HERE / "apps.toml").read_text())
COMMON_FILES: dict[str, str] = TABLE["files"]


def select(names: list[str], short: bool, release: int) -> list[App]:
    """What to run on one release. A name is an app's, a browser's or a page's, and none means all."""
    pages = sorted(path.stem for path in (HERE / "pages/src").iterdir())
    if unknown := set(names) - {*TABLE["apps"], *TABLE["browsers"], *pages}:
        raise SystemExit(f"No such app or page: {', '.join(sorted(unknown))}")
    chosen = [App(name, **entry) for name, entry in TABLE["apps"].items() if not names or name in names]
    for name, entry in TABLE["browsers"].items():
        wanted = pages if not names or name in names else [page for page in pages if page in names]
        if wanted := [page for page in wanted if not short or page in SHORT_PAGES]:
            chosen.append(App(name, **entry, pages=wanted))
    return [app for app in chosen if release in (app.short if short else app.releases)]
