"""Reads CC, CXX and NVCC_CCBIN as torch's builder and nvcc do."""

from __future__ import annotations

import os
import shlex
import shutil


def split_command(text: str) -> tuple[list[str], str, list[str]]:
    """Splits "ccache g++ -m64" into its launcher, its compiler and its flags."""
    words = [text] if shutil.which(text) else shlex.split(text)
    end = next((place for place, word in enumerate(words) if word.startswith("-")), len(words))
    programs = [
        os.path.abspath(found) if (found := shutil.which(word)) else word for word in words[:end]
    ]
    return programs[:-1], "".join(programs[-1:]), words[end:]


def host_compiler(ccbin: str = "") -> str:
    """-ccbin, else CC, else NVCC_CCBIN. Empty if the choice is left to nvcc."""
    compiler = ccbin or os.environ.get("CC") or os.environ.get("NVCC_CCBIN")
    if not compiler:
        return ""
    return split_command(f"{compiler}/gcc" if os.path.isdir(compiler) else compiler)[1]
