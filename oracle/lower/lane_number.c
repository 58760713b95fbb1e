#include "oracle/lower/lane_number.h"

#include "ir/core/call.h"
#include "ir/core/constant.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct reader {
  irv_lane_scope *scope;
  const char *at;
} reader;

static bool accept(reader *r, const char *token) {
  r->at += strspn(r->at, " ");
  if (strncmp(r->at, token, strlen(token)) != 0) return false;
  r->at += strlen(token);
  return true;
}

// Returns the type of the first argument that is a vector, or else the result's.
static const irv_type *first_vector(const irv_inst *call, bool skips_masks) {
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++) {
    const irv_type *type = irv_inst_operand(call, i)->type;
    if (irv_type_is_vector(type) && !(skips_masks && irv_type_is_bool(type->element))) return type;
  }
  return call->value.type;
}

static int64_t lanes_of(const irv_type *type) {
  return irv_type_is_vector(type) ? (int64_t)type->count : 1;
}

static int64_t named(reader *r) {
  irv_lane_scope *scope = r->scope;
  const irv_inst *call = scope->call;
  const irv_type *result = call->value.type;
  if (accept(r, "vscale")) return scope->unit.vscale;
  if (accept(r, "splits_tail")) return scope->unit.splits_tail;
  const char name = *r->at++;
  switch (name) {
  case 'i': scope->used_lane = true; return scope->lane;
  case 'j': return scope->iteration;
  case 'n': return lanes_of(irv_type_is_vector(result) ? result : first_vector(call, false));
  case 'm': return lanes_of(first_vector(call, false));
  case 'o': return irv_call_num_arguments(call) > 1 ? lanes_of(irv_inst_operand(call, 1)->type) : 0;
  case 'w': return irv_type_scalar(result)->bits;
  case 'v': return irv_type_scalar(first_vector(call, true))->bits;
  case 'k': return 128 / IRV_MAX(irv_type_scalar(first_vector(call, true))->bits, 1);
  default: break;
  }
  int64_t number = 0;
  const uint32_t index = (uint32_t)(name - 'a');
  scope->failed |= index >= irv_call_num_arguments(call) ||
                   !irv_const_to_int(irv_inst_operand(call, index), &number);
  return number;
}

static int64_t conditional(reader *r);

static int64_t primary(reader *r) {
  if (accept(r, "-")) return (int64_t)(0 - (uint64_t)primary(r));
  if (accept(r, "(")) {
    const int64_t number = conditional(r);
    r->scope->failed |= !accept(r, ")");
    return number;
  }
  if (!isdigit((unsigned char)*r->at)) return named(r);
  char *end;
  const int64_t number = strtoll(r->at, &end, 0);
  r->at = end;
  return number;
}

// Where one spelling starts another, the longer comes first.
static const struct {
  const char *spelling;
  char code;
  int precedence;
} operators[] = {{"<<", 'l', 6}, {">>", 'r', 6}, {"<=", 'L', 5}, {"==", '=', 4}, {"<", '<', 5},
                 {"*", '*', 8},  {"/", '/', 8},  {"%", '%', 8},  {"+", '+', 7},  {"-", '-', 7},
                 {"&", '&', 3},  {"^", '^', 2},  {"|", '|', 1}};

// Nothing traps, since both arms of a conditional are evaluated.
static int64_t apply(char code, int64_t x, int64_t y) {
  switch (code) {
  case 'l': return (int64_t)((uint64_t)x << (y & 63));
  case 'r': return x >> (y & 63);
  case 'L': return x <= y;
  case '=': return x == y;
  case '<': return x < y;
  case '*': return (int64_t)((uint64_t)x * (uint64_t)y);
  case '/': return y > 0 ? x / y : 0;
  case '%': return y > 0 ? x % y : 0;
  case '+': return (int64_t)((uint64_t)x + (uint64_t)y);
  case '-': return (int64_t)((uint64_t)x - (uint64_t)y);
  case '&': return x & y;
  case '^': return x ^ y;
  default: return x | y;
  }
}

static int64_t binary(reader *r, int least_precedence) {
  for (int64_t left = primary(r);;) {
    const char *before = r->at;
    size_t i = 0;
    while (i < IRV_COUNT_OF(operators) && !accept(r, operators[i].spelling)) i++;
    if (i == IRV_COUNT_OF(operators) || operators[i].precedence < least_precedence) {
      r->at = before;
      return left;
    }
    left = apply(operators[i].code, left, binary(r, operators[i].precedence + 1));
  }
}

static int64_t conditional(reader *r) {
  const int64_t condition = binary(r, 0);
  if (!accept(r, "?")) return condition;
  const int64_t if_true = conditional(r);
  r->scope->failed |= !accept(r, ":");
  const int64_t if_false = conditional(r);
  return condition ? if_true : if_false;
}

int64_t irv_lane_number(irv_lane_scope *scope, const char *text) {
  reader r = {scope, text};
  if (!accept(&r, "[")) return primary(&r);
  const int64_t number = conditional(&r);
  scope->failed |= !accept(&r, "]");
  return number;
}
