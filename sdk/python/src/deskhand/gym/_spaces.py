"""Spaces of text. Gymnasium's own `Text` lists its characters, and a desktop may show any."""

import json
import multiprocessing
from collections.abc import Iterator
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

MAX_LENGTH = 2**18
SAMPLE_LENGTH = 32
SAMPLE_KEYS = ["Tab", "Up", "Down", "Left", "Right", "Home", "End", "space", "BackSpace", "Escape"]
LENGTH_BYTES = 4
SLOT_BYTES = LENGTH_BYTES + 4 * MAX_LENGTH


class Unicode(Text):
    """Any text of up to `MAX_LENGTH` characters."""

    def __init__(self) -> None:
        super().__init__(MAX_LENGTH, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = (SAMPLE_LENGTH, None)
        return super().sample(mask, probability)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Batches(Unicode):
    """Actions. Any text is one, since a malformed batch is answered with an error. A sample presses a key."""

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return json.dumps([{"op": "press", "keys": [SAMPLE_KEYS[self.np_random.integers(len(SAMPLE_KEYS))]]}])


class _SharedTexts:
    """The texts of an `AsyncVectorEnv`'s workers, as they are now.

    Gymnasium 1.4 reads shared memory once, expects a live view of it, and returns a deep copy of that from each step.
    For its own `Text` it takes strings instead, so those never change.
    """

    def __init__(self, memory: Any) -> None:
        self._slots = memoryview(memory).cast("B")

    def __len__(self) -> int:
        return len(self._slots) // SLOT_BYTES

    def __getitem__(self, index: int) -> str:
        slot = self._slots[range(len(self))[index] * SLOT_BYTES :]
        length = int.from_bytes(slot[:LENGTH_BYTES], "little")
        return str(slot[LENGTH_BYTES : LENGTH_BYTES + length], "utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(len(self)))

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(Unicode)
def _create(space: Unicode, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * SLOT_BYTES)


@read_from_shared_memory.register(Unicode)
def _read(space: Unicode, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(Unicode)
def _write(space: Unicode, index: int, value: str, shared_memory: Any) -> None:
    text = value.encode("utf-8", "surrogatepass")
    slot = memoryview(shared_memory).cast("B")[index * SLOT_BYTES : (index + 1) * SLOT_BYTES]
    slot[: LENGTH_BYTES + len(text)] = len(text).to_bytes(LENGTH_BYTES, "little") + text
