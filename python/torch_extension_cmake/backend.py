"""scikit-build-core's backend, whose wheels also pin the torch that their binaries require.

There is no prepare_metadata hook: the pin is known only after the build, and pip must see it.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build as _scikit_build
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist

from ._wheels.build_log import ending_with_its_cause
from ._wheels.toolkit import toolkit_requirements
from ._wheels.wheel import Wheel

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return [*_scikit_build.get_requires_for_build_wheel(config_settings), *toolkit_requirements()]


def get_requires_for_build_editable(config_settings: Any = None) -> list[str]:
    return [
        *_scikit_build.get_requires_for_build_editable(config_settings),
        *toolkit_requirements(),
    ]


def _pinned(folder: str, name: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Wheel(Path(folder, name), Path(scratch, "unpacked"))
        wheel.pin_torch(wheel.own_specifiers())
        shutil.copyfile(wheel.pack(Path(scratch, "packed")), wheel.file)
    return name


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    os.environ["TORCHEXT_ONE_OFF"] = "1"  # No rebuild will follow, so nothing is precompiled.
    with ending_with_its_cause():
        name = _scikit_build.build_wheel(wheel_directory, config_settings)
    return _pinned(wheel_directory, name)


def build_editable(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    with ending_with_its_cause():
        name = _scikit_build.build_editable(wheel_directory, config_settings)
    return _pinned(wheel_directory, name)
