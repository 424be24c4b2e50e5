"""Builds a JIT target once, however many processes ask, and finds it again without a subprocess."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Iterator

from ._cmake import TORCH_FOLDER, Build, BuildError, write_if_changed
from ._paths import digest, plain_path
from ._target import Target


def _stamp(path: str) -> list[int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return [status.st_mtime_ns, status.st_size]
    return None


def _changed(stamps: dict[str, Any]) -> list[str]:
    return [path for path, stamp in stamps.items() if not stamp or _stamp(path) != stamp]


def _read(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _write(path: Path, value: object) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(value))
    draft.replace(path)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The kernel lets go of it when its process dies."""
    import fcntl  # Windows lacks it, and imports this module.

    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)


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


class Entry:
    """A folder for one target under one torch. Its texts are sources that are written into it."""

    def __init__(self, folder: Path, target: Target, texts: dict[str, str]) -> None:
        self.folder, self.target, self.texts = folder, target, texts
        self.record = folder / f"{digest(texts)}.json"
        self.last_build = folder / "last-build.json"  # absent while one runs, and if it was killed

    def result(self, settings: list[str], verbose: bool) -> Path:
        """The built file. It never changes, so a process may keep it loaded."""
        if found := self._fresh_result():
            return found
        self.folder.mkdir(parents=True, exist_ok=True)
        with _progress(self.target.name, verbose) as report, _locked(self.folder / "lock"):
            return self._fresh_result() or self._build(settings, verbose, report)

    def _fresh_result(self) -> Path | None:
        record = _read(self.record)
        if record and not _changed(record["stamps"]) and (self.folder / record["file"]).exists():
            return Path(self.folder, record["file"])
        return None

    def _work_folder(self, last: Any) -> Path:
        """That of the `last` build, if Ninja can be trusted with it; else a new one.

        A killed build's compilers may still be writing there. And Ninja does not notice a file that
        was replaced by an older one.
        """
        if last and all((_stamp(one) or [0])[0] >= last["end"] for one in _changed(last["stamps"])):
            return Path(self.folder, last["name"])
        for old in self.folder.glob("work-*"):
            shutil.rmtree(old, ignore_errors=True)
        return self.folder / f"work-{time.time_ns():x}"

    def _note_inputs(self, build: Build, start: int) -> dict[str, Any]:
        inputs = {*build.inputs(), *filter(os.path.isfile, self.target.link_flags)}
        keyed = (f"{TORCH_FOLDER}/", f"{plain_path(self.folder)}/")
        stamps = {path: _stamp(path) for path in inputs if not path.startswith(keyed)}
        end = time.time_ns()
        # A file that was saved during the build may or may not be in it.
        stamps.update({path: None for path, at in stamps.items() if at and start <= at[0] <= end})
        _write(self.last_build, {"name": build.source.name, "stamps": stamps, "end": end})
        return stamps

    def _build(self, settings: list[str], verbose: bool, report: Any) -> Path:
        for name, text in self.texts.items():
            write_if_changed(self.folder / name, text)
        start = time.time_ns()
        build = Build(self._work_folder(_read(self.last_build)), report)
        self.last_build.unlink(missing_ok=True)
        try:
            (built,) = build.run([self.target], *settings, verbose=verbose)
        except BuildError:
            self._note_inputs(build, start)
            raise
        stamps = self._note_inputs(build, start)
        file = self._publish(built)
        _write(self.record, {"file": str(file.relative_to(self.folder)), "stamps": stamps})
        return file

    def _publish(self, built: Path) -> Path:
        folder = self.folder / hashlib.sha256(built.read_bytes()).hexdigest()[:20]
        if not (folder / built.name).exists():
            shutil.rmtree(folder, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix="work-") as draft:
                shutil.copytree(built.parent, Path(draft, "copy")).rename(folder)
        return folder / built.name
