irvet_library(driver irvet_corpus irvet_generator)
target_compile_definitions(irvet_driver PRIVATE IRV_VERSION="${PROJECT_VERSION}")
