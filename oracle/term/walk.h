// Walks over terms: listing, substitution and rebuilding. None recurses, so depth is no limit.
#pragma once

#include "ir/support/map.h"
#include "ir/support/vec.h"
#include "oracle/term/term.h"

typedef IRV_VEC(irv_term) irv_term_list;

// Appends each term that the roots reach, once, operands before their users.
void irv_term_collect(const irv_term *roots, size_t count, irv_term_list *out);

// Returns how many terms `root` reaches.
size_t irv_term_size(irv_term root);

// Appends each variable that `root` reaches, once.
void irv_term_collect_vars(irv_term root, irv_term_list *out);

// Returns `root` with terms replaced, all at once, and simplified. `map` takes terms (variables or
// not) to replacements of the same width. It also serves as the cache: it gains every term visited,
// so further roots under the same replacements are cheap.
irv_term irv_term_substitute(irv_term root, irv_map *map);

// Adds a replacement to such a map.
static inline void irv_term_map_put(irv_map *map, irv_term from, irv_term to) {
  irv_map_at(map, from)->number = (uintptr_t)to;
}

// Returns the replacement of `from`, or NULL.
static inline irv_term irv_term_map_get(const irv_map *map, irv_term from) {
  return irv_map_get(map, from);
}

// Returns the image of `t`, given the images of its operands.
typedef irv_term irv_term_rewriter(void *context, irv_term t, const irv_term *args);

// As irv_term_substitute(), but `rewrite` gives the image of each term that `map` lacks.
irv_term irv_term_rewrite(irv_term root, irv_map *map, irv_term_rewriter *rewrite, void *context);

// Returns the operation of `t` applied to other operands, simplified. A leaf is returned as it is.
irv_term irv_term_rebuild(irv_term t, const irv_term *args);

// Returns any operation but a leaf, from the fields that its node would have, simplified.
irv_term irv_term_build(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                        size_t count);
