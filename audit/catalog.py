"""The apps, pages and cases to audit, from apps.toml, pages/src and gallery/cases.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from .gallery.cases import FAMILIES, Case, cases_of, is_named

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
    # Only a gallery has these.
    cases: list[Case] = field(default_factory=list)

    @property
    def is_browser(self) -> bool:
        return self.name.removeprefix("gallery-") in TABLE["browsers"]

    def command_line(self) -> list[str]:
        return [word.replace("{home}", str(Path.home())) for word in self.command]


TABLE = tomllib.loads((HERE / "apps.toml").read_text())
COMMON_FILES: dict[str, str] = TABLE["files"]


def galleries(names: list[str], short: bool) -> list[App]:
    cases = {toolkit: cases_of(toolkit) for toolkit in FAMILIES}
    if unknown := [name for name in names if not any(is_named(c, [name]) for own in cases.values() for c in own)]:
        raise SystemExit(f"No such case: {', '.join(unknown)}")
    chosen = []
    for toolkit, own in cases.items():
        entry = TABLE["browsers"].get(toolkit, {}) | TABLE["galleries"][toolkit]
        few = [f"gallery/{toolkit}/{name}" for name in entry.pop("short_cases")]
        if wanted := [case for case in own if is_named(case, names) and (not short or is_named(case, few))]:
            chosen.append(App(f"gallery-{toolkit}", **entry, cases=wanted))
    return chosen


def readings(names: list[str], short: bool) -> list[App]:
    """A name is an app's, a browser's or a page's, and none means all."""
    pages = sorted(path.stem for path in (HERE / "pages/src").iterdir())
    if unknown := set(names) - {*TABLE["apps"], *TABLE["browsers"], *pages}:
        raise SystemExit(f"No such app or page: {', '.join(sorted(unknown))}")
    chosen = [App(name, **entry) for name, entry in TABLE["apps"].items() if not names or name in names]
    for name, entry in TABLE["browsers"].items():
        wanted = pages if not names or name in names else [page for page in pages if page in names]
        if wanted := [page for page in wanted if not short or page in SHORT_PAGES]:
            chosen.append(App(name, **entry, pages=wanted))
    return chosen


def select(names: list[str], short: bool, release: int) -> list[App]:
    """What to run on one release. `reading` and `gallery` name the two halves, and no name means both."""
    names = names or ["reading", "gallery"]
    cases = [name for name in names if name.partition("/")[0] == "gallery"]
    others = [name for name in names if name not in cases]
    chosen = readings([] if "reading" in others else others, short) if others else []
    return [app for app in chosen + galleries(cases, short) if release in (app.short if short else app.releases)]
