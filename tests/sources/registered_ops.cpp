// Real registrations, for a helper library.
#include <ATen/Parallel.h>
#include <torch/library.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

namespace {

// How many threads share a loop, or -1 if any element is not visited exactly once.
int64_t threads_used() {
  std::vector<int> visits(1000);
  std::set<std::thread::id> threads;
  std::mutex mutex;
  at::parallel_for(0, 1000, 1, [&](int64_t begin, int64_t end) {
    const std::lock_guard<std::mutex> lock(mutex);
    threads.insert(std::this_thread::get_id());
    std::for_each(visits.begin() + begin, visits.begin() + end, [](int& count) { ++count; });
  });
  return visits == std::vector<int>(1000, 1) ? static_cast<int64_t>(threads.size()) : -1;
}

void throw_in_worker() {
  at::parallel_for(0, 1000, 1, [](int64_t begin, int64_t) { TORCH_CHECK(begin == 0, "worker"); });
}

}  // namespace

TORCH_LIBRARY(helped, m) {
  m.def("threads_used", &threads_used);
  m.def("throw_in_worker", &throw_in_worker);
  m.def("schema_only(int x) -> int");
}
