# A pass written on the installed library. Copy this folder anywhere, then:
#   cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.22)
project(halve LANGUAGES C)

find_package(irvet REQUIRED)
find_program(IRVET irvet REQUIRED)

add_executable(halve halve.c)
target_link_libraries(halve PRIVATE irvet::ir)

enable_testing()
add_test(NAME gate COMMAND ${IRVET} gate --command $<TARGET_FILE:halve> --time 10 -o gate)
