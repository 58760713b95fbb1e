// Loop counters. Each is run before it is written, so that however odd it is, its loop ends and its
// flags are true.
#pragma once

#include "generator/engine/state.h"

// Returns a counter whose loop turns at least once and at most `most_turns` times, which is 4 or
// more.
irv_gen_count irv_gen_draw_count(irv_gen *g, uint32_t most_turns);

// Says whether a counter goes up by one from a small start, so that its loop also ends, and sooner,
// with any smaller bound that is not negative.
bool irv_gen_count_is_plain(const irv_gen_count *count);
