"""How the sync API waits. `_async/runtime.py` has the same names."""

import time
from concurrent.futures import Future

from .._connection import Connection
from .._model import Json

sleep = time.sleep

__tracebackhide__ = True


def wait(future: Future[Json]) -> Json:
    return future.result()


def connect(connection: Connection) -> None:
    wait(connection.hello)


def close(connection: Connection) -> None:
    connection.close()
