"""When the launcher starts each compile, with scripts for compilers."""

import concurrent.futures
import contextlib
import os
import time

import pytest

from support import TORCHEXT, run, write


def launch(tmp_path, compiler, name="a.cpp", env=None, status=0, text="", options=()):
    command = [compiler, *options, "-o", f"{name}.o", "-c", write(tmp_path / name, text)]
    own = [f"--lock={tmp_path}/lock", *(["--cuda"] if name.endswith(".cu") else [])]
    return run(TORCHEXT, "launch", *own, "--", *command, cwd=tmp_path, env=env, status=status)


COUNT_RUNNING = (
    '#!/bin/sh\ntouch "$2.running"; sleep 0.15; ls | grep -c running; sleep 0.05; rm "$2.running"\n'
)


def most_at_once(tmp_path, cores, env=None):
    """Of six compiles that may use so many cores, however many the machine has."""
    compiler = write(tmp_path / "compiler", COUNT_RUNNING, executable=True)
    allowed = sorted(os.sched_getaffinity(0))[:cores]

    def compile_one(name):
        os.sched_setaffinity(0, allowed)  # for this thread, and the processes that it starts
        return int(launch(tmp_path, compiler, name, env))

    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        return max(pool.map(compile_one, "abcdef"))


def test_compiles_share_the_cores_and_the_memory(tmp_path):
    assert most_at_once(tmp_path, cores=1) == 1
    assert most_at_once(tmp_path, cores=2) <= 2
    assert most_at_once(tmp_path, cores=2, env={"MAX_JOBS": 1}) == 1
    for name in "abcdef":
        write(tmp_path / f"{name}.o.history", "9000000 0")
    assert most_at_once(tmp_path, cores=2) == 1


def test_a_killed_compiler_gets_one_more_try(tmp_path):
    once = write(
        tmp_path / "once",
        "#!/bin/sh\n[ -e tried ] || { touch tried; kill -9 $$; }\n",
        executable=True,
    )
    assert "was killed, probably for lack of memory" in launch(tmp_path, once)
    always = write(tmp_path / "always", "#!/bin/sh\nkill -9 $$\n", executable=True)
    output = launch(tmp_path, always, status=137)
    assert output.count("probably for lack of memory") == 1 and "[out-of-memory]" in output
    assert "No such file or directory: /no/compiler" in launch(tmp_path, "/no/compiler", status=127)


@contextlib.contextmanager
def while_one_runs(tmp_path, **how):
    """Gives a pool for other compiles, which may end after that one."""
    script = "#!/bin/sh\ntouch busy\nwhile [ -e busy ]; do sleep 0.02; done\n"
    compiler = write(tmp_path / "busy-compiler", script, executable=True)
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        first = pool.submit(launch, tmp_path, compiler, "busy.cu", **how)
        while not (tmp_path / "busy").exists():
            assert not first.done(), first.result()
            time.sleep(0.02)
        try:
            yield pool
        finally:
            (tmp_path / "busy").unlink()


def locks_on(file):
    with open("/proc/locks") as locks:
        return sum(f":{file.stat().st_ino} " in line and "READ" in line for line in locks)


def test_the_largest_cuda_file_starts_first(tmp_path):
    compiler = write(tmp_path / "compiler", '#!/bin/sh\necho "$2" >> order\n', executable=True)
    torch = "#include <torch/all.h>\n"
    expected = {"large.cu": torch * 9, "small.cu": torch, "large.cpp": torch * 99, "plain.cpp": ""}
    one = {"MAX_JOBS": 1}
    with while_one_runs(tmp_path, env=one) as pool:
        for waiting, name in enumerate(reversed(expected)):
            job = pool.submit(launch, tmp_path, compiler, name, one, text=expected[name])
            while locks_on(tmp_path / "lock") <= waiting:
                assert not job.done(), job.result()
                time.sleep(0.02)
    assert (tmp_path / "order").read_text().split() == [f"{name}.o" for name in expected]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(("architectures", "gives_way"), [([80], False), ([80, 90], True)])
def test_a_compile_gives_way_only_to_nvccs_threads(tmp_path, architectures, gives_way):
    compiler = write(tmp_path / "compiler", "#!/bin/sh\nnice\n", executable=True)
    options = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in architectures]
    with while_one_runs(tmp_path, options=options):
        assert (int(launch(tmp_path, compiler)) > os.nice(0)) == gives_way


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_one_architecture_gets_two_threads_only_while_errors_are_not_shown(tmp_path):
    script = '#!/bin/sh\necho "flags:$NVCC_APPEND_FLAGS" >> tries; exit 1\n'
    nvcc = write(tmp_path / "nvcc", script, executable=True)
    source = write(tmp_path / "a.cu", "#include <torch/all.h>\n")
    command = [nvcc, "-o", "a.o", "-c", source]
    run(TORCHEXT, "launch", "--cuda", "--lean", "--", *command, cwd=tmp_path, status=1)
    assert (tmp_path / "tries").read_text().splitlines() == ["flags: --threads=2", "flags:"]


@pytest.mark.parametrize(
    ("words", "is_retried"),
    [
        ("g++: fatal error: Killed signal terminated program cc1plus", True),
        ("g++: schwerwiegender Fehler: Signal Getötet hat Programm cc1plus beendet", True),
        ("clang: error: unable to execute command: Killed", True),
        ("nvcc error   : 'cicc' died due to signal 9 (Kill signal)", True),
        ("a.cpp:1:2: error: Killed was not declared\n    1 | Killed: due to signal 9", False),
        ("a.cpp: In function void Killed():\ncc1plus: all warnings being treated as errors", False),
    ],
)
def test_only_the_driver_can_say_that_the_compiler_was_killed(tmp_path, words, is_retried):
    compiler = write(tmp_path / "compiler", f'#!/bin/sh\necho "{words}"; exit 1\n', executable=True)
    assert ("Trying again" in launch(tmp_path, compiler, status=1)) == is_retried
