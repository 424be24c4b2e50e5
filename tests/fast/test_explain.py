"""explain, on errors as people paste them."""

import json
import random
import re
import textwrap

import pytest

from support import ROOT, TORCHEXT, codes, explain, run
from support.binaries import calling, shared_library

IMPORT = "ImportError: /home/me/venv/lib/python3.12/site-packages/pkg/_C.so: "
ERRORS = {
    IMPORT + "undefined symbol: _ZN3c104impl3cow23materialize_cow_storageERNS_11StorageImplE": "torch-version",
    IMPORT + "undefined symbol: _ZN5torch3jit11parseSchemaERKSs": "torch-version",
    IMPORT + "undefined symbol: _ZN3c106detail14torchCheckFailEPKcS2_jRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE": "cxx11-abi",
    IMPORT + "undefined symbol: __cudaRegisterFatBinaryEnd": "cuda-version",
    IMPORT + "undefined symbol: _ZN2cv6imreadERKNS_6StringEi": "underlinked",
    IMPORT + "undefined symbol: _PyThreadState_UncheckedGet": "python-abi",
    "main.cpp:(.text+0x1a): undefined reference to `c10::Error::Error(c10::SourceLocation, std::string)'": "cxx11-abi",
    "ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory": "cuda-version",
    "ImportError: libc10_cuda.so: cannot open shared object file: No such file or directory": "cuda-missing",
    "ImportError: libc10.so: cannot open shared object file: No such file or directory": "missing-library",
    "OSError: /lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.38' not found (required by /opt/pkg/_C.so)": "glibc",
    "OSError: /opt/conda/lib/libstdc++.so.6: version `GLIBCXX_3.4.32' not found (required by /opt/pkg/_C.so)": "libstdcxx",
    "RuntimeError: operator torchvision::nms does not exist": "ops-missing",
    "AttributeError: '_OpNamespace' 'myops' object has no attribute 'muladd'": "ops-missing",
    "RuntimeError: CUDA error: no kernel image is available for execution on the device": "gpu-arch",
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 131072.00 GiB": "gpu-arch",
    "what():  Only a single TORCH_LIBRARY can be used to register the namespace myops": "ops-duplicate",
    "host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13 are not supported!": "host-compiler",
    "NotImplementedError: Could not run 'myops::muladd' with arguments from the 'CUDA' backend.": "cuda-missing",
    'ImportError: generic_type: type "Mine" referenced unknown base type "c10d::Backend"': "pybind11-abi",
    "ImportError: dynamic module does not define module export function (PyInit__C)": "python-abi",
    IMPORT + "file too short": "stale-binary",
    "myops [torch-mixed]: configured for torch 2.11.0, but another torch's headers come first.": "torch-mixed",
}  # fmt: skip


def wrapped(text, width):
    return [text[start : start + width] for start in range(0, len(text), width)]


MESSES = {
    "plain": lambda text: text,
    "crlf": lambda text: f"Traceback:\r\n{text}\r\n",
    "colours": lambda text: "\x1b[1;31m" + text.replace(": ", ":\x1b[0m \x1b[35m"),
    "json": lambda text: json.dumps({"log": f"Traceback:\n{text}\n"}),
    "wrapped": lambda text: "\n".join(wrapped(text, 80)),
    "ranks": lambda text: "".join(f"2026-01-02T10:00:00Z [rank3]: {line}\n" for line in wrapped(text, 100)),
    "docker": lambda text: "".join(f"#8 12.34 {line}\n" for line in wrapped(text, 100)),
    "quoted": lambda text: textwrap.fill(text, 72, initial_indent="> ", subsequent_indent="> ", break_on_hyphens=False),
    "boxed": lambda text: "".join(f"│ {line:90} │\n" for line in wrapped(text, 90)),
    "utf-16": lambda text: "\0".join(text),
    "buried": lambda text: "step done\n" * 30000 + text + "\nstep done\n" * 30000,
}  # fmt: skip


@pytest.mark.parametrize("mess", MESSES)
def test_each_kind_of_error_is_recognised(mess):
    assert {text: codes(explain(MESSES[mess](text))) for text in ERRORS} == {
        text: [code] for text, code in ERRORS.items()
    }


def test_a_symbol_is_mended_wherever_a_line_break_cuts_it():
    text = next(iter(ERRORS))
    for width in random.Random(1).sample(range(40, 140), 25):
        (finding,) = explain("\n".join(wrapped(text, width)) + "\nsee the docs\n")
        assert "materialize_cow_storage(c10::StorageImpl&)" in finding["message"], width


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ValueError: shapes differ",
        "CUDA out of memory. Tried to allocate 20.00 GiB",
        "the file does not exist",
    ],
)
def test_other_text_gives_no_finding(text):
    assert run(TORCHEXT, "explain", stdin=text).startswith("No error of a torch extension")


def test_the_cause_comes_before_its_effects():
    log = "RuntimeError: No such operator pkg::nms\n" + IMPORT + "undefined symbol: _ZN2at4goneEv\n"
    assert codes(explain(log * 3)) == ["torch-version", "ops-missing"]


