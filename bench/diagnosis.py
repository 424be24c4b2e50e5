"""Times doctor, explain, the link audit and the launcher, beside what they stand in for.

Usage: PYTHON diagnosis.py PREFIX, where PYTHON has torch and the package is installed in PREFIX.
"""

from __future__ import annotations

import sys
import tempfile
from functools import partial
from pathlib import Path

from overheads import compare, configure, run, wall_time

SIZES = [2_000, 20_000, 200_000]


def library_with(count: int, folder: Path) -> Path:
    """It exports this many functions, each of which calls another that nothing defines."""
    source = folder / f"{count}.s"
    source.write_text(
        ".data\n" + "".join(f".globl f{n}\nf{n}: .quad _ZN2at8g{n:07}Ev\n" for n in range(count))
    )
    run("cc", "-shared", source, "-o", source.with_suffix(".so"))
    return source.with_suffix(".so")


def main() -> None:
    prefix = Path(sys.argv[1]).resolve()
    tool = prefix / "bin/torchext"
    python = ["--python", sys.executable]

    def doctor(*files: Path) -> float:
        return wall_time("sh", "-c", '"$@" || [ $? = 1 ]', "sh", tool, "doctor", *files, *python)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = Path(__file__).resolve().parent / "inputs/op.cpp"
        body = f'find_package(TorchExtension REQUIRED)\ntorch_add_extension(e SOURCES "{source}")\n'
        configure(
            folder, body, f"-DTorchExtension_ROOT={prefix}", f"-DPython_EXECUTABLE={sys.executable}"
        )
        run("cmake", "--build", folder / "build")
        library = folder / "build/libe.so"
        # A link that is already done, so that only the audit is timed.
        link = [tool, "link", f"--output={folder}/inputs", *python, "--", "true", "-o", library]
        load = f"import torch; torch.ops.load_library('{library}')"
        compare(
            "an op library",
            {
                "a real load": partial(wall_time, sys.executable, "-c", load),
                "doctor": partial(doctor, library),
                "the link audit": partial(wall_time, *link),
            },
        )
        compare("the whole environment", {"doctor": doctor})
        compare(
            "doctor on a library with missing symbols",
            {f"{count:,}": partial(doctor, library_with(count, folder)) for count in SIZES},
        )

        log = "yes '[rank0]: epoch 1, loss 0.25' | head -c {} | \"$0\" explain"
        compare(
            "explain on a log",
            {
                size: partial(wall_time, "sh", "-c", log.format(size), tool)
                for size in ["100M", "1G"]
            },
        )

        (folder / "plain.cpp").write_text("#include <vector>\nstd::vector<int> values;\n")
        plain = ["c++", "-o", folder / "plain.o", "-c", folder / "plain.cpp"]
        launcher = [tool, "launch", f"--lock={folder}/lock", "--lean", "--"]
        compare(
            "compiling a file with no torch header",
            {
                "the compiler": partial(wall_time, *plain),
                "through the launcher": partial(wall_time, *launcher, *plain),
            },
        )


if __name__ == "__main__":
    main()
