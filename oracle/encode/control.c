#include "oracle/encode/control.h"

#include "ir/analysis/loops.h"

#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "oracle/encode/problem.h"

// Past the first of each pair, loops are no longer unrolled; past the second, the run is given up.
enum { LOOP_STEPS = 20000, MAX_STEPS = 200000, LOOP_TERMS = 200000, MAX_TERMS = 1500000 };
enum { LOOP_WRITES = 1200, LOOP_OBJECTS = IRV_MAX_OBJECTS / 2, LOOP_CALLS = 300 };
enum { FREE_ITERATIONS = 64 };

typedef struct slot {
  irv_syms latest; // in this iteration of its loop
  irv_syms last;   // in whichever iteration last defined it
  irv_syms next;   // of a phi, along the edges taken so far
  bool used;
} slot;

typedef struct frame {
  irv_side *side;
  const irv_loops *loops;
  slot *slots;
  irv_sym_state *arrivals; // by block
  size_t *exits;           // by loop: how many edges have left it
  irv_sym_state returned, unwound;
  irv_syms result;
} frame;

static const irv_loops *loops_of(irv_side *side, const irv_function *function) {
  irv_loops *loops = irv_map_get(&side->problem->nests, function);
  if (loops) return loops;
  irv_cfg cfg = irv_cfg_build(function);
  loops = IRV_ENC_NEW(side, irv_loops, 1);
  *loops = irv_loops_build(&cfg);
  irv_cfg_free(&cfg);
  irv_map_put(&side->problem->nests, function, loops);
  IRV_PUSH(side->problem->all_nests, loops);
  if (loops->too_deep) irv_enc_too_large(side, "nested loops");
  return loops;
}

// Says whether `block` always sees the definition made in the present iteration.
static bool sees_latest(const frame *f, const irv_inst *definition, const irv_block *block) {
  const uint32_t loop = f->loops->innermost[definition->block->value.index];
  return loop == IRV_NO_LOOP ||
         (f->loops->loops[loop].reducible && irv_loop_holds(f->loops, loop, block));
}

static void define(frame *f, const irv_inst *inst, irv_syms value, irv_term reached) {
  slot *s = &f->slots[inst->value.index];
  s->latest = value;
  s->used = false;
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_inst *user = irv_as_inst(use->user);
    const irv_block *block =
        user->op.code == IRV_OP_PHI ? irv_phi_block(user, irv_use_index(use) / 2) : user->block;
    if (sees_latest(f, inst, block)) continue;
    s->last = s->last.at ? irv_enc_pick_all(f->side, reached, value, s->last) : value;
    break;
  }
}

// Returns what one use sees, at the end of or inside `block`.
static irv_syms use_operand(frame *f, const irv_inst *user, uint32_t index,
                            const irv_block *block) {
  irv_side *side = f->side;
  const irv_value *operand = irv_inst_operand(user, index);
  if (!irv_enc_accepts(side, operand->type)) return (irv_syms){0};
  irv_syms value;
  if (operand->kind == IRV_VALUE_INST || operand->kind == IRV_VALUE_ARGUMENT) {
    slot *s = &f->slots[operand->index];
    const bool is_latest = !irv_as_inst(operand) || sees_latest(f, irv_as_inst(operand), block);
    value = is_latest ? s->latest : s->last;
    if (!value.at) value = irv_enc_blank(side, operand->type);
    if (s->used || !is_latest) value = irv_enc_renew(side, value, false);
    s->used = true;
  } else {
    value = irv_enc_constant(side, operand);
  }
  if (user == side->site.inst && irv_enc_has_undef(side, value))
    irv_enc_fixed_choice(side, (int)index, value);
  return value;
}

static void take_edge(frame *f, const irv_block *from, const irv_block *to, irv_sym_state state) {
  if (!may_hold(state.reached)) return;
  irv_sym_state *arrival = &f->arrivals[to->value.index];
  for (const irv_inst *phi = to->first; phi->op.code == IRV_OP_PHI; phi = phi->next) {
    uint32_t edge = 0;
    while (irv_phi_block(phi, edge) != from) edge++;
    const irv_syms value = use_operand(f, phi, 2 * edge, from);
    if (f->side->problem->refusal) return;
    irv_syms *next = &f->slots[phi->value.index].next;
    *next =
        may_hold(arrival->reached) ? irv_enc_pick_all(f->side, state.reached, value, *next) : value;
  }
  *arrival = irv_enc_join(f->side, *arrival, state);
  for (uint32_t loop = f->loops->innermost[from->value.index];
       loop != IRV_NO_LOOP && !irv_loop_holds(f->loops, loop, to);
       loop = f->loops->loops[loop].parent)
    f->exits[loop]++;
}

static void branch(frame *f, const irv_inst *inst, uint32_t successor, irv_term condition) {
  irv_sym_state state = f->side->now;
  state.reached = both(state.reached, condition);
  take_edge(f, inst->block, irv_inst_successor(inst, successor), state);
}

