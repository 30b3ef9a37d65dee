# Builds the library with Cargo, and gives it the targets fairlot::shared and fairlot::static.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(fairlot VERSION ${version} DESCRIPTION "Resource allocation for cluster schedulers" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(FAIRLOT_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(FAIRLOT_PROFILE release CACHE STRING "The Cargo profile, such as release or dev")
set(FAIRLOT_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Cargo's target directory")
option(FAIRLOT_INSTALL "Install Fairlot" ${PROJECT_IS_TOP_LEVEL})

string(REGEX REPLACE "^dev$" debug profile_dir "${FAIRLOT_PROFILE}")
set(archive "${FAIRLOT_TARGET_DIR}/${profile_dir}/libfairlot.a")
set(system_libraries -lpthread -lm -ldl)
# Without this, a shared library that links the archive would export all of Rust's standard library.
set(hide_archive -Wl,--exclude-libs,libfairlot.a)

add_custom_target(fairlot_cargo ALL
  COMMAND "${FAIRLOT_CARGO}" build --locked --package fairlot --profile "${FAIRLOT_PROFILE}"
          --target-dir "${FAIRLOT_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${archive}"
  USES_TERMINAL VERBATIM)

cmake_path(APPEND installed_archive "$<INSTALL_PREFIX>" "${CMAKE_INSTALL_LIBDIR}" libfairlot.a)
add_library(fairlot_static INTERFACE)
target_link_libraries(fairlot_static INTERFACE
  "$<BUILD_INTERFACE:${archive}>" "$<INSTALL_INTERFACE:${installed_archive}>"
  ${hide_archive} ${system_libraries})

# Cargo's own shared library has no soname, so this one is linked from the archive. The ABI only grows, so
# the soname stays at 1.
set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
add_library(fairlot_shared SHARED include/fairlot.h)
target_link_libraries(fairlot_shared PRIVATE
  -Wl,--whole-archive "${archive}" -Wl,--no-whole-archive ${system_libraries})
target_link_options(fairlot_shared PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--gc-sections LINKER:--no-undefined)
set_target_properties(fairlot_shared PROPERTIES
  OUTPUT_NAME fairlot SOVERSION 1 LINKER_LANGUAGE C LINK_DEPENDS "${exports}")

foreach(linkage shared static)
  add_library(fairlot::${linkage} ALIAS fairlot_${linkage})
  add_dependencies(fairlot_${linkage} fairlot_cargo)
  set_target_properties(fairlot_${linkage} PROPERTIES EXPORT_NAME ${linkage})
  target_include_directories(fairlot_${linkage} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  # CMake refuses a C++ feature in a directory without C++, once any other directory has enabled it.
  target_compile_features(fairlot_${linkage} INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>")
endforeach()

if(NOT FAIRLOT_INSTALL)
  return()
endif()

install(FILES include/fairlot.h include/fairlot.hpp TYPE INCLUDE)
install(FILES "${archive}" TYPE LIB)
install(TARGETS fairlot_shared fairlot_static EXPORT fairlot
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/fairlot")
write_basic_package_version_file(fairlot-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT fairlot NAMESPACE fairlot:: FILE fairlot-targets.cmake DESTINATION "${package_dir}")
install(FILES cmake/fairlot-config.cmake "${PROJECT_BINARY_DIR}/fairlot-config-version.cmake"
  DESTINATION "${package_dir}")

# `-lfairlot` finds the shared library even under `pkg-config --static`, so the archive has a file of its own.
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
function(install_pkg_config name)
  list(JOIN ARGN " " libs)
  configure_file(cmake/fairlot.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
install_pkg_config(fairlot -lfairlot)
install_pkg_config(fairlot-static -l:libfairlot.a ${hide_archive} ${system_libraries})
