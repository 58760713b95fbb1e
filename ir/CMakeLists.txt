irvet_library(ir PkgConfig::GMP PkgConfig::XXHASH m)

# The shipped peephole rules are compiled in, as the bytes of an initialiser.
set(rules ${CMAKE_CURRENT_SOURCE_DIR}/passes/rules/shipped.opt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
file(READ ${rules} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT shipped_rules.inc CONTENT "${bytes}\n")
set_source_files_properties(passes/rules/parse.c PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
