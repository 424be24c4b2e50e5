"""Keeps the JIT cache within its size, by deleting what was used longest ago."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Iterable

from .lock import locked

_DEFAULT_MEGABYTES = 2048
# The cache may be in a folder that holds other files. Only these are its own.
_KEY = "[0-9a-f]" * 20
_PARTS = ["work-*", "result-*", "record-*"]


def limit_in_bytes() -> int:
    setting = os.environ.get("TORCH_EXTENSION_CACHE_MB", "").strip()
    if not re.fullmatch(r"\d*", setting):
        raise ValueError(f"TORCH_EXTENSION_CACHE_MB is {setting!r}, not a number of megabytes")
    return (int(setting or 0) or _DEFAULT_MEGABYTES) << 20


def mark_as_used(*parts: Path) -> None:
    for part in parts:
        with suppress(OSError):  # A cache may be read-only.
            os.utime(part)


def _size(path: Path) -> int:
    files = (os.path.join(top, name) for top, _, names in os.walk(path) for name in names)
    return sum(os.lstat(file).st_size for file in [str(path), *files])


def trim(folders: Iterable[Path], spared: list[Path], limit: int) -> None:
    """`folders` hold the entries. One that another process is building in is left alone."""
    parts = []
    for entry in [lock.parent for folder in folders for lock in folder.glob(f"{_KEY}/lock")]:
        for part in [one for pattern in _PARTS for one in entry.glob(pattern)]:
            with suppress(OSError):
                parts.append((part in spared, part.stat().st_mtime_ns, _size(part), part))
    total = 0
    for is_spared, _, size, part in sorted(parts, reverse=True):
        total += size
        if total > limit and not is_spared:
            with suppress(OSError), locked(part.parent, waits=False) as is_held:
                if is_held:
                    _delete(part)


def _delete(part: Path) -> None:
    if part.is_dir():
        shutil.rmtree(part)
    else:
        part.unlink()
    if not any(one for pattern in _PARTS for one in part.parent.glob(pattern)):
        shutil.rmtree(part.parent)
