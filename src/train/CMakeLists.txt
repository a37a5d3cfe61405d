find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

file(GLOB data_sources CONFIGURE_DEPENDS data/*.cpp)
add_library(phdim_data STATIC ${data_sources})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/train)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include/train/train SYMBOLIC)
target_include_directories(phdim_data PUBLIC ${PROJECT_BINARY_DIR}/include/train)
target_link_libraries(phdim_data
  PUBLIC phdim::run phdim_headers PRIVATE CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto)

# The fast forward pass for recording, which needs no LibTorch.
add_library(phdim_fcn STATIC fcn_kernel.cpp fcn_outputs.cpp similar_order.cpp)
phdim_keep_kernels_apart(fcn_kernel.cpp)
target_link_libraries(phdim_fcn PUBLIC phdim_data)

file(GLOB training_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER training_sources EXCLUDE REGEX "/(main|fcn_.*|similar_order).cpp$")
add_library(phdim_training STATIC ${training_sources})
target_link_libraries(phdim_training PUBLIC phdim_fcn phdim_torch)

add_executable(phdim-train main.cpp)
target_link_libraries(phdim-train PRIVATE phdim_training CLI11::CLI11)
if(PHDIM_TORCH_PYTHON)
  # CMAKE_INSTALL_RPATH_USE_LINK_PATH drops folders inside the checkout, as a .venv often is.
  set_property(TARGET phdim-train APPEND PROPERTY INSTALL_RPATH ${torch_libraries})
endif()
install(TARGETS phdim-train RUNTIME COMPONENT programs)
