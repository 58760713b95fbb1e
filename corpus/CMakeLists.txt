irvet_library(corpus irvet_ir irvet_checker irvet_oracle PkgConfig::JANSSON)
