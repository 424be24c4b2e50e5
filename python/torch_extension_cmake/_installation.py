"""Where pip put the rest of this package."""

import json
import re
from pathlib import Path

PACKAGE = Path(__file__).absolute().parent


def prefix() -> Path:
    """The folder that holds bin/torchext and share/cmake/TorchExtension.

    Locate.cmake searches in the same way, for CMake.
    """
    for folder in PACKAGE.parents:
        if (folder / "share/cmake/TorchExtension").is_dir():
            return folder
    raise RuntimeError(f"no folder above {PACKAGE} holds TorchExtension. Reinstall it.")


def rule(name: str) -> str:
    """The rule TORCHEXT_<name> of the CMake package's runtime/shared/rules.h."""
    text = (prefix() / "share/cmake/TorchExtension/runtime/shared/rules.h").read_text("utf-8")
    return str(json.loads(re.findall(f"#define TORCHEXT_{name} (.*)", text)[0]))
