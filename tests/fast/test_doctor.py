"""doctor on binaries that were built by hand, each verdict compared with a real load."""

import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from support import TORCHEXT, codes, doctor, run, write
from support.binaries import calling, needing_version, shared_library

NEW_ABI = "_ZN3c108describeERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
OLD_ABI = "_ZN3c108describeERKSs"


@pytest.fixture
def torch(stand_in):
    return stand_in("an énv")


def extension(torch, path, *symbols, flags=()):
    return shared_library(path, calling(*symbols), torch.root / "lib/libc10.so", *flags)


def verdict(torch, library, env=None):
    """doctor's findings, once a real load has agreed with them."""
    findings = doctor(library, "--python", torch.python, env=env)
    code = f"import torch; torch.ops.load_library('{library}')"
    torch.run(code, "", env=env, status=1 if codes(findings) else 0)
    return findings


@pytest.mark.parametrize(
    ("symbol", "code", "evidence"),
    [
        (OLD_ABI, "cxx11-abi", "libc10.so has c10::describe(std::__cxx11::string const&)"),
        (
            "_ZN3c108demangleEPKc",
            "cxx11-abi",
            "libc10.so has c10::demangle[abi:cxx11](char const*)",
        ),
        ("_ZN3c108describeEi", "torch-version", "libc10.so has c10::describe("),
        ("_ZN2at4goneEv", "torch-version", "it needs at::gone()"),
        ("torch_dtype_float4_e2m1fn_x2", "torch-version", "another torch"),
        ("_ZN3c104cuda12device_countEv", "cuda-missing", "is built without it"),
        ("PyGone_Function", "python-abi", "a symbol of Python's"),
        ("_ZN2cv8fastFreeEPv", "underlinked", "it needs cv::fastFree(void*)"),
    ],
)
def test_a_missing_symbol_gives_its_cause_and_its_nearest_match(
    torch, tmp_path, symbol, code, evidence
):
    (finding,) = verdict(torch, extension(torch, tmp_path / "e.so", NEW_ABI, symbol))
    assert finding["code"] == code
    assert evidence in finding["message"]
    assert set(finding) == {"code", "severity", "file", "message", "fix"}


def test_the_root_cause_comes_first(torch, tmp_path):
    library = extension(torch, tmp_path / "e.so", "_ZN2cv8fastFreeEPv", OLD_ABI)
    assert codes(verdict(torch, library)) == ["cxx11-abi", "underlinked"]


def test_it_loads_nothing(torch, tmp_path):
    source = f'#include <cstdio>\nstatic auto* opened = std::fopen("{tmp_path}/opened", "w");'
    library = shared_library(tmp_path / "e.so", source)
    assert run(TORCHEXT, "doctor", library, "--python", torch.python).startswith(
        "No error in 1 library"
    )
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize(
    ("tags", "folder", "env", "expected"),
    [
        ("--disable-new-dtags", "$ORIGIN/sub", {}, []),
        # Unlike an RPATH, a RUNPATH does not serve the helper's own needs.
        ("--enable-new-dtags", "${ORIGIN}/sub", {}, ["missing-library"]),
        ("--enable-new-dtags", "/gone", {"LD_LIBRARY_PATH": "sub"}, []),
        ("--disable-new-dtags", "/gone", {}, ["missing-library"]),
    ],
)
def test_it_searches_as_the_dynamic_loader_does(torch, tmp_path, tags, folder, env, expected):
    deep = shared_library(tmp_path / "sub/libdeep.so", "", "-Wl,-soname,libdeep.so")
    helper = shared_library(tmp_path / "sub/libhelper.so", "", "-Wl,-soname,libhelper.so", deep)
    library = extension(torch, tmp_path / "e.so", flags=[helper, f"-Wl,{tags},-rpath,{folder}"])
    env = {name: tmp_path / value for name, value in env.items()}
    assert codes(verdict(torch, library, env)) == expected


@pytest.mark.parametrize(
    ("provider", "version", "code"),
    [("libm.so.6", "GLIBC_9.99", "glibc"), ("libstdc++.so.6", "GLIBCXX_3.4.99", "libstdcxx")],
)
def test_a_symbol_version_that_is_too_new(torch, tmp_path, provider, version, code):
    (finding,) = verdict(torch, needing_version(tmp_path / "e.so", provider, version))
    assert finding["code"] == code
    assert f"it needs {version}" in finding["message"]


def test_link_loops_get_an_answer(torch, tmp_path):
    first = shared_library(tmp_path / "liba.so", "", "-Wl,-soname,liba.so")
    second = shared_library(tmp_path / "libb.so", "", "-Wl,-soname,libb.so,-rpath,$ORIGIN", first)
    extension(torch, first, flags=["-Wl,-soname,liba.so,-rpath,$ORIGIN", second])
    assert verdict(torch, first) == []
    (tmp_path / "self").symlink_to(tmp_path)
    (tmp_path / "loop.so").symlink_to("loop.so")
    assert doctor(tmp_path, "--python", torch.python) == []
    assert "Too many levels" in run(
        TORCHEXT, "doctor", tmp_path / "loop.so", "--python", torch.python, status=2
    )


