// A case's own functions, and calls of them: fresh ones, near-duplicates, and ones that recurse.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_helper_result;
irv_gen_action irv_gen_helper_effect;
