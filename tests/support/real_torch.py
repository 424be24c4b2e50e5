"""Checks that run against any real torch."""

import json

from support import ROOT, run
from support.project import Project


def example(name, folder, *options):
    return Project(folder / name, *options, source=ROOT / "examples" / name)


def make_with_cuda_if_possible(project):
    """Builds for one architecture if torch has CUDA and a toolkit suits it. Returns whether it did."""
    probe = Project(project.build_dir.parent / "probe", *project.options[2:]).write()
    probe.configure()
    with_cuda = probe.results()["CUDA_FOUND"] == "TRUE"
    project.make("-DTORCH_CUDA_ARCH_LIST=8.0+PTX" if with_cuda else "-DTORCH_EXTENSION_CUDA=OFF")
    return with_cuda


def check_probe(python, folder):
    """The probe's facts equal those that torch gives when it is imported."""
    output = run(python, "-W", "ignore", "-I", ROOT / "tests/support/own_answers.py")
    answers, others = json.loads(output.splitlines()[-1])
    project = Project(folder, f"-DPython_EXECUTABLE={python}", "-DTORCH_EXTENSION_CUDA=OFF").write()
    status = project.configure()
    assert answers.items() <= project.results().items()
    assert f"C++{others['standard']}," in status
    assert ("OpenMP threads" in status) == others["openmp"]
    internals = status.split("pybind11 internals ")[1].split()[0]
    assert f"__pybind11_internals_{internals}__" in others["pybind11"]


def check_threads(project, python):
    """registered_ops.cpp, built as `helped`, shares a loop among threads of one OpenMP runtime."""
    output = run(python, "-W", "ignore", "-c", COUNT_THREADS, cwd=project.build_dir)
    assert output.splitlines()[-3:] == ["threads 2", "raised worker", "runtimes 1"]


COUNT_THREADS = """
import os, re, torch, helped
torch.set_num_threads(2)
print("threads", torch.ops.helped.threads_used())
try:
    torch.ops.helped.throw_in_worker()
except RuntimeError as error:
    print("raised", str(error).split()[0])
print("runtimes", len(set(re.findall(r"/.*/lib[gi]?omp[\\w.-]*$", open("/proc/self/maps").read(), re.M))))
"""
