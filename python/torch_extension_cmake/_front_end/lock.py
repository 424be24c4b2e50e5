"""A lock on a folder between processes, which one that is killed does not keep."""

from __future__ import annotations

import os
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

_HEARTBEAT_SECONDS, _SECONDS_UNTIL_ABANDONED = 1, 10


@contextmanager
def locked(folder: Path, waits: bool = True) -> Iterator[bool]:
    """Gives whether the lock was had. Its holder may delete the folder."""
    import fcntl  # Windows lacks it, and imports this module.

    while True:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "lock"
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            except BlockingIOError:
                yield False
                return
            except OSError:  # as on Lustre without -o flock, or NFS without its lock service
                break
            if os.fstat(file.fileno()).st_nlink != 0:
                try:
                    yield True
                finally:
                    fcntl.flock(file, fcntl.LOCK_UN)  # A forked child may share the file.
                return
    with _baton(folder / "baton", waits) as is_held:
        yield is_held


def _take_baton(path: Path, waits: bool) -> bool:
    last_beat, last_heard = b"", time.monotonic()
    while True:
        with suppress(FileExistsError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            return True
        if not waits:
            return False
        time.sleep(0.1)
        with suppress(FileNotFoundError):
            if (beat := path.read_bytes()) != last_beat:
                last_beat, last_heard = beat, time.monotonic()
            elif time.monotonic() - last_heard > _SECONDS_UNTIL_ABANDONED:
                path.unlink()
                last_heard = time.monotonic()


@contextmanager
def _baton(path: Path, waits: bool) -> Iterator[bool]:
    """A file that only one can create. Its holder keeps writing to it, to show that it lives."""
    if not _take_baton(path, waits):
        yield False
        return
    done = threading.Event()

    def beat() -> None:
        with suppress(OSError), path.open("r+b", buffering=0) as file:
            while file.write(b"%d " % os.getpid()) and not done.wait(_HEARTBEAT_SECONDS):
                os.fsync(file.fileno())

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield True
    finally:
        done.set()
        heart.join()
        path.unlink(missing_ok=True)
