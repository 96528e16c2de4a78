# find_package(anysize) gives anysize::NAME and anysize::NAME_static for each libanysize-NAME.
include("${CMAKE_CURRENT_LIST_DIR}/anysizeTargets.cmake")
