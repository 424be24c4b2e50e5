"""Times what TorchExtension adds, beside the usual way of doing the same, in one run.

Usage: PYTHON overheads.py PREFIX, where PYTHON has torch and the package is installed in PREFIX.
"""

from __future__ import annotations

import functools
import importlib.util
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

ROUNDS = 5
PROJECT = "cmake_minimum_required(VERSION 4.4)\nproject(p CXX)\n"
TIME_IMPORT = """
import time, torch
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""


def run(*command: object, cwd: Path | None = None) -> str:
    words = [str(part) for part in command]
    return subprocess.run(words, cwd=cwd, check=True, capture_output=True, text=True).stdout


def wall_time(*command: object) -> float:
    start = time.perf_counter()
    run(*command)
    return time.perf_counter() - start


def configure(folder: Path, body: str, *options: str) -> None:
    shutil.rmtree(folder / "build", ignore_errors=True)
    (folder / "CMakeLists.txt").write_text(PROJECT + body)
    run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *options)


def find_package_time(folder: Path, package: str, *options: str) -> float:
    """Seconds inside find_package, in a new build folder."""
    stamp = 'string(TIMESTAMP {} "%s%f")\n'.format
    save = 'file(WRITE "${CMAKE_BINARY_DIR}/times" "[${start}, ${end}]")\n'
    body = f"{stamp('start')}find_package({package} REQUIRED)\n{stamp('end')}{save}"
    configure(folder, body, *options)
    start, end = json.loads((folder / "build/times").read_text())
    return float(end - start) / 1e6


def many_targets_time(folder: Path, extensions: int, kind: str, *options: str) -> float:
    """Seconds to configure and generate them, each over a chain of five times as many libraries."""
    (folder / "empty.cpp").touch()
    lines = ["find_package(TorchExtension REQUIRED)", "add_library(l0 INTERFACE)"]
    for number in range(1, 5 * extensions + 1):
        lines.append(f"torch_add_library(l{number} {kind} SOURCES empty.cpp)")
        lines.append(f"target_link_libraries(l{number} PUBLIC l{number - 1})")
    for number in range(extensions):
        lines.append(f"torch_add_extension(e{number} SOURCES empty.cpp)")
        lines.append(f"target_link_libraries(e{number} PRIVATE l{5 * extensions})")
    start = time.perf_counter()
    configure(folder, "\n".join(lines), *options)
    return time.perf_counter() - start


def compare(title: str, contenders: dict[str, Callable[[], float]]) -> None:
    """Prints each one's median over interleaved rounds."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, measure in contenders.items():
            try:
                times[name].append(measure())
            except subprocess.CalledProcessError:
                times[name].clear()
    print(title)
    for name, values in times.items():
        result = f"{statistics.median(values) * 1000:8.1f} ms" if len(values) == ROUNDS else "fails"
        print(f"  {name:42}{result}")


def main() -> None:
    prefix = Path(sys.argv[1]).resolve()
    spec = importlib.util.find_spec("torch")
    assert spec and spec.origin, "this interpreter has no torch"
    torch = Path(spec.origin).parent
    ours = [f"-DTorchExtension_ROOT={prefix}", f"-DPython_EXECUTABLE={sys.executable}"]
    no_cuda = [*ours, "-DTORCH_EXTENSION_CUDA=OFF"]
    theirs = f"-DCMAKE_PREFIX_PATH={torch};{sys.prefix}"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare(
            "find_package",
            {
                "TorchExtension, CPU": lambda: find_package_time(
                    folder, "TorchExtension", *no_cuda
                ),
                "TorchExtension": lambda: find_package_time(folder, "TorchExtension", *ours),
                "Torch": lambda: find_package_time(folder, "Torch", theirs),
            },
        )

        compare(
            "configuring many targets",
            {
                f"{count} extensions, {5 * count} {kind} libraries": functools.partial(
                    many_targets_time, folder, count, kind, *no_cuda
                )
                for kind in ["STATIC", "SHARED"]
                for count in [3, 30]
            },
        )

        (folder / "e.cpp").write_text(
            '#include <torch/library.h>\nTORCH_LIBRARY(e, m) { m.def("f(int x) -> int"); }\n'
        )
        body = "find_package(TorchExtension REQUIRED)\ntorch_add_extension(e SOURCES e.cpp)\n"
        configure(folder, body, *no_cuda)
        build = folder / "build"
        run("cmake", "--build", build)

        def import_time(code: str) -> float:
            return float(run(sys.executable, "-c", TIME_IMPORT.format(code), cwd=build))

        compare(
            "loading a small library",
            {
                "the loader": lambda: import_time("import e"),
                "torch.ops.load_library": lambda: import_time("torch.ops.load_library('libe.so')"),
            },
        )

        largest = max((torch / "lib").glob("*.so"), key=lambda path: path.stat().st_size)
        for library in [build / "libe.so", largest]:
            command = [prefix / "bin/torchext", "inspect", library]
            compare(
                f"{library.name}, {library.stat().st_size / 1e6:.2f} MB",
                {"torchext inspect": functools.partial(wall_time, *command)},
            )


if __name__ == "__main__":
    main()
