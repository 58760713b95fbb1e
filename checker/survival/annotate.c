#include "checker/survival/survival.h"

#include "checker/survival/trace.h"
#include "ir/analysis/loops.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"
#include "ir/core/debug_build.h"
#include "ir/core/layout.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"

#include <inttypes.h>
#include <stdio.h>

// Passes keep the names of instructions and blocks, and hand them on to replacements.
static void put_number_in_name(irv_value *value, char letter, uint32_t number) {
  char name[64];
  snprintf(name, sizeof name, "%c%" PRIu32 "_%s", letter, number,
           value->name ? value->name->data : "");
  irv_value_set_name_text(value, name);
}

// Says whether it is a call that only a cast may separate from the return of its result.
static bool ends_function(const irv_inst *inst) {
  return inst->op.tail == IRV_TAIL_MUST ||
         irv_inst_intrinsic(inst) == IRV_INTRINSIC_EXPERIMENTAL_DEOPTIMIZE;
}

// Returns the instruction before which the record of `inst` goes, or NULL if it can have none.
static irv_inst *place_of_record(const irv_inst *inst, irv_inst *first_plain) {
  const irv_type *type = inst->value.type;
  if (!type->sized || type->has_scalable || irv_type_is_aggregate(type) ||
      type->kind == IRV_TYPE_TARGET || type->kind == IRV_TYPE_X86_AMX ||
      inst->op.flags & IRV_FLAG_SWIFTERROR)
    return NULL;
  if (ends_function(inst) || (inst->previous && ends_function(inst->previous))) return NULL;
  return inst->op.code == IRV_OP_PHI ? first_plain : inst->next;
}

// A function's scopes: its subprogram, and a lexical block for each loop.
typedef struct scopes {
  irv_cfg cfg;
  irv_loops loops;
  irv_md_node *subprogram, **blocks;
} scopes;

static irv_md_node *scope_of(const scopes *s, uint32_t loop) {
  return loop == IRV_NO_LOOP ? s->subprogram : s->blocks[loop];
}

static uint32_t loop_of(const scopes *s, const irv_block *block) {
  return irv_cfg_reaches(&s->cfg, block) ? s->loops.innermost[block->value.index] : IRV_NO_LOOP;
}

static void make_scopes(scopes *s, irv_function *function, irv_md_node *unit) {
  *s = (scopes){irv_cfg_build(function), .subprogram = irv_di_define_subprogram(function, unit, 1)};
  s->loops = irv_loops_build(&s->cfg);
  s->blocks = IRV_NEW_ARRAY(irv_md_node *, s->loops.num_loops + 1);
  for (uint32_t i = 0; i < s->loops.num_loops; i++) {
    const irv_inst *first = s->loops.order[s->loops.loops[i].first]->first;
    s->blocks[i] = irv_di_lexical_block(scope_of(s, s->loops.loops[i].parent),
                                        first->value.index - function->num_arguments + 1, 1);
  }
}

// A variable is declared in the innermost loop that holds its value and all the uses, as a
// programmer would declare it.
static irv_md_node *scope_of_variable(const scopes *s, const irv_inst *inst) {
  uint32_t loop = loop_of(s, inst->block);
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_block *block = irv_as_inst(use->user)->block;
    while (loop != IRV_NO_LOOP && irv_cfg_reaches(&s->cfg, block) &&
           !irv_loop_holds(&s->loops, loop, block))
      loop = s->loops.loops[loop].parent;
  }
  return scope_of(s, loop);
}

static void add_record(irv_record_kind kind, irv_inst *inst, irv_inst *before, irv_md_node *scope,
                       const char *name, const irv_type *held, uint32_t line) {
  irv_md_node *location = irv_attachment_get(&inst->value, IRV_KIND_DBG);
  irv_context *context = scope->context;
  // The padding after an i56 is no part of its value.
  const uint64_t bits =
      8 * irv_layout_store_size(inst->block->function->global.module->layout, held);
  char type_name[24];
  snprintf(type_name, sizeof type_name, "u%" PRIu64, bits);
  irv_md_node *type = irv_di_basic_type(context, type_name, bits, IRV_DW_ATE_unsigned);
  irv_md *fields[] = {[IRV_RECORD_DEBUG_LOC] = irv_node_md(location),
                      [IRV_RECORD_VARIABLE] =
                          irv_node_md(irv_di_local_variable(scope, name, line, type, 0)),
                      [IRV_RECORD_OPERAND] = irv_md_handle_get(&inst->value),
                      [IRV_RECORD_EXPRESSION] = irv_node_md(irv_di_expression(context, NULL, 0))};
  irv_record_append(context, &before->records, kind, fields);
}

