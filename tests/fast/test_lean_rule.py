"""The rule for lean headers, one clause at a time, on a made-up torch of a few lines.

Each program compiles with or without the declaration in question, and exits with 1 only with it.
"""

import pytest

from support import TORCHEXT, run, write

# Shows that the compile was lean: nothing uses this, and no full compile gets past it.
POISON = "namespace torch { inline void unused() { static_assert(false); } }\n"
DETECT = """
template <class T> auto test(T x, int) -> decltype({0}, char()) {{ return 1; }}
template <class T> char test(T, long) {{ return 0; }}
int main() {{ return test({1}, 0); }}
"""
TENSOR = "namespace at { struct Tensor {}; }\n"

CASES = {
    "a namesake that hides another": (
        "namespace at { inline int f() { return 0; } } namespace torch { using namespace at; inline int f() { return 1; } }",
        "namespace t = torch; int main() { return t::f(); }",
    ),
    "an overload in a nominated namespace": (
        "namespace at { inline int f(int) { return 1; } } namespace torch { using namespace at; }",
        "int f(long) { return 0; } int main() { using namespace torch; return f(0); }",
    ),
    "an inline namespace": (
        "namespace at { inline namespace v2 { inline int f(int) { return 1; } } inline int f(long) { return 0; } }",
        "int main() { return at::f(0); }",
    ),
    "a definition in torch's namespace": (
        "namespace at { inline int f(int) { return 1; } int g(); }",
        "int f(int) { return 0; } int at::g() { return f(0); } int main() { return at::g(); }",
    ),
    "a pasted name": (
        "namespace at { inline int relu(int) { return 1; } }",
        "#define P(a, b) a##b\nusing namespace at; int P(re, lu)(long) { return 0; } int main() { return P(rel, u)(0); }",
    ),
    "lookup by argument": (
        TENSOR + "namespace at { inline int f(Tensor) { return 1; } }",
        "template <class T> int f(T) { return 0; } int main() { return f(at::Tensor()); }",
    ),
    "lookup by an incomplete argument": (
        "namespace jit { struct G; inline int f(G*) { return 1; } } namespace at { inline jit::G* g() { return {}; } }",
        "int f(void*) { return 0; } int main() { return f(at::g()); }",
    ),
    "lookup through a using-declaration": (
        TENSOR + "namespace c10 { inline int f(at::Tensor) { return 1; } } namespace at { using c10::f; }",
        "template <class T> int f(T) { return 0; } int main() { return f(at::Tensor()); }",
    ),
    "a call that only the standard library makes": (
        "namespace at { struct T { int n; }; inline void swap(T& a, T&) { a.n = 1; } }",
        "#include <algorithm>\nint main() { at::T t[2]{}; std::reverse(t, t + 2); return t[0].n; }",
    ),
    "a call beside a member of its name": (
        "#include <utility>\nnamespace at { struct T { int n; }; inline void swap(T& a, T&) { a.n = 1; } }\n"
        "namespace c10 { template <class V> struct Box { V v; void swap(Box& o) { using std::swap; swap(v, o.v); } }; }",
        "int main() { c10::Box<at::T> b{}; b.swap(b); return b.v.n; }",
    ),
    "an operator": (TENSOR + "namespace at { inline int operator-(Tensor) { return 0; } }", DETECT.format("-x", "at::Tensor()")),
    "an operator that is reached by conversion": (
        TENSOR + "namespace at { struct Any { Any(Tensor) {} }; inline int operator-(Any) { return 0; } }",
        DETECT.format("-x", "at::Tensor()"),
    ),
    "a literal operator": (
        'namespace at { inline int operator""_k(unsigned long long) { return 1; } }',
        'using namespace at; int main() { return 0_k; }',
    ),
    "a member": ("namespace at { struct T { void f() {} }; }", DETECT.format("x.f()", "at::T()")),
    "a nested class": ("namespace at { struct T { struct In {}; }; }", DETECT.format("sizeof(typename T::In)", "at::T()")),
    "a member that hides an inherited one": (
        "namespace at { struct B { int f() { return 0; } }; struct T : B { int f(); }; inline int T::f() { return 1; } }",
        "int f() { return 0; } struct Mine : at::T { int g() { return f(); } }; int main() { return Mine().g(); }",
    ),
    "an override that does not say so": (
        '#include <streambuf>\nnamespace at { struct T : std::streambuf { int overflow(int) { return 1; } }; }',
        "int main() { return at::T().sputc('x'); }",
    ),
    "range-for": (
        "namespace at { struct B { int n[2]{0, 1}; int* begin() { return n; } int* end() { return n + 2; } }; struct T : B { int* begin() { return n + 1; } }; }",
        "int main() { for (int n : at::T()) return n; }",
    ),
    "a specialisation": (
        "namespace at { struct T {}; template <class> struct Is { enum { v }; }; template <> struct Is<T> { enum { v = 1 }; }; inline T t() { return {}; } }",
        "int main() { return at::Is<decltype(at::t())>::v; }",
    ),
    "a specialisation that excludes a type": (
        "#include <type_traits>\nnamespace at { struct No; template <class, class = void> struct Is { enum { v }; };\n"
        "template <class T> struct Is<T, std::enable_if_t<!std::is_same_v<T, No>>> { enum { v = 1 }; }; }",
        "int main() { return at::Is<int>::v; }",
    ),
    "a specialisation for an alias": (
        "namespace at { using Id = int; template <class> int f() { return 0; } template <> inline int f<Id>() { return 1; } }",
        "int main() { return at::f<int>(); }",
    ),
    "a class that is defined later": (
        "namespace at { struct Late; struct T { Late* late; }; struct Late {}; }",
        DETECT.format("sizeof *x.late", "at::T()"),
    ),
    "an enumerator": (
        "namespace at { enum Kind { kA, kB }; }",
        "enum { kB }; namespace at { int g() { return kB; } } int main() { return at::g(); }",
    ),
    "an initialiser": (
        "namespace at { inline int n; struct R { R(int m) { n += m; } }; static R a(1); const R b{2}; inline int c = (n += 4); static const int d = R(8), e = 0; }".replace("static const int d = R(8), e = 0; ", "__attribute__((constructor)) static void d() { n += 8; } "),
        "int main() { return at::n == 15; }",
    ),
    "literals that look like code": (
        "namespace at { inline auto* a = R\"x(}\")x\"; inline char b = '}'; inline int c = 1'0; inline int f() { return 1; } }",
        "int main() { return at::f(); }",
    ),
    "a definition outside its namespace": (
        "namespace at { inline int f() { return 1; } }",
        "int f() { return 0; } namespace at::native { struct S { int g(); }; } using at::native::S; int S::g() { return f(); } int main() { return S().g(); }",
    ),
    "a directive after a comparison in template arguments": (
        "#include <type_traits>\nnamespace at { inline int f(int) { return 1; } }",
        "int f(long) { return 0; } template <int N> std::enable_if_t<N < 3, int> h() { return 0; } using namespace at; int main() { return f(0); }",
    ),
    "a later class in a list parameter": (
        "#include <initializer_list>\nnamespace at { struct Late; struct List { List(std::initializer_list<int>) {} };\n"
        "struct T { int f(const List&) { return 0; } int f(std::initializer_list<Late>) { return 1; } }; struct Late { Late(int) {} }; }",
        "int main() { return at::T().f({1}); }",
    ),
    "an operator of a namespace that the user never names": (
        "namespace c10 { struct D {}; struct Any { Any(D) {} }; inline int operator-(Any) { return 0; } } namespace at { using namespace c10; inline D d() { return {}; } }",
        DETECT.format("-x", "at::d()"),
    ),
    "a raw string that looks like a directive": (
        'namespace at { constexpr auto* code = R"(\n#pragma pack(1)\n)"; }',
        "struct S { char c; int i; }; int main() { return sizeof(S) == 8; }",
    ),
    "initialisers that are easy to miss": (
        "namespace at { inline int n; struct R { static inline int x = (n += 1); }; struct Q { Q(int m) { n += m; } }; namespace { Q q(2); }\n"
        "static void f() __attribute__((constructor)); static void f() { n += 4; } }",
        "int main() { return at::n == 7; }",
    ),
    "constraints": (
        "namespace at { template <class T> requires requires(T t) { t + 1; } int f(T) { return 1; }\n"
        "template <class T> int g(T) requires requires(T t) { t + 1; } { return 0; } inline int f(long) { return 0; } }",
        "int main() { return at::f(0); }",
    ),
}  # fmt: skip


