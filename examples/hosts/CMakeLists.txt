cmake_minimum_required(VERSION 3.16)
project(hosts C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CLONAL REQUIRED IMPORTED_TARGET clonal)

add_executable(from_arrays from_arrays.c)
target_link_libraries(from_arrays PkgConfig::CLONAL)

find_package(Threads REQUIRED)
add_executable(pipeline pipeline.cpp)
target_link_libraries(pipeline PkgConfig::CLONAL Threads::Threads)
