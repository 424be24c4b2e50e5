"""Builds a JIT target once, however many processes ask, and finds it again without a subprocess."""

from __future__ import annotations

import hashlib
import re
import shutil
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Iterator

from .jit_limit import mark_as_used
from .lock import locked
from .paths import digest
from .records import read_record, write_record
from .snapshot import Snapshot
from .target import Target
from .workspace import Outcome, Workspace


@contextmanager
def _progress(name: str, verbose: bool) -> Iterator[Any]:
    on_terminal = not verbose and sys.stderr is not None and sys.stderr.isatty()

    def show(status: str) -> None:
        if on_terminal:
            print(f"\r\x1b[K{status}", end="", file=sys.stderr, flush=True)

    def report(line: str) -> None:
        if verbose:
            print(line, end="", flush=True)
        elif step := re.match(r"\[\d+/\d+\]", line):
            show(f"Building {name} {step[0]}")

    show(f"Building {name}")
    try:
        yield report
    finally:
        show("")


def _contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*") if file.is_file()}


class Entry:
    """A folder for one target under one torch. Its texts are sources that it writes itself."""

    def __init__(self, folder: Path, target: Target, texts: dict[str, str]) -> None:
        self.folder, self.target, self.texts = folder, target, texts
        self.record = folder / f"record-{digest(texts)}"
        self.in_use = [self.record]

    def fresh_result(self) -> Path | None:
        """The built file. A path never gets other content, so a process may keep it loaded."""
        record = read_record(self.record)
        if not record or (inputs := Snapshot(**record["inputs"])).changed():
            return None
        file = Path(self.folder, record["file"])
        self.in_use.append(file.parent)
        mark_as_used(*self.in_use)
        if inputs.is_refreshed:
            with suppress(OSError):  # A cache may be read-only.
                self._write_record(file, inputs)
        return file

    def build(self, settings: list[str], verbose: bool) -> Path:
        with _progress(self.target.name, verbose) as report, locked(self.folder):
            if built_meanwhile := self.fresh_result():
                return built_meanwhile
            self.record.unlink(missing_ok=True)
            workspace = Workspace(self.folder, report, "jit")
            outcome = workspace.build([self.target], settings, texts=self.texts, verbose=verbose)
            file = self._publish(outcome)
            if inputs := outcome.inputs:
                inputs.add_files(
                    [str(file.parent / name) for name in _contents(file.parent)], None, Snapshot()
                )
                self._write_record(file, inputs)
            self.in_use.append(file.parent)
            mark_as_used(outcome.folder, *self.in_use)
            return file

    def _write_record(self, file: Path, inputs: Snapshot) -> None:
        snapshot = {"names": inputs.names, "entries": inputs.entries}
        write_record(self.record, {"file": str(file.relative_to(self.folder)), "inputs": snapshot})

    def _publish(self, outcome: Outcome) -> Path:
        (built,) = outcome.files
        folder = self.folder / f"result-{hashlib.sha256(built.read_bytes()).hexdigest()[:20]}"
        if _contents(folder) != _contents(built.parent):
            draft = shutil.copytree(built.parent, outcome.folder / "draft", dirs_exist_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        return folder / built.name
