"""A private desktop as a Gymnasium environment. docs/fleets.md is the manual."""

from .._extras import needs_extra

with needs_extra("gym"):
    from . import _examples
    from ._env import DesktopEnv

__all__ = ["DesktopEnv"]

_examples.register()
