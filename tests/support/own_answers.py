"""Prints torch's own answers to the probe's questions, in the form of the result variables."""

import builtins
import ctypes
import json
import os
import re

import torch

flags = torch._C._cuda_getArchFlags() if torch.version.cuda else ""
names = dict.fromkeys(flag.split("_")[1] for flag in flags.split())
answers = {
    "TORCH_VERSION": ".".join(torch.__version__.split("+")[0].split("a")[0].split(".")[:3]),
    "TORCH_CUDA_VERSION": torch.version.cuda or "",
    "TORCH_CXX11_ABI": str(int(torch.compiled_with_cxx11_abi())),
    "TORCH_CUDA_ARCHITECTURES": ";".join(names),
    "TORCH_ROOT": os.path.dirname(torch.__file__),
}
# pybind11 keeps its internals under its key, in the interpreter's dictionary or in builtins.
state = ctypes.pythonapi.PyInterpreterState_GetDict
state.restype = ctypes.c_void_p
state.argtypes = [ctypes.c_void_p]
ctypes.pythonapi.PyInterpreterState_Main.restype = ctypes.c_void_p
keys = [
    *ctypes.cast(state(ctypes.pythonapi.PyInterpreterState_Main()), ctypes.py_object).value,
    *vars(builtins),
]

with open(os.path.join(answers["TORCH_ROOT"], "utils/cpp_extension.py")) as file:
    standard = re.search(r"common_cflags.*-std=c\+\+(\d+)|'-fPIC', '-std=c\+\+(\d+)", file.read())

others = {
    "standard": standard[1] or standard[2],
    "openmp": "backend: OpenMP" in torch.__config__.parallel_info(),
    "pybind11": [key for key in keys if key.startswith("__pybind11_internals_v")],
}
print(json.dumps([answers, others]))
