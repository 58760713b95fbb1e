cmake_minimum_required(VERSION 3.22)
project(irvet VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Find the bugs in a compiler pass")

option(IRVET_TESTS "Build the tests (needs cmocka)" OFF)
option(IRVET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IRVET_FAULTS "Test-only: let IRVET_FAULT switch on a planted fault" OFF)
option(IRVET_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on in a release: a broken contract must stop irvet, not bend a verdict.
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
  -Wwrite-strings -Wundef -Wvla -Wformat=2 -Wno-missing-field-initializers
  # The interpreter's floating point must round once for each operation.
  -ffp-contract=off)
# gcc clears a struct with `rep stos`, which takes longer to start than memset() does to finish.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mstringop-strategy=libcall)
endif()
if(IRVET_WERROR)
  add_compile_options(-Werror)
endif()
if(IRVET_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(IRVET_FAULTS)
  add_compile_definitions(IRVET_FAULTS)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)
if(IRVET_TESTS)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  enable_testing()
endif()

# Sets `out` to the product's sources in the calling folder.
function(irvet_sources out)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  list(FILTER sources EXCLUDE REGEX "^(tests|bench|examples)/|/preload/")
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Makes the calling folder the library irvet_NAME, which may use the libraries that follow.
function(irvet_library name)
  irvet_sources(sources)
  add_library(irvet_${name} STATIC ${sources})
  set_target_properties(irvet_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(irvet_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(irvet_${name} PUBLIC ${ARGN})
endfunction()

# Makes each FOLDER/tests/NAME_test.c a test, FOLDER.NAME. Other sources there are shared helpers.
function(irvet_tests)
  file(GLOB helpers CONFIGURE_DEPENDS */tests/*.c)
  list(FILTER helpers EXCLUDE REGEX "(_test|_fuzzer)\\.c$")
  add_library(irvet_testing STATIC ${helpers})
  target_link_libraries(irvet_testing PUBLIC ${ARGN} PkgConfig::CMOCKA)
  target_compile_definitions(irvet_testing PUBLIC
    IRVET_SOURCE_DIR="${PROJECT_SOURCE_DIR}" IRVET_BUILD_DIR="${PROJECT_BINARY_DIR}")
  file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */tests/*_test.c)
  foreach(source IN LISTS tests)
    string(REGEX REPLACE "^(.*)/tests/(.*)_test\\.c$" "\\1.\\2" name ${source})
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
    target_link_libraries(${name} PRIVATE irvet_testing)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  endforeach()
endfunction()

# Each may use only those before it.
set(folders ir generator checker oracle corpus driver)
list(TRANSFORM folders PREPEND irvet_ OUTPUT_VARIABLE libraries)
foreach(folder IN LISTS folders ITEMS cli ci)
  add_subdirectory(${folder})
endforeach()
if(IRVET_TESTS)
  irvet_tests(${libraries})
endif()
include(ci/install/install.cmake)
