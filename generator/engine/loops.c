#include "generator/engine/loops.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/counts.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/pointers.h"
#include "generator/engine/types.h"
#include "ir/core/attachment.h"

enum { MAX_DEPTH = 2, OUTER_TURNS = 70, INNER_TURNS = 9 };

// A phi in a loop's header.
typedef struct carried {
  irv_value *start; // NULL if the loop has no such value
  irv_value *step;
  irv_inst *phi;
  irv_value *next;
} carried;

typedef struct loop {
  irv_gen_count count;
  carried counter, second, result;
  irv_value *bound;
  irv_block *header, *exit;
  size_t counter_slot;
  // An exit other than the counter's: its block, the result there, and how much was in scope.
  irv_block *break_block;
  irv_value *break_value;
  size_t break_scope;
} loop;

// Makes a plain counter's bound an input, or an outer loop's counter.
static void vary_bound(irv_gen *g, loop *l) {
  const irv_gen_count *count = &l->count;
  const bool one_more = count->predicate == IRV_ICMP_NE && count->tests_next;
  if (count->bound > 7 && count->type->bits > 4 && irv_gen_percent(g, 25)) {
    irv_value *narrow = irv_gen_definite(g, irv_type_int(g->context, 3), 0);
    l->bound = irv_gen_keep(g, irv_build_cast(g->body.at, IRV_OP_ZEXT, 0, narrow, count->type));
  } else {
    l->bound = irv_gen_index(g, count->type, (uint32_t)count->bound + !one_more, 0);
  }
  if (one_more) l->bound = irv_gen_emit_binary(g, IRV_OP_ADD, l->bound, l->counter.step);
}

// Counts up or down by one between any two numbers, of a type so narrow that this is soon done.
static void count_between_inputs(irv_gen *g, loop *l) {
  static const irv_predicate predicates[] = {IRV_ICMP_SLT, IRV_ICMP_ULT, IRV_ICMP_SGT, IRV_ICMP_UGT,
                                             IRV_ICMP_NE};
  const irv_type *type = g->int_types[0];
  if (type->bits < 3 || type->bits > 8) type = irv_type_int(g->context, 5);
  const irv_predicate predicate = IRV_GEN_PICK(g, predicates);
  const bool down = predicate == IRV_ICMP_SGT || predicate == IRV_ICMP_UGT;
  l->count =
      (irv_gen_count){type, .step_code = IRV_OP_ADD, .predicate = predicate,
                      .tests_first = l->count.tests_first, .tests_next = l->count.tests_next};
  // These make some inputs undefined, as in C.
  l->count.flags = irv_predicate_is_signed(predicate) ? IRV_FLAG_NSW
                   : predicate == IRV_ICMP_ULT        ? IRV_FLAG_NUW
                                                      : 0;
  l->counter.start =
      irv_gen_percent(g, 40) && !down ? irv_const_null(type) : irv_gen_definite(g, type, 0);
  l->counter.step = irv_const_int(type, down ? -1 : 1);
  l->bound = irv_gen_definite(g, type, irv_gen_percent(g, 30));
}

static void count_in_floats(irv_gen *g, loop *l) {
  const irv_type *type = irv_gen_float_type(g);
  const int64_t step = 1 + irv_gen_below(g, 3), start = (int64_t)irv_gen_below(g, 5) - 2;
  const int exponent = irv_gen_percent(g, 25) ? -1 : 0;
  l->counter.start = irv_gen_float(type, start, exponent);
  l->counter.step = irv_gen_float(type, step, exponent);
  l->bound = irv_gen_float(type, start + step * (int64_t)l->count.bound, exponent);
  static const irv_predicate predicates[] = {IRV_FCMP_OLT, IRV_FCMP_ULT, IRV_FCMP_UNE,
                                             IRV_FCMP_OLE};
  l->count.predicate = IRV_GEN_PICK(g, predicates);
  l->count.step_code = IRV_OP_FADD;
  l->count.flags = 0;
  l->count.extent = 0;
}

static void prepare(irv_gen *g, loop *l, const irv_type *type) {
  const unsigned depth = g->body.loop_depth + g->body.call_depth;
  // A loop that counts as the one before it can be fused with it.
  const bool again = !depth && g->last_count.type && irv_gen_percent(g, 60);
  l->count = again ? g->last_count : irv_gen_draw_count(g, depth ? INNER_TURNS : OUTER_TURNS);
  if (!depth) g->last_count = l->count;
  const irv_type *counted = l->count.type;
  l->counter.start = irv_const_uint(counted, l->count.start);
  l->counter.step = irv_const_uint(counted, l->count.step);
  l->bound = irv_gen_remember(g, irv_const_uint(counted, l->count.bound));
  if (!depth && !again && irv_gen_percent(g, irv_gen_has(g, IRV_GEN_MEMORY) ? 6 : 25)) {
    count_between_inputs(g, l);
  } else if (irv_gen_count_is_plain(&l->count) && !again) {
    if (irv_gen_maybe(g, IRV_GEN_FLOATS, 25))
      count_in_floats(g, l);
    else if (irv_gen_percent(g, 45))
      vary_bound(g, l);
  }
  if (irv_gen_percent(g, 35)) {
    const irv_type *second = irv_gen_int_type(g);
    l->second.start = irv_gen_operand(g, second, 0, 70);
    l->second.step = irv_gen_operand(g, second, 0, 65);
  }
  if (type) l->result.start = irv_gen_operand(g, type, 0, 65);
}

