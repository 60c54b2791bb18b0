"""Assertions that wait. One passes only on what was observed: where that is unknown, it and its opposite both fail."""

from __future__ import annotations

import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, overload

from .. import _wire, errors
from ..results import VerifyResult
from . import runtime
from .locator import Locator, Scope

TIMEOUT = 5.0
POLL_INTERVAL = 0.05
# The bounds of one `verify`. It needs time for two reads, and a config may refuse more than its default of 5 s.
SHORTEST_VERIFY, LONGEST_VERIFY = 0.3, 5.0
# What may yet change while an app works. Any other error is raised at once.
TRANSIENT = (
    errors.AppNotFoundError,
    errors.WindowNotFoundError,
    errors.ElementNotFoundError,
    errors.AmbiguousTargetError,
    errors.AppUnresponsiveError,
    errors.TimeoutError,
)

# Given the seconds that have passed and that are left, it says what it saw instead, or None if the assertion holds.
Check = Callable[[float, float], Awaitable[str | None]]

__tracebackhide__ = True


@overload
def expect(subject: Locator) -> LocatorAssertions: ...
@overload
def expect(subject: Scope) -> WindowAssertions: ...
def expect(subject: Locator | Scope) -> LocatorAssertions | WindowAssertions:
    """Assertions about a locator, an app or a desktop's last window.

    Each waits up to `timeout` seconds, and then raises AssertionError with what it saw.
    """
    if isinstance(subject, Locator):
        return LocatorAssertions(subject)
    if isinstance(subject, Scope):
        return WindowAssertions(subject)
    raise TypeError(f"expect takes a Locator, App or Desktop of the same API, sync or async, and not {subject!r}")


class Assertions:
    # The predicate of `verify` that the subject is there.
    _PRESENT: str

    def __init__(self, subject: Locator | Scope) -> None:
        self._subject = subject

    async def to_be_visible(self, *, timeout: float = TIMEOUT) -> None:
        """It is there and not hidden, though it may be scrolled out of view or covered."""
        await self._prove("to be visible", timeout, **{self._PRESENT: True})

    async def to_be_hidden(self, *, timeout: float = TIMEOUT) -> None:
        """It is hidden or gone."""
        await self._prove("to be hidden", timeout, gone=True)

    not_to_be_visible, not_to_be_hidden = to_be_hidden, to_be_visible

    async def _verify(self, seconds: float, params: dict[str, Any]) -> VerifyResult:
        timeout = _wire.milliseconds(min(max(seconds, SHORTEST_VERIFY), LONGEST_VERIFY))
        return await self._subject._run(VerifyResult, "verify", {**params, "timeout_ms": timeout})

    async def _prove(self, claim: str, timeout: float, **predicate: Any) -> None:
        async def check(passed: float, left: float) -> str | None:
            result = await self._verify(left, predicate)
            # A satisfied predicate has a detail if it may hold by mistake, as `gone` does for a misspelt app.
            is_proven = result.status == "satisfied" and not any(own.detail for own in result.predicates)
            return None if is_proven else str(result)

        await self._wait(claim, timeout, check)

    async def _refute(self, claim: str, timeout: float, **predicate: Any) -> None:
        """The subject must be there, or a crashed app would pass."""

        async def check(passed: float, left: float) -> str | None:
            # `verify` waits out its time when a predicate fails, so it gets more only as the wait goes on.
            result = await self._verify(min(passed, left), {self._PRESENT: True, **predicate, "stable_samples": 1})
            if [own.status for own in result.predicates] == ["satisfied", "unsatisfied"]:
                return None
            return "The opposite holds." if result.status == "satisfied" else str(result)

        await self._wait(claim, timeout, check)

    async def _wait(self, claim: str, timeout: float, check: Check) -> None:
        _wire.milliseconds(timeout)
        began = time.monotonic()
        while True:
            passed = time.monotonic() - began
            try:
                seen = await check(passed, timeout - passed)
            except TRANSIENT as error:
                # The desktop is being closed.
                if error.details.get("kind") == "cancelled":
                    raise
                seen = str(error)
            if seen is None:
                return
            if time.monotonic() - began >= timeout:
                raise AssertionError(f"Expected {self._subject!r} {claim}, and waited {timeout:g} s.\n{seen}")
            await runtime.sleep(POLL_INTERVAL)


