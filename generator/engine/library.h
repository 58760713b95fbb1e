// Calls of the C library's functions, which passes know by name.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_library_result;