static void run_switch(frame *f, const irv_inst *inst, const irv_syms *operands) {
  const irv_term x = irv_enc_well_defined(f->side, operands[0]).at->bits;
  irv_term none = f->side->yes;
  for (uint32_t i = 0; i < irv_switch_count(inst); i++) {
    const irv_term is_it = irv_bv_eq(x, operands[2 * i + 2].at->bits);
    branch(f, inst, i + 1, is_it);
    none = but_not(none, is_it);
  }
  branch(f, inst, 0, none);
}

static void run_terminator(frame *f, const irv_inst *inst, const irv_syms *operands) {
  irv_side *side = f->side;
  switch (inst->op.code) {
  case IRV_OP_RET:
    if (inst->value.num_operands)
      f->result =
          irv_enc_pick_all(side, may_hold(f->returned.reached) ? side->now.reached : side->yes,
                           operands[0], f->result);
    f->returned = irv_enc_join(side, f->returned, side->now);
    break;
  case IRV_OP_BR: {
    const bool has_condition = inst->value.num_operands > 1;
    const irv_term taken =
        has_condition ? irv_enc_well_defined(side, operands[0]).at->bits : side->yes;
    branch(f, inst, 0, taken);
    if (has_condition) branch(f, inst, 1, irv_bv_not(taken));
    break;
  }
  case IRV_OP_SWITCH: run_switch(f, inst, operands); break;
  case IRV_OP_UNREACHABLE: irv_enc_undefined_if(side, side->yes); break;
  case IRV_OP_RESUME:
    irv_enc_event(side, operands, 1, NULL, false);
    f->unwound = irv_enc_join(side, f->unwound, side->now);
    break;
  default: irv_enc_refuse(side, "%s", irv_inst_name(inst));
  }
}

irv_syms irv_enc_evaluate(irv_side *side, const irv_step *step) {
  side->operands = step->operands;
  switch (step->op->code) {
  case IRV_OP_CALL:
  case IRV_OP_INVOKE: return irv_enc_call(side, step);
  case IRV_OP_ALLOCA:
  case IRV_OP_LOAD:
  case IRV_OP_STORE:
  case IRV_OP_FENCE:
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW: return irv_enc_memory_op(side, step);
  case IRV_OP_LANDINGPAD:
    return irv_enc_event(side, step->operands, step->user->num_operands, step->type, false);
  case IRV_OP_VA_ARG: return irv_enc_va_arg(side, step);
  case IRV_OP_CATCHPAD:
  case IRV_OP_CLEANUPPAD:
    irv_enc_refuse(side, "%s", irv_opcodes[step->op->code].name);
    return (irv_syms){0};
  default:
    irv_enc_note_plain_claims(side);
    return irv_enc_apply_metadata(side, irv_enc_operation(side, step));
  }
}

static void run_phi(frame *f, const irv_inst *phi) {
  irv_syms value = f->slots[phi->value.index].next;
  if (phi->op.flags) value = irv_enc_copy(f->side, value);
  for (uint32_t i = 0; phi->op.flags && i < value.count; i++)
    value.at[i] = irv_enc_fast_math(f->side, phi->op.flags, value.at[i]);
  define(f, phi, value, f->side->now.reached);
}

// Returns when the exception of a `raised` state enters an invoke's landing pad.
static irv_term is_caught(irv_side *side, const irv_inst *invoke, const irv_sym_state *raised) {
  const irv_inst *pad = irv_block_first_non_phi(irv_inst_successor(invoke, 1));
  if (!may_hold(raised->reached) || pad->op.code != IRV_OP_LANDINGPAD ||
      pad->op.flags & IRV_FLAG_CLEANUP)
    return side->yes;
  uint64_t clauses = 0;
  for (uint32_t i = 0; i < pad->value.num_operands; i++) {
    const irv_value *clause = irv_inst_operand(pad, i);
    if (irv_clause_takes_all(clause)) return side->yes;
    clauses = irv_hash_pointer(clauses, clause->name ? (const void *)clause->name : clause);
  }
  side->problem->inexact = true;
  return irv_enc_unknown(side, IRV_UNKNOWN_CAUGHT, clauses, 1, &raised->events, 1);
}

static void run_inst(frame *f, const irv_inst *inst) {
  irv_side *side = f->side;
  const irv_step step = {&inst->op, inst->value.type, &inst->value,
                         IRV_ENC_NEW(side, irv_syms, inst->value.num_operands)};
  for (uint32_t i = 0; i < inst->value.num_operands; i++)
    step.operands[i] = use_operand(f, inst, i, inst->block);
  if (!irv_enc_accepts(side, step.type)) return;

  if (irv_inst_is_terminator(inst) && inst->op.code != IRV_OP_INVOKE) {
    run_terminator(f, inst, step.operands);
    return;
  }
  const irv_term reached = side->now.reached;
  const size_t choices = side->choices.count;
  const irv_syms result = irv_enc_evaluate(side, &step);
  if (side->problem->refusal) return;
  if (side->choices.count != choices && result.count) irv_enc_fixed_choice(side, -1, result);
  define(f, inst, result, reached);
  irv_sym_state caught = side->raised, passing = side->raised;
  side->raised.reached = side->no;
  const bool is_invoke = inst->op.code == IRV_OP_INVOKE;
  const irv_term enters_pad = is_invoke ? is_caught(side, inst, &caught) : side->no;
  passing.reached = but_not(passing.reached, enters_pad);
  f->unwound = irv_enc_join(side, f->unwound, passing);
  if (!is_invoke) return;
  caught.reached = both(caught.reached, enters_pad);
  branch(f, inst, 0, side->yes);
  take_edge(f, inst->block, irv_inst_successor(inst, 1), caught);
}

