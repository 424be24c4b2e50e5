"""find_package: which torch it takes, what it reads, and when it says no."""

import os
import shutil

import pytest

from support import fingerprint, write
from support.project import Project

OPTIONAL = "find_package(TorchExtension)\n"


def test_reads_the_facts_without_importing_torch(stand_in, project_on):
    torch = stand_in("an énv [1]", version="2.5.1+cu124", cuda="12.4", abi=0, sm=(70, 90))
    write(torch.root / "__init__.py", "raise SystemExit('imported')")
    project = project_on(torch).write()
    project.configure("-DTORCH_EXTENSION_CUDA=OFF")
    expected = {
        "TORCH_VERSION": "2.5.1",
        "TORCH_CUDA_VERSION": "12.4",
        "TORCH_CXX11_ABI": "0",
        "TORCH_CUDA_ARCHITECTURES": "70;90",
        "TORCH_ROOT": str(torch.root),
        "CUDA_FOUND": "FALSE",
        "Python_FOUND": "TRUE",
    }
    assert expected.items() <= project.results().items()


def test_each_way_of_naming_a_torch_reaches_it_and_its_interpreter(stand_in, tmp_path):
    torch = stand_in(version="2.9.1")
    ways = [
        ([f"-DTorch_ROOT={torch.prefix}"], {}),
        ([f"-DTorch_DIR={torch.root}/share/cmake/Torch/"], {}),
        ([f"-DCMAKE_PREFIX_PATH=/nowhere;{torch.root}/share/cmake"], {}),
        ([], {"CMAKE_PREFIX_PATH": f"/nowhere:{torch.root}"}),
        ([], {"VIRTUAL_ENV": torch.prefix}),
    ]
    for index, (options, env) in enumerate(ways):
        project = Project(tmp_path / str(index), *options, env=env).write()
        project.configure()
        results = project.results()
        assert (results["TORCH_VERSION"], results["Python_FOUND"]) == ("2.9.1", "TRUE"), ways[index]


def test_a_reconfigure_from_another_shell_keeps_the_torch(stand_in, tmp_path):
    project = Project(tmp_path).write()
    project.configure(env={"VIRTUAL_ENV": stand_in("first", version="2.9.1").prefix})
    project.configure(env={"VIRTUAL_ENV": stand_in("second").prefix})
    assert project.results()["TORCH_VERSION"] == "2.9.1"


def test_a_torch_named_later_by_a_relative_path_brings_its_interpreter(
    stand_in, tmp_path, monkeypatch
):
    project = Project(tmp_path / "p").write()
    project.configure(env={"VIRTUAL_ENV": stand_in("first").prefix})
    stand_in("second", version="2.9.1")
    monkeypatch.chdir(tmp_path)
    project.configure("-DTorch_ROOT=second")
    results = project.results()
    assert (results["TORCH_VERSION"], results["Python_FOUND"]) == ("2.9.1", "TRUE")


def test_an_interpreter_with_another_torch_is_not_used(stand_in, project):
    other = stand_in("other", version="2.9.1")
    project.write().configure(f"-DTorch_ROOT={other.root}")
    assert project.results()["Python_FOUND"] == "FALSE"
    project.write("torch_add_extension(m PYTHON_MODULE SOURCES native_module.cpp)")
    assert "m [torch-mixed]: Python is needed" in (error := project.refusal())
    assert "has another torch" in error


def test_a_libtorch_folder_gives_its_cuda_version_by_its_build_name(stand_in, tmp_path):
    libtorch = tmp_path / "libtorch"
    stand_in(version="2.5.1", cuda="12.4").root.rename(libtorch)
    (libtorch / "version.py").unlink()
    write(libtorch / "build-version", "2.5.1+cu124\r\n")
    project = Project(tmp_path / "p", f"-DTorch_ROOT={libtorch}", "-DTORCH_EXTENSION_CUDA=OFF")
    project.write().configure()
    assert project.results()["TORCH_CUDA_VERSION"] == "12.4"


