"""The one call: it checks its arguments, leaves out what the results file has, and shows the progress."""

import operator
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from typing import Any

from .._extras import needs_extra
from . import _local
from ._naming import run_name, short_name
from ._player import Episode
from ._results import EpisodeResult, Results
from ._results_file import open_for_run

Env = str | Callable[[], Any]
"""A Gymnasium id, or a function that makes an environment."""

# The system's timers take no more.
MAX_TIMEOUT = 1_000_000


def run(
    env: Env | Iterable[Env] | Mapping[str, Env],
    policy: Callable[..., Any],
    episodes: int | Iterable[int],
    *,
    results: str | os.PathLike[str] | None = None,
    name: str | None = None,
    workers: int | None = None,
    retries: int = 2,
    timeout: float = 600,
    progress: bool = True,
    ray: bool | str | None = None,
    ray_options: Mapping[str, Any] | None = None,
) -> Results:
    """Plays episodes side by side, and returns one result for each, in the order of the tasks and their seeds.

    Args:
        env: A Gymnasium id or a function that makes an environment; or several, in a list or by their tasks' names.
        policy: Takes an observation and returns an action, or None to give up. Of a class, each episode gets a new
            instance.
        episodes: How many to play of each task, with the seeds from 0; or the seeds.
        results: A file that keeps each result as it comes. The episodes that have a reward there are not played again.
        name: What the file knows the run by. The default is made from the policy and the environments.
        workers: How many desktops to use. The default is one for each CPU.
        retries: How often to play a crashed or hung episode again before it is reported as failed.
        timeout: The seconds after which an episode counts as hung.
        progress: Whether to show a progress bar on standard error.
        ray: The address of a cluster to join; True to insist on the one that this process has joined; or False for
            local processes. The default is Ray if this process has joined a cluster.
        ray_options: Options for each actor, such as {"num_cpus": 0.25}.
    """
    with needs_extra("gym"):
        import cloudpickle  # type: ignore[import-untyped]
        from tqdm.auto import tqdm

    tasks, seeds = _tasks(env), _seeds(episodes)
    if not callable(policy):
        raise TypeError(f"policy must be a function or a class, not {policy!r}.")
    if workers is not None and operator.index(workers) < 1:
        raise ValueError(f"workers must be at least 1, not {workers}.")
    if operator.index(retries) < 0:
        raise ValueError(f"retries must be at least 0, not {retries}.")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise ValueError(f"timeout must be more than 0 and at most {MAX_TIMEOUT} seconds, not {timeout}.")
    pickled_policy = cloudpickle.dumps(policy)
    makers = {task: cloudpickle.dumps(_maker(one)) for task, one in tasks.items()}
    keys = [(task, seed) for task in tasks for seed in seeds]
    if ray is None:
        ray = "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())

    def report(what: str, result: EpisodeResult) -> None:
        reason = (result.error or "").partition("\n")[0]
        tqdm.write(f"{result.task}, seed {result.seed}, {what}: {reason}", file=sys.stderr)

    with ExitStack() as stack:
        if ray is not False:
            from . import _ray

            stack.enter_context(_ray.joined(None if ray is True else ray))
        file = None
        if results is not None:
            file = stack.enter_context(open_for_run(results, run_name(tasks, policy) if name is None else str(name)))
        known = {key: result for key, result in (file.results if file else {}).items() if result.error is None}
        todo = [Episode(task, seed, makers[task]) for task, seed in keys if (task, seed) not in known]
        limits: dict[str, Any] = {"workers": workers, "retries": retries, "timeout": timeout}
        if ray is False:
            played = _local.play_all(todo, pickled_policy, **limits, on_retry=lambda one: report("is retried", one))
        else:
            played = _ray.play_all(todo, pickled_policy, **limits, options=ray_options or {})
        bar = tqdm(total=len(keys), initial=len(keys) - len(todo), unit="episode", disable=not progress)
        stack.enter_context(bar)
        failed = 0
        for result in stack.enter_context(closing(played)):
            known[result.task, result.seed] = result
            if file:
                file.append(result)
            if result.error is not None:
                failed += 1
                report("failed", result)
                bar.set_postfix(failed=failed, refresh=False)
            bar.update()
    return Results(known[key] for key in keys)


def _tasks(env: Env | Iterable[Env] | Mapping[str, Env]) -> dict[str, Env]:
    if isinstance(env, Mapping):
        return {str(task): one for task, one in env.items()}
    envs = list(env) if isinstance(env, Iterable) and not isinstance(env, str) else [env]
    names = [short_name(one) for one in envs]
    if repeated := _repeated(names):
        raise ValueError(f"Several environments are called {repeated[0]}. Name them in a dict.")
    return dict(zip(names, envs, strict=True))


def _maker(env: Env) -> Callable[[], Any]:
    if isinstance(env, str):
        with needs_extra("gym"):
            import gymnasium

        # This registers the examples. The spec travels, since a worker does not know what the caller has registered.
        from .. import gym  # noqa: F401

        return gymnasium.spec(env).make
    if not callable(env):
        raise TypeError(
            f"Each worker makes its own environment, so give an id or a function that makes one, not {env}."
        )
    return env


def _seeds(episodes: int | Iterable[int]) -> list[int]:
    if not isinstance(episodes, Iterable):
        if episodes < 0:
            raise ValueError(f"episodes must be at least 0, not {episodes}.")
        return list(range(episodes))
    seeds = [operator.index(seed) for seed in episodes]
    if any(seed < 0 for seed in seeds):
        raise ValueError(f"A seed must be at least 0, not {min(seeds)}.")
    if repeated := _repeated(map(str, seeds)):
        raise ValueError(f"The seed {repeated[0]} is given twice.")
    return seeds


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
