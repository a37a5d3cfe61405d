cmake_minimum_required(VERSION 3.25)
project(random_walk CXX)

find_package(phdim REQUIRED)
add_executable(random_walk random_walk.cpp)
target_link_libraries(random_walk PRIVATE phdim::phdim)
