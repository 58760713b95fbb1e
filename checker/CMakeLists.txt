irvet_library(checker irvet_ir ${CMAKE_DL_LIBS})
