#include "oracle/rule_proof/formula.h"

#include "oracle/encode/value.h"

enum { MAX_STEPS = 5000, MAX_COMBINATIONS = 256 };

// The values that an analysis speaks of are those of the source, under any of its choices.
typedef enum role { SOURCE, TARGET, ANALYSIS } role;

typedef struct encoder {
  irv_context *context;
  const irv_rule *rule;
  irv_rule_typing typing;
  irv_rule_formula *formula;
  irv_rule_undef undef;
  unsigned steps;
  bool varies[IRV_RULE_MAX_NODES]; // each use may see another value

  // The side being encoded.
  role role;
  irv_term undefined;
  irv_sym last[IRV_RULE_MAX_NODES];
  size_t picks[IRV_RULE_MAX_NODES]; // for an analysis, which of an input's values it is about
} encoder;

static uint32_t width_of(const encoder *e, irv_rule_ref ref) {
  return irv_rule_width(e->rule, e->typing, ref);
}

static irv_sym scalar(const encoder *e, irv_term bits, bool poison) {
  return (irv_sym){irv_type_int(e->context, bits->width), bits, irv_bv_bool(bits->graph, poison)};
}

static irv_term choice(encoder *e, uint32_t width) {
  const irv_term variable = irv_bv_var(e->formula->graph, width);
  if (e->role == SOURCE) IRV_PUSH(e->formula->choices, variable);
  return variable;
}

// The target is encoded first, so that the source can choose among the values that it saw.
static irv_sym use_input(encoder *e, irv_rule_ref ref) {
  irv_rule_input *input = &e->formula->inputs[ref];
  const bool again = e->role == TARGET && e->last[ref].type;
  if (again && e->undef) IRV_PUSH(input->values, irv_bv_var(e->formula->graph, width_of(e, ref)));
  irv_term bits =
      e->role == ANALYSIS ? input->values.items[e->picks[ref]] : IRV_LAST(input->values);
  for (size_t i = 0;
       e->role == SOURCE && e->undef == IRV_UNDEF_PARTLY && i + 1 < input->values.count; i++)
    bits = irv_bv_ite(choice(e, 1), input->values.items[i], bits);
  if (e->undef == IRV_UNDEF_WHOLLY && e->role != ANALYSIS)
    bits = irv_bv_ite(input->is_undef, e->role == SOURCE ? choice(e, bits->width) : bits,
                      input->values.items[0]);
  irv_sym value = scalar(e, bits, false);
  value.poison = input->poison;
  return value;
}

static irv_sym operate(encoder *e, const irv_rule_node *node, uint32_t width, irv_sym *args,
                       irv_term *undefined) {
  irv_operation op = {node->code, node->predicate, .flags = node->flags};
  const irv_type *type = irv_type_int(e->context, width);
  irv_sym results[2] = {scalar(e, irv_bv_uint(e->formula->graph, width, 0), false)};
  switch (node->code) {
  case IRV_OP_ICMP: return irv_enc_icmp(&op, type, args[0], args[1]);
  case IRV_OP_SELECT:
    results->bits = irv_bv_ite(args[0].bits, args[1].bits, args[2].bits);
    results->poison = irv_bv_ite(args[0].bits, args[1].poison, args[2].poison);
    results->poison = irv_bv_or(args[0].poison, results->poison);
    return *results;
  case IRV_OP_FREEZE:
    return scalar(e, irv_bv_ite(args[0].poison, choice(e, width), args[0].bits), false);
  case IRV_OP_CALL:
    if (node->intrinsic == IRV_INTRINSIC_ABS && node->count == 1)
      args[1] = scalar(e, irv_bv_bool(e->formula->graph, false), false);
    irv_enc_integer_intrinsic(node->intrinsic, args, results);
    results[1].type = type;
    return results[irv_rule_wrapped_opcode(node->intrinsic) != IRV_OP_CALL];
  default:
    if (node->count == 1) args[1] = args[0];
    if (node->any_width && width < args[0].bits->width) op.code = IRV_OP_TRUNC;
    return irv_enc_integer_op(&op, type, args, undefined);
  }
}

// Returns what one use of a node sees.
static irv_sym use(encoder *e, irv_rule_ref ref) {
  const irv_rule_node *node = &e->rule->nodes[ref];
  if (irv_rule_is_constant(node)) return scalar(e, e->formula->constants[ref], false);
  if (e->last[ref].type && e->role == TARGET && node->code != IRV_OP_FREEZE)
    e->formula->reuses_input = true;
  if (e->last[ref].type && (!e->varies[ref] || ++e->steps > MAX_STEPS)) return e->last[ref];
  const uint32_t width = width_of(e, ref);
  irv_sym args[IRV_RULE_MAX_OPERANDS + 1] = {{NULL}};
  for (size_t i = 0; i < node->count; i++) args[i] = use(e, node->args[i]);
  if (node->kind == IRV_RULE_INST)
    e->last[ref] = operate(e, node, width, args, &e->undefined);
  else if (node->kind == IRV_RULE_INPUT)
    e->last[ref] = use_input(e, ref);
  else if (node->kind == IRV_RULE_UNDEF)
    e->last[ref] = scalar(e, choice(e, width), false);
  else
    e->last[ref] = scalar(e, irv_bv_uint(e->formula->graph, width, 0), true);
  return e->last[ref];
}

