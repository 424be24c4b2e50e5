// Prints whether a call returned, or what it raised.
#pragma once

#include <cstdio>
#include <exception>

template <typename Launch>
void attempt(const char* way, const Launch& launch) {
  try {
    launch();
    std::printf("%s: returned\n", way);
  } catch (const std::exception& error) {
    std::printf("%s: %s\n", way, error.what());
  }
}
