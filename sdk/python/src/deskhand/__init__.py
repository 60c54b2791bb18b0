"""See and operate desktop apps.

    with Desktop.sandbox() as desktop:
        app = desktop.launch("gnome-calculator")
        app.get_by_role("button", name="7").click()
        expect(app).to_contain_text("7")

`deskhand.async_api` has the same for asyncio, and `deskhand.results` the types of the results.
"""

from ._model import Result as Result
from ._sync.assertions import expect as expect
from ._sync.desktop import App as App
from ._sync.desktop import Desktop as Desktop
from ._sync.locator import Locator as Locator
from .errors import *  # noqa: F403
