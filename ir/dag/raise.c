// Raising a DAG back to IR: scheduling, and putting the new instructions in place of the old.
#include "ir/core/record.h"
#include "ir/dag/emit.h"
#include "ir/dag/phases.h"
#include "ir/dag/query.h"

// Sites are in order along every edge, so a stable sort of a topological order by site is one too.
static irv_dag_nodes schedule(const irv_dag *dag, size_t num_insts) {
  irv_dag_nodes order = {0};
  irv_dag_topological_order(dag, &order);
  size_t *starts = IRV_NEW_ARRAY(size_t, num_insts + 2);
  for (size_t i = 0; i < order.count; i++)
    starts[IRV_MIN(order.items[i]->site.order, num_insts) + 1]++;
  for (size_t i = 1; i <= num_insts; i++) starts[i] += starts[i - 1];
  irv_dag_nodes sorted = {IRV_NEW_ARRAY(irv_dag_node *, order.count), order.count, order.count};
  for (size_t i = 0; i < order.count; i++)
    sorted.items[starts[IRV_MIN(order.items[i]->site.order, num_insts)]++] = order.items[i];
  free(starts);
  IRV_VEC_FREE(order);
  return sorted;
}

// Points metadata that names a dead instruction at what now holds its value.
static void move_variable(irv_dag_emitter *emitter, const irv_dag_watch *watch,
                          irv_dag_salvage *salvage) {
  irv_value *parts[IRV_DAG_MAX_WORDS] = {0};
  const size_t count = watch->num_parts > 1 ? irv_dag_words_in(watch->inst->value.type) : 1;
  for (size_t i = 0; i < count; i++) {
    const irv_dag_value part = watch->parts[i].value;
    parts[i] = part.node ? irv_dag_emitted(emitter, part) : NULL;
    if (!parts[i]) return;
  }
  if (parts[0]->type == watch->inst->value.type)
    irv_replace_all_uses(&watch->inst->value, parts[0]);
  else
    irv_dag_salvage_add(salvage, watch->inst, parts, count);
}

// Everything from the cursor on is dead.
static void erase_rest(irv_dag_emitter *emitter, irv_dag_salvage *salvage) {
  const irv_dag *dag = emitter->dag;
  for (size_t i = 0; i < dag->watches.count; i++)
    if (!irv_map_find(&emitter->kept, dag->watches.items[i]->inst))
      move_variable(emitter, dag->watches.items[i], salvage);
  for (bool done = false; !done;) {
    irv_inst *inst = dag->block->last;
    done = inst == emitter->cursor;
    irv_dag_salvage_erase(salvage, inst);
  }
}

bool irv_dag_raise(irv_dag *dag, irv_dag_salvage *salvage) {
  irv_dag_emitter emitter = {dag, irv_dag_first_inst(dag->block)};
  for (irv_inst *inst = emitter.cursor; inst; inst = inst->next) {
    IRV_PUSH(emitter.records, NULL);
    irv_records_prepend(&IRV_LAST(emitter.records), &inst->records);
  }
  irv_dag_nodes nodes = schedule(dag, emitter.records.count);
  emitter.firsts = IRV_NEW_ARRAY(uint32_t, dag->num_ids);
  for (size_t i = 0; i < nodes.count; i++) irv_dag_emit(&emitter, nodes.items[i]);
  const bool changed = emitter.changed || emitter.cursor;
  if (emitter.cursor) erase_rest(&emitter, salvage);
  IRV_VEC_FREE(nodes);
  IRV_VEC_FREE(emitter.records);
  IRV_VEC_FREE(emitter.values);
  irv_map_free(&emitter.kept);
  free(emitter.firsts);
  return changed;
}
