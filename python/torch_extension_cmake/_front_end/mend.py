"""Under `torchext install` alone: drops flags of a package's that are sure to fail its build.

Its user cannot edit the package, as the author of a setup.py or a JIT call can.
"""

from __future__ import annotations

import json
import os
import re

from .target import Target

_YEARS = {"98": 0, "03": 3, "0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26}


def _is_hopeless(option: str, standard: int, architectures: list[str]) -> bool:
    if found := re.fullmatch(r"--?std[= ](?:c|gnu)\+\+(\w\w)", option):
        return _YEARS.get(found[1], int(found[1]) if found[1].isdigit() else standard) < standard
    names = (
        re.findall(r"(?:sm|compute)_(\d+[af]?)", option)
        if re.match(r"-gencode|--generate-code|-arch|--gpu-arch", option)
        else []
    )
    return bool(architectures) and not set(names) <= set(architectures)


def mend_flags(target: Target) -> None:
    if "TORCHEXT_MEND_FLAGS" not in os.environ:
        return
    standard, architectures = json.loads(os.environ["TORCHEXT_MEND_FLAGS"])
    for flags in target.flags.values():
        kept: list[str] = []
        words = iter(flags)
        for word in words:
            takes_value = word in (
                "-gencode",
                "--generate-code",
                "-arch",
                "--gpu-architecture",
                "-std",
                "--std",
            )
            option = [word, next(words, "")] if takes_value else [word]
            if _is_hopeless(" ".join(option), int(standard), architectures):
                print(f"note: {target.name}: left out {' '.join(option)}, which cannot build here")
            else:
                kept += option
        flags[:] = kept
