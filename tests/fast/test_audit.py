"""The link audit, with a stand-in torch. tests/slow/test_codes.py has it on a real one."""

import pytest

from support import TORCHEXT, run, write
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
        (calling("cuInit"), "link CUDA::cuda_driver"),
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


def test_a_helper_that_is_found_only_at_link_time_hides_no_other_symbol(project, tmp_path):
    inner = shared_library(
        tmp_path / "lib/libinner.so", "int inner() { return 1; }", "-Wl,-soname,libinner.so"
    )
    shared_library(
        tmp_path / "lib/libhelper.so", "int inner(); int helps() { return inner(); }", inner
    )
    body = f"""set_property(TARGET e PROPERTY BUILD_WITH_INSTALL_RPATH ON)
    target_link_libraries(e "-L{tmp_path}/lib" -lhelper)"""
    source = "int helps(); int absent(); int f() { return helps() + %s; }"
    output = failed_build(project, body, source % "absent()")
    assert "[underlinked]: user.cpp.o uses" in output and "needs helps()" not in output
    write(project.source / "user.cpp", source % "0")
    assert "underlinked" not in project.build()
    # With the helper's own helper gone, nothing can tell, and the audit says so.
    inner.unlink()
    write(project.source / "user.cpp", source % "absent()")
    assert "a library that is missing here may define it" in project.build()


@pytest.mark.parametrize(("size", "model", "loads"), [(9000, "initial-exec", False), (100, "initial-exec", True), (9000, "global-dynamic", True)])  # fmt: skip
def test_static_tls_is_refused_where_dlopen_would_fail(stand_in, project_on, size, model, loads):
    torch = stand_in()
    project = project_on(torch).write(EXTENSION)
    write(
        project.source / "user.cpp", f"thread_local char room[{size}]; char* f() {{ return room; }}"
    )
    project.configure(f"-DCMAKE_CXX_FLAGS=-ftls-model={model}")
    output = project.build(status=0 if loads else None)
    assert ("[glibc]: it needs more static thread-local storage" in output) != loads
    project.make("-DTORCH_EXTENSION_ALLOW=glibc")
    output = torch.run("import e", project.build_dir, status=int(not loads))
    assert ("e [glibc]" in output and "static TLS" in output) != loads


@pytest.mark.parametrize("flags", ["-flto -s", "-flto -Wl,-O1,--strip-all", "-Xlinker -x"])
def test_a_duplicate_namespace_is_found_in_a_stripped_library(project, flags):
    registration = "#include <string>\nstatic const std::string TORCH_LIBRARY_static_init_twice(99, 'x');\nauto* %s = &TORCH_LIBRARY_static_init_twice;"
    write(project.source / "plain.cpp", registration % "first")
    project.options.append(f"-DCMAKE_CXX_FLAGS={flags}")
    assert "it holds TORCH_LIBRARY(twice) twice" in failed_build(
        project, source=registration % "second"
    )
    write(project.source / "user.cpp", "")
    project.build()
    (library,) = project.build_dir.glob("libe.so*")
    assert b"twice  " in library.read_bytes() and b"static_init_twice" not in library.read_bytes()


def test_a_make_that_is_killed_during_the_audit_leaves_no_library(stand_in, project_on, tmp_path):
    torch = stand_in()
    # The audit asks the interpreter about itself.
    script = f'#!/bin/sh\n[ -e "{tmp_path}/armed" ] && kill -9 0\nexec "{torch.python}" "$@"\n'
    project = project_on(torch, generator="Unix Makefiles")
    write(project.source / "user.cpp", calling("absent"))
    project.write(EXTENSION).configure()
    real = torch.python.rename(torch.python.with_name("python-real"))
    write(torch.python, script.replace(str(torch.python), str(real)), executable=True)
    armed = write(tmp_path / "armed", "")
    run("setsid", "--wait", "make", "-C", project.build_dir, status=None)
    assert [path.name for path in project.build_dir.glob("libe.so*")] == ["libe.so.unaudited"]
    armed.unlink()
    assert "[underlinked]" in project.build(status=None)


def test_no_file_is_deleted_that_the_link_did_not_write(tmp_path):
    notes = write(tmp_path / "notes.txt", "mine")
    run(TORCHEXT, "audit", notes, notes, status=2)
    run(TORCHEXT, "link", "-o", tmp_path / "list", "--", "false", "-o", notes, status=1)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_the_users_linker_output_and_launcher_stay(project, tmp_path, linker):
    spy = write(tmp_path / "spy", '#!/bin/sh\necho spy >&2\nexec "$@"\n', executable=True)
    write(project.source / "user.cpp", "")
    project.write(
        EXTENSION + f"target_link_options(e PRIVATE -fuse-ld={linker} LINKER:--print-map)"
    )
    project.configure(f"-DCMAKE_CXX_LINKER_LAUNCHER={spy}")
    output = project.build()
    assert "spy\n" in output and ".text" in output and "crti.o\n/" not in output
