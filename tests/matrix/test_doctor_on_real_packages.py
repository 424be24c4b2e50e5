"""doctor on environments with real binary extensions, and beside real loads."""

import collections
import re
import shutil
import warnings

import pytest

from support import ENVS, TORCHEXT, codes, doctor, inspect, run

HEALTHY = ["pip-extensions", "conda-extensions"]


def python(install):
    return ENVS / install / "bin/python"


def site(install):
    return max(ENVS.glob(f"{install}/lib/python3*/site-packages"), key=lambda path: len(str(path)))


@pytest.mark.parametrize("install", HEALTHY)
def test_a_healthy_environment_has_no_error(install):
    report = run(TORCHEXT, "doctor", "--python", python(install))
    assert int(re.search(r"^No error in (\d+)", report, re.M)[1]) > 20


def test_torchvision_from_another_release_is_named():
    findings = doctor(site("pip-extensions") / "torchvision", "--python", python("pip-newest"))
    assert codes(findings)[0] == "torch-version"
    assert "built for torch==2.11" in findings[0]["message"]


def test_a_cuda_build_under_a_cpu_torch_is_named(tmp_path):
    # Without the metadata, which would name the other release first.
    library = shutil.copy(site("pip-extensions") / "torchvision/_C.so", tmp_path)
    findings = doctor(library, "--python", python("conda-2.14"))
    assert "cuda-missing" in codes(findings)


# One import of torch, then a child for each library.
LOAD_EACH = """
import ctypes, os, sys, torch
for library in sys.argv[1:]:
    if os.fork() == 0:
        try:
            ctypes.CDLL(library)
        except OSError as error:
            print("fails", error, flush=True)
            os._exit(1)
        os._exit(0)
    print("verdict", os.wait()[1] == 0, flush=True)
"""


def extensions(install):
    libraries = [
        path
        for path in site(install).rglob("*.so")
        if path.relative_to(site(install)).parts[0] != "torch"
    ]
    needs = {path: inspect(path)["binary"]["needed"] for path in libraries}
    return [
        path
        for path, needed in needs.items()
        if {"libc10.so", "libtorch.so", "libtorch_cpu.so"} & set(needed)
    ]


def reason_for_disagreement(findings, loads):
    """The ways in which doctor knows more than dlopen does; anything else is a fault."""
    text = " ".join(finding["message"] for finding in findings)
    if not loads:
        reasons = {
            "loads only after another library": "its package loads a helper first",
            "NVIDIA's driver": "this machine has no driver",
        }
    else:
        reasons = {
            "marks it as for": "it loads, but its package pins another torch",
            "built for cpython-": "dlopen takes it, but this Python would not import it",
            "would load": "it loads a second torch or CUDA runtime from elsewhere",
        }
    return next(
        (reason for part, reason in reasons.items() if part in text), f"unexplained: {findings}"
    )


def test_verdicts_agree_with_real_loads():
    libraries = [library for install in HEALTHY for library in extensions(install)]
    counts = collections.Counter()
    for install in [*HEALTHY, "pip-newest", "pip-2.5", "conda-2.1", "conda-2.14"]:
        output = run(python(install), "-W", "ignore", "-c", LOAD_EACH, *libraries)
        # Those that abort or crash print no error.
        outcomes = output.split("verdict ")[:-1]
        real = [
            line == "verdict True" for line in output.splitlines() if line.startswith("verdict")
        ]
        for library, loads, outcome in zip(libraries, real, outcomes, strict=True):
            findings = doctor(library, "--python", python(install))
            if loads == (not codes(findings)):
                counts["both say it loads" if loads else "both say it does not"] += 1
            elif (
                not loads
                and "fails" not in outcome
                and install != library.relative_to(ENVS).parts[0]
            ):
                counts["it crashes under another torch, though nothing is missing or marked"] += 1
            else:
                counts[
                    reason_for_disagreement(findings, loads).replace(
                        "unexplained", f"unexplained {install} {library}"
                    )
                ] += 1
    # A warning, because that reaches the summary from any worker.
    warnings.warn("".join(f"\n{n:5} {reason}" for reason, n in counts.items()), stacklevel=1)
    assert not [reason for reason in counts if reason.startswith("unexplained")]
    assert counts["both say it loads"] > 40
    assert counts["both say it does not"] > 40
