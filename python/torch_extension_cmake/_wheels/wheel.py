"""An unpacked wheel, and the torch that its binaries require."""

from __future__ import annotations

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any, Iterable

from packaging.version import InvalidVersion, Version

from .._installation import prefix

LARGEST_CONTENT = 16 << 30


class WheelError(Exception):
    pass


def _run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode != 0:
        raise WheelError(result.stderr.strip().rpartition("\n")[2])
    return result.stdout


def _is_library(path: Path) -> bool:
    if ".so" not in path.name:
        return False
    with path.open("rb") as file:
        return file.read(5) == b"\x7fELF\x02"


def _minor(version: str) -> tuple[int, int]:
    try:
        return Version(version).major, Version(version).minor
    except InvalidVersion:
        raise WheelError(
            f"no wheel can require torch {version}: that is no PEP 440 version"
        ) from None


def torch_specifier(alternatives: Iterable[dict[str, str]]) -> str:
    """The narrowest specifier that accepts what any of these `requires.torch` entries does."""
    wanted = list(alternatives)
    exact = {entry.get("exact", "") for entry in wanted}
    if len(exact) == 1 and "" not in exact:
        return f"=={exact.pop()}"
    minors = {_minor(entry.get("min") or entry["exact"]) for entry in wanted}
    floors = [_minor(entry["min"]) for entry in wanted if list(entry) == ["min"]]
    first, last = min(minors), min(floors, default=max(minors))
    # A nightly sorts before its release.
    clauses = [f">={first[0]}.{first[1]}{'.dev0' if any(exact) else ''}"]
    if not floors:
        clauses.append(f"<{last[0]}.{last[1] + 1}")
    between = [(first[0], minor) for minor in range(first[1], last[1]) if first[0] == last[0]]
    clauses += [f"!={major}.{minor}.*" for major, minor in between if (major, minor) not in minors]
    return ",".join(clauses)


class Wheel:
    def __init__(self, file: Path, scratch: Path) -> None:
        self.file = file
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_CONTENT:
                    raise WheelError("it unpacks to more than 16 GiB")
            _run(sys.executable, "-m", "wheel", "unpack", "--dest", scratch, file.absolute())
            (self.root,) = scratch.iterdir()
            self.files = sorted(
                path.relative_to(self.root) for path in self.root.rglob("*") if path.is_file()
            )
            # What `torchext inspect` says of each shared library.
            self.libraries: dict[Path, Any] = {
                path: json.loads(_run(prefix() / "bin/torchext", "inspect", "--json", full))
                for path in self.files
                if _is_library(full := self.root / path)
            }
        except (OSError, zipfile.BadZipFile, WheelError) as error:
            raise WheelError(f"{file} is not a readable wheel: {error}") from error
        (self.metadata,) = self.root.glob("*.dist-info/METADATA")
        self.fingerprints: dict[Path, Any] = {
            path: facts["fingerprint"]
            for path, facts in self.libraries.items()
            if facts["fingerprint"]
        }
        for path, facts in self.libraries.items():
            if facts["unknown"]:
                raise WheelError(
                    f"{file}: {path} [fingerprint-format]: its fingerprint has {facts['unknown']}, "
                    "which this release does not know. Upgrade TorchExtension."
                )

    def torch_requirements(self) -> list[dict[str, str]]:
        return [fingerprint["requires"]["torch"] for fingerprint in self.fingerprints.values()]

    def narrowest_requirement(self) -> dict[str, str]:
        """One torch built them all, so they differ only in their floors under the stable ABI."""
        return max(
            self.torch_requirements(),
            key=lambda entry: (list(entry) != ["min"], _minor(entry.get("min") or entry["exact"])),
        )

    def unpin_torch(self) -> None:
        """Take out what `pin_torch` put in for this wheel's own binaries."""
        text = self.metadata.read_bytes()
        for specifier in self.own_specifiers():
            text = text.replace(f"Requires-Dist: torch{specifier}\n".encode(), b"", 1)
        self.metadata.write_bytes(text)

    def own_specifiers(self) -> list[str]:
        return sorted({torch_specifier([entry]) for entry in self.torch_requirements()})

    def pin_torch(self, specifiers: list[str]) -> None:
        """Add to the project's own requirements; an installer meets them all."""
        headers, _, body = self.metadata.read_bytes().partition(b"\n\n")
        pins = "".join(f"\nRequires-Dist: torch{specifier}" for specifier in specifiers)
        self.metadata.write_bytes(headers.rstrip(b"\n") + pins.encode() + b"\n\n" + body)

    def pack(self, folder: Path) -> Path:
        """Write the wheel into a folder that does not exist yet."""
        folder.mkdir()
        _run(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, self.root)
        return next(folder.iterdir())
