// Stands for an op registration: it runs at load, and no symbol refers to it.
#include <cstdio>

namespace {
[[maybe_unused]] const int kAnnounced = std::puts("registered " NAME);
}

#ifdef SYMBOL
extern "C" void SYMBOL() {}
#endif
