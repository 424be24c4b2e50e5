"""torch_add_extension and torch_add_library, without CUDA."""

import pytest

from support import fingerprint, inspect, run, write

EXTENSION = "torch_add_extension(e SOURCES plain.cpp)\n"

REFUSALS = {
    "torch_add_extension(e PYTHON SOURCES plain.cpp)": 'unknown keyword "PYTHON"',
    "torch_add_extension(e SOURCES plain.cpp STABLE 2.9)": 'unknown keyword "STABLE"',
    "torch_add_extension(e SOURCES plain.cpp STABLE_ABI 2.12)": "Give a version from 2.9 to 2.11",
    "torch_add_library(l SOURCES plain.cpp STABLE_ABI 2.8)": "l [stable-abi]: STABLE_ABI is 2.8",
    "torch_add_extension(e SOURCES plain.cpp CUDA_DEFINITIONS A CUDA_SRCS a.cu)": "listed as a macro",
    'torch_add_library(l "SHARED;SOURCES;plain.cpp")': "unknown keyword",
    'torch_add_extension(e SOURCES plain.cpp DESTINATION "" pkg)': "DESTINATION needs a value",
    "torch_add_extension(e SOURCES)": "SOURCES needs at least one file",
    "torch_add_extension(e SOURCES plain.cpp DESTINATION)": "DESTINATION needs a value",
    'torch_add_extension(e DESTINATION "" SOURCES plain.cpp)': "DESTINATION needs a value",
    "torch_add_extension(e SOURCES plain.cpp OPS add)": "not of the form namespace::op",
    "torch_add_extension(e SOURCES plain.cpp TEST no.py)": "no.py does not exist",
    "torch_add_extension(e SOURCES plain.cpp TEST t.py NO_TESTS)": "TEST would never run",
    "torch_add_extension(e USE_SABI 3.9 SOURCES plain.cpp)": "USE_SABI needs PYTHON_MODULE",
    "torch_add_extension(e PYTHON_MODULE USE_SABI 3.99 SOURCES plain.cpp)": "USE_SABI is 3.99",
    "torch_add_extension(a-b PYTHON_MODULE SOURCES plain.cpp)": 'cannot import the name "a-b"',
    "torch_add_extension(a.b SOURCES plain.cpp)": 'cannot import the name "a.b"',
    EXTENSION + 'set_property(TARGET e PROPERTY PREFIX "")': "with an empty PREFIX",
    "torch_add_library(l STATIC SHARED SOURCES plain.cpp)": "not STATIC and SHARED",
    "torch_add_extension(e SOURCES kernel.cu)": "e [cuda-missing]: CUDA is needed, but torch 2.11.0",
    EXTENSION + "target_sources(e PRIVATE kernel.cu)": "e [cuda-missing]",
    EXTENSION + "target_link_libraries(e TorchExtension::cuda)": "e [cuda-missing]",
    EXTENSION
    + "add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=0)": "e [cxx11-abi]: its flags hold",
    EXTENSION + "torch_add_cuda_sources(e SOURCES kernel.cu)": "needs at least one architecture",
    EXTENSION
    + "torch_add_cuda_sources(e CUDA_ARCHITECTURES 9.0 SOURCES k.cu MIN_CUDA new)": "not a version",
    "torch_add_cuda_sources(x CUDA_ARCHITECTURES 9.0 SOURCES kernel.cu)": "that is not a target of",
}


def test_each_refusal_names_its_cause(project):
    for call, cause in REFUSALS.items():
        assert cause in project.write(call).refusal(), call


def test_calls_after_a_failed_find_are_refused(project):
    project.write(EXTENSION, find="find_package(TorchExtension)\n")
    assert "needs a find_package(TorchExtension) that succeeded" in project.refusal(
        "-DTorch_ROOT=/no"
    )


