// Runs at::parallel_for on libgomp in code that Clang compiles.
//
// Clang's -fopenmp needs LLVM's runtime. Beside torch's libgomp that is a second one, and
// omp_get_thread_num() then answers for the wrong pool. ATen needs just one function of the
// threading backend, so this header, included before all others, supplies it.
#pragma once
#pragma GCC system_header

#ifndef _OPENMP
#define INTRA_OP_PARALLEL

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>

// Under other names, so as not to clash with <omp.h>.
extern "C" {
void torchext_gomp_parallel(void (*body)(void*), void* data, unsigned threads,
                            unsigned flags) __asm__("GOMP_parallel");
int torchext_gomp_team_size() __asm__("omp_get_num_threads");
int torchext_gomp_thread_index() __asm__("omp_get_thread_num");
}

namespace at::internal {

class ThreadIdGuard;

// Gives each thread one contiguous share, as at::parallel_reduce expects.
template <typename Body, typename Guard = ThreadIdGuard>
void invoke_parallel(std::int64_t begin, std::int64_t end, std::int64_t grain, const Body& body) {
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  auto run_share = [&] {
    const std::int64_t count = end - begin;
    const std::int64_t most_shares = grain > 0 ? (count + grain - 1) / grain : count;
    const std::int64_t shares = std::min<std::int64_t>(torchext_gomp_team_size(), most_shares);
    const std::int64_t length = (count + shares - 1) / shares;
    const int thread = torchext_gomp_thread_index();
    const std::int64_t first = begin + thread * length;
    if (first >= end) {
      return;
    }
    try {
      const Guard guard(thread);
      body(first, std::min(first + length, end));
    } catch (...) {
      if (!failed.exchange(true)) {
        failure = std::current_exception();
      }
    }
  };
  torchext_gomp_parallel([](void* share) { (*static_cast<decltype(run_share)*>(share))(); },
                         &run_share, 0, 0);
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace at::internal
#endif
