// The neighbours of a function: all that one edit makes of it. The edits are those that a reviewer
// would ask a patch's author to test, and they can be listed and gone through one by one.
#pragma once

#include "ir/core/module.h"
#include "ir/support/rng.h"
#include "ir/support/vec.h"

// One edit. It names its place by position, so it applies to any copy of its function.
typedef struct irv_neighbour {
  uint32_t kind;
  uint32_t at; // an instruction, in order from 0
  uint32_t choice;
} irv_neighbour;

typedef IRV_VEC(irv_neighbour) irv_neighbours;

// Returns the name of a kind of edit, which is one word; NULL past the last.
const char *irv_neighbour_kind_name(uint32_t kind);

// Appends every edit of a definition. They add only what release `llvm` reads.
void irv_list_neighbours(const irv_function *function, unsigned llvm, irv_neighbours *edits);

// Draws one of those edits, of `*kind` if that is given and the function has any. Each kind is as
// likely, however many edits it has. Returns false if it finds none.
bool irv_draw_neighbour(const irv_function *function, unsigned llvm, const uint32_t *kind,
                        irv_rng *rng, irv_neighbour *edit);

// Makes an edit, and returns the function, or the one that took its place and name. If the edit
// turns out not to apply, as when it would change the type of a function in use, returns NULL with
// the function still there. The result is seldom invalid, but the caller must check it.
// `usual_form` may be NULL. If the edit gives a commuted, vector or extra-use form, which a pass
// that fires on the function could be expected to take too, that is appended to it in a few words.
irv_function *irv_make_neighbour(irv_function *function, unsigned llvm, irv_neighbour edit,
                                 irv_buffer *usual_form);
