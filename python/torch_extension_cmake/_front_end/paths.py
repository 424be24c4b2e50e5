"""Users' paths, in a form that CMake, Ninja and nvcc can all take."""

from __future__ import annotations

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

# Each has a meaning to one of them, which no escaping takes away.
_SPECIAL = r"""[]["'`$#;:,=<>|&*?()\\\n]"""
_TAKES_PATH = ("-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros")
_TAKES_NAME = ("-D", "-U", "-l", "-x", "-u", "-z", "-ccbin", "-soname")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "torchextension", name)


def plain_path(path: str | os.PathLike[str]) -> str:
    """The absolute path, with a link in place of the part that holds special characters."""
    absolute = os.path.abspath(path)
    parts = re.fullmatch(f"(.*{_SPECIAL}[^/]*)(.*)", absolute, re.DOTALL)
    if not parts:
        return absolute
    odd, rest = parts.groups()
    link = cache_folder("links") / digest(odd) / re.sub(_SPECIAL, "_", os.path.basename(odd))
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(odd)
    return f"{link}{rest}"


def _anchored(word: str, previous: str) -> str:
    option = re.match(rf"{'|'.join(_TAKES_PATH)}|@|-T|--[a-z-]*(script|list)=|(?!-)", word)
    path = word[option.end() :] if option and previous not in _TAKES_NAME else ""
    # A bare name of a folder is more likely an option's value, as in `--cudart static`.
    is_path = os.path.isfile(path) or (
        os.path.isdir(path) and (path != word or previous in _TAKES_PATH)
    )
    return (
        word[: -len(path)] + os.path.abspath(path) if is_path and not os.path.isabs(path) else word
    )


def anchored(flags: list[str]) -> list[str]:
    """The flags with their relative paths made absolute, since the build runs in another folder."""
    return [
        ",".join(anchored(flag.split(",")))
        if flag.startswith("-Wl,")
        else _anchored(flag, previous)
        for previous, flag in zip(["", *flags], flags)
    ]
