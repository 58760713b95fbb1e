irvet_library(ir PkgConfig::GMP PkgConfig::XXHASH m)
