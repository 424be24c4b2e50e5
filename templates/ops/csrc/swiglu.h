// The arithmetic of swiglu. It needs no torch header, so nvcc compiles it in a second.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef WITH_CUDA
#include <cuda_runtime.h>
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

template <typename T>
struct Swiglu {
  const T* gate;
  const T* up;
  T* result;
  int64_t count;

  HOST_DEVICE void compute(int64_t i) const {
    result[i] = gate[i] / (1 + std::exp(-gate[i])) * up[i];
  }

  void operator()(int64_t begin, int64_t end) const {
    for (int64_t i = begin; i < end; ++i) {
      compute(i);
    }
  }
};

// Fewer elements are not worth a thread.
constexpr int64_t kGrainSize = 32768;

#ifdef WITH_CUDA
cudaError_t launch(const Swiglu<float>& work, cudaStream_t stream);
cudaError_t launch(const Swiglu<double>& work, cudaStream_t stream);
#endif
