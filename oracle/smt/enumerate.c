#include "oracle/smt/enumerate.h"

#include "ir/support/process.h"
#include "oracle/lanes/program.h"
#include "oracle/smt/cases.h"

// What a step costs in one lane, in seconds, with a vector instruction and without.
static const double VECTOR_STEP = 0.25e-9;
static const double SCALAR_STEP = 2.5e-9;

// How many times the allowance a search may take, once it has begun.
static const double PATIENCE = 1.5;

enum { MAX_BITS = 40, MAX_TERMS = 2000, LANES_BETWEEN_CHECKS = 64 * IRV_LANE_COUNT };

// The variables are the fields of one counter.
typedef struct compiler {
  irv_lane_program program;
  irv_map rows;
  irv_map pinned; // the variables that the formula equates with constants, which take no field
  irv_row counter;
  uint32_t bits;
} compiler;

static irv_row number(compiler *c, uint64_t value) { return irv_lane_const(&c->program, value); }

static irv_row field(compiler *c, irv_row x, uint32_t low, uint32_t width) {
  if (low) x = irv_lane_emit(&c->program, IRV_LANE_LSHR, 64, x, number(c, low));
  return irv_lane_emit(&c->program, IRV_LANE_AND, 64, x, number(c, irv_lane_mask(width)));
}

static irv_row divide(compiler *c, irv_term t, irv_row a, irv_row b) {
  irv_lane_program *p = &c->program;
  const bool is_signed = t->op >= IRV_TERM_SDIV;
  const irv_row quotient =
      irv_lane_emit(p, is_signed ? IRV_LANE_SDIV : IRV_LANE_UDIV, t->width, a, b);
  if (t->op == IRV_TERM_UREM || t->op == IRV_TERM_SREM)
    return irv_lane_emit(p, IRV_LANE_SUB, t->width, a,
                         irv_lane_emit(p, IRV_LANE_MUL, t->width, quotient, b));
  const irv_row negative =
      is_signed ? irv_lane_emit(p, IRV_LANE_SLT, t->width, a, IRV_ROW_FALSE) : IRV_ROW_FALSE;
  const irv_row by_zero =
      irv_lane_select(p, negative, IRV_ROW_TRUE, number(c, irv_lane_mask(t->width)));
  return irv_lane_select(p, irv_lane_emit(p, IRV_LANE_EQ, 64, b, IRV_ROW_FALSE), by_zero, quotient);
}

static irv_row shift(compiler *c, irv_lane_op op, uint32_t width, irv_row a, irv_row b) {
  irv_lane_program *p = &c->program;
  const irv_row last = number(c, width - 1);
  const irv_row too_far = irv_lane_emit(p, IRV_LANE_ULT, 64, last, b);
  if (op == IRV_LANE_ASHR)
    return irv_lane_emit(p, op, width, a, irv_lane_select(p, too_far, last, b));
  return irv_lane_select(p, too_far, IRV_ROW_FALSE, irv_lane_emit(p, op, width, a, b));
}

// Combines the operands so far, `a`, with the one at `index`.
static irv_row combine(compiler *c, irv_term t, irv_row a, size_t index) {
  static const irv_lane_op ops[IRV_TERM_FADD] = {
      [IRV_TERM_AND] = IRV_LANE_AND,
      [IRV_TERM_XOR] = IRV_LANE_XOR,
      [IRV_TERM_ADD] = IRV_LANE_ADD,
      [IRV_TERM_MUL] = IRV_LANE_MUL,
      [IRV_TERM_SHL] = IRV_LANE_SHL,
      [IRV_TERM_LSHR] = IRV_LANE_LSHR,
      [IRV_TERM_ASHR] = IRV_LANE_ASHR,
      [IRV_TERM_EQ] = IRV_LANE_EQ,
      [IRV_TERM_ULT] = IRV_LANE_ULT,
      [IRV_TERM_SLT] = IRV_LANE_SLT,
      [IRV_TERM_UMUL_OVERFLOWS] = IRV_LANE_UMUL_OVERFLOWS,
      [IRV_TERM_SMUL_OVERFLOWS] = IRV_LANE_SMUL_OVERFLOWS};
  const irv_row b = (irv_row)irv_map_at(&c->rows, t->args[index])->number;
  const uint32_t width = t->args[index]->width;
  if (t->op >= IRV_TERM_UDIV && t->op <= IRV_TERM_SREM) return divide(c, t, a, b);
  if (t->op >= IRV_TERM_SHL && t->op <= IRV_TERM_ASHR) return shift(c, ops[t->op], width, a, b);
  if (t->op != IRV_TERM_CONCAT) return irv_lane_emit(&c->program, ops[t->op], width, a, b);
  const irv_row high = irv_lane_emit(&c->program, IRV_LANE_SHL, 64, a, number(c, width));
  return irv_lane_emit(&c->program, IRV_LANE_OR, 64, high, b);
}