def test_files_that_are_no_library_for_this_machine_are_refused(torch, tmp_path):
    elf = extension(torch, tmp_path / "e.so").read_bytes()
    contents = {
        "the file is empty": b"",
        "not an ELF file": b"text",
        "truncated or damaged": elf[:3000],
        "not a 64-bit ELF file": elf[:4] + b"\1" + elf[5:],
        "built for the CPU": elf[:18] + b"\xf3\0" + elf[20:],
    }
    for cause, content in contents.items():
        (tmp_path / "e.so").write_bytes(content)
        assert f"e.so: {cause}" in run(
            TORCHEXT, "doctor", tmp_path / "e.so", "--torch", torch.root, status=2
        )


def test_control_codes_in_a_binary_do_not_reach_the_terminal(torch, tmp_path):
    library = extension(torch, tmp_path / "e\x1b[1m.so", "aXXXXb")
    library.write_bytes(library.read_bytes().replace(b"aXXXXb", b"a\x1b[2Jb"))
    output = run(TORCHEXT, "doctor", library, "--python", torch.python, status=1)
    assert "a?[2Jb" in output
    assert "\x1b" not in output


def test_without_a_file_it_checks_the_environment(torch):
    extension(torch, torch.site / "good/_C.so", NEW_ABI)
    shared_library(torch.site / "unrelated/broken.so", calling("absent"))
    assert doctor("--python", torch.python) == []
    bad = extension(torch, torch.site / "bad/_C.so", OLD_ABI)
    for findings in [doctor("--python", torch.python), doctor(env={"VIRTUAL_ENV": torch.prefix})]:
        assert [(finding["code"], finding["file"]) for finding in findings] == [
            ("cxx11-abi", str(bad))
        ]


def test_a_loader_without_its_library_and_a_leftover_are_found(torch, project_on):
    build = project_on(torch).write("torch_add_extension(e SOURCES plain.cpp)").make().build_dir
    assert doctor(build, "--python", torch.python) == []
    shutil.move(build / "libe.so", build / "e.so")
    assert codes(doctor(build, "--python", torch.python)) == ["missing-library"]
    shutil.copy(build / "e.so", build / "libe.so")
    assert codes(doctor(build / "libe.so", "--python", torch.python)) == ["stale-binary"]