// Says whether an instruction makes a stack slot as a front end does for a local variable.
static bool is_variable_slot(const irv_inst *inst) {
  return inst->op.code == IRV_OP_ALLOCA && !inst->block->previous &&
         irv_const_is_one(irv_inst_operand(inst, 0)) && !inst->op.type->has_scalable &&
         irv_layout_alloc_size(inst->block->function->global.module->layout, inst->op.type) - 1 <
             UINT16_MAX;
}

// The variable that lives in a slot has line 0, which keeps it out of the trace.
static void add_variables(irv_inst *inst, irv_inst *before, irv_md_node *scope, uint32_t line) {
  add_record(IRV_RECORD_VALUE, inst, before, scope, inst->value.name->data, inst->value.type, line);
  if (!is_variable_slot(inst)) return;
  char *name = irv_format("in_%s", inst->value.name->data);
  add_record(IRV_RECORD_DECLARE, inst, before, scope, name, inst->op.type, 0);
  free(name);
}

static void annotate_function(irv_function *function, irv_md_node *unit, irv_md_kind mark) {
  irv_context *context = unit->context;
  scopes s;
  make_scopes(&s, function, unit);
  uint32_t line = 0, blocks = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    put_number_in_name(&block->value, IRV_TRACE_BLOCK_LETTER, blocks++);
    irv_md_node *scope = scope_of(&s, loop_of(&s, block));
    irv_inst *first_plain = irv_block_first_non_phi(block);
    if (irv_opcode_has(first_plain->op.code, IRV_TRAIT_PAD)) first_plain = first_plain->next;
    IRV_FOR_EACH_INST (inst, block) {
      irv_md *number = irv_md_handle_get(irv_const_uint(irv_type_int(context, 32), ++line));
      // LLVM's parser drops the fast-math flags of a phi that has attachments.
      if (inst->op.code == IRV_OP_PHI && inst->op.flags) continue;
      irv_attachment_set(&inst->value, IRV_KIND_DBG, irv_di_location(scope, line, 1, NULL));
      irv_attachment_set(&inst->value, mark, irv_node_tuple(context, &number, 1));
      if (irv_type_is_void(inst->value.type)) continue;
      put_number_in_name(&inst->value, IRV_TRACE_INST_LETTER, line);
      irv_inst *before = place_of_record(inst, first_plain);
      if (before) add_variables(inst, before, scope_of_variable(&s, inst), line);
    }
  }
  free(s.blocks);
  irv_loops_free(&s.loops);
  irv_cfg_free(&s.cfg);
}

// Removes all debug info but the compile units, which a user's named metadata may still reach and
// which must then stay listed.
static void strip(irv_module *module) {
  const irv_named_md *list = irv_named_md_find(module, "llvm.dbg.cu");
  bool reachable = false;
  for (const irv_named_md *other = module->first_named_md; other; other = other->next)
    reachable |= !irv_symbol_starts_with(other->name, "llvm.");
  IRV_VEC(irv_md_node *) units = {0};
  for (size_t i = 0; list && reachable && i < list->count; i++)
    IRV_PUSH(units, irv_named_md_operand(list, i));
  const irv_symbol *name = list ? list->name : NULL;
  irv_di_strip(module);
  for (size_t i = 0; i < units.count; i++)
    irv_named_md_append(irv_named_md_get(module, name), units.items[i]);
  IRV_VEC_FREE(units);
}

irv_module *irv_survival_annotate(const irv_module *module) {
  irv_context *context = module->context;
  irv_module *copy = irv_module_clone(module);
  strip(copy);
  irv_md_node *unit = irv_di_compile_unit(copy, irv_di_file(context, "annotated.ll", "/"), "irvet");
  const irv_symbol *name = irv_intern_text(context, IRV_TRACE_MARK);
  IRV_FOR_EACH_FUNCTION (function, copy) {
    if (function->first) annotate_function(function, unit, irv_md_kind_intern(context, name));
  }
  irv_named_md_append(irv_named_md_get(copy, name), irv_node_tuple(context, NULL, 0));
  return copy;
}
