"""The connection to a driver: a child process that takes requests and gives replies, as lines of JSON.

One thread reads the replies and completes a future for each, so any thread or event loop may share a connection.
"""

import contextlib
import io
import itertools
import json
import os
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future

from . import _wire
from ._constants import PROTOCOL
from ._model import Json
from .errors import DeskhandError, DriverError

# A driver has shorter limits of its own. These are for a program that is stuck, or is no driver.
START_TIMEOUT = 300
CLOSE_TIMEOUT = 60

__tracebackhide__ = True


class Connection:
    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None) -> None:
        self.executable = command[0]
        self.hello = _future()
        """The driver's first line."""
        self._pending: dict[int, Future[Json]] = {}
        self._ids = itertools.count(1)
        # The reader must never wait for a write, since the driver may be waiting for the reader.
        self._state_lock, self._write_lock = threading.Lock(), threading.Lock()
        self._ended: DriverError | None = None
        self._is_torn = False
        # A pipe would block the driver once it was full.
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                env={**os.environ, **env} if env else None,
                # Ctrl-C is for this process, which may want to go on using the desktop.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except (OSError, ValueError) as error:
            self._stderr.close()
            hint = "Check the arguments, and that the program was built for this platform."
            raise DriverError(f"{self.executable} could not start: {error}.", hint) from None
        assert isinstance(self._process.stdin, io.FileIO) and isinstance(self._process.stdout, io.FileIO)
        self._input, self._output = self._process.stdin, self._process.stdout
        self._said = ""
        _connections.add(self)
        self._reader = threading.Thread(target=self._read, name="deskhand", daemon=True)
        self._reader.start()

    def send(self, request: Json) -> tuple[int, Future[Json]]:
        """Returns the request's id, and its reply."""
        id, reply = next(self._ids), _future()
        line = _wire.encode({"id": id, **request})
        with self._state_lock:
            if self._ended:
                raise DriverError(self._ended.message, self._ended.hint)
            self._pending[id] = reply
        self._write(line)
        return id, reply

    def cancel(self, id: int) -> None:
        self._write(_wire.encode({"cancel": id}))

    def close(self) -> None:
        """Cancels the calls that are running, and waits until the driver and its sandbox have ended."""
        with self._state_lock:
            was_open = self._ended is None
            self._ended = self._ended or DriverError("This Desktop is closed.", "Make a new one.")
        with self._write_lock:
            self.hang_up()
        self._reader.join(CLOSE_TIMEOUT)
        if self._reader.is_alive():
            self._process.kill()
            raise DriverError(f"The driver did not end in {CLOSE_TIMEOUT} s.", "See `deskhand sandbox list`.")
        # A driver that a signal has ended has left the cleaning up to its watchdog.
        if was_open and self.hello.exception() is None and self._process.returncode > 0:
            raise DriverError(f"The driver could not clean up.{self._said}", "See `deskhand sandbox list`.")

    def hang_up(self) -> None:
        """Takes no lock and does not wait, so the garbage collector may call it."""
        self._input.close()

    def _write(self, line: bytes) -> None:
        # If the driver has gone, the reader fails the request.
        with self._write_lock, contextlib.suppress(OSError, ValueError):
            # An exception such as KeyboardInterrupt may have cut the last line short. This spoils it, so it never runs.
            rest = memoryview(b"!\n" + line if self._is_torn else line)
            self._is_torn = True
            while rest:
                rest = rest[self._input.write(rest) :]
            self._is_torn = False

    def _read(self) -> None:
        lines = _lines(self._output)
        timer = threading.Timer(START_TIMEOUT, self._process.kill)
        timer.daemon = True
        timer.start()
        hello = _parse(next(lines, b""))
        timer.cancel()
        if hello.get("deskhand_driver") != PROTOCOL or "error" in hello:
            self._end(hello)
            return
        self.hello.set_result(hello)
        for message in map(_parse, lines):
            if "envelope" in message:
                with self._state_lock:
                    reply = self._pending.pop(message.get("id", 0), None)
                if reply:
                    reply.set_result(message)
        self._end(hello)

    def _end(self, hello: Json) -> None:
        """Reaps the driver, and fails whatever still waits for it."""
        with self._write_lock:
            self.hang_up()
        self._output.close()
        try:
            status = self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            status = self._process.wait()
        with self._stderr:
            self._stderr.seek(0)
            said = self._stderr.read().decode(errors="replace").strip()[-1000:]
        self._said = f" It said: {said}" if said else ""
        how = f"by signal {-status}" if status < 0 else f"with status {status}"
        lost = DriverError(f"The driver has ended, {how}.{self._said}", "Make a new Desktop.")
        with self._state_lock:
            self._ended = self._ended or lost
            pending, self._pending = self._pending, {}
        for reply in pending.values():
            reply.set_exception(DriverError(self._ended.message, self._ended.hint, retry_safe=False))
        if not self.hello.done():
            self.hello.set_exception(self._refusal(hello, how))

    def _refusal(self, hello: Json, how: str) -> DeskhandError:
        hint = "Install the package and the program of one release, or check DESKHAND_BIN."
        if "deskhand_driver" not in hello:
            problem = f"{self.executable} did not answer as a driver, and ended {how}. It may be too old for this SDK."
            return DriverError(problem + self._said, hint)
        if hello["deskhand_driver"] == PROTOCOL:
            return _wire.exception(hello["error"])
        return DriverError(
            f"{self.executable} is deskhand {hello.get('version')}, with version {hello['deskhand_driver']} of the "
            f"driver protocol. This SDK needs version {PROTOCOL}.",
            hint,
        )

    def _leave_to_parent(self) -> None:
        """After a fork. A child that kept the pipe open would keep the sandbox running after its parent had gone."""
        self._state_lock, self._write_lock = threading.Lock(), threading.Lock()
        self._ended = DriverError("This Desktop belongs to the parent process.", "Make a new one after the fork.")
        self.hang_up()


def _future() -> Future[Json]:
    future: Future[Json] = Future()
    # Otherwise asyncio could cancel it, and the reader's `set_result` would fail.
    future.set_running_or_notify_cancel()
    return future


def _lines(stream: io.FileIO) -> Iterator[bytes]:
    """A buffered reader would do this under a lock, which a forked child would inherit while it is held."""
    parts: list[bytes] = []
    while chunk := stream.read(1 << 16):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*parts, end])
            parts.clear()
        parts.append(rest)


def _parse(line: bytes) -> Json:
    try:
        message = json.loads(line)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}


def _after_fork() -> None:
    for connection in _connections:
        connection._leave_to_parent()


_connections: weakref.WeakSet[Connection] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
