// Blocks are compared by hash, which ignores names and the order of blocks. An operand counts as
// the operation that made it, so a change does not spread to all that follows from it.
#include "oracle/testing/changes.h"

#include "ir/analysis/cfg.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "ir/support/map.h"
#include "ir/text/print.h"

enum { OPERAND_DEPTH = 2 };

static uint64_t hash_value(const irv_value *value, unsigned depth) {
  if (value->kind == IRV_VALUE_BLOCK) {
    const irv_inst *first = ((const irv_block *)value)->first;
    return depth ? hash_value(&first->value, depth - 1) : 0;
  }
  uint64_t hash = irv_hash_pointer(value->kind, value->type);
  if (value->kind == IRV_VALUE_METADATA) return hash;
  if (value->kind == IRV_VALUE_ARGUMENT) return irv_hash_mix(hash, value->index);
  if (irv_is_global(value)) return irv_hash_pointer(hash, value->name);
  const irv_operation *operation = irv_operation_of(value);
  if (!operation && !value->num_operands) return irv_hash_pointer(hash, value);
  if (operation) hash = irv_hash_mix(hash, depth ? irv_operation_hash(operation) : operation->code);
  for (size_t i = 0; depth && i < value->num_operands; i++)
    hash = irv_hash_mix(hash, hash_value(irv_operand(value, i), depth - 1));
  return hash;
}

static const void *key_of(const irv_block *block) {
  uint64_t hash = 0;
  IRV_FOR_EACH_INST (inst, block) {
    hash = irv_hash_mix(hash, hash_value(&inst->value, OPERAND_DEPTH));
    // Two operands that were made alike are told apart by their distance.
    for (size_t i = 0; i < inst->value.num_operands; i++) {
      const irv_inst *operand = irv_as_inst(irv_inst_operand(inst, i));
      if (operand && operand->block == block)
        hash = irv_hash_mix(hash, inst->value.index - operand->value.index);
    }
    for (const irv_attachment *it = inst->attachments; it; it = it->next)
      if (irv_md_kind_role(it->kind) == IRV_ROLE_FACT) hash = irv_hash_mix(hash, it->kind);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the map takes any word but zero as a key
  return (const void *)(uintptr_t)(hash | 1);
}

static bool is_always_undefined(const irv_block *block) {
  IRV_FOR_EACH_INST (inst, block)
    if (irv_inst_is_call(inst)) return false;
  return block->last->op.code == IRV_OP_UNREACHABLE;
}

void irv_find_changes(irv_changes *changes, const irv_function *source,
                      const irv_function *target) {
  irv_function_number(source);
  irv_function_number(target);
  changes->source = source;
  changes->target = target;
  changes->blocks.count = changes->changed = changes->reached = 0;
  irv_map unmatched = {0};
  IRV_FOR_EACH_BLOCK (block, source) irv_map_at(&unmatched, key_of(block))->number++;
  irv_cfg cfg = irv_cfg_build(target);
  IRV_FOR_EACH_BLOCK (block, target) {
    irv_map_entry *like = irv_map_find(&unmatched, key_of(block));
    const bool is_old = like && like->number;
    if (is_old) like->number--;
    const bool counts = !is_old && irv_cfg_reaches(&cfg, block) && !is_always_undefined(block);
    IRV_PUSH(changes->blocks, counts ? IRV_CHANGE_UNREACHED : IRV_CHANGE_NONE);
    changes->changed += counts;
  }
  irv_cfg_free(&cfg);
  irv_map_free(&unmatched);
}

irv_coverage irv_coverage_of(const irv_changes *changes) {
  irv_coverage coverage = {changes->changed, changes->reached};
  if (changes->reached == changes->changed) return coverage;
  irv_buffer labels = {0};
  // The printer would count the function's unnamed values anew for each label.
  uint64_t number = 0;
  for (size_t i = 0; i < changes->target->num_arguments; i++)
    number += !irv_function_argument(changes->target, i)->name;
  IRV_FOR_EACH_BLOCK (block, changes->target) {
    if (changes->blocks.items[block->value.index] == IRV_CHANGE_UNREACHED) {
      irv_buffer_puts(&labels, labels.size ? " %" : "%");
      if (block->value.name)
        irv_print_name(&labels, 0, block->value.name);
      else
        irv_buffer_put_uint(&labels, number);
    }
    number += !block->value.name;
    IRV_FOR_EACH_INST (inst, block)
      number += !inst->value.name && !irv_type_is_void(inst->value.type);
  }
  coverage.unreached = irv_buffer_take(&labels);
  return coverage;
}

void irv_changes_free(irv_changes *changes) { IRV_VEC_FREE(changes->blocks); }
