"""The same API for asyncio. Cancelling a task cancels its call.

async with Desktop.sandbox() as desktop:
    app = await desktop.launch("gnome-calculator")
    await app.get_by_role("button", name="7").click()
    await expect(app).to_contain_text("7")
"""

from ._async.assertions import expect as expect
from ._async.desktop import App as App
from ._async.desktop import Desktop as Desktop
from ._async.locator import Locator as Locator
from ._model import Result as Result
from .errors import *  # noqa: F403