static irv_row compile(compiler *c, irv_term t) {
  irv_row args[3] = {0};
  for (size_t i = 0; i < IRV_MIN(t->count, IRV_COUNT_OF(args)); i++)
    args[i] = (irv_row)irv_map_at(&c->rows, t->args[i])->number;
  switch (t->op) {
  case IRV_TERM_CONST: return number(c, irv_term_uint(t));
  case IRV_TERM_VAR:
    if (irv_term_map_get(&c->pinned, t))
      return number(c, irv_term_uint(irv_term_map_get(&c->pinned, t)));
    c->bits += t->width;
    return field(c, c->counter, c->bits - t->width, t->width);
  case IRV_TERM_NOT:
    return irv_lane_emit(&c->program, IRV_LANE_XOR, t->width, args[0],
                         number(c, irv_lane_mask(t->width)));
  case IRV_TERM_EXTRACT: return field(c, args[0], t->param, t->width);
  case IRV_TERM_REPEAT:
    return irv_lane_emit(&c->program, IRV_LANE_SUB, t->width, IRV_ROW_FALSE, args[0]);
  case IRV_TERM_ITE: return irv_lane_select(&c->program, args[0], args[1], args[2]);
  default: break;
  }
  for (size_t i = 1; i < t->count; i++) args[0] = combine(c, t, args[0], i);
  return args[0];
}

static void find_pinned(compiler *c, irv_term formula) {
  irv_term_list parts = {0};
  irv_conjuncts(formula, &parts);
  for (size_t i = 0; i < parts.count; i++) {
    const irv_term t = parts.items[i];
    if (t->op == IRV_TERM_EQ && irv_term_is_const(t->args[0]))
      irv_term_map_put(&c->pinned, t->args[1], t->args[0]);
    else if (t->op == IRV_TERM_NOT)
      irv_term_map_put(&c->pinned, t->args[0], irv_bv_bool(t->graph, false));
    else
      irv_term_map_put(&c->pinned, t, irv_bv_bool(t->graph, true));
  }
  IRV_VEC_FREE(parts);
}

static bool is_enumerable(const compiler *c, const irv_term_list *terms) {
  uint64_t bits = 0;
  for (size_t i = 0; i < terms->count; i++) {
    const irv_term t = terms->items[i];
    if (t->width > 64 || t->op == IRV_TERM_APPLY || t->op >= IRV_TERM_FADD) return false;
    if (t->op == IRV_TERM_VAR && !irv_term_map_get(&c->pinned, t)) bits += t->width;
  }
  return bits <= MAX_BITS && terms->count <= MAX_TERMS;
}

static double cost(const compiler *c) {
  double lane = 0;
  for (size_t i = 0; i < c->program.steps.count; i++) {
    const irv_lane_op op = c->program.steps.items[i].op;
    if (op != IRV_LANE_CONST) lane += op >= IRV_LANE_UDIV ? SCALAR_STEP : VECTOR_STEP;
  }
  return lane * (double)(UINT64_C(1) << c->bits);
}

// Looks for a value of the counter that makes row `goal` true. The estimate of the cost may be far
// off on this processor, so it gives up as soon as its pace shows that, unless it counts `work`.
static irv_solver_answer search(const compiler *c, irv_row goal, double seconds, double *work,
                                uint64_t *found) {
  irv_lane_rows rows = {0};
  irv_lane_rows_prepare(&rows, &c->program);
  irv_lane_kernel *kernel = irv_lane_fastest_kernel();
  const double start = irv_cpu_seconds();
  const double total = (double)(UINT64_C(1) << c->bits);
  uint64_t any = 0;
  uint64_t first = 0;
  for (; !any && !(first >> c->bits); first += IRV_LANE_COUNT) {
    if (!work && first && first % LANES_BETWEEN_CHECKS == 0 &&
        (irv_cpu_seconds() - start) * total > PATIENCE * seconds * (double)first)
      break;
    for (size_t lane = 0; lane < IRV_LANE_COUNT; lane++)
      rows.at[c->counter].lanes[lane] = first + lane;
    kernel(c->program.steps.items, c->program.steps.count, rows.at);
    for (size_t lane = 0; lane < IRV_LANE_COUNT; lane++) any |= rows.at[goal].lanes[lane];
    for (size_t lane = IRV_LANE_COUNT; any && lane--;)
      if (rows.at[goal].lanes[lane]) *found = first + lane;
  }
  free(rows.storage);
  if (work) *work += cost(c) * (double)first / total;
  if (any) return IRV_SAT;
  return first >> c->bits ? IRV_UNSAT : IRV_GAVE_UP;
}

irv_solver_answer irv_enumerate(irv_term formula, double seconds, double *work, irv_model **model) {
  irv_term_list terms = {0};
  irv_term_collect(&formula, 1, &terms);
  irv_solver_answer answer = IRV_GAVE_UP;
  uint64_t found = 0;
  compiler c = {0};
  find_pinned(&c, formula);
  if (is_enumerable(&c, &terms)) {
    irv_lane_program_reset(&c.program);
    c.counter = irv_lane_input(&c.program);
    irv_row row = 0;
    for (size_t i = 0; i < terms.count; i++) {
      row = compile(&c, terms.items[i]);
      irv_map_at(&c.rows, terms.items[i])->number = row;
    }
    if (cost(&c) <= seconds) answer = search(&c, row, seconds, work, &found);
    irv_lane_program_free(&c.program);
    irv_map_free(&c.rows);
  }
  if (answer == IRV_SAT) *model = irv_model_new(formula->graph);
  for (size_t i = 0; answer == IRV_SAT && i < terms.count; i++) {
    const irv_term t = terms.items[i];
    if (t->op != IRV_TERM_VAR) continue;
    const irv_term pinned = irv_term_map_get(&c.pinned, t);
    irv_model_set(*model, t, pinned ? pinned : irv_bv_uint(t->graph, t->width, found));
    if (!pinned) found >>= t->width;
  }
  irv_map_free(&c.pinned);
  IRV_VEC_FREE(terms);
  return answer;
}
