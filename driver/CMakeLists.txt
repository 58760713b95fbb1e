irvet_library(driver irvet_corpus irvet_generator)
target_compile_definitions(irvet_driver PRIVATE IRV_VERSION="${PROJECT_VERSION}")

# A library that is preloaded into users' programs, where no sanitizer's runtime is. The file
# `carrier` puts it into irvet as data.
function(irvet_preloaded name carrier)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_SHARED_MODULE_PREFIX}${name}${CMAKE_SHARED_MODULE_SUFFIX})
  add_dependencies(irvet_driver ${name})
  set_source_files_properties(${carrier} PROPERTIES
    COMPILE_DEFINITIONS IRV_PRELOAD_PATH="${path}" OBJECT_DEPENDS ${path})
endfunction()

irvet_preloaded(irvet_preload build/watch.c build/preload/preload.c build/preload/environment.c)
irvet_preloaded(irvet_coverage_runtime coverage/runtime.c coverage/preload/runtime.c)
