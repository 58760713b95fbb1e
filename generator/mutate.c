#include "generator/mutate.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/facts.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"
#include "generator/mutations/editor.h"
#include "generator/retype.h"
#include "ir/analysis/cfg.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"

// What new code may hold: nothing that needs a block, a global or an object of its own.
#define ALWAYS \
  (IRV_GEN_FLAGS | IRV_GEN_IDIOMS | IRV_GEN_VARIANTS | IRV_GEN_INTRINSICS | IRV_GEN_CASTS | \
   IRV_GEN_SELECTS)
#define SOMETIMES \
  (IRV_GEN_FACTS | IRV_GEN_POISON | IRV_GEN_FREEZES | IRV_GEN_DIVISION | IRV_GEN_ODD_WIDTHS)

enum { TRIES = 24, MOST_SPLICED = 4 };

typedef struct mutator {
  irv_gen gen;
  const irv_mutate_options *options;
  irv_function *function;
} mutator;

static size_t count_insts(const irv_function *function) {
  irv_function_number(function);
  return function->num_values - function->num_arguments;
}

static irv_inst *any_inst(irv_gen *g, const irv_function *function) {
  size_t skip = irv_gen_below(g, count_insts(function));
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block)
      if (!skip--) return inst;
  }
  return NULL;
}

static bool is_reusable(const irv_value *value) {
  const irv_inst *inst = irv_as_inst(value);
  const irv_argument *argument = irv_as_argument(value);
  const irv_attr_set *attrs =
      argument ? irv_attrs_of_parameter(argument->function->global.props.attrs, value->index)
               : NULL;
  return irv_gen_handles(value->type) && !irv_attr_has(attrs, IRV_ATTR_SWIFTERROR) &&
         !(inst && (inst->op.flags & IRV_FLAG_SWIFTERROR || irv_inst_is_terminator(inst)));
}

// Takes the types and constants of new code from those around it.
static void learn_from(irv_gen *g, irv_value *value) {
  if (!irv_gen_handles(value->type) || irv_type_is_pointer(value->type)) return;
  const irv_type *scalar = irv_type_scalar(value->type);
  if (value->kind == IRV_VALUE_INT || value->kind == IRV_VALUE_FLOAT)
    g->recent[g->num_recent++ % IRV_GEN_RECENT] = value;
  if (irv_type_is_float(scalar)) {
    g->features |= IRV_GEN_FLOATS;
    g->float_types[0] = scalar;
  } else if (scalar->bits > 1 && scalar != g->int_types[0]) {
    g->int_types[1] = g->int_types[0];
    g->int_types[0] = scalar;
  }
  if (!irv_type_is_vector(value->type)) return;
  g->features |= IRV_GEN_VECTORS;
  g->lanes[0] = irv_gen_lanes(value->type);
}

// Gets ready to write code before `inst`, with the values that dominate it in scope.
static void stand_before(mutator *m, irv_inst *inst) {
  irv_gen *g = &m->gen;
  g->body.at = irv_before(inst);
  g->body.function = m->function;
  g->body.scope.count = g->body.num_arguments = 0;
  for (uint32_t i = 0; i < m->function->num_arguments; i++) {
    irv_value *argument = irv_function_argument(m->function, i);
    if (g->body.num_arguments < IRV_GEN_MAX_ARGUMENTS && is_reusable(argument))
      g->body.arguments[g->body.num_arguments++] = (irv_gen_slot){argument};
  }
  irv_cfg cfg = irv_cfg_build(m->function);
  irv_inst *nearest[IRV_GEN_WINDOW];
  size_t count = 0;
  for (const irv_block *block = inst->block; block; block = irv_cfg_at(&cfg, block)->dominator)
    for (irv_inst *other = block == inst->block ? inst->previous : block->last;
         other && count < IRV_GEN_WINDOW; other = other->previous)
      if (is_reusable(&other->value)) nearest[count++] = other;
  irv_cfg_free(&cfg);
  while (count--) {
    IRV_PUSH(g->body.scope, (irv_gen_slot){&nearest[count]->value});
    for (uint32_t i = 0; i < nearest[count]->value.num_operands; i++)
      learn_from(g, irv_inst_operand(nearest[count], i));
  }
  for (uint32_t i = 0; i < inst->value.num_operands; i++) learn_from(g, irv_inst_operand(inst, i));
}

