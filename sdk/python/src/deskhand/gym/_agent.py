"""The policy's way to the desktop. Every call here is held to the rules for an agent, as those of an MCP client are."""

import base64
import io
import json
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .. import DeskhandError, Desktop, DesktopUnavailableError

# These say that the environment is out of order, and not that the policy or an app has done something.
BROKEN = ("DESKTOP_UNAVAILABLE", "INTERNAL")
# Longer than the default, since a fleet keeps its machine busy.
READ_LIMIT = {"timeout_ms": 15_000}


def act(desktop: Desktop, action: object, timeout: float) -> tuple[str, str | None]:
    """Runs a batch. Returns what a model is told of it, and the code of its error."""
    try:
        return str(desktop.call("batch", _params(action, timeout), agent=True)), None
    except DeskhandError as error:
        _require_running(desktop)
        return _told(error), error.code


def read(desktop: Desktop, *, is_first: bool) -> str:
    """The window that the policy last used or, if there is none yet or it has gone, the one in front."""
    listed = desktop.call("window_list", READ_LIMIT, agent=True)
    windows = listed.raw["windows"]
    if not windows:
        _require_running(desktop)
        return str(listed)
    # Naming a window makes it the target of the actions that name none.
    front = {"window_id": next((one for one in windows if one.get("focused")), windows[0])["id"]}
    for target in [front] if is_first else [{}, front]:
        try:
            return str(desktop.call("see", {**target, **READ_LIMIT}, agent=True))
        except DeskhandError as error:
            if error.code in BROKEN:
                raise
            text = _told(error)
            if error.code != "WINDOW_NOT_FOUND":
                break
    return text


def picture(desktop: Desktop, size: tuple[int, int]) -> NDArray[np.uint8]:
    """The screen. Points with `"coords": "image"` then refer to this picture."""
    params = {"screen": 0, "image": True, "max_image_dimension": max(size), **READ_LIMIT}
    result = desktop.call("see", params, agent=True)
    with Image.open(io.BytesIO(base64.b64decode(result.raw["image"]["data"]))) as image:
        return np.array(image.convert("RGB"))


def _require_running(desktop: Desktop) -> None:
    """When a sandbox's bus dies its apps just end, which must not pass for the policy's failure."""
    if desktop._manage_sandbox("env")["state"] != "running":
        raise DesktopUnavailableError("A process that the desktop needs has ended.", "Reset the environment.")


def _params(action: object, timeout: float) -> dict[str, object]:
    """The engine parses the text, so that a malformed batch gets the same answer as everywhere."""
    text = action if isinstance(action, str) else json.dumps(action, default=repr)
    limit = max(1, round(timeout * 1000))
    with suppress(ValueError, RecursionError):
        batch = json.loads(text)
        if isinstance(batch, dict) and "steps" in batch and isinstance(batch.get("timeout_ms"), int):
            limit, text = min(limit, batch.pop("timeout_ms")), json.dumps(batch)
    return {"steps": text, "timeout_ms": limit}


def _told(error: DeskhandError) -> str:
    """A batch's own report also tells which of its steps ran."""
    return str(error) if error.result is None else f"{error.result}\n{error}"
