// Gives Z3 a decision that resists: the goal, with the earlier decisions that share its variables.
#include "ir/support/process.h"
#include "oracle/search/state.h"

enum { MAX_FREE_VARIABLES = 24, MAX_NODES = 600, MAX_TABLE_ENTRIES = 256 };

#define QUERY_SECONDS 0.05
// The solver may take this share of the time that the search has had.
#define SOLVER_SHARE 0.15

typedef struct translation {
  const irv_path *path;
  irv_terms *graph;
  irv_term *terms; // by node; NULL for one that stays as it was
} translation;

static irv_term operand_of(const translation *t, const irv_node *node, size_t index,
                           uint32_t width) {
  const irv_term term = t->terms[node->in[index]];
  return term ? irv_bv_resize(term, width, false)
              : irv_bv_uint(t->graph, width, node->constants[index]);
}

static irv_term compare(irv_predicate predicate, irv_term a, irv_term b) {
  switch (predicate) {
  case IRV_ICMP_EQ: return irv_bv_eq(a, b);
  case IRV_ICMP_ULT: return irv_bv_ult(a, b);
  case IRV_ICMP_UGT: return irv_bv_ult(b, a);
  case IRV_ICMP_SLT: return irv_bv_slt(a, b);
  case IRV_ICMP_SGT: return irv_bv_slt(b, a);
  default: return irv_bv_not(compare(irv_predicate_inverse(predicate), a, b));
  }
}

// Returns NULL for an operation that is not translated.
static irv_term translate_operation(const translation *t, const irv_node *node) {
  static irv_term (*const binary[])(irv_term, irv_term) = {
      [IRV_OP_ADD] = irv_bv_add,   [IRV_OP_SUB] = irv_bv_sub,   [IRV_OP_MUL] = irv_bv_mul,
      [IRV_OP_UDIV] = irv_bv_udiv, [IRV_OP_SDIV] = irv_bv_sdiv, [IRV_OP_UREM] = irv_bv_urem,
      [IRV_OP_SREM] = irv_bv_srem, [IRV_OP_SHL] = irv_bv_shl,   [IRV_OP_LSHR] = irv_bv_lshr,
      [IRV_OP_ASHR] = irv_bv_ashr, [IRV_OP_AND] = irv_bv_and,   [IRV_OP_OR] = irv_bv_or,
      [IRV_OP_XOR] = irv_bv_xor};
  const irv_scalar_op *op = node->op;
  const irv_term a = operand_of(t, node, 0, op->in_bits), b = operand_of(t, node, 1, op->in_bits);
  if (op->code < IRV_COUNT_OF(binary) && binary[op->code]) return binary[op->code](a, b);
  switch (op->code) {
  case IRV_OP_ICMP: return compare(op->predicate, a, b);
  case IRV_OP_TRUNC:
  case IRV_OP_ZEXT:
  case IRV_OP_SEXT: return irv_bv_resize(a, op->out_bits, op->code == IRV_OP_SEXT);
  case IRV_CALLING(UMIN): return irv_bv_ite(irv_bv_ult(a, b), a, b);
  case IRV_CALLING(UMAX): return irv_bv_ite(irv_bv_ult(a, b), b, a);
  case IRV_CALLING(SMIN): return irv_bv_ite(irv_bv_slt(a, b), a, b);
  case IRV_CALLING(SMAX): return irv_bv_ite(irv_bv_slt(a, b), b, a);
  case IRV_CALLING(CTPOP): return irv_bv_ctpop(a);
  case IRV_CALLING(CTLZ): return irv_bv_ctlz(a);
  case IRV_CALLING(CTTZ): return irv_bv_cttz(a);
  case IRV_CALLING(BSWAP): return irv_bv_reverse(a, 8);
  case IRV_CALLING(BITREVERSE): return irv_bv_reverse(a, 1);
  case IRV_CALLING(FSHL): {
    const irv_term bits = irv_bv_uint(t->graph, op->in_bits, op->in_bits);
    const irv_term shift = irv_bv_urem(operand_of(t, node, 2, op->in_bits), bits);
    return irv_bv_or(irv_bv_shl(a, shift), irv_bv_lshr(b, irv_bv_sub(bits, shift)));
  }
  default: return NULL;
  }
}

