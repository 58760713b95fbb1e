// The intrinsics that irvet knows: their names, signatures and effects.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/intrinsic_table.h"
#include "ir/support/buffer.h"

typedef enum irv_intrinsic {
  IRV_NOT_INTRINSIC,
  IRV_UNKNOWN_INTRINSIC, // any other name that starts with "llvm."
#define X(name, ...) IRV_INTRINSIC_##name,
  IRV_INTRINSIC_TABLE(X)
#undef X
      IRV_NUM_INTRINSICS
} irv_intrinsic;

typedef enum irv_intrinsic_trait {
  IRV_INTRINSIC_SPECULATABLE = 1 << 0,
  IRV_INTRINSIC_COMMUTATIVE = 1 << 1, // in its first two arguments
  IRV_INTRINSIC_MAY_THROW = 1 << 2,
  IRV_INTRINSIC_MAY_NOT_RETURN = 1 << 3,
  IRV_INTRINSIC_NEVER_RETURNS = 1 << 4,
  IRV_INTRINSIC_PASSES_ON = 1 << 5, // it gives its first argument, and does nothing else
  IRV_INTRINSIC_IDLE = 1 << 6,      // it does nothing that a program can tell
} irv_intrinsic_trait;

enum { IRV_MAX_OVERLOADS = 4 };

typedef struct irv_intrinsic_info {
  const char *name;      // without "llvm." and without type suffixes
  const char *overloads; // see intrinsic_table.h
  const char *signature;
  irv_memory_effects effects;
  unsigned traits; // a set of irv_intrinsic_trait
  unsigned since;  // the first release, from 14 on, that has it with this signature
} irv_intrinsic_info;

extern const irv_intrinsic_info irv_intrinsics[IRV_NUM_INTRINSICS];

// Says whether an intrinsic may run code of the program, as through a runtime.
static inline bool irv_intrinsic_may_call_back(irv_intrinsic intrinsic) {
  return intrinsic == IRV_UNKNOWN_INTRINSIC ||
         (intrinsic >= IRV_INTRINSIC_EXPERIMENTAL_GUARD &&
          intrinsic <= IRV_INTRINSIC_OBJC_RELEASE &&
          irv_intrinsics[intrinsic].effects == IRV_EFFECTS_ANY);
}

// Returns the intrinsic that a function's name stands for. `name` may be NULL.
irv_intrinsic irv_intrinsic_of_name(const irv_symbol *name);

// Returns a known intrinsic's function type, given one type for each of its overloads.
const irv_type *irv_intrinsic_type(irv_context *context, irv_intrinsic intrinsic,
                                   const irv_type *const *overloads);

// Says whether `type` is a signature of a known intrinsic, and if so stores its overloads.
bool irv_intrinsic_match(irv_intrinsic intrinsic, const irv_type *type,
                         const irv_type *overloads[IRV_MAX_OVERLOADS]);

// Says whether parameter `index` of a known intrinsic must be a constant number.
bool irv_intrinsic_wants_immediate(irv_intrinsic intrinsic, size_t index);

// Appends a known intrinsic's whole name, as "llvm.ctpop.i32".
void irv_intrinsic_name(irv_buffer *out, irv_intrinsic intrinsic, const irv_type *const *overloads);

// Returns a module's declaration of a known intrinsic, adding it if need be. It carries no
// attributes: LLVM adds them when it reads it, and call.h answers from the table.
irv_function *irv_intrinsic_declare(irv_module *module, irv_intrinsic intrinsic,
                                    const irv_type *const *overloads);
