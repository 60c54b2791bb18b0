"""Plays episodes on a Ray cluster. Ray places the actors, restarts them and retries their episodes.

Almost any call of Ray's starts a new cluster if the process has joined none, and a new cluster contacts the cloud
providers' metadata addresses. So nothing here runs outside `joined`.
"""

import os
import re
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from .._extras import needs_extra
from ._player import Episode, EpisodeError, Player
from ._results import EpisodeResult

with needs_extra("ray"):
    import ray
    from ray.exceptions import ActorUnavailableError, RayError, RayTaskError


@contextmanager
def joined(address: str | None) -> Iterator[None]:
    """Uses the cluster that the caller has joined or, for as long as the run takes, the one at the address."""
    if ray.is_initialized():
        if address not in (None, "auto"):
            raise ValueError(f"This process has joined a Ray cluster already. Leave out ray={address!r} to use that.")
        yield
        return
    if address is None:
        raise ValueError("This process has joined no Ray cluster. Call ray.init() first, or pass ray='HOST:PORT'.")
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    # For some other addresses, such as "local", Ray would start a cluster.
    if not re.fullmatch(r"auto|(ray://)?[^/\s]+:\d+", address):
        raise ValueError(f"{address!r} names no running Ray cluster. Give 'auto', 'HOST:PORT' or 'ray://HOST:PORT'.")
    ray.init(address=address)
    try:
        yield
    finally:
        ray.shutdown()


def play_all(
    episodes: Sequence[Episode],
    policy: bytes,
    *,
    workers: int | None,
    retries: int,
    timeout: float,
    options: Mapping[str, Any],
) -> Generator[EpisodeResult, None, None]:
    options = {"num_cpus": 1, **options, "max_restarts": -1}
    actor_class: Any = ray.remote(**options)(Player)
    size = workers or max(1, int(ray.cluster_resources().get("CPU", 0) / (options["num_cpus"] or 1)))
    waiting = deque(episodes)
    # What each actor is doing: an episode, or with None, stopping its desktop.
    calls: dict[Any, tuple[Any, Episode | None]] = {}
    moved: set[Episode] = set()

    def employ(actor: Any) -> None:
        if waiting:
            episode = waiting.popleft()
            play = actor.play.options(max_task_retries=retries, retry_exceptions=[EpisodeError])
            calls[play.remote(episode)] = actor, episode
        else:
            # Its place is given up at once, since an actor from a lost node may be waiting for one.
            calls[actor.close.remote()] = actor, None

    try:
        while waiting or calls:
            while waiting and len(calls) < size:
                employ(actor_class.remote(policy, timeout))
            [call], _ = ray.wait(list(calls))
            actor, episode = calls[call]
            outcome = _outcome(call)
            del calls[call]
            if isinstance(outcome, EpisodeResult):
                employ(actor)
                yield outcome
                continue
            # It has no desktop now, and may be dead for good.
            ray.kill(actor)
            if episode is None:
                continue
            # Ray 2.61 spends a call's retries on an actor whose node it does not yet know to be lost.
            if isinstance(outcome, ActorUnavailableError) and retries > 0 and episode not in moved:
                moved.add(episode)
                waiting.appendleft(episode)
            elif isinstance(outcome, RayTaskError):
                yield episode.failed(str(outcome.cause))
            else:
                yield episode.failed(f"The worker died, hung or was lost with its node.\n\n{outcome}")
    finally:
        if ray.is_initialized():
            for actor, _ in calls.values():
                ray.kill(actor)


def _outcome(call: Any) -> object:
    try:
        return ray.get(call)
    except RayError as error:
        return error
