"""The table of results, the list of misses, and the verdict."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .score import Miss, Score

REQUIRED_SHARE = 0.99
COLUMNS = ("App or page", "Debian", "Toolkit", "Windows", "Visible", "Found", "Excused", "Missed", "Hidden shown")


@dataclass
class Result:
    name: str
    release: int
    toolkit: str
    scores: list[Score] = field(default_factory=list)
    # What kept a window from being judged.
    errors: list[str] = field(default_factory=list)

    def append_to(self, path: Path) -> None:
        with path.open("a") as file:
            print(json.dumps(asdict(self)), file=file)


def load(path: Path) -> list[Result]:
    entries = map(json.loads, path.read_text().splitlines())
    return [Result(**entry | {"scores": [Score(**score) for score in entry["scores"]]}) for entry in entries]


def totals(scores: list[Score]) -> list[int]:
    rows = [(1, s.visible, s.found, len(s.excused), len(s.missed), len(s.hidden_shown)) for s in scores]
    return [sum(row[column] for row in rows) for column in range(6)]


def table(results: list[Result]) -> list[str]:
    rows: list[tuple[object, ...]] = [COLUMNS, ("---",) * 3 + ("--:",) * 6]
    rows += [(result.name, result.release, result.toolkit, *totals(result.scores)) for result in results]
    rows.append(("**All**", "", "", *totals([score for result in results for score in result.scores])))
    return [f"| {' | '.join(map(str, row))} |" for row in rows]


def by_source(misses: list[Miss]) -> list[str]:
    grouped = defaultdict(list)
    for text, source in misses:
        grouped[source].append(text)
    return [f"`{' '.join(texts)}` in {source}" for source, texts in grouped.items()]


def details(result: Result) -> list[str]:
    lines = [f"- not judged: {error}" for error in result.errors]
    for score in result.scores:
        lines += [f"- {score.window}: missed {line}" for line in by_source(score.missed)]
        lines += [f"- {score.window}: excused {line}" for line in by_source(score.excused)]
        lines += [f"- {score.window}: hidden shown: {line}" for line in score.hidden_shown]
    return ["", f"### {result.name}, Debian {result.release}, {result.toolkit}", "", *lines] if lines else []


def render(results: list[Result]) -> tuple[str, bool]:
    """The report in Markdown, and whether the audit passed."""
    _, visible, found, _, missed, hidden = totals([score for result in results for score in result.scores])
    errors = sum(len(result.errors) for result in results)
    share = found / visible if visible else 0
    passed = share >= REQUIRED_SHARE and not (missed or hidden or errors)
    verdict = (
        f"{'Passed' if passed else 'Failed'}: {share:.2%} found ({REQUIRED_SHARE:.0%} required), "
        f"{missed} missed with no excuse, {hidden} hidden shown, {errors} not judged."
    )
    lines = [*table(results), *(line for result in results for line in details(result)), "", verdict]
    return "\n".join(lines) + "\n", passed
