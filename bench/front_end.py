"""Times torch.utils.cpp_extension beside the same commands under `torchext run`.

Run it with the Python of an environment that has torch, this package, pip, and what the sdists
import: numpy, numba, and a setuptools that still has pkg_resources.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from builds import Result, measure, report
from cases import DOWNLOADS, download

REFERENCES = Path(__file__).resolve().parents[1] / "tests/real"
ROUTES = {
    "cpp_extension": [],
    "torchext run": [str(Path(sys.executable).with_name("torchext")), "run", "--"],
}
# Each with what makes it build its CUDA code on a machine that has no GPU.
SDISTS: dict[str, dict[str, str]] = {
    "torchlpc==0.7.2": {},
    "torchmaxflow==0.0.7": {},
    "torchac==0.8.9": {},
    "fastgeodis==1.0.5": {},
    "chamferdist==1.0.3": {"FORCE_CUDA": "1"},
    "torch-discounted-cumsum==1.1.0": {},
    "torchsort==0.1.10": {},
    "spatial-correlation-sampler==0.5.0": {},
}
BUILT_AT_IMPORT = {"torchac"}
TIME_LOAD_INLINE = """
import sys, time, torch
from torch.utils.cpp_extension import load_inline
source = "torch::Tensor wave(torch::Tensor x, torch::Tensor y) { return x.sin() + y.cos(); }"
start = time.perf_counter()
module = load_inline("wave", source, functions="wave", extra_cflags=sys.argv[1:])
print(time.perf_counter() - start)
assert module.wave(torch.zeros(1), torch.zeros(1)).item() == 1
"""


def empty_caches(scratch: str) -> dict[str, str]:
    return {
        **os.environ,
        "PYTHONPATH": f"{scratch}/site",
        "TORCH_CUDA_ARCH_LIST": "9.0",
        "TORCH_EXTENSION_CACHE_MB": "0",
        "TORCH_EXTENSIONS_DIR": f"{scratch}/jit",
        "XDG_CACHE_HOME": scratch,
    }


def install(requirement: str, prefix: list[str]) -> Result:
    """The whole of pip's run. What it installed must then match a reference."""
    name = requirement.partition("=")[0]
    archive = download(requirement, DOWNLOADS)
    python = [*prefix, sys.executable]
    with tempfile.TemporaryDirectory() as scratch:
        env = {**empty_caches(scratch), **SDISTS[requirement]}
        options = ["--no-build-isolation", "--no-deps", "--no-cache-dir", "--target", "site"]
        commands = [[*python, "-m", "pip", "install", *options, str(archive)]]
        commands += [[*python, "-c", f"import {name}"]] * (name in BUILT_AT_IMPORT)
        result = measure(commands, Path(scratch), env)
        if prefix:
            measure([[*python, str(REFERENCES / name / "reference.py")]], Path(scratch), env)
        return result


def time_load_inline(flags: list[str], rounds: int) -> None:
    samples: dict[str, dict[str, list[Result]]] = {"cold": {}, "cached": {}}
    for _ in range(rounds):
        for route, prefix in ROUTES.items():
            with tempfile.TemporaryDirectory() as scratch:
                for by_route in samples.values():
                    command = [*prefix, sys.executable, "-c", TIME_LOAD_INLINE, *flags]
                    seconds = subprocess.check_output(command, env=empty_caches(scratch))
                    by_route.setdefault(route, []).append(Result(float(seconds)))
    for step, by_route in samples.items():
        report(f"load_inline {' '.join(flags) or 'with no flag'}, {step}", by_route)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sdists", nargs="*", choices=SDISTS, default=list(SDISTS))
    parser.add_argument("--jit-rounds", type=int, default=3)
    arguments = parser.parse_args()

    for flags in [[], ["-O0"], ["-O3"]] if arguments.jit_rounds else []:
        time_load_inline(flags, arguments.jit_rounds)
    ratios = []
    for requirement in arguments.sdists:
        results = {route: [install(requirement, prefix)] for route, prefix in ROUTES.items()}
        report(requirement, results)
        (torchs,), (ours,) = results.values()
        ratios.append(torchs.seconds / ours.seconds)
    if ratios:
        print(f"median {statistics.median(ratios):.2f}x, least {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
