#include "oracle/simulation/compute.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "oracle/encode/control.h"
#include "oracle/model/attributes.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/equivalents.h"
#include "oracle/simulation/execute.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/promises.h"

enum { REWRITING_FLAGS = IRV_FLAG_REASSOC | IRV_FLAG_ARCP | IRV_FLAG_CONTRACT | IRV_FLAG_AFN };

bool irv_sim_only_computes(const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  if (call->op.code != IRV_OP_CALL) return false;
  switch (intrinsic) {
  case IRV_INTRINSIC_ASSUME:
  case IRV_INTRINSIC_EXPECT:
  case IRV_INTRINSIC_EXPECT_WITH_PROBABILITY:
  case IRV_INTRINSIC_THREADLOCAL_ADDRESS:
  case IRV_INTRINSIC_PTRMASK: return true;
  case IRV_INTRINSIC_VSCALE: return false;
  default:
    return intrinsic > IRV_UNKNOWN_INTRINSIC && intrinsic < IRV_INTRINSIC_MASKED_LOAD &&
           !call->op.bundles;
  }
}

bool irv_sim_insist(sim_prover *p, sim_state *state, sim_which which, irv_term holds) {
  if (which == SIM_TARGET) return irv_sim_require(p, state, holds, NULL);
  state->path = irv_sim_assume(p, irv_sim_assume(p, state->path, holds), irv_sim_normal(p, holds));
  return state->path != p->impossible;
}

bool irv_sim_insist_defined(sim_prover *p, sim_state *state, sim_which which, const sim_scalar *x) {
  if (which == SIM_TARGET) return irv_sim_require(p, state, irv_bv_not(x->sym.poison), x);
  state->path = irv_sim_assume_defined(p, state->path, x);
  return state->path != p->impossible;
}

static irv_side *start_encoder(sim_prover *p, const sim_state *state, sim_which which,
                               const irv_inst *inst) {
  irv_side *side = sim_encoder(p, which);
  side->running = state->sides[which].block->frame->function;
  side->site = (irv_sym_site){inst};
  side->undefined = p->no;
  side->choices.count = side->claims.count = side->fast_math_ops.count = side->calls.count = 0;
  return side;
}

static irv_syms syms_of(sim_prover *p, const sim_value *value) {
  const irv_syms syms = {SIM_NEW(p, irv_sym, value->count), value->count};
  for (uint32_t i = 0; i < value->count; i++) syms.at[i] = value->at[i]->sym;
  return syms;
}

// A choice that one side has made: of a NaN, say, or of a frozen value.
typedef struct choice {
  sim_which which;
  uint32_t cut;
  uint32_t count; // of the side's earlier ones with this name, in this iteration
  irv_term variable;
} choice;

// Each of the target's choices is a variable of its own. The source may choose as it likes, and so
// takes the variable of the target's choice that most likely stands for its own.
static irv_term choose(sim_prover *p, sim_state *state, sim_which which, irv_term name,
                       uint32_t width) {
  choice made = {which, state->cut ? state->cut->serial : 0};
  for (const sim_path *fact = NULL;
       (fact = irv_sim_find(p, state->path, SIM_CHOICE, name, fact));) {
    const choice *earlier = fact->data;
    if (which == SIM_SOURCE && earlier->which == SIM_TARGET && earlier->cut != made.cut)
      return earlier->variable;
    if (which == SIM_SOURCE && earlier->which == which && p->source_repeats_choices)
      return earlier->variable;
    if (earlier->which == which && earlier->cut == made.cut)
      made.count = IRV_MAX(made.count, earlier->count + 1);
  }
  made.variable = irv_sim_named(p, SIM_NAME_CHOICE, width,
                                (irv_term[]){name, irv_sim_key(p, made.cut, made.count, 0)}, 2);
  state->path =
      irv_sim_note(p, state->path, SIM_CHOICE, name, irv_pool_copy(&p->pool, &made, sizeof made));
  return made.variable;
}

