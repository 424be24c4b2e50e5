"""The setup.py front end and `torchext run`, on a real torch. Few sources include its headers."""

import json
import shutil
import sysconfig

import pytest

from support import SOURCES, codes, doctor, fingerprint, inspect, run, write
from support.docs import examples
from support.packaging import TOOLS, Environment
from support.toolkits import compiler_that_nvcc_takes

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
ODD = """a b;c$d#e"f'g[h>$<i>,$(j)\\;k"""
ODD_FOLDER = """à b;c$d#e"f'g"""
HEADER = """import json, os, pathlib, setuptools
from {module} import *
ODD, ODD_FOLDER = {odd!r}, {folder!r}
def setup(*extensions, command=BuildExtension):
    setuptools.setup(name="x", packages=[], ext_modules=list(extensions), cmdclass={{"build_ext": command}})
"""


def build(user, folder, script, *prefix, module="torch_extension_cmake.cpp_extension", **options):
    folder.mkdir(exist_ok=True)
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    write(folder / "setup.py", HEADER.format(module=module, odd=ODD, folder=ODD_FOLDER) + script)
    return run(
        *prefix, user.python, "setup.py", "build_ext", "--build-lib", "out", cwd=folder, **options
    )


def values(user, folder, *modules):
    code = f"import importlib, json, torch; print(json.dumps([importlib.import_module(m).value for m in {modules}]))"
    return json.loads(user.run(code, cwd=folder / "out").splitlines()[-1])


EVERYTHING = """
module = ["reporting_module.cpp"]
setup(
    CppExtension("pkg.sub._C", module, define_macros=[("VALUE", json.dumps(ODD))]),
    CppExtension("other._C", module, extra_compile_args=["-D", "VALUE=" + json.dumps(ODD), "-std=c++20"]),
    CppExtension("undone", module, define_macros=[("VALUE", "1")], undef_macros=["VALUE"]),
    CppExtension("paths", [ODD_FOLDER + "/m$;#.cpp"], include_dirs=[pathlib.Path(ODD_FOLDER, "include")]),
    CppExtension(
        "linked", module + ["in_c.c"], extra_objects=["object.o"], libraries=["archive"], library_dirs=[ODD_FOLDER],
        extra_compile_args={"cxx": ["-include", "linked.h", "-std=c++20"]}, extra_link_args=["-Wl,-rpath,$ORIGIN/a b"],
    ),
    CppExtension("limited", module, py_limited_api=True, define_macros=[("Py_LIMITED_API", "0x03090000")]),
    CppExtension("no_module", ["plain.cpp"]),
)
"""


@pytest.fixture(scope="module")
def everything(user, tmp_path_factory):
    folder = tmp_path_factory.mktemp("setup") / f"project {ODD_FOLDER}"
    write(
        folder / ODD_FOLDER / "m$;#.cpp",
        '#include "beside.h"\n#include <far.h>\n#include "../reporting_module.cpp"\n',
    )
    write(folder / ODD_FOLDER / "beside.h", '#define BESIDE "beside "')
    write(folder / ODD_FOLDER / "include/far.h", '#define VALUE BESIDE "far"')
    write(
        folder / "linked.h",
        '#ifdef __cplusplus\nextern "C" const char* in_c();\n#define VALUE in_c()\n#endif\n',
    )
    write(
        folder / "in_c.c",
        "const char* in_object(void); const char* in_c(void) { const char* new = in_object(); return new; }",
    )
    write(
        folder / "object.c",
        "const char* in_archive(void); const char* in_object(void) { return in_archive(); }",
    )
    write(folder / "archive.c", 'const char* in_archive(void) { return "archive"; }')
    run("cc", "-fPIC", "-c", "object.c", "archive.c", cwd=folder)
    run("ar", "rc", f"{ODD_FOLDER}/libarchive.a", "archive.o", cwd=folder)
    return folder, build(user, folder, EVERYTHING)


def test_arguments_and_odd_text_reach_the_compiler(user, everything):
    folder, _ = everything
    modules = {
        "pkg.sub._C": ODD,
        "other._C": ODD,
        "undone": "unset",
        "paths": "beside far",
        "linked": "archive",
        "limited": "unset",
    }
    assert values(user, folder, *modules) == list(modules.values())
    assert "$ORIGIN/a b" in inspect(folder / f"out/linked{SUFFIX}")["binary"]["search_path"]


