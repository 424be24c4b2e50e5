"""One OpenMP runtime, with stand-in torches that keep a renamed libgomp as Arm's wheels do."""

import shutil

import pytest

from support import codes, doctor, explain, fingerprint, inspect, run, write
from support.binaries import calling, shared_library

SOURCE = '#include <omp.h>\nextern "C" int threads() { return omp_get_max_threads(); }'
BODY = "torch_add_extension(e SOURCES threads.cpp)\ntorch_add_extension(serial SOURCES plain.cpp)\n"
# torch's own runtime is told to use five.
THREADS = """import ctypes, torch, e
ctypes.CDLL(torch.__path__[0] + "/lib/libtorch_cpu.so").omp_set_num_threads(5)
print(ctypes.CDLL(e._LIBRARY).threads())"""


@pytest.fixture
def torch_with(stand_in):
    def make(runtime):
        torch = stand_in(runtime)
        copy = torch.site / "torch.libs" / runtime
        copy.parent.mkdir()
        shutil.copy(run("cc", "-print-file-name=libgomp.so.1").strip(), copy)
        run("patchelf", "--set-soname", runtime, copy)
        library = torch.root / "lib/libtorch_cpu.so"
        run("patchelf", "--add-needed", runtime, library)
        run("patchelf", "--set-rpath", "$ORIGIN:$ORIGIN/../../torch.libs", library)
        return torch

    return make


def build(torch, project_on, more=""):
    project = project_on(torch).write(BODY + more)
    write(project.source / "threads.cpp", SOURCE)
    return project.make().build_dir


@pytest.mark.parametrize(
    "more",
    [
        "",
        "find_package(OpenMP)\ntarget_link_libraries(e OpenMP::OpenMP_CXX)",
        "target_link_libraries(e -lgomp)",
    ],
    ids=["by default", "FindOpenMP", "by name"],
)
def test_the_runtime_is_the_one_that_torch_needs(torch_with, project_on, more):
    torch = torch_with("libgomp-1a2b.so.1.0.0")
    built = build(torch, project_on, more)
    assert torch.run(THREADS, built) == "5\n"
    assert fingerprint(built / "libe.so")["requires"]["openmp"] == "libgomp-1a2b.so.1.0.0"


def test_under_a_torch_with_another_runtime(torch_with, project_on):
    first, other = torch_with("libomp.so"), torch_with("libgomp-1a2b.so.1")
    built = build(first, project_on)
    for is_installed in [False, True]:
        if is_installed:  # Then the first runtime is not found at all.
            run("patchelf", "--remove-rpath", built / "libe.so")
        assert "ImportError: e [openmp-runtime]" in other.run("import e", built, status=1)
        assert codes(doctor(built / "libe.so", "--python", other.python)) == ["openmp-runtime"]
    assert codes(explain("libomp.so: cannot open shared object file")) == ["openmp-runtime"]
    assert not any("omp" in name for name in inspect(built / "libserial.so")["binary"]["needed"])
    other.run("import serial", built)


def test_the_audit_refuses_a_second_runtime(torch_with, project_on):
    project = project_on(torch_with("libgomp-1a2b.so.1"))
    write(project.source / "threads.cpp", SOURCE)
    project.write(
        BODY + 'target_link_options(e PRIVATE "SHELL:-Wl,--no-as-needed -lgomp")'
    ).configure()
    assert "libe.so [openmp-runtime]: it would run on another" in project.build(status=None)


def test_another_builders_own_runtime_counts_only_if_it_runs_torchs_loops(torch_with, tmp_path):
    torch = torch_with("libgomp-1a2b.so.1")
    alone = shared_library(tmp_path / "alone.so", SOURCE, "-lgomp")
    shared = shared_library(
        tmp_path / "shared.so", SOURCE + calling("_ZN2at8internal14set_thread_numEi"), "-lgomp"
    )
    assert codes(doctor(alone, "--python", torch.python)) == []
    assert "openmp-runtime" in codes(doctor(shared, "--python", torch.python))


def test_a_preloaded_runtime_serves_torch_and_the_library_alike(torch_with, project_on):
    torch = torch_with("libgomp-1a2b.so.1")
    project = project_on(torch, env={"LD_PRELOAD": "libgomp.so.1"}).write(BODY)
    write(project.source / "threads.cpp", SOURCE)
    torch.run("import e", project.make().build_dir, env=project.env)
