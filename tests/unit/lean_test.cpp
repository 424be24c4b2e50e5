// Each rule of src/compile/lean, with one text that keeps a declaration and one that drops it.
// tests/fast/test_lean_rule.py compiles and runs the harder cases.

#include <gtest/gtest.h>

#include "base/text.h"
#include "compile/lean/prune.h"

namespace torchext::lean {
namespace {

enum Fate { kKept, kDropped, kWholeFile };

// The fate of the declaration that holds 777.
Fate fate_of(std::string_view torchs, std::string_view users, Compiler compiler = Compiler::kGcc,
             std::string_view header = "/include/torch/a.h") {
  const auto lean =
      prune(concat({"# 1 \"", header, "\" 1 3\n", torchs, "\n# 2 \"user.cpp\" 2\n", users, "\n"}),
            {"/include/torch"}, compiler);
  return !lean ? kWholeFile : lean->text.contains("777") ? kKept : kDropped;
}

void expect_rule(std::string_view torchs, std::string_view keeps, std::string_view drops) {
  EXPECT_EQ(fate_of(torchs, keeps), kKept) << keeps;
  EXPECT_EQ(fate_of(torchs, drops), kDropped) << drops;
}

TEST(Lean, OnlyTorchsTextIsDropped) {
  EXPECT_EQ(fate_of("inline int f() { return 777; }", ""), kDropped);
  EXPECT_EQ(fate_of("inline int f() { return 777; }", "", Compiler::kGcc, "/include/other/a.h"),
            kKept);
}

TEST(Lean, Lookup) {
  expect_rule("namespace at { struct Tensor { int n = 777; }; }", "at::Tensor tensor;",
              "struct Tensor {} tensor;");
}

TEST(Lean, LookupThroughAUsingDirective) {
  expect_rule("namespace at { constexpr int kOne = 777; }", "using namespace at; int n = kOne;",
              "int n = kOne;");
}

TEST(Lean, LookupFromKeptText) {
  expect_rule("inline int inner() { return 777; } inline int outer() { return inner(); }",
              "int n = outer();", "int n = 0;");
}

TEST(Lean, ArgumentDependentLookup) {
  expect_rule("namespace at { struct Tensor {}; inline int relu(Tensor) { return 777; } }",
              "int n = relu(at::Tensor());", "int n = relu(1);");
}

TEST(Lean, Operator) {
  expect_rule(
      "namespace at { struct Tensor {}; struct Other {}; inline int operator-(Tensor) { return "
      "777; } }",
      "at::Tensor tensor;", "at::Other other;");
}

TEST(Lean, OperatorWhoseParameterConverts) {
  expect_rule(
      "namespace at { struct Any { Any(int); }; struct Other {}; inline int operator-(Any) { "
      "return 777; } }",
      "at::Other other;", "int n;");
}

TEST(Lean, LiteralSuffix) {
  expect_rule("inline int operator\"\"_kb(unsigned long long) { return 777; }", "int n = 4_kb;",
              "int n = 4;");
}

TEST(Lean, MemberName) {
  expect_rule("struct Tensor { int dim() { return 777; } };", "int n = Tensor().dim();",
              "int dim = sizeof(Tensor);");
}

TEST(Lean, MemberDefinedOutsideItsClass) {
  expect_rule("struct Tensor { int dim(); }; inline int Tensor::dim() { return 777; }",
              "int n = Tensor().dim();", "Tensor tensor;");
}

TEST(Lean, ImplicitlyUsedMembersStayWithTheirClass) {
  for (const char* member :
       {"Tensor() { n = 777; }", "int n = 777;", "virtual int f() { return 777; }",
        "operator int() { return 777; }", "int begin() { return 777; }"}) {
    expect_rule(concat({"struct Tensor { ", member, " };"}), "Tensor tensor;", "int n;");
  }
}

TEST(Lean, Specialisation) {
  expect_rule(
      "struct Device {}; template <class> struct Hash; template <> struct Hash<Device> { int n = "
      "777; };",
      "Device device; template <class T> Hash<T> f();", "template <class T> Hash<T> f();");
}

TEST(Lean, AssertionAboutAType) {
  expect_rule("struct Half {}; static_assert(sizeof(Half) < 777);", "Half half;", "int n;");
}

TEST(Lean, SideEffects) {
  for (const char* text : {"struct R { R(int); }; static R r(777);", "int strong() { return 777; }",
                           "__attribute__((constructor)) static void start() { 777; }",
                           "struct Type { static inline int id = next(777); };"}) {
    EXPECT_EQ(fate_of(text, ""), kKept) << text;
  }
  for (const char* text : {"static const int limit = 777;", "int declared(int = 777);",
                           "template <class T> T f() { return 777; }"}) {
    EXPECT_EQ(fate_of(text, ""), kDropped) << text;
  }
}

TEST(Lean, WhatIsNotUnderstoodStays) {
  EXPECT_EQ(fate_of("typedef int (*Callback)(int[777]);", ""), kKept);
}

TEST(Lean, AFileInDoubtStaysWhole) {
  EXPECT_EQ(fate_of("template <class T> int id = next(); inline int f() { return id<int>; }", ""),
            kWholeFile);
  EXPECT_EQ(fate_of("", "int n = __builtin_COLUMN();"), kWholeFile);
  EXPECT_EQ(fate_of("#pragma unheard_of", ""), kWholeFile);
  EXPECT_EQ(fate_of("", "namespace at <% %>"), kWholeFile);
  EXPECT_EQ(fate_of("namespace at {", ""), kWholeFile);
}

TEST(Lean, SomeDoubtsConcernOneCompiler) {
  EXPECT_EQ(fate_of("", "int n = __builtin_LINE();", Compiler::kClang), kWholeFile);
  EXPECT_EQ(fate_of("", "int n = __builtin_LINE();", Compiler::kGcc), kDropped);
  EXPECT_EQ(fate_of("", "#pragma unroll N", Compiler::kClang), kWholeFile);
  EXPECT_EQ(fate_of("", "#pragma unroll N", Compiler::kNvcc), kDropped);
}

TEST(Lean, EveryLineKeepsItsNumberAndEveryStatePragmaStays) {
  const char* marker = "# 1 \"/include/torch/a.h\" 3\n";
  const auto lean = prune(
      concat({marker,
              "inline void f() {\n#pragma GCC diagnostic push\n#pragma unroll\nfor (;;);\n}\n"}),
      {"/include/torch"}, Compiler::kGcc);
  EXPECT_EQ(lean.value().text, concat({marker, "\n#pragma GCC diagnostic push\n\n\n\n"}));
}

}  // namespace
}  // namespace torchext::lean
