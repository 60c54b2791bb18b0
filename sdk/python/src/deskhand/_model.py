"""Typed views of JSON. A field is converted when it is first read, so a large result costs nothing until it is used."""

import base64
import types
import typing
from typing import TYPE_CHECKING, Any, Literal

Json = dict[str, Any]


class Model:
    """A JSON object, with an attribute for each field that its class declares.

    `raw` is the object itself, which also has any fields that a newer binary has added.
    """

    raw: Json

    def __init__(self, raw: Json) -> None:
        self.raw = raw

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and type(other) is type(self) and other.raw == self.raw

    def __repr__(self) -> str:
        fields = (name for name in _fields(type(self)) if name.rstrip("_") in self.raw)
        return f"{type(self).__name__}({', '.join(f'{name}={_brief(getattr(self, name))}' for name in fields)})"

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_fields(type(self))})

    # Hidden from type checkers, which would otherwise accept any misspelled field.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in _fields(type(self)):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            # A field whose name is a keyword has an underscore after it.
            value = self.__dict__[name] = _convert(_fields(type(self))[name], self.raw.get(name.rstrip("_")))
            return value


class Result(Model):
    """What an operation returned. `str()` gives the text that the command line would print.

    It is false if `success` is, as for a `verify` that is not satisfied.
    """

    def __init__(self, envelope: Json, text: str) -> None:
        super().__init__(envelope.get("data") or {})
        self.success: bool = envelope["success"]
        self.effect: Literal["confirmed", "unverifiable", "partial", "suspected_noop", "refused"] | None
        self.effect = envelope.get("effect")
        self.warnings: list[str] = envelope.get("warnings", [])
        self._text = text

    def __str__(self) -> str:
        return self._text

    def __bool__(self) -> bool:
        return self.success


_FIELDS: dict[type, dict[str, Any]] = {}


def _fields(model: type) -> dict[str, Any]:
    if model not in _FIELDS:
        _FIELDS[model] = {name: hint for name, hint in typing.get_type_hints(model).items() if name != "raw"}
    return _FIELDS[model]


def _convert(hint: Any, value: Any) -> Any:
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if value is None:
        # The binary leaves out what is empty, zero or false.
        return [] if origin is list else hint() if hint in (str, int, bool) else None
    if origin in (typing.Union, types.UnionType):
        return next((_convert(member, value) for member in members if _is_form_of(member, value)), value)
    if not _is_form_of(hint, value):
        return value
    if origin is list:
        return [_convert(members[0], item) for item in value]
    return base64.b64decode(value) if hint is bytes else hint(value)


def _is_form_of(hint: Any, value: Any) -> bool:
    """Whether a value is the JSON form of a type that needs converting."""
    if origin := typing.get_origin(hint):
        return origin is list and isinstance(value, list)
    if hint is bytes:
        return isinstance(value, str)
    return isinstance(hint, type) and issubclass(hint, Model) and isinstance(value, dict)


def _brief(value: object) -> str:
    return f"<{len(value)} bytes>" if isinstance(value, bytes) else repr(value)
