"""The program of a local worker. It plays what arrives on its connection, and ends when that closes."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from ._player import GRACE, Episode, EpisodeError, Player, Stop


def serve(connection: Connection) -> None:
    player = Player(*connection.recv())
    episodes: SimpleQueue[Episode] = SimpleQueue()
    signal.signal(signal.SIGTERM, _stop)
    try:
        threading.Thread(target=_receive, args=(connection, episodes), daemon=True).start()
        while True:
            episode = episodes.get()
            try:
                result = player.play(episode)
            except EpisodeError as error:
                result = episode.failed(str(error))
            connection.send(result)
    except (Stop, OSError):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        player.close()
    # A thread that the policy has left must not keep the process.
    sys.stdout.flush()
    os._exit(0)


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise Stop


def _receive(connection: Connection, episodes: "SimpleQueue[Episode]") -> None:
    """Notices the end of the run in the middle of an episode too, even if the parent was killed."""
    with suppress(EOFError, OSError):
        while True:
            episodes.put(connection.recv())
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(GRACE)
    os._exit(1)
