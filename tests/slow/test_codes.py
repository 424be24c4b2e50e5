"""The codes that one real torch can show, each at its stage. tests/matrix has the others."""

import shutil

import pytest

from support import codes, doctor, explain, run, write
from support.binaries import calling, needing_version, shared_library
from support.project import Project

OPS = """#include <torch/library.h>
TORCH_LIBRARY(shared_name, m) { m.def("answer", [] { return int64_t{42}; }); }
"""
# What an old-ABI helper's TORCH_CHECK needs.
OLD_CHECK = "_ZN3c106detail14torchCheckFailEPKcS2_jRKSs"
BODY = """
torch_add_library(ops OBJECT SOURCES ops.cpp)
foreach(name first second)
  torch_add_extension(${name} SOURCES plain.cpp)
  target_link_libraries(${name} ops)
endforeach()
torch_add_library(helper SHARED SOURCES $<TARGET_OBJECTS:ops>)
torch_add_extension(via_helper SOURCES plain.cpp)
target_link_libraries(via_helper helper)
add_executable(links_both main.cpp)
target_link_libraries(links_both first second)

torch_add_extension(twice SOURCES $<TARGET_OBJECTS:ops>)
target_link_libraries(twice helper)
add_library(archive STATIC $<TARGET_OBJECTS:ops>)
torch_add_extension(dropped SOURCES plain.cpp)
target_link_libraries(dropped archive)
add_library(old STATIC old.cpp)
set_property(TARGET old PROPERTY POSITION_INDEPENDENT_CODE ON)
torch_add_extension(old_abi SOURCES uses_old.cpp)
target_link_libraries(old_abi old)
torch_add_extension(no_opencv SOURCES vision.cpp)
torch_add_extension(misnamed PYTHON_MODULE SOURCES misnamed.cpp)
set(broken twice dropped old_abi no_opencv misnamed)
if(TorchExtension_TORCH_VERSION VERSION_GREATER_EQUAL 2.10)
  foreach(name stable unstable too_new)
    torch_add_extension(${name} STABLE_ABI 2.9 SOURCES ${name}.cpp)
  endforeach()
  list(APPEND broken unstable too_new)
endif()
set_target_properties(${broken} PROPERTIES EXCLUDE_FROM_ALL ON)
"""
SOURCES = {
    "ops": OPS,
    "old": calling(OLD_CHECK),
    "uses_old": "void user_0(); void f() { user_0(); }",
    "vision": "namespace cv { void fastFree(void*); } void f() { cv::fastFree(nullptr); }",
    "misnamed": 'extern "C" void PyInit_other() {}',
    "stable": calling("aoti_torch_get_dim"),
    "unstable": calling("_ZN3c1010Dispatcher13realSingletonEv"),
    "too_new": calling("torch_parallel_for"),
}


@pytest.fixture(scope="module")
def project(torch_python, tmp_path_factory):
    options = [f"-DPython_EXECUTABLE={torch_python}", "-DTORCH_EXTENSION_CUDA=OFF"]
    project = Project(tmp_path_factory.mktemp("codes"), *options).write(BODY)
    for name, text in SOURCES.items():
        write(project.source / f"{name}.cpp", text)
    return project.make()


@pytest.fixture
def python(project, torch_python):
    return lambda code, cwd=project.build_dir, status=0: run(
        torch_python, "-W", "ignore", "-c", code, cwd=cwd, status=status
    )


@pytest.fixture
def new_abi(project):
    if project.results()["TORCH_CXX11_ABI"] != "1":
        pytest.skip("this torch has the old string ABI")


@pytest.mark.parametrize(
    ("target", "messages"),
    [
        (
            "no_opencv",
            ["[underlinked]", "vision.cpp.o needs cv::fastFree(void*)", "link ${OpenCV_LIBS}"],
        ),
        (
            "dropped",
            ["[ops-missing]", "libarchive.a(ops.cpp.o) holds TORCH_LIBRARY for shared_name"],
        ),
        ("twice", ["[ops-duplicate]: both it and libhelper.so hold TORCH_LIBRARY(shared_name)"]),
        (
            "misnamed",
            ["[python-abi]: Python would call PyInit_misnamed, but it defines PyInit_other"],
        ),
        ("unstable", ["[stable-abi]", "it needs c10::Dispatcher::realSingleton()"]),
        ("too_new", ["[stable-abi]", "torch_parallel_for, which is new in torch 2.10"]),
    ],
)
def test_the_link_fails(project, target, messages):
    if "[stable-abi]" in messages and not (project.build_dir / "libstable.so").exists():
        pytest.skip("this torch has no stable ABI")
    output = project.build("--target", target, status=None)
    assert [message for message in messages if message not in output] == []


