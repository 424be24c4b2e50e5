"""`torchext run` puts this folder on PYTHONPATH, so every Python of its command runs this file."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))


class _ReroutingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        importlib.import_module("torch_extension_cmake._front_end.reroute").reroute(module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        # The command's Python may be that of another environment.
        if name == "torch_extension_cmake":
            return PathFinder.find_spec(name, [os.path.dirname(os.path.dirname(_FOLDER))])
        spec = PathFinder.find_spec(name, path) if name == "torch.utils.cpp_extension" else None
        if spec and spec.origin:
            spec.loader = _ReroutingLoader(name, spec.origin)
        return spec


def _run_the_file_that_this_hides() -> None:
    others = [folder for folder in sys.path if os.path.abspath(folder) != _FOLDER]
    spec = PathFinder.find_spec(__name__, others)
    if spec and spec.loader:
        module = sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, _Finder())
_run_the_file_that_this_hides()
