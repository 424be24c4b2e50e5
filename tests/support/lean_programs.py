"""Makes small seeded programs, each with a header that stands for one of torch's.

Every function of the header returns a type that holds its own number. A program tries expressions
under SFINAE and prints the number of what was chosen, or 0, so losing any declaration that takes part
changes its output. It gets its values from factories and callbacks, and seldom names their types.

@ stands for the seed, so that many programs can share one compile.
"""

import random
from dataclasses import dataclass

BASE = """extern "C" int printf(const char*, ...);
namespace base@ {
template <int N> struct Id {};
template <int N> constexpr int number(Id<N>*) { return N; }
constexpr int number(...) { return -1; }
template <class T> T&& declval();
template <class T> struct Plain { using type = T; };
template <class T> struct Plain<T&> { using type = T; };
template <class T> int number_of() { return base@::number(static_cast<typename Plain<T>::type*>(nullptr)); }
template <bool> struct If {};
template <> struct If<true> { using type = int; };
template <class T> struct Limits { static constexpr int digits = 8; };
inline int total;
}
"""
NAMESPACES = ["at@", "c10@", "at@::detail", "c10@::impl", "torch@"]
FUNCTIONS = ["f@", "g@"]
MEMBERS = ["m", "n"]
OPERATORS = {"-": 1, "!": 1, "+": 2, "<<": 2, "+=": 2, "<": 2}

REGISTRARS = [
    "static Registrar {name}({amount});",
    "static Registrar {name}({constant});",
    "namespace {{ Registrar {name}({constant}); }}",
    "Registrar {name}({constant} * {constant});",
    "static Registrar {name}(::base@::Limits<unsigned char>::digits + {amount});",
    "static Registrar {name}(sizeof(unsigned int) + {constant});",
    "static Registrar {name}(int({constant}) + 1);",
    "static Registrar {name}({constant} < 3, {amount} > 2);",
    "static Registrar {name}(not {constant}, {amount});",
    "static Registrar ({name}){{{amount}}};",
    "const Registrar {name}{{{amount}}};",
    "inline Registrar {name} = {amount};",
    "static Registrar {name}[] = {{{amount}, 1}};",
    "static const int {name} = add({amount});",
    "static int* {name}(&(::base@::total += {amount}));",
    "static int {name} = 0, &{name}_second = (::base@::total += {amount});",
    "static constexpr Counts {name}_source{{}}; static const int {name} = {name}_source;",
    "static __typeof__(int) {name} = add({amount});",
    "struct {name} {{ static inline int id = add({amount}); }};",
    "struct {name} {{ struct Inner {{ static inline Registrar id{{{amount}}}; }}; }};",
    "struct {name} {{ static inline int a = 0, b = add({amount}); }};",
    "struct {name} {{ static Registrar id; }}; Registrar {name}::id({constant});",
    "template <class> struct {name}; template <> struct {name}<int> {{ static inline int id = add({amount}); }};",
    "template <class> int {name} = add({amount}); inline int {name}_user() {{ return {name}<int>; }}",
    "[[gnu::constructor]] inline void {name}() {{ add({amount}); }}",
]
REGISTRAR_TYPES = """inline int add(int amount) { return ::base@::total += amount; }
struct Registrar { Registrar(int amount, int more = 0) { add(amount + more); } };
struct Counts { operator int() const { return add(3); } };"""

EXPRESSIONS = [
    *["{f}(x)", "{f}(x)", "{f}(x, y)", "{f}(y, x)", "{f}(*x)", "{f}(x, {{}})", "{f}(x, {{1}})"],
    *["{f}(x)", "{f}(*x)", "{f}<int>(x)", "-x", "1 + x", "x += {{1}}"],
    *["x.{m}()", "x.{m}(y)", "x->{m}()", "x.template {m}<int>()", "typename T::Inner()", "x.field"],
    *["::base@::Id<sizeof(*x)>()", "::base@::Id<sizeof(*x.field)>()", "{f}(x.field)"],
    *["typename {trait}<T>::type()", "typename {trait}<T*>::type()"],
]  # fmt: skip


