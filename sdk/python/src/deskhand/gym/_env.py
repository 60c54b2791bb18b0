"""The environment: the life of its desktop, and the course of an episode."""

import inspect
import math
import numbers
import os
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from .. import Desktop
from . import _agent
from ._spaces import MAX_LENGTH, Batches, Unicode

Observation = dict[str, Any]
CUT = "\n(The rest is cut.)"


class DesktopEnv(gymnasium.Env[Observation, str]):
    """A sandbox with a private home, which starts at the first `reset` and stops at `close`.

    An action is a batch as JSON text, and may do only what an MCP client may. An observation has the `task`, the `text`
    of the last action's result and of the window, and an `image` of the screen.

    Args:
        setup: Prepares the fresh desktop of each episode. If it returns text, that is the task. If it has a parameter
            `rng` or `options`, it gets the seeded generator or the options of `reset`.
        reward: Judges the desktop after each step. It returns a number, where 1 or more ends the episode, or a pair of
            a number and whether the episode has ended.
        max_steps: After so many steps the episode is truncated. None sets no limit.
        step_timeout: The seconds after which a batch is stopped.
        image: Whether observations have a picture.
        size: The screen's width and height.
        home_from: A folder that each episode's home is a copy of.
        render_mode: What `render` gives: "rgb_array" for the screen, or "ansi" for the last observation's text.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 2}

    def __init__(
        self,
        setup: Callable[..., object],
        reward: Callable[[Desktop], float | tuple[float, bool]],
        *,
        max_steps: int | None = 30,
        step_timeout: float = 60,
        image: bool = True,
        size: tuple[int, int] = (1280, 800),
        home_from: str | os.PathLike[str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if not callable(setup) or not callable(reward):
            raise TypeError("setup and reward must be functions that take the Desktop.")
        if max_steps is not None and max_steps < 1:
            raise ValueError(f"max_steps must be at least 1, or None, not {max_steps}.")
        if not 0 < step_timeout < math.inf:
            raise ValueError(f"step_timeout must be a number of seconds above 0, not {step_timeout}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'rgb_array', 'ansi' or None, not {render_mode!r}.")
        self._setup, self._reward = setup, reward
        self._max_steps, self._step_timeout, self._has_image = max_steps, step_timeout, image
        self._size, self._home_from, self.render_mode = size, home_from, render_mode
        self._desktop: Desktop | None = None
        self._steps: int | None = None
        self._task = self._text = ""

        width, height = size
        parts: dict[str, spaces.Space[Any]] = {"task": Unicode(), "text": Unicode()}
        if image:
            parts["image"] = spaces.Box(0, 255, (height, width, 3), np.uint8)
        self.observation_space = spaces.Dict(parts)
        self.action_space = Batches()

        def make(**changes: Any) -> DesktopEnv:
            given = {"max_steps": max_steps, "step_timeout": step_timeout, "image": image, "size": size}
            return DesktopEnv(setup, reward, **{**given, "home_from": home_from, **changes})

        # Only a spec can tell Gymnasium that equal seeds give unequal observations: ids differ, and carets blink.
        self.spec = EnvSpec("deskhand/Desktop-v0", make, nondeterministic=True, kwargs={"render_mode": render_mode})

    @property
    def desktop(self) -> Desktop:
        """The running desktop, as `setup` and `reward` get it."""
        if self._desktop is None:
            raise ResetNeeded("There is no desktop yet. Call reset() first.")
        return self._desktop

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._steps = None
        try:
            if self._desktop is None:
                self._desktop = Desktop.sandbox(size=self._size, home_from=self._home_from)
            else:
                self._desktop.reset()
            offered = {"rng": self.np_random, "options": options or {}}
            wanted = inspect.signature(self._setup).parameters
            task = self._setup(self._desktop, **{name: value for name, value in offered.items() if name in wanted})
            self._task = _clipped(task) if isinstance(task, str) else ""
            observation = self._observe(None)
        except BaseException:
            self.close()
            raise
        self._steps = 0
        return observation, {}

    def step(self, action: str) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A malformed or failed action is told in the observation. It raises only if the desktop or `reward` fails."""
        if self._steps is None:
            raise ResetNeeded("No episode has begun. Call reset() first.")
        result, error = _agent.act(self.desktop, action, self._step_timeout)
        observation = self._observe(result)
        reward, terminated = _verdict(self._reward(self.desktop))
        self._steps += 1
        truncated = not terminated and self._max_steps is not None and self._steps >= self._max_steps
        return observation, reward, terminated, truncated, {"error": error}

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return _agent.picture(self.desktop, self._size)
        return self._text if self.render_mode == "ansi" else None

    def close(self) -> None:
        desktop, self._desktop, self._steps = self._desktop, None, None
        if desktop is not None:
            desktop.close()

    def _observe(self, result: str | None) -> Observation:
        window = _agent.read(self.desktop, is_first=result is None)
        self._text = _clipped(window if result is None else f"{result}\n\n{window}")
        observation: Observation = {"task": self._task, "text": self._text}
        if self._has_image:
            observation["image"] = _agent.picture(self.desktop, self._size)
        return observation


def _clipped(text: str) -> str:
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - len(CUT)] + CUT


def _verdict(given: object) -> tuple[float, bool]:
    value, ended = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if not isinstance(value, numbers.Real | np.bool_) or not math.isfinite(value):
        raise TypeError(f"reward must return a finite number, or a pair of one and a bool, not {given!r}.")
    return float(value), float(value) >= 1 if ended is None else bool(ended)