class WindowAssertions(Assertions):
    _PRESENT = "window_exists"

    async def to_contain_text(self, text: str, *, timeout: float = TIMEOUT) -> None:
        """The window shows this text, or a document or terminal in it has it."""
        await self._prove(f"to contain {text!r}", timeout, text=text)

    async def not_to_contain_text(self, text: str, *, timeout: float = TIMEOUT) -> None:
        await self._refute(f"not to contain {text!r}", timeout, text=text)


class LocatorAssertions(Assertions):
    _PRESENT = "exists"
    _subject: Locator

    async def to_be_checked(self, *, timeout: float = TIMEOUT) -> None:
        await self._prove("to be checked", timeout, checked=True)

    async def not_to_be_checked(self, *, timeout: float = TIMEOUT) -> None:
        await self._refute("not to be checked", timeout, checked=True)

    async def to_be_enabled(self, *, timeout: float = TIMEOUT) -> None:
        await self._prove("to be enabled", timeout, enabled=True)

    async def to_be_disabled(self, *, timeout: float = TIMEOUT) -> None:
        await self._refute("to be disabled", timeout, enabled=True)

    not_to_be_enabled, not_to_be_disabled = to_be_disabled, to_be_enabled

    async def to_be_focused(self, *, timeout: float = TIMEOUT) -> None:
        await self._prove("to be focused", timeout, focused=True)

    async def not_to_be_focused(self, *, timeout: float = TIMEOUT) -> None:
        await self._refute("not to be focused", timeout, focused=True)

    async def to_be_selected(self, *, timeout: float = TIMEOUT) -> None:
        await self._prove("to be selected", timeout, selected=True)

    async def not_to_be_selected(self, *, timeout: float = TIMEOUT) -> None:
        await self._refute("not to be selected", timeout, selected=True)

    async def to_have_value(self, value: str | float, *, timeout: float = TIMEOUT) -> None:
        await self._prove(f"to have the value {value!r}", timeout, value_equals=value)

    async def not_to_have_value(self, value: str | float, *, timeout: float = TIMEOUT) -> None:
        await self._refute(f"not to have the value {value!r}", timeout, value_equals=value)

    async def to_have_text(self, text: str | re.Pattern[str], *, timeout: float = TIMEOUT) -> None:
        """Its whole text is this, or fully matches this pattern."""
        await self._match(f"to have the text {text!r}", timeout, text, whole=True, wanted=True)

    async def not_to_have_text(self, text: str | re.Pattern[str], *, timeout: float = TIMEOUT) -> None:
        await self._match(f"not to have the text {text!r}", timeout, text, whole=True, wanted=False)

    async def to_contain_text(self, text: str | re.Pattern[str], *, timeout: float = TIMEOUT) -> None:
        await self._match(f"to contain {text!r}", timeout, text, whole=False, wanted=True)

    async def not_to_contain_text(self, text: str | re.Pattern[str], *, timeout: float = TIMEOUT) -> None:
        await self._match(f"not to contain {text!r}", timeout, text, whole=False, wanted=False)

    async def to_have_count(self, count: int, *, timeout: float = TIMEOUT) -> None:
        async def check(passed: float, left: float) -> str | None:
            found = await self._subject.count()
            return None if found == count else f"It matches {found}."

        await self._wait(f"to match {count}", timeout, check)

    async def _match(
        self, claim: str, timeout: float, text: str | re.Pattern[str], *, whole: bool, wanted: bool
    ) -> None:
        pattern = re.compile(re.escape(text)) if isinstance(text, str) else text

        async def check(passed: float, left: float) -> str | None:
            read = await self._subject.get(property="text")
            if not isinstance(read.value, str):
                return f"unknown: {read}"
            matches = (pattern.fullmatch if whole else pattern.search)(read.value) is not None
            # A part of a text proves only that the text contains something.
            if read.complete is False and (whole or not matches):
                return f"unknown: {read}"
            return None if matches == wanted else str(read)

        await self._wait(claim, timeout, check)
