"""Converts Python's values to parameters, and replies to results or exceptions."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from . import errors
from ._model import Json, Result

StrPath = str | os.PathLike[str]
ResultT = TypeVar("ResultT", bound=Result)

__tracebackhide__ = True


def milliseconds(seconds: float | None) -> int | None:
    if seconds is None:
        return None
    if not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
        raise errors.InvalidArgsError(f"{seconds!r} is not a length of time.", "Give seconds, as in 2 or 0.5.")
    return round(seconds * 1000)


def absolute(paths: Any) -> Any:
    """The driver stays in the folder where it started, and this process may have moved since."""
    if isinstance(paths, list | tuple):
        return [absolute(path) for path in paths]
    # Anything else is for the driver to refuse.
    return os.path.join(os.getcwd(), paths) if paths and isinstance(paths, str | os.PathLike) else paths


def given(params: Mapping[str, Any]) -> Json:
    return {name: value for name, value in params.items() if value is not None}


def encode(message: Json) -> bytes:
    try:
        return _ENCODER.encode(message).encode() + b"\n"
    except (TypeError, ValueError) as error:
        # A UnicodeError holds the whole request, with any typed text.
        why = "a text is not valid Unicode" if isinstance(error, UnicodeError) else error
        hint = "Give strings, numbers, paths, lists and dictionaries."
        raise errors.InvalidArgsError(f"The parameters cannot be sent: {why}.", hint) from None


def _plain(value: object) -> Any:
    if isinstance(value, os.PathLike):
        return absolute(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"JSON has no form for {type(value).__name__}")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)


def exception(error: Json) -> errors.DeskhandError:
    """A code that a newer binary has added gives the base class."""
    made = errors.BY_CODE.get(error["code"], errors.DeskhandError)(
        error["message"], error["hint"], error["retry_safe"], error.get("details")
    )
    made.code = error["code"]
    return made


def result(kind: type[ResultT], reply: Json) -> ResultT:
    envelope, text = reply["envelope"], reply["text"]
    if "error" not in envelope:
        return kind(envelope, text)
    error = exception(envelope["error"])
    error.effect = envelope.get("effect")
    error.result = kind(envelope, text) if text else None
    raise error
