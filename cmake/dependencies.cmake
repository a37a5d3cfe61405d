# A conda environment's compiler goes with that environment's libraries, not the system's.
set(conda_prefix "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda_prefix "${CMAKE_CXX_COMPILER}" compiler_is_condas)
if(conda_prefix AND compiler_is_condas)
  list(APPEND CMAKE_PREFIX_PATH ${conda_prefix})
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)

# Header-only, and seen by no installed header.
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(PHDIM_BOOST_INCLUDE_DIR boost/math/special_functions/digamma.hpp REQUIRED)
find_path(PHDIM_UTF8_INCLUDE_DIR utf8/checked.h PATH_SUFFIXES utf8cpp REQUIRED)
add_library(phdim_headers INTERFACE)
target_link_libraries(phdim_headers INTERFACE Eigen3::Eigen FastFloat::fast_float)
target_include_directories(phdim_headers SYSTEM INTERFACE
  ${PHDIM_BOOST_INCLUDE_DIR} ${PHDIM_UTF8_INCLUDE_DIR})
# Eigen's own threads would make results depend on their number. The kernels keep vectors in
# arrays, which ARM's sizeless SVE vectors do not allow; NEON serves there.
target_compile_definitions(phdim_headers INTERFACE
  EIGEN_DONT_PARALLELIZE "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)"
  PHDIM_VERSION="${PROJECT_VERSION}")
