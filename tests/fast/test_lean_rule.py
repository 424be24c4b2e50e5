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
ANY = "struct Any { template <class T> Any(T) {} };"
HAS_RUN = "int main() { return at::n; }"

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
    "an operator for any type, in a namespace that only an argument leads to": (
        f"namespace at {{ namespace hidden {{ {ANY} inline int operator-(Any) {{ return 3; }} struct Tag {{}}; }} inline hidden::Tag tag() {{ return {{}}; }} }}",
        DETECT.format("-x", "at::tag()"),
    ),
    "an operator that a lambda leads to": (
        f"namespace c10 {{ {ANY} inline int operator!(const Any&) {{ return 3; }} inline auto make() {{ return [n = 1] {{}}; }} }} namespace at {{ inline auto f() {{ return c10::make(); }} }}",
        DETECT.format("!x", "at::f()"),
    ),
    "an operator with a braced operand": (
        TENSOR + "namespace at { struct Pair { int a, b; }; inline int operator+=(const Tensor&, Pair) { return 0; } }",
        DETECT.format("x += {1, 2}", "at::Tensor()"),
    ),
    "a constructor that only a specialisation has": (
        TENSOR + "namespace at { template <class> struct Box {}; template <> struct Box<int> { Box(Tensor) {} }; inline int operator-(Box<int>) { return 0; } }",
        DETECT.format("-x", "at::Tensor()"),
    ),
    "a default argument that is added outside the class": (
        TENSOR + "namespace at { struct Any { Any(Tensor, int); }; inline Any::Any(Tensor, int = 0) {} inline int operator-(Any) { return 0; } }",
        DETECT.format("-x", "at::Tensor()"),
    ),
    "a conversion to any type": (
        "namespace at { struct Opt {}; struct Any { template <class T> requires requires { T(); } operator T() const { return {}; } }; inline int f(Opt) { return 1; } }",
        "int f(...) { return 0; } int main() { return f(at::Any()); }",
    ),
    "a pointer to a member": (
        TENSOR + "namespace at { struct V {}; struct O; inline int f(V O::*, Tensor) { return 1; } }",
        "int f(...) { return 0; } int main() { return f(nullptr, at::Tensor()); }",
    ),
    "a later class that a callback receives": (
        "namespace at { struct Base {}; struct Node; inline int kind(const Base*) { return 1; } inline int kind(const void*) { return 0; }\n"
        "inline int visit(int (*callback)(Node*)) { return callback(nullptr); } struct Node : Base {}; }",
        "int main() { return at::visit([](auto* node) { return at::kind(node); }); }",
    ),
    "a later class that is deduced from a function's address": (
        "namespace at { struct Node; inline void f(Node&) {} struct Node {}; }",
        "template <class T> auto test(void (*)(T&), int) -> decltype(sizeof(T), 1) { return 1; } template <class T> int test(T, long) { return 0; } int main() { return test(&at::f, 0); }",
    ),
    "a later class that another class declares first": (
        "namespace at { struct Holder { struct Impl* p; }; namespace d { struct H { struct Impl* p; }; } struct Impl {}; }",
        DETECT.format("sizeof *x.p", "at::d::H()"),
    ),
    "a specialisation for an enumerator": (
        "namespace at { enum Kind { kA, kB }; template <int> struct Is { enum { v }; }; template <> struct Is<kB> { enum { v = 1 }; }; }",
        "int main() { return at::Is<1>::v; }",
    ),
    "a call before a member of its name is declared": (
        TENSOR + "namespace at { inline int size(Tensor) { return 1; } } namespace c10 { struct S {\n"
        "template <class U> static auto size(U u, int) -> decltype(size(u)) { return 1; } template <class U> static int size(U, long) { return 0; } }; }",
        "int main() { return c10::S::size(at::Tensor(), 0); }",
    ),
    "a declaration in a body": (
        "namespace at { inline int g(int) { return 1; } struct T { int g(); int f() { int g(int); return g(0); } }; }",
        "int main() { return at::T().f(); }",
    ),
    "a function's address beside a variable of its name": (
        "inline int f() { return 0; } namespace at { inline int f() { return 1; } inline int g() { { int f = 0; } auto* p = f; return p(); } }",
        "int main() { return at::g(); }",
    ),
    "a member type with a namespace's name": (
        "namespace impl {} namespace at { struct B { static int f() { return 0; } }; struct D : B { static int f() { return 1; } };\n"
        "template <class impl> int g() { return impl::f(); } }",
        "int main() { return at::g<at::D>(); }",
    ),
    "a friend that another class defines": (
        "namespace at { struct B {}; int operator-(B); int f(B); struct A { friend int operator-(B) { return 0; } }; struct C { friend int f(B) { return 1; } }; }",
        "int main() { return -at::B() + f(at::B()); }",
    ),
    "an alias with a requires-clause, which is no variable template": (
        "namespace at { template <class T> requires (sizeof(T) > 0) using Same = T; inline Same<int> f() { return 1; } }",
        "int main() { return at::f(); }",
    ),
    "a coroutine's hook": (
        "#include <coroutine>\nnamespace at { inline int n; struct Task { struct promise_type { Task get_return_object() { return {}; }\n"
        "std::suspend_never initial_suspend() { return {}; } std::suspend_never final_suspend() noexcept { return {}; } void return_void() {} void unhandled_exception() {}\n"
        "std::suspend_never await_transform(std::suspend_never) { n = 1; return {}; } }; }; }",
        "at::Task f() { co_await std::suspend_never(); } int main() { f(); return at::n; }",
    ),
}  # fmt: skip

