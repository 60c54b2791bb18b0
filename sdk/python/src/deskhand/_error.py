"""The base of the exceptions. `errors` has a subclass for each error code."""

from typing import Any

from ._model import Result


class DeskhandError(Exception):
    """An operation failed. `str()` gives the code, the cause and the next step."""

    code: str = "INTERNAL"

    def __init__(
        self, message: str, hint: str = "", retry_safe: bool = True, details: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        """The next step."""
        self.retry_safe = retry_safe
        """True only if no input was sent."""
        self.details = details or {}
        """`details["kind"]` refines the code."""
        self.effect: str | None = None
        """Of an action: refused, partial, suspected_noop or unverifiable."""
        self.result: Result | None = None
        """What the operation reported, if it got that far."""

    def __str__(self) -> str:
        effect = f" ({self.effect})" if self.effect not in (None, "refused") else ""
        caution = "" if self.retry_safe else " Input may have been sent: look before you retry."
        return f"{self.code}{effect}: {self.message}\nhint: {self.hint}{caution}"
