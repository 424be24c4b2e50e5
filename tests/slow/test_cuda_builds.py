"""What ends up in CUDA binaries, with the real nvcc and a stand-in torch."""

import pytest

from support import NVCC, SOURCES, TORCHEXT, fingerprint, inspect, needs_nvcc, nvcc_release, run
from support.binaries import cuobjdump_architectures
from support.cuda_zoo import ARCHITECTURES, CANNOT_RUN_ON_90, OPTIONS, ZOO
from support.launch_guard import check_with_failing_runtime
from support.project import CMAKES, Project
from support.stand_in import StandIn

pytestmark = needs_nvcc

NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "TORCH_EXTENSION_REQUIRE_GPU": "0"}


@pytest.fixture(scope="module", params=CMAKES)
def zoo(request, tmp_path_factory, stand_in_libraries):
    folder = tmp_path_factory.mktemp("zoo") / "a földer"
    torch = StandIn(folder / "env", stand_in_libraries, cuda=nvcc_release())
    return (
        Project(folder, f"-DPython_EXECUTABLE={torch.python}", *OPTIONS, cmake=request.param)
        .write(ZOO)
        .make()
    )


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_binary_holds_exactly_the_fingerprints_architectures(zoo, name):
    library = zoo.build_dir / f"lib{name}.so"
    report = inspect(library)
    expected = ARCHITECTURES[name].split()
    assert report["fingerprint"]["cuda"]["architectures"] == expected
    assert report["binary"]["architectures"] == expected
    assert cuobjdump_architectures(library) == set(expected)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_kernels_without_code_for_the_gpu_are_found(zoo, name):
    command = [TORCHEXT, "check-kernels", zoo.build_dir / f"lib{name}.so", "--gpu", "90"]
    if name in CANNOT_RUN_ON_90:
        assert "[gpu-arch]: some of its kernels are built for sm_" in run(*command, status=1)
    else:
        assert "has code for it" in run(*command)


def test_only_targets_that_use_cuda_link_it(zoo):
    cpu, cuda = (inspect(zoo.build_dir / f"lib{name}.so") for name in ["cpu_only", "default"])
    assert not [name for name in cpu["binary"]["needed"] if "cuda" in name]
    assert "cuda_major" not in cpu["fingerprint"]["requires"]
    major = int(nvcc_release().split(".")[0])
    assert cuda["fingerprint"]["requires"]["cuda_major"] == major
    assert any(name.startswith(f"libcudart.so.{major}") for name in cuda["binary"]["needed"])


def test_sources_for_some_gpus_define_their_macros_only_if_built(zoo):
    commands = (zoo.build_dir / "compile_commands.json").read_text().splitlines()
    (part,) = [line for line in commands if '"command"' in line and "split_cuda_part0" in line]
    assert "-DHOPPER" in part
    assert "-DSET_LATER" in part
    assert not [line for line in commands if "-DTURING" in line or "-DFUTURE" in line]
    assert fingerprint(zoo.build_dir / "libsplit.so")["cuda"]["subsets"] == [["sm_90a"], ["sm_80"]]
    assert " T run_special_kernel" in run("nm", "-D", zoo.build_dir / "libhelped.so")


def test_without_a_gpu_the_cuda_test_skips_or_fails_on_request(zoo):
    assert zoo.ctest("-L", "gpu", env=NO_GPU) == {
        f"{name}.cuda": "skipped" for name in ARCHITECTURES
    }
    required = {**NO_GPU, "TORCH_EXTENSION_REQUIRE_GPU": "1"}
    assert zoo.ctest("-R", "default.cuda", env=required, status=None) == {"default.cuda": "failed"}
    assert "TORCH_EXTENSION_REQUIRE_GPU is set: there is no GPU" in zoo.log


def test_installed_cuda_libraries_hold_no_build_path(zoo, tmp_path):
    zoo.install(tmp_path)
    assert str(zoo.source.parent).encode() not in (tmp_path / "libdefault.so").read_bytes()
    # nvlink records its library search path, which holds torch's folder, and nothing turns that off.
    for folder in [zoo.source, zoo.build_dir, TORCHEXT.parents[1]]:
        assert str(folder).encode() not in (tmp_path / "libseparable.so").read_bytes()


def test_a_second_build_does_nothing(zoo):
    assert "no work to do" in zoo.build()


def test_the_fingerprint_holds_under_cmakes_lto(cuda_project):
    cuda_project.write(
        "torch_add_extension(e SOURCES plain.cpp kernel.cu CUDA_ARCHITECTURES 9.0+PTX)"
    )
    report = inspect(
        cuda_project.make("-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON").build_dir / "libe.so"
    )
    assert report["binary"]["architectures"] == ["sm_90", "compute_90"]
    assert report["fingerprint"]["cuda"]["architectures"] == ["sm_90", "compute_90"]


def test_family_architectures_build_under_any_cmake(cuda_project):
    if "sm_100f" not in run(NVCC, "--help"):
        pytest.skip("this nvcc has no family architectures")
    cuda_project.write("torch_add_extension(e SOURCES kernel.cu)").make(
        "-DCMAKE_CUDA_ARCHITECTURES=100f"
    )
    library = cuda_project.build_dir / "libe.so"
    assert inspect(library)["binary"]["architectures"] == ["sm_100f", "compute_100f"]
    assert fingerprint(library)["cuda"]["architectures"] == ["sm_100f", "compute_100f"]
    run(TORCHEXT, "check-kernels", library, "--gpu", "103")
    run(TORCHEXT, "check-kernels", library, "--gpu", "120", status=1)


def test_inspect_reads_compressed_code_that_others_built(tmp_path):
    flags = ["-shared", "-Xcompiler=-fPIC", "-Xfatbin=-compress-all", "-arch=sm_86"]
    run(NVCC, *flags, "-cudart=none", SOURCES / "kernel.cu", "-o", tmp_path / "other.so")
    assert inspect(tmp_path / "other.so")["binary"]["architectures"] == ["sm_86", "compute_86"]


def test_a_launch_without_code_for_the_gpu_raises(cuda_torch, cuda_project):
    check_with_failing_runtime(cuda_torch, cuda_project, NVCC)


def test_the_launch_guard_builds_under_strict_warnings(cuda_project):
    flags = "-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Werror"
    cuda_project.write("torch_add_extension(e SOURCES kernel.cu CUDA_ARCHITECTURES 8.0)")
    assert "warning" not in cuda_project.make(f"-DCMAKE_CXX_FLAGS={flags}").build()