# Each runs R's constructor, though nothing names it.
REGISTRAR = "namespace at {{ inline int n; struct R {{ R(int) {{ n = 1; }} }}; constexpr int kOne = 1; {} }}"
CASES |= {
    f"the object of `{text}`": ("#include <limits>\n" + REGISTRAR.format(text), HAS_RUN)
    for text in [
        "namespace { R r(kOne); }",
        "static R r(std::numeric_limits<unsigned char>::digits - 2);",
        "R r(kOne * kOne);",
        "static R (r){1};",
        "typedef enum { kA } Kind; static R r(kA);",
        "struct A { struct B { static inline R r{1}; }; };",
        "struct C { operator int() const { return n = 1; } }; constexpr C c{}; static const int id = c;",
        "struct C { int operator[](int) { return n = 1; } }; inline C c; inline C* p = &c; static int id = (*p)[0];",
    ]
}
CASES["an imported enumerator with a type's name"] = (
    "namespace tag { struct CPU; } namespace at { enum class Dev { CPU }; inline int n; struct R { R(Dev) { n = 1; } }; using Dev::CPU; static R r(CPU); }",
    HAS_RUN,
)


def compile_lean(tmp_path, header, source, compiler="g++", *options, status=0, env=None):
    write(tmp_path / "include/torch/all.h", f"{header}\n")
    write(tmp_path / "main.cpp", f"#include <torch/all.h>\n{source}\n")
    own = ["--lean", f"--torch-headers={tmp_path}/include/torch"]
    command = [compiler, "-std=c++20", "-w", *options, "-isystem", tmp_path / "include"]
    command += ["-o", "main.o", "-c", "main.cpp"]
    return run(TORCHEXT, "launch", *own, "--", *command, cwd=tmp_path, status=status, env=env)


def check_exits_with_1(tmp_path, compiler):
    run(compiler, "main.o", "-o", "main", cwd=tmp_path)
    run(tmp_path / "main", status=1)


both_compilers = pytest.mark.parametrize("compiler", ["g++", "clang++"])


@both_compilers
@pytest.mark.parametrize("case", CASES)
def test_keeps(case, compiler, tmp_path):
    header, source = CASES[case]
    assert compile_lean(tmp_path, f"{header}\n{POISON}", source, compiler) == ""
    check_exits_with_1(tmp_path, compiler)


@pytest.mark.parametrize(
    "rest", ["{ return 1; }", 'asm("other"); extern "C" int other() { return 1; }']
)
def test_a_function_with_c_linkage_is_one_in_every_namespace(tmp_path, rest):
    header = (
        f'namespace at {{ extern "C" {"inline" * rest.startswith("{")} int f() {rest} }}\n{POISON}'
    )
    compile_lean(tmp_path, header, 'extern "C" int f(); int main() { return f(); }', "clang++")
    check_exits_with_1(tmp_path, "clang++")


