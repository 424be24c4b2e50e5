"""Makes a failed build end with its cause. pip and uv show only the end of a long log."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from .._tool import cause_in


@contextmanager
def _copying_output_to(path: Path) -> Iterator[None]:
    """By file descriptor, so that it includes that of child processes."""
    tee = subprocess.Popen(["tee", path], stdin=subprocess.PIPE)
    assert tee.stdin
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    for descriptor in saved:
        os.dup2(tee.stdin.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)
        tee.stdin.close()
        with suppress(subprocess.TimeoutExpired):  # A compiler cache's server may keep the pipe.
            tee.wait(2)


@contextmanager
def ending_with_its_cause() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        try:
            with _copying_output_to(log):
                yield
        except SystemExit:
            if cause := cause_in(
                log.read_text("utf-8", errors="replace"),
                env={**os.environ, "TORCHEXT_INTERFACE": "cmake"},
            ):
                raise SystemExit(cause) from None
            raise
