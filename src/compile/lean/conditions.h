// When each of torch's declarations can matter to a program.
#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

// What must happen in kept text for a declaration to stay. Each example keeps the declaration on
// its first line, by the text on its second.
enum class Trigger : std::uint8_t {
  //   static Registrar registrar(kName);
  kAlways,
  // Name lookup finds it.
  //   namespace at { struct Tensor; }
  //   at::Tensor* tensor;
  kLookup,
  // Name lookup finds it, or argument-dependent lookup could.
  //   namespace at { Tensor relu(Tensor); }
  //   relu(at::Tensor());
  kLookupOrCall,
  // An operator has no name in an expression. Its namespace is visible, or has a kept type.
  //   namespace at { Tensor operator-(Tensor); }
  //   -at::Tensor();
  kNamespaceInUse,
  //   Size operator""_kb(unsigned long long);
  //   4_kb
  kLiteralSuffix,
  // Its name stands where a member could be meant, of whatever class.
  //   struct Tensor { int dim(); };
  //   anything.dim()
  kMemberName,
  // Its name stands anywhere.
  //   template <> struct hash<at::Device> {};
  //   hash
  kAnyMention,
};

struct Condition {
  Trigger trigger = Trigger::kAlways;
  // It also needs one of these types to be kept, unless there are none: without its type, nothing
  // can select a specialisation, an operator or a member that is defined outside its class.
  std::vector<Index> types = {};
  bool type_converts = false;         // a call may reach its parameter from another type
  std::vector<Index> templates = {};  // and likewise one of these, if it specialises a class
  TokenId owner = kEnd;               // the name of a member's outermost class
};

Condition condition_of(const Unit& unit, const File& file);

}  // namespace torchext::lean
