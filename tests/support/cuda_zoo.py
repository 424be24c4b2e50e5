"""One project with every way of getting device code into a library, for a GPU of capability 9.0."""

ZOO = """
torch_add_extension(default SOURCES plain.cpp kernel.cu DESTINATION .)
torch_add_extension(cpu_only SOURCES plain.cpp)
torch_add_extension(own SOURCES kernel.cu CUDA_ARCHITECTURES 7.5 "9.0a + PTX")
torch_add_extension(ptx_only SOURCES kernel.cu CUDA_ARCHITECTURES 80-virtual)
torch_add_extension(wrong SOURCES kernel.cu CUDA_ARCHITECTURES 8.0)

torch_add_extension(late SOURCES plain.cpp)
target_sources(late PRIVATE kernel.cu)
set_property(TARGET late PROPERTY CUDA_ARCHITECTURES Hopper)
target_compile_options(late PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O1 -std=c++17 -Werror=all-warnings>)

torch_add_extension(raw SOURCES kernel.cu)
target_compile_options(raw PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_90,code=sm_90>")

torch_add_extension(split SOURCES kernel.cu)
torch_add_cuda_sources(split CUDA_ARCHITECTURES 9.0a 10.0a SOURCES special_kernel.cu DEFINITIONS HOPPER)
torch_add_cuda_sources(split CUDA_ARCHITECTURES 8.0 SOURCES device_function.cu)
torch_add_cuda_sources(split CUDA_ARCHITECTURES 7.5 SOURCES device_caller.cu DEFINITIONS TURING)
torch_add_cuda_sources(split CUDA_ARCHITECTURES 9.0 SOURCES device_caller.cu MIN_CUDA 99 DEFINITIONS FUTURE)
target_compile_definitions(split PRIVATE SET_LATER)

torch_add_extension(separable SOURCES device_caller.cu device_function.cu CUDA_ARCHITECTURES 8.0+PTX DESTINATION .)
set_property(TARGET separable PROPERTY CUDA_SEPARABLE_COMPILATION ON)

torch_add_library(device_code SOURCES device_caller.cu device_function.cu)
set_property(TARGET device_code PROPERTY CUDA_SEPARABLE_COMPILATION ON)
torch_add_cuda_sources(device_code CUDA_ARCHITECTURES 9.0a SOURCES special_kernel.cu)
torch_add_extension(helped SOURCES plain.cpp)
target_link_libraries(helped PRIVATE device_code)

torch_add_library(old_kernels SOURCES special_kernel.cu)
set_property(TARGET old_kernels PROPERTY CUDA_ARCHITECTURES 7.5)
torch_add_extension(stranded SOURCES kernel.cu CUDA_ARCHITECTURES 9.0)
target_link_libraries(stranded PRIVATE old_kernels)

torch_add_library(objects OBJECT SOURCES kernel.cu)
torch_add_cuda_sources(objects CUDA_ARCHITECTURES 9.0a SOURCES special_kernel.cu)
torch_add_extension(via_objects SOURCES plain.cpp)
target_link_libraries(via_objects PRIVATE objects)

add_library(plain_objects OBJECT kernel.cu)
set_property(TARGET plain_objects PROPERTY POSITION_INDEPENDENT_CODE ON)
torch_add_extension(listed_objects SOURCES $<TARGET_OBJECTS:plain_objects>)

configure_file(kernel.cu flagged.cu COPYONLY)
set_property(SOURCE "${PROJECT_BINARY_DIR}/flagged.cu" PROPERTY COMPILE_OPTIONS -gencode=arch=compute_86,code=sm_86)
torch_add_extension(per_source SOURCES "${PROJECT_BINARY_DIR}/flagged.cu" CUDA_ARCHITECTURES 9.0)
target_include_directories(per_source PRIVATE .)

torch_add_library(shared_kernels SHARED SOURCES kernel.cu)
torch_add_extension(via_shared SOURCES plain.cpp)
target_link_libraries(via_shared PRIVATE shared_kernels)
"""

OPTIONS = ["-DTORCH_CUDA_ARCH_LIST=8.0 9.0+PTX"]

ARCHITECTURES = {
    "default": "sm_80 sm_90 compute_90",
    "own": "sm_75 sm_90a compute_90a",
    "ptx_only": "compute_80",
    "wrong": "sm_80",
    "late": "sm_90 compute_90",
    "raw": "sm_90",
    "split": "sm_80 sm_90 sm_90a compute_90",
    "separable": "sm_80 compute_80",
    "helped": "sm_80 sm_90 sm_90a compute_90",
    "stranded": "sm_75 sm_90",
    "via_objects": "sm_80 sm_90 sm_90a compute_90",
    "listed_objects": "sm_80 sm_90 compute_90",
    "per_source": "sm_86 sm_90",
    "via_shared": "sm_80 sm_90 compute_90",
}

CANNOT_RUN_ON_90 = {"wrong", "stranded"}