static void begin_side(encoder *e, role side) {
  e->role = side;
  e->undefined = irv_bv_bool(e->formula->graph, false);
  memset(e->last, 0, e->rule->count * sizeof *e->last);
}

// Returns a side's result. Instructions that do not lead to it still run.
static irv_sym encode_side(encoder *e, role side) {
  begin_side(e, side);
  const irv_sym result = use(e, side == SOURCE ? e->rule->source : e->rule->target);
  const irv_rule_part part = side == SOURCE ? IRV_RULE_SOURCE : IRV_RULE_TARGET;
  for (irv_rule_ref i = e->rule->count; i--;) {
    const irv_rule_node *node = &e->rule->nodes[i];
    if (node->part == part && node->kind == IRV_RULE_INST && !e->last[i].type) use(e, i);
  }
  return result;
}

static irv_term at_most_one_bit(irv_term a) {
  return irv_bv_is_zero(irv_bv_and(a, irv_bv_sub(a, irv_bv_uint(a->graph, a->width, 1))));
}

// Returns a function's exact value, in the width of its operands unless it is a truth.
static irv_term exact(encoder *e, irv_rule_function function, irv_term a, irv_term b) {
  static const irv_opcode checked[] = {IRV_OP_ADD, IRV_OP_SUB, IRV_OP_MUL, IRV_OP_SHL};
  irv_terms *graph = a->graph;
  const irv_term nonzero = irv_bv_not(irv_bv_is_zero(a));
  irv_term result = irv_bv_uint(graph, a->width, 0);
  switch (function) {
  case IRV_RULE_FN_LOG2:
    for (uint32_t i = 1; i < a->width; i++)
      result = irv_bv_ite(irv_bv_extract(a, i, 1), irv_bv_uint(graph, a->width, i), result);
    return result;
  case IRV_RULE_FN_LEADING_ZEROS: return irv_bv_ctlz(a);
  case IRV_RULE_FN_TRAILING_ZEROS: return irv_bv_cttz(a);
  case IRV_RULE_FN_POPULATION: return irv_bv_ctpop(a);
  case IRV_RULE_FN_SIGN_BITS:
    return irv_bv_ctlz(irv_bv_xor(a, irv_bv_sext(irv_bv_sign(a), a->width)));
  case IRV_RULE_FN_KNOWN_ZEROS: return irv_bv_not(a);
  case IRV_RULE_FN_KNOWN_ONES: return a;
  case IRV_RULE_FN_HAS_ONE_USE:
  case IRV_RULE_FN_IS_CONSTANT: return irv_bv_bool(graph, true);
  case IRV_RULE_FN_IS_POWER_OF_TWO: return irv_bv_and(nonzero, at_most_one_bit(a));
  case IRV_RULE_FN_IS_POWER_OF_TWO_OR_ZERO: return at_most_one_bit(a);
  case IRV_RULE_FN_IS_SIGN_BIT: return irv_bv_eq(a, irv_bv_signed_min(graph, a->width));
  case IRV_RULE_FN_IS_SHIFTED_MASK:
    result = irv_bv_add(a, irv_bv_and(a, irv_bv_neg(a)));
    return irv_bv_and(nonzero, irv_bv_is_zero(irv_bv_and(a, result)));
  case IRV_RULE_FN_MASKED_IS_ZERO: return irv_bv_is_zero(irv_bv_and(a, b));
  default: break;
  }
  const unsigned which = (unsigned)function - IRV_RULE_FN_SADD_FITS;
  const irv_operation op = {checked[which / 2], .flags = which % 2 ? IRV_FLAG_NUW : IRV_FLAG_NSW};
  const irv_sym args[] = {scalar(e, a, false), scalar(e, b, false)};
  irv_term undefined = nonzero;
  return irv_bv_not(irv_enc_integer_op(&op, args->type, args, &undefined).poison);
}

static bool is_analysis(const irv_rule *rule, const irv_rule_node *node) {
  if (node->kind != IRV_RULE_FUNCTION || node->function == IRV_RULE_FN_WIDTH) return false;
  return node->function == IRV_RULE_FN_HAS_ONE_USE ||
         !irv_rule_is_constant(&rule->nodes[node->args[0]]) ||
         !irv_rule_is_constant(&rule->nodes[node->args[node->count - 1]]);
}

