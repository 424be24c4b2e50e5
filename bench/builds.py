"""Builds the same sources by each route, interleaved, and prints time and memory.

Run it with the Python whose torch is to be measured. The routes `torchext run` and `pip` need the
pip package and scikit-build-core in its environment.
"""

from __future__ import annotations

import argparse
import collections
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import DOWNLOADS, NEXT, REAL, SMALL, Case
from measuring import Result, empty_caches, measure, report
from routes import ROUTES, Commands

CASES = {**SMALL, **REAL}
EDITED = {"cpu-op": "op.cpp", "cuda-op": "op_cuda.cu"}
TIME_OP = """
import glob, timeit, torch
torch.ops.load_library(glob.glob("build/*op*.so")[0])
values = torch.rand(1 << 23)
print(min(timeit.repeat(lambda: torch.ops.bench.swirl(values, 3.0), number=1, repeat=10)))
"""


def one_round(
    name: str, case: Case, route: str, arguments: argparse.Namespace
) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as scratch:
        env = empty_caches(scratch, arguments.ccache)
        env["TORCH_CUDA_ARCH_LIST"] = case.architectures

        def prepare(case: Case, folder: Path) -> tuple[Commands, Commands]:
            case.copy_sources(folder, arguments.downloads)
            return ROUTES[route](case, folder, arguments.prefix.resolve())

        folder, other = Path(scratch, "first/project"), Path(scratch, "second/project")
        cold, again = prepare(case, folder)
        results = {"cold": measure(cold, folder, env)}
        if arguments.second_python:
            commands = [
                [word.replace(sys.executable, arguments.second_python) for word in command]
                for command in prepare(case, other)[0]
            ]
            results["in the second environment"] = measure(commands, other, env)
        elif name in NEXT:
            results["next"] = measure(prepare(NEXT[name], other)[0], other, env)
        if name in EDITED and arguments.edit:
            results["no change"] = measure(again, folder, env)
            source = folder / EDITED[name]
            source.write_text(source.read_text().replace("1000", "1001"))
            results[f"an edit of {source.name}"] = measure(again, folder, env)
        if name == "cpu-op" and list(folder.glob("build/*op*.so")):
            output = subprocess.check_output(
                [sys.executable, "-W", "ignore", "-c", TIME_OP], cwd=folder
            )
            results["running the op"] = Result(float(output))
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
    parser.add_argument("--ccache", action="store_true", help="every route uses it, empty at first")
    parser.add_argument("--second-python", help="build the same again for this environment")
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
