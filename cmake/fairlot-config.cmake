include("${CMAKE_CURRENT_LIST_DIR}/fairlot-targets.cmake")
