irvet_library(oracle irvet_ir PkgConfig::Z3)
