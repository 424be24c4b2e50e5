"""The examples, on a real torch."""

from support import inspect, run
from support.real_torch import check_probe, example, make_with_cuda_if_possible


def test_the_probe_agrees_with_torch(torch_python, tmp_path):
    check_probe(torch_python, tmp_path)


def test_ops_example(torch_python, tmp_path):
    project = example("ops", tmp_path, f"-DPython_EXECUTABLE={torch_python}")
    with_cuda = make_with_cuda_if_possible(project)
    outcomes = project.ctest()
    assert outcomes["myops.load"] == outcomes["myops.test"] == "passed"
    assert ("myops.cuda" in outcomes) == with_cuda

    project.install(tmp_path / "site")
    library = tmp_path / "site/libmyops.so"
    assert inspect(library)["binary"]["search_path"] == "$ORIGIN"
    torch_folder = run(torch_python, "-c", "import sys; print(sys.prefix)").strip()
    for folder in [torch_folder, project.source, project.build_dir]:
        assert str(folder).encode() not in library.read_bytes()
    code = "import torch, myops; print(torch.ops.myops.muladd(*[torch.tensor(3.0)] * 2, 1))"
    assert "tensor(10.)" in run(torch_python, "-c", code, cwd=tmp_path / "site")


def test_module_example(torch_python, tmp_path):
    project = example("module", tmp_path, f"-DPython_EXECUTABLE={torch_python}").make()
    assert project.ctest() == {"mymodule.load": "passed", "mymodule.test": "passed"}


def test_libtorch_example(torch_python, tmp_path):
    project = example("libtorch", tmp_path, f"-DPython_EXECUTABLE={torch_python}")
    project.make("-DTORCH_EXTENSION_CUDA=OFF")
    assert project.ctest() == {"myops.load": "passed", "myprogram": "passed"}
    assert "muladd on cpu sums to 18" in project.log
