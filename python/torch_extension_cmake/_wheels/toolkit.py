"""NVIDIA's compiler wheels, as a build requirement of a project that needs a toolkit."""

from __future__ import annotations

import os
from pathlib import Path

from .._tool import ToolError, ask


def wants_cuda(source: Path) -> bool:
    """Whether it has a CUDA file, outside its environments and build folders, and may build it."""
    if os.environ.get("TORCH_EXTENSION_CUDA", "").strip().upper() in (
        "OFF",
        "0",
        "NO",
        "FALSE",
        "N",
    ):
        return False
    for _, folders, files in os.walk(source):
        if {"pyvenv.cfg", "CMakeCache.txt"}.intersection(files) or "conda-meta" in folders:
            folders.clear()
        elif any(name.endswith(".cu") for name in files):
            return True
    return False


def toolkit_requirements() -> list[str]:
    """Only under pip's isolation: elsewhere a requirement is not fetched, but fails the build."""
    try:
        toolkit = ask("toolkit") if wants_cuda(Path()) else {}
    except ToolError:  # The build reports a missing torch in its own words.
        return []
    is_needed = toolkit.get("is_isolated") and toolkit["requirement"] and not toolkit["folder"]
    return [toolkit["requirement"]] if is_needed else []
