"""Locators: descriptions of an element, which each call resolves afresh."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from .._constants import ROLES
from .._wire import ResultT
from ..errors import AmbiguousTargetError, ElementNotFoundError, InvalidArgsError, NotSupportedError
from .operations import ElementOperations, WindowOperations

__tracebackhide__ = True


class Scope(WindowOperations):
    """Where locators look: an app, or the window that a desktop's session last named."""

    def get_by_role(self, role: str, name: str | None = None) -> Locator:
        """The element with this role, and with this whole name if one is given."""
        folded = role.translate(str.maketrans("", "", " -_")).lower()
        # A selector with another word before its colon would be taken for a name.
        if folded not in ROLES:
            raise InvalidArgsError(
                f"There is no role {role!r}.", "Use one that `see` shows, such as button or textfield."
            )
        return self.locator(f"{folded}:{'' if name is None else _visible(name)}")

    def get_by_text(self, text: str) -> Locator:
        """The element, of any role, whose whole name or label is this text."""
        return self.locator(f"name:{_visible(text)}")

    def locator(self, address: str) -> Locator:
        """The element at an address as the command line takes it: `e12`, `button:Save` or `id:save`."""
        return Locator(self, {"on": address})


class Locator(ElementOperations):
    """An element, looked up at each call. An action waits for it, and sends nothing if several match."""

    def __init__(self, scope: Scope, element: Mapping[str, Any]) -> None:
        self._scope, self._element = scope, element

    def __repr__(self) -> str:
        return f"Locator({', '.join(f'{name}={value!r}' for name, value in self._element.items())})"

    def near(self, text: str) -> Locator:
        """The match in the same row or group as this text."""
        return self._narrowed("near", _visible(text))

    def nth(self, n: int) -> Locator:
        """The nth match, counting from 1 as `--nth` does."""
        if n < 1:
            raise InvalidArgsError(
                f"nth counts from 1, so there is no match {n}.", "Use nth(1) or first for the first."
            )
        return self._narrowed("nth", n)

    @property
    def first(self) -> Locator:
        return self.nth(1)

    async def text(self) -> str:
        """The content of a field or document, or the name of another element."""
        return await self._read("text")

    async def value(self) -> str:
        return await self._read("value")

    async def count(self) -> int:
        """How many elements match now. If none was found but a part of the window could not be read, it raises."""
        try:
            await self.get(property="role")
        except AmbiguousTargetError as error:
            if "count" not in error.details:
                raise
            return int(error.details["count"])
        except ElementNotFoundError as error:
            if error.details.get("complete") is False:
                raise
            return 0
        return 1

    async def _read(self, property: Literal["text", "value"]) -> str:
        value = (await self.get(property=property)).value
        if not isinstance(value, str):
            message = f"{self!r} has no {property}, or is a password field, which is never read."
            raise NotSupportedError(message, "Use `see` to find out what it shows.")
        return value

    def _narrowed(self, name: str, value: object) -> Locator:
        if name in self._element or "nth" in self._element:
            raise InvalidArgsError(f"{self!r} cannot be narrowed by {name}.", "Use near once, and then nth once.")
        return Locator(self._scope, {**self._element, name: value})

    async def _run(self, kind: type[ResultT], op: str, params: Mapping[str, Any]) -> ResultT:
        return await self._scope._run(kind, op, {**params, **self._element})


def _visible(text: str) -> str:
    """Names match as they look, so one with nothing to see would match any element."""
    if not isinstance(text, str):
        raise InvalidArgsError(f"{text!r} is not a string.", "Give the whole text, or search with `find`.")
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise InvalidArgsError(f"{text!r} has no visible character.", "Give the text that the element shows.")
    return text
