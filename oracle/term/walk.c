#include "oracle/term/walk.h"

#include "oracle/term/graph.h"

typedef struct frame {
  irv_term term;
  uint32_t next; // operand
} frame;

irv_term irv_term_rewrite(irv_term root, irv_map *map, irv_term_rewriter *rewrite, void *context) {
  IRV_VEC(frame) stack = {0};
  irv_term_list args = {0};
  if (!irv_term_map_get(map, root)) IRV_PUSH(stack, (frame){root, 0});
  while (stack.count) {
    const irv_term t = IRV_LAST(stack).term;
    if (IRV_LAST(stack).next < t->count) {
      const irv_term arg = t->args[IRV_LAST(stack).next++];
      if (!irv_term_map_get(map, arg)) IRV_PUSH(stack, (frame){arg, 0});
      continue;
    }
    stack.count--;
    t->graph->steps++;
    args.count = 0;
    for (size_t i = 0; i < t->count; i++) IRV_PUSH(args, irv_term_map_get(map, t->args[i]));
    irv_term_map_put(map, t, rewrite(context, t, args.items));
  }
  IRV_VEC_FREE(stack);
  IRV_VEC_FREE(args);
  return irv_term_map_get(map, root);
}

static irv_term append_term(void *list, irv_term t, const irv_term *args) {
  (void)args;
  IRV_PUSH(*(irv_term_list *)list, t);
  return t;
}

static irv_term append_var(void *list, irv_term t, const irv_term *args) {
  return t->op == IRV_TERM_VAR ? append_term(list, t, args) : t;
}

void irv_term_collect(const irv_term *roots, size_t count, irv_term_list *out) {
  irv_map seen = {0};
  for (size_t i = 0; i < count; i++) irv_term_rewrite(roots[i], &seen, append_term, out);
  irv_map_free(&seen);
}

size_t irv_term_size(irv_term root) {
  irv_term_list all = {0};
  irv_term_collect(&root, 1, &all);
  const size_t size = all.count;
  IRV_VEC_FREE(all);
  return size;
}

void irv_term_collect_vars(irv_term root, irv_term_list *out) {
  irv_map seen = {0};
  irv_term_rewrite(root, &seen, append_var, out);
  irv_map_free(&seen);
}

static irv_term rebuild(void *context, irv_term t, const irv_term *args) {
  (void)context;
  return irv_term_rebuild(t, args);
}

irv_term irv_term_substitute(irv_term root, irv_map *map) {
  return irv_term_rewrite(root, map, rebuild, NULL);
}

irv_term irv_term_rebuild(irv_term t, const irv_term *args) {
  for (size_t i = 0; i < t->count; i++)
    if (args[i] != t->args[i]) return irv_term_build(t->op, t->width, t->param, args, t->count);
  return t;
}

static irv_term build_float(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args) {
  const irv_fp_format format = irv_fp_param_format(param);
  const uint32_t detail = irv_fp_param_detail(param);
  switch (op) {
  case IRV_TERM_FADD: return irv_fp_add(format, args[0], args[1]);
  case IRV_TERM_FMUL: return irv_fp_mul(format, args[0], args[1]);
  case IRV_TERM_FDIV: return irv_fp_div(format, args[0], args[1]);
  case IRV_TERM_FREM: return irv_fp_rem(format, args[0], args[1]);
  case IRV_TERM_FMA: return irv_fp_fma(format, args[0], args[1], args[2]);
  case IRV_TERM_FSQRT: return irv_fp_sqrt(format, args[0]);
  case IRV_TERM_FROUND: return irv_fp_round(format, (irv_fp_rounding)detail, args[0]);
  case IRV_TERM_FCONVERT: return irv_fp_convert((irv_fp_format)detail, format, args[0]);
  case IRV_TERM_FROM_SIGNED:
  case IRV_TERM_FROM_UNSIGNED: return irv_fp_from_int(format, args[0], op == IRV_TERM_FROM_SIGNED);
  default: return irv_fp_to_int(format, args[0], width, op == IRV_TERM_TO_SIGNED);
  }
}

