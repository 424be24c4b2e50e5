"""Times torch.utils.cpp_extension beside the same commands under `torchext run`.

Run it with the Python of an environment that has torch, this package, pip, and what the sdists
import: numpy, numba, and a setuptools that still has pkg_resources.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from cases import DOWNLOADS, download
from measuring import Result, empty_caches, measure, report
from routes import TORCHEXT_RUN

REFERENCES = Path(__file__).resolve().parents[1] / "tests/real"
ROUTES = {
    "cpp_extension": [],
    "torchext run": TORCHEXT_RUN,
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
import json, pathlib, sys, time, torch
from torch.utils.cpp_extension import load_inline
name, *sources = json.loads(sys.argv[1])
start = time.perf_counter()
module = load_inline(name, *sources, functions=name)
pathlib.Path("seconds").write_text(str(time.perf_counter() - start))
assert callable(getattr(module, name))
"""
KERNEL = """__global__ void kernel(float* x, int n) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = {device};
}}
torch::Tensor {name}(torch::Tensor x) {{
  auto y = {host};
  kernel<<<(y.numel() + 255) / 256, 256>>>(y.data_ptr<float>(), y.numel());
  return y;
}}"""


def function(name: str, body: str) -> list[str]:
    return [name, f"torch::Tensor {name}(torch::Tensor x) {{ return {body}; }}"]


def kernel(name: str, device: str, host: str) -> list[str]:
    source = KERNEL.format(name=name, device=device, host=host)
    return [name, f"torch::Tensor {name}(torch::Tensor x);", source]


# The name and sources that each step loads, in a process of its own.
INLINE = {
    "C++": {
        "cold": function("wave", "x.sin() + x.cos()"),
        "cached": function("wave", "x.sin() + x.cos()"),
        "next": function("ranks", "torch::argsort(x.flatten()).to(torch::kInt32)"),
    },
    "CUDA": {
        "cold": kernel("wave", "sinf(x[i]) + 1", "x.clone()"),
        "next": kernel("ramp", "fmaxf(0, i - n / 2)", "torch::empty_like(x)"),
        "edit": kernel("wave", "sinf(x[i]) + 2", "x.clone()"),
    },
}


def install(requirement: str, prefix: list[str], uses_ccache: bool) -> Result:
    """The whole of pip's run. What it installed must then match a reference."""
    name = requirement.partition("=")[0]
    archive = download(requirement, DOWNLOADS)
    python = [*prefix, sys.executable]
    with tempfile.TemporaryDirectory() as scratch:
        env = {**empty_caches(scratch, uses_ccache), **SDISTS[requirement]}
        env["PYTHONPATH"] = f"{scratch}/site"
        options = ["--no-build-isolation", "--no-deps", "--no-cache-dir", "--target", "site"]
        commands = [[*python, "-m", "pip", "install", *options, str(archive)]]
        commands += [[*python, "-c", f"import {name}"]] * (name in BUILT_AT_IMPORT)
        result = measure(commands, Path(scratch), env)
        if prefix:
            measure([[*python, str(REFERENCES / name / "reference.py")]], Path(scratch), env)
        return result


def time_load_inline(kind: str, rounds: int, uses_ccache: bool) -> None:
    """The time is that of the call alone, and the memory includes the interpreter's."""
    samples: dict[str, dict[str, list[Result]]] = {step: {} for step in INLINE[kind]}
    for _ in range(rounds):
        for route, prefix in ROUTES.items():
            with tempfile.TemporaryDirectory() as scratch:
                for step, sources in INLINE[kind].items():
                    command = [*prefix, sys.executable, "-c", TIME_LOAD_INLINE, json.dumps(sources)]
                    result = measure([command], Path(scratch), empty_caches(scratch, uses_ccache))
                    seconds = float(Path(scratch, "seconds").read_text())
                    samples[step].setdefault(route, []).append(result._replace(seconds=seconds))
    for step, by_route in samples.items():
        report(f"load_inline of {kind}, {step}", by_route)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sdists", nargs="*", choices=SDISTS, default=list(SDISTS))
    parser.add_argument("--inline", nargs="*", choices=INLINE, default=list(INLINE))
    parser.add_argument("--jit-rounds", type=int, default=3)
    parser.add_argument("--ccache", action="store_true", help="both use it, empty at first")
    arguments = parser.parse_args()

    for kind in arguments.inline:
        time_load_inline(kind, arguments.jit_rounds, arguments.ccache)
    ratios = []
    for requirement in arguments.sdists:
        results = {
            route: [install(requirement, prefix, arguments.ccache)]
            for route, prefix in ROUTES.items()
        }
        report(requirement, results)
        (torchs,), (ours,) = results.values()
        ratios.append(torchs.seconds / ours.seconds)
    if ratios:
        print(f"median {statistics.median(ratios):.2f}x, least {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
