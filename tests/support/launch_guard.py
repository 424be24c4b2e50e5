"""Libraries with code for 8.0 alone, and what their launches must say on another GPU."""

from support import SOURCES, run

NAMES = ["usual", "per_thread", "optimised"]
BODY = """
foreach(name usual per_thread optimised)
  torch_add_extension(${name} NO_TESTS SOURCES every_launch.cu CUDA_ARCHITECTURES 8.0)
endforeach()
torch_add_extension(with_cub NO_TESTS SOURCES unchecked_cub.cu CUDA_ARCHITECTURES 8.0)
target_compile_definitions(per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_compile_options(per_thread PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread>)
set_target_properties(optimised PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON CXX_VISIBILITY_PRESET hidden)
"""


def launch_every_way(torch, project, name, env=None):
    code = f"import ctypes, {name}; ctypes.CDLL({name}._LIBRARY).launch_every_way()"
    return torch.run(code, project.build_dir, env=env)


def check_refusals(torch, project, gpu, env=None):
    for name in NAMES:
        output = launch_every_way(torch, project, name, env)
        for way in ["chevrons", "plain", "cooperative", "extended"]:
            assert f"{way}: {name} [gpu-arch]: this kernel has no code that runs on {gpu}" in output
        assert output.count("The library is built for sm_80.\nRebuild it with") == 4
    output = launch_every_way(torch, project, "with_cub", env)
    for way in ["scan", "second scan", "reduce"]:
        assert (
            f"\n{way}: with_cub [gpu-arch]: this kernel has no code that runs on {gpu}"
            in f"\n{output}"
        )
    assert "own question: returned" in output


def check_with_failing_runtime(torch, project, nvcc):
    project.write(BODY).make()
    runtime = project.build_dir / "failing_runtime.so"
    run(
        nvcc,
        "-Xcompiler=-fPIC",
        "-c",
        SOURCES / "failing_runtime.c",
        "-o",
        runtime.with_suffix(".o"),
    )
    run("cc", "-shared", runtime.with_suffix(".o"), "-o", runtime)
    no_image, out_of_resources, *others = (
        {"LD_PRELOAD": runtime, "LAUNCH_RESULT": code}
        for code in (209, 701, 98, 218, 221, 222, 223)
    )

    for env in [no_image, *others]:
        check_refusals(torch, project, "Stand-in GPU (9.0)", env)
    for env in [out_of_resources, {**no_image, "TORCH_EXTENSION_ALLOW": "gpu-arch"}]:
        assert launch_every_way(torch, project, "usual", env).count("returned") == 4
