// Questions about constants. Each test is false for a value that is no constant, and one about a
// number holds for a vector if it holds for every lane.
#pragma once

#include "ir/core/constant.h"

// Is it one integer or floating-point number? A vector is not.
static inline bool irv_const_is_number(const irv_value *value) {
  return value->kind == IRV_VALUE_INT || value->kind == IRV_VALUE_FLOAT;
}

// Is it what irv_const_null() gives? -0.0 is not.
bool irv_const_is_null(const irv_value *value);

// Is it null, or a floating-point zero of either sign?
bool irv_const_is_zero(const irv_value *value);

// Is it the x for which `x - y` is `-y`: -0.0 in floating point, else null?
bool irv_const_is_negative_zero(const irv_value *value);

// Tests of the bits of an integer or floating-point number, as in LLVM: 1.0 is not "one".
bool irv_const_is_one(const irv_value *value);
bool irv_const_is_all_ones(const irv_value *value);
bool irv_const_is_min_signed(const irv_value *value);

// Is it known to differ from the minimum signed value in every lane? An undef lane is not.
bool irv_const_is_not_min_signed(const irv_value *value);

// Could evaluating it be undefined behaviour? Only a division in an expression can.
bool irv_const_can_trap(const irv_value *value);

// Is it built on a thread-local global, or on a dllimport one?
bool irv_const_is_thread_dependent(const irv_value *value);
bool irv_const_is_dllimport_dependent(const irv_value *value);

// Is it used by anything but dead constants?
bool irv_const_is_used(const irv_value *value);

typedef enum irv_relocation {
  IRV_RELOCATION_NONE,
  IRV_RELOCATION_LOCAL,  // the static linker resolves it
  IRV_RELOCATION_GLOBAL, // the dynamic linker may have to
} irv_relocation;

// Returns the worst relocation that an initialiser with this constant needs.
irv_relocation irv_const_relocation(const irv_value *constant);

// Returns element `index` of a constant array, struct or vector, whatever its form. Returns NULL if
// the index is out of range or the element is not known, as in an expression.
irv_value *irv_const_element(const irv_value *value, uint64_t index);

// As irv_const_element(), where the index is an integer constant; else NULL.
irv_value *irv_const_element_at(const irv_value *value, const irv_value *index);

// Returns the element in every lane of a constant vector, or NULL. With `allow_poison`, poison
// lanes are passed over.
irv_value *irv_const_splat_value(const irv_value *value, bool allow_poison);

// Returns the integer constant that a value is, or is a splat of; else NULL.
irv_value *irv_const_unique_int(const irv_value *value);

// Returns the pointer under any bitcasts, address-space casts and all-zero GEPs, be they
// instructions or expressions.
irv_value *irv_strip_pointer_casts(const irv_value *value);