def test_one_graph_gives_torchs_file_names_and_fingerprints(user, everything):
    folder, log = everything
    assert log.count("Build files have been written") == 1
    assert fingerprint(folder / f"out/other/_C{SUFFIX}")["compiler"]["standard"] == 20
    assert fingerprint(folder / "out/limited.abi3.so")["requires"]["python"] == {"min": "3.9"}
    assert "torch" not in inspect(folder / f"out/undone{SUFFIX}")["binary"]["search_path"]
    assert codes(doctor(folder / f"out/no_module{SUFFIX}", "--python", user.python)) == []


def test_another_torch_gets_an_import_error(everything, stand_in):
    error = stand_in(version="2.0.1").run("import torch, undone", everything[0] / "out", status=1)
    assert "ImportError: undone [torch-version]" in error


def test_subclasses_and_options(user, tmp_path):
    script = """
class Own(BuildExtension):
    def build_extension(self, extension):
        self.compiler.compiler_so.append('-DVALUE="from a subclass"')
        super().build_extension(extension)
        assert os.path.exists(self.get_ext_fullpath(extension.name))
setup(CppExtension("m", ["reporting_module.cpp"]), command=Own.with_options(no_python_abi_suffix=True))
"""
    build(user, tmp_path, script)
    assert values(user, tmp_path, "m") == ["from a subclass"]
    assert fingerprint(tmp_path / "out/m.so")


def test_an_extension_may_link_an_earlier_one_be_optional_or_not_use_torch(user, tmp_path):
    write(tmp_path / "base.cpp", 'const char* base() { return "base"; }')
    write(
        tmp_path / "top.cpp",
        'const char* base();\n#define VALUE base()\n#include "reporting_module.cpp"',
    )
    write(tmp_path / "broken.cpp", "broken")
    script = """setup(
    CppExtension("libbase", ["base.cpp"]),
    setuptools.Extension("not_torchs", ["reporting_module.cpp"]),
    CppExtension("spare", ["broken.cpp"], optional=True),
    CppExtension("top", ["top.cpp"], libraries=["base"], library_dirs=["out"], optional=True),
    command=BuildExtension.with_options(no_python_abi_suffix=True),
)"""
    build(user, tmp_path, script)
    assert values(user, tmp_path, "top", "not_torchs") == ["base", "unset"]
    assert fingerprint(tmp_path / "out/not_torchs.so") is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ('["plain.cpp"], extra_compile_args={"gcc": ["-O2"]}', "but has gcc"),
        ('["plain.cpp", "launch.f90"]', "cannot compile"),
        ('["plain.cpp"], extra_compile_args=["-DA=\\n"]', "line break"),
        ('["plain.cpp"], extra_compile_args=["-fno-such-option"]', "-fno-such-option"),
    ],
)
def test_what_cannot_be_honoured_is_an_error(arguments, words, user, tmp_path):
    assert words in build(user, tmp_path, f'setup(CppExtension("m", {arguments}))', status=1)
    assert not list(tmp_path.glob("out/*.so"))


@pytest.fixture
def with_cuda(cuda_settings):
    if "TORCH_CUDA_ARCH_LIST" not in cuda_settings:
        pytest.skip("no toolkit suits this torch")
    return cuda_settings


