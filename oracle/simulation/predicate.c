// Facts about the variables of a loop, for passes that reason about ranges and trip counts. They
// are guessed from the comparisons that the two functions make, and cost solver time, so a loop
// gets them only after the proof has failed without.
#include "oracle/simulation/invariant.h"

#include "ir/core/constant.h"

typedef enum kind {
  SIGNED_BELOW,
  SIGNED_AT_MOST,
  UNSIGNED_BELOW,
  UNSIGNED_AT_MOST,
  SIGNED_ABOVE,
  SIGNED_AT_LEAST,
  UNSIGNED_ABOVE,
  UNSIGNED_AT_LEAST,
  MULTIPLE_AWAY, // from the bound, of its stride
  IN_OBJECT,
} kind;

enum { MAX_DERIVATION = 3, MAX_BOUNDS = 6 };

static irv_term holds_of(sim_prover *p, const sim_predicate *predicate, const sim_scalar *value) {
  const irv_term bound = predicate->bound;
  const bool is_signed = predicate->kind % 4 < 2;
  const uint32_t width = IRV_MAX(bound->width, value->sym.bits->width);
  irv_term x = irv_bv_resize(value->sym.bits, width, is_signed),
           y = irv_bv_resize(bound, width, is_signed);
  const int64_t stride = predicate->variable->stride;
  irv_term holds = NULL;
  if (predicate->kind == MULTIPLE_AWAY) {
    holds = is_multiple(irv_bv_sub(x, y), (uint64_t)(stride & -stride));
  } else if (predicate->kind == IN_OBJECT) {
    holds = irv_enc_in_bounds(sim_encoder(p, SIM_SOURCE), value->sym.object, x, number_like(x, 0));
  } else {
    const bool is_above = predicate->kind >= SIGNED_ABOVE, is_strict = predicate->kind % 2 == 0;
    holds = (is_strict   ? is_signed ? irv_bv_slt : irv_bv_ult
             : is_signed ? irv_bv_sle
                         : irv_bv_ule)(is_above ? y : x, is_above ? x : y);
  }
  return either(value->sym.poison, holds);
}

static void guess(sim_invariant *v, const sim_variable *variable, kind which, irv_term bound,
                  uint64_t origin) {
  sim_prover *p = v->p;
  const sim_predicate predicate = {variable, which, bound,
                                   irv_sim_key(p, variable->number, origin, ~(uint64_t)which)};
  if (irv_map_find(&v->plan->rejected, predicate.key)) return;
  const irv_term generic = holds_of(p, &predicate, variable->generic);
  for (size_t i = 0; i < v->predicates.count; i++)
    if (holds_of(p, &v->predicates.items[i], v->predicates.items[i].variable->generic) == generic)
      return;
  if (irv_term_is_true(generic)) return;
  if (irv_sim_prove(p, v->entry_path, holds_of(p, &predicate, variable->first), SIM_BRIEFLY))
    IRV_PUSH(v->predicates, predicate);
  else
    irv_map_add(&v->plan->rejected, predicate.key);
}

static void guess_bound(sim_invariant *v, const sim_variable *variable, irv_term bound,
                        uint64_t origin) {
  const bool is_pointer = irv_type_is_pointer(variable->type);
  for (kind which = SIGNED_BELOW; which <= UNSIGNED_AT_LEAST; which++)
    if (!(is_pointer && which % 4 < 2) &&
        (which < SIGNED_ABOVE ? variable->stride >= 0 : variable->stride <= 0))
      guess(v, variable, which, bound, origin);
}

// Returns the value of an operand if it is the same in every iteration, or NULL.
static irv_term fixed_value(sim_invariant *v, sim_which which, const sim_frame *frame,
                            const irv_value *operand) {
  if (irv_type_is_vector(operand->type)) return NULL;
  if (operand->kind == IRV_VALUE_INT || operand->kind == IRV_VALUE_NULL)
    return irv_sim_constant(v->p, which, operand)->at[0]->sym.bits;
  if (operand->kind != IRV_VALUE_INST && operand->kind != IRV_VALUE_ARGUMENT) return NULL;
  const uint32_t slot = frame->first_slot + operand->index;
  const sim_value *value = sim_get(v->entry, which, slot);
  if (!value ||
      sim_loop_holds(&v->p->programs[which], v->cut->loops[which], frame->parts[operand->index]))
    return NULL;
  // A bound that varies with undef will do: what is shown of it is shown of each of its values.
  return irv_sim_settled(v->p, v->entry_path, value->at[0])->sym.bits;
}