static void add_phi(irv_gen *g, carried *value, irv_block *from, uint32_t extent) {
  if (!value->start) return;
  value->phi = irv_as_inst(irv_build_phi(g->body.at, value->start->type));
  irv_phi_add(value->phi, value->start, from);
  irv_gen_keep_slot(g, (irv_gen_slot){&value->phi->value, extent});
}

static irv_value *emit_test(irv_gen *g, const loop *l, irv_value *value, irv_block *onward) {
  const bool inverted = irv_gen_percent(g, 40);
  const irv_predicate predicate =
      inverted ? irv_predicate_inverse(l->count.predicate) : l->count.predicate;
  irv_value *test = irv_gen_keep(g, irv_build_compare(g->body.at, predicate, 0, value, l->bound));
  if (irv_gen_maybe(g, IRV_GEN_TANGLES, 25)) {
    irv_value *also = irv_gen_definite(g, g->bool_type, 0);
    test = irv_gen_emit_binary(g, inverted ? IRV_OP_OR : IRV_OP_AND, test, also);
    irv_as_inst(test)->op.flags = 0;
  }
  return irv_gen_keep(g, irv_build_cond_br(g->body.at, test, inverted ? l->exit : onward,
                                           inverted ? onward : l->exit));
}

static irv_value *next_result(irv_gen *g, irv_value *so_far, unsigned fuel) {
  const irv_type *type = so_far->type;
  irv_value *term = irv_gen_sequence(g, type, fuel);
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 25 && irv_as_inst(term)) return term;
  if (roll < 37) return irv_gen_emit_select(g, irv_gen_compare(g, g->bool_type, 0), term, so_far);
  if (roll < 47 && irv_type_is_int_like(type)) {
    irv_value *arguments[] = {so_far, term};
    return irv_gen_emit_intrinsic(g, (irv_intrinsic)(IRV_INTRINSIC_SMAX + irv_gen_below(g, 4)),
                                  &type, arguments);
  }
  const irv_opcode sum = irv_type_is_int_like(type) ? IRV_OP_ADD : IRV_OP_FADD;
  return irv_gen_emit_binary(g, roll < 68 ? sum : irv_gen_binary_opcode(g, type, true), so_far,
                             term);
}

static void add_break(irv_gen *g, loop *l) {
  irv_value *condition = irv_gen_definite(g, g->bool_type, irv_gen_below(g, 3));
  if (l->result.start) l->break_value = irv_gen_operand(g, l->result.start->type, 0, 30);
  irv_block *onward = irv_block_create(g->context);
  irv_gen_keep(g, irv_build_cond_br(g->body.at, condition, l->exit, onward));
  l->break_block = g->body.at.block;
  l->break_scope = g->body.scope.count;
  irv_gen_enter(g, onward);
}

// Asks for a transformation that a pass would not find worth its while on so short a loop.
static void add_hint(irv_gen *g, irv_value *latch) {
  static const struct {
    const char *name;
    uint32_t bits; // of its argument; 0 for none
    uint32_t value;
  } hints[] = {{"llvm.loop.mustprogress"},
               {"llvm.loop.unroll.count", 32, 2},
               {"llvm.loop.unroll.count", 32, 3},
               {"llvm.loop.vectorize.width", 32, 2},
               {"llvm.loop.vectorize.width", 32, 4},
               {"llvm.loop.interleave.count", 32, 2},
               {"llvm.loop.distribute.enable", 1, 1},
               {"llvm.loop.unroll_and_jam.count", 32, 2}};
  const size_t i = irv_gen_below(g, IRV_COUNT_OF(hints));
  irv_md *parts[] = {irv_md_string_get(g->context, hints[i].name, strlen(hints[i].name)), NULL};
  if (hints[i].bits > (g->llvm >= IRV_SINCE_BARE_LOOP_HINTS))
    parts[1] =
        irv_md_handle_get(irv_const_uint(irv_type_int(g->context, hints[i].bits), hints[i].value));
  irv_md *operands[] = {NULL, irv_node_md(irv_node_tuple(g->context, parts, parts[1] ? 2 : 1))};
  irv_md_node *id =
      irv_node_get(g->context, &(irv_node_spec){IRV_NODE_TUPLE, operands, 2}, IRV_DISTINCT);
  irv_attachment_set(latch, IRV_KIND_LOOP, irv_node_set_operand(id, 0, irv_node_md(id)));
}

