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
LAUNCHER(cudaFuncGetAttributes)
LAUNCHER(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
ANSWER(cudaGetLastError, 0)
ANSWER(cudaPeekAtLastError, 0)
ANSWER(__cudaPushCallConfiguration, 0)
ANSWER(__cudaPopCallConfiguration, 0)

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* gpu, int device) {
  (void)device;
  strcpy(gpu->name, "Stand-in GPU");
  gpu->major = 9;
  gpu->minor = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, enum cudaDeviceAttr attribute, int device) {
  (void)attribute;
  (void)device;
  *value = 100;
  return cudaSuccess;
}
