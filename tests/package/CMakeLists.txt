# A project that finds the installed collector as it would find libgc.
cmake_minimum_required(VERSION 3.10)
project(client C CXX)

find_package(BDWgc 8.2 REQUIRED)

add_executable(linked ../../examples/linked.c)
target_link_libraries(linked BDWgc::gc)

add_executable(with-gccpp ../headers/cpp.cc)
target_link_libraries(with-gccpp BDWgc::gccpp)

add_executable(with-gctba nodes.cc)
target_link_libraries(with-gctba BDWgc::gctba)
