"""`torchext merge`: joins one project's wheels for several versions of torch or CUDA.

Each wheel's binaries move to <project>.builds/<number>/ and keep their paths below it, so that
$ORIGIN still leads to their helpers. Each loader gets the list of its library's builds.
"""

from __future__ import annotations

import filecmp
import itertools
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from .._installation import rule
from .wheel import Wheel, WheelError, torch_specifier

_LIST_START = f"\n{rule('LOADER_LIBRARIES')}".encode()


def _differs(path: Path, wheels: list[Wheel]) -> bool:
    copies = [wheel.root / path for wheel in wheels]
    return not all(
        copy.is_file() and filecmp.cmp(copies[0], copy, shallow=False) for copy in copies
    )


def _needed_by(wheel: Wheel, users: set[Path]) -> set[Path]:
    names = {name for user in users for name in wheel.libraries[user]["binary"]["needed"]}
    found = users | {path for path in wheel.libraries if path.name in names}
    return found if found == users else _needed_by(wheel, found)


def _own_binaries(wheels: list[Wheel]) -> list[set[Path]]:
    """For each wheel: its libraries that differ between the wheels, and those that link one."""
    ours = {path for wheel in wheels for path in wheel.fingerprints}
    differing = {path for path in ours if _differs(path, wheels)}
    return [
        {path for path in wheel.fingerprints if _needed_by(wheel, {path}) & differing}
        for wheel in wheels
    ]


def _loader_of(wheel: Wheel, library: Path) -> Path:
    loader = library.with_name(f"{wheel.fingerprints[library]['name']}.py")
    if loader not in wheel.files or _LIST_START not in (wheel.root / loader).read_bytes():
        raise WheelError(
            f"{library} in {wheel.file} has no loader that could choose among builds. "
            "Build it with this version of TorchExtension, and without NO_LOADER."
        )
    return loader


def _check_movable(wheel: Wheel, library: Path) -> None:
    """torch loads its own and NVIDIA's libraries first, so no way to those is needed."""
    for entry in wheel.libraries[library]["binary"]["search_path"].split(":"):
        folder = os.path.normpath(re.sub(r"^\$\{?ORIGIN\}?", "./" + str(library.parent), entry))
        if (
            "ORIGIN" in entry
            and not (wheel.root / folder).is_dir()
            and not re.match("(torch|nvidia)/", folder)
        ):
            raise WheelError(
                f"{library} in {wheel.file} looks for libraries in {entry}, outside the wheel, and "
                "would not find them after a merge. Drop that entry, and load them before it."
            )


def _targets(wheel: Wheel) -> list[Any]:
    return [(found["torch"], found["requires"]) for found in wheel.fingerprints.values()]


def _check_inputs(wheels: list[Wheel], builds: Path) -> None:
    for wheel in wheels:
        if not wheel.fingerprints:
            raise WheelError(f"{wheel.file} holds no library that TorchExtension built.")
        if (wheel.root / builds).exists():
            raise WheelError(f"{wheel.file} is merged already. Give the wheels that it came from.")
    for one, other in itertools.combinations(wheels, 2):
        if one.root.name != other.root.name:
            raise WheelError(
                f"{one.file} is {one.root.name}, but {other.file} is {other.root.name}. "
                "Give builds of one version of one project."
            )
        if _targets(one) == _targets(other):
            raise WheelError(
                f"{one.file} and {other.file} are built for the same torch, "
                "so nothing could choose between them."
            )


def _check_other_files(wheels: list[Wheel], chosen: set[Path], loaders: set[Path]) -> None:
    """A loader may be missing, as that of a CUDA-only extension is in a CPU build."""
    differing = [
        str(path)
        for path in sorted({path for wheel in wheels for path in wheel.files} - chosen)
        if not path.match("*.dist-info/RECORD")
        and _differs(path, [one for one in wheels if path in one.files or path not in loaders])
    ]
    if differing:
        raise WheelError(
            f"the wheels differ in more than their extensions: {', '.join(differing[:10])}. "
            "Build them from the same source, with the same Python and build tools."
        )


def _join(wheels: list[Wheel]) -> Wheel:
    """Put the others' binaries into the first wheel, and return that."""
    result = wheels[0]
    builds = Path(result.root.name.rpartition("-")[0] + ".builds")
    _check_inputs(wheels, builds)
    own = _own_binaries(wheels)
    choices: dict[Path, list[str]] = {}
    for number, (wheel, binaries) in enumerate(zip(wheels, own), 1):
        wheel.unpin_torch()
        for path in sorted(binaries):
            _check_movable(wheel, path)
            if wheel.fingerprints[path]["kind"] != "library":
                way = os.path.relpath(builds / str(number) / path, path.parent)
                choices.setdefault(_loader_of(wheel, path), []).append(way)
    chosen = set().union(*own)
    _check_other_files(wheels, chosen, set(choices))

    for number, (wheel, binaries) in enumerate(zip(wheels, own), 1):
        for path in _needed_by(wheel, binaries):
            _copy(wheel.root / path, result.root / builds / str(number) / path)
    for path in own[0]:
        (result.root / path).unlink()
    for loader, ways in choices.items():
        source = next(wheel.root / loader for wheel in wheels if loader in wheel.files)
        start, _, rest = source.read_bytes().partition(_LIST_START)
        listed = json.dumps(ways, ensure_ascii=False).encode()
        text = start + _LIST_START + listed + rest[rest.index(b"\n") :]
        (result.root / loader).parent.mkdir(parents=True, exist_ok=True)
        (result.root / loader).write_bytes(text)

    result.pin_torch([torch_specifier(wheel.narrowest_requirement() for wheel in wheels)])
    return result


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def merge(files: list[Path], folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        wheels = [Wheel(file, Path(scratch, str(index))) for index, file in enumerate(files)]
        packed = _join(wheels).pack(Path(scratch, "packed"))
        merged = folder / packed.name
        if merged.exists():
            raise WheelError(f"{merged} exists. Delete it, or give another folder.")
        _copy(packed, merged)
    return merged


def main() -> None:
    """The arguments are the output folder, then the wheels."""
    try:
        print(merge([Path(file) for file in sys.argv[2:]], Path(sys.argv[1])))
    except (WheelError, OSError) as error:
        print(f"torchext: {error}", file=sys.stderr)
        sys.exit(2)
