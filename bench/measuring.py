"""Runs commands, and reports their time and memory side by side."""

from __future__ import annotations

import collections
import contextlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak of all its processes together
    gpu_code_share: float = 0  # of its processor time, in cicc and ptxas
    background: float = 0  # the processor seconds of what went on after it


class Process(NamedTuple):
    name: str
    is_running: bool
    megabytes: float
    seconds: float  # on a processor


def empty_caches(scratch: str, uses_ccache: bool) -> dict[str, str]:
    launchers = {f"CMAKE_{name}_COMPILER_LAUNCHER": "ccache" for name in ["CXX", "CUDA"]}
    return {
        **os.environ,
        **(launchers if uses_ccache else {"TORCH_NO_COMPILER_WRAPPER": "1"}),
        "CCACHE_DIR": f"{scratch}/ccache",
        "TORCH_CUDA_ARCH_LIST": "9.0",
        "TORCH_EXTENSIONS_DIR": f"{scratch}/jit",
        "XDG_CACHE_HOME": scratch,
    }


def processes(marker: bytes) -> dict[str, Process]:
    """Each whose environment holds `marker`, by its id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if marker in (process / "environ").read_bytes():
                name, _, rest = (process / "stat").read_text().partition("(")[2].rpartition(") ")
                status = rest.split()
                megabytes = int(status[21]) * os.sysconf("SC_PAGESIZE") / 2**20
                seconds = (int(status[11]) + int(status[12])) / os.sysconf("SC_CLK_TCK")
                found[process.name] = Process(name, status[0] == "R", megabytes, seconds)
    return found


def measure(commands: list[list[str]], folder: Path, env: dict[str, str]) -> Result:
    marker = env["XDG_CACHE_HOME"].encode()
    peak = 0.0
    running: collections.Counter[str] = collections.Counter()
    start = time.perf_counter()
    for command in commands:
        with (folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            sample = processes(marker).values()
            peak = max(peak, sum(one.megabytes for one in sample))
            running.update(one.name for one in sample if one.is_running)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(min(0.4, (time.perf_counter() - start) / 5))
        if process.returncode != 0:
            sys.exit((folder / "log").read_text())
    seconds = time.perf_counter() - start
    # Precompiling goes on after a build, and must not slow the next contender.
    background: dict[str, Process] = {}
    while left := processes(marker):
        background.update(left)
        time.sleep(0.2)
    share = (running["cicc"] + running["ptxas"]) / max(1, sum(running.values()))
    return Result(seconds, peak, share, sum(one.seconds for one in background.values()))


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
        if result.background:
            line += f", then {result.background:.1f} processor s in the background"
        rounds = " ".join(f"{one.seconds:.4g}" for one in by_route[route])
        print(f"{line}; rounds: {rounds}", flush=True)
