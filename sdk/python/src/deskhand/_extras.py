"""Imports of the packages that only an extra brings."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Makes a failed import inside it say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"This needs {error.name}, which comes with the extra `{extra}`: pip install 'deskhand[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