def test_report_c_an_old_abi_helper_fails_the_link(project, new_abi):
    output = project.build("--target", "old_abi", status=None)
    assert "[cxx11-abi]: libold.a(old.cpp.o) is compiled with _GLIBCXX_USE_CXX11_ABI=0" in output
    assert "libc10.so has c10::detail::torchCheckFail(" in output


def test_report_b_a_library_that_was_not_installed_is_named(project, python, tmp_path):
    shutil.copy(project.build_dir / "first.py", tmp_path)
    assert f"first [missing-library]: {tmp_path}/libfirst.so does not exist" in python(
        "import first", tmp_path, 1
    )


def test_report_e_doctor_finds_the_twin_with_an_abi_tag(python, torch_python, tmp_path, new_abi):
    library = shared_library(tmp_path / "audio.so", calling("_ZNK5torch8autograd4Node4nameEv"))
    error = python(f"import torch; torch.ops.load_library('{library}')", status=1)
    for findings in [
        doctor(library, "--python", torch_python),
        explain(error, "--python", torch_python),
    ]:
        assert codes(findings) == ["cxx11-abi"]
        assert (
            "libtorch_cpu.so has torch::autograd::Node::name[abi:cxx11]() const"
            in findings[0]["message"]
        )


SECOND_COPY = """
import importlib, torch, first
importlib.reload(first)
for name in ["second", "via_helper"]:
    try:
        importlib.import_module(name)
    except ImportError as error:
        print("raised", error)
torch.ops.load_library("libsecond.so")
print("answer", torch.ops.shared_name.answer())
"""


def test_a_second_copy_of_a_namespace_is_refused_and_the_process_lives(
    project, python, torch_python
):
    output = python(SECOND_COPY)
    duplicate = "[ops-duplicate]: it holds TORCH_LIBRARY(shared_name), which this process has already registered at ops.cpp:2."
    assert f"raised second {duplicate}" in output
    assert f"raised helper {duplicate}" in output
    assert "None of the ops of second are registered" in output
    assert "answer 42" in output
    assert duplicate in run(project.build_dir / "links_both")
    libraries = [project.build_dir / f"lib{name}.so" for name in ["first", "second"]]
    findings = doctor(*libraries, "--python", torch_python)
    assert (codes(findings), codes(findings, "warning")) == ([], ["ops-duplicate"])


def test_the_namespaces_survive_strip_and_patchelf(project, python, tmp_path):
    copy = shutil.copy(project.build_dir / "libsecond.so", tmp_path)
    run("strip", copy)
    run("patchelf", "--set-rpath", "/long" * 2000, copy)
    assert "second [ops-duplicate]" in python(
        f"import torch, first; torch.ops.load_library('{copy}')"
    )


@pytest.mark.parametrize(
    ("provider", "version", "code"),
    [("libm.so.6", "GLIBC_9.99", "glibc"), ("libstdc++.so.6", "GLIBCXX_3.4.99", "libstdcxx")],
)
def test_a_newer_systems_helper_fails_the_load_test(
    torch_python, tmp_path, provider, version, code
):
    helper = shared_library(tmp_path / "libhelper.so", "")
    project = Project(tmp_path, f"-DPython_EXECUTABLE={torch_python}", "-DTORCH_EXTENSION_CUDA=OFF")
    project.write(
        f'torch_add_extension(e SOURCES plain.cpp)\ntarget_link_libraries(e -Wl,--no-as-needed "{helper}")'
    ).make()
    needing_version(helper, provider, version)
    assert project.ctest(status=None) == {"e.load": "failed"}
    assert f"libe.so [{code}]: libhelper.so is built against a newer" in project.log
    assert f"ImportError: e [{code}]" in project.log
    assert f"libe.so [{code}]" in project.build(status=None)