def test_optional_cuda_is_left_out_with_a_cpu_torch_and_says_so(project):
    output = project.write("""
    torch_add_library(kernels CUDA_SOURCES kernel.cu)
    torch_add_extension(e SOURCES plain.cpp $<$<BOOL:${TorchExtension_CUDA_FOUND}>:a.cu b.cu c.cu>
                        $<$<TARGET_EXISTS:TorchExtension::cuda>:d.cu> CUDA_SOURCES kernel.cu CUDA_DEFINITIONS WITH_CUDA)
    torch_add_cuda_sources(e CUDA_ARCHITECTURES 9.0 SOURCES special_kernel.cu DEFINITIONS SPECIAL)
    target_link_libraries(e kernels)
    """).configure()
    project.build()
    assert "e: its optional CUDA code is left out" in output
    assert not {"-DWITH_CUDA", "-DSPECIAL"} & set(project.flags("plain.cpp"))
    assert fingerprint(project.build_dir / "libe.so")["cuda"] is None


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", ["-O3", "-fopenmp", "-std=c++17"]),
        ("set(CMAKE_BUILD_TYPE Debug)", ["-fopenmp", "-std=c++17"]),
        ('set(CMAKE_CXX_FLAGS "-O1 -std=gnu++20")', ["-O1", "-fopenmp", "-std=gnu++20"]),
        ("target_compile_options(e PRIVATE -Os -fno-openmp -std=c++20)", ["-Os", "-std=c++20"]),
        (
            "target_compile_options(e PRIVATE $<$<CONFIG:Debug>:-O0>)",
            ["-O3", "-fopenmp", "-std=c++17"],
        ),
        (
            "target_compile_options(e PRIVATE $<$<CXX_COMPILER_ID:GNU>:-std=c++20 -fno-openmp>)",
            ["-O3", "-std=c++20"],
        ),
        (
            "target_compile_options(e PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-O2 -stdlib=libc++>)",
            ["-O3", "-fopenmp", "-std=c++17"],
        ),
        ("target_compile_features(e PRIVATE cxx_std_20)", ["-O3", "-fopenmp", "-std=c++20"]),
        ("set_property(TARGET e PROPERTY CXX_STANDARD 14)", ["-O3", "-fopenmp", "-std=c++17"]),
    ],
)
def test_the_users_flags_win(project, settings, expected):
    project.write(EXTENSION + settings).configure()
    flags = {
        flag for flag in project.flags("plain.cpp") if flag.startswith(("-O", "-std", "-fopenmp"))
    }
    assert sorted(flags) == expected


def test_a_users_own_program_gets_torchs_abi_and_standard(stand_in, project_on):
    project = project_on(stand_in(abi=0, standard=20))
    write(project.source / "main.cpp", "static_assert(__cplusplus >= 202002L);\nint main() {}\n")
    project.write(
        "add_executable(p main.cpp)\ntarget_link_libraries(p TorchExtension::torch)"
    ).make("-DCMAKE_CXX_STANDARD=14")
    assert "-D_GLIBCXX_USE_CXX11_ABI=0" in project.flags("main.cpp")


def test_sources_are_scanned_for_modules_only_if_there_is_one_to_import(stand_in, project_on):
    project = project_on(stand_in(standard=20))
    write(project.source / "m.cppm", "export module m;\nexport int one() { return 1; }\n")
    write(project.source / "importer.cpp", "import m;\nint two() { return one() + 1; }\n")
    project.write("""set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(m STATIC)
        target_sources(m PUBLIC FILE_SET CXX_MODULES FILES m.cppm)
        target_compile_features(m PUBLIC cxx_std_20)
        torch_add_extension(importing SOURCES importer.cpp)
        target_link_libraries(importing PRIVATE m)
        torch_add_extension(e SOURCES plain.cpp)""").make()
    assert not [flag for flag in project.flags("plain.cpp") if flag.startswith("-fmodule")]


def test_c_sources_are_compiled_as_c_though_the_project_has_no_c(project):
    write(project.source / "sub/CMakeLists.txt", "torch_add_extension(s SOURCES sub_helper.c)")
    write(project.source / "sub/sub_helper.c", (project.source / "helper.c").read_text())
    project.write(
        "add_subdirectory(sub)\n" + "torch_add_extension(e SOURCES plain.cpp helper.c)"
    ).make()
    assert {"-O3", "-fPIC"} <= set(project.flags("sub_helper.c"))
    for library in ["libe.so", "sub/libs.so"]:
        assert " T from_c" in run("nm", "-D", project.build_dir / library)


def test_c_sources_that_cmake_would_drop_are_refused(project):
    project.write(EXTENSION + "target_sources(e PRIVATE helper.c)")
    assert "the C language is not enabled in its folder" in project.refusal()


