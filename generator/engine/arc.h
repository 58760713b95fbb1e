// Calls of Objective-C's reference counting, by both the `llvm.objc.*` and the `objc_*` names.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_arc_result;
irv_gen_action irv_gen_arc_effect;
