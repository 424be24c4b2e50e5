"""Changes after which `load` must give a new binary. Each yields what is right and what it got.

Usage, in an empty folder and with a Python that has torch and the package: jit_changes.py NAME...
"""

import ctypes
import os
import pickle
import subprocess
import sys
import time
import traceback
from pathlib import Path

import torch
from torch_extension_cmake.cpp_extension import load, load_inline

MODULE = """#include <Python.h>
static PyModuleDef definition{PyModuleDef_HEAD_INIT, "%s"};
PyMODINIT_FUNC PyInit_%s() { auto* module = PyModule_Create(&definition); PyModule_AddIntConstant(module, "value", %d); return module; }
"""


def put(path, text, mode=0o644):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    Path(path).chmod(mode)


def source(expression, before=""):
    put("main.cpp", f'{before}\nextern "C" int value() {{ return {expression}; }}\n')


def library(**arguments):
    return load(Path.cwd().name, "main.cpp", is_python_module=False, **arguments)


def value(**arguments):
    return ctypes.CDLL(library(**arguments)).value()


def archive(folder, number, kind="rc"):
    put(f"{folder}/k.c", f"int k(void) {{ return {number}; }}")
    subprocess.run(
        f"cc -fPIC -c k.c && ([ -e libk.a ] && [ {kind} = rcT ] || ar {kind} libk.a k.o)",
        shell=True,
        cwd=folder,
        check=True,
    )


def archive_named_by_l():
    source("k()", 'extern "C" int k();')
    os.mkdir("early")
    for folder, number in ("late", 1), ("late", 2), ("early", 3):
        archive(folder, number)
        yield number, value(extra_ldflags=["-Learly", "-Llate", "-lk"])


def member_of_thin_archive():
    source("k()", 'extern "C" int k();')
    for number in 1, 2:
        archive("lib", number, "rcT")
        yield number, value(extra_ldflags=["lib/libk.a"])


def hidden_header():
    source("N", '#include "sub/config.h"')
    os.mkdir("local")
    for number, folder in (1, "default"), (2, "local"), (3, "."):
        put(f"{folder}/sub/config.h", f"#define N {number}\n")
        yield number, value(extra_include_paths=["local", "default"])


def header_that_was_only_asked_for():
    source(
        "N",
        '#if __has_include(<extra.h>)\n#define N 2\n#elif __has_include("../up.h")\n#define N 3\n#else\n#define N 1\n#endif',
    )
    for number, file in (1, "other.h"), (3, "../up.h"), (2, "absent/extra.h"):
        put(file, "")
        yield number, value(extra_cflags=[f"-I{Path.cwd()}/absent"])


def response_file():
    source("N")
    put("outer.rsp", f"@{Path.cwd()}/inner.rsp")
    for number in 1, 2:
        put("inner.rsp", f"-DN={number}")
        yield number, value(extra_cflags=["@outer.rsp"])


def file_that_the_assembler_reads():
    source(
        "data[0] - '0'",
        f'asm(".hidden data; data: .incbin \\"{Path.cwd()}/data\\""); extern "C" [[gnu::visibility("hidden")]] char data[];',
    )
    for number in 1, 2:
        put("data", str(number))
        yield number, value()


def processor_behind_native():
    source(1)
    real = Path.read_text
    paths = set()
    for model in "one", "two":
        Path.read_text = lambda path, model=model: (
            f"model name: {model}" if path.name == "cpuinfo" else real(path)
        )
        paths.add(library(extra_cflags=["-mtune=native"]))
    yield 2, len(paths)


def same_size_and_date():
    for number in 1, 2:
        source(number)
        os.utime("main.cpp", (1, 1))
        yield number, value()


def other_compiler():
    source("N", "#ifndef N\n#define N 1\n#endif")
    yield 1, value()
    os.environ["PATH"] = f"{Path.cwd()}/bin:{os.environ['PATH']}"
    for number in 2, 3:
        put("bin/c++", f'#!/bin/sh\nexec g++ -DN={number} "$@"\n', 0o755)
        yield number, value()


def clock_that_steps_back():
    real = time.time_ns
    for number, offset in (1, 3600), (2, 0), (3, 0):
        time.time_ns = lambda offset=offset: real() + offset * 10**9
        source(number)
        yield number, value()
        for path in Path(os.environ["TORCH_EXTENSIONS_DIR"], Path.cwd().name).rglob("*"):
            os.utime(path, (real() / 1e9 + 3600,) * 2)


def truncated_result():
    source(1)
    child = os.fork()
    if child == 0:
        os.truncate(library(), 100)
        os._exit(0)
    os.waitpid(child, 0)
    yield 1, value()


def ninja_that_cannot_list_headers():
    real = subprocess.run
    subprocess.run = lambda command, **options: real(
        ["false"] if "deps" in command else command, **options
    )
    source("N", '#include "config.h"')
    for number in 1, 2:
        put("config.h", f"#define N {number}\n")
        yield number, value()


def edit_undone():
    torch.library.define("notebook::f", "(int x) -> int")
    text = """#include <torch/csrc/stable/library.h>
    static void f(StableIValue* stack, uint64_t, uint64_t) { stack[0] = %d; }
    STABLE_TORCH_LIBRARY_IMPL(notebook, CompositeExplicitAutograd, m) { m.impl("f", &f); }"""
    for number in 1, 2, 1:
        load_inline("notebook", text % number, is_python_module=False, no_implicit_headers=True)
        yield number, torch.ops.notebook.f(0)


def module_forgotten():
    text = '#include <pybind11/pybind11.h>\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.attr("value") = %d; pybind11::enum_<std::byte>(m, "Byte", pybind11::module_local()); }'
    for number in 1, 2:
        module = load_inline(
            "forgotten", text % number, no_implicit_headers=True, extra_cflags=["-O0"]
        )
        yield number, module.value
        if number == 1:
            yield module.Byte, pickle.loads(pickle.dumps(module.Byte))
        sys.modules.pop("forgotten", None)


def users_own_module():
    sys.path.insert(0, os.getcwd())
    put("before.py", "value = 'own'")
    for name in "before", "after", "unclaimed":
        yield 1, load_inline(name, MODULE % (name, name, 1), no_implicit_headers=True).value
    put("later/after.py", "value = 'own'")
    sys.path.append(f"{os.getcwd()}/later")
    yield ["own", "own", 1], [__import__(name).value for name in ["before", "after", "unclaimed"]]


def holds(name):
    """In a process and a folder of its own."""
    child = os.fork()
    if child == 0:
        try:
            os.makedirs(f"{name}/{name}")
            os.chdir(f"{name}/{name}")
            pairs = list(globals()[name]())
            assert pairs and all(right == found for right, found in pairs), pairs
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


if __name__ == "__main__":
    sys.exit(" ".join(name for name in sys.argv[1:] if not holds(name)) or 0)
