"""The outcome for one window."""

from dataclasses import dataclass, field

# A visible text, and the node or element that it is in.
Miss = tuple[str, str]


@dataclass
class Score:
    window: str
    found: int = 0
    excused: list[Miss] = field(default_factory=list)
    missed: list[Miss] = field(default_factory=list)
    hidden_shown: list[str] = field(default_factory=list)

    @property
    def visible(self) -> int:
        return self.found + len(self.excused) + len(self.missed)
