// Building a path's nodes, and keeping track of those that are in memory.
#pragma once

#include "oracle/search/path.h"

// Empties a path, for a run of `machine`.
void irv_path_start(irv_path *path, irv_machine *machine);

// Returns the value of a node whose form, width and op or table are set. It is a constant if all
// `count` operands are. An opaque node gives `bits`.
irv_path_value irv_add_node(irv_path *path, irv_node node, const irv_path_value *in, size_t count);

// Likewise, for one of the path's `ops`.
irv_path_value irv_add_binary(irv_path *path, const irv_scalar_op *op, irv_path_value a,
                              irv_path_value b);

// Returns the value of a variable that is `bits` in the run, adding it if it is new.
irv_path_value irv_add_variable(irv_path *path, irv_variable variable, uint64_t bits);

// Returns the scalar of `type`, `size` bytes up to 8, that an object holds at `address`.
irv_path_value irv_path_load(irv_path *path, irv_object *object, uint64_t address, size_t size,
                             const irv_type *type);

// Notes that `size` bytes at `address` hold a node, which may be 0.
void irv_path_store(irv_path *path, uint64_t address, size_t size, irv_node_id node);

// Notes a copy of memory.
void irv_path_copy(irv_path *path, uint64_t to, uint64_t from, uint64_t size);

static inline irv_path_value irv_path_constant(uint64_t bits) { return (irv_path_value){0, bits}; }
