cmake_minimum_required(VERSION 3.25)
project(phdim VERSION 0.1.0 LANGUAGES C CXX)

option(PHDIM_TESTS "Build the tests and benchmarks" OFF)
option(PHDIM_PYTHON "Build the Python module" OFF)
set(PHDIM_TRAINER AUTO CACHE STRING "Build phdim-train: ON, OFF, or AUTO (if LibTorch is found)")
set(PHDIM_TORCH_PYTHON "" CACHE FILEPATH "Build phdim-train against the PyTorch of this Python")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# GCC 12 warns falsely of overlap in std::string (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Neither math option changes a result; they let loops with sqrt and comparisons vectorise.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math)

include(GNUInstallDirs)
if(SKBUILD)  # pip puts this folder of a wheel on PATH
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
endif()
include(cmake/dependencies.cmake)

# A kernel includes itself once for each instruction set, so it stays out of a unity build.
function(phdim_keep_kernels_apart)
  list(FILTER ARGN INCLUDE REGEX "_kernel\\.cpp$")
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

add_subdirectory(src/phdim)
add_subdirectory(src/cli)
include(cmake/torch.cmake)
if(TARGET phdim_torch)
  add_subdirectory(src/train)
endif()
if(PHDIM_PYTHON)
  add_subdirectory(python)
endif()
if(PHDIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