@dataclass
class Class:
    namespace: str
    name: str
    is_defined: bool = False

    def spelled(self, inside):
        return self.name if inside == self.namespace else f"::{self.namespace}::{self.name}"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        # A program keeps to a few names, so that its probes and its declarations often meet.
        self.symbol = self.choose(list(OPERATORS))
        self.function_name = self.choose(FUNCTIONS)
        self.namespaces = self.random.sample(NAMESPACES, self.random.randint(1, 4))
        self.classes, self.signatures, self.functions = [], set(), []
        self.values, self.visitors, self.probes = [], [], []
        self.lines = [f"namespace {name} {{}}" for name in self.namespaces]
        self.trait = f"::{self.namespaces[0]}::Trait"
        self.lines.append(
            f"namespace {self.namespaces[0]} {{ template <class, class = int> struct Trait {{}}; }}"
        )
        self.declare_class(self.namespaces[0])
        steps = [self.declare_class] * 3 + [self.define_class] * 3 + [self.factory] * 3
        steps += [self.function] * 4 + [self.operator] * 3
        steps += [
            self.visitor,
            self.visitor,
            self.using,
            self.specialisation,
            self.registrar,
            self.header_probe,
        ]
        for _ in range(self.random.randint(8, 30)):
            self.choose(steps)(self.choose(self.namespaces))
        for late in [one for one in self.classes if not one.is_defined and self.chance(0.8)]:
            self.define_class(late.namespace, late)
        self.header = ("#include <base.h>\n" + "\n".join(self.lines) + "\n").replace("@", str(seed))
        header_probes = list(self.probes)
        self.source = self.user_source().replace("@", str(seed))
        self.probes = header_probes
        self.other_source = self.user_source().replace("@", str(seed))
        self.base = BASE.replace("@", str(seed))

    def choose(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def number(self):
        self.count += 1
        return self.count

    def result(self):
        return f"::base@::Id<{self.number()}>"

    def emit(self, namespace, text):
        if self.chance(0.05):
            text = f'extern "C++" {{ {text} }}'
        self.lines.append(f"namespace {namespace} {{ {text} }}")

    def is_new(self, *signature):
        is_new = signature not in self.signatures
        self.signatures.add(signature)
        return is_new

    def some_class(self, inside):
        neighbours = [one for one in self.classes if one.namespace == inside]
        return self.choose(neighbours if neighbours and self.chance(0.5) else self.classes).spelled(
            inside
        )

    def parameter(self, inside, forms=("{}", "{}", "const {}&", "{}&", "{}*", "const {}*", "{}&&")):
        return self.choose(forms).format(self.some_class(inside))

    def declare_class(self, namespace):
        self.classes.append(Class(namespace, f"C{self.number()}"))
        self.emit(namespace, f"struct {self.classes[-1].name};")
        if self.chance(0.5):
            self.define_class(namespace, self.classes[-1])

    def define_class(self, _, which=None):
        which = which or self.choose(self.classes)
        if which.is_defined:
            return
        inside, name = which.namespace, which.name
        other = self.choose(
            [one.spelled(inside) for one in self.classes if one is not which] or ["long"]
        )
        members = [
            f"template <class T> {name}(T);",
            f"{name}({self.choose(['int', f'const {other}&', f'{other}*', 'const void*'])});",
            f"explicit(false) constexpr {name}(double) {{}}",
            f"explicit {name}(char);",
            f"operator {other}() const;",
            f"{self.result()} m({self.choose(['', '', self.parameter(inside)])}) const;",
            f"template <class T> {self.result()} n();",
            f"using Inner = {self.result()};" if self.chance(0.5) else "struct Inner {};",
            f"{other}* field;",
            f"friend {self.result()} {self.choose(FUNCTIONS)}(const {name}&, int) {{ return {{}}; }}",
            "int amount;",
        ]
        defined = [one.spelled(inside) for one in self.classes if one.is_defined]
        base = f" : {self.choose(defined)}" if defined and self.chance(0.4) else ""
        chosen = self.random.sample(members, self.random.randint(0, 3))
        if members[0] not in chosen and self.chance(0.25):
            chosen.append(members[0])
        self.emit(inside, f"struct {name}{base} {{ {' '.join(chosen)} }};")
        which.is_defined = True

    def factory(self, namespace):
        name = f"make{self.number()}"
        forms = [
            f"{self.some_class(namespace)} {name}();",
            f"{self.some_class(namespace)}& {name}();",
            f"{self.some_class(namespace)}* {name}();",
            f"using {name}_type = {self.some_class(namespace)}*; {name}_type {name}();",
            f"inline auto {name}() {{ return [] {{}}; }}",
            f"inline auto {name}() {{ struct Local {{}}; return Local(); }}",
            f"struct {name}_opaque* {name}();",
            f"enum {name}_kind {{ {name}_first }}; {name}_kind {name}();",
            f"struct {name}_any {{ template <class T> operator T() const; }}; {name}_any {name}();",
        ]
        self.emit(namespace, self.random.choices(forms, [4, 4, 4, 2, 1, 1, 1, 1, 1])[0])
        self.values.append(f"decltype(::{namespace}::{name}())")

    def visitor(self, namespace):
        name = f"visit{self.number()}"
        pointer = self.parameter(namespace, ["{}*", "const {}*"])
        self.emit(
            namespace,
            f"inline int {name}(int (*callback)({pointer})) {{ return callback(nullptr); }}",
        )
        self.visitors.append(f"::{namespace}::{name}")

    def declare(self, namespace, name, parameters, head=""):
        # Top-level spellings of one type would redeclare a function with another result.
        plain = tuple(one.rpartition("::")[2] + str(one.startswith("const")) for one in parameters)
        if self.is_new(namespace, name, head, tuple(one.replace("const ", "") for one in plain)):
            self.emit(namespace, f"{head}{self.result()} {name}({', '.join(parameters)});")

    def function(self, namespace):
        name = self.function_name if self.chance(0.8) else self.choose(FUNCTIONS)
        parameters = [self.parameter(namespace) for _ in range(self.choose([1, 1, 2]))]
        head = ""
        if self.chance(0.2):
            parameters[0] = self.choose(["const void*", "long"])
        elif self.chance(0.25):
            parameters[0] = self.choose(["T", "const T&", "T*"])
            head = self.choose([
                "template <class T> ",
                "template <class T> requires requires(T t) { t.m(); } ",
                "template <class T, typename ::base@::If<(sizeof(T) > 1)>::type = 0> ",
            ])  # fmt: skip
        self.declare(namespace, name, parameters, head)
        self.functions.append((namespace, name))

    def operator(self, namespace):
        symbol = self.symbol if self.chance(0.8) else self.choose(list(OPERATORS))
        forms = ["{}", "const {}&", "const {}&", "{}&"]
        parameters = [self.parameter(namespace, forms) for _ in range(OPERATORS[symbol])]
        if len(parameters) == 2 and self.chance(0.3):
            parameters[self.choose([0, 1])] = "int"
        self.declare(namespace, f"operator{symbol}", parameters)
        self.functions.append((namespace, f"operator{symbol}"))

    def using(self, namespace):
        if self.functions and self.chance(0.5):
            self.emit(namespace, "using ::{}::{};".format(*self.choose(self.functions)))
        else:
            self.emit(namespace, f"using namespace ::{self.choose(self.namespaces)};")

    def specialisation(self, _):
        inside = self.namespaces[0]
        which = self.choose(self.classes)
        suffix = self.choose(["", "*", "&"])
        if self.is_new("Trait", which.name, suffix):
            body = f"{{ using type = {self.result()}; }};"
            self.emit(inside, f"template <> struct Trait<{which.spelled(inside)}{suffix}> {body}")

    def registrar(self, namespace):
        number = self.number()
        declaration = self.choose(REGISTRARS).format(
            name=f"object{number}", amount=number, constant="kAmount"
        )
        self.emit(
            f"{namespace}::unit{number}",
            f"{REGISTRAR_TYPES}\nconstexpr int kAmount = {number};\n{declaration}",
        )

    def probe(self):
        """Two overloads that take a pair of types, and their name."""
        name = f"probe{self.number()}_@"
        operations = (
            ["x {} y", "x {} 1", "*x {} *y"]
            if OPERATORS[self.symbol] == 2
            else ["{}x", "{}x", "{}*x"]
        )
        expression = self.choose(EXPRESSIONS).format(
            f=self.function_name, m=self.choose(MEMBERS), trait=self.trait
        )
        if self.chance(0.3):
            expression = self.choose(operations).format(self.symbol)
        head = "template <class T, class U>"
        body = f"{{ return ::base@::number_of<decltype({expression})>(); }}"
        if self.chance(0.5):
            chosen = (
                f"{head} auto {name}(T& x, U& y, int) -> decltype(void({expression}), 0) {body}"
            )
        else:
            chosen = f"{head} requires requires(T& x, U& y) {{ ({expression}); }} int {name}(T& x, U& y, int) {body}"
        return name, f"{chosen}\n{head} int {name}(T&, U&, long) {{ return 0; }}"

    def header_probe(self, namespace):
        name, text = self.probe()
        self.emit(namespace, text)
        self.probes.append(f"::{namespace}::{name}")

    def user_source(self):
        lines = ["#include <torch/all.h>", "namespace user@ {"]
        if self.chance(0.3):
            lines.append(f"using namespace ::{self.choose(self.namespaces)};")
        if self.chance(0.3):
            lines.append(f"{self.result()} {self.choose(FUNCTIONS)}(...);")
        values = [*self.values * 2, "int"]
        defined = [one for one in self.classes if one.is_defined]
        if defined and self.chance(0.2):
            lines.append(f"struct Derived : {self.choose(defined).spelled('')} {{}};")
            values.append("Derived")
        for _ in range(self.random.randint(1, 4)):
            name, text = self.probe()
            lines.append(text)
            self.probes.append(f"::user@::{name}")
        # The probes never read their arguments, whose types may be incomplete.
        lines.append(
            "template <class T> auto& some() { static long room[8]; return *(typename ::base@::Plain<T>::type*)room; }"
        )
        lines.append('void run() {\n::printf("@: %d", ::base@::total);')
        chosen_values = [self.choose(values) for _ in range(self.random.randint(1, 3))]
        for probe in self.probes:
            for value in chosen_values:
                call = f"{probe}(some<{value}>(), some<{self.choose(chosen_values)}>(), 0)"
                lines.append(f'::printf(" %d", {call});')
            if self.visitors:
                callback = f"[](auto* node) {{ return {probe}(node, node, 0); }}"
                lines.append(f'::printf(" %d", {self.choose(self.visitors)}({callback}));')
        return "\n".join([*lines, '::printf("\\n");', "}", "}", ""])