irv_term irv_term_build(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                        size_t count) {
  static irv_term_binary *const binary[IRV_TERM_FADD] = {
      [IRV_TERM_AND] = irv_bv_and,   [IRV_TERM_XOR] = irv_bv_xor,   [IRV_TERM_ADD] = irv_bv_add,
      [IRV_TERM_MUL] = irv_bv_mul,   [IRV_TERM_UDIV] = irv_bv_udiv, [IRV_TERM_UREM] = irv_bv_urem,
      [IRV_TERM_SDIV] = irv_bv_sdiv, [IRV_TERM_SREM] = irv_bv_srem, [IRV_TERM_SHL] = irv_bv_shl,
      [IRV_TERM_LSHR] = irv_bv_lshr, [IRV_TERM_ASHR] = irv_bv_ashr, [IRV_TERM_EQ] = irv_bv_eq,
      [IRV_TERM_ULT] = irv_bv_ult,   [IRV_TERM_SLT] = irv_bv_slt,
  };
  bool constant = true;
  for (size_t i = 0; i < count; i++) constant &= irv_term_is_const(args[i]);
  if (constant || op == IRV_TERM_APPLY) return irv_term_make(op, width, param, args, count);
  if (op >= IRV_TERM_FADD) return build_float(op, width, param, args);
  switch (op) {
  case IRV_TERM_NOT: return irv_bv_not(args[0]);
  case IRV_TERM_CONCAT: return irv_bv_join(args, count);
  case IRV_TERM_EXTRACT: return irv_bv_extract(args[0], param, width);
  case IRV_TERM_REPEAT: return irv_bv_repeat(args[0], width);
  case IRV_TERM_ITE: return irv_bv_ite(args[0], args[1], args[2]);
  case IRV_TERM_UMUL_OVERFLOWS:
  case IRV_TERM_SMUL_OVERFLOWS:
    return irv_bv_mul_overflows(args[0], args[1], op == IRV_TERM_SMUL_OVERFLOWS);
  default: break;
  }
  irv_term result = args[0];
  for (size_t i = 1; i < count; i++) result = binary[op](result, args[i]);
  return result;
}

static void print_operand(irv_buffer *out, irv_term t) {
  if (!irv_term_is_const(t)) {
    irv_buffer_printf(out, " %c%u", t->op == IRV_TERM_VAR ? 'v' : 't', t->id);
    return;
  }
  mpz_t view;
  char *digits = mpz_get_str(NULL, 16, irv_term_mpz(t, view));
  irv_buffer_printf(out, " 0x%s:%u", digits, t->width);
  free(digits);
}

void irv_term_print(irv_buffer *out, irv_term t) {
  static const char *const names[] = {"const",
                                      "var",
                                      "apply",
                                      "not",
                                      "and",
                                      "xor",
                                      "add",
                                      "mul",
                                      "udiv",
                                      "urem",
                                      "sdiv",
                                      "srem",
                                      "shl",
                                      "lshr",
                                      "ashr",
                                      "concat",
                                      "extract",
                                      "repeat",
                                      "ite",
                                      "eq",
                                      "ult",
                                      "slt",
                                      "umul_overflows",
                                      "smul_overflows",
                                      "fadd",
                                      "fmul",
                                      "fdiv",
                                      "frem",
                                      "fma",
                                      "fsqrt",
                                      "fround",
                                      "fconvert",
                                      "from_signed",
                                      "from_unsigned",
                                      "to_signed",
                                      "to_unsigned"};
  static_assert(IRV_COUNT_OF(names) == IRV_TERM_TO_UNSIGNED + 1, "a name for each operation");
  irv_term_list all = {0};
  irv_term_collect(&t, 1, &all);
  for (size_t i = 0; i < all.count; i++) {
    const irv_term node = all.items[i];
    if (irv_term_is_const(node) && node != t) continue;
    print_operand(out, node);
    irv_buffer_printf(out, " = i%u %s", node->width, names[node->op]);
    if (node->param && node->op != IRV_TERM_VAR) irv_buffer_printf(out, "[%u]", node->param);
    for (size_t k = 0; k < node->count; k++) print_operand(out, node->args[k]);
    irv_buffer_putc(out, '\n');
  }
  IRV_VEC_FREE(all);
}
