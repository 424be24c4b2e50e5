// Whether a declaration at namespace scope makes an object, and whether making that runs code.
#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

// `Type name(x);` declares a function if x is a type, and an object if it is a value.
// For a unit that looks like a function: yes, unless something in it can only be a parameter.
bool may_be_object(const Unit& unit, const File& file);

// Its initialiser has only literals, addresses and other such variables, and so runs no code:
//   static PyMethodDef methods[] = {{"name", reinterpret_cast<PyCFunction>(function), 1 | 2}};
bool is_plain_data(const Unit& variable, const File& file);

// Whether the unit's own template head declares `token` with class or typename.
bool is_type_parameter(TokenId token, const Unit& unit, const Syntax& syntax);

}  // namespace torchext::lean
