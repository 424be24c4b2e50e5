"""Generator expressions, known at configure time or not, and settings that must not be dropped."""

import os

import pytest

from support import fingerprint, inspect, run, write
from support.project import CMAKES

EXTENSION = "torch_add_extension(e SOURCES user.cpp)\n"
# Only the generator knows these two.
PROPERTIES = "add_library(facts INTERFACE)\nset_target_properties(facts PROPERTIES YES 1 NO 0 FILES kernel.cu)\n"
TRUE, FALSE = "$<TARGET_PROPERTY:facts,YES>", "$<TARGET_PROPERTY:facts,NO>"

CONDITIONS = f"""$<STREQUAL:cpu,cuda> $<STREQUAL:a,a> $<EQUAL:10,10> $<EQUAL:0x10,16> $<IN_LIST:b,a;b> $<BOOL:OFF> $<BOOL:x-NOTFOUND>
$<VERSION_GREATER:$<CXX_COMPILER_VERSION>,4> $<VERSION_LESS_EQUAL:1.10,1.9> $<CXX_COMPILER_VERSION:1.2> $<CONFIG:> $<CONFIG:Debug>
$<STREQUAL:$<CXX_COMPILER_ID>,GNU> $<STREQUAL:$<LOWER_CASE:$<PLATFORM_ID>>,linux> $<NOT:$<BOOL:10>>
$<AND:1,$<STREQUAL:{TRUE},1>> $<OR:0,$<STREQUAL:{FALSE},1>> $<AND:0,{TRUE}> $<NOT:{FALSE}> $<BOOL:$<{FALSE}:x>> $<IF:{TRUE},0,1>
$<STREQUAL:a$<COMMA>b,a$<COMMA>b> $<TARGET_EXISTS:facts> $<TARGET_EXISTS:none> $<STREQUAL:?,?>""".split()


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_condition_is_judged_as_the_generator_does_or_not_at_all(stand_in, project_on, cmake):
    body = PROPERTIES + "add_library(asks STATIC plain.cpp)\n"
    for number, condition in enumerate(CONDITIONS):
        body += f"""_torchext_evaluate(value "{condition}" CXX 0)
        file(GENERATE OUTPUT {number}.txt CONTENT "${{value_is_certain}} ${{value}} {condition}" TARGET asks)
        """
    project = project_on(stand_in(), cmake=cmake).write(body)
    project.configure()
    answers = [(project.build_dir / f"{n}.txt").read_text().split() for n in range(len(CONDITIONS))]
    judged = {
        condition: words[1:] for condition, words in zip(CONDITIONS, answers) if words[0] == "TRUE"
    }
    assert {condition: ours for condition, (ours, truth) in judged.items() if ours != truth} == {}
    assert len(judged) == 19


@pytest.mark.parametrize(
    "sources",
    ["$<$<STREQUAL:cpu,cuda>:k.cu>", f"$<{FALSE}:a.cu b.cu c.cu>", f"$<IF:{TRUE},plain.cpp,k.cu>"],
)
def test_a_cuda_file_that_is_never_built_needs_no_cuda(project, sources):
    write(project.source / "user.cpp", "")
    project.write(f"{PROPERTIES}torch_add_extension(e SOURCES user.cpp {sources})").make()
    assert fingerprint(project.build_dir / "libe.so")["cuda"] is None


@pytest.mark.parametrize(
    ("sources", "words"),
    [
        (f"$<{TRUE}:kernel.cu>", "e [cuda-missing]: CUDA is needed"),
        ("$<TARGET_PROPERTY:facts,FILES>", "e [cuda-missing]: CUDA is needed"),
        (f"$<{TRUE}:helper.c>", "the C language is not enabled"),
    ],
)
def test_a_file_that_cmake_would_drop_fails_the_build_once_its_condition_is_known(
    project, sources, words
):
    write(project.source / "user.cpp", "")
    project.write(f"{PROPERTIES}{EXTENSION}target_sources(e PRIVATE {sources})").configure()
    assert words in project.build(status=None)


@pytest.mark.parametrize("generator", ["Ninja", "Ninja Multi-Config"])
def test_a_cuda_file_behind_a_conditional_link(stand_in, project_on, generator):
    project = project_on(stand_in(), generator=generator).write(f"""{PROPERTIES}
    add_library(gpu INTERFACE)
    target_sources(gpu INTERFACE kernel.cu)
    torch_add_extension(e SOURCES plain.cpp device_caller.cu)
    set_property(SOURCE device_caller.cu PROPERTY HEADER_FILE_ONLY ON)
    target_link_libraries(e PRIVATE $<${{WHEN}}:gpu>)""")
    project.make(f"-DWHEN={FALSE}").configure(f"-DWHEN={TRUE}")
    assert "e [cuda-missing]: CUDA is needed" in project.build(status=None)


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("condition", ["$<VERSION_GREATER:$<CXX_COMPILER_VERSION>,4>", TRUE])
def test_the_users_flags_win_under_any_condition(stand_in, project_on, condition, cmake):
    project = project_on(stand_in(), cmake=cmake)
    checks = "#if __cplusplus < 202002 || defined _OPENMP || defined __OPTIMIZE__ || defined NDEBUG\n#error lost\n#endif"
    write(project.source / "user.cpp", checks)
    flags = f'"$<{condition}:-std=c++17;-std=c++20;-fno-openmp;-O0;-UNDEBUG>"'
    project.write(f"{PROPERTIES}{EXTENSION}target_compile_options(e PRIVATE {flags})").make()
    assert fingerprint(project.build_dir / "libe.so")["compiler"]["standard"] == 20


