"""How the async API waits. `_sync/runtime.py` has the same names."""

import asyncio
from concurrent.futures import Future

from .._connection import Connection
from .._model import Json

sleep = asyncio.sleep


async def wait(future: Future[Json]) -> Json:
    return future.result() if future.done() else await asyncio.wrap_future(future)


def connect(connection: Connection) -> None:
    """A constructor cannot wait, so `async with` or the first call does."""


async def close(connection: Connection) -> None:
    await asyncio.to_thread(connection.close)