static void name_choices(sim_prover *p, sim_state *state, sim_which which, irv_syms result) {
  irv_side *side = sim_encoder(p, which);
  irv_map names = {0};
  for (size_t i = 0; i < side->choices.count; i++) {
    const irv_choice *made = side->choices.items[i];
    if (made->kind == IRV_CHOICE_UNDEF) irv_sim_give_up(p, "an operation that makes undef");
    const irv_term origin = irv_term_substitute(made->origin, &names);
    const uint32_t width = made->variable->width;
    irv_term_map_put(&names, made->variable,
                     choose(p, state, which, irv_sim_key(p, origin->id, made->kind, width), width));
  }
  for (irv_sym *x = result.at; side->choices.count && x < result.at + result.count; x++) {
    x->bits = irv_term_substitute(x->bits, &names);
    x->poison = irv_term_substitute(x->poison, &names);
    if (x->number) x->number = irv_term_substitute(x->number, &names);
  }
  irv_map_free(&names);
}

static const sim_value *freeze(sim_prover *p, sim_state *state, sim_which which,
                               const sim_value *value) {
  sim_value *frozen = irv_sim_new_value(p, value->count);
  for (uint32_t i = 0; i < value->count; i++) {
    const sim_scalar *x = value->at[i];
    irv_term is_free = either(x->sym.poison, x->may_be_undef);
    if (irv_sim_knows(p, state->path, irv_bv_not(is_free))) is_free = p->no;
    const uint32_t width = x->sym.bits->width;
    // A value that only may be undef leaves the source no free choice, so the sides share one only
    // if they freeze the very same, poison included.
    const uint64_t poison = x->undefs ? (uint64_t)x->sym.poison->id + 1 : 0;
    const irv_term name = irv_sim_key(p, poison << 32 | x->sym.bits->id, IRV_CHOICE_FREEZE, width);
    const irv_term bits = choose(p, state, which, name, width);
    irv_sym sym = irv_enc_pick(
        is_free, irv_enc_scalar(sim_encoder(p, which), x->sym.type, bits, p->no), x->sym);
    if (sym.object && x->undefs) irv_sim_fail(p, "a frozen pointer that may be undef");
    sym.poison = p->no;
    frozen->at[i] = irv_sim_scalar(p, sym, x->provenance);
  }
  return frozen;
}

// Returns the attributes of a set that can only make a value poison.
static const irv_attr_set *poisoning_attrs(irv_context *context, const irv_attr_set *attrs) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_NONNULL, IRV_ATTR_ALIGN, IRV_ATTR_RANGE,
                                        IRV_ATTR_NOFPCLASS};
  irv_attr kept[IRV_COUNT_OF(kinds)];
  size_t count = 0;
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    if (irv_attr_has(attrs, kinds[i])) kept[count++] = *irv_attr_find(attrs, kinds[i]);
  return count ? irv_attr_set_get(context, kept, count) : NULL;
}

// An instruction with its operands.
typedef struct operation {
  sim_prover *p;
  sim_state *state;
  const irv_inst *inst;
  const sim_value **operands;
  uint32_t count;
  bool has_undef;
} operation;

// Returns a term that tells one lane of this operation on these operands from any other.
static irv_term name_of(const operation *op, uint32_t lane) {
  sim_prover *p = op->p;
  const irv_operation *o = &op->inst->op;
  irv_term name = irv_sim_key(
      p, (uint64_t)irv_inst_intrinsic(op->inst) << 16 | (uint64_t)o->predicate << 8 | o->code, lane,
      o->flags & REWRITING_FLAGS);
  // A gep with one index is told by its term, however its stride is spelt.
  const irv_type *strides = o->code == IRV_OP_GEP && op->count > 2 ? o->type : NULL;
  name = irv_sim_key(p, name->id, (uintptr_t)op->inst->value.type, (uintptr_t)strides);
  for (uint32_t i = 0; i < op->count; i++) {
    const sim_value *value = op->operands[i];
    const irv_value *operand = irv_inst_operand(op->inst, i);
    if (operand->kind == IRV_VALUE_METADATA) name = irv_sim_key(p, name->id, (uintptr_t)operand, 0);
    for (uint32_t k = 0; k < value->count; k++)
      name =
          irv_sim_key(p, name->id, value->at[k]->sym.bits->id, (uintptr_t)value->at[k]->sym.type);
  }
  return name;
}

