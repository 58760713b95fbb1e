// How much there is to read in a module: the order in which the reducer prefers its candidates.
#include "corpus/reduce/edits/edit.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"

enum {
  INSTRUCTION = 10000,
  GLOBAL = 4000,
  EDGE = 2000,
  ARGUMENT = 600,
  DETAIL = 200,
  LANE = 20,
  NUMBER = 4
};

static uint64_t type_weight(const irv_type *type) {
  const irv_type *scalar = irv_type_scalar(type);
  // Of the narrow widths, i8 is the one that a reader knows by heart.
  const uint64_t bits =
      irv_type_is_int(scalar) && scalar->bits != 8 ? IRV_MIN(scalar->bits, 256) + 40 : 0;
  return bits + (irv_type_is_vector(type) ? DETAIL + LANE * IRV_MIN(type->count, 64) : 0);
}

static uint64_t constant_weight(const irv_value *constant) {
  if (irv_const_is_null(constant)) return 0;
  if (constant->kind == IRV_VALUE_UNDEF || constant->kind == IRV_VALUE_POISON) return DETAIL;
  if (constant->kind == IRV_VALUE_EXPR) return EDGE;
  const irv_value *splat =
      irv_type_is_vector(constant->type) ? irv_const_splat_value(constant, false) : constant;
  int64_t number;
  if (!splat || !irv_const_to_int(splat, &number)) return splat ? DETAIL / 2 : DETAIL;
  const uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
  return (uint64_t)(NUMBER + (number < 0)) + 2 * (uint64_t)(63 - __builtin_clzll(magnitude | 1));
}

static uint64_t details_of(const irv_value *owner, const irv_attr_list *list) {
  uint64_t count = 0;
  for (const irv_attachment *attachment = irv_attachments(owner); attachment;
       attachment = attachment->next)
    count++;
  if (!list) return count;
  count += (list->function ? list->function->count : 0) + (list->result ? list->result->count : 0);
  for (uint32_t i = 0; i < list->num_parameters; i++)
    count += list->parameters[i] ? list->parameters[i]->count : 0;
  return count;
}

static uint64_t inst_weight(const irv_inst *inst) {
  uint64_t details = details_of(&inst->value, inst->op.attrs) +
                     (uint64_t)__builtin_popcount(inst->op.flags) +
                     (inst->op.tail != IRV_TAIL_NONE) + (inst->op.ordering != IRV_ORDER_NOT_ATOMIC);
  for (const irv_record *record = inst->records; record; record = record->next) details++;
  uint64_t weight = INSTRUCTION + DETAIL * details +
                    EDGE * (uint64_t)irv_inst_num_successors(inst) + type_weight(inst->value.type);
  // Of each family, the table of opcodes has the plainest first.
  weight += 2 * NUMBER * (uint64_t)inst->op.code + (inst->op.flags == IRV_FLAG_NUW) +
            !!(inst->op.flags & IRV_FLAG_NINF);
  if (irv_inst_is_call(inst))
    weight += irv_call_num_arguments(inst) +
              (irv_call_function(inst) == inst->block->function ? EDGE : 0);
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_value *operand = irv_inst_operand(inst, i);
    weight += type_weight(operand->type) +
              (irv_is_uniqued(operand) ? NUMBER + constant_weight(operand) : 0);
  }
  return weight;
}

uint64_t irv_function_weight(const irv_function *function) {
  uint64_t weight = DETAIL * details_of(&function->global.value, function->global.props.attrs);
  if (irv_operand(&function->global.value, IRV_FUNCTION_PERSONALITY)) weight += DETAIL;
  // The first two weigh less than a constant, since a case with a variable shows the rule better.
  for (uint32_t i = 0; function->first && i < function->num_arguments; i++)
    weight += i < 2 ? 1 : ARGUMENT;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) weight += inst_weight(inst);
  }
  return weight;
}

static uint64_t global_weight(const irv_global *global) {
  const irv_global_properties *props = &global->props;
  const bool is_plain = !props->linkage && !props->visibility && !props->unnamed_addr &&
                        !props->dso_local && !props->section && !props->comdat &&
                        !props->thread_local_mode;
  const uint64_t weight = DETAIL * (uint64_t)(!is_plain + (props->calling_convention != 0));
  const irv_function *function = irv_as_function(&global->value);
  // A declaration that is used weighs nothing, so that an edit of code is weighed by its function.
  if (function)
    return weight + irv_function_weight(function) +
           (function->first || !global->value.uses ? GLOBAL : 0);
  const irv_value *target = irv_global_target(global);
  return weight + GLOBAL + DETAIL * details_of(&global->value, props->attrs) +
         (target ? DETAIL + constant_weight(target) : 0);
}

uint64_t irv_module_weight(const irv_module *module) {
  // A triple brings its layout back as soon as opt has run, so to drop that gains nothing.
  const unsigned target = module->triple ? 2 : module->layout->text->size != 0;
  uint64_t weight = DETAIL * (uint64_t)(target + !!module->assembly);
  for (const irv_named_md *list = module->first_named_md; list; list = list->next)
    weight += DETAIL * (1 + list->count);
  IRV_FOR_EACH_GLOBAL (global, module) weight += global_weight(global);
  return weight;
}
