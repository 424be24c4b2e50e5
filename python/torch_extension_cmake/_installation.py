"""Where pip put the rest of this package."""

from pathlib import Path

PACKAGE = Path(__file__).absolute().parent


def prefix() -> Path:
    """The folder that holds bin/torchext and share/cmake/TorchExtension."""
    for folder in PACKAGE.parents:
        if (folder / "share/cmake/TorchExtension").is_dir():
            return folder
    raise RuntimeError(f"no folder above {PACKAGE} holds TorchExtension. Reinstall it.")
