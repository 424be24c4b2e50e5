// The kinds of diagnosis, one file each. Each adds to `findings`.
#pragma once

#include <set>

#include "diagnose/checks/subject.h"

namespace torchext {

void check_requirements(const Subject& subject, Findings& findings);
void check_libraries(const Subject& subject, Findings& findings);
void check_openmp(const Subject& subject, Findings& findings);
void check_static_tls(const Subject& subject, Findings& findings);
void check_symbols(const Subject& subject, Findings& findings);
void check_stable_abi(const Subject& subject, Findings& findings);
void check_python_module(const Subject& subject, Findings& findings);
void check_registrations(const Subject& subject, Findings& findings);
// Without `gpus`, it asks for this machine's.
void check_kernels(const Subject& subject, const Gpus& gpus, Findings& findings);

// What keeps it from loading or registering its ops: all of the above but the kernels.
Findings check_load(const Subject& subject);

// Problems of torch's own, which every extension would meet.
Findings check_torch(const Target& target);

// The namespace of each TORCH_LIBRARY in it; none if it is stripped and has no fingerprint.
std::multiset<std::string> op_namespaces(const Library& library,
                                         const LinkInputs* inputs = nullptr);

}  // namespace torchext
