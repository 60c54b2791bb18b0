"""A desktop, and the apps on it."""

from __future__ import annotations

import os
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _binary, _wire, results
from .._connection import Connection
from .._model import Json, Result
from .._wire import ResultT, StrPath
from ..errors import InvalidArgsError
from . import runtime
from .locator import Scope
from .operations import DesktopOperations

__tracebackhide__ = True


class Desktop(Scope, DesktopOperations):
    """The person's own desktop, or that of another `host`, or a running `sandbox`.

    Every operation is a method. One that names no window uses the one that its session last named. A `session` with a
    name has its own last window, and keeps a trace. `env` adds to the environment of deskhand and of the apps that it
    launches on this machine. Threads or tasks may share a desktop, and their calls run side by side.
    """

    def __init__(
        self,
        *,
        host: str | None = None,
        sandbox: str | None = None,
        session: str | None = None,
        env: Mapping[str, str] | None = None,
        executable: StrPath | None = None,
    ) -> None:
        self._open({"host": host, "sandbox": sandbox, "session": session}, [], env, executable)

    @classmethod
    def sandbox(
        cls,
        *,
        size: tuple[int, int] | None = None,
        home_from: StrPath | None = None,
        window_manager: str | None = None,
        timeout: float = 60,
        host: str | None = None,
        session: str | None = None,
        env: Mapping[str, str] | None = None,
        executable: StrPath | None = None,
    ) -> Desktop:
        """A new, invisible desktop with a home of its own, which is empty or a copy of `home_from`.

        It ends with its apps when it is closed, or when this process ends in any way. `timeout` is how long it
        may take to start.
        """
        options = {
            "size": "x".join(map(str, size)) if isinstance(size, tuple | list) else size,
            "home-from": None if home_from is None else os.fspath(home_from),
            "window-manager": window_manager,
            "timeout": _wire.milliseconds(timeout),
        }
        arguments = ["--new-sandbox", "--", *_flags(options), *(["--private-home"] if home_from is None else [])]
        desktop = cls.__new__(cls)
        desktop._open({"host": host, "session": session}, arguments, env, executable)
        return desktop

    def _open(
        self, options: Json, arguments: list[str], env: Mapping[str, str] | None, executable: StrPath | None
    ) -> None:
        self._connection = Connection([_binary.find(executable), *_flags(options), "driver", "serve", *arguments], env)
        self._launched = weakref.WeakSet[App]()
        weakref.finalize(self, self._connection.hang_up)
        runtime.connect(self._connection)

    def __repr__(self) -> str:
        hello = self._connection.hello
        name = self.sandbox_name if hello.done() and not hello.exception() else None
        return f"Desktop(sandbox={name!r})" if name else "Desktop()"

    async def __aenter__(self) -> Desktop:
        try:
            await runtime.wait(self._connection.hello)
        except BaseException:
            self._connection.hang_up()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels any running calls. A sandbox that `Desktop.sandbox` started has ended when this returns."""
        await runtime.close(self._connection)

    @property
    def executable(self) -> str:
        """The path of the deskhand program in use."""
        return self._connection.executable

    @property
    def sandbox_name(self) -> str | None:
        """The name for `--sandbox`, if this desktop is a sandbox."""
        return self._sandbox().get("name")

    @property
    def env(self) -> dict[str, str]:
        """The variables that name this sandbox's display, buses and folders. Empty for another desktop."""
        return dict(self._sandbox().get("env", {}))

    @property
    def home(self) -> Path:
        """The home folder of a sandbox that has its own. With `host`, it is on that machine."""
        if "home" not in self._sandbox():
            raise InvalidArgsError("This desktop has no private home.", "Make one with Desktop.sandbox().")
        return Path(self._sandbox()["home"])

    async def reset(self) -> None:
        """Ends the sandbox's apps, and puts a private home back as it started."""
        await self._manage_sandbox("reset")

    async def view(self) -> str:
        """The address of a page that shows the sandbox live."""
        return str((await self._manage_sandbox("view"))["url"])

    async def launch(
        self,
        name: StrPath,
        args: Sequence[StrPath] | None = None,
        *,
        open: StrPath | Sequence[StrPath] | None = None,
        new_instance: bool = False,
        cdp: bool = False,
        foreground: bool = False,
        timeout: float | None = None,
    ) -> App:
        """Starts an app, or uses the one that is running, and waits until its window can be read."""
        params = {"name": name, "args": args, "open": open, "timeout_ms": _wire.milliseconds(timeout)}
        switches = {"new_instance": new_instance, "cdp": cdp, "foreground": foreground, "wait_ready": True}
        before = (await self.window_list()).windows
        launched = await self._run(results.AppLaunchResult, "app_launch", {**params, **switches})
        app = App(self, {"pid": launched.pid})
        if launched.window is not None:
            app._target["main_window"] = launched.window.id
            self._launched.add(app)
            # Once its window has closed, an app goes on to another of its process. That must not be another document.
            if any(old.pid == launched.pid and old.id != launched.window.id and not old.modal for old in before):
                for target in [own._target for own in self._launched if own.pid == launched.pid]:
                    target["window_id"] = target["main_window"]
        return app

    def app(
        self,
        name: str | None = None,
        *,
        pid: int | None = None,
        window_id: str | None = None,
        window_title: str | None = None,
    ) -> App:
        """A running app, or one window. It is looked up at each call."""
        target = _wire.given({"app": name, "pid": pid, "window_id": window_id, "window_title": window_title})
        if not target:
            raise InvalidArgsError("No app is named.", "Give a name, pid, window_id or window_title.")
        return App(self, target)

    async def screenshot(self, screen: int = 0) -> bytes:
        """A whole screen at full size, as PNG."""
        return await _screenshot(self, screen=screen)

    async def call(self, op: str, params: Mapping[str, Any] | None = None, *, agent: bool = False) -> Result:
        """Any operation, with its parameters as a batch step has them. `raw` has the result's data.

        With `agent`, the call is read and restricted as a model's tool call is.
        """
        return _wire.result(Result, await self._request({"op": op, "params": params or {}, "agent": agent}))

    async def _run(self, kind: type[ResultT], op: str, params: Mapping[str, Any]) -> ResultT:
        return _wire.result(kind, await self._request({"op": op, "params": _wire.given(params)}))

    async def _request(self, request: Json) -> Json:
        await runtime.wait(self._connection.hello)
        id, reply = self._connection.send(request)
        try:
            return await runtime.wait(reply)
        finally:
            if not reply.done():
                self._connection.cancel(id)

    def _sandbox(self) -> Json:
        return dict(self._connection.hello.result().get("sandbox", {}))

    async def _manage_sandbox(self, verb: str) -> Json:
        # Without a name, the command would go to the sandbox called "default".
        if "sandbox" not in await runtime.wait(self._connection.hello):
            raise InvalidArgsError(f"Only a sandbox has {verb}.", "Use Desktop.sandbox() or Desktop(sandbox=NAME).")
        return _wire.result(Result, await self._request({"command": ["sandbox", verb]})).raw


