"""Builds the same sources and flags by each route, interleaved, and prints time and memory.

Run it with the Python whose torch is to be measured.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cases import REAL, SMALL, Case
from routes import ROUTES, Commands

CASES = {**SMALL, **REAL}
EDITED = {"cpu-op": "op.cpp"}
TIME_OP = """
import glob, timeit, torch
torch.ops.load_library(glob.glob("build/*op*.so")[0])
values = torch.rand(1 << 23)
print(min(timeit.repeat(lambda: torch.ops.bench.swirl(values, 3.0), number=1, repeat=10)))
"""


def resident_megabytes(marker: bytes) -> float:
    """Of all processes whose environment holds `marker`, detached ones too."""
    pages = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if marker in (process / "environ").read_bytes():
                pages += int((process / "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def measure(commands: Commands, folder: Path, env: dict[str, str]) -> tuple[float, float]:
    """Seconds, and the peak of all its processes' memory together."""
    marker = env["XDG_CACHE_HOME"].encode()
    peak = 0.0
    start = time.perf_counter()
    for command in commands:
        with (folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, resident_megabytes(marker))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(min(0.4, (time.perf_counter() - start) / 5))
        if process.returncode != 0:
            sys.exit((folder / "log").read_text())
    seconds = time.perf_counter() - start
    # Precompiling goes on after a build, and must not slow the next contender.
    while resident_megabytes(marker):
        time.sleep(0.2)
    return seconds, peak


def one_round(
    name: str, case: Case, route: str, arguments: argparse.Namespace
) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        case.copy_sources(folder, arguments.downloads)
        cold, again = ROUTES[route](case, folder, arguments.prefix.resolve())
        env = {**os.environ, "TORCH_CUDA_ARCH_LIST": case.architectures, "XDG_CACHE_HOME": scratch}
        if name not in EDITED:
            env["TORCH_EXTENSION_CACHE_MB"] = (
                "0"  # Nothing will use it, so there is no need to wait for it.
            )
        results = {"cold": measure(cold, folder, env), "no change": measure(again, folder, env)}
        if name in EDITED and arguments.edit:
            source = folder / EDITED[name]
            source.write_text(source.read_text().replace("1000", "1001"))
            results["one-line edit"] = measure(again, folder, env)
        if name == "cpu-op":
            output = subprocess.check_output(
                [sys.executable, "-W", "ignore", "-c", TIME_OP], cwd=folder
            )
            results["running the op"] = (float(output), 0)
        for line in (folder / "log").read_text().splitlines():
            if "needs torch's full headers" in line:
                print(line)
        return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where the package is installed")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument(
        "--routes", nargs="+", choices=ROUTES, default=list(ROUTES), help="ratios are to the first"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-edit", dest="edit", action="store_false")
    parser.add_argument(
        "--downloads", type=Path, default=Path.home() / ".cache/torchextension/envs/sdists"
    )
    arguments = parser.parse_args()

    for name in arguments.cases:
        samples: dict[str, dict[str, list[tuple[float, float]]]] = collections.defaultdict(dict)
        for _ in range(arguments.rounds):
            for route in arguments.routes:
                for step, result in one_round(name, CASES[name], route, arguments).items():
                    samples[step].setdefault(route, []).append(result)
        for step, by_route in samples.items():
            print(f"{name}, {step}")
            medians = {
                route: [statistics.median(column) for column in zip(*rounds)]
                for route, rounds in by_route.items()
            }
            first_seconds, first_peak = medians[arguments.routes[0]]
            for route, (seconds, peak) in medians.items():
                memory = (
                    f"{peak:6.0f} MB ({peak / first_peak:.0%})"
                    if first_peak and step != "no change"
                    else ""
                )
                print(
                    f"  {route:20}{seconds:8.2f} s ({first_seconds / seconds:4.1f}x) {memory}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
