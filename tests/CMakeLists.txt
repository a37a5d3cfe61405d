find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(phdim_simulation STATIC
  audit/simulation.cpp audit/simulated_grids.cpp audit/simulated_searches.cpp)
target_include_directories(phdim_simulation PUBLIC .)
target_link_libraries(phdim_simulation PUBLIC phdim::audit phdim_headers)

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(phdim-tests ${sources} fuzz/parsers.cpp)
target_include_directories(phdim-tests PRIVATE .)
target_link_libraries(phdim-tests PRIVATE
  phdim::study phdim_data phdim_fcn phdim_simulation rapidcheck GTest::gtest_main GTest::gmock)
add_test(NAME phdim-tests COMMAND phdim-tests)
set_property(SOURCE fuzz/corpus_test.cpp PROPERTY
  COMPILE_DEFINITIONS PHDIM_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus")

add_executable(phdim-fuzz EXCLUDE_FROM_ALL fuzz/fuzzer.cpp fuzz/parsers.cpp)
target_include_directories(phdim-fuzz PRIVATE .)
target_link_libraries(phdim-fuzz PRIVATE phdim::study phdim_data)
target_link_options(phdim-fuzz PRIVATE -fsanitize=fuzzer)
# Only the parsers guide the fuzzer: its counters would slow the kernels a hundredfold.
if(CMAKE_CXX_FLAGS MATCHES sanitize=address)
  foreach(target phdim_io phdim_run phdim_study phdim_data)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

# For the linter. The tests build this example against the installed package.
add_executable(random_walk EXCLUDE_FROM_ALL ../examples/cpp/random_walk.cpp)
target_link_libraries(random_walk PRIVATE phdim::measure)
