// What attributes and metadata claim about a value.
#pragma once

#include "oracle/interp/memory.h"

// Makes poison of what breaks the claims, or ends the run where that is undefined.
void irv_apply_facts(irv_machine *machine, const irv_facts *facts, const irv_type *type,
                     irv_word *words);

// Likewise for the metadata of a load, call or inttoptr.
void irv_apply_metadata(irv_machine *machine, const irv_op *op, irv_word *result);

// Says whether the `size` bytes at a pointer may be loaded.
bool irv_is_dereferenceable(irv_machine *machine, const irv_word *pointer, uint64_t size);
