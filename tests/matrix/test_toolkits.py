"""Real toolkits from conda-forge and NVIDIA's wheels, and a real compiler that is too new."""

import os

from support import ENVS, ROOT, fingerprint, inspect, run, write
from support.launch_guard import check_with_failing_runtime
from support.project import Project

KERNEL = "torch_add_extension(e SOURCES kernel.cu CUDA_ARCHITECTURES 9.0)\n"
CONDA_ON_PATH = {"PATH": f"{os.environ['PATH']}:{ENVS}/cuda-12/targets/x86_64-linux/bin"}


def test_a_build_folder_follows_torch_to_another_cuda_major(stand_in, project_on):
    torch = stand_in(cuda="13.0")
    project = project_on(torch, env=CONDA_ON_PATH).write(KERNEL).make()
    library = project.build_dir / "libe.so"
    assert fingerprint(library)["cuda"]["toolkit"].startswith("13.")
    torch.install(cuda="12.4")
    project.build()
    assert fingerprint(library)["cuda"]["toolkit"].startswith("12.9.")
    assert "libcudart.so.12" in inspect(library)["binary"]["needed"]
    assert "libcudart.so.13" not in inspect(library)["binary"]["needed"]


def test_nvidias_wheels_beside_torch_are_found_and_build(stand_in, project_on):
    torch = stand_in(cuda="13.0")
    (wheels,) = ENVS.glob("cuda-13/lib/*/site-packages/nvidia")
    (torch.site / "nvidia").symlink_to(wheels)
    project = project_on(torch, env={"PATH": "/usr/bin:/bin", "LIBRARY_PATH": ""})
    project.write(
        KERNEL
        + "target_link_libraries(e CUDA::cudart)\nset_property(TARGET e PROPERTY CUDA_SEPARABLE_COMPILATION ON)"
    )
    assert f"{wheels}/cu13/bin/nvcc" in project.configure()
    project.build()
    assert project.ctest("-L", "gpu")["e.cuda"] != "failed"
    assert inspect(project.build_dir / "libe.so")["binary"]["architectures"] == ["sm_90"]


def test_the_tool_builds_with_the_oldest_gcc_that_it_names(tmp_path):
    (compiler,) = ENVS.glob("gcc-13/bin/*-linux-gnu-g++")
    # As under pip, since this compiler has a C library of its own and cannot use /usr/include.
    (tmp_path / "json").mkdir()
    (tmp_path / "json/nlohmann").symlink_to("/usr/include/nlohmann")
    options = [f"-DCMAKE_CXX_COMPILER={compiler}", "-DSKBUILD=2", f"-Djson_headers={tmp_path}/json"]
    options.append("-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON")
    run("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options)
    run("cmake", "--build", tmp_path)
    assert "doctor" in run(tmp_path / "torchext", "--help")


def test_gcc_15_is_refused_by_cuda_12(stand_in, project_on):
    (compiler,) = ENVS.glob("gcc-15/bin/*-linux-gnu-g++")
    project = project_on(
        stand_in(cuda="12.9"), env={"CUDAHOSTCXX": compiler, "CUDA_HOME": ENVS / "cuda-12"}
    )
    error = project.write(KERNEL).refusal()
    for part in ["e [host-compiler]: nvcc 12.9", f"{compiler}, version 15", "later than 14"]:
        assert part in error


def test_device_lto_has_no_ptx_and_the_fingerprint_says_so(stand_in, project_on):
    project = project_on(stand_in(cuda="12.9"), env={"CUDA_HOME": ENVS / "cuda-12"})
    project.write("torch_add_extension(e SOURCES device_caller.cu device_function.cu)")
    settings = ["-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON", "-DCMAKE_CUDA_SEPARABLE_COMPILATION=ON"]
    assert "device LTO leaves no PTX" in project.configure(*settings)
    project.build()
    report = inspect(project.build_dir / "libe.so")
    assert report["binary"]["architectures"] == ["sm_80", "sm_90"]
    assert report["fingerprint"]["cuda"]["architectures"] == ["sm_80", "sm_90"]


def test_the_launch_guard_under_cuda_12(stand_in, project_on):
    torch = stand_in(cuda="12.9")
    project = project_on(torch, env={"CUDA_HOME": ENVS / "cuda-12"})
    check_with_failing_runtime(torch, project, ENVS / "cuda-12/bin/nvcc")


def test_a_toolkit_without_cublas_gets_torchs_before_the_systems(tmp_path):
    options = [
        f"-DPython_EXECUTABLE={ENVS}/pip-2.5/bin/python",
        f"-DCUDAToolkit_ROOT={ENVS}/cuda-12",
    ]
    write(tmp_path / "system/cublas_v2.h", "#error another version\n")
    project = Project(tmp_path, *options, env={"CPLUS_INCLUDE_PATH": tmp_path / "system"})
    write(project.source / "blas.cu", "#include <cublas_v2.h>\n#include <cusolverDn.h>\n")
    project.write("torch_add_extension(e SOURCES blas.cu CUDA_ARCHITECTURES 9.0)").make()
    assert fingerprint(project.build_dir / "libe.so")["cuda"]["toolkit"].startswith("12.9.")