// Likewise for an operation on floats whose result is left open, so that no term shows its flags or
// what its function does with denormals.
static irv_term name_of_open(const operation *op, sim_which which, uint32_t lane) {
  const irv_attr_set *attrs =
      irv_attrs_of_function(sim_encoder(op->p, which)->running->global.props.attrs);
  const irv_type *const types[] = {op->inst->value.type, irv_inst_operand(op->inst, 0)->type};
  uint64_t modes = 0;
  for (size_t i = 0; i < 2 * IRV_COUNT_OF(types); i++)
    modes = modes << 8 | irv_attr_denormal_mode(attrs, irv_type_scalar(types[i / 2]), i % 2,
                                                op->p->problem->rules.release);
  return irv_sim_key(op->p, name_of(op, lane)->id, op->inst->op.flags, modes);
}

static bool has_poisoning_attrs(const irv_inst *call) {
  const irv_attr_list *attrs = call->op.attrs;
  bool has = poisoning_attrs(call->value.type->context, irv_attrs_of_result(attrs));
  for (uint32_t i = 0; attrs && i < attrs->num_parameters; i++)
    has = has || poisoning_attrs(call->value.type->context, attrs->parameters[i]);
  for (const irv_attachment *a = call->attachments; a; a = a->next)
    has = has || irv_md_kind_role(a->kind) == IRV_ROLE_FACT;
  return has;
}

// Says whether the operands' values bear on whether the result is poison.
static bool poison_depends_on_values(const operation *op) {
  const irv_inst *inst = op->inst;
  const irv_opcode code = inst->op.code;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (inst->op.flags & ~(irv_flags)(REWRITING_FLAGS | IRV_FLAG_NSZ) ||
      irv_opcode_has(code, IRV_TRAIT_SHIFTS) || code == IRV_OP_EXTRACTELEMENT ||
      code == IRV_OP_INSERTELEMENT)
    return true;
  if (code == IRV_OP_CALL)
    return intrinsic == IRV_INTRINSIC_SSHL_SAT || intrinsic == IRV_INTRINSIC_USHL_SAT ||
           (intrinsic >= IRV_INTRINSIC_SMUL_FIX && intrinsic <= IRV_INTRINSIC_UDIV_FIX_SAT) ||
           intrinsic == IRV_INTRINSIC_GET_ACTIVE_LANE_MASK || has_poisoning_attrs(inst);
  for (uint32_t i = 1; code == IRV_OP_SELECT && i < op->count; i++)
    for (uint32_t k = 0; k < op->operands[i]->count; k++)
      if (may_hold(op->operands[i]->at[k]->sym.poison)) return true;
  return false;
}

// Returns `name` with all else that decides when the operation gives poison.
static irv_term name_of_poison(const operation *op, irv_term name) {
  sim_prover *p = op->p;
  const irv_inst *inst = op->inst;
  name = irv_sim_key(p, name->id, inst->op.flags, 0);
  if (inst->op.code == IRV_OP_CALL && has_poisoning_attrs(inst)) {
    for (uint32_t i = 0; i <= op->count; i++) {
      const irv_attr_set *attrs = i < op->count ? irv_attrs_of_parameter(inst->op.attrs, i)
                                                : irv_attrs_of_result(inst->op.attrs);
      name =
          irv_sim_key(p, name->id, (uintptr_t)poisoning_attrs(inst->value.type->context, attrs), 0);
    }
    for (const irv_attachment *a = inst->attachments; a; a = a->next)
      if (irv_md_kind_role(a->kind) == IRV_ROLE_FACT)
        name = irv_sim_key(p, name->id, (uintptr_t)irv_attachment_node(a), a->kind);
  }
  for (uint32_t i = 0; i < op->count; i++)
    for (uint32_t k = 0; k < op->operands[i]->count; k++)
      name = irv_sim_key(p, name->id, op->operands[i]->at[k]->sym.poison->id, 0);
  return name;
}

// Makes a lane opaque. Its poison may have folded away only because two uses of undef were one
// variable, so the term alone does not tell whether that is opaque too.
static void make_opaque(const operation *op, sim_scalar *lane, uint32_t index,
                        irv_term operand_poison) {
  const irv_term name = name_of(op, index);
  irv_sim_make_opaque(op->p, lane, name);
  if (lane->sym.poison != operand_poison || poison_depends_on_values(op))
    lane->sym.poison =
        either(operand_poison, irv_sim_opaque(op->p, name_of_poison(op, name), lane->sym.poison));
}

