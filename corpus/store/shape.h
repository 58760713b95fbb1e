// The shape of a rewrite: which operations a pass removed and added, whatever their widths,
// constants and names. It is a campaign's coverage signal, and groups its unreduced findings.
#pragma once

#include "ir/core/function.h"
#include "ir/support/buffer.h"
#include "ir/support/vec.h"

// What a shape keeps of one instruction. Equal keys have equal fields.
typedef struct irv_shape_item {
  uint64_t key;
  const irv_inst *inst;
} irv_shape_item;

typedef IRV_VEC(irv_shape_item) irv_shape_items;

// A zeroed one is empty. Keep it for many rewrites: it reuses its storage.
typedef struct irv_shape {
  irv_shape_items removed;
  irv_shape_items added;
  uint64_t hash;
} irv_shape;

// Makes `shape` that of the rewrite from `source` to `target`. Dead instructions do not count. If
// it removes and adds nothing, its hash tells what was moved or inferred.
void irv_shape_of(irv_shape *shape, const irv_function *source, const irv_function *target);

// Releases the storage.
void irv_shape_free(irv_shape *shape);

// Returns, on the heap, a coarser text by which to group findings until they are reduced:
// "unreduced: add, shl -> mul". `target` may be NULL.
char *irv_shape_signature(const irv_function *source, const irv_function *target);

// A digest of a function's operations, and of which feeds which, as hexadecimal text.
typedef struct irv_footprint {
  char digits[129];
} irv_footprint;

// Returns the footprint of a function.
irv_footprint irv_footprint_of(const irv_function *function);

// Says whether the function with the digits `whole` may hold the one with the digits `part`.
bool irv_footprint_covers(const char *whole, const char *part);
