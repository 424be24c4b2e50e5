// Includes the load guard as a generated fingerprint does, for clang-tidy.
#define TORCHEXT_NEEDS_TORCH_MIN "2.11"
#define TORCHEXT_NEEDS_TORCH_BELOW "2.12"
#define TORCHEXT_NEEDS_TORCH_EXACT "2.11.0a0"
#define TORCHEXT_NEEDS_CXX11_ABI "ON"
#define TORCHEXT_NEEDS_CUDA_MAJOR "13"
#define TORCHEXT_NEEDS_PYTHON_ABI "cpython-312"
#define TORCHEXT_NEEDS_PYTHON_MIN "3.9"
#include "../../cmake/runtime/guard/load_guard.h"
