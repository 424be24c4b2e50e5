"""Print what a build needs to know about this interpreter, as JSON, without importing torch."""

import glob
import importlib.util
import json
import mmap
import os
import re
import sys
import sysconfig


def package_folder(name: str) -> str:
    spec = importlib.util.find_spec(name)
    # A bare folder of that name is a namespace package, which has no origin.
    return os.path.dirname(spec.origin) if spec and spec.origin else ""


def pybind11_internals(torch_folder: str) -> str:
    """The key under which torch's pybind11 shares types; CMake is too slow to search for it."""
    path = os.path.join(torch_folder, "lib", "libtorch_python.so")
    if not torch_folder or not os.path.isfile(path) or not os.path.getsize(path):
        return ""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        match = re.search(rb"__pybind11_internals_(v[0-9]+\w*?)__", data)
        return match[1].decode() if match else ""


def nvccs_in_wheels() -> str:
    """As a CMake list. Under pip's isolation, build requirements have folders of their own."""
    patterns = (f"{glob.escape(folder)}/nvidia/*/bin/nvcc" for folder in sys.path)
    return ";".join(path for pattern in patterns for path in sorted(glob.glob(pattern)))


def is_isolated_by_pip() -> bool:
    """Relies on the name of pip's temporary folder; see tests/slow/test_internals.py."""
    return "pip-build-env-" in os.environ.get("PYTHONPATH", "")


def see_through_pip_isolation() -> None:
    """pip hides the environment that runs it, whose torch is the one that the result will meet."""
    if is_isolated_by_pip():
        # Here, because they would slow every other start.
        import ast
        import subprocess

        script = "import sys; print(); print(ascii(sys.path[1:]))"
        output = subprocess.check_output([sys.executable, "-E", "-c", script], text=True)
        sys.path[:0] = ast.literal_eval(output.splitlines()[-1])


def main() -> None:
    see_through_pip_isolation()
    torch_folder = package_folder("torch")
    description = {
        "executable": sys.executable,
        "version": f"{sys.version_info.major}.{sys.version_info.minor}",
        "abi": f"{sys.implementation.cache_tag}{sys.abiflags}",
        "include_dir": sysconfig.get_path("include"),
        "site_dir": sysconfig.get_path("platlib"),
        "import_path": sys.path,
        "nvccs": nvccs_in_wheels(),
        "is_isolated": is_isolated_by_pip(),
        "torch_dir": torch_folder,
        "pybind11_dir": package_folder("pybind11"),
        "pybind11_key": pybind11_internals(torch_folder),
    }
    print(json.dumps(description))


if __name__ == "__main__":
    main()
