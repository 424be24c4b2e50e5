#pragma once

#include "binary/fingerprint.h"
#include "diagnose/checks/link_inputs.h"
#include "diagnose/finding.h"
#include "environment/distribution.h"
#include "environment/gpus.h"
#include "environment/target.h"

namespace torchext {

// One library, and what the dynamic loader would make of it.
struct Subject {
  const Target& target;
  const Library& library;
  std::optional<Fingerprint> fingerprint;
  Package package;
  LoadResult load;
  // Needed libraries that only the package's Python code would bring in.
  std::vector<const Library*> preloaded;
  // Only the link audit has these.
  const LinkInputs* inputs = nullptr;
};

// Throws BadInput if the library is damaged, or is for another CPU.
Subject examine(const Target& target, const Library& library);

// The start of a fix: how to get a build of it that suits the target.
std::string rebuild(const Subject& subject);

// "it" for the subject, else the file name of the library.
std::string who(const Subject& subject, const Library* library);

// Whether it imports a C++ symbol of torch's, or one of the stable C functions if they count.
bool imports_torch(const Library& library, bool counts_stable);
bool uses_torch(const Library& library);

}  // namespace torchext