def test_the_other_string_abi_is_refused_under_any_condition(project):
    flag = "-D_GLIBCXX_USE_CXX11_ABI=0"
    body = f"{PROPERTIES}torch_add_library(l SOURCES plain.cpp)\ntarget_compile_options(l PRIVATE $<${{WHEN}}:{flag}>)"
    project.write(body).make(f"-DWHEN={FALSE}")
    project.configure(f"-DWHEN={TRUE}")
    assert f"[cxx11-abi]: its flags hold {flag}" in project.build(status=None)


@pytest.mark.parametrize(("build_type", "is_defined"), [("", True), ("Debug", False)])
def test_ndebug_is_defined_with_no_build_type(project, build_type, is_defined):
    body = "torch_add_extension(e SOURCES plain.cpp)\nadd_executable(p main.cpp)\ntarget_link_libraries(p TorchExtension::torch)"
    project.write(body).configure(f"-DCMAKE_BUILD_TYPE={build_type}")
    assert ["-DNDEBUG" in project.flags(name) for name in ["plain.cpp", "main.cpp"]] == [
        is_defined
    ] * 2


def test_version_and_soversion(stand_in, project_on, tmp_path):
    torch = stand_in()
    project = project_on(torch).write("""
    torch_add_extension(e SOURCES plain.cpp DESTINATION .)
    set_target_properties(e PROPERTIES VERSION 1.2.3 SOVERSION 1)
    torch_add_extension(m PYTHON_MODULE SOURCES native_module.cpp)
    set_target_properties(m PROPERTIES VERSION 1.2.3)
    """)
    assert "m: nothing links a PYTHON_MODULE" in project.configure()
    project.make().install(tmp_path / "prefix")
    for folder in [project.build_dir, tmp_path / "prefix"]:
        assert [os.readlink(folder / name) for name in ["libe.so", "libe.so.1"]] == [
            "libe.so.1",
            "libe.so.1.2.3",
        ]
        assert inspect(folder / "libe.so")["binary"]["soname"] == "libe.so.1"
        torch.run("import e", folder)


def test_a_torch_that_is_swapped_behind_a_link_rebuilds(stand_in, project_on, tmp_path):
    torches = [stand_in(name, version=name) for name in ["2.11.0", "2.12.0"]]
    run("find", torches[1].prefix, "-exec", "touch", "-h", "-d", "2001-01-01", "{}", "+")
    link = tmp_path / "links/current"
    link.parent.mkdir()
    link.symlink_to(torches[0].prefix)
    torches[0].python = link / "bin/python"
    project = project_on(torches[0]).write("torch_add_extension(e SOURCES plain.cpp)").make()
    run("ln", "-sfn", torches[1].prefix, link)
    project.build()
    assert fingerprint(project.build_dir / "libe.so")["torch"]["version"] == "2.12.0"


def commands_run(project, count):
    """To configure `count` extensions, each over a chain of five times as many libraries."""
    body = "".join(
        f"torch_add_library(l{n} {['STATIC', 'SHARED'][n % 2]} SOURCES plain.cpp)\n"
        + f"target_link_libraries(l{n} PUBLIC l{n - 1})\n" * (n > 0)
        for n in range(count * 5)
    )
    body += "".join(
        f"torch_add_extension(e{n} SOURCES plain.cpp)\ntarget_link_libraries(e{n} l{count * 5 - 1 - n})\n"
        for n in range(count)
    )
    trace = project.build_dir.parent / "trace.txt"
    project.write(body).configure(f"--trace-redirect={trace}")
    return trace.read_bytes().count(b"\n")


def test_ten_times_the_targets_take_at_most_ten_times_the_commands(project):
    project.write().configure()
    assert commands_run(project, 20) <= 10 * commands_run(project, 2)


def test_a_header_above_a_linked_folder_is_watched(project, tmp_path):
    write(tmp_path / "a földer/src/user.cpp", '#include "../value.h"')
    write(project.source / "value.h", "")
    header = write(tmp_path / "a földer/value.h", "")
    (project.source / "src").symlink_to(tmp_path / "a földer/src")
    project.write("torch_add_extension(e SOURCES src/user.cpp)").make()
    assert "Building" not in project.build()
    write(header, "#error edited")
    assert "edited" in project.build(status=None)