// Returns when a signed division may overflow because its operands see one undef differently.
static irv_term overflows_by_undef(const operation *op) {
  sim_prover *p = op->p;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(op->inst);
  const bool is_plain = op->inst->op.code == IRV_OP_SDIV || op->inst->op.code == IRV_OP_SREM;
  const bool is_fixed_point =
      intrinsic >= IRV_INTRINSIC_SMUL_FIX && intrinsic <= IRV_INTRINSIC_UDIV_FIX_SAT;
  irv_term any = p->no;
  for (uint32_t i = 0; (is_plain || is_fixed_point) && i < op->operands[0]->count; i++) {
    const sim_scalar *a = op->operands[0]->at[i], *b = op->operands[1]->at[i];
    if (!a->undefs || !b->undefs || !sim_set_meets(a->undefs, b->undefs)) continue;
    const irv_term x = a->sym.bits, y = b->sym.bits;
    if (is_plain && (!may_hold(irv_bv_eq(x, irv_bv_signed_min(p->graph, x->width))) ||
                     !may_hold(irv_bv_is_zero(irv_bv_not(y)))))
      continue;
    const irv_term name = is_plain ? irv_sim_key(p, x->id, y->id, IRV_OP_SDIV) : name_of(op, i);
    any = either(any, irv_sim_opaque(p, name, p->no));
  }
  return any;
}

static bool rearranges(irv_opcode code) {
  return code == IRV_OP_EXTRACTELEMENT || code == IRV_OP_INSERTELEMENT ||
         code == IRV_OP_SHUFFLEVECTOR || code == IRV_OP_EXTRACTVALUE || code == IRV_OP_INSERTVALUE;
}

// Describes a lane of a result that is just a lane of an operand. Returns false if it is none.
static bool describe_moved(const operation *op, sim_scalar *lane) {
  bool found = false;
  for (uint32_t i = 0; i < op->count; i++) {
    for (uint32_t k = 0; k < op->operands[i]->count; k++) {
      const sim_scalar *x = op->operands[i]->at[k];
      if (!irv_sim_same_terms(x, lane)) continue;
      irv_sim_add_undefs(op->p, lane, x);
      lane->is_undef = found ? both(lane->is_undef, x->is_undef) : x->is_undef;
      lane->provenance =
          found ? irv_sim_either_provenance(op->p, lane->provenance, x->provenance) : x->provenance;
      found = true;
    }
  }
  return found;
}

static bool works_by_lanes(const operation *op, uint32_t count) {
  for (uint32_t i = 0; i < op->count; i++)
    if (op->operands[i]->count > 1 && op->operands[i]->count != count) return false;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(op->inst);
  return !rearranges(op->inst->op.code) && op->inst->value.type->kind != IRV_TYPE_STRUCT &&
         (intrinsic < IRV_INTRINSIC_VECTOR_REDUCE_ADD || intrinsic > IRV_INTRINSIC_MASKED_LOAD);
}

// Gives a lane of the result the provenance and undef of the operands' lanes that it comes from.
static void describe_computed(const operation *op, sim_scalar *lane, uint32_t index,
                              uint32_t count) {
  sim_prover *p = op->p;
  const bool by_lanes = works_by_lanes(op, count), is_select = op->inst->op.code == IRV_OP_SELECT;
  bool is_shared = false, is_tied = false;
  irv_term poison = p->no;
  for (uint32_t i = 0; i < op->count; i++) {
    const sim_value *value = op->operands[i];
    const bool is_one = by_lanes && value->count == count;
    for (uint32_t k = is_one ? index : 0; k < (is_one ? index + 1 : value->count); k++) {
      const sim_scalar *x = value->at[k];
      if (lane->sym.object && x->provenance)
        lane->provenance = lane->provenance
                               ? irv_sim_either_provenance(p, lane->provenance, x->provenance)
                               : x->provenance;
      if (!op->has_undef) continue;
      // Only one arm of a select is used, and one use that feeds several lanes ties them together.
      const sim_scalar *condition =
          is_select ? op->operands[0]->at[op->operands[0]->count > 1 ? index : 0] : NULL;
      const bool meets = irv_sim_add_undefs(p, lane, x);
      is_tied |= x->undefs && !is_one && count > 1;
      is_shared |= (is_select ? meets && condition->undefs : meets) || is_tied;
      if (!is_select || !i) poison = either(poison, x->sym.poison);
    }
  }
  if (lane->sym.object && !lane->provenance)
    lane->provenance = irv_sim_outside_provenance(p, &op->state->escaped);
  if (is_shared) make_opaque(op, lane, index, by_lanes ? poison : p->no);
  if (is_tied) irv_sim_tie(p, lane);
  if (!op->has_undef || is_shared || !by_lanes) return;
  if (op->inst->op.code == IRV_OP_BITCAST || op->inst->op.code == IRV_OP_TRUNC)
    lane->is_undef = op->operands[0]->at[index * (op->operands[0]->count > 1)]->is_undef;
  if (is_select && op->operands[0]->count == 1 && !op->operands[0]->at[0]->undefs)
    lane->is_undef =
        irv_bv_ite(op->operands[0]->at[0]->sym.bits, op->operands[1]->at[index]->is_undef,
                   op->operands[2]->at[index]->is_undef);
}

