// When each of torch's declarations can matter to a program. docs/speed.md gives the rule in words.
#pragma once

#include "lean/declarers.h"

namespace torchext::lean {

struct Condition {
  enum class Trigger : std::uint8_t {
    kAlways,
    kLookup,          // kept text names it from where it can be seen
    kLookupOrCall,    // or calls that name, and holds a type of its namespace
    kNamespaceInUse,  // an operator
    kLiteralSuffix,   // kept text has the suffix that this operator reads
    kMemberName,      // kept text has its name where a member could be meant
    kAnyMention,      // kept text has its name at all
  };

  Trigger trigger = Trigger::kAlways;
  // It also needs one of these types to be kept, unless there are none: without its type, nothing
  // can select a specialisation, an operator or a member that is defined outside its class.
  std::vector<Index> types = {};
  bool type_converts = false;         // a call may reach its parameter from another type
  std::vector<Index> templates = {};  // and likewise one of these, if it specialises a class
  Word owner = kEnd;                  // the name of a member's outermost class
};

Condition condition_of(const Unit& unit, const File& file);

}  // namespace torchext::lean