static bool tweak(mutator *m, irv_inst *inst) {
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_type *type = irv_inst_operand(inst, i)->type;
    if (!irv_gen_handles(type) && type->kind != IRV_TYPE_LABEL) return false;
  }
  return irv_gen_tweak(&m->gen, inst);
}

// Each returns what an operand is to become, written before its instruction; or NULL.
typedef irv_value *operand_change(mutator *m, irv_inst *inst, uint32_t index, irv_value *old);

static irv_value *to_constant(mutator *m, irv_inst *inst, uint32_t index, irv_value *old) {
  return irv_type_is_pointer(old->type) ? NULL : irv_gen_constant_for(&m->gen, inst, index, NULL);
}

static irv_value *to_other(mutator *m, irv_inst *inst, uint32_t index, irv_value *old) {
  (void)inst, (void)index;
  irv_gen_slot slots[IRV_GEN_MAX_VISIBLE];
  const size_t count = irv_gen_visible(&m->gen, old->type, slots);
  return count ? slots[irv_gen_below(&m->gen, count)].value : NULL;
}

static irv_value *to_fresh_code(mutator *m, irv_inst *inst, uint32_t index, irv_value *old) {
  (void)inst, (void)index;
  irv_gen *g = &m->gen;
  if (irv_type_is_pointer(old->type)) return NULL;
  // The old operand is the likeliest input of the new code.
  for (unsigned i = 0; !irv_is_constant(old) && is_reusable(old) && i < IRV_GEN_WINDOW / 4; i++)
    IRV_PUSH(g->body.scope, (irv_gen_slot){old});
  return irv_gen_value(g, old->type, 1 + irv_gen_percent(g, 30));
}

static irv_value *to_variant(mutator *m, irv_inst *inst, uint32_t index, irv_value *old) {
  (void)inst, (void)index;
  irv_gen *g = &m->gen;
  irv_value *variant = irv_gen_variant_of(g, old);
  if (!variant || irv_gen_percent(g, 30)) return variant;
  if (irv_gen_percent(g, 50))
    return irv_gen_emit_binary(g, irv_gen_binary_opcode(g, old->type, true), old, variant);
  return irv_gen_emit_select(g, irv_gen_value(g, g->bool_type, irv_gen_below(g, 2)), old, variant);
}

// Gives some earlier value one more use.
static irv_value *with_extra_use(mutator *m, irv_inst *inst, uint32_t index, irv_value *old) {
  irv_value *other = irv_type_is_pointer(old->type) ? NULL : to_other(m, inst, index, old);
  if (!other || other == old || !irv_as_inst(other)) return NULL;
  return irv_gen_emit_binary(&m->gen, irv_gen_binary_opcode(&m->gen, old->type, true), old, other);
}

static bool is_spliceable(const irv_inst *inst) {
  const irv_form form = irv_opcodes[inst->op.code].form;
  bool plain = form != IRV_FORM_CALL && (form != IRV_FORM_OTHER || inst->op.code == IRV_OP_SELECT);
  for (uint32_t i = 0; plain && i < inst->value.num_operands; i++) {
    const irv_type *type = irv_inst_operand(inst, i)->type;
    plain = irv_gen_handles(type) && !irv_type_is_pointer(type);
  }
  return plain;
}

// Writes a copy of a donor's expression, with values from here for its leaves.
static irv_value *splice(mutator *m, irv_value *value, unsigned *budget, irv_value **leaf) {
  irv_gen *g = &m->gen;
  const irv_inst *inst = irv_as_inst(value);
  if (value->kind == IRV_VALUE_INT || value->kind == IRV_VALUE_FLOAT) return value;
  if (!inst || !*budget || !is_spliceable(inst)) {
    irv_value *chosen =
        *leaf && (*leaf)->type == value->type ? *leaf : irv_gen_value(g, value->type, 0);
    if (chosen == *leaf) *leaf = NULL;
    return chosen;
  }
  --*budget;
  irv_value *operands[3];
  for (uint32_t i = 0; i < value->num_operands; i++)
    operands[i] = splice(m, irv_operand(value, i), budget, leaf);
  irv_operation op = inst->op;
  op.flags &= irv_opcode_flags_in(op.code, g->llvm);
  return irv_gen_keep(
      g, &irv_inst_create(g->body.at, &op, value->type, operands, value->num_operands)->value);
}

