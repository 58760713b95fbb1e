irvet_sources(sources)

# Each commands/NAME.c defines irv_command_NAME.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "^(.*)\\.c$" "X(\\1)")
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT command_list.h CONTENT
  "#define IRV_COMMAND_LIST(X) ${commands}\n#define IRV_VERSION \"${PROJECT_VERSION}\"\n")

add_executable(irvet ${sources})
set_target_properties(irvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(irvet PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(irvet PRIVATE ${libraries} PkgConfig::JANSSON)