static const sim_value *describe(const operation *op, irv_syms syms) {
  sim_prover *p = op->p;
  sim_value *value = irv_sim_new_value(p, syms.count);
  sim_scalar seen = {.may_be_undef = p->no};
  for (uint32_t i = 0; i < syms.count; i++) {
    sim_scalar *lane = irv_sim_scalar(p, syms.at[i], NULL);
    value->at[i] = lane;
    if (irv_term_is_true(lane->sym.poison)) {
      lane->provenance = irv_sim_constant_provenance(p, lane->sym);
    } else if (!rearranges(op->inst->op.code) || !describe_moved(op, lane)) {
      describe_computed(op, lane, i, syms.count);
    } else if (op->inst->op.code == IRV_OP_SHUFFLEVECTOR && !irv_term_is_true(lane->is_undef) &&
               irv_sim_add_undefs(p, &seen, lane)) {
      irv_sim_make_opaque(p, lane, name_of(op, i));
      irv_sim_tie(p, lane);
    }
  }
  return value;
}

// Flags that allow rewrites give results that the encoder does not bound. They are choices, named
// after the operation, so that the target can have only those that the source has.
static void leave_open(const operation *op, sim_which which, irv_syms result) {
  const irv_md_node *accuracy = irv_attachment_get(&op->inst->value, IRV_KIND_FPMATH);
  if (accuracy) irv_sim_give_up(op->p, "!fpmath");
  for (uint32_t i = 0; op->inst->op.flags & REWRITING_FLAGS && i < result.count; i++) {
    irv_sym *x = &result.at[i];
    if (x->object) continue;
    x->bits = choose(op->p, op->state, which, name_of_open(op, which, i), x->bits->width);
    if (x->number) x->number = x->bits;
  }
}

static bool note_captures(const operation *op, sim_which which) {
  const irv_opcode code = op->inst->op.code;
  if (code != IRV_OP_PTRTOINT && code != IRV_OP_PTRTOADDR && code != IRV_OP_ICMP) return true;
  for (uint32_t i = 0; i < op->count && op->operands[i]->at[0]->provenance; i++) {
    const sim_set roots = irv_sim_roots_of(op->operands[i]);
    const bool with_null = code == IRV_OP_ICMP && op->inst->op.predicate <= IRV_ICMP_NE &&
                           irv_inst_operand(op->inst, !i)->kind == IRV_VALUE_NULL;
    if (!irv_sim_capture(op->p, op->state, which, &roots,
                         code == IRV_OP_PTRTOINT ? IRV_CAPTURE_ALL
                         : with_null             ? IRV_CAPTURE_ADDRESS_IS_NULL
                                                 : IRV_CAPTURE_ADDRESS) ||
        (with_null && which == SIM_TARGET &&
         !irv_sim_may_test_for_null(op->p, op->state, op->operands[i])))
      return false;
  }
  return true;
}

// The encoder sees no undef here, so what must be well defined is checked apart.
static bool check_undef(const operation *op, sim_which which, const sim_value *result) {
  const irv_inst *inst = op->inst;
  if (inst->op.code != IRV_OP_CALL) return true;
  for (uint32_t i = 0; i < op->count; i++) {
    const bool is_needed =
        (i && inst->op.bundles) ||
        irv_attr_has(irv_attrs_of_parameter(inst->op.attrs, i), IRV_ATTR_NOUNDEF);
    for (uint32_t k = 0; is_needed && k < op->operands[i]->count; k++)
      if (!irv_sim_insist_defined(op->p, op->state, which, op->operands[i]->at[k])) return false;
  }
  const bool is_needed = irv_attr_has(irv_attrs_of_result(inst->op.attrs), IRV_ATTR_NOUNDEF) ||
                         irv_attachment_get(&inst->value, IRV_KIND_NOUNDEF);
  for (uint32_t k = 0; is_needed && k < result->count; k++)
    if (!irv_sim_insist_defined(op->p, op->state, which, result->at[k])) return false;
  return true;
}