// An analysis gives a variable, which `claims` keeps for analysis_facts().
static irv_term constant(encoder *e, irv_rule_ref ref, irv_term *claims) {
  const irv_rule_node *node = &e->rule->nodes[ref];
  irv_terms *graph = e->formula->graph;
  const uint32_t width = width_of(e, ref);
  if (node->kind == IRV_RULE_SYMBOL) return irv_bv_var(graph, width);
  if (node->kind == IRV_RULE_LITERAL) {
    const irv_term magnitude = irv_bv_uint(graph, width, node->magnitude);
    return node->is_negative ? irv_bv_neg(magnitude) : magnitude;
  }
  const uint32_t from = width_of(e, node->args[0]);
  if (is_analysis(e->rule, node)) {
    claims[ref] = irv_bv_var(graph, node->function == IRV_RULE_FN_SIGN_BITS ? from : width);
    return irv_bv_resize(claims[ref], width, false);
  }
  if (node->kind == IRV_RULE_FUNCTION && node->function == IRV_RULE_FN_WIDTH)
    return irv_bv_uint(graph, width, from);
  irv_sym args[IRV_RULE_MAX_OPERANDS + 1] = {{NULL}};
  for (size_t i = 0; i < node->count; i++) args[i] = use(e, node->args[i]);
  irv_term ignored = irv_bv_bool(graph, false);
  if (node->kind == IRV_RULE_EXPR) return operate(e, node, width, args, &ignored).bits;
  return irv_bv_resize(exact(e, node->function, args[0].bits, args[1].bits), width, false);
}

// An analysis claims no more than is true, except of poison, of which it may claim anything.
static irv_term claim_holds(encoder *e, const irv_rule_node *node, irv_term claim) {
  const irv_sym a = use(e, node->args[0]);
  const irv_sym b = node->count > 1 ? use(e, node->args[1]) : a;
  const irv_term truth = exact(e, node->function, a.bits, b.bits);
  const irv_term poison = irv_bv_or(a.poison, b.poison);
  if (node->function != IRV_RULE_FN_SIGN_BITS)
    return irv_bv_or(poison, irv_bv_is_zero(irv_bv_and(claim, irv_bv_not(truth))));
  const irv_term width = irv_bv_uint(claim->graph, claim->width, claim->width);
  const irv_term within = irv_bv_ule(claim, irv_bv_ite(poison, width, truth));
  return irv_bv_and(within, irv_bv_not(irv_bv_is_zero(claim)));
}

// Steps to the next combination of the inputs' values. Returns false after the last.
static bool next_picks(encoder *e) {
  for (size_t i = 0; i < e->rule->count; i++) {
    if (++e->picks[i] < e->formula->inputs[i].values.count) return true;
    e->picks[i] = 0;
  }
  return false;
}

static irv_term analysis_facts(encoder *e, const irv_term *claims) {
  irv_term facts = irv_bv_bool(e->formula->graph, true);
  size_t combinations = 0;
  bool any = false;
  do {
    begin_side(e, ANALYSIS);
    for (size_t i = 0; i < e->rule->count; i++) {
      if (claims[i]) facts = irv_bv_and(facts, claim_holds(e, &e->rule->nodes[i], claims[i]));
      any |= claims[i] != NULL;
    }
    e->formula->too_large |= ++combinations > MAX_COMBINATIONS;
  } while (any && !e->formula->too_large && next_picks(e));
  return facts;
}

irv_rule_formula *irv_rule_encode(irv_context *context, const irv_rule *rule,
                                  irv_rule_typing typing, irv_rule_undef undef) {
  irv_rule_formula *f = IRV_NEW(irv_rule_formula);
  f->graph = irv_terms_new();
  encoder e = {context, rule, typing, f, undef};
  irv_term claims[IRV_RULE_MAX_NODES] = {NULL};
  for (irv_rule_ref i = 0; i < rule->count; i++) {
    const irv_rule_node *node = &rule->nodes[i];
    if (irv_rule_is_constant(node)) f->constants[i] = constant(&e, i, claims);
    if (node->kind == IRV_RULE_INPUT) {
      f->inputs[i].poison = irv_bv_var(f->graph, 1);
      f->inputs[i].is_undef = irv_bv_var(f->graph, 1);
      IRV_PUSH(f->inputs[i].values, irv_bv_var(f->graph, width_of(&e, i)));
    }
    e.varies[i] = node->kind == IRV_RULE_UNDEF || (node->kind == IRV_RULE_INPUT && undef);
    for (size_t k = 0;
         node->kind == IRV_RULE_INST && node->code != IRV_OP_FREEZE && k < node->count; k++)
      e.varies[i] |= e.varies[node->args[k]];
  }
  const irv_sym to = encode_side(&e, TARGET);
  const irv_term target_undefined = e.undefined;
  const irv_sym from = encode_side(&e, SOURCE);
  const irv_term source_defined = irv_bv_not(e.undefined);
  f->precondition = irv_bv_and(f->constants[rule->precondition], analysis_facts(&e, claims));
  f->defined = irv_bv_and(f->precondition, source_defined);
  const irv_term other = irv_bv_or(to.poison, irv_bv_ne(from.bits, to.bits));
  const irv_term differs = irv_bv_and(other, irv_bv_not(from.poison));
  f->refuted = irv_bv_and(f->defined, irv_bv_or(target_undefined, differs));
  f->too_large |= e.steps > MAX_STEPS;
  return f;
}

void irv_rule_formula_free(irv_rule_formula *formula) {
  for (size_t i = 0; i < IRV_RULE_MAX_NODES; i++) IRV_VEC_FREE(formula->inputs[i].values);
  IRV_VEC_FREE(formula->choices);
  irv_terms_free(formula->graph);
  free(formula);
}