static void close_loop(irv_gen *g, loop *l) {
  irv_value *counter = &l->counter.phi->value;
  if (l->second.start)
    l->second.next = irv_gen_emit_binary(g, IRV_OP_ADD, &l->second.phi->value, l->second.step);
  irv_flags flags = l->count.flags;
  if (irv_gen_percent(g, 50)) flags &= irv_gen_below(g, IRV_FLAGS_WRAP + 1);
  l->counter.next = irv_gen_keep(
      g, irv_build_binary(g->body.at, l->count.step_code, flags, counter, l->counter.step));
  irv_value *latch =
      l->count.tests_first
          ? irv_gen_keep(g, irv_build_br(g->body.at, l->header))
          : emit_test(g, l, l->count.tests_next ? l->counter.next : counter, l->header);
  if (irv_gen_percent(g, 30)) add_hint(g, latch);
  carried *all[] = {&l->counter, &l->second, &l->result};
  for (size_t i = 0; i < IRV_COUNT_OF(all); i++)
    if (all[i]->phi) irv_phi_add(all[i]->phi, all[i]->next, g->body.at.block);
}

// Goes on after a loop that its counter leaves from `from`, and returns the result there.
static irv_value *leave(irv_gen *g, const loop *l, irv_block *from, size_t header_scope) {
  irv_gen_body *body = &g->body;
  if (l->break_block) body->scope.count = l->break_scope;
  if (l->count.tests_first) body->scope.count = header_scope;
  body->scope.items[l->counter_slot].extent = 0;
  irv_gen_enter(g, l->exit);
  if (!l->result.start) return NULL;
  const bool stepped = !l->count.tests_first && irv_gen_percent(g, 80);
  const carried *chosen = &l->result;
  const irv_type *type = l->result.start->type;
  if (l->counter.start->type == type && irv_gen_percent(g, 12)) chosen = &l->counter;
  if (l->second.start && l->second.start->type == type && irv_gen_percent(g, 25))
    chosen = &l->second;
  irv_value *value = stepped ? chosen->next : &chosen->phi->value;
  if (!l->break_block && irv_gen_percent(g, 50)) return value;
  irv_value *phi = irv_gen_keep(g, irv_build_phi(body->at, type));
  irv_phi_add(irv_as_inst(phi), value, from);
  if (l->break_block) irv_phi_add(irv_as_inst(phi), l->break_value, l->break_block);
  return phi;
}

// Writes a loop, and returns the value of `type` that it computes, or NULL if `type` is.
static irv_value *write_loop(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_gen_body *body = &g->body;
  loop l = {.header = irv_block_create(g->context), .exit = irv_block_create(g->context)};
  prepare(g, &l, type);
  irv_block *before = body->at.block;
  irv_gen_keep(g, irv_build_br(body->at, l.header));
  irv_gen_enter(g, l.header);
  l.counter_slot = body->scope.count;
  add_phi(g, &l.counter, before, l.count.extent);
  add_phi(g, &l.second, before, 0);
  add_phi(g, &l.result, before, 0);
  const size_t header_scope = body->scope.count;
  body->loop_depth++;
  if (l.count.tests_first) {
    irv_block *onward = irv_block_create(g->context);
    emit_test(g, &l, &l.counter.phi->value, onward);
    irv_gen_enter(g, onward);
  }
  if (irv_gen_percent(g, irv_gen_has(g, IRV_GEN_BRANCHES) ? 30 : 6)) add_break(g, &l);
  const irv_gen_features focus = g->focus;
  if (irv_gen_percent(g, 55)) g->focus &= ~(irv_gen_features)IRV_GEN_LOOPS;
  if (type)
    l.result.next = next_result(g, &l.result.phi->value, fuel);
  else
    irv_gen_effects(g, IRV_MAX(fuel, 1));
  g->focus = focus;
  close_loop(g, &l);
  body->loop_depth--;
  return leave(g, &l, l.count.tests_first ? l.header : body->at.block, header_scope);
}

irv_value *irv_gen_loop_result(irv_gen *g, const irv_type *type, unsigned fuel) {
  return g->body.loop_depth < MAX_DEPTH ? write_loop(g, type, fuel - 2) : NULL;
}

void irv_gen_loop_effects(irv_gen *g, unsigned fuel) {
  if (g->body.loop_depth < MAX_DEPTH)
    write_loop(g, NULL, fuel - 1);
  else
    irv_gen_effects(g, 1);
}
