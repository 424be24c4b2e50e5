"""The examples with their default architectures, on a real torch and GPU."""

from support import run
from support.real_torch import example


def test_ops_example(torch_python, tmp_path):
    project = example("ops", tmp_path, f"-DPython_EXECUTABLE={torch_python}").make()
    assert project.ctest() == {
        "myops.load": "passed",
        "myops.cuda": "passed",
        "myops.test": "passed",
    }
    assert "OnGpu" in project.log
    assert "skipped" not in project.log


def test_libtorch_example_without_python(torch_python, stand_in, tmp_path):
    root = run(torch_python, "-c", "import torch; print(torch.__path__[0])").splitlines()[-1]
    project = example(
        "libtorch", tmp_path, f"-DTorch_ROOT={root}", f"-DPython_EXECUTABLE={stand_in().python}"
    )
    assert project.make().ctest() == {
        "myops.load": "passed",
        "myops.cuda": "passed",
        "myprogram": "passed",
    }
    assert "torchext_smoke_test" in project.log
    assert "muladd on cuda sums to 18" in project.log
