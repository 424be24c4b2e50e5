"""The test <name>.cuda gives the same verdict as the library's own kernels, on a real GPU."""

import pytest

from support import fingerprint
from support.cuda_zoo import ARCHITECTURES, CANNOT_RUN_ON_90, OPTIONS, ZOO


def test_every_way_of_building_kernels(cuda_torch, cuda_project, capability):
    if capability != "90":
        pytest.skip("these libraries are laid out for a GPU of capability 9.0")
    cuda_project.write(ZOO).make(*OPTIONS)

    def result(name, function):
        code = f"import ctypes, {name}; print(ctypes.CDLL({name}._LIBRARY).{function}())"
        return int(cuda_torch.run(code, cuda_project.build_dir))

    results = {name: result(name, "run_kernel") for name in ARCHITECTURES}
    assert results == {name: -1 if name == "wrong" else 42 for name in ARCHITECTURES}
    special = {"split": 43, "helped": 43, "via_objects": 43, "stranded": -1}
    assert {name: result(name, "run_special_kernel") for name in special} == special

    verdicts = {
        f"{name}.cuda": "failed" if name in CANNOT_RUN_ON_90 else "passed" for name in ARCHITECTURES
    }
    assert cuda_project.ctest("-L", "gpu", status=None) == verdicts, cuda_project.log
    assert "wrong [gpu-arch]: this kernel has no code that runs on" in cuda_project.log
    assert "[gpu-arch]: some of its kernels are built for sm_75 only" in cuda_project.log


def test_native_builds_for_this_gpu_and_a_hidden_gpu_skips(cuda_project, capability):
    cuda_project.write("torch_add_extension(e SOURCES kernel.cu)").make(
        "-DTORCH_CUDA_ARCH_LIST=native"
    )
    assert (
        f"sm_{capability}"
        in fingerprint(cuda_project.build_dir / "libe.so")["cuda"]["architectures"]
    )
    assert cuda_project.ctest("-L", "gpu") == {"e.cuda": "passed"}
    hidden = {"CUDA_VISIBLE_DEVICES": "", "TORCH_EXTENSION_REQUIRE_GPU": ""}
    assert cuda_project.ctest("-L", "gpu", env=hidden) == {"e.cuda": "skipped"}