// Guesses a bound from each comparison of `value`, which is made from the variable.
static void guess_from_uses(sim_invariant *v, const sim_variable *variable,
                            const sim_variable *subject, const sim_frame *frame,
                            const irv_value *value, unsigned depth, size_t *left) {
  IRV_FOR_EACH_USE (use, value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (!user || !*left) continue;
    const irv_opcode code = user->op.code;
    if (code == IRV_OP_ICMP) {
      const irv_term bound =
          fixed_value(v, variable->which, frame, irv_inst_operand(user, !irv_use_index(use)));
      if (!bound) continue;
      --*left;
      guess_bound(v, subject, bound, (uint64_t)variable->number << 32 | user->value.index);
    } else if (depth && (code == IRV_OP_ADD || code == IRV_OP_SUB || code == IRV_OP_SEXT ||
                         code == IRV_OP_ZEXT || code == IRV_OP_TRUNC ||
                         (code == IRV_OP_GEP && !irv_use_index(use)))) {
      guess_from_uses(v, variable, subject, frame, &user->value, depth - 1, left);
    }
  }
}

static void guess_for(sim_invariant *v, const sim_variable *variable) {
  // What is said of a copy is said of its leader.
  const sim_variable *subject =
      variable->relation == SIM_SAME &&
              variable->leader->generic->sym.bits == variable->generic->sym.bits
          ? variable->leader
          : variable;
  const irv_term first = subject->first->sym.bits;
  if (subject->generic->undefs || subject->first->undefs || irv_type_is_float(subject->type) ||
      first->width == 1)
    return;
  if (subject == variable) {
    const bool is_pointer = irv_type_is_pointer(variable->type);
    guess(v, variable, is_pointer ? UNSIGNED_ABOVE : SIGNED_AT_LEAST, number_like(first, 0), 0);
    if (variable->stride >= 0 && !is_pointer) guess(v, variable, SIGNED_AT_LEAST, first, 1);
    if (variable->stride <= 0 && !is_pointer) guess(v, variable, SIGNED_AT_MOST, first, 1);
    if (variable->stride >= 0) guess(v, variable, UNSIGNED_AT_LEAST, first, 1);
    if (variable->stride <= 0) guess(v, variable, UNSIGNED_AT_MOST, first, 1);
    if (variable->stride % 2 == 0 && variable->stride) guess(v, variable, MULTIPLE_AWAY, first, 1);
    if (is_pointer && first->width == v->p->problem->address_bits)
      guess(v, variable, IN_OBJECT, first, 1);
    // A value whose high bits are plainly zero after an iteration may always be that small.
    if (variable->significant_bits < IRV_MIN(first->width, 64) - 1 && !variable->stride)
      guess(v, variable, UNSIGNED_BELOW,
            number_like(first, UINT64_C(1) << variable->significant_bits),
            2 + variable->significant_bits);
  }
  const sim_program *program = &v->p->programs[variable->which];
  if (variable->home != SIM_IN_VALUE || variable->slot >= program->num_slots) return;
  const sim_block *block = NULL;
  const irv_value *value = irv_sim_slot_value(program, variable->slot, &block);
  guess_from_uses(v, variable, subject, block->frame, value, MAX_DERIVATION, &(size_t){MAX_BOUNDS});
}

const sim_path *irv_sim_guess_predicates(sim_invariant *v, const sim_path *path) {
  v->predicates.count = 0;
  for (size_t i = 0; i < v->plan->variables.count && irv_sim_tick(v->p); i++)
    if (v->plan->variables.items[i]->entry) guess_for(v, v->plan->variables.items[i]);
  for (size_t i = 0; i < v->predicates.count; i++)
    path = irv_sim_assume(
        v->p, path,
        holds_of(v->p, &v->predicates.items[i], v->predicates.items[i].variable->generic));
  return path;
}

bool irv_sim_check_predicates(sim_invariant *v, const sim_path *path) {
  bool is_kept = true;
  for (size_t i = 0; i < v->predicates.count; i++) {
    const sim_predicate *predicate = &v->predicates.items[i];
    const sim_scalar *model = predicate->variable->model;
    if (irv_sim_prove(v->p, path, holds_of(v->p, predicate, model), SIM_BRIEFLY)) continue;
    irv_map_add(&v->plan->rejected, predicate->key);
    is_kept = false;
  }
  return is_kept;
}
