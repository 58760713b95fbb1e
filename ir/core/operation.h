// An operation is all that an instruction or a constant expression holds besides its type and
// operands. Its pointers are interned, so it is copied by assignment.
#pragma once

#include "ir/core/opcode.h"
#include "ir/core/value.h"

// An alignment: 0 if none is given, else one more than the logarithm of its bytes.
typedef uint8_t irv_align;

// Returns the alignment of `bytes`, a power of two or 0 for none.
static inline irv_align irv_align_of_bytes(uint64_t bytes) {
  return bytes ? (irv_align)(__builtin_ctzll(bytes) + 1) : 0;
}

// Returns the bytes of an alignment, or 0 for none.
static inline uint64_t irv_align_bytes(irv_align align) {
  return align ? UINT64_C(1) << (align - 1) : 0;
}

typedef enum IRV_PACKED irv_tail {
  IRV_TAIL_NONE,
  IRV_TAIL_MAY,  // tail
  IRV_TAIL_MUST, // musttail
  IRV_TAIL_NEVER // notail
} irv_tail;

// An interned list of numbers.
typedef struct irv_indices {
  uint32_t count;
  uint64_t items[];
} irv_indices;

typedef struct irv_bundle {
  const irv_symbol *tag;
  uint32_t num_operands;
} irv_bundle;

// An interned list of a call's operand bundles. Their operands follow the arguments, in order.
typedef struct irv_bundles {
  uint32_t count;
  uint32_t num_operands; // of all together
  irv_bundle items[];
} irv_bundles;

// A synchronisation scope, numbered by its context.
typedef uint8_t irv_sync_scope;
enum { IRV_SCOPE_SYSTEM, IRV_SCOPE_SINGLE_THREAD };

// Fields that an opcode does not use are zero.
struct irv_operation {
  irv_opcode code;
  irv_predicate predicate;       // icmp, fcmp
  irv_align align;               // alloca, load, store, cmpxchg, atomicrmw: never 0
  irv_ordering ordering;         // load, store, fence, atomicrmw; cmpxchg on success
  irv_ordering failure_ordering; // cmpxchg
  irv_sync_scope scope;          // with an ordering
  irv_rmw rmw;                   // atomicrmw
  irv_tail tail;                 // call
  irv_flags flags;
  uint16_t calling_convention; // calls: LLVM's number; 0 is C
  bool has_unwind;             // catchswitch
  const irv_type *type;       // alloca: what it holds; GEP: the source element; calls: the callee's
  const irv_attr_list *attrs; // calls; NULL if none
  const irv_bundles *bundles; // calls; NULL if none
  // extractvalue, insertvalue: the path. A constant GEP: the two bounds of `inrange`, as signed
  // numbers, or NULL.
  const irv_indices *indices;
};

// Returns the operation of an instruction or constant expression, else NULL.
const irv_operation *irv_operation_of(const irv_value *value);

// Says whether two operations are equal in every field.
bool irv_operation_equal(const irv_operation *a, const irv_operation *b);

// Returns a hash, for this run only, that equal operations share.
uint64_t irv_operation_hash(const irv_operation *operation);

// Returns the type of the result, where the operation and operands fix it. Returns NULL where they
// do not (casts, load, phi, va_arg, landingpad, alloca, bitextract), or where an index leads
// nowhere. It does not check the operands otherwise.
const irv_type *irv_operation_result_type(irv_context *context, const irv_operation *operation,
                                          irv_value *const *operands, size_t count);

// Returns the type that a GEP's index steps into from `type`, or NULL if it cannot. This is for
// every index but the first, which steps over whole source elements.
const irv_type *irv_gep_step(const irv_type *type, const irv_value *index);

// Returns the type at the end of an extractvalue path, or NULL if the path leaves the aggregate.
const irv_type *irv_indexed_type(const irv_type *aggregate, const irv_indices *path);

// Says whether `opcode` can cast a value of type `from` to type `to`.
bool irv_cast_is_valid(irv_opcode opcode, const irv_type *from, const irv_type *to);

// Each returns the interned list with these items. No bundles give NULL.
const irv_indices *irv_indices_get(irv_context *context, const uint64_t *items, size_t count);
const irv_bundles *irv_bundles_get(irv_context *context, const irv_bundle *items, size_t count);

// Finds or adds the scope called `name`. Returns false if the context already has 256.
bool irv_sync_scope_get(irv_context *context, const irv_symbol *name, irv_sync_scope *scope);

// Returns a scope's name: "" for the system, "singlethread", or a target's own.
const irv_symbol *irv_sync_scope_name(const irv_context *context, irv_sync_scope scope);