def test_raw_nvcc_flags(user, with_cuda, tmp_path):
    folder = tmp_path / f"project {ODD_FOLDER}"
    checks = """#ifdef __CUDA_NO_HALF_OPERATORS__
#error not undone
#endif
constexpr int kList[] = {LIST};
static_assert(sizeof kList == 2 * sizeof(int) && sizeof TEXT == sizeof "a b;$c#d");
__global__ void kernel() {}
extern "C" const char* odd() { return ODD; }
"""
    write(folder / "checks.cu", checks)
    write(folder / "odd.h", 'extern "C" const char* odd();\n#define VALUE odd()\n')
    script = r"""
module = ["reporting_module.cpp"]
split = module + ["device_caller.cu", "device_function.cu"]
raw = ["-gencode", "arch=compute_86,code=sm_86", "-U__CUDA_NO_HALF_OPERATORS__", r"-DLIST=1\,2", '-DTEXT="a b;$c#d"', "-ccbin", "HOST", "-Xcompiler", "-Wall", "-Xcompiler", "-O1", "-Xcompiler", "-std=c++20"]
setup(
    CUDAExtension("raw", module + ["checks.cu"], extra_compile_args={"nvcc": raw, "cxx": ["-include", "odd.h"]}, define_macros=[("ODD", json.dumps(ODD + "`id`"))]),
    CUDAExtension("rdc", split, extra_compile_args={"nvcc": ["-rdc=true"]}),
    CUDAExtension("dlink", split, extra_compile_args={"nvcc": ["-rdc=true"], "nvcc_dlink": ["-dlink"]}),
)"""
    build(user, folder, script.replace("HOST", compiler_that_nvcc_takes()), env=with_cuda)
    assert values(user, folder, "raw", "rdc", "dlink") == [ODD + "`id`", "unset", "unset"]
    assert inspect(folder / f"out/raw{SUFFIX}")["binary"]["architectures"] == ["sm_86"]
    assert fingerprint(folder / f"out/raw{SUFFIX}")["cuda"]["architectures"] == ["sm_86"]
    assert "sm_80" in inspect(folder / f"out/dlink{SUFFIX}")["binary"]["architectures"]


def test_run_reroutes_another_environment_and_keeps_its_start_up_file(user, torch_python, tmp_path):
    other = Environment(tmp_path / "other", torch_python).install("setuptools")
    write(tmp_path / "site/sitecustomize.py", "print('own start-up')")
    script = 'setup(CppExtension("m", ["reporting_module.cpp"]))'
    options = {"module": "torch.utils.cpp_extension", "env": {"PYTHONPATH": tmp_path / "site"}}
    assert "own start-up" in build(other, tmp_path, script, user.torchext, "run", "--", **options)
    assert fingerprint(tmp_path / f"out/m{SUFFIX}")
    assert other.run(
        "from torch.utils.cpp_extension import *; print(BuildExtension.__module__)"
    ).endswith("torch.utils.cpp_extension\n")


def test_run_passes_on_the_arguments_and_the_exit_status(user):
    assert (
        run(user.torchext, "run", "--", "sh", "-c", 'echo "$0"; exit 7', "--json", status=7)
        == "--json\n"
    )
    assert "run takes --" in run(user.torchext, "run", "--", status=2)
    assert "no-such-program" in run(user.torchext, "run", "--", "no-such-program", status=2)


def test_the_migration_page_gives_the_same_module_both_ways(user, with_cuda, tmp_path):
    write(tmp_path / "myops/__init__.py", "import torch\nfrom . import _C\n")
    write(
        tmp_path / "csrc/include/value.h", '#ifdef WITH_CUDA\n#define VALUE "with CUDA"\n#endif\n'
    )
    write(
        tmp_path / "csrc/module.cpp",
        f'#include "value.h"\n#include "{SOURCES}/reporting_module.cpp"\n',
    )
    write(tmp_path / "csrc/kernels.cu", "__global__ void kernel() {}")

    def check(*prefix):
        install = [
            TOOLS / "pip",
            "--python",
            user.python,
            "install",
            "--no-build-isolation",
            "--no-deps",
            tmp_path,
        ]
        run(*prefix, *install, env=with_cuda)
        assert user.run("import myops; print(myops._C.value)") == "with CUDA\n"
        assert all(map(fingerprint, user.site.glob("myops/*.so")))

    setup_py = write(tmp_path / "setup.py", examples("docs/migrating.md", "python")[0])
    check(user.torchext, "run", "--")
    setup_py.unlink()
    write(tmp_path / "CMakeLists.txt", examples("docs/migrating.md", "cmake")[0])
    write(tmp_path / "pyproject.toml", examples("docs/migrating.md", "toml")[0])
    check()


def test_a_project_that_patches_torchs_build_gets_that(user, tmp_path):
    script = (
        """from torch.utils import cpp_extension
write = cpp_extension._write_ninja_file
cpp_extension._write_ninja_file = lambda **given: write(**{**given, "post_cflags": [*given["post_cflags"], """
        + repr("""'-DVALUE="patched"'""")
        + """]})
setup(CppExtension("m", ["reporting_module.cpp"]))"""
    )
    assert "left to torch" in build(user, tmp_path, script, env=user.activated())
    assert values(user, tmp_path, "m") == ["patched"]