def compile_lean(tmp_path, header, source, compiler="g++", status=0):
    write(tmp_path / "include/torch/all.h", f"{header}\n")
    write(tmp_path / "main.cpp", f"#include <torch/all.h>\n{source}\n")
    command = [
        compiler,
        "-std=c++20",
        "-w",
        "-isystem",
        tmp_path / "include",
        "-o",
        "main.o",
        "-c",
        "main.cpp",
    ]
    return run(
        TORCHEXT,
        "launch",
        "--lean",
        f"--torch-headers={tmp_path}/include/torch",
        "--",
        *command,
        cwd=tmp_path,
        status=status,
    )


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("case", CASES)
def test_keeps(case, compiler, tmp_path):
    header, source = CASES[case]
    assert compile_lean(tmp_path, f"{header}\n{POISON}", source, compiler) == ""
    run(compiler, "main.o", "-o", "main", cwd=tmp_path)
    run(tmp_path / "main", status=1)


@pytest.mark.parametrize(
    "source",
    [
        "int main() { return __builtin_COLUMN(); }",
        "#define N 1\n#pragma pack(push, N)",
        "namespace at <% %>",
        "struct SourceLocation { static int current(); }; int n = SourceLocation::current();",
    ],
    ids=["column", "pack", "digraph", "line"],
)
def test_a_source_that_preprocessing_could_change_is_compiled_whole(tmp_path, source):
    assert "static assertion failed" in compile_lean(tmp_path, POISON, source, status=1)
