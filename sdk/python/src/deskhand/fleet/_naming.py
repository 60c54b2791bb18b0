"""Names a run after its policy and environments, so that a results file can tell it from another.

A function counts by its name and the plain values bound to it, such as a model's name. Its code does not count, so that
a run can go on after a crash has been fixed. A lambda has no name, so its code stands in for one.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType

# Objects may refer to each other, and a model's weights say nothing that its settings do not.
MAX_DEPTH = 5


def short_name(thing: object) -> str:
    if isinstance(thing, partial):
        return short_name(thing.func)
    return thing if isinstance(thing, str) else str(getattr(thing, "__name__", type(thing).__name__))


def run_name(tasks: Mapping[str, object], policy: object) -> str:
    description = json.dumps([_describe(tasks, MAX_DEPTH + 1), _describe(policy, MAX_DEPTH)], sort_keys=True)
    return f"{short_name(policy).strip('<>')}-{hashlib.sha256(description.encode()).hexdigest()[:8]}"


def _describe(thing: object, depth: int) -> object:
    def each(*parts: object) -> list[object]:
        return [_describe(part, depth - 1) for part in parts]

    match thing:
        case None | str() | int() | float():
            return thing
        case os.PathLike():
            return os.fsdecode(thing)
        case type():
            return thing.__qualname__
        case _ if depth == 0:
            return type(thing).__qualname__
        case list() | tuple():
            return each(*thing)
        case Mapping():
            return {repr(key): each(value) for key, value in thing.items() if isinstance(key, str | int)}
        case partial():
            return each(thing.func, thing.args, thing.keywords)
        case MethodType():
            return each(thing.__func__, thing.__self__)
        case FunctionType():
            code = thing.__code__ if thing.__name__ == "<lambda>" else None
            return [thing.__qualname__, *each(code, thing.__defaults__, thing.__kwdefaults__, _captured(thing))]
        case CodeType():
            return each(thing.co_code.hex(), thing.co_names, thing.co_consts)
        case _:
            public = {name: value for name, value in getattr(thing, "__dict__", {}).items() if name[:1] != "_"}
            return [type(thing).__qualname__, *each(public)]


def _captured(function: FunctionType) -> list[object]:
    """The values of the variables that it takes from around it, and of the plain globals that it names."""
    named = (function.__globals__.get(name) for name in function.__code__.co_names)
    values: list[object] = [value for value in named if isinstance(value, str | int | float)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            values.append(cell.cell_contents)
    return values
