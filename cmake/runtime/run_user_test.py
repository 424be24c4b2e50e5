"""The test <name>.test: runs the user's file with the extension importable.

Usage: run_user_test.py LIBRARY FILE
"""

from __future__ import annotations

import ast
import os
import sys
from pathlib import Path


def import_root(library: Path) -> Path:
    """The folder above the package that the library was built into, if any."""
    folder = library.parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return folder


def only_defines_tests(source: bytes) -> bool:
    """Whether running the file as a script would pass without running its tests."""
    tree = ast.parse(source)
    tests = {
        node.name
        for node in tree.body
        if (isinstance(node, ast.FunctionDef) and node.name.startswith("test"))
        or (isinstance(node, ast.ClassDef) and "Test" in node.name)
    }
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    used |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return bool(tests) and not used & {*tests, "__name__", "main"}


def main() -> None:
    library, test = map(Path, sys.argv[1:])
    search_path = [str(import_root(library)), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    os.environ["TORCH_EXTENSION_LIBRARY"] = str(library)
    command = [sys.executable, "-B"]
    if only_defines_tests(test.read_bytes()):
        command += ["-m", "pytest", "-p", "no:cacheprovider"]
    os.execv(sys.executable, [*command, str(test)])


if __name__ == "__main__":
    main()