static irv_value *to_donated(mutator *m, irv_inst *inst, uint32_t index, irv_value *old) {
  (void)inst, (void)index;
  const irv_function *donor = m->options->donor;
  for (unsigned try = 0; donor && donor->first && try < TRIES / 4; try++) {
    irv_inst *root = any_inst(&m->gen, donor);
    unsigned budget = MOST_SPLICED;
    if (root->value.type == old->type && is_spliceable(root))
      return splice(m, &root->value, &budget, &old);
  }
  return NULL;
}

static bool change_operand(mutator *m, irv_inst *inst) {
  static operand_change *const changes[] = {to_constant,    to_other,      to_other,
                                            to_fresh_code,  to_fresh_code, to_variant,
                                            with_extra_use, to_donated};
  irv_gen *g = &m->gen;
  if (!inst->value.num_operands) return false;
  const uint32_t index = irv_gen_below(g, inst->value.num_operands);
  if (!irv_gen_operand_is_free(inst, index)) return false;
  irv_value *old = irv_inst_operand(inst, index);
  const irv_inst *last_old = inst->previous;
  irv_value *changed = IRV_GEN_PICK(g, changes)(m, inst, index, old);
  if (!changed || changed == old) return false;
  irv_set_operand(&inst->value, index, changed);
  irv_md_node *location = irv_attachment_get(&inst->value, IRV_KIND_DBG);
  for (irv_inst *added = inst->previous; location && added != last_old; added = added->previous)
    irv_attachment_set(&added->value, IRV_KIND_DBG, location);
  return true;
}

// Moves an instruction past the next, if that does not use it and at least one touches memory.
static bool swap_with_next(irv_inst *inst) {
  irv_inst *next = inst->next;
  if (!next || irv_inst_is_terminator(next) || !irv_is_open(next) || inst->op.code == IRV_OP_ALLOCA)
    return false;
  const unsigned touches = IRV_TRAIT_READS | IRV_TRAIT_WRITES;
  if (!(irv_opcodes[inst->op.code].traits & touches) || next->records) return false;
  for (uint32_t i = 0; i < next->value.num_operands; i++)
    if (irv_inst_operand(next, i) == &inst->value) return false;
  irv_inst_move(inst, irv_after(next));
  return true;
}

static bool change_types(mutator *m) {
  irv_gen *g = &m->gen;
  if (m->options->keep_signature) return false;
  irv_function *changed = NULL;
  if (irv_gen_percent(g, 35)) {
    changed = irv_function_reshape(m->function, NULL, 2U << irv_gen_below(g, 2), false);
  } else {
    static const uint8_t widths[] = {2, 3, 4, 5, 7, 8, 12, 16, 24, 32, 33, 64, 128};
    changed = irv_function_resize(m->function, g->int_types[0],
                                  irv_type_int(g->context, IRV_GEN_PICK(g, widths)));
  }
  if (changed) m->function = changed;
  return changed;
}

static bool mutate_once(mutator *m) {
  irv_inst *inst = any_inst(&m->gen, m->function);
  if (!irv_is_open(inst)) return false;
  stand_before(m, inst);
  const unsigned roll = irv_gen_below(&m->gen, 100);
  if (roll < 45) return tweak(m, inst);
  if (roll < 82) return change_operand(m, inst);
  return roll < 90 ? swap_with_next(inst) : change_types(m);
}

irv_function *irv_mutate(irv_function *function, const irv_mutate_options *options) {
  mutator m = {.options = options, .function = function};
  irv_rng rng = irv_rng_for(options->seed, 0);
  irv_gen_features features = ALWAYS | (SOMETIMES & (irv_gen_features)irv_rng_next(&rng));
  if (options->undef && irv_rng_percent(&rng, 30)) features |= IRV_GEN_UNDEF;
  irv_gen_start(&m.gen, function->global.module, options->llvm, rng, features);
  static const uint8_t counts[] = {1, 1, 1, 2, 2, 3};
  const unsigned wanted = options->count ? options->count : IRV_GEN_PICK(&m.gen, counts);
  unsigned made = 0;
  // Where rounding is strict, or there is no frame, no ordinary instruction may be added.
  const bool closed = irv_function_has_attr(function, IRV_ATTR_STRICTFP) ||
                      irv_function_has_attr(function, IRV_ATTR_NAKED);
  for (unsigned try = 0; !closed && made < wanted && try < wanted * TRIES; try++)
    made += mutate_once(&m);
  IRV_VEC_FREE(m.gen.body.scope);
  return made ? m.function : NULL;
}
