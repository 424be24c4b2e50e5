"""The unit tests and fuzzers of the readers, under ASan and UBSan.

TORCHEXT_FUZZ_SECONDS makes each fuzzer run that long, in place of a short seeded run.
"""

import os
import re

import pytest

from support import NVCC, ROOT, SOURCES, run, write
from support.binaries import calling, library_with_note, shared_library

BUILD = ROOT / "build/tests/sanitized"


@pytest.fixture(scope="module", autouse=True)
def build():
    flags = "-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
    # Clang would take the distribution's C++ library, which may lack C++23.
    flags += f" --gcc-install-dir={os.path.dirname(run('g++', '-print-libgcc-file-name'))}"
    options = [
        "-DTORCH_EXTENSION_BUILD_TESTS=ON",
        "-DCMAKE_BUILD_TYPE=None",
        f"-DCMAKE_CXX_FLAGS={flags}",
    ]
    run(
        "cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-22", *options
    )
    run(
        "cmake",
        "--build",
        BUILD,
        "--target",
        "unit_tests",
        "fuzz_elf",
        "fuzz_fatbin",
        "fuzz_log",
        "fuzz_prune",
    )


def test_unit_tests():
    assert "100% tests passed" in run("ctest", "--test-dir", BUILD, "--no-tests=error", "-V")


def seed_elf(corpus, scratch):
    library_with_note(corpus / "note.so", '{"name": "e", "requires": {"torch": {"min": "2.1"}}}')
    for style in ["gnu", "sysv"]:
        source = calling("_ZN3c108describeERKSs", "puts")
        shared_library(
            corpus / style, source, f"-Wl,--hash-style={style},-z,noseparate-code,--default-symver"
        )
    run("cc", "-c", SOURCES / "helper.c", "-o", scratch / "a_name_too_long_for_a_header.o")
    run("ar", "rc", corpus / "archive.a", scratch / "a_name_too_long_for_a_header.o")


def seed_fatbin(corpus, scratch):
    (corpus / "header").write_bytes(bytes.fromhex("50ed55ba01001000") + bytes(8))
    if NVCC:
        run(
            NVCC,
            "-fatbin",
            "-arch=sm_90a",
            "-Xfatbin=-compress-all",
            SOURCES / "kernel.cu",
            "-o",
            corpus / "real",
        )


def seed_log(corpus, scratch):
    for number, text in enumerate(
        re.findall(r"```text\n(.*?)```", (ROOT / "docs/errors.md").read_text(), re.S)
    ):
        write(corpus / str(number), text)
    write(
        corpus / "messy", '[rank0]: \x1b[1m{"a": "undefined symbol: _ZN2at\\n4goneEv"} │ &quot;\r\n'
    )


def seed_prune(corpus, scratch):
    for source in (ROOT / "tests/traps").iterdir():
        write(
            corpus / source.name,
            source.read_text() + '\n# 1 "user.cpp"\nint main() { answers(train); }',
        )


@pytest.mark.parametrize(
    "seed", [seed_elf, seed_fatbin, seed_log, seed_prune], ids=lambda seed: seed.__name__
)
def test_fuzzer_finds_nothing(seed, tmp_path):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    seed(corpus, tmp_path)
    seconds = os.environ.get("TORCHEXT_FUZZ_SECONDS")
    extent = [f"-max_total_time={seconds}"] if seconds else ["-runs=10000", "-seed=1"]
    fuzzer = BUILD / "tests/fuzz" / seed.__name__.replace("seed", "fuzz")
    output = run(fuzzer, corpus, *extent, "-timeout=10", "-malloc_limit_mb=256", cwd=tmp_path)
    print(output.splitlines()[-2:])
    assert re.search(r"Done \d+ runs", output)