static irv_term translate_lookup(const translation *t, const irv_node *node) {
  const uint64_t size = node->width / 8U, start = node->table->address;
  if (node->table->size / size > MAX_TABLE_ENTRIES) return NULL;
  const irv_term address = operand_of(t, node, 0, 64);
  irv_term value = irv_bv_uint(t->graph, node->width, node->bits);
  for (uint64_t at = start + (node->constants[0] - start) % size; at - start < node->table->size;
       at += size)
    value = irv_bv_ite(irv_bv_eq(address, irv_bv_uint(t->graph, 64, at)),
                       irv_bv_uint(t->graph, node->width, irv_evaluate_node(t->path, node, &at)),
                       value);
  return value;
}

static irv_term translate(const translation *t, const irv_node *node) {
  if (!t->terms[node->in[0]] && !t->terms[node->in[1]] && !t->terms[node->in[2]]) return NULL;
  if (node->form == IRV_FORM_OF_OPERATION) return translate_operation(t, node);
  if (node->form == IRV_FORM_OF_LOOKUP) return translate_lookup(t, node);
  if (node->form != IRV_FORM_OF_SELECT) return NULL;
  return irv_bv_ite(operand_of(t, node, 0, 1), operand_of(t, node, 1, node->width),
                    operand_of(t, node, 2, node->width));
}

// Frees the newest of the variables that `root` depends on, apart from pointers that are followed.
static void free_variables(const translation *t, irv_node_id root) {
  bool *is_needed = IRV_NEW_ARRAY(bool, root + 1U);
  is_needed[root] = true;
  for (irv_node_id id = root, count = 0; id && count < MAX_FREE_VARIABLES; id--) {
    const irv_node *node = &t->path->nodes.items[id];
    if (!is_needed[id]) continue;
    for (size_t i = 0; i < IRV_MAX_ARITY; i++) is_needed[node->in[i]] = true;
    if (node->form != IRV_FORM_OF_VARIABLE || t->path->variables.items[node->newest].is_followed)
      continue;
    t->terms[id] = irv_bv_var(t->graph, node->width);
    count++;
  }
  free(is_needed);
}

static irv_term is_within(const translation *t, irv_node_id id, uint64_t low, uint64_t span) {
  const irv_term offset = irv_bv_sub(irv_bv_zext(t->terms[id], 64), irv_bv_uint(t->graph, 64, low));
  return irv_bv_ule(offset, irv_bv_uint(t->graph, 64, span));
}

// Returns NULL if the formula would be too large, or the goal cannot be moved.
static irv_term formula_for(const translation *t, irv_goal goal) {
  const irv_path *path = t->path;
  irv_node_id last = goal.node;
  for (size_t i = 0; i < goal.decisions_kept; i++)
    last = IRV_MAX(last, path->decisions.items[i].node);
  free_variables(t, goal.node);
  for (irv_node_id id = 1, count = 0; id <= last; id++) {
    if (!t->terms[id]) t->terms[id] = translate(t, &path->nodes.items[id]);
    if (t->terms[id] && ++count > MAX_NODES) return NULL;
  }
  if (!t->terms[goal.node]) return NULL;
  irv_term formula = is_within(t, goal.node, goal.low, goal.span);
  for (const irv_decision *it = path->decisions.items;
       it < path->decisions.items + goal.decisions_kept; it++)
    if (t->terms[it->node])
      formula = irv_bv_and(formula, is_within(t, it->node, it->low, it->span));
  return formula;
}

bool irv_solve_goal(irv_search *search, irv_goal goal, irv_assignments *out) {
  irv_solver *solver = search->budget.solver;
  if (!solver || !goal.node || search->solver_seconds > SOLVER_SHARE * irv_search_work(search))
    return false;
  const irv_path *path = &search->path;
  const translation t = {path, irv_terms_new(), IRV_NEW_ARRAY(irv_term, path->nodes.count)};
  double work = 0;
  const irv_query query = {formula_for(&t, goal), .seconds = QUERY_SECONDS,
                           .work = search->budget.counts_work ? &work : NULL};
  const double before = irv_solver_totals(solver).seconds;
  irv_model *model = NULL;
  const bool is_solved = query.formula && irv_solver_check(solver, &query, &model) == IRV_SAT;
  search->solver_seconds +=
      irv_terms_work(t.graph) + (query.work ? work : irv_solver_totals(solver).seconds - before);
  for (size_t i = 0; is_solved && i < path->variables.count; i++) {
    const irv_variable *variable = &path->variables.items[i];
    if (t.terms[variable->node])
      IRV_PUSH(*out, (irv_assignment){
                         *variable, irv_term_uint(irv_model_eval(model, t.terms[variable->node]))});
  }
  irv_model_free(model);
  free((void *)t.terms);
  irv_terms_free(t.graph);
  return is_solved;
}
