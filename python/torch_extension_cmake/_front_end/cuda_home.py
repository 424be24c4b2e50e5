"""Gives torch's module a CUDA_HOME where it finds none, but this package finds a toolkit."""

from __future__ import annotations

import functools
import os
from contextlib import suppress
from typing import Any

import torch

from .._tool import ToolError, ask
from .cmake import is_supported


@functools.lru_cache
def complete(torchs: Any) -> None:
    """Scripts ask whether it is None, and torch's CUDAExtension fails if it is."""
    if torchs.CUDA_HOME is not None or not torch.version.cuda or not is_supported():
        return
    with suppress(ToolError):
        toolkit = ask("toolkit", env={**os.environ, "TORCHEXT_INTERFACE": "setup.py"})
        torchs.CUDA_HOME = toolkit["folder"] or None
        torchs_own = torchs.CUDAExtension

        @functools.wraps(torchs_own)
        def refusing_without_toolkit(*arguments: Any, **named: Any) -> Any:
            if torchs.CUDA_HOME is None:
                raise OSError(toolkit["problem"])
            return torchs_own(*arguments, **named)

        torchs.CUDAExtension = refusing_without_toolkit