@pytest.mark.parametrize(
    "text",
    [
        "template <class T> R r{1}; inline void* unused() { return &r<int>; }",
        "template <class T> R r(sizeof(T)); inline void* unused() { return &r<int>; }",
        "template <class T> struct G { static inline R r{1}; }; inline void* unused() { return &G<int>::r; }",
        "inline auto make() { n = 1; return +[] {}; } template <class T> struct G { static void (*p)(); };\n"
        "template <class T> void (*G<T>::p)() = make(); inline void unused() { G<int>::p(); }",
        "\n#include <third.h>\ninline void* unused() { return get<int>(); }",
    ],
    ids=["variable", "parentheses", "member", "not understood", "third party"],
)
def test_an_object_that_only_unused_code_instantiates_is_made(tmp_path, text):
    third = "template <class T> R r{1}; template <class T> void* get() { return &r<T>; }"
    write(tmp_path / "include/third.h", third)
    assert compile_lean(tmp_path, REGISTRAR.format(text), HAS_RUN) == ""
    check_exits_with_1(tmp_path, "g++")


@both_compilers
@pytest.mark.parametrize("name", ["other/include/c10/theirs.h", "other/include/theirintrin.h"])
def test_only_the_target_torchs_folders_are_pruned(tmp_path, compiler, name):
    write(tmp_path / name, POISON)
    options = ["-isystem", tmp_path]
    output = compile_lean(tmp_path, "", f"#include <{name}>", compiler, *options, status=1)
    assert "static" in output and "assert" in output


@both_compilers
def test_torchs_folder_is_known_behind_a_link_and_under_any_name(tmp_path, compiler):
    real = tmp_path / 'a "földer"'
    (real / "include").mkdir(parents=True)
    (tmp_path / "a link with a much longer name").symlink_to(real)
    assert compile_lean(tmp_path / "a link with a much longer name", POISON, "", compiler) == ""


LINE = "inline int here(int line = __builtin_LINE()) { return line; }\n"
WHOLE = {
    "column": ("", "int main() { return __builtin_COLUMN(); }", "g++"),
    "source_location": ("#include <source_location>", "auto here = std::source_location::current();", "g++"),
    "digraph": ("", "namespace at <% %>", "g++"),
    "pack": ("", "#define N 1\n#pragma pack(push, N)", "clang++"),
    "unroll": ("", "#define N 2\nvoid f() {\n#pragma unroll N\nfor (;;); }", "clang++"),
    "weak": ("", "#define NAME f\n#pragma weak NAME", "clang++"),
    "a pragma of torch's that is not known": ("#pragma omp declare simd\nint f();", "", "g++"),
    "line": ("", "int n = __builtin_LINE();", "clang++"),
    "line in a system header": ("#include <here.h>", "int n = here();", "clang++"),
    "line in torch's header": (f"struct Place {{ static {LINE} }};", "int n = Place::here();", "clang++"),
}  # fmt: skip


@pytest.mark.parametrize("case", WHOLE)
def test_a_source_that_preprocessing_could_change_is_compiled_whole(tmp_path, case):
    header, source, compiler = WHOLE[case]
    write(tmp_path / "include/here.h", LINE)
    output = compile_lean(tmp_path, f"{header}\n{POISON}", source, compiler, status=1)
    assert output.count("error") <= 2 and "static_assert(false)" in output


@both_compilers
def test_the_line_of_a_call_in_a_long_macro_call_is_that_of_a_plain_compile(tmp_path, compiler):
    write(tmp_path / "include/here.h", LINE)
    source = "#define SECOND(a, b) b\nint main() { return SECOND(0,\n\nhere()); }"
    compile_lean(tmp_path, "#include <here.h>", source, compiler)
    run(compiler, "main.o", "-o", "main", cwd=tmp_path)
    run(tmp_path / "main", status=5 if compiler == "clang++" else 3)


@pytest.mark.parametrize(
    ("flags", "is_whole"),
    [("-g", True), ("-O2 -ggdb -Og", True), ("-g -O2", False), ("-g -g0", False), ("-g1", False)],
)
def test_a_debug_build_has_every_declaration(tmp_path, flags, is_whole):
    compile_lean(tmp_path, POISON, "", "g++", *flags.split(), status=int(is_whole))