def test_registrations_survive_linking_exactly_once(project):
    project.write("""
    foreach(pair static:STATIC inner:STATIC object:OBJECT deep:OBJECT archived:OBJECT shared:SHARED unused:STATIC)
      string(REPLACE ":" ";" pair ${pair})
      list(GET pair 0 name)
      torch_add_library(${pair} SOURCES announce.cpp)
      target_compile_definitions(${name} PRIVATE NAME="${name}" SYMBOL=announced_${name})
    endforeach()
    add_library(ns::static ALIAS static)
    target_link_libraries(static PRIVATE inner archived)
    target_link_libraries(object PUBLIC deep)
    target_link_libraries(shared PUBLIC inner)
    torch_add_extension(e SOURCES plain.cpp)
    target_link_libraries(e inner ns::static object shared $<$<CONFIG:Debug>:unused>)
    target_link_options(e PRIVATE LINKER:-u,announced_inner)
    add_executable(linked main.cpp)
    target_link_libraries(linked e)
    add_executable(alone main.cpp)
    target_link_libraries(alone static)
    add_executable(whole main.cpp)
    target_link_libraries(whole $<LINK_LIBRARY:WHOLE_ARCHIVE,inner>)
    """).make(
        "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed", "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--as-needed"
    )

    def registered(program):
        return sorted(run(project.build_dir / program).split()[1::2])

    assert registered("linked") == ["archived", "deep", "inner", "object", "shared", "static"]
    assert registered("alone") == ["archived", "inner", "static"]
    assert registered("whole") == ["inner"]


def test_an_exported_static_library_keeps_its_registrations(stand_in, project_on, tmp_path):
    torch = stand_in()
    provider = project_on(torch, "a provider").write("""
    torch_add_library(h SOURCES announce.cpp)
    target_compile_definitions(h PRIVATE NAME="exported")
    install(TARGETS h EXPORT x)
    install(EXPORT x NAMESPACE x:: DESTINATION cmake)
    export(EXPORT x NAMESPACE x:: FILE x.cmake)
    """)
    provider.make().install(tmp_path / "prefix")
    for name, folder in {
        "built": provider.build_dir,
        "installed": tmp_path / "prefix/cmake",
    }.items():
        body = f'include("{folder}/x.cmake")\nadd_executable(p main.cpp)\ntarget_link_libraries(p x::h)'
        assert (
            run(project_on(torch, name).write(body).make().build_dir / "p")
            == "registered exported\n"
        )


def test_a_program_that_links_a_library_without_a_loader_runs_anywhere(project):
    project.write("""
    torch_add_extension(e NO_LOADER SOURCES plain.cpp)
    set_property(TARGET e PROPERTY LIBRARY_OUTPUT_DIRECTORY sub)
    add_executable(p main.cpp)
    target_link_libraries(p e)
    """).make()
    assert "e.so" in inspect(project.build_dir / "p")["binary"]["needed"]
    run(project.build_dir / "p", cwd="/")


def test_flags_of_a_target_imported_in_a_subfolder_count(project):
    write(
        project.source / "sub/CMakeLists.txt",
        """
    add_library(old INTERFACE IMPORTED)
    target_compile_definitions(old INTERFACE _GLIBCXX_USE_CXX11_ABI=0)
    torch_add_extension(e SOURCES ../plain.cpp)
    target_link_libraries(e old)
    """,
    )
    assert "e [cxx11-abi]" in project.write("add_subdirectory(sub)").refusal()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_deleted_loader_comes_back_under_its_plain_name(stand_in, project_on, generator):
    project = project_on(stand_in(), "a földer", generator=generator).write(EXTENSION)
    project.make("-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_DEBUG_POSTFIX=_d")
    (project.build_dir / "e.py").unlink()
    project.build()
    assert '"libe.so"' in (project.build_dir / "e.py").read_text()
    assert "loader" not in project.build()


