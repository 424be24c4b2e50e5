"""Loads a JIT result into this process."""

from __future__ import annotations

import importlib.util
import shutil
import sys
import threading
import uuid
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

_loading = threading.RLock()
_history: dict[str, list[Path]] = {}  # for each name, the results in the order of their loads
_latest: dict[str, Any] = {}


class _LastResort:
    """Lets `import NAME` and pickle find a JIT module, if nothing else has that name."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_known = isinstance(_latest.get(name), ModuleType)
        return ModuleSpec(name, self) if is_known else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = _latest[module.__name__]


def _copy_of(library: Path, number: int) -> Path:
    """The dynamic loader runs a file's registrations once, however often it is asked for."""
    folder = library.parent / f"again-{number}"
    folder.mkdir(exist_ok=True)
    for file in [library, *library.parent.glob("*.py")]:
        draft = folder / f"draft-{uuid.uuid4().hex}"
        shutil.copy(file, draft)
        draft.replace(folder / file.name)
    return folder / library.name


def _run_loader(library: Path, name: str, full_name: str) -> Any:
    """Gives the module, if it is one. The loader checks the fingerprint."""
    spec = importlib.util.spec_from_file_location(full_name, library.with_name(f"{name}.py"))
    assert spec and spec.loader
    try:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
        return sys.modules.get(full_name)
    finally:
        sys.modules.pop(full_name, None)


def load_result(library: Path, name: str, is_module: bool) -> Any:
    """The module, or the path of the op library."""
    with _loading:
        history = _history.setdefault(name, [])
        if history[-1:] == [library]:
            return _latest[name]
        # Python and pybind11 both remember a module by its full name.
        is_free = not history and name not in sys.modules and not importlib.util.find_spec(name)
        file = _copy_of(library, history.count(library)) if library in history else library
        module = _run_loader(file, name, name if is_free else f"{name}_v{len(history)}.{name}")
        if name in _latest and sys.modules.get(name) is _latest[name]:
            del sys.modules[name]
        if is_module and not any(isinstance(finder, _LastResort) for finder in sys.meta_path):
            sys.meta_path.append(_LastResort())
        history.append(library)
        _latest[name] = module if is_module else str(file)
        return _latest[name]
