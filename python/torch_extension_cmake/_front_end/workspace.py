"""A build folder that is used again only as far as the content of its inputs is the same.

Ninja goes by dates, which can lie, and knows nothing of archives, compilers or new headers. So this
deletes each object whose inputs have changed, and starts afresh if anything else has.
"""

from __future__ import annotations

import os
import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from .cmake import Build, BuildError, write_if_changed
from .inputs import UnknownInputsError, inputs_of
from .records import read_record, write_record
from .snapshot import CLOCK_TICK, Snapshot, signature
from .target import Target


@dataclass
class _LastBuild:
    name: str  # of its folder
    inputs: Snapshot
    products: Snapshot  # every file in that folder
    objects: dict[str, list[str]]
    linked: list[str]


@dataclass
class Outcome:
    folder: Path
    files: list[Path]
    inputs: Snapshot | None  # None if they are not known


class Workspace:
    def __init__(self, folder: Path, report: Callable[[str], object], interface: str) -> None:
        self.folder, self.report, self.interface = folder, report, interface
        # Absent while a build runs, and after one was killed: its compilers may still be writing.
        self.record = folder / "record-of-last-build"

    def _claim_last_build(self) -> _LastBuild | None:
        """Only one process can rename the record, so no two share a folder, even with no lock."""
        claimed = self.record.with_name(f"claimed-{uuid.uuid4().hex}")
        with suppress(FileNotFoundError):
            self.record.rename(claimed)
        record = read_record(claimed)
        claimed.unlink(missing_ok=True)
        if not record:
            return None
        snapshots = {name: Snapshot(**record[name]) for name in ["inputs", "products"]}
        return _LastBuild(**{**record, **snapshots})

    def build(
        self,
        targets: list[Target],
        settings: list[str],
        *,
        texts: dict[str, str] | None = None,
        verbose: bool,
        force: bool = False,
    ) -> Outcome:
        """`texts` are sources that are written into the build's folder. Raises BuildError."""
        time.sleep(1.25 * CLOCK_TICK / 1e9)  # What was saved just before the call is then older.
        start, steady_start = time.time_ns(), time.monotonic_ns()
        sources = {one: signature(one) for target in targets for one in target.sources}

        last = self._claim_last_build()
        changed = last.inputs.changed() | last.products.changed() if last else set()
        if last and (force or changed.difference(last.linked, *last.objects.values())):
            last = None
        name = last.name if last else f"work-{uuid.uuid4().hex[:16]}"
        for old in set(self.folder.glob("work-*")) - {self.folder / name}:
            shutil.rmtree(old, ignore_errors=True)
        build = Build(self.folder / name, self.report, self.interface)
        for file, text in (texts or {}).items():
            write_if_changed(build.source / file, text)
        build.configure(targets, settings)
        if last:
            changed |= last.products.changed()
            for file, headers in last.objects.items():
                if not changed.isdisjoint(headers):
                    Path(file).unlink(missing_ok=True)

        def note_inputs(is_complete: bool) -> Snapshot | None:
            # Dates tell what was saved during the build, but not if the clock was set meanwhile,
            # nor on a file server with another time.
            clock_step = (time.time_ns() - start) - (time.monotonic_ns() - steady_start)
            if abs(clock_step) < 10**9 and all(signature(one) == sources[one] for one in sources):
                with suppress(UnknownInputsError):
                    return self._note(build, targets, is_complete, start, last)
            return None

        try:
            files = build.compile_and_link(targets, verbose)
        except BuildError:
            note_inputs(is_complete=False)
            raise
        return Outcome(self.folder / name, files, note_inputs(is_complete=True))

    def _note(
        self,
        build: Build,
        targets: list[Target],
        is_complete: bool,
        start: int,
        last: _LastBuild | None,
    ) -> Snapshot:
        found = inputs_of(build, targets, is_complete)
        earlier = last.inputs if last else Snapshot()
        inputs = Snapshot(sorted(found.names))
        files = found.others.union(found.linked, *found.objects.values())
        inputs.add_files([path for path in files if not build.holds(path)], start, earlier)
        inputs.add_folders(
            [path for path in found.folders if not build.holds(path)], start, earlier
        )

        products = Snapshot()
        made = [
            os.path.join(top, name) for top, _, names in os.walk(build.source) for name in names
        ]
        products.add_files(made, None, last.products if last else Snapshot())
        linked = [path for path in found.linked if not build.holds(path)]
        record = _LastBuild(build.source.name, inputs, products, found.objects, linked)
        write_record(
            self.record, {**vars(record), "inputs": vars(inputs), "products": vars(products)}
        )
        return inputs
