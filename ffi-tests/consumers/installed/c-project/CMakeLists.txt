# A project in C, with a dependency that enables C++ for its own directory.
cmake_minimum_required(VERSION 3.21)
project(scheduler C)
add_subdirectory(dependency)

find_package(fairlot 0.1 REQUIRED)
add_executable(scheduler ../scheduler.c)
target_link_libraries(scheduler PRIVATE fairlot::shared)
