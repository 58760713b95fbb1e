// Attributes. Sets and lists are interned and immutable, and NULL is the empty one. They hold
// LLVM 22's forms: `readonly` on a function is memory(read), and `nocapture` is captures(none).
#pragma once

#include "ir/core/fwd.h"

// What follows an attribute's name, and so which fields of irv_attr it uses.
typedef enum irv_attr_form {
  IRV_ATTR_FORM_PLAIN,
  IRV_ATTR_FORM_NUMBER,   // `number`
  IRV_ATTR_FORM_OPTIONAL, // `number`, which is 0 if it is not given
  IRV_ATTR_FORM_TYPE,     // `type`
  IRV_ATTR_FORM_RANGES,   // `bounds`
  IRV_ATTR_FORM_STRING,   // `key`, `text`
} irv_attr_form;

typedef enum irv_attr_place {
  IRV_ON_FUNCTION = 1 << 0,
  IRV_ON_PARAMETER = 1 << 1,
  IRV_ON_RESULT = 1 << 2,
} irv_attr_place;

#include "ir/core/attribute_table.h"

typedef enum irv_attr_kind {
#define X(name, ...) IRV_ATTR_##name,
  IRV_ATTRIBUTE_TABLE(X)
#undef X
} irv_attr_kind;

enum { IRV_NUM_ATTR_KINDS = IRV_ATTR_STRING + 1 };

typedef struct irv_attr_info {
  const char *name;
  irv_attr_form form;
  unsigned places; // a set of irv_attr_place
  unsigned since;  // the first release, from 14 on, that reads it
} irv_attr_info;

extern const irv_attr_info irv_attr_kinds[IRV_NUM_ATTR_KINDS];

// Fields that the kind does not use are zero.
typedef struct irv_attr {
  irv_attr_kind kind;
  uint32_t num_bounds;
  // align, alignstack, dereferenceable...: bytes. memory: irv_memory_effects. captures: two sets of
  // irv_capture, bits 0 to 3 for other ways and 4 to 7 for the return value. nofpclass: a set of
  // irv_fp_class. allockind: a set of irv_alloc_kind. uwtable: 1 sync, 2 async. allocsize and
  // vscale_range: the first argument in the high half, the second in the low half, where
  // allocsize has UINT32_MAX for none. denormal_fpenv: four irv_denormal_mode of two bits, for
  // outputs, inputs, outputs of `float` and inputs of `float`. zeroext and signext: bits.
  uint64_t number;
  const irv_type *type;
  irv_value *const *bounds; // integer constants: the low and high end of each half-open range
  const irv_symbol *key;
  const irv_symbol *text; // NULL if the key has no value
} irv_attr;

// Says whether it is a keyword of a later release, which irvet does not know. Such a one is held
// as a string attribute with the number 1, and any arguments, in their parentheses, as its text.
static inline bool irv_attr_is_unfamiliar(const irv_attr *attr) {
  return attr->kind == IRV_ATTR_STRING && attr->number;
}

// Sorted by kind, then string attributes by key.
struct irv_attr_set {
  uint64_t present[(IRV_NUM_ATTR_KINDS + 63) / 64]; // a bit for each kind
  uint32_t count;
  irv_attr items[];
};

// The attributes of a function or a call.
struct irv_attr_list {
  const irv_attr_set *function;
  const irv_attr_set *result;
  uint32_t num_parameters; // up to the last one that has any
  const irv_attr_set *parameters[];
};

// Returns the set of these attributes. Of two with one kind or key, the later counts.
const irv_attr_set *irv_attr_set_get(irv_context *context, const irv_attr *items, size_t count);

// Each returns the set with one change.
const irv_attr_set *irv_attr_set_add(irv_context *context, const irv_attr_set *set, irv_attr attr);
const irv_attr_set *irv_attr_set_remove(irv_context *context, const irv_attr_set *set,
                                        irv_attr_kind kind);

// Says whether a set has an attribute of this kind.
static inline bool irv_attr_has(const irv_attr_set *set, irv_attr_kind kind) {
  return set && (set->present[kind / 64] >> (kind % 64) & 1);
}

// Each returns the attribute of that kind or key, or NULL.
const irv_attr *irv_attr_find(const irv_attr_set *set, irv_attr_kind kind);
const irv_attr *irv_attr_find_string(const irv_attr_set *set, const char *key);

// Returns the number of the attribute of this kind, or 0 if there is none.
uint64_t irv_attr_number(const irv_attr_set *set, irv_attr_kind kind);

// Says whether two attributes are equal.
bool irv_attr_equal(const irv_attr *a, const irv_attr *b);

