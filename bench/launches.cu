// Prints the nanoseconds that launching an empty kernel takes, from the fastest of 20 batches.
#include <algorithm>
#include <chrono>
#include <cstdio>

__global__ void nothing() {}

int main() {
  constexpr int kLaunches = 20000;
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int batch = 0; batch < 20; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < kLaunches; ++launch) {
      nothing<<<1, 1>>>();
    }
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    if (cudaDeviceSynchronize() != cudaSuccess) {
      return 1;
    }
  }
  std::printf("%.0f", best.count() / kLaunches);
}
