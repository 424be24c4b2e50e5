"""The link audit, with a stand-in torch. tests/slow/test_codes.py has it on a real one."""

import pytest

from support import run, write
from support.binaries import calling, shared_library

EXTENSION = "torch_add_extension(e SOURCES plain.cpp user.cpp)\n"


def failed_build(project, body="", source=""):
    write(project.source / "user.cpp", source)
    project.write(EXTENSION + body).configure()
    return project.build(status=None)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_library_that_cannot_load_fails_every_build_and_is_not_kept(
    stand_in, project_on, generator
):
    project = project_on(stand_in(), "a földer", generator=generator)
    first = failed_build(project, source="int absent(long); int present() { return absent(1); }")
    for output in [first, project.build(status=None)]:
        assert (
            "libe.so [underlinked]: user.cpp.o uses a symbol that nothing linked defines" in output
        )
        assert "user.cpp.o needs absent(long)" in output
    assert not (project.build_dir / "libe.so").exists()
    assert "warning: " in project.configure("-DTORCH_EXTENSION_ALLOW=underlinked") + project.build()
    assert (project.build_dir / "libe.so").exists()


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        ("int answer(); int f() { return answer(); }", 'Declare it extern "C"'),
        ("template <class T> T g(T); int f() { return g(1); }", "Instantiate the template"),
        (
            "namespace c10 { int describe(int); } int f() { return c10::describe(1); }",
            "libc10.so has c10::describe(",
        ),
        (calling("cuInit"), "Link the CUDA driver"),
    ],
    ids=["linkage", "template", "signature", "driver"],
)
def test_the_fix_suits_the_symbol(project, source, fix):
    assert fix in failed_build(project, source=source)


def test_an_archive_of_the_old_abi_is_one_finding(project, tmp_path):
    uses = "".join(
        f"int use{n}() {{ return c10::describe(std::string()) + c10::f{n}(std::string()); }}\n"
        for n in range(200)
    )
    declarations = "".join(f"int f{n}(const std::string&);" for n in range(200))
    source = f"#include <string>\nnamespace c10 {{ int describe(const std::string&); {declarations} }}\n{uses}"
    run(
        "c++",
        "-c",
        "-fPIC",
        "-D_GLIBCXX_USE_CXX11_ABI=0",
        write(tmp_path / "old.cpp", source),
        "-o",
        tmp_path / "old.o",
    )
    run("ar", "rc", tmp_path / "libold.a", tmp_path / "old.o")
    output = failed_build(
        project,
        f'target_link_libraries(e "{tmp_path}/libold.a")',
        "int use0(); int f() { return use0(); }",
    )
    assert "[cxx11-abi]: libold.a(old.o) is compiled with _GLIBCXX_USE_CXX11_ABI=0" in output
    assert output.count("]: ") == 1
    assert "and 199 more symbols" in output


def test_a_needed_library_that_will_not_be_found_is_named(project, tmp_path):
    helper = shared_library(tmp_path / "libhelper.so", "", "-Wl,-soname,libhelper.so.7")
    output = failed_build(project, f'target_link_libraries(e -Wl,--no-as-needed "{helper}")')
    assert "[missing-library]" in output
    assert "it needs libhelper.so.7" in output


def test_a_module_without_its_init_function_is_refused(project):
    project.write("torch_add_extension(m PYTHON_MODULE SOURCES plain.cpp)").configure()
    assert "[python-abi]: Python would call PyInit_m" in project.build(status=None)


def test_what_loads_is_not_refused(project, tmp_path):
    driver = shared_library(
        tmp_path / "stubs/libcuda.so", 'extern "C" void cuInit() {}', "-Wl,-soname,libcuda.so.1"
    )
    write(project.source / "driver.cpp", calling("cuInit"))
    write(
        project.source / "weak.cpp",
        "int absent() __attribute__((weak)); int f() { return absent ? absent() : 0; }",
    )
    write(project.source / "callback.cpp", calling("answer"))
    project.write(f"""
    torch_add_extension(without_driver SOURCES driver.cpp)
    target_link_libraries(without_driver "{driver}")
    torch_add_extension(weak SOURCES weak.cpp)
    torch_add_library(calls_back SHARED SOURCES callback.cpp)
    foreach(name called_back for_install)
      torch_add_extension(${{name}} SOURCES plain.cpp)
      target_link_libraries(${{name}} calls_back)
    endforeach()
    set_target_properties(for_install PROPERTIES BUILD_WITH_INSTALL_RPATH ON LIBRARY_OUTPUT_DIRECTORY sub)
    """).make()
    assert len(list(project.build_dir.rglob("lib*.so"))) == 5