class App(Scope):
    """An app on a desktop. Every operation that takes a window is a method, and goes to this app's."""

    def __init__(self, desktop: Desktop, target: Json) -> None:
        self._desktop, self._target = desktop, target

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._target.items() if name != "main_window")
        return f"App({', '.join(shown)})"

    @property
    def pid(self) -> int | None:
        """Its process, if it was launched or named by that."""
        return self._target.get("pid")

    def window(self, title: str) -> App:
        """The window of this app whose title has this text."""
        process = {name: value for name, value in self._target.items() if name in ("app", "pid")}
        return App(self._desktop, {**(process or self._target), "window_title": title})

    async def screenshot(self) -> bytes:
        """The window at full size, as PNG, even if it is covered."""
        return await _screenshot(self, no_elements=True)

    async def _run(self, kind: type[ResultT], op: str, params: Mapping[str, Any]) -> ResultT:
        return await self._desktop._run(kind, op, {**self._target, **_wire.given(params)})


def _flags(options: Json) -> list[str]:
    return [f"--{name}={value}" for name, value in _wire.given(options).items()]


async def _screenshot(scope: Scope, **options: Any) -> bytes:
    # An inline picture is made for a model, and so may be shrunk or lossy.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "screenshot.png")
        await scope.see(screenshot=file, **options)
        return file.read_bytes()
