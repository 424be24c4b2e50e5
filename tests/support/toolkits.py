"""Toolkits and compilers that are scripts around the real ones."""

import re
import shutil

from support import NVCC, run, write


def nvcc_claiming(version, toolkit):
    """The real nvcc under another version number."""
    banner = f"release {version.rsplit('.', 1)[0]}, V{version}"
    script = f'#!/bin/sh\n[ "$1" = --version ] && echo "nvcc: NVIDIA (R) Cuda compiler driver\n{banner}" && exit\n'
    return write(toolkit / "bin/nvcc", f'{script}exec "{NVCC}" "$@"\n', executable=True)


def compiler_too_new(path):
    script = '#!/bin/sh\n[ "$1" = -dumpversion ] && echo 99 && exit\nexec g++ -U__GNUC__ -D__GNUC__=99 "$@"\n'
    return write(path, script, executable=True)


def compiler_that_nvcc_takes():
    """The default g++ may be too new for it."""
    steps = run(NVCC, "--dryrun", "-E", "-x", "cu", "/dev/null")
    return shutil.which(re.search(r"^#\$ (\S+) .*-E ", steps, re.M)[1].replace('"', ""))
