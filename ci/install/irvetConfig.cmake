# Gives irvet::ir, irvet::generator, irvet::checker, irvet::oracle, irvet::corpus,
# and irvet::ci, which links them all.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(GMP REQUIRED QUIET IMPORTED_TARGET gmp)
pkg_check_modules(JANSSON REQUIRED QUIET IMPORTED_TARGET jansson)
pkg_check_modules(XXHASH REQUIRED QUIET IMPORTED_TARGET libxxhash)
pkg_check_modules(MPFR REQUIRED QUIET IMPORTED_TARGET mpfr)
pkg_check_modules(Z3 REQUIRED QUIET IMPORTED_TARGET z3)
include(${CMAKE_CURRENT_LIST_DIR}/irvetTargets.cmake)
if(NOT TARGET irvet::ci)
  add_library(irvet::ci INTERFACE IMPORTED)
  target_link_libraries(irvet::ci INTERFACE irvet::corpus irvet::generator)
endif()