// The encoder's memory is not the prover's, so it must not be asked what is dereferenceable.
static bool speaks_of_memory(const irv_inst *inst) {
  for (uint32_t i = 0; inst->op.bundles && i < inst->op.bundles->count; i++)
    if (irv_symbol_starts_with(inst->op.bundles->items[i].tag, "dereferenceable")) return true;
  return irv_attachment_get(&inst->value, IRV_KIND_DEREFERENCEABLE) ||
         irv_attachment_get(&inst->value, IRV_KIND_DEREFERENCEABLE_OR_NULL);
}

// Opaque results and choices are named after their operands, whose order must then not matter.
static void put_in_order(const operation *op) {
  const sim_value *first = op->operands[0];
  if (!irv_opcode_has(op->inst->op.code, IRV_TRAIT_COMMUTATIVE) || !first->count ||
      first->at[0]->sym.bits->id <= op->operands[1]->at[0]->sym.bits->id)
    return;
  op->operands[0] = op->operands[1];
  op->operands[1] = first;
}

static bool has_wide_floats(const irv_type *type) {
  return irv_type_is_float(irv_type_scalar(type)) && irv_type_scalar(type)->kind > IRV_TYPE_DOUBLE;
}

// Says whether an instruction is arithmetic on a format that the encoder does not model.
static bool is_wide_arithmetic(const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const bool is_arithmetic = irv_opcodes[code].form == IRV_FORM_BINARY || code == IRV_OP_FNEG ||
                             code == IRV_OP_FCMP ||
                             (irv_opcodes[code].form == IRV_FORM_CAST && code != IRV_OP_BITCAST);
  return is_arithmetic && !irv_type_is_vector(inst->value.type) &&
         (has_wide_floats(inst->value.type) || has_wide_floats(irv_inst_operand(inst, 0)->type));
}

// Its result is a choice, which the source can share only if it does just the same.
static irv_syms leave_unknown(const operation *op, sim_which which) {
  sim_prover *p = op->p;
  irv_side *side = sim_encoder(p, which);
  const irv_type *type = op->inst->value.type;
  const irv_opcode code = op->inst->op.code;
  const irv_term name = name_of_open(op, which, 0);
  const uint32_t width = irv_enc_width(side, type);
  const irv_term outcome = choose(p, op->state, which, name, width + 1);
  const bool may_poison = op->inst->op.flags || code == IRV_OP_FPTOSI || code == IRV_OP_FPTOUI;
  irv_term poison = may_poison ? irv_bv_sign(outcome) : p->no;
  for (uint32_t i = 0; i < op->count; i++)
    poison = either(poison, op->operands[i]->at[0]->sym.poison);
  irv_sym *result = SIM_NEW(p, irv_sym, 1);
  *result = irv_enc_scalar(side, type, irv_bv_extract(outcome, 0, width), poison);
  return (irv_syms){result, 1};
}

