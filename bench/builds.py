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
from typing import NamedTuple

from cases import DOWNLOADS, REAL, SMALL, Case
from routes import ROUTES, Commands

CASES = {**SMALL, **REAL}
EDITED = {"cpu-op": "op.cpp"}
TIME_OP = """
import glob, timeit, torch
torch.ops.load_library(glob.glob("build/*op*.so")[0])
values = torch.rand(1 << 23)
print(min(timeit.repeat(lambda: torch.ops.bench.swirl(values, 3.0), number=1, repeat=10)))
"""


class Result(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak of all its processes together
    gpu_code_share: float = 0  # of its processor time, in cicc and ptxas


def processes(marker: bytes) -> list[tuple[str, bool, float]]:
    """Of each whose environment holds `marker`: its name, whether it is running, its megabytes."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if marker in (process / "environ").read_bytes():
                name, _, status = (process / "stat").read_text().partition("(")[2].rpartition(") ")
                pages = int((process / "statm").read_text().split()[1])
                found.append((name, status[0] == "R", pages * os.sysconf("SC_PAGESIZE") / 2**20))
    return found


def measure(commands: Commands, folder: Path, env: dict[str, str]) -> Result:
    marker = env["XDG_CACHE_HOME"].encode()
    peak = 0.0
    running: collections.Counter[str] = collections.Counter()
    start = time.perf_counter()
    for command in commands:
        with (folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            sample = processes(marker)
            peak = max(peak, sum(megabytes for _, _, megabytes in sample))
            running.update(name for name, is_running, _ in sample if is_running)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(min(0.4, (time.perf_counter() - start) / 5))
        if process.returncode != 0:
            sys.exit((folder / "log").read_text())
    seconds = time.perf_counter() - start
    # Precompiling goes on after a build, and must not slow the next contender.
    while processes(marker):
        time.sleep(0.2)
    share = (running["cicc"] + running["ptxas"]) / max(1, sum(running.values()))
    return Result(seconds, peak, share)


def one_round(
    name: str, case: Case, route: str, arguments: argparse.Namespace
) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        case.copy_sources(folder, arguments.downloads)
        cold, again = ROUTES[route](case, folder, arguments.prefix.resolve())
        env = {**os.environ, "TORCH_CUDA_ARCH_LIST": case.architectures, "XDG_CACHE_HOME": scratch}
        rebuilds = name in EDITED and arguments.edit
        if not rebuilds:
            # Nothing will use it, so there is no need to wait for it.
            env["TORCH_EXTENSION_CACHE_MB"] = "0"
        results = {"cold": measure(cold, folder, env)}
        if rebuilds:
            results["no change"] = measure(again, folder, env)
            source = folder / EDITED[name]
            source.write_text(source.read_text().replace("1000", "1001"))
            results["one-line edit"] = measure(again, folder, env)
        if name == "cpu-op":
            output = subprocess.check_output(
                [sys.executable, "-W", "ignore", "-c", TIME_OP], cwd=folder
            )
            results["running the op"] = Result(float(output))
        for line in (folder / "log").read_text().splitlines():
            if "needs torch's full headers" in line:
                print(line)
        return results


def report(title: str, by_route: dict[str, list[Result]]) -> None:
    print(title)
    medians = {
        route: Result(*map(statistics.median, zip(*rounds))) for route, rounds in by_route.items()
    }
    first = next(iter(medians.values()))
    for route, result in medians.items():
        line = f"  {route:20}{result.seconds:8.3f} s ({first.seconds / result.seconds:4.2f}x)"
        if result.megabytes and first.megabytes:
            line += f" {result.megabytes:5.0f} MB ({result.megabytes / first.megabytes:.0%})"
        if result.gpu_code_share:
            line += f", {result.gpu_code_share:.0%} in GPU code"
        rounds = " ".join(f"{one.seconds:.4g}" for one in by_route[route])
        print(f"{line}; rounds: {rounds}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where the package is installed")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument(
        "--routes", nargs="+", choices=ROUTES, default=list(ROUTES), help="ratios are to the first"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-edit", dest="edit", action="store_false")
    parser.add_argument("--downloads", type=Path, default=DOWNLOADS)
    arguments = parser.parse_args()

    for name in arguments.cases:
        samples: dict[str, dict[str, list[Result]]] = collections.defaultdict(dict)
        for _ in range(arguments.rounds):
            for route in arguments.routes:
                for step, result in one_round(name, CASES[name], route, arguments).items():
                    samples[step].setdefault(route, []).append(result)
        for step, by_route in samples.items():
            report(f"{name}, {step}", by_route)


if __name__ == "__main__":
    main()
