# Builds build/NAME.so for opt-22. It gets LLVM's flags and none of irvet's, since opt loads it.
function(irvet_opt_plugin name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg ALL COMPILER FLAGS)
  if(NOT arg_COMPILER)
    set(arg_COMPILER ${IRVET_PLUGIN_CXX})
  endif()
  set(plugin ${PROJECT_BINARY_DIR}/${name}.so)
  add_custom_command(OUTPUT ${plugin} DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${arg_COMPILER} -fPIC ${llvm_flags} ${arg_FLAGS} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}.o
    COMMAND ${arg_COMPILER} -shared ${arg_FLAGS} ${name}.o -o ${plugin})
  if(arg_ALL)
    add_custom_target(${name} ALL DEPENDS ${plugin})
  else()
    add_custom_target(${name} DEPENDS ${plugin})
  endif()
endfunction()

if(IRVET_TESTS)
  find_program(IRVET_LLVM_CONFIG llvm-config-22)
  find_program(IRVET_PLUGIN_CXX NAMES c++ clang++-22 clang++)
  if(IRVET_LLVM_CONFIG)
    execute_process(COMMAND ${IRVET_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    execute_process(COMMAND ${IRVET_LLVM_CONFIG} --cxxflags OUTPUT_VARIABLE llvm_flags)
    separate_arguments(llvm_flags UNIX_COMMAND "${llvm_flags}")
  endif()
  if(IRVET_PLUGIN_CXX AND EXISTS "${llvm_headers}/llvm/Plugins/PassPlugin.h")
    irvet_opt_plugin(example_plugin examples/example_plugin.cpp ALL)
    find_program(IRVET_CLANG_CXX clang++-22)
    if(IRVET_CLANG_CXX)
      irvet_opt_plugin(example_source_coverage examples/example_plugin.cpp ALL
        COMPILER ${IRVET_CLANG_CXX} FLAGS -fprofile-instr-generate -fcoverage-mapping)
      irvet_opt_plugin(example_sanitizer_coverage examples/example_plugin.cpp ALL
        COMPILER ${IRVET_CLANG_CXX} FLAGS -gline-tables-only -fsanitize=fuzzer-no-link)
    endif()
  else()
    message(WARNING "The example plugin's tests will fail: they need llvm-22-dev and a C++ compiler")
  endif()
endif()
