"""Fetches, builds, checks and installs each package. The old one stays until the last step."""

from __future__ import annotations

import email.message
import json
import os
import signal
import sys
import tempfile
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .._tool import ToolError, ask, cause_in, first_error
from .build import Builder, without_torch
from .pip import InstallError, Pip, StepError
from .source import Source, fetch


def _note_origin(wheel: Path, source: Source, pip: Pip) -> email.message.Message:
    """So that doctor can name the command that builds it again. Returns the wheel's metadata."""
    with zipfile.ZipFile(wheel, "a") as archive:
        (metadata,) = [
            name
            for name in archive.namelist()
            if Path(name).match("*.dist-info/METADATA") and name.count("/") == 1
        ]
        folder = Path(metadata).parent
        archive.writestr(f"{folder}/torchext", "\n".join(pip.options_to_repeat()))
        if source.direct_url:
            archive.writestr(f"{folder}/direct_url.json", json.dumps(source.direct_url))
        return email.message_from_bytes(archive.read(metadata))


def _dependencies(
    metadata: email.message.Message, extras: set[str], torch: str | None
) -> list[str]:
    needed = []
    for requirement in map(Requirement, metadata.get_all("Requires-Dist", [])):
        marker, requirement.marker = requirement.marker, None
        if marker and not any(marker.evaluate({"extra": extra}) for extra in extras or [""]):
            continue
        if (
            canonicalize_name(requirement.name) == "torch"
            and torch
            and not requirement.specifier.contains(torch, prereleases=True)
        ):
            raise InstallError(
                f"it requires {requirement}, but this is torch {torch}, which this command never "
                "replaces. Choose another version of it, or add -- --no-deps"
            )
        needed.append(str(requirement))
    return without_torch(needed)


def _load_error(wheel: Path, python: str) -> str:
    print("  checking", file=sys.stderr, flush=True)
    with zipfile.ZipFile(wheel) as archive:
        if not any(".so" in Path(name).suffixes for name in archive.namelist()):
            print(
                "  It holds no compiled code. It may build that at its first import.",
                file=sys.stderr,
            )
            return ""
    return first_error(ask("doctor", "--", str(wheel), python=python)["findings"])


def _install(spec: str, python: str, pip: Pip, scratch: Path) -> str:
    builder = Builder(python, pip, scratch)
    source = fetch(spec, pip, builder.python, scratch)
    wheel = builder.build(source.folder)
    metadata = _note_origin(wheel, source, pip)
    error = _load_error(wheel, python)
    # A dependency may bring the library that is missing.
    if (
        (not error or "[missing-library]" in error)
        and "--no-deps" not in pip.options
        and (needed := _dependencies(metadata, source.extras, builder.users["pinned"].get("torch")))
    ):
        command = pip.on(
            python, "install", f"--constraint={builder.constraints}", *pip.options, "--", *needed
        )
        pip.run_to_its_end("installing its dependencies", command)
        error = error and _load_error(wheel, python)
    if error:
        raise InstallError(f"what was built would not load:\n{error}")

    # By name, so that pip does not record the scratch folder as its origin. The variable replaces
    # any links that the user has configured, where a prebuilt wheel could win.
    name = f"{metadata['Name']}=={metadata['Version']}"
    options = ["--no-deps", "--force-reinstall", "--upgrade", "--no-index", *pip.place_options]
    command = pip.on(python, "install", *options, "--", name)
    pip.run_to_its_end("installing", command, PIP_FIND_LINKS=wheel.as_uri())
    return name.replace("==", " ")


def _report(spec: str, error: Exception, python: str, log: Path) -> None:
    cause = ""
    if isinstance(error, StepError):
        cause = cause_in(error.output, python, {**os.environ, "TORCHEXT_INTERFACE": "setup.py"})
        print(
            "".join(line[:300].rstrip() + "\n" for line in error.output.splitlines()[-40:]),
            file=sys.stderr,
        )
    whole = f" The whole log is {log}" if log.stat().st_size else ""
    print(
        f"torchext: {spec} is not installed, and any earlier install of it is as it was.{whole}",
        file=sys.stderr,
    )
    print(cause or f"Cause: {error}", file=sys.stderr)


def main() -> None:
    """The arguments are the interpreter, the packages, -- and pip's options."""
    dashes = sys.argv.index("--")
    python, *specs = sys.argv[1:dashes]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the scratch folder is removed
    descriptor, log = tempfile.mkstemp(prefix="torchext-install-", suffix=".log")
    os.close(descriptor)
    for spec in specs:
        print(spec, file=sys.stderr, flush=True)
        try:
            with tempfile.TemporaryDirectory(prefix="torchext-install-") as scratch:
                pip = Pip(python, sys.argv[dashes + 1 :], Path(log))
                print(f"Installed {_install(spec, python, pip, Path(scratch))}")
        except (InstallError, ToolError, OSError, ValueError) as error:
            _report(spec, error, python, Path(log))
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(130)
    os.remove(log)
