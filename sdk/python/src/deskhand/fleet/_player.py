"""Plays episodes, one at a time, in the main thread of a worker: a local process or a Ray actor."""

import faulthandler
import json
import math
import pickle
import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._results import EpisodeResult

if TYPE_CHECKING:
    import gymnasium

# How long a worker may take to stop its desktop, or to notice that its time is up, in seconds.
GRACE = 20.0
STDERR = 2


@dataclass(frozen=True)
class Episode:
    task: str
    seed: int
    make_env: bytes
    """Pickled, like the policy, so that a worker which cannot load it fails the episode with a traceback."""

    def failed(self, error: str) -> EpisodeResult:
        return EpisodeResult(self.task, self.seed, error=error)


class EpisodeError(Exception):
    """A try has failed. It holds only text, since the cause may not survive pickling."""


class Stop(BaseException):
    """The run is over. A policy's `except Exception` does not catch it."""


class EpisodeTimeout(BaseException):
    """The episode's time is up. A policy's `except Exception` does not catch it."""


class Player:
    """Keeps its environment, and so its desktop, for as long as the episodes are of one task and none fails."""

    def __init__(self, policy: bytes, timeout: float) -> None:
        self._pickled_policy, self._timeout = policy, timeout
        self._policy: Any = None
        self._task: str | None = None
        self._env: gymnasium.Env[Any, Any] | None = None

    def play(self, episode: Episode) -> EpisodeResult:
        try:
            with _time_limit(self._timeout):
                return self._play(episode)
        except Stop:
            raise
        except BaseException as error:
            report = f"{type(error).__name__}: {error}\n\n{traceback.format_exc().rstrip()}"
        self.close()
        raise EpisodeError(report)

    def close(self) -> None:
        env, self._env = self._env, None
        if env is not None:
            with suppress(Exception, EpisodeTimeout), _time_limit(GRACE):
                env.close()

    def _play(self, episode: Episode) -> EpisodeResult:
        began = time.monotonic()
        if self._env is not None and self._task != episode.task:
            self._env.close()
            self._env = None
        if self._env is None:
            self._env, self._task = pickle.loads(episode.make_env)(), episode.task
        if self._policy is None:
            self._policy = pickle.loads(self._pickled_policy)
        policy = self._policy() if isinstance(self._policy, type) else self._policy

        observation, _ = self._env.reset(seed=episode.seed)
        total, terminated, truncated, actions = 0.0, False, False, []
        while not (terminated or truncated):
            action = policy(observation)
            if action is None:
                break
            actions.append(str(action) if isinstance(action, str) else json.dumps(action, default=repr))
            observation, reward, terminated, truncated, _ = self._env.step(action)
            total += float(reward)
        if not math.isfinite(total):
            raise ValueError(f"The episode's reward is {total}.")
        seconds = round(time.monotonic() - began, 3)
        return EpisodeResult(episode.task, episode.seed, total, bool(terminated), bool(truncated), seconds, actions)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raises EpisodeTimeout when the time is up. If that does not help, as in native code, it ends the process."""
    timeout = EpisodeTimeout(f"The episode took more than {seconds:g} s.")
    expired = False

    def expire(*_: object) -> None:
        nonlocal expired
        expired = True
        raise timeout

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    faulthandler.dump_traceback_later(seconds + GRACE, exit=True, file=STDERR)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()
        signal.signal(signal.SIGALRM, previous)
    # A policy with a bare `except` may have taken the timeout for a reason to give up, which would score as a zero.
    if expired:
        raise timeout
