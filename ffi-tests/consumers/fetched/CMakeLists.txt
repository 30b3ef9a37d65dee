cmake_minimum_required(VERSION 3.21)
project(scheduler C)

include(FetchContent)
FetchContent_Declare(fairlot GIT_REPOSITORY https://example.com/fairlot.git GIT_TAG COMMIT)
FetchContent_MakeAvailable(fairlot)
add_executable(scheduler scheduler.c)
target_link_libraries(scheduler PRIVATE fairlot::static)

add_executable(scheduler_shared scheduler.c)
target_link_libraries(scheduler_shared PRIVATE fairlot::shared)
