"""A virtual environment whose torch holds only what the package reads, with tiny real libraries.

It costs milliseconds where a torch header costs 15 s. tests/matrix backs it with real installs.
"""

import shutil
import sys
import sysconfig
import venv
from pathlib import Path

from support import run, write

C10_SOURCE = """#include <string>
namespace c10 {
int describe(const std::string&) { return 1; }
std::string demangle(const char* name) { return name; }
}
"""
OTHERS = ["torch_cpu", "torch", "torch_python", "c10_cuda", "torch_cuda"]

PACKAGE = """import ctypes, types
from . import version
for name in {libraries}:
    ctypes.CDLL(f"{{__path__[0]}}/lib/lib{{name}}.so")
__version__ = version.__version__
ops = types.SimpleNamespace(load_library=ctypes.CDLL)
_C = types.SimpleNamespace(_dispatch_library=lambda *arguments: None)
def compiled_with_cxx11_abi(): return {abi}
"""


def compile_libraries(folder):
    for abi in (0, 1):
        flags = ["-shared", "-fPIC", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", "-Wl,-soname,libc10.so"]
        run("c++", *flags, write(folder / "c10.cpp", C10_SOURCE), "-o", folder / f"c10-{abi}.so")
    key = write(folder / "key.c", 'const char* key = "__pybind11_internals_v11_system_abi__";')
    for name in OTHERS:
        needs = ["-Wl,--no-as-needed,-rpath,$ORIGIN", folder / "c10-1.so"]
        needs += [folder / "libtorch_cpu.so"] * (name == "torch")
        run(
            "cc",
            "-shared",
            "-fPIC",
            key,
            f"-Wl,-soname,lib{name}.so",
            *needs,
            "-o",
            folder / f"lib{name}.so",
        )
    return folder


class StandIn:
    def __init__(self, prefix, libraries, **facts):
        venv.create(prefix, symlinks=True)
        self.prefix = prefix
        self.python = prefix / "bin/python"
        self.site = Path(sysconfig.get_path("platlib", vars={"platbase": str(prefix)}))
        self.root = self.site / "torch"
        self.libraries = libraries
        self.install(**facts)

    def install(self, version="2.11.0", cuda=None, abi=1, standard=17, pybind11=11, sm=(80, 90)):
        shutil.rmtree(self.root, ignore_errors=True)
        numbers = zip(["MAJOR", "MINOR", "PATCH"], version.replace("a", ".").split("."))
        header = "".join(f"#define TORCH_VERSION_{k} {v.split('+')[0]}\n" for k, v in numbers)
        gencode = ";".join(f"-gencode;arch=compute_{n},code=sm_{n}" for n in sm)
        names = OTHERS if cuda else OTHERS[:3]
        files = {
            "__init__.py": PACKAGE.format(abi=bool(abi), libraries=names),
            "version.py": f"__version__ = {version!r}\ncuda = {cuda!r}\n",
            "include/torch/csrc/api/include/torch/version.h": header,
            "include/ATen/Config.h": "#define AT_PARALLEL_OPENMP 1\n",
            "include/ATen/cuda/CUDAConfig.h": f'#define NVCC_FLAGS_EXTRA "{gencode}"\n',
            "include/pybind11/detail/internals.h": f"#define PYBIND11_INTERNALS_VERSION {pybind11}\n",
            "share/cmake/Torch/TorchConfig.cmake": f"CXX_STANDARD {standard}\n",
        }
        for name, text in files.items():
            write(self.root / name, text)
        (self.root / "lib").mkdir()
        shutil.copy(self.libraries / f"c10-{abi}.so", self.root / "lib/libc10.so")
        for name in names:
            shutil.copy(self.libraries / f"lib{name}.so", self.root / "lib")

    def run(self, code, folder, env=None, status=0):
        """Runs Python code that can import from `folder`."""
        env = {"PYTHONPATH": folder, **(env or {})}
        return run(self.python, "-B", "-c", code, env=env, status=status)


PYTHON_ABI = f"{sys.implementation.cache_tag}{sys.abiflags}"
