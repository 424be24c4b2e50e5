"""The content of the files that a build read, and of the folders where a new file would win."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import time
from dataclasses import dataclass, field
from typing import Iterable

from .paths import digest

_ABSENT = 0
# It equals no real signature or digest, so such a file is read again, or counts as changed.
_UNKNOWN = None
_LARGE_LIBRARY, _LIBRARY_HEAD = 16 << 20, 1 << 20
_SECOND = 10**9
# The kernel dates files by a clock that can lag this far behind time.time_ns.
CLOCK_TICK = 20 * 10**6


def signature(path: str) -> int:
    """Changes with every write, since no program can set the time of the last change back."""
    try:
        status = os.stat(path)
    except OSError:
        return _ABSENT
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _was_changed_since(path: str, start: int) -> bool:
    try:
        change = os.lstat(path).st_ctime_ns
    except OSError:
        return False
    is_coarse = change % _SECOND == 0  # Some file systems count in steps of up to two seconds.
    return start - (2 * _SECOND if is_coarse else CLOCK_TICK) <= change <= time.time_ns()


def _file_digest(path: str, size: int) -> str:
    # None of a shared library's code goes into the result. Its start has its build ID and symbols.
    is_large_library = size > _LARGE_LIBRARY and re.search(r"\.so(\.\d+)*$", path)
    with open(path, "rb") as file:
        content = file.read(_LIBRARY_HEAD if is_large_library else -1)
    return f"{size}-{hashlib.sha256(content).hexdigest()[:20]}"


@dataclass
class Snapshot:
    """A signature only spares reading a file again: its content decides."""

    names: list[str] = field(default_factory=list)  # all that counts of a folder's entries
    entries: dict[str, tuple[int | None, str | None]] = field(default_factory=dict)
    # Whether `changed` found new signatures for the same content, which are worth saving.
    is_refreshed: bool = False

    def _entries_of(self, folder: str, names: set[str]) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted((one for one in entries if one.name in names), key=lambda e: e.name)
        except OSError:
            return []

    def _content(self, path: str, names: set[str]) -> str:
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                return _file_digest(path, status.st_size)
        except OSError:
            return "absent"
        found = [
            [one.name, one.is_dir(), one.is_symlink() and os.path.realpath(one)]
            for one in self._entries_of(path, names)
        ]
        return digest([os.path.realpath(path), found])

    def changed(self) -> set[str]:
        changed = set()
        names = set(self.names)
        for path, (old_signature, content) in self.entries.items():
            new_signature = signature(path)
            if new_signature == old_signature:
                continue
            is_settled = not _was_changed_since(path, time.time_ns())
            if self._content(path, names) != content:
                changed.add(path)
            elif is_settled:
                self.entries[path] = (new_signature, content)
                self.is_refreshed = True
        return changed

    def add_files(self, paths: Iterable[str], start: int | None, earlier: Snapshot) -> None:
        """One that was saved after `start` may not be in the build, and counts as changed."""
        for path in paths:
            entry = earlier.entries.get(path, (_UNKNOWN, _UNKNOWN))
            if entry[0] != (now := signature(path)):
                entry = (now, self._content(path, set()))
            if start is not None and (
                now == _ABSENT
                or _was_changed_since(path, start)
                or (os.path.islink(path) and _was_changed_since(os.path.realpath(path), start))
            ):
                entry = (_UNKNOWN, _UNKNOWN)
            elif _was_changed_since(path, time.time_ns()):
                entry = (_UNKNOWN, entry[1])  # Another write in this tick would keep its signature.
            self.entries[path] = entry

    def add_folders(self, folders: Iterable[str], start: int, earlier: Snapshot) -> None:
        """Record these folders, and any subfolder or link in them whose name is in `names`."""
        names = set(self.names)
        pending, entered = list(folders), set()
        while pending:
            folder = pending.pop()
            if folder in self.entries:
                continue
            known = _UNKNOWN if _was_changed_since(folder, time.time_ns()) else signature(folder)
            self.entries[folder] = (known, self._content(folder, names))
            if (real := os.path.realpath(folder)) in entered:
                continue
            entered.add(real)
            for entry in self._entries_of(folder, names):
                if entry.is_dir():
                    pending.append(entry.path)
                elif entry.path not in self.entries:
                    if entry.is_symlink() and entry.is_file():
                        self.add_files([entry.path], start, earlier)
                    elif _was_changed_since(entry.path, start):
                        self.entries[folder] = (_UNKNOWN, _UNKNOWN)
