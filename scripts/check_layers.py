"""Checks the layers that docs/architecture.md describes. The argument is the root of a checkout.

It fails on a use of a higher layer or a cycle of uses, in CMake, C++ and Python. In CMake it also
fails on a fact without exactly one owner, and on data that goes through a caller's variables.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import graphlib

# Highest first.
CMAKE_LAYERS = ["api", "target", "cuda", "torch", "base"]
CXX_LAYERS = ["cli", "diagnose", "compile", "environment", "binary", "base"]
PYTHON_LAYERS = ["", "_install", "_front_end", "_wheels", "_compilers", "_tool", "_installation"]

# Their job is to set CMake's or find_package's own variables.
SETS_PUBLIC_VARIABLES = {"_torchext_publish_results"}

Uses = dict[str, set[str]]  # for each module, as "layer/folder/name": the modules that it uses


def cycle_in(uses: Uses) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter({one: uses[one] - {one} for one in sorted(uses)}).prepare()
    except graphlib.CycleError as error:
        yield f"cycle: {' -> '.join(reversed(error.args[1]))}"


def layer_faults(uses: Uses, layers: list[str]) -> Iterator[str]:
    def folder(module: str) -> str:
        return module.rpartition("/")[0]

    ranks = {layer: rank for rank, layer in enumerate(layers)}
    folders: Uses = defaultdict(set)
    for user, used in sorted(uses.items()):
        if user.split("/")[0] not in ranks:
            yield f"{user} is in no layer"
            continue
        for other in sorted(used):
            folders[folder(user)].add(folder(other))
            if ranks.get(other.split("/")[0], len(layers)) < ranks[user.split("/")[0]]:
                yield f"upward use: {user} -> {other}"
    yield from list(cycle_in(uses)) or cycle_in(dict(folders))


def cxx_uses(source: Path) -> Uses:
    """A header and the source of its name are one module."""
    uses: Uses = defaultdict(set)
    for path in [*source.glob("*/**/*.h"), *source.glob("*/**/*.cpp")]:
        for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            found = [one for one in (path.parent / name, source / name) if one.exists()]
            header = found[0].resolve() if found else Path()
            if header.is_relative_to(source):
                uses[module_name(path, source)].add(module_name(header, source))
    return dict(uses)


def module_name(path: Path, root: Path) -> str:
    return str(path.relative_to(root).with_suffix(""))


def python_uses(package: Path) -> Uses:
    def name(path: Path) -> str:
        module = module_name(path, package)
        return module if "/" in module else f"{module}/" if module[0] == "_" else f"/{module}"

    uses: Uses = defaultdict(set)
    for path in package.rglob("*.py"):
        for dots, module, first in re.findall(r"from (\.+)([\w.]*) import (\w*)", path.read_text()):
            used = path.parents[len(dots) - 1].joinpath(*(module or first).split("."))
            uses[name(path)].add(name(used))
    return dict(uses)


def facts_in(text: str, commands: str) -> set[str]:
    calls = re.findall(rf"(?<!\()\b_torchext_({commands})\(([^)]*)\)", text)
    lists = [words.split()[command == "fact" :] for command, words in calls]
    return {name for names in lists for name in names if "$" not in name}


def function_faults(name: str, text: str, facts: set[str]) -> Iterator[str]:
    for target in re.findall(r"\bset\(\s*(\w+)\s(?:(?!\n\s*\w+\().)*?PARENT_SCOPE", text, re.S):
        if name not in SETS_PUBLIC_VARIABLES:
            yield f"{name} sets its caller's {target}: take an <out> argument"
    for names in re.findall(r"return\(PROPAGATE([^)]*)\)", text):
        for target in (word for word in names.split() if "$" not in word):
            yield f"{name} sets its caller's {target}: take an <out> argument"

    # A variable is the function's own if its name, or a prefix such as the `arg` of arg_SOURCES,
    # is an argument of a command other than a condition.
    commands = re.sub(r'"(\\.|[^"\\])*"|\$\{\w*\}', " ", text)
    own = set(re.findall(r"\w+", re.sub(r"\b(else)?if\([^)]*\)|\b\w+\(", " ", commands)))
    read = set(re.findall(r"\$\{([a-z][a-z0-9_]*)\}", text) + re.findall(r"\barg_\w+", text)) | (
        set(re.findall(r"\w+", commands)) & facts
    )
    for variable in sorted(read - own):
        prefixes = [variable[:end] for end in range(len(variable)) if variable[end] == "_"]
        if variable in facts or (own.isdisjoint(prefixes)):
            yield f"{name} reads {variable}, which it neither sets nor gets"


def cmake_faults(modules: Path) -> Iterator[str]:
    texts = {
        module_name(path, modules): re.sub(r"(^|\s)#\s.*", "", path.read_text(), flags=re.M)
        for path in sorted(modules.glob("*/*.cmake"))
    }
    definitions = {
        found[2]: (module, found[1], found[0])
        for module, text in texts.items()
        for found in re.finditer(r"^(function|macro)\(\s*(\w+).*?^end\1", text, re.M | re.S)
    }
    owners: dict[str, str] = {}
    for module, text in texts.items():
        for fact in sorted(facts_in(text, "set_facts")):
            if owners.setdefault(fact, module) != module:
                yield f"the fact {fact} has two owners: {owners[fact]} and {module}"

    uses: Uses = {}
    for module, text in texts.items():
        # A command's name may also be an argument, of cmake_language for one.
        words = set(
            re.findall(
                r"\b_torchext_\w+|\btorch_add_\w+(?=\()", re.sub(r'"(\\.|[^"\\])*"', "", text)
            )
        )
        uses[module] = {definitions[word][0] for word in words & definitions.keys()}
        for called in sorted(set(re.findall(r"\b(_torchext_\w+)\(", text)) - definitions.keys()):
            yield f"{module} calls {called}, which nothing defines"
        for fact in sorted(facts_in(text, "get_facts|fact")):
            if fact in owners:
                uses[module].add(owners[fact])
            else:
                yield f"{module} gets the fact {fact}, which has no owner"
    yield from layer_faults(uses, CMAKE_LAYERS)
    for name, (_, kind, text) in definitions.items():
        if kind == "function":
            yield from function_faults(name, text, set(owners))


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    faults = [
        *cmake_faults(root / "cmake/Modules"),
        *layer_faults(cxx_uses(root / "src"), CXX_LAYERS),
        *layer_faults(python_uses(root / "python/torch_extension_cmake"), PYTHON_LAYERS),
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
