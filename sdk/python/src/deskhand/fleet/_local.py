"""Plays episodes in processes on this machine.

The standard library's pools do not serve: one dead worker breaks the whole pool, and a hung one cannot be ended.
"""

import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait

from ._player import GRACE, Episode
from ._results import EpisodeResult

# It gets the parent's import path before it imports anything of ours or of the caller's.
PROGRAM = f"""
import sys; sys.path[:] = sys.argv[2:]
import os; os.set_inheritable(int(sys.argv[1]), False)
from multiprocessing.connection import Connection
from {__package__}._worker import serve
serve(Connection(int(sys.argv[1])))
"""


class _Worker:
    episode: Episode
    retries: int
    deadline: float

    def __init__(self, policy: bytes, timeout: float) -> None:
        self._timeout = timeout
        self._settings: tuple[bytes, float] | None = (policy, timeout)
        self.connection, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-c", PROGRAM, str(theirs.fileno()), *map(str, sys.path)]
            # In a session of its own, Ctrl-C does not reach it, and so is not taken for a crash.
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], start_new_session=True
            )

    def begin(self, episode: Episode, retries: int) -> None:
        self.episode, self.retries = episode, retries
        # The worker keeps its own time. This is for one that is frozen.
        self.deadline = time.monotonic() + self._timeout + 3 * GRACE
        with suppress(OSError):
            if self._settings:
                self.connection.send(self._settings)
                self._settings = None
            self.connection.send(episode)

    def result(self) -> EpisodeResult:
        with suppress(EOFError, OSError):
            if self.connection.poll():
                result: EpisodeResult = self.connection.recv()
                return result
        is_late = time.monotonic() >= self.deadline - 3 * GRACE
        status = self.end(time.monotonic() + 1)
        if is_late:
            return self.episode.failed(f"The episode took more than {self._timeout:g} s, and its worker was ended.")
        return self.episode.failed(
            f"The worker died {f'of signal {-status}' if status < 0 else f'with status {status}'}."
        )

    def end(self, deadline: float) -> int:
        """Lets it stop its desktop until the deadline, then kills it and whatever the policy has started."""
        self.connection.close()
        if self._process.returncode is None:
            try:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(deadline - time.monotonic())
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(self._process.pid, signal.SIGKILL)
        return self._process.wait()


def play_all(
    episodes: Sequence[Episode],
    policy: bytes,
    *,
    workers: int | None,
    retries: int,
    timeout: float,
    on_retry: Callable[[EpisodeResult], None],
) -> Generator[EpisodeResult, None, None]:
    waiting = deque((episode, retries) for episode in episodes)
    size = workers or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1)
    started: list[_Worker] = []
    idle: list[_Worker] = []
    busy: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < size:
                if not idle:
                    started.append(_Worker(policy, timeout))
                    idle.append(started[-1])
                busy.append(idle.pop())
                busy[-1].begin(*waiting.popleft())
            soonest = min(worker.deadline for worker in busy)
            ready = wait([worker.connection for worker in busy], max(0, soonest - time.monotonic()))
            for worker in [one for one in busy if one.connection in ready or one.deadline <= time.monotonic()]:
                busy.remove(worker)
                result = worker.result()
                if not worker.connection.closed:
                    idle.append(worker)
                if result.error is not None and worker.retries > 0:
                    on_retry(result)
                    waiting.appendleft((worker.episode, worker.retries - 1))
                else:
                    yield result
    finally:
        for worker in started:
            worker.connection.close()
        deadline = time.monotonic() + GRACE
        for worker in started:
            worker.end(deadline)
