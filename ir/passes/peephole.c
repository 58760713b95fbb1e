#include "ir/passes/peephole.h"

#include "ir/core/attachment.h"
#include "ir/core/inst_query.h"
#include "ir/core/replace.h"
#include "ir/passes/fold.h"
#include "ir/passes/rules/ir_graph.h"
#include "ir/support/map.h"

typedef struct peephole {
  irv_pass_run *run;
  const irv_cfg *cfg;
  irv_ir_graph ir;
  IRV_VEC(irv_inst *) queue; // an erased instruction leaves a NULL
  irv_map places;            // in the queue, plus one; 0 for none
  IRV_VEC(irv_inst *) dying;
} peephole;

static void enqueue(peephole *p, irv_value *value) {
  irv_inst *inst = irv_as_inst(value);
  if (!inst) return;
  irv_map_entry *place = irv_map_at(&p->places, inst);
  if (place->number) return;
  IRV_PUSH(p->queue, inst);
  place->number = p->queue.count;
}

// Erases an unused instruction, and in turn the operands that only it used.
static void erase(peephole *p, irv_inst *root) {
  IRV_PUSH(p->dying, root);
  while (p->dying.count) {
    irv_inst *inst = IRV_POP(p->dying);
    while (inst->value.num_operands) {
      irv_inst *operand = irv_as_inst(irv_inst_operand(inst, inst->value.num_operands - 1));
      irv_inst_remove_operands(inst, inst->value.num_operands - 1, 1);
      if (!operand) continue;
      if (irv_value_has_one_use(&operand->value)) enqueue(p, operand->value.uses->user);
      if (!operand->value.uses && !irv_inst_has_side_effects(operand) &&
          !irv_opcode_has(operand->op.code, IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD))
        IRV_PUSH(p->dying, operand);
    }
    irv_map_entry *place = irv_map_at(&p->places, inst);
    if (place->number) p->queue.items[place->number - 1] = NULL;
    place->number = 0;
    irv_inst_erase(inst);
  }
}

static bool rewrite(peephole *p, irv_inst *inst) {
  // In unreachable code an instruction may be its own operand.
  if (!inst->value.uses || !irv_type_is_int(inst->value.type) ||
      !irv_cfg_reaches(p->cfg, inst->block))
    return false;
  const irv_rule_graph graph = irv_ir_graph_of(&p->ir);
  p->ir.at = irv_before(inst);
  p->ir.made.count = 0;
  const char *name = "a constant";
  irv_value *replacement = irv_fold_inst(inst);
  if (!replacement) replacement = irv_rules_apply(p->run->rules, &graph, &inst->value, &name);
  if (!replacement) return false;
  irv_pass_trace(p->run, inst, "%s", name);
  for (size_t i = 0; i < p->ir.made.count; i++) {
    irv_value *made = &p->ir.made.items[i]->value;
    irv_attachment_set(made, IRV_KIND_DBG, irv_attachment_get(&inst->value, IRV_KIND_DBG));
    enqueue(p, made);
  }
  IRV_FOR_EACH_USE (use, &inst->value) enqueue(p, use->user);
  const irv_symbol *label = inst->value.name;
  const bool is_new = p->ir.made.count && replacement == &IRV_LAST(p->ir.made)->value;
  if (is_new)
    irv_inst_replace(inst, replacement);
  else
    irv_replace_all_uses(&inst->value, replacement);
  erase(p, inst);
  if (is_new) irv_value_set_name(replacement, label);
  return true;
}

static irv_change run_peephole(irv_pass_run *run, irv_function *function) {
  peephole p = {run, irv_pass_cfg(run, function)};
  for (size_t i = 0; i < p.cfg->num_reachable; i++)
    IRV_FOR_EACH_INST (inst, p.cfg->order[i]) enqueue(&p, &inst->value);
  const size_t fuel = irv_rule_fuel(p.queue.count);
  size_t rewrites = 0;
  for (size_t next = 0; next < p.queue.count && rewrites < fuel; next++) {
    irv_inst *inst = p.queue.items[next];
    if (!inst) continue;
    irv_map_at(&p.places, inst)->number = 0;
    rewrites += rewrite(&p, inst);
  }
  if (rewrites == fuel)
    irv_pass_trace(run, NULL, "stopped: the rules seem to go round in a circle");
  IRV_VEC_FREE(p.ir.made);
  IRV_VEC_FREE(p.queue);
  IRV_VEC_FREE(p.dying);
  irv_map_free(&p.places);
  return rewrites ? IRV_CHANGED_INSTRUCTIONS : IRV_UNCHANGED;
}

const irv_pass irv_peephole_pass = {"peephole", "rewrite integer instructions by proved rules",
                                    run_peephole, .uses_rules = true};
