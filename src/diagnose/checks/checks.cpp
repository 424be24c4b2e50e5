#include "diagnose/checks/checks.h"

namespace torchext {

Findings check_load(const Subject& subject) {
  Findings findings;
  for (const auto check :
       {check_requirements, check_libraries, check_openmp, check_static_tls, check_stable_abi,
        check_symbols, check_python_module, check_registrations}) {
    check(subject, findings);
  }
  for (auto& finding : findings) {
    finding.file = subject.library.path;
  }
  return findings;
}

}  // namespace torchext
