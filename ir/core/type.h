// Types. They are uniqued, immutable and live as long as their context, so `==` compares them.
#pragma once

#include "ir/core/context.h"

// Types without parameters: name, spelling, bits.
#define IRV_SIMPLE_TYPES(X) \
  X(VOID, "void", 0) \
  X(LABEL, "label", 0) \
  X(METADATA, "metadata", 0) \
  X(TOKEN, "token", 0) \
  X(X86_AMX, "x86_amx", 8192) \
  X(HALF, "half", 16) \
  X(BFLOAT, "bfloat", 16) \
  X(FLOAT, "float", 32) \
  X(DOUBLE, "double", 64) \
  X(X86_FP80, "x86_fp80", 80) \
  X(FP128, "fp128", 128) \
  X(PPC_FP128, "ppc_fp128", 128)

typedef enum irv_type_kind {
#define X(name, spelling, bits) IRV_TYPE_##name,
  IRV_SIMPLE_TYPES(X)
#undef X
      IRV_TYPE_INT,
  IRV_TYPE_BYTE, // raw memory in a register; its constants are IRV_VALUE_INT
  IRV_TYPE_POINTER,
  IRV_TYPE_VECTOR,
  IRV_TYPE_ARRAY,
  IRV_TYPE_STRUCT,
  IRV_TYPE_FUNCTION,
  IRV_TYPE_TARGET,
} irv_type_kind;

enum { IRV_MAX_INT_BITS = 1 << 23 };

struct irv_type {
  irv_context *context;
  irv_type_kind kind;
  uint32_t bits;                  // integer, byte, floating point
  uint32_t address_space;         // pointer
  uint32_t num_members;           // the length of `members`
  uint64_t count;                 // vector or array: elements; struct: fields; target: `numbers`
  const irv_type *element;        // vector or array: the element; function: the result
  const irv_type *const *members; // struct: fields; function: parameters; target: type parameters
  const uint32_t *numbers;        // target: integer parameters
  const irv_symbol *name;         // identified struct, target
  bool scalable;                  // vector: `count` is multiplied by vscale
  bool packed;                    // struct
  bool opaque;                    // identified struct without a body
  bool numbered;                  // identified struct whose name is its number, as in %0
  bool variadic;                  // function
  bool sized;                     // derived: it has a size in memory, perhaps a scalable one
  bool has_scalable;              // derived: it is, or holds, a scalable vector
  uint32_t depth;                 // derived: how deeply types nest in it
};

// Returns the type that `shape` describes. Its context and derived fields are ignored; fields that
// its kind does not use must be zero. An identified struct is uniqued by name and body together, so
// two modules in a context share `%T` if they define it alike, and no type contains itself.
const irv_type *irv_type_get(irv_context *context, const irv_type *shape);

// Each returns the type of that structure. Validity of the parts is the checker's concern.
const irv_type *irv_type_simple(irv_context *context, irv_type_kind kind);
const irv_type *irv_type_int(irv_context *context, uint32_t bits);
const irv_type *irv_type_byte(irv_context *context, uint32_t bits);
const irv_type *irv_type_pointer(irv_context *context, uint32_t address_space);
const irv_type *irv_type_vector(const irv_type *element, uint64_t count, bool scalable);
const irv_type *irv_type_array(const irv_type *element, uint64_t count);
const irv_type *irv_type_struct(irv_context *context, const irv_type *const *fields, uint32_t count,
                                bool packed);
const irv_type *irv_type_function(const irv_type *result, const irv_type *const *parameters,
                                  uint32_t count, bool variadic);

// Returns the spelling of a kind without parameters, or NULL for any other.
const char *irv_type_kind_spelling(irv_type_kind kind);

// Returns `scalar`, or a vector of it if `shape` is a vector, with as many lanes.
const irv_type *irv_type_with_scalar(const irv_type *shape, const irv_type *scalar);

// Returns the type of element or field `index` of a vector, array or struct, else NULL. Only a
// struct checks the index.
const irv_type *irv_type_member(const irv_type *type, uint64_t index);

// Returns the bits of an integer, a floating-point type or a vector of them (for vscale 1), else 0.
uint64_t irv_type_primitive_bits(const irv_type *type);

// Returns a vector's element type, or any other type itself.
static inline const irv_type *irv_type_scalar(const irv_type *type) {
  return type->kind == IRV_TYPE_VECTOR ? type->element : type;
}

// Tests of a type's kind. The `_like` ones also accept vectors of that kind.
static inline bool irv_type_is_void(const irv_type *type) { return type->kind == IRV_TYPE_VOID; }
static inline bool irv_type_is_int(const irv_type *type) { return type->kind == IRV_TYPE_INT; }
static inline bool irv_type_is_byte(const irv_type *type) { return type->kind == IRV_TYPE_BYTE; }
static inline bool irv_type_is_bool(const irv_type *type) {
  return irv_type_is_int(type) && type->bits == 1;
}
static inline bool irv_type_is_float(const irv_type *type) {
  return type->kind >= IRV_TYPE_HALF && type->kind <= IRV_TYPE_PPC_FP128;
}
// An integer, a byte or a floating-point number: a type whose constants are plain bits.
static inline bool irv_type_is_number(const irv_type *type) {
  return type->kind >= IRV_TYPE_HALF && type->kind <= IRV_TYPE_BYTE;
}
static inline bool irv_type_is_pointer(const irv_type *type) {
  return type->kind == IRV_TYPE_POINTER;
}
static inline bool irv_type_is_vector(const irv_type *type) {
  return type->kind == IRV_TYPE_VECTOR;
}
static inline bool irv_type_is_aggregate(const irv_type *type) {
  return type->kind == IRV_TYPE_ARRAY || type->kind == IRV_TYPE_STRUCT;
}
static inline bool irv_type_is_int_like(const irv_type *type) {
  return irv_type_is_int(irv_type_scalar(type));
}
static inline bool irv_type_is_byte_like(const irv_type *type) {
  return irv_type_is_byte(irv_type_scalar(type));
}
static inline bool irv_type_is_float_like(const irv_type *type) {
  return irv_type_is_float(irv_type_scalar(type));
}
static inline bool irv_type_is_pointer_like(const irv_type *type) {
  return irv_type_is_pointer(irv_type_scalar(type));
}
