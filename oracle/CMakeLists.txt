irvet_library(oracle irvet_ir PkgConfig::MPFR PkgConfig::Z3)
