"""What a build with no settings, and a Debug build, give on a real torch."""

from support import run, write
from support.project import Project

OBSERVER = """#include <ATen/record_function.h>
#include <cstdio>
static auto handle = at::addGlobalCallback(at::RecordFunctionCallback([](const at::RecordFunction& call) -> std::unique_ptr<at::ObserverContext> {
  std::printf("%s has %zu inputs\\n", call.name(), call.inputs().size());
  return nullptr;
}).needsInputs(true));
"""
STOPS = """#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>
extern "C" long stop() { const at::Tensor tensor = at::ones({2, 3});
  return tensor.dim(); }
"""


def built(torch_python, tmp_path, source, *options):
    project = Project(tmp_path, f"-DPython_EXECUTABLE={torch_python}", "-DTORCH_EXTENSION_CUDA=OFF")
    write(project.source / "user.cpp", source)
    body = """torch_add_library(e SHARED SOURCES user.cpp)
    add_executable(p call.cpp)
    target_link_libraries(p e)"""
    write(
        project.source / "call.cpp", 'extern "C" [[gnu::weak]] long stop();\nint main() { stop(); }'
    )
    return project.write(body).make(*options).build_dir


def test_record_function_has_the_layout_of_torchs_libraries(torch_python, tmp_path):
    library = built(torch_python, tmp_path, OBSERVER) / "libe.so"
    code = f"import torch; x = torch.ones(1); torch.ops.load_library('{library}'); x.neg()"
    assert "aten::neg has 1 inputs" in run(torch_python, "-W", "ignore", "-c", code)


def test_gdb_can_call_a_member_that_the_source_does_not(torch_python, tmp_path):
    program = built(torch_python, tmp_path, STOPS, "-DCMAKE_BUILD_TYPE=Debug") / "p"
    # Reading the symbols of all of torch's libraries would take long.
    steps = [
        "set auto-solib-add off",
        "start",
        "sharedlibrary libe.so",
        "break user.cpp:4",
        "continue",
        "ptype at::TensorBase",
    ]
    output = run(
        "gdb", "-batch", "-nx", *[word for step in steps for word in ["-ex", step]], program
    )
    assert "void print(void) const;" in output
