// A formula in Z3's theory of bit-vectors.
#include "oracle/smt/z3.h"

typedef Z3_ast z3_binary(Z3_context context, Z3_ast a, Z3_ast b);

static Z3_ast bit(irv_z3 *s, bool value) {
  return irv_z3_hold(s, Z3_mk_unsigned_int(s->z3, value, Z3_mk_bv_sort(s->z3, 1)));
}

static Z3_ast as_vector(irv_z3 *s, uint64_t node) {
  const irv_z3_node e = s->nodes.items[node];
  return e.head.width > 1 ? e.ast
                          : irv_z3_hold(s, Z3_mk_ite(s->z3, e.ast, bit(s, true), bit(s, false)));
}

static Z3_ast make_constant(irv_z3 *s, uint32_t width, const uint64_t *words) {
  if (width == 1) return words[0] ? Z3_mk_true(s->z3) : Z3_mk_false(s->z3);
  if (width <= 64) return Z3_mk_unsigned_int64(s->z3, words[0], Z3_mk_bv_sort(s->z3, width));
  mpz_t view;
  char *digits = mpz_get_str(NULL, 10, mpz_roinit_n(view, words, (width + 63) / 64));
  Z3_ast number = Z3_mk_numeral(s->z3, digits, Z3_mk_bv_sort(s->z3, width));
  free(digits);
  return number;
}

static Z3_ast both(Z3_context context, Z3_ast a, Z3_ast b) {
  return Z3_mk_and(context, 2, (Z3_ast[]){a, b});
}

// Returns the result as a bit-vector, unless it is a comparison.
static Z3_ast make_arithmetic(irv_z3 *s, const irv_wire_node *node, const uint64_t *args) {
  static z3_binary *const binary[IRV_TERM_FADD] = {
      [IRV_TERM_AND] = Z3_mk_bvand,   [IRV_TERM_XOR] = Z3_mk_bvxor,
      [IRV_TERM_ADD] = Z3_mk_bvadd,   [IRV_TERM_MUL] = Z3_mk_bvmul,
      [IRV_TERM_UDIV] = Z3_mk_bvudiv, [IRV_TERM_UREM] = Z3_mk_bvurem,
      [IRV_TERM_SDIV] = Z3_mk_bvsdiv, [IRV_TERM_SREM] = Z3_mk_bvsrem,
      [IRV_TERM_SHL] = Z3_mk_bvshl,   [IRV_TERM_LSHR] = Z3_mk_bvlshr,
      [IRV_TERM_ASHR] = Z3_mk_bvashr, [IRV_TERM_CONCAT] = Z3_mk_concat,
      [IRV_TERM_EQ] = Z3_mk_eq,       [IRV_TERM_ULT] = Z3_mk_bvult,
      [IRV_TERM_SLT] = Z3_mk_bvslt,
  };
  Z3_ast result = as_vector(s, args[0]);
  switch (node->op) {
  case IRV_TERM_NOT: return irv_z3_hold(s, Z3_mk_bvnot(s->z3, result));
  case IRV_TERM_REPEAT: return irv_z3_hold(s, Z3_mk_sign_ext(s->z3, node->width - 1, result));
  case IRV_TERM_EXTRACT:
    return irv_z3_hold(s, Z3_mk_extract(s->z3, node->param + node->width - 1, node->param, result));
  default: break;
  }
  assert(node->op < IRV_TERM_FADD && binary[node->op]);
  for (size_t i = 1; i < node->words; i++)
    result = irv_z3_hold(s, binary[node->op](s->z3, result, as_vector(s, args[i])));
  return result;
}

Z3_ast irv_z3_logic(irv_z3 *s, const irv_z3_node *node) {
  const irv_z3_node *known = s->nodes.items;
  const uint64_t *args = node->words;
  const uint32_t op = node->head.op;
  if (op == IRV_TERM_NOT) return Z3_mk_not(s->z3, known[args[0]].ast);
  if (op == IRV_TERM_ITE)
    return Z3_mk_ite(s->z3, known[args[0]].ast, known[args[1]].ast, known[args[2]].ast);
  if (op != IRV_TERM_AND && op != IRV_TERM_XOR) return NULL;
  Z3_ast result = known[args[0]].ast;
  for (size_t i = 1; i < node->head.words; i++)
    result =
        irv_z3_hold(s, (op == IRV_TERM_AND ? both : Z3_mk_xor)(s->z3, result, known[args[i]].ast));
  return result;
}

static Z3_ast make_node(irv_z3 *s, size_t index) {
  const irv_wire_node *node = &s->nodes.items[index].head;
  const uint64_t *args = s->nodes.items[index].words;
  const irv_z3_node *known = s->nodes.items;
  const bool boolean = node->width == 1;
  if (node->op == IRV_TERM_CONST) return make_constant(s, node->width, args);
  if (node->op == IRV_TERM_VAR)
    return Z3_mk_const(s->z3, Z3_mk_int_symbol(s->z3, (int)index),
                       boolean ? Z3_mk_bool_sort(s->z3) : Z3_mk_bv_sort(s->z3, node->width));
  if (node->op == IRV_TERM_ITE)
    return Z3_mk_ite(s->z3, known[args[0]].ast, known[args[1]].ast, known[args[2]].ast);
  Z3_ast logic = boolean ? irv_z3_logic(s, &known[index]) : NULL;
  if (logic) return logic;
  Z3_ast result = make_arithmetic(s, node, args);
  return boolean && node->op < IRV_TERM_EQ ? Z3_mk_eq(s->z3, result, bit(s, true)) : result;
}

void irv_z3_assert_bits(irv_z3 *s, Z3_solver solver) {
  for (size_t i = 0; i < s->nodes.count; i++)
    s->nodes.items[i].ast = irv_z3_hold(s, make_node(s, i));
  Z3_solver_assert(s->z3, solver, IRV_LAST(s->nodes).ast);
}
