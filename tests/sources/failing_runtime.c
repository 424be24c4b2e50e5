/* Preloaded in front of the CUDA runtime: a GPU on which every launch gives LAUNCH_RESULT. */
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#define ANSWER(name, result)              \
  int answer_##name(void) __asm__(#name); \
  int answer_##name(void) { return result; }
#define LAUNCHER(name) \
  ANSWER(name, atoi(getenv("LAUNCH_RESULT"))) ANSWER(name##_ptsz, atoi(getenv("LAUNCH_RESULT")))

LAUNCHER(cudaLaunchKernel)
LAUNCHER(cudaLaunchCooperativeKernel)
LAUNCHER(cudaLaunchKernelExC)
LAUNCHER(__cudaLaunchKernel)
ANSWER(__cudaPushCallConfiguration, 0)
ANSWER(__cudaPopCallConfiguration, 0)

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* gpu, int device) {
  (void)device;
  strcpy(gpu->name, "Stand-in GPU");
  gpu->major = 9;
  gpu->minor = 0;
  return cudaSuccess;
}
