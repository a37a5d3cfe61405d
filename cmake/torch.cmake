# Defines phdim_torch if LibTorch is found: the system's, or that of PHDIM_TORCH_PYTHON.
# PyTorch's own CMake package is passed over, since it demands a CUDA compiler that phdim never uses.
if(NOT PHDIM_TRAINER)
  return()
endif()

set(torch_places "")
if(PHDIM_TORCH_PYTHON)
  # -E: pip hides the installed packages from a build through PYTHONPATH.
  execute_process(
    COMMAND ${PHDIM_TORCH_PYTHON} -E -c
      "import torch; print(torch.__path__[0], int(torch.compiled_with_cxx11_abi()), sep=';', end='')"
    OUTPUT_VARIABLE torch_facts COMMAND_ERROR_IS_FATAL ANY)
  list(GET torch_facts 0 torch_folder)
  list(GET torch_facts 1 torch_has_new_abi)
  if(NOT torch_has_new_abi)
    message(FATAL_ERROR "This PyTorch has the old C++ ABI. Install PyTorch 2.7 or later.")
  endif()
  set(torch_places HINTS ${torch_folder}/lib ${torch_folder}/include)
endif()
find_path(torch_include torch/csrc/autograd/autograd.h ${torch_places} NO_CACHE)
find_library(torch_cpu torch_cpu ${torch_places} NO_CACHE)

if(NOT (torch_include AND torch_cpu))
  set(advice "Install libtorch-dev, or set PHDIM_TORCH_PYTHON to a Python that has PyTorch.")
  if(PHDIM_TRAINER STREQUAL AUTO)
    message(STATUS "LibTorch was not found, so phdim-train is left out. ${advice}")
    return()
  endif()
  message(FATAL_ERROR "LibTorch was not found. ${advice}")
endif()

cmake_path(GET torch_cpu PARENT_PATH torch_libraries)
add_library(phdim_torch INTERFACE)
# A wheel's include folder also holds its own fmt, which must not hide the one that phdim links.
# The links' folder is named for their target, or Ninja and ccache would keep another LibTorch's objects.
string(MD5 torch_tag ${torch_include})
set(torch_headers ${PROJECT_BINARY_DIR}/include/torch-${torch_tag})
file(MAKE_DIRECTORY ${torch_headers})
foreach(folder ATen c10 caffe2 torch)
  file(CREATE_LINK ${torch_include}/${folder} ${torch_headers}/${folder} SYMBOLIC)
endforeach()
target_include_directories(phdim_torch SYSTEM INTERFACE
  ${torch_headers} ${torch_headers}/torch/csrc/api/include)
target_link_libraries(phdim_torch INTERFACE ${torch_cpu} ${torch_libraries}/libc10.so)
if(EXISTS ${torch_libraries}/libtorch_cuda.so)
  # Nothing calls it by name; loading it registers the CUDA kernels.
  target_link_libraries(phdim_torch INTERFACE
    "-Wl,--push-state,--no-as-needed,${torch_libraries}/libtorch_cuda.so,--pop-state")
endif()
target_compile_options(phdim_torch INTERFACE
  "SHELL:-include \"${PROJECT_SOURCE_DIR}/src/train/clang14_vector.hpp\"")
# Debian's headers log through glog.
file(STRINGS ${torch_include}/c10/macros/cmake_macros.h torch_uses_glog REGEX "^#define C10_USE_GLOG")
if(torch_uses_glog)
  target_link_libraries(phdim_torch INTERFACE glog)
endif()
