irvet_library(generator irvet_ir)
