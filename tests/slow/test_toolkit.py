"""Choosing a toolkit and architectures, with the real nvcc and a stand-in torch."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import NVCC, TORCHEXT, needs_nvcc, nvcc_release, run, write
from support.toolkits import compiler_too_new, nvcc_claiming

pytestmark = needs_nvcc

KERNEL = "torch_add_extension(e SOURCES plain.cpp CUDA_SOURCES kernel.cu)\n"


def first_on_path(*programs):
    return {"PATH": ":".join([*(str(program.parent) for program in programs), os.environ["PATH"]])}


def test_the_toolkit_that_matches_torch_beats_those_before_it(cuda_project, tmp_path):
    major = nvcc_release().split(".")[0]
    others = [
        nvcc_claiming(version, tmp_path / version) for version in ["10.1.243", f"{major}.99.0"]
    ]
    output = cuda_project.write(KERNEL).configure(env=first_on_path(*others))
    assert f"CUDA toolkit {nvcc_release()}." in output


def test_another_major_version_is_refused_once_cuda_is_needed(stand_in, project_on):
    project = project_on(stand_in(cuda="9.0"))
    assert "only CPU code" in project.write("torch_add_extension(e SOURCES plain.cpp)").configure()
    project.build()
    error = project.write(KERNEL).refusal()
    for part in [
        "e [cuda-version]",
        "built with CUDA 9.0",
        f"gives CUDA {nvcc_release()}",
        "CUDAToolkit_ROOT",
    ]:
        assert part in error
    project.configure("-DTORCH_EXTENSION_CUDA=OFF")
    project.write("torch_add_extension(e SOURCES kernel.cu)")
    assert "TORCH_EXTENSION_CUDA is OFF" in project.refusal()


def test_a_named_toolkit_is_never_replaced(cuda_project, tmp_path):
    nvcc_claiming("10.1.243", tmp_path / "old")
    cuda_project.write(KERNEL)
    error = cuda_project.refusal(env={"CUDA_HOME": tmp_path / "old"})
    assert "the environment's CUDA_HOME gives CUDA 10.1.243" in error
    error = cuda_project.refusal(f"-DCUDAToolkit_ROOT={tmp_path}/none")
    assert "[cuda-missing]" in error
    assert f"CUDAToolkit_ROOT gives no working nvcc {tmp_path}/none/bin/nvcc" in error


def test_a_broken_toolkit_is_reported_in_its_own_words(cuda_project, tmp_path):
    nvcc = nvcc_claiming(f"{nvcc_release()}.1", tmp_path / "broken")
    write(nvcc, nvcc.read_text().split("exec")[0] + "echo no headers >&2; exit 1")
    error = cuda_project.write(KERNEL).refusal(f"-DCMAKE_CUDA_COMPILER={nvcc}")
    assert "cannot compile an empty file:\n   no headers" in error


def test_a_compiler_that_the_project_enabled_is_checked(stand_in, project_on):
    project = project_on(stand_in(cuda="9.0")).write(KERNEL, languages="CXX CUDA")
    assert "but CMAKE_CUDA_COMPILER gives CUDA" in project.refusal()


def test_a_host_compiler_out_of_range_is_refused(cuda_project, tmp_path):
    host = compiler_too_new(tmp_path / "g++-99")
    error = cuda_project.write(KERNEL).refusal(f"-DCMAKE_CUDA_HOST_COMPILER={host}")
    for part in [
        "e [host-compiler]: nvcc",
        f"{host}, version 99",
        "later than",
        "-DCMAKE_CUDA_HOST_COMPILER",
    ]:
        assert part in error


def test_a_default_compiler_out_of_range_gives_way_to_an_installed_one(cuda_project, tmp_path):
    # Its version shows only in nvcc's check, since it must still compile the C++ files.
    script = '#!/bin/sh\ncase "$*" in *__NVCC__*) set -- -U__GNUC__ -D__GNUC__=99 "$@" ;; esac\nexec g++ "$@"\n'
    compiler = write(tmp_path / "g++-99", script, executable=True)
    # The newest C++ library's symbols must link, though the host compiler's lacks them.
    newest = '#include <format>\nint main() { return std::format("{}", 0.5).size() != 3; }\n'
    write(cuda_project.source / "newest.cpp", newest)
    program = """add_executable(p newest.cpp kernel.cu)
    target_compile_features(p PRIVATE cxx_std_20)
    target_link_libraries(p TorchExtension::cuda)"""
    cuda_project.env = {"CXX": compiler, "TORCH_CUDA_ARCH_LIST": "8.0"}
    assert f"does not work with {compiler}: its" in cuda_project.write(KERNEL + program).configure()
    cuda_project.build()


@pytest.mark.parametrize("interface", ["cmake", "setup.py"])
def test_the_toolkit_command_finds_a_host_compiler_for_each_interface(cuda_torch, interface):
    env = {"TORCHEXT_INTERFACE": interface, "CUDAHOSTCXX": ""}
    folder = run(TORCHEXT, "toolkit", "--python", cuda_torch.python, env=env).strip()
    assert Path(folder, "bin/nvcc").exists()


def test_a_host_compiler_out_of_range_can_be_allowed(cuda_project, tmp_path):
    # Too new only for the empty file that is checked, since GCC's own headers must still compile.
    script = '#!/bin/sh\ncase "$*" in */dev/null*) set -- -U__GNUC__ -D__GNUC__=99 "$@" ;; esac\nexec g++ "$@"\n'
    host = write(tmp_path / "g++-99", script, executable=True)
    cuda_project.write(KERNEL).env["CUDAHOSTCXX"] = host
    assert "[host-compiler]" in cuda_project.refusal()
    assert "Going on" in cuda_project.configure("-DTORCH_EXTENSION_ALLOW=host-compiler")
    assert "-allow-unsupported-compiler" in cuda_project.flags("kernel.cu")


def test_cuda_sources_are_not_dropped_where_cuda_was_never_enabled(cuda_project):
    find = "function(find)\nfind_package(TorchExtension REQUIRED)\nendfunction()\nfind()\n"
    assert (
        "CUDA language is not enabled in this folder"
        in cuda_project.write(KERNEL, find=find).refusal()
    )


def test_architecture_settings_take_effect_in_order(cuda_project):
    def chosen(*options, env=None):
        cuda_project.configure(*options, env=env)
        return cuda_project.results()["CUDA_ARCHITECTURES"]

    cuda_project.write(KERNEL)
    assert chosen() == chosen() == "80-real;90"
    assert chosen(env={"CUDAARCHS": "86"}) == "86"
    assert chosen("-DCMAKE_CUDA_ARCHITECTURES=SM_89") == "89-real"
    assert chosen(env={"TORCH_CUDA_ARCH_LIST": "Hopper"}) == "90"
    assert chosen() == "90", "a reconfigure from another shell keeps the list"
    assert chosen(env={"TORCH_CUDA_ARCH_LIST": ""}) == "89-real"
    assert (
        chosen("-DTORCH_CUDA_ARCH_LIST=7.5,Common", env={"TORCH_CUDA_ARCH_LIST": "8.9"})
        == "75-real;80-real;90"
    )


def test_nvccs_default_that_cmake_cached_is_not_taken_for_a_choice(cuda_project):
    cuda_project.write(KERNEL, languages="CXX CUDA")
    for _ in range(2):
        cuda_project.configure()
        assert cuda_project.results()["CUDA_ARCHITECTURES"] == "80-real;90"
    cache = (cuda_project.build_dir / "CMakeCache.txt").read_text()
    default = cache.split("CMAKE_CUDA_ARCHITECTURES:STRING=")[1].split()[0]
    find = f"set(CMAKE_CUDA_ARCHITECTURES {default})\nfind_package(TorchExtension REQUIRED)\n"
    cuda_project.write(KERNEL, find=find, languages="CXX CUDA").configure()
    assert cuda_project.results()["CUDA_ARCHITECTURES"] == default


def test_a_list_that_is_cached_after_find_package_counts_at_once(cuda_project):
    cuda_project.write('set(CMAKE_CUDA_ARCHITECTURES 86 CACHE STRING "")\n' + KERNEL).configure()
    assert [flag for flag in cuda_project.flags("kernel.cu") if "sm_86" in flag]


def test_the_cuda_test_is_added_in_its_own_folder(cuda_project):
    body = "enable_testing()\ntorch_add_extension(e SOURCES ../plain.cpp)\ntarget_sources(e PRIVATE ../kernel.cu)"
    write(cuda_project.source / "sub/CMakeLists.txt", body)
    cuda_project.write("add_subdirectory(sub)").configure()
    assert "e.cuda" in (cuda_project.build_dir / "sub/CTestTestfile.cmake").read_text()


def test_a_toolkit_that_the_project_found_first_is_kept_or_refused(cuda_project, tmp_path):
    find = "find_package(CUDAToolkit REQUIRED)\nfind_package(TorchExtension REQUIRED)\n"
    assert (
        "from an earlier find_package(CUDAToolkit)"
        in cuda_project.write(KERNEL, find=find).configure()
    )
    nvcc_claiming(f"{nvcc_release()}.999", tmp_path / "other")
    assert "an earlier find_package(CUDAToolkit) took the libraries" in cuda_project.refusal(
        env={"CUDA_HOME": tmp_path / "other"}
    )


def test_an_architecture_that_cannot_be_built_is_refused_with_the_choices(cuda_project):
    cuda_project.write(KERNEL)
    causes = {
        "2.0 8.0": "asks for 2.0, which this toolkit cannot build",
        "8.0 amper": 'holds "amper", which is not a GPU architecture',
        "native": "asks for this machine's GPUs, but none is visible",
    }
    if tuple(map(int, nvcc_release().split("."))) >= (12, 9):
        causes["10.0 10.0f"] = "asks for both 100 and 100f"
    for text, cause in causes.items():
        error = cuda_project.refusal(
            f"-DTORCH_CUDA_ARCH_LIST={text}", env={"CUDA_VISIBLE_DEVICES": ""}
        )
        assert f"[gpu-arch]: TORCH_CUDA_ARCH_LIST {cause}" in error
        assert " 8.0 8.6 " in error


def test_a_bad_list_in_the_environment_stops_only_targets_that_use_it(cuda_project):
    env = {"TORCH_CUDA_ARCH_LIST": "2.0"}
    cuda_project.write("torch_add_extension(e SOURCES kernel.cu CUDA_ARCHITECTURES 8.0)").configure(
        env=env
    )
    assert "e [gpu-arch]: the environment's TORCH" in cuda_project.write(KERNEL).refusal(env=env)


@pytest.mark.parametrize(
    ("architectures", "cause"),
    [
        ("8.0a", "special_kernel.cu asks for 8.0a"),
        ("9.0 MINCUDA", 'torch_add_cuda_sources holds "mincuda"'),
    ],
)
def test_bad_architectures_for_some_sources_are_refused(cuda_project, architectures, cause):
    call = f"torch_add_cuda_sources(e CUDA_ARCHITECTURES {architectures} SOURCES special_kernel.cu)"
    assert f"e [gpu-arch]: {cause}" in cuda_project.write(KERNEL + call).refusal()


def test_a_bad_cmake_variable_is_refused_though_no_target_needs_cuda(cuda_project):
    cuda_project.write()
    assert "TorchExtension [gpu-arch]" in cuda_project.refusal("-DTORCH_CUDA_ARCH_LIST=2.0")
    assert "TorchExtension [cuda-missing]" in cuda_project.refusal("-DCUDAToolkit_ROOT=/nowhere")


def test_a_torch_whose_gpus_the_toolkit_cannot_build_needs_a_list(stand_in, project_on):
    error = project_on(stand_in(cuda=nvcc_release(), sm=(20,))).write(KERNEL).refusal()
    assert "torch's own list holds no architecture that this toolkit can build" in error


def test_a_raw_native_flag_without_a_gpu_is_refused(cuda_project):
    cuda_project.write(
        KERNEL + "target_compile_options(e PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-arch=native>)"
    )
    error = cuda_project.refusal(env={"CUDA_VISIBLE_DEVICES": ""})
    assert "e [gpu-arch]: its flag -arch=native asks for this machine's GPUs" in error


@pytest.mark.parametrize("part", ["nvvm", "bin/ptxas", "bin/fatbinary"])
def test_a_toolkit_that_only_preprocesses_stops_no_cpu_project(cuda_project, tmp_path, part):
    # The nvcc on PATH may be a script outside its toolkit.
    top = re.search(r"TOP=(.*)", run(NVCC, "--dryrun", "-E", "-x", "cu", "/dev/null"))[1]
    real, toolkit = Path(top).resolve(), tmp_path / "toolkit"
    if not (real / part).exists():
        pytest.skip(f"this toolkit keeps {part} elsewhere")
    (toolkit / "bin").mkdir(parents=True)
    for path in [*real.iterdir(), *real.glob("bin/*")]:
        if path.name != "bin":
            (toolkit / path.relative_to(real)).symlink_to(path)
    for name in ["bin/nvcc", part]:
        (toolkit / name).unlink()
    program = max(real.glob("bin/nvcc*"), key=lambda path: path.stat().st_size)
    shutil.copy(program, toolkit / "bin/nvcc")
    if part != "nvvm":
        write(toolkit / part, "#!/bin/sh\nexit 1\n", executable=True)
    cuda_project.env = {"CUDA_HOME": toolkit}
    assert (
        "only CPU code"
        in cuda_project.write("torch_add_extension(e SOURCES plain.cpp)").configure()
    )
    cuda_project.build()
    assert "e [cuda-missing]: nvcc" in cuda_project.write(KERNEL).refusal()


def test_the_compiler_may_have_a_launcher(cuda_project, tmp_path):
    cuda_project.env = {"CXX": "ccache g++", "CCACHE_DIR": tmp_path / "ccache"}
    cuda_project.write(KERNEL).make("-DTORCH_CUDA_ARCH_LIST=8.0")
    assert re.search(r"-ccbin=\S*/g\+\+", " ".join(cuda_project.flags("kernel.cu")))
