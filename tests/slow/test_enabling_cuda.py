"""CMake identifies nvcc without CUDA's maths headers, and must learn the same as with them."""

import pytest

from support import needs_nvcc, nvcc_release, write
from support.project import CMAKES

pytestmark = needs_nvcc

# Any flag of the user's brings the headers back.
WHOLE_HEADERS = {"NVCC_PREPEND_FLAGS": "-DUNUSED"}


def identification(project, pattern):
    (path,) = project.build_dir.glob(f"CMakeFiles/*/{pattern}")
    return path.read_text()


@pytest.mark.parametrize("cmake", CMAKES)
def test_cmake_learns_the_same(cuda_torch, project_on, cmake):
    short = project_on(cuda_torch, "short", cmake=cmake).write()
    whole = project_on(cuda_torch, "whole", cmake=cmake, env=WHOLE_HEADERS).write()
    short.configure()
    whole.configure()
    learnt = identification(short, "CMakeCUDACompiler.cmake")
    assert 'set(CMAKE_CUDA_SIZEOF_DATA_PTR "8")' in learnt
    assert learnt == identification(whole, "CMakeCUDACompiler.cmake")


@pytest.mark.parametrize("cmake", CMAKES[:1])
def test_only_the_identification_goes_without_them(cuda_torch, project_on, cmake):
    if not (12, 0) <= tuple(map(int, nvcc_release().split("."))) <= (13, 2):
        pytest.skip("this toolkit is identified with its whole headers")
    project = project_on(cuda_torch, cmake=cmake).write(
        "include(CheckSourceCompiles)\n"
        'check_source_compiles(CUDA "__device__ float f() { return sinf(1); } int main() {}" maths)'
    )
    assert "Performing Test maths - Success" in project.configure()
    assert "/cmath" not in identification(project, "CompilerIdCUDA/tmp/*.cpp4.ii")


@pytest.mark.parametrize("way", ["CMAKE_CUDA_FLAGS", "CUDAFLAGS", "NVCC_APPEND_FLAGS"])
def test_a_header_that_the_user_puts_first_has_them(cuda_project, tmp_path, way):
    header = write(tmp_path / "first.h", "__device__ inline float f() { return sinf(1); }\n")
    flag = f"--pre-include={header}"
    if way.startswith("CMAKE_"):
        cuda_project.write().configure(f"-D{way}={flag}")
    else:
        cuda_project.write().configure(env={way: flag})
    assert cuda_project.results()["CUDA_FOUND"] == "TRUE"
