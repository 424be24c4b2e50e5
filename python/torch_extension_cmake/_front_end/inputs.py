"""Asks Ninja, the compilers and the linker what a build read, and where they searched."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable

from .._installation import prefix
from .cmake import TORCH_FOLDER, Build
from .target import Target

# The parts of a toolkit that turn a source into code, from the folder of its nvcc.
_NVCC_PARTS = ["cudafe++", "ptxas", "nvlink", "fatbinary", "nvcc.profile", "../nvvm/bin/cicc"]
_NVCC_PARTS += ["../nvvm/libdevice/libdevice.10.bc"]
_NAMES_OUTPUT = r"-Map[=,]|^-f(opt-info|dump-|optimization-record-file|time-trace)"


class UnknownInputsError(Exception):
    """The build cannot be reused, since there is no telling when it is out of date."""


@dataclass
class Inputs:
    objects: dict[str, list[str]] = field(default_factory=dict)  # each one's source and headers
    linked: set[str] = field(default_factory=set)
    others: set[str] = field(default_factory=set)  # compilers, and files that flags name
    folders: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # what was, or may have been, searched for


def _ask(command: list[str], folder: Path) -> str:
    env = {**os.environ, "LC_ALL": "C"}
    try:
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise UnknownInputsError from error
    return os.fsdecode(result.stdout + result.stderr)


def _headers_by_object(build: Build) -> dict[str, list[str]]:
    objects = {}
    for record in _ask([build.ninja, "-t", "deps"], build.folder).split("\n\n"):
        title, *lines = record.split("\n")
        if ": #deps" in title:
            paths = [os.path.join(build.folder, line[4:]) for line in lines if line]
            objects[os.path.join(build.folder, title.rpartition(": #deps")[0])] = paths
    return objects


def _add_named_paths(inputs: Inputs, flags: Iterable[str], folder: Path) -> None:
    """Response files, linker scripts, plugins and the like, and the folders of -L."""
    previous = ""
    for flag in flags:
        if flag.startswith("-D") or previous == "-D":
            inputs.names.update(re.findall(r"[\w.+-]+", flag))  # as in `#include CONFIG`
        elif flag.startswith("-l"):
            inputs.names.update([f"lib{flag[2:]}.so", f"lib{flag[2:]}.a", flag[3:]])
        elif re.match(r"(-Wp,)?-M[MFG]", flag):
            raise UnknownInputsError  # It changes what the depfile lists.
        elif not re.search(_NAMES_OUTPUT, flag):
            takes_options = re.search("-optf|-options-file", previous + flag)
            for name in re.findall(r"(?:^-[BLT]|^|[,=])@?([^,=@-][^,]*)", flag):
                path = os.path.join(folder, name)
                if not os.path.isfile(path):
                    inputs.folders.update([path] if name.startswith("/") else [])
                elif path not in inputs.others:
                    inputs.others.add(path)
                    if takes_options or f"@{name}" in flag:
                        _add_named_paths(inputs, _words_of(path), folder)
        previous = flag


def _device_linked_archives(flags: list[str]) -> set[str]:
    """nvlink has no trace, so these are all that its -l and -L could mean."""
    text = "\0".join(["", *flags])
    folders, names = (re.findall(rf"\0-{option}[=\0]?([^\0]+)", text) for option in "Ll")
    paths = (f"{folder}/lib{name}.a" for folder in folders for name in names)
    return set(filter(os.path.isfile, paths))


def _words_of(response_file: str) -> list[str]:
    try:
        return shlex.split(os.fsdecode(Path(response_file).read_bytes()))
    except (OSError, ValueError) as error:
        raise UnknownInputsError from error


def _add_compiler(inputs: Inputs, command: list[str], folder: Path) -> set[str]:
    """Has it preprocess nothing, verbosely. Returns its search path, absent folders included."""
    is_nvcc = command[-2:] == ["-x", "cu"]
    options = [
        "-x",
        "c++",
        "-E",
        "-Xcompiler=-v" if is_nvcc else "-v",
        os.devnull,
        "-o",
        os.devnull,
    ]
    text = _ask([*command[: -2 if is_nvcc else None], *options], folder)
    search_list = re.search(r"search starts here:\n(.*)^End of search list", text, re.S | re.M)
    if not search_list:
        raise UnknownInputsError
    folders = re.findall("^ (.+)", search_list[1], re.M)
    folders += re.findall('^ignoring (?:nonexistent|duplicate) directory "(.+)"', text, re.M)

    # The driver, and the compiler proper that it runs.
    programs = [command[0], *re.findall(r'^ "?(/.+?)"? -(?:E|cc1) ', text, re.M)]
    if is_nvcc:
        programs += [os.path.join(os.path.dirname(command[0]), part) for part in _NVCC_PARTS]
    inputs.others.update(filter(os.path.isfile, programs))
    for library_path in re.findall("^LIBRARY_PATH=(.*)", text, re.M):
        inputs.folders.update(os.path.realpath(one) for one in library_path.split(":"))
    return {os.path.join(folder, one) for one in folders}


def _add_directives(inputs: Inputs, source: str, search_path: set[str]) -> None:
    """Record each header name that the source tries; a depfile omits a failed __has_include."""
    try:
        text = Path(source).read_bytes().replace(b"\\\n", b"")
    except OSError as error:
        raise UnknownInputsError from error
    if re.search(rb'\.incbin\b|\.include\s*\\"', text):
        raise UnknownInputsError  # The assembler reads a file that no depfile lists.
    directives = b"\n".join(
        re.findall(rb"#[ \t]*(?:include|import|if|elif|define|embed)[^\n]*", text)
    )
    for name in map(os.fsdecode, re.findall(rb'["<]([^"<>\n\0]{1,255})[">]', directives)):
        inputs.names.update(name.split("/"))
        if name.startswith("/") or "../" in name:
            homes = [os.path.dirname(source), *search_path]
            inputs.folders.update(os.path.dirname(os.path.join(home, name)) for home in homes)


def inputs_of(build: Build, targets: list[Target], is_complete: bool) -> Inputs:
    """`is_complete` is false after a failure, when some objects and links are missing."""
    inputs = Inputs(objects=_headers_by_object(build), others={str(prefix() / "bin/torchext")})
    commands = set()
    for entry in json.loads(
        (build.folder / "compile_commands.json").read_bytes().decode(errors="surrogateescape")
    ):
        words = shlex.split(entry["command"])
        output = os.path.join(build.folder, words[len(words) - words[::-1].index("-o")])
        if (is_complete or os.path.exists(output)) and not inputs.objects.get(output):
            raise UnknownInputsError
        # CMake ends a command with `-o OBJECT -c SOURCE`, or for nvcc `-x cu -c SOURCE -o OBJECT`.
        end = words.index("cu") + 1 if words[-2] == "-o" else -4
        commands.add(tuple(words[:end]))

    search_path: set[str] = set()
    for command in commands:
        search_path |= _add_compiler(inputs, list(command), build.folder)
    for target in targets:
        flags = [*target.flags["CXX"], *target.flags["CUDA"], *target.link_flags]
        _add_named_paths(inputs, [*flags, *(target.device_link_flags or [])], build.folder)
        inputs.linked |= _device_linked_archives(target.device_link_flags or [])
    for listing in build.folder.glob("CMakeFiles/*.torchext/link-inputs.txt"):
        inputs.linked.update(os.fsdecode(listing.read_bytes()).splitlines())
    if is_complete and not any(path.endswith(".o") for path in inputs.linked):
        raise UnknownInputsError

    read = {path for paths in inputs.objects.values() for path in paths}
    for path in read:
        if not path.startswith(f"{TORCH_FOLDER}/"):
            _add_directives(inputs, path, search_path)
    for path in read | inputs.linked:
        if not build.holds(path):
            inputs.names.update(path.split("/"))
            inputs.folders.add(os.path.dirname(path))
    # -lname prefers an earlier folder, and within one a shared library to an archive.
    stems = {re.sub(r"\.(a|so[.\d]*)$", "", os.path.basename(path)) for path in inputs.linked}
    inputs.names.update(stem + suffix for stem in stems for suffix in [".a", ".so"])
    inputs.folders |= search_path | set(os.environ.get("LIBRARY_PATH", "").split(":")) - {""}
    inputs.folders.add(f"{TORCH_FOLDER}/lib")
    return inputs