def test_an_install_holds_no_build_path_and_works_when_moved(stand_in, project_on, tmp_path):
    torch = stand_in()
    project = project_on(torch).write("""
    torch_add_library(common SHARED SOURCES plain.cpp DESTINATION pkg/lib)
    torch_add_extension(e SOURCES plain.cpp DESTINATION pkg)
    set_target_properties(e PROPERTIES OUTPUT_NAME _C LIBRARY_OUTPUT_DIRECTORY out)
    target_link_libraries(e PRIVATE common)
    """)
    project.make().install(tmp_path / "first", "--component", "e")
    assert sorted(path.name for path in (tmp_path / "first/pkg").iterdir()) == ["_C.py", "lib_C.so"]
    project.install(tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    project.build_dir.rename(tmp_path / "gone")

    for path in moved.rglob("*.*"):
        assert str(tmp_path).encode() not in path.read_bytes(), path
    report = inspect(moved / "pkg/lib_C.so")
    assert (report["fingerprint"]["name"], report["binary"]["soname"]) == ("_C", "")
    assert "libtorch_python.so" not in report["binary"]["needed"]
    assert "plain.cpp" in torch.run(CALL_WHERE, moved)


CALL_WHERE = """
import ctypes
from pkg import _C
where = ctypes.CDLL(_C._LIBRARY).where
where.restype = ctypes.c_char_p
print(where())
"""


def test_modules_import_with_a_loader_without_one_and_on_the_stable_abi(stand_in, project_on):
    torch = stand_in()
    project = project_on(torch).write("""
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY pkg)
    torch_add_extension(usual PYTHON_MODULE SOURCES native_module.cpp)
    torch_add_extension(bare PYTHON_MODULE NO_LOADER SOURCES native_module.cpp)
    torch_add_extension(stable PYTHON_MODULE USE_SABI 3.8 SOURCES native_module.cpp)
    torch_add_extension(both PYTHON_MODULE USE_SABI 3.8 STABLE_ABI 2.10 SOURCES native_module.cpp)
    """)
    package = project.make().build_dir / "pkg"
    code = "from pkg import usual, bare, stable; print(usual.answer, bare.answer, stable.answer)"
    assert torch.run(code, project.build_dir) == "42 42 42\n"
    assert [path.name for path in package.glob("*bare*")] == ["bare.so"]
    assert "Py_LIMITED_API=0x3080000" in (project.build_dir / "compile_commands.json").read_text()
    assert fingerprint(package / "libstable.so")["requires"]["python"] == {"min": "3.8"}
    assert "abi" in fingerprint(package / "libusual.so")["requires"]["python"]
    assert "libtorch_python.so" not in inspect(package / "libstable.so")["binary"]["needed"]
    assert fingerprint(package / "libboth.so")["requires"] == {
        "python": {"min": "3.8"},
        "torch": {"min": "2.10"},
    }
    later = stand_in("later", version="2.14.0")
    assert later.run("from pkg import both; print(both.answer)", project.build_dir) == "42\n"


def test_a_leftover_binary_that_would_win_the_import_stops_the_build(project):
    project.write(EXTENSION).configure()
    leftover = write(project.build_dir / "e.cpython-312-x86_64-linux-gnu.so", "")
    for _ in range(2):
        assert f"e [stale-binary]: `import e` would load {leftover}" in project.build(status=None)
    leftover.unlink()
    project.build()


def test_the_loader_never_overwrites_a_users_file(project):
    project.write(EXTENSION).configure()
    mine = write(project.build_dir / "e.py", "mine = 1\n")
    assert f"would overwrite {mine}" in project.build(status=None)
    assert mine.read_text() == "mine = 1\n"


def test_user_tests_pass_fail_skip_and_never_pass_without_running(project):
    scripts = {
        "good": "import good",
        "bad": "assert False",
        "skip": "raise SystemExit(77)",
        "uncalled": "def test_it():\n    assert False\n",
    }
    for name, text in scripts.items():
        write(project.source / f"check_{name}.py", text)
    calls = [
        f"torch_add_extension({name} SOURCES plain.cpp TEST check_{name}.py)" for name in scripts
    ]
    project.write(
        "\n".join([*calls, "torch_add_extension(quiet SOURCES plain.cpp NO_TESTS)"])
    ).make()
    assert project.ctest("-R", "test|quiet", status=None) == {
        "good.test": "passed",
        "bad.test": "failed",
        "skip.test": "skipped",
        "uncalled.test": "failed",
    }
