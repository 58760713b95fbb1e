irvet_library(driver irvet_corpus irvet_generator)
target_compile_definitions(irvet_driver PRIVATE IRV_VERSION="${PROJECT_VERSION}")

# The library that is preloaded into users' builds and programs, where no sanitizer's runtime is.
# The program carries it as data.
add_library(irvet_preload MODULE build/preload/preload.c)
target_include_directories(irvet_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(irvet_preload PRIVATE -fno-sanitize=all)
target_link_options(irvet_preload PRIVATE -fno-sanitize=all)
set(preload ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_SHARED_MODULE_PREFIX}irvet_preload${CMAKE_SHARED_MODULE_SUFFIX})
add_dependencies(irvet_driver irvet_preload)
set_source_files_properties(build/watch.c PROPERTIES
  COMPILE_DEFINITIONS IRV_PRELOAD_PATH="${preload}" OBJECT_DEPENDS ${preload})
