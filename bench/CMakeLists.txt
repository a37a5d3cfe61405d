find_package(benchmark REQUIRED)

add_executable(phdim-stages stages.cpp)
set_property(TARGET phdim-stages PROPERTY UNITY_BUILD OFF)  # it is a kernel too
target_include_directories(phdim-stages PRIVATE .)
target_link_libraries(phdim-stages PRIVATE phdim::audit phdim::io phdim_headers benchmark::benchmark)

add_executable(phdim-level level.cpp)
target_link_libraries(phdim-level PRIVATE phdim_simulation phdim::report)

add_library(phdim-avx2 MODULE avx2.cpp)
target_link_libraries(phdim-avx2 PRIVATE hwy::hwy)
