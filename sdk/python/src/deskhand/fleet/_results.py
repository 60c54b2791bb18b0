"""What a run gives."""

from dataclasses import dataclass, field
from statistics import fmean


@dataclass(frozen=True)
class EpisodeResult:
    """How one episode ended. It has a `reward` or an `error`, never both."""

    task: str
    seed: int
    reward: float | None = None
    """The sum of the steps' rewards, or None if every try crashed or hung."""
    terminated: bool = False
    truncated: bool = False
    seconds: float = 0.0
    actions: list[str] = field(default_factory=list, repr=False)
    error: str | None = None
    """Why the last try failed, with its traceback if it has one."""


class Results(list[EpisodeResult]):
    """One result for each episode."""

    @property
    def failed(self) -> list[EpisodeResult]:
        """The episodes that have no reward, since they crashed or hung."""
        return [result for result in self if result.reward is None]

    @property
    def mean_reward(self) -> float | None:
        """The mean over the episodes that finished, or None if none did."""
        rewards = [result.reward for result in self if result.reward is not None]
        return fmean(rewards) if rewards else None

    def __str__(self) -> str:
        failed = len(self.failed)
        text = f"{len(self) - failed} of {len(self)} episodes finished"
        if self.mean_reward is not None:
            text += f", mean reward {self.mean_reward:.3f}"
        return f"{text}; {failed} failed and {'has' if failed == 1 else 'have'} no reward" if failed else text