def wheel(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_wheel_is_checked_in_a_scratch_folder(torch, tmp_path):
    library = extension(torch, tmp_path / "e.so", OLD_ABI).read_bytes()
    path = wheel(
        tmp_path / "a b.WHL",
        {"pkg/_C.so": library, "../escaped.py": "", f"{tmp_path}/absolute.py": ""},
    )
    (tmp_path / "scratch").mkdir()
    (finding,) = doctor(path, "--python", torch.python, env={"TMPDIR": tmp_path / "scratch"})
    assert (finding["code"], finding["file"]) == ("cxx11-abi", f"{path}/pkg/_C.so")
    assert os.listdir(tmp_path / "scratch") == []
    assert not (tmp_path / "absolute.py").exists()


def test_a_wheel_that_is_too_large_or_damaged_is_refused(torch, tmp_path):
    with zipfile.ZipFile(tmp_path / "large.whl", "w") as archive:
        archive.writestr("a.so", "")
        archive.getinfo("a.so").file_size = 5 << 30
    write(tmp_path / "damaged.whl", "PK")
    wheel(tmp_path / "pure.whl", {"a.py": ""})
    causes = {
        "large": "more than 4 GiB",
        "damaged": "not a readable wheel",
        "pure": "holds no 64-bit library",
    }
    for name, cause in causes.items():
        assert cause in run(
            TORCHEXT, "doctor", tmp_path / f"{name}.whl", "--python", torch.python, status=2
        )


@pytest.mark.parametrize(
    ("specifiers", "fits"),
    [
        ([">=2.7,!=2.11.*"], False),
        (["!=2.11.*"], False),
        (["!=2.*"], False),
        (["!=2.10.*,!=2.1.*"], True),
        (["!=2.11.1"], True),
        (["<2.11", ">=2.1"], False),
        (["~=2.11.0"], True),
    ],
)
def test_a_packages_metadata_may_rule_out_this_torch(torch, specifiers, fits):
    library = extension(torch, torch.site / "pkg/_C.so", NEW_ABI)
    needs = "".join(f"Requires-Dist: torch{specifier}\n" for specifier in specifiers)
    write(torch.site / "pkg-1.dist-info/METADATA", f"Name: pkg\n{needs}")
    write(torch.site / "pkg-1.dist-info/RECORD", "pkg/_C.so,,\n")
    assert codes(doctor(library, "--python", torch.python)) == ([] if fits else ["torch-version"])


@pytest.mark.parametrize("token", ["$LIB", "${PLATFORM}", "glibc-hwcaps"])
def test_a_folder_that_the_dynamic_loader_fills_in_is_no_missing_library(torch, tmp_path, token):
    search_path = "$ORIGIN/found" + ("" if token == "glibc-hwcaps" else f"/{token}")
    helper = shared_library(tmp_path / "libhelper.so", "", "-Wl,-soname,libhelper.so")
    library = extension(torch, tmp_path / "pkg/_C.so", flags=[helper, f"-Wl,-rpath,{search_path}"])
    assert codes(verdict(torch, library)) == ["missing-library"]
    tries = torch.run(
        f"import torch; torch.ops.load_library('{library}')", "", env={"LD_DEBUG": "libs"}, status=1
    )
    places = re.findall(f"trying file=({tmp_path}/pkg/found/.*libhelper.so)", tries)
    if "glibc-hwcaps" not in places[0] and token == "glibc-hwcaps":
        pytest.skip("this glibc or processor has no glibc-hwcaps folders")
    place = Path(places[0 if token == "glibc-hwcaps" else -1])
    place.parent.mkdir(parents=True)
    helper.rename(place)
    assert verdict(torch, library) == []


def test_too_little_address_space_is_not_taken_for_a_missing_library(torch, tmp_path):
    helper = shared_library(tmp_path / "libhelper.so", "", "-Wl,-soname,libhelper.so")
    library = extension(torch, tmp_path / "_C.so", flags=[helper, "-Wl,-rpath,$ORIGIN"])
    os.truncate(helper, 8 << 30)
    command = [TORCHEXT, "doctor", library, "--python", torch.python]
    error = run("sh", "-c", 'ulimit -v 2000000; exec "$@"', "sh", *command, status=2)
    assert "libhelper.so" in error and "ulimit -v" in error and "missing-library" not in error


def torch_that_needs_nvidias_wheel(torch):
    """As libcusparse needs libnvJitLink, through a RUNPATH that LD_LIBRARY_PATH comes before."""
    own = torch.site / "nvidia/jit/lib/libjit.so.12"
    shared_library(own, 'extern "C" void jit_12_4() {}', "-Wl,-soname,libjit.so.12")
    flags = [own, "-Wl,-soname,libtorch.so,--enable-new-dtags,-rpath,$ORIGIN/../../nvidia/jit/lib"]
    shared_library(torch.root / "lib/libtorch.so", calling("jit_12_4"), *flags)
    return own


def verdict_on_torch(torch, env=None):
    findings = doctor("--python", torch.python, env=env)
    torch.run("import torch", "", env=env, status=1 if codes(findings) else 0)
    return findings


def test_torch_itself_is_checked_and_the_advice_mends_it(torch, tmp_path):
    own = torch_that_needs_nvidias_wheel(torch)
    assert verdict_on_torch(torch) == []

    older = shared_library(tmp_path / "cuda 12.1/libjit.so.12", "", "-Wl,-soname,libjit.so.12")
    (finding,) = verdict_on_torch(torch, {"LD_LIBRARY_PATH": older.parent})
    assert finding["code"] == "torch-broken" and "libtorch.so needs jit_12_4" in finding["message"]
    assert finding["fix"] == f"Take '{older.parent}' out of LD_LIBRARY_PATH."

    for damage in [lambda: shutil.copy(older, own), own.unlink]:
        damage()
        (finding,) = verdict_on_torch(torch)
        assert (
            finding["code"] == "torch-broken"
            and "--force-reinstall 'torch==2.11.0'" in finding["fix"]
        )


@pytest.mark.parametrize(
    ("name", "url", "advice"),
    [
        ("pkg", None, "(torchext install 'pkg==1.2' --python "),
        ("a$(b)';c", None, """(torchext install 'a$b'\\'';c==1.2' --python """),
        ("--upgrade", None, "Rebuild it in this environment, or"),
        ("pkg", "file:///a b/$(c)", "(torchext install 'file:///a b/$(c)' --python "),
        ("pkg", "https://example.com/pkg-1.2-py3-none-any.whl", "(torchext install <its source> "),
        ("pkg", "--index-url=https://example.com", "(torchext install <its source> "),
    ],
)
def test_a_packages_metadata_stays_text_in_the_command_that_rebuilds_it(torch, name, url, advice):
    library = extension(torch, torch.site / "pkg/_C.so", "_ZN2at4goneEv")
    write(torch.site / "pkg-1.dist-info/METADATA", f"Name: {name}\nVersion: 1.2+cu121\n")
    write(torch.site / "pkg-1.dist-info/RECORD", "pkg/_C.so,,\n")
    if url:
        write(torch.site / "pkg-1.dist-info/direct_url.json", json.dumps({"url": url}))
    (finding,) = doctor(library, "--python", torch.python)
    assert advice in finding["fix"]
