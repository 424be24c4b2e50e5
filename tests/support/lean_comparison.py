"""Runs generated programs whole and lean, and compares what they print.

Usage: python -m support.lean_comparison TORCHEXT COMPILER COUNT [FIRST_SEED], from tests/

Each program is preprocessed and pruned by itself, as a pass of nvcc's would be. Only the compiles
are shared, which makes it ten times faster. Where another program with the same header keeps all
that this one does and more, half of the seeds take that one's header, as a precompiled one is taken.
"""

import concurrent.futures
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from support import run, write
from support.lean_programs import Program

BATCH = 100


@dataclass
class Outcome:
    compared: int = 0
    ill_formed: int = 0  # even whole, and so not compared
    fell_back: int = 0
    pruned: int = 0  # of those compared, how many lost a declaration
    shared: int = 0  # of those compared, how many had the header of another program
    different: list = field(default_factory=list)  # seeds


def preprocess(source, home, torchext, compiler):
    """A source's whole and lean texts."""
    whole, lean = home / "whole.ii", home / "lean.cpp1.ii"
    command = [compiler, "-std=c++20", "-E", "-isystem", home / "include"]
    run(*command, write(home / "main.cpp", source), "-o", whole)
    # The tool prunes what its command leaves in the last argument.
    copy = ["sh", "-c", 'cp "$1" "$2"', "-E", whole, lean]
    run(torchext, "host-compiler", *copy, env={"TORCHEXT_TORCH_HEADERS": home / "include/torch"})
    return whole.read_text(), lean.read_text()


def lies_within(text, other):
    """Whether each line is the other's, with some tokens left out."""
    for line, others in zip(text.splitlines(), other.splitlines()):
        tokens = iter(re.findall(r"\w+|\S", others))
        if not all(token in tokens for token in re.findall(r"\w+|\S", line)):
            return False
    return True


def texts_of(seed, folder, torchext, compiler):
    """The program's whole and lean texts, and whether the lean header is another program's."""
    program, home = Program(seed), folder / f"program{seed}"
    write(home / "include/base.h", program.base)
    write(home / "include/torch/all.h", program.header)
    whole, lean = preprocess(program.source, home, torchext, compiler)
    if seed % 2:
        header, marker, rest = lean.rpartition('main.cpp" 2\n')
        _, other = preprocess(program.other_source, home, torchext, compiler)
        others = other.rpartition(marker)[0]
        if header != others and lies_within(header, others):
            return whole, others + marker + rest, True
    return whole, lean, False


def outputs(texts, folder, compiler):
    """What each program prints, for those that compile."""
    texts = dict(texts)
    limit = ["-ferror-limit=0"] if "clang" in compiler else []
    while True:
        calls = "".join(f"user{seed}::run();" for seed in texts)
        text = "".join(texts.values()) + f'\n# 1 "main"\nint main() {{ {calls} }}\n'
        command = [
            compiler,
            "-std=c++20",
            "-w",
            *limit,
            write(folder / "all.ii", text),
            "-o",
            folder / "all",
        ]
        result = subprocess.run(
            command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}
        )
        if result.returncode == 0:
            return {int(line.partition(":")[0]): line for line in run(folder / "all").splitlines()}
        failed = set(
            map(
                int,
                re.findall(r"/program(\d+)/\S* (?:fatal |internal compiler )?error", result.stderr),
            )
        )
        assert failed & texts.keys(), result.stderr[-3000:]
        texts = {seed: text for seed, text in texts.items() if seed not in failed}


def compare_batch(seeds, torchext, compiler):
    """For each well-formed program: its output both ways, and if its header is pruned, and shared."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        texts = {seed: texts_of(seed, folder, torchext, compiler) for seed in seeds}
        whole = outputs({seed: pair[0] for seed, pair in texts.items()}, folder, compiler)
        lean = outputs({seed: texts[seed][1] for seed in whole}, folder, compiler)
    return {
        seed: (whole[seed], lean.get(seed), texts[seed][0] != texts[seed][1], texts[seed][2])
        for seed in whole
    }


def compare(torchext, compiler, count, first_seed=0):
    """Goes on until `count` programs have run both ways."""
    outcome = Outcome()
    with concurrent.futures.ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        while outcome.compared < count:
            seeds = range(first_seed, first_seed + max(count - outcome.compared, 10))
            first_seed = seeds.stop
            batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
            outcome.ill_formed += len(seeds)
            for results in pool.map(
                lambda batch: compare_batch(batch, torchext, compiler), batches
            ):
                for seed, (whole, lean, is_pruned, is_shared) in results.items():
                    outcome.ill_formed -= 1
                    outcome.fell_back += lean is None
                    outcome.compared += lean is not None
                    outcome.pruned += lean is not None and is_pruned
                    outcome.shared += lean is not None and is_shared
                    outcome.different += [seed] * (lean not in (None, whole))
    return outcome


if __name__ == "__main__":
    found = compare(shutil.which(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
    print(found)
    sys.exit(bool(found.different))
