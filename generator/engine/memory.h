// Makers and actions that read and write memory.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_load;
irv_gen_maker irv_gen_spill; // a value that goes through an alloca of its own
irv_gen_maker irv_gen_masked_load;
irv_gen_maker irv_gen_atomic;
irv_gen_action irv_gen_store;
irv_gen_action irv_gen_update;    // loads, changes and stores back
irv_gen_action irv_gen_store_run; // stores to neighbouring addresses
irv_gen_action irv_gen_masked_store;
irv_gen_action irv_gen_bulk; // memset, memcpy or memmove
irv_gen_action irv_gen_fence;

// Writes every byte of a new object of `type`.
void irv_gen_initialise(irv_gen *g, irv_gen_slot object, const irv_type *type);
