"""Gets a package's source tree, and notes where it came from."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement

from .pip import InstallError, Pip, StepError, without_password


class Source(NamedTuple):
    folder: Path
    extras: set[str]
    direct_url: dict[str, Any] | None  # as in PEP 610; None for a package from an index


def _is_project(folder: Path) -> bool:
    return (folder / "pyproject.toml").is_file() or (folder / "setup.py").is_file()


def _split(spec: str) -> tuple[str, set[str]]:
    """Its URL, or "" for a name, and its extras."""
    path, _, extras = spec.partition("[") if not os.path.exists(spec) else (spec, "", "")
    # As for pip, a bare name means the index, even if a folder has that name.
    if os.path.exists(path) and (os.sep in path or path.startswith(".") or os.path.isfile(path)):
        return Path(path).resolve().as_uri(), set(re.findall(r"[\w.-]+", extras))
    if re.match(r"[a-z+]+://", spec):
        return spec, set()
    try:
        requirement = Requirement(spec)
    except InvalidRequirement:
        raise InstallError("that is no package name, URL or path that exists") from None
    if requirement.name.lower() == "torch":
        raise InstallError("this command builds for the torch that is there, and never replaces it")
    return requirement.url or "", requirement.extras


def _direct_url(url: str, checkout: Path) -> dict[str, Any]:
    address = without_password(url.partition("#")[0])
    if not address.startswith("git+"):
        return {"url": address, "archive_info": {}}
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True).strip()
    repository = re.sub(r"(://[^/]*/[^@]*)@.*", r"\1", address[len("git+") :])
    return {"url": repository, "vcs_info": {"vcs": "git", "commit_id": commit}}


def fetch(spec: str, pip: Pip, bare_python: str, scratch: Path) -> Source:
    """`bare_python` has no packages, so that pip's attempt to run the build fails at once."""
    url, extras = _split(spec)
    if url.endswith(".whl"):
        raise InstallError("that is a wheel, which is built already. Install it with pip")
    if url.startswith("file://") and (folder := Path(unquote(url[len("file://") :]))).is_dir():
        if not _is_project(folder):
            raise InstallError(f"{folder} has neither a pyproject.toml nor a setup.py")
        return Source(folder, extras, {"url": url, "dir_info": {}})

    # pip has no command that only unpacks a source, but --no-clean leaves one in TMPDIR.
    unpacked = scratch / "source"
    unpacked.mkdir()
    options = [
        "--no-deps",
        "--no-binary=:all:",
        "--no-build-isolation",
        "--no-clean",
        f"--dest={scratch}/sdist",
    ]
    failure = ""
    try:
        command = pip.on(bare_python, "download", *options, *pip.index_options, "--", url or spec)
        pip.run("fetching its source", command, env={**os.environ, "TMPDIR": str(unpacked)})
    except StepError as error:
        failure = error.output
    inner = re.search(r"[#&]subdirectory=([^&]+)", url)
    for top in sorted(
        [*unpacked.glob("*"), *unpacked.glob("*/*")], key=lambda path: len(path.parts)
    ):
        if _is_project(folder := top / (inner[1] if inner else "")):
            origin = (
                {**_direct_url(url, top), **({"subdirectory": inner[1]} if inner else {})}
                if url
                else None
            )
            return Source(folder, extras, origin)
    if "No matching distribution" in failure:
        print(failure[-2000:], file=sys.stderr)
        raise InstallError(
            "pip finds no source package of it: the name or version is wrong, the index does not "
            "answer, or it has only wheels. For the last, give its git+ URL or a checkout"
        )
    raise StepError("fetching its source", failure)
