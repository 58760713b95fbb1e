// A wrong debug value, in words.
#pragma once

#include "oracle/debug_values/debug_values.h"
#include "oracle/debug_values/matching.h"

// Stores the signature and the message in `result`, and appends the start of the explanation.
void irv_word_wrong_value(const irv_history *source, const irv_debugger *target,
                          const irv_wrong_value *wrong, irv_debug_result *result,
                          irv_buffer *explanation);
