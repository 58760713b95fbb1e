// Spellings that the reader and the writer share, beyond those of ir/core's tables.
#pragma once

#include "ir/core/module.h"
#include "ir/core/record.h"

typedef struct irv_ll_spelling {
  const char *name;
  uint32_t number;
  uint8_t since; // the first release that reads it; 0 for all
} irv_ll_spelling;

// Each ends with a NULL name. In a table of bits, a name for several comes before its parts.
extern const irv_ll_spelling irv_ll_conventions[];
extern const irv_ll_spelling irv_ll_visibilities[];
extern const irv_ll_spelling irv_ll_dll_storages[];
extern const irv_ll_spelling irv_ll_thread_local_modes[];
extern const irv_ll_spelling irv_ll_unnamed_addrs[];
extern const irv_ll_spelling irv_ll_sanitizers[];
extern const irv_ll_spelling irv_ll_comdat_kinds[];
extern const irv_ll_spelling irv_ll_tails[];
extern const irv_ll_spelling irv_ll_accesses[];
extern const irv_ll_spelling irv_ll_memory_places[];
extern const irv_ll_spelling irv_ll_denormal_modes[];
extern const irv_ll_spelling irv_ll_captures[];
extern const irv_ll_spelling irv_ll_fp_classes[];
extern const irv_ll_spelling irv_ll_alloc_kinds[];
// The function attributes that memory(...) replaced, each with the effects that it allows.
extern const irv_ll_spelling irv_ll_old_memory_attrs[];

// Each returns the first row with that number or name, or NULL.
const irv_ll_spelling *irv_ll_by_number(const irv_ll_spelling *table, uint64_t number);
const irv_ll_spelling *irv_ll_by_name(const irv_ll_spelling *table, const char *name, size_t size);

// riscv_vls_cc(N) is this convention for N = 32, and the next for each doubling.
enum { IRV_LL_RISCV_VLS_FIRST = 112, IRV_LL_RISCV_VLS_LAST = 123 };

// Returns the last release that reads `opcode` in a constant expression; 0 if none does.
unsigned irv_ll_expression_until(irv_opcode opcode);

// Returns a record's fields in the order in which they are written. The location is the last.
const irv_record_field *irv_ll_record_fields(irv_record_kind kind);

// Says whether linkage or visibility makes a global dso_local, which then goes unsaid.
bool irv_ll_implies_dso_local(const irv_global_properties *props);

// Computes the bounds that `inrange` on operand `index` of a constant GEP stood for before
// LLVM 19. Returns false if the indices are not all plain numbers.
bool irv_ll_inrange_of_index(const irv_layout *layout, const irv_type *source,
                             irv_value *const *operands, size_t count, size_t index,
                             uint64_t bounds[2]);

// Returns where the last `count` constraints before the clobbers start in inline assembly, or NULL
// if there are fewer. That is where a callbr has those of its labels.
const char *irv_ll_label_constraints(const irv_symbol *constraints, size_t count);

typedef enum irv_ll_char_class {
  IRV_LL_DIGIT = 1 << 0,
  IRV_LL_WORD = 1 << 1,      // in a keyword: letters, digits and _
  IRV_LL_NAME = 1 << 2,      // in a bare name: those, and - $ .
  IRV_LL_NON_ASCII = 1 << 3, // past ASCII: read in a bare name, but written in quotes
} irv_ll_char_class;

// A set of irv_ll_char_class for each byte.
extern const uint8_t irv_ll_chars[256];

// Says whether a byte is in any of `classes`.
static inline bool irv_ll_char_is(char c, unsigned classes) {
  return irv_ll_chars[(unsigned char)c] & classes;
}

// Returns the first release that reads the argument of an attribute of IRV_ATTR_FORM_OPTIONAL.
static inline unsigned irv_ll_argument_since(irv_attr_kind kind) {
  return kind == IRV_ATTR_DEAD_ON_RETURN ? IRV_SINCE_SIZED_DEAD_ON_RETURN
                                         : IRV_SINCE_EXTENSION_WIDTH;
}
