irvet_library(checker irvet_ir irvet_generator ${CMAKE_DL_LIBS})
