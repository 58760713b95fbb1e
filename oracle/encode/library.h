// What the models of C library functions share.
#pragma once

#include "oracle/encode/problem.h"
#include "oracle/model/library.h"

typedef struct library_call {
  irv_side *side;
  const irv_step *step;
  const irv_library_function *row;
  irv_sym in[3];
} library_call;

static inline irv_term defined_size(const library_call *c, size_t index) {
  return irv_enc_size(c->side, irv_enc_well_defined_scalar(c->side, c->in[index]).bits);
}

static inline irv_sym null_result(const library_call *c) {
  irv_sym null = irv_enc_blank(c->side, c->step->type).at[0];
  null.poison = c->side->no;
  return null;
}

static inline irv_sym number_result(const library_call *c, irv_term bits, irv_term poison) {
  return (irv_sym){c->step->type, irv_bv_resize(bits, c->step->type->bits, false), poison};
}

// The functions that walk along strings. Each returns the result, and has a bound as its last
// argument if the call has one more than it needs.
irv_sym irv_enc_strlen(const library_call *c);

// strcpy, stpcpy and strcat.
irv_sym irv_enc_strcpy(const library_call *c);

// memcmp, strcmp and bcmp.
irv_sym irv_enc_compare_bytes(const library_call *c);

// strchr or, with a bound, memchr; and their reverses.
irv_sym irv_enc_search(const library_call *c);

// Says whether the encoder models a call of an allocator.
bool irv_enc_knows_allocator(const irv_library_function *row, const irv_inst *call);

// Returns the result of such a call, if it has one.
irv_sym irv_enc_allocator(const library_call *c);