static void run_block(frame *f, const irv_block *block) {
  irv_side *side = f->side;
  side->now = f->arrivals[block->value.index];
  f->arrivals[block->value.index].reached = side->no;
  if (!may_hold(side->now.reached)) return;
  const uint32_t visit = (uint32_t)side->trace.count;
  IRV_PUSH(side->trace, (irv_visit){block, side->now.reached});
  IRV_FOR_EACH_INST (inst, block) {
    irv_enc_tick(side);
    if (++side->steps > MAX_STEPS || irv_terms_count(side->graph) > MAX_TERMS)
      irv_enc_too_large(side, "instructions");
    if (side->problem->refusal || !may_hold(side->now.reached)) return;
    side->site = (irv_sym_site){inst, visit};
    if (inst->op.code == IRV_OP_PHI)
      run_phi(f, inst);
    else
      run_inst(f, inst);
  }
}

static bool has_room(const irv_side *side, const irv_sym_state *next) {
  return side->steps < LOOP_STEPS && next->store_chain->depth < LOOP_WRITES &&
         irv_terms_count(side->graph) < LOOP_TERMS * (1U + side->is_target) &&
         side->locals.count < LOOP_OBJECTS && side->calls.count < LOOP_CALLS;
}

static void run_blocks(frame *f, uint32_t first, uint32_t end, uint32_t within);

static bool has_exit(const frame *f, uint32_t index) {
  for (uint32_t at = f->loops->loops[index].first; at < f->loops->loops[index].end; at++) {
    const irv_inst *last = f->loops->order[at]->last;
    for (uint32_t i = 0; i < irv_inst_num_successors(last); i++)
      if (!irv_loop_holds(f->loops, index, irv_inst_successor(last, i))) return true;
  }
  return false;
}

// An iteration that plainly stays in the loop is cheap, and counts far less against the bound.
static void run_loop(frame *f, uint32_t index) {
  irv_side *side = f->side;
  const irv_loop *loop = &f->loops->loops[index];
  irv_sym_state *again = &f->arrivals[f->loops->order[loop->first]->value.index];
  const uint64_t unroll = side->problem->options.unroll;
  const uint64_t most = has_exit(f, index) ? FREE_ITERATIONS * IRV_MAX(unroll, 2) : unroll;
  uint64_t counted = 0, all = 0;
  do {
    const size_t exits = f->exits[index];
    run_blocks(f, loop->first, loop->end, index);
    counted += f->exits[index] != exits;
  } while (may_hold(again->reached) && counted <= unroll && ++all <= most &&
           has_room(side, again) && !side->problem->refusal);
  side->cut_off = either(side->cut_off, again->reached);
  again->reached = side->no;
}

static void run_blocks(frame *f, uint32_t first, uint32_t end, uint32_t within) {
  for (uint32_t at = first; at < end && !f->side->problem->refusal;) {
    const irv_block *block = f->loops->order[at];
    const uint32_t loop = f->loops->innermost[block->value.index];
    if (loop == within)
      run_block(f, block);
    else
      run_loop(f, loop);
    at = loop == within ? at + 1 : f->loops->loops[loop].end;
  }
}

irv_syms irv_enc_run_body(irv_side *side, const irv_function *function, const irv_syms *arguments) {
  const irv_sym_site caller = side->site;
  irv_sym_state never = side->now;
  never.reached = side->no;
  frame f = {side, loops_of(side, function), .returned = never, .unwound = never,
             .result = irv_enc_blank(side, irv_function_type(function)->element)};
  f.slots = IRV_NEW_ARRAY(slot, function->num_values);
  f.arrivals = IRV_NEW_ARRAY(irv_sym_state, function->num_blocks);
  f.exits = IRV_NEW_ARRAY(size_t, f.loops->num_loops + 1);
  for (uint32_t i = 0; i < function->num_arguments; i++) f.slots[i].latest = arguments[i];
  for (uint32_t i = 0; i < function->num_blocks; i++) f.arrivals[i] = i ? never : side->now;
  run_blocks(&f, 0, f.loops->num_blocks, IRV_NO_LOOP);
  side->now = f.returned;
  side->raised = f.unwound;
  side->site = caller;
  free(f.slots);
  free(f.arrivals);
  free(f.exits);
  return f.result;
}
