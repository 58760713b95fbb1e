// Data layouts: the sizes and alignments of types. They are interned by their text.
#pragma once

#include "ir/core/type.h"
#include "ir/support/map.h"

// How one width of integer, floating-point number or vector, or one address space, is laid out.
typedef struct irv_layout_rule {
  char letter;        // 'i', 'f', 'v' or 'p'
  uint32_t key;       // the width in bits; for 'p', the address space
  uint32_t abi_align; // bytes
  uint32_t preferred_align;
  uint32_t pointer_bits;
  uint32_t index_bits;
  bool non_integral;
  bool null_is_all_ones;
} irv_layout_rule;

struct irv_layout {
  const irv_symbol *text; // empty for the default layout
  bool big_endian;
  bool vectors_align_as_elements; // "ve": but for a width with a rule of its own
  uint32_t program_address_space;
  uint32_t alloca_address_space;
  uint32_t global_address_space;
  uint32_t function_pointer_align;        // bytes; 0 if not given
  bool function_pointer_follows_function; // "Fn": also a multiple of the function's alignment
  uint32_t aggregate_abi_align;
  uint32_t aggregate_preferred_align;
  irv_layout_rule *rules;
  size_t num_rules;
  irv_map structs; // a cache of field offsets
};

// Returns the layout that `text` describes. If it is malformed, returns NULL and points `error` at
// a static message.
const irv_layout *irv_layout_get(irv_context *context, const irv_symbol *text, const char **error);

// Returns the rule for pointers in an address space.
const irv_layout_rule *irv_layout_pointer(const irv_layout *layout, uint32_t address_space);

// Sizes of a sized type, for vscale 1: its bits; the bytes that a store writes; and the bytes from
// one array element to the next. They stop at UINT64_MAX rather than wrap.
uint64_t irv_layout_bits(const irv_layout *layout, const irv_type *type);
uint64_t irv_layout_store_size(const irv_layout *layout, const irv_type *type);
uint64_t irv_layout_alloc_size(const irv_layout *layout, const irv_type *type);

// Alignments of a sized type, in bytes.
uint64_t irv_layout_abi_align(const irv_layout *layout, const irv_type *type);
uint64_t irv_layout_preferred_align(const irv_layout *layout, const irv_type *type);

// Returns the byte offset of field `index` in a sized struct.
uint64_t irv_layout_field_offset(const irv_layout *layout, const irv_type *type, size_t index);