const sim_value *irv_sim_compute(sim_prover *p, sim_state *state, sim_which which) {
  const irv_inst *inst = state->sides[which].inst;
  const uint32_t count = inst->value.num_operands;
  operation op = {p, state, inst, SIM_NEW(p, const sim_value *, count),
                  count - irv_inst_is_call(inst)};
  const irv_step step = {&inst->op, inst->value.type, &inst->value, SIM_NEW(p, irv_syms, count)};
  irv_side *side = start_encoder(p, state, which, inst);
  for (uint32_t i = 0; i < op.count; i++) {
    op.operands[i] = irv_sim_operand(p, state, which, i);
    for (uint32_t k = 0; k < op.operands[i]->count; k++)
      op.has_undef |= op.operands[i]->at[k]->undefs != NULL;
  }
  put_in_order(&op);
  for (uint32_t i = 0; i < op.count; i++) step.operands[i] = syms_of(p, op.operands[i]);
  if (op.count < count) step.operands[op.count] = irv_enc_blank(side, irv_call_callee(inst)->type);
  if (!irv_sim_tick(p) || !note_captures(&op, which)) return NULL;
  if (inst->op.code == IRV_OP_FREEZE) return freeze(p, state, which, op.operands[0]);
  if (which == SIM_TARGET &&
      (speaks_of_memory(inst) || !irv_sim_has_no_new_metadata(p, NULL, inst)))
    irv_sim_give_up(p, "an assumption or metadata that is not modelled");
  const irv_syms syms = is_wide_arithmetic(inst)
                            ? leave_unknown(&op, which)
                            : irv_enc_copy(side, irv_enc_evaluate(side, &step));
  if (side->calls.count) irv_sim_give_up(p, "an intrinsic that is not modelled");
  if (!irv_sim_tick(p)) return NULL;
  const irv_term undefined = either(side->undefined, overflows_by_undef(&op));
  name_choices(p, state, which, syms);
  leave_open(&op, which, syms);
  const sim_value *result = describe(&op, syms);
  if (!irv_sim_insist(p, state, which, irv_bv_not(undefined)) || !check_undef(&op, which, result))
    return NULL;
  if (which == SIM_SOURCE) irv_sim_note_computed(p, result);
  return which == SIM_SOURCE || rearranges(inst->op.code)
             ? result
             : irv_sim_use_equivalents(p, state, result);
}

static const sim_value *with_poison_of(sim_prover *p, const sim_value *value, irv_syms syms) {
  sim_value *result = irv_sim_new_value(p, value->count);
  for (uint32_t i = 0; i < value->count; i++) {
    sim_scalar *lane = irv_pool_copy(&p->pool, value->at[i], sizeof *lane);
    lane->sym.poison = syms.at[i].poison;
    result->at[i] = lane;
  }
  return result;
}

static const sim_value *insist_all_defined(sim_prover *p, sim_state *state, sim_which which,
                                           const sim_value *value) {
  sim_value *defined = irv_sim_new_value(p, value->count);
  for (uint32_t i = 0; i < value->count; i++) {
    if (!irv_sim_insist_defined(p, state, which, value->at[i])) return NULL;
    irv_sym sym = irv_sim_settled(p, state->path, value->at[i])->sym;
    sym.poison = p->no;
    defined->at[i] = irv_sim_scalar(p, sym, value->at[i]->provenance);
  }
  return defined;
}

const sim_value *irv_sim_apply_metadata(sim_prover *p, sim_state *state, sim_which which,
                                        const irv_inst *inst, const sim_value *value) {
  if (!inst->attachments || !value->count) return value;
  if (which == SIM_TARGET && speaks_of_memory(inst)) irv_sim_give_up(p, "!dereferenceable");
  if (irv_attachment_get(&inst->value, IRV_KIND_NOUNDEF))
    value = insist_all_defined(p, state, which, value);
  if (!value || p->obstacle) return NULL;
  irv_side *side = start_encoder(p, state, which, inst);
  value = with_poison_of(p, value, irv_enc_apply_metadata(side, syms_of(p, value)));
  return irv_sim_insist(p, state, which, irv_bv_not(side->undefined)) ? value : NULL;
}

const sim_value *irv_sim_apply_attrs(sim_prover *p, sim_state *state, sim_which which,
                                     const sim_value *value, const irv_attr_set *attrs) {
  if (!attrs || !value || !value->count) return value;
  const irv_facts facts = irv_facts_of(p->problem->layout, attrs, NULL);
  // The alignment of a byval argument is that of the copy.
  const irv_attr_set *poisoning =
      facts.byval && which == SIM_SOURCE
          ? NULL
          : poisoning_attrs(irv_function_type(p->task->source)->context, attrs);
  if (poisoning)
    value = with_poison_of(p, value,
                           irv_enc_apply_attrs(start_encoder(p, state, which, NULL),
                                               syms_of(p, value), poisoning, NULL));
  const uint64_t size = IRV_MAX(facts.dereferenceable, facts.pointee);
  if (facts.noundef || size || facts.dereferenceable_or_null)
    value = insist_all_defined(p, state, which, value);
  if (value && which == SIM_TARGET && facts.dereferenceable_or_null > size &&
      !irv_sim_knows(p, state->path, irv_bv_is_zero(value->at[0]->sym.bits)) &&
      !irv_sim_probe(p, state, which, value->at[0], facts.dereferenceable_or_null))
    return NULL;
  return value && (!size || irv_sim_probe(p, state, which, value->at[0], size)) ? value : NULL;
}