// Returns the list of these sets.
const irv_attr_list *irv_attr_list_get(irv_context *context, const irv_attr_set *function,
                                       const irv_attr_set *result,
                                       const irv_attr_set *const *parameters, size_t count);

// Each returns one set of a list.
static inline const irv_attr_set *irv_attrs_of_function(const irv_attr_list *list) {
  return list ? list->function : NULL;
}
static inline const irv_attr_set *irv_attrs_of_result(const irv_attr_list *list) {
  return list ? list->result : NULL;
}
static inline const irv_attr_set *irv_attrs_of_parameter(const irv_attr_list *list, size_t index) {
  return list && index < list->num_parameters ? list->parameters[index] : NULL;
}

// Returns the list with `set` at `place`; for a parameter, at number `index`.
const irv_attr_list *irv_attr_list_with(irv_context *context, const irv_attr_list *list,
                                        irv_attr_place place, size_t index,
                                        const irv_attr_set *set);

typedef enum irv_access {
  IRV_ACCESS_NONE,
  IRV_ACCESS_READ,
  IRV_ACCESS_WRITE,
  IRV_ACCESS_READ_WRITE,
} irv_access;

typedef enum irv_memory_place {
  IRV_MEMORY_ARGUMENT,
  IRV_MEMORY_INACCESSIBLE,
  IRV_MEMORY_ERRNO,
  IRV_MEMORY_OTHER,
  IRV_MEMORY_TARGET0,
  IRV_MEMORY_TARGET1,
} irv_memory_place;

// Two bits, an irv_access, for each irv_memory_place. `&` gives what two claims allow together.
typedef uint32_t irv_memory_effects;

#define IRV_EFFECTS_NONE 0U
#define IRV_EFFECTS_READ 0x555U
#define IRV_EFFECTS_WRITE 0xAAAU
#define IRV_EFFECTS_ANY 0xFFFU
#define IRV_EFFECTS_TARGET 0xF00U
#define IRV_EFFECTS_AT(place, access) ((irv_memory_effects)(access) << (2 * (place)))

// Returns how `effects` may access one place.
static inline irv_access irv_effects_at(irv_memory_effects effects, irv_memory_place place) {
  return (irv_access)(effects >> (2 * place) & 3);
}

// Returns what a function's or call's own attributes allow: anything, without memory(...).
irv_memory_effects irv_attr_effects(const irv_attr_set *set);

// What arithmetic may do with a subnormal number.
typedef enum irv_denormal_mode {
  IRV_DENORMAL_IEEE,          // keep it
  IRV_DENORMAL_PRESERVE_SIGN, // take it for the zero of its sign
  IRV_DENORMAL_POSITIVE_ZERO,
  IRV_DENORMAL_DYNAMIC, // any of these, as the environment has it
} irv_denormal_mode;

// Returns the mode that a function's attributes state for the inputs or the outputs of arithmetic
// on a scalar `type`, as release `llvm` reads them. One that makes no sense counts as dynamic.
irv_denormal_mode irv_attr_denormal_mode(const irv_attr_set *set, const irv_type *type,
                                         bool of_inputs, unsigned llvm);

typedef enum irv_capture {
  IRV_CAPTURE_NONE = 0,
  IRV_CAPTURE_ADDRESS_IS_NULL = 1,
  IRV_CAPTURE_ADDRESS = 3,
  IRV_CAPTURE_READ_PROVENANCE = 4,
  IRV_CAPTURE_PROVENANCE = 12,
  IRV_CAPTURE_ALL = 15,
} irv_capture;

// The bits of nofpclass and llvm.is.fpclass.
typedef enum irv_fp_class {
  IRV_FP_SNAN = 1 << 0,
  IRV_FP_QNAN = 1 << 1,
  IRV_FP_NEG_INF = 1 << 2,
  IRV_FP_NEG_NORMAL = 1 << 3,
  IRV_FP_NEG_SUBNORMAL = 1 << 4,
  IRV_FP_NEG_ZERO = 1 << 5,
  IRV_FP_POS_ZERO = 1 << 6,
  IRV_FP_POS_SUBNORMAL = 1 << 7,
  IRV_FP_POS_NORMAL = 1 << 8,
  IRV_FP_POS_INF = 1 << 9,
  IRV_FP_ALL = (1 << 10) - 1,
} irv_fp_class;

typedef enum irv_alloc_kind {
  IRV_ALLOC_ALLOC = 1 << 0,
  IRV_ALLOC_REALLOC = 1 << 1,
  IRV_ALLOC_FREE = 1 << 2,
  IRV_ALLOC_UNINITIALIZED = 1 << 3,
  IRV_ALLOC_ZEROED = 1 << 4,
  IRV_ALLOC_ALIGNED = 1 << 5,
} irv_alloc_kind;