DAMAGE = {
    "found no torch: the interpreter": lambda root: shutil.rmtree(root),
    "has no lib/libc10.so": lambda root: shutil.rmtree(root / "lib"),
    "its headers are missing": lambda root: shutil.rmtree(root / "include"),
    "libc10.so is damaged": lambda root: write(root / "lib/libc10.so", ""),
    "lacks libtorch.so or libtorch_cpu.so": lambda root: (root / "lib/libtorch_cpu.so").unlink(),
    "are torch 2.11.0, but the libraries": lambda root: write(
        root / "version.py", "__version__ = '2.9.1'"
    ),
    "has no libc10_cuda.so": lambda root: write(root / "version.py", "\ncuda = '13.0'"),
    "is a ROCm torch": lambda root: write(root / "lib/libc10_hip.so", ""),
    "is a XPU torch": lambda root: write(root / "lib/libc10_xpu.so", ""),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_an_unusable_torch_is_not_found_and_the_project_goes_on(stand_in, project_on, reason):
    torch = stand_in()
    DAMAGE[reason](torch.root)
    project = project_on(torch).write(find=OPTIONAL)
    assert reason in project.configure()
    assert project.results()["FOUND"] == "0"


@pytest.mark.parametrize(
    ("facts", "options", "reason"),
    [
        ({"version": "2.0.1"}, [], "[torch-version]: torch 2.1 or later is needed"),
        ({"standard": 29}, [], "[host-compiler]: torch 2.11.0 needs C++29"),
        ({}, ["-DTorch_ROOT=/nowhere"], "found no torch in /nowhere (from Torch_ROOT)"),
        ({}, ["-DPython_EXECUTABLE=/nowhere/python"], "/nowhere/python does not run"),
        ({}, ["-DCMAKE_SYSTEM_NAME=FreeBSD"], "supports Linux only, but this build is for FreeBSD"),
    ],
)
def test_refusals_give_the_reason(stand_in, project_on, facts, options, reason):
    assert reason in project_on(stand_in(**facts)).write().refusal(*options)


def test_another_kind_of_compiler_is_refused(project):
    find = "set(CMAKE_CXX_COMPILER_ID NVHPC)\nfind_package(TorchExtension REQUIRED)\n"
    assert "supports GCC and Clang only" in project.write(find=find).refusal()


def test_a_rocm_torch_serves_cpu_code_on_request(stand_in, project_on):
    torch = stand_in()
    write(torch.root / "lib/libc10_hip.so", "")
    project = project_on(torch).write()
    project.configure("-DTORCH_EXTENSION_CUDA=OFF")
    assert project.results()["FOUND"] == "1"


@pytest.mark.parametrize(
    ("component", "reason"),
    [("CUDA", "[cuda-missing]: CUDA is needed, but torch"), ("cuda", 'no component "cuda"')],
)
def test_a_required_component_is_insisted_on(project, component, reason):
    find = f"find_package(TorchExtension REQUIRED COMPONENTS {component})\n"
    assert reason in project.write(find=find).refusal()


def test_a_module_needs_pythons_development_files(stand_in, project_on):
    torch = stand_in()
    (torch.root / "lib/libtorch_python.so").unlink()
    project = project_on(torch).write(
        "torch_add_extension(m PYTHON_MODULE SOURCES native_module.cpp)"
    )
    assert "libtorch_python.so is missing" in project.refusal()


def test_two_torches_in_one_build_are_refused(stand_in, project):
    project.write(
        f'set(Torch_ROOT "{stand_in("other").root}")\nfind_package(TorchExtension REQUIRED)'
    )
    assert "this build already uses" in project.refusal()


def test_flags_and_folder_properties_are_left_alone(project):
    snapshot = """
    foreach(name COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
      get_directory_property(value ${name})
      string(APPEND state "${value}")
    endforeach()
    message("state=<${state}${CMAKE_CXX_FLAGS}${CMAKE_CXX_STANDARD}${CMAKE_SHARED_LINKER_FLAGS}>")
    """
    assert "state=<>" in project.write(snapshot).configure()


def backdate(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_an_upgrade_rebuilds_though_its_files_are_older(stand_in, project_on, generator):
    torch = stand_in(version="2.10.0")
    project = project_on(torch, generator=generator)
    project.write("torch_add_extension(e SOURCES plain.cpp)").make()
    torch.install(version="2.11.0")
    backdate(torch.root)
    assert "plain.cpp" in project.build()
    assert fingerprint(project.build_dir / "libe.so")["torch"]["version"] == "2.11.0"


def test_a_libtorch_unpacked_in_place_of_another_rebuilds(stand_in, tmp_path):
    libtorch, newer = tmp_path / "libtorch", stand_in("newer", version="2.11.0").root
    stand_in(version="2.10.0").root.rename(libtorch)
    project = Project(tmp_path / "p", f"-DTorch_ROOT={libtorch}")
    project.write("torch_add_extension(e NO_TESTS SOURCES plain.cpp)").make()
    write(newer / "include/ATen/ops/new_ops.h", "")
    shutil.rmtree(libtorch)
    newer.rename(libtorch)
    backdate(libtorch)
    os.utime(libtorch / "lib", (1e9, 1e9))
    project.build()
    assert fingerprint(project.build_dir / "libe.so")["torch"]["version"] == "2.11.0"


def test_another_torchs_headers_on_the_include_path_stop_the_build(stand_in, project):
    headers = stand_in("other", version="2.9.1").root / "include/torch/csrc/api/include"
    project.write(
        f'torch_add_extension(e SOURCES plain.cpp)\ntarget_include_directories(e PRIVATE "{headers}")'
    )
    project.configure()
    assert "e [torch-mixed]: configured for torch 2.11.0" in project.build(status=None)


def test_pybind11_of_another_abi_is_refused_only_where_it_is_used(stand_in, project_on):
    project = project_on(stand_in(pybind11=12))
    project.write("torch_add_extension(m PYTHON_MODULE SOURCES native_module.cpp)").configure()
    write(project.source / "native_module.cpp", "PYBIND11_MODULE(m, m) {}")
    error = project.refusal()
    assert "m [pybind11-abi]: torch 2.11.0 uses version 11" in error
    assert "have version 12" in error
    assert "Going on" in project.configure(env={"TORCH_EXTENSION_ALLOW": "gpu-arch, PYBIND11-ABI"})
    assert "Going on" not in project.configure(f"-Dpybind11_ROOT={stand_in('other').root}")
