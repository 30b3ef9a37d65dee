cmake_minimum_required(VERSION 3.21)
project(scheduler C CXX)

find_package(fairlot 0.1 REQUIRED)
add_executable(scheduler scheduler.cpp)
target_link_libraries(scheduler PRIVATE fairlot::shared)

add_executable(scheduler_static scheduler.cpp)
target_link_libraries(scheduler_static PRIVATE fairlot::static)
add_executable(scheduler_c scheduler.c)
target_link_libraries(scheduler_c PRIVATE fairlot::shared)
add_library(plugin SHARED scheduler.c)
target_link_libraries(plugin PRIVATE fairlot::static)