def test_an_install_decides_what_the_text_leaves_open(stand_in):
    text = IMPORT + "undefined symbol: _ZN3c108demangleEPKc"
    (guess,) = explain(text)
    assert guess["code"] == "torch-version"
    assert "the text does not tell which torch is installed" in guess["message"]
    (checked,) = explain(text, "--python", stand_in().python)
    assert checked["code"] == "cxx11-abi"
    assert "libc10.so has c10::demangle[abi:cxx11]" in checked["message"]
    assert codes(explain(text, "--torch", stand_in("old", abi=0).root)) == ["torch-mixed"]


def test_a_swallowed_error_is_found_in_the_package(stand_in):
    torch = stand_in()
    shared_library(torch.site / "vision/_C.so", calling("_ZN2at4goneEv"))
    findings = explain("RuntimeError: No such operator vision::nms", "--python", torch.python)
    assert codes(findings) == ["torch-version", "ops-missing"]


def test_the_manual_quotes_errors_of_each_code():
    sections = re.findall(
        r"^## `(.*)`\n\n```text\n([^\0]*?)\n```", (ROOT / "docs/errors.md").read_text(), re.M
    )
    known = re.findall(r'X\(k\w+, "(.*)"\)', (ROOT / "src/diagnose/finding.h").read_text())
    assert sorted(code for code, _ in sections) == sorted(known)
    for code, quotes in sections:
        for line in quotes.splitlines():
            assert codes(explain(line)) == [code], line


REPORTS = json.loads((ROOT / "tests/reports.json").read_text())


@pytest.mark.parametrize("kind", ["build", "load"])
def test_inputs_written_after_public_reports(kind):
    """The first error has one of the labels, or names one as a candidate. The labels are a model's."""
    missed = []
    for report in (report for report in REPORTS if report["kind"] == kind):
        first = [one for one in explain(report["text"]) if one["severity"] == "error"][:1]
        named = {
            code
            for one in first
            for code in [one["code"], *re.findall(r"\(([a-z0-9-]+)\)", one["message"])]
        }
        if bool(named & set(report["codes"]) if report["codes"] else not first) == report.get(
            "is_missed", False
        ):
            missed.append(report["text"])
    assert missed == []


OWN_LOG = """-- TorchExtension: only CPU code can be built [cuda-missing]: torch is built with CUDA 13.2, but no nvcc.
CMake Error at Report.cmake:14 (message):
   ops_1 [cuda-missing]: torch is built with CUDA 13.2, but no nvcc.
   Run: torchext toolkit --install
"""
LACKS_GPU = (
    "A GPU with CUDA capability sm_120 is not compatible with the current PyTorch installation.\n"
)
NO_IMAGE = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OWN_LOG, "ops_1 [cuda-missing]: torch is built with CUDA 13.2, but no nvcc.\nRun: torchext"),
        (LACKS_GPU + NO_IMAGE, "torch itself has no code"),
        (NO_IMAGE + LACKS_GPU, "torch itself has no code"),
        (IMPORT + "undefined symbol: _ZN5torch3jit11parseSchemaERKSs", "another string ABI (cxx11-abi)"),
        (IMPORT + "undefined symbol: __cudaRegisterLinkedBinary_1_a_cu_2", "never device-linked"),
        (IMPORT + "undefined symbol: THPVariableClass", "not linked to libtorch_python.so"),
        ("ld: a.o: undefined reference to `void k<true>(int)'\nld: a.so: hidden symbol `_Z1kILb1EEvi' isn't defined", "-static-global-template-stub=false"),
        ("ImportError: /home/me/.cache/torch_extensions/py312/p/p.so: cannot open shared object file", "failed earlier"),
        ("Python.h:44:10: fatal error: crypt.h: No such file or directory", "libxcrypt"),
        ("a.cu:1:10: schwerwiegender Fehler: THC/THC.h: Datei oder Verzeichnis nicht gefunden", "<ATen/cuda/CUDAContext.h>"),
        ("error: #error -- unsupported GNU version! gcc versions later than 11", "in setup.py, set CC; in CMake"),
    ],
)  # fmt: skip
def test_one_finding_with_the_right_advice(text, words):
    assert len(explain(text)) == 1
    assert words in run(TORCHEXT, "explain", stdin=text, status=1)


@pytest.mark.parametrize(
    "text",
    [
        "ld: /opt/cuda/lib64/libcufile.so: undefined reference to `dlvsym'\nld: cannot find -laio",
        "TypeError: f(): incompatible function arguments.\n1. (arg0: at::Tensor) -> at::Tensor\nInvoked with: 1, 2",
        "warning: e [ops-missing]: the linker dropped registrations.\nKeep all of it.",
        "g++: fatal error: ops.cpp: No such file or directory",
        "ModuleNotFoundError: No module named 'requests'",
        "CUDA_HOME is not set, building the CPU version only\na.c:1:1: error: expected ';'",
        "-- Could NOT find CUDAToolkit (missing: CUDA_CUDART)\nCMake Error at CMakeLists.txt:9",
    ],
)
def test_harmless_output_and_ordinary_bugs_give_no_error(text):
    assert codes(explain(text)) == []
