// Includes the load guard as a generated fingerprint does, for clang-tidy.
#define TORCHEXT_BUILT_FOR "2.11.0"
#define TORCHEXT_NEEDS " torch.min=2.11 torch.below=2.12"
#include "../../cmake/runtime/guard/load_guard.h"
