#include "driver/campaign/mutants.h"

#include "checker/check.h"
#include "generator/mutate.h"
#include "generator/neighbours.h"
#include "generator/target.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/layout.h"

#include <inttypes.h>

enum { MOST_CALLEES = 4, TRIES = 4, MOST_KINDS = 32, OTHER_KIND = MOST_KINDS - 1 };

// Of the further edits: how many are by irv_mutate(), which also writes fresh code; and where the
// subject has stopped firing, how many are of the kind that stopped it.
enum { RANDOM_PERCENT = 15, SAME_KIND_PERCENT = 70 };

// A file may be as large as a program, whose edits no run would get through.
enum { MOST_SINGLES = 1 << 18 };

typedef IRV_VEC(irv_function *) functions;

// An edit of a function, or of one that it calls.
typedef struct single_edit {
  const irv_function *original;
  uint32_t callee; // from 1; 0 for the function itself
  irv_neighbour edit;
} single_edit;

typedef IRV_VEC(single_edit) single_edits;

typedef struct mutator {
  const irv_campaign_options *options;
  unsigned llvm;
  functions originals;
  functions by_kind[MOST_KINDS]; // the originals, by the kind of edit that made them
  single_edits singles;
} mutator;

static bool is_mutated(const irv_function *function) {
  irv_function_number(function);
  return function->first && function->num_values <= IRV_LARGEST_MUTATED;
}

// Stores the first few defined functions that one calls, but for itself.
static uint32_t callees_of(const irv_function *function, irv_function *callees[MOST_CALLEES]) {
  uint32_t count = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      bool is_new = callee && callee != function && count < MOST_CALLEES && is_mutated(callee);
      for (uint32_t i = 0; is_new && i < count; i++) is_new = callees[i] != callee;
      if (is_new) callees[count++] = callee;
    }
  }
  return count;
}

static unsigned release_of(const irv_campaign_options *options) {
  return IRV_MIN(options->subject->llvm, options->baseline ? options->baseline->llvm : UINT32_MAX);
}

static single_edits list_singles(const irv_module *module, unsigned llvm) {
  single_edits singles = {0};
  irv_neighbours edits = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!is_mutated(function)) continue;
    irv_function *callees[MOST_CALLEES];
    for (uint32_t i = callees_of(function, callees) + 1; i-- > 0 && singles.count < MOST_SINGLES;) {
      edits.count = 0;
      irv_list_neighbours(i ? callees[i - 1] : function, llvm, &edits);
      for (size_t k = 0; k < edits.count; k++)
        IRV_PUSH(singles, (single_edit){function, i, edits.items[k]});
    }
  }
  IRV_VEC_FREE(edits);
  return singles;
}

uint64_t irv_count_neighbours(const irv_campaign_options *options, const irv_module *module) {
  single_edits singles = list_singles(module, release_of(options));
  const size_t count = singles.count;
  IRV_VEC_FREE(singles);
  return count;
}

// In this order, a run that ends early has tried some of every function and kind.
static void shuffle(single_edits *singles, uint64_t seed) {
  irv_rng rng = irv_rng_for(seed, 0);
  for (size_t i = singles->count; i > 1; i--) {
    single_edit *other = &singles->items[irv_rng_below(&rng, i)], last = singles->items[i - 1];
    singles->items[i - 1] = *other;
    *other = last;
  }
}

static irv_function *copy_of(const irv_function *original) {
  irv_function *copy = irv_function_clone(original, original->global.module);
  // Nothing calls it, so a pass could otherwise just delete it.
  copy->global.props.linkage = IRV_LINKAGE_EXTERNAL;
  copy->global.props.comdat = NULL;
  return copy;
}

static irv_function *take_own_callee(irv_function *caller, const irv_function *shared) {
  irv_function *own = irv_function_clone(shared, shared->global.module);
  IRV_FOR_EACH_BLOCK (block, caller) {
    IRV_FOR_EACH_INST (inst, block) {
      if (irv_inst_is_call(inst) && irv_call_function(inst) == shared)
        irv_set_operand(&inst->value, inst->value.num_operands - 1, irv_function_value(own));
    }
  }
  return own;
}

// An edit may also have made a new declaration.
static bool is_valid(const irv_function *function, unsigned llvm) {
  const irv_check_options rules = {IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO, llvm, .limit = 1};
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      if (callee && !callee->first && !irv_check_function(callee, &rules, NULL)) return false;
    }
  }
  return irv_check_function(function, &rules, NULL);
}

// Returns a valid mutant, or NULL. What is left of a failed one is in no case, so it does no harm.
static irv_function *edited(const mutator *m, const single_edit *single, irv_buffer *form) {
  irv_function *mutant = copy_of(single->original), *changed = mutant, *callees[MOST_CALLEES];
  // A pass sees all the callers of a private function, so mutants must not share one.
  for (uint32_t i = callees_of(mutant, callees); i > 0; i--) {
    if (i != single->callee && !irv_global_is_local(&callees[i - 1]->global)) continue;
    irv_function *own = take_own_callee(mutant, callees[i - 1]);
    if (i == single->callee) changed = own;
  }
  changed = irv_make_neighbour(changed, m->llvm, single->edit, single->callee ? NULL : form);
  if (!changed || !is_valid(changed, m->llvm)) return NULL;
  return single->callee ? mutant : changed;
}

static const irv_function *any_of(const functions *list, irv_rng *rng) {
  return list->items[irv_rng_below(rng, list->count)];
}

static irv_function *mutated(const mutator *m, const irv_function *original, irv_rng *rng) {
  irv_mutate_options options = {.llvm = m->llvm, .undef = m->options->undef};
  options.donor = any_of(&m->originals, rng);
  options.seed = irv_rng_next(rng);
  irv_function *copy = copy_of(original), *mutant = irv_mutate(copy, &options);
  return mutant ? mutant : copy;
}

// A mutant's name ends with the kind of its last edit.
static uint32_t kind_of(const irv_function *function) {
  const char *dot = strrchr(function->global.value.name->data, '.');
  for (uint32_t kind = 0; dot && irv_neighbour_kind_name(kind); kind++)
    if (!strcmp(dot + 1, irv_neighbour_kind_name(kind))) return kind;
  return OTHER_KIND;
}

bool irv_has_edited_flag(const irv_function *mutant) {
  const char *kind = irv_neighbour_kind_name(kind_of(mutant));
  return kind && !strcmp(kind, "flag");
}

// Each kind of first edit is as likely, or those with many choices would crowd out the others.
static bool draw_further_edit(const mutator *m, irv_edit_plan plan, irv_rng *rng,
                              single_edit *next) {
  uint32_t kind;
  do kind = irv_rng_below(rng, MOST_KINDS);
  while (!m->by_kind[kind].count);
  next->original = any_of(&m->by_kind[kind], rng);
  if (plan == IRV_EDITS_ONWARD && irv_rng_percent(rng, RANDOM_PERCENT)) return false;
  irv_function *callees[MOST_CALLEES];
  next->callee = irv_rng_below(rng, callees_of(next->original, callees) + 1);
  const bool is_alike =
      plan == IRV_EDITS_BACK && kind != OTHER_KIND && irv_rng_percent(rng, SAME_KIND_PERCENT);
  return irv_draw_neighbour(next->callee ? callees[next->callee - 1] : next->original, m->llvm,
                            is_alike ? &kind : NULL, rng, &next->edit);
}

static irv_function *mutant_of(const mutator *m, const irv_task *task, uint64_t index,
                               irv_paths *forms) {
  irv_buffer form = {0};
  irv_rng rng = irv_rng_for(m->options->seed, task->first + index);
  single_edit next = {any_of(&m->originals, &rng)};
  irv_function *mutant = NULL;
  if (task->first_edit + index < m->singles.count) {
    next = m->singles.items[task->first_edit + index];
    mutant = edited(m, &next, &form);
  } else if (task->edits) {
    for (unsigned try = 0; !mutant && try < TRIES && draw_further_edit(m, task->edits, &rng, &next);
         try++)
      mutant = edited(m, &next, NULL);
  }
  const bool is_usual = mutant && form.size;
  IRV_PUSH(*forms, is_usual ? irv_strdup(next.original->global.value.name->data) : NULL);
  IRV_PUSH(*forms, is_usual ? irv_buffer_take(&form) : NULL);
  irv_buffer_free(&form);
  char name[64];
  snprintf(name, sizeof name, "mutant%" PRIu64 "%s%s", task->first + index, mutant ? "." : "",
           mutant ? irv_neighbour_kind_name(next.edit.kind) : "");
  if (!mutant) mutant = mutated(m, next.original, &rng);
  irv_value_set_name_text(&mutant->global.value, name);
  return mutant;
}

// A module that names no machine may be given to any.
static void vary_layout(const irv_campaign_options *options, const irv_task *task,
                        irv_module *module) {
  const irv_subject subject = irv_task_subject(options, task);
  if (!task->target || module->triple || subject.kind == IRV_SUBJECT_LLC ||
      irv_subject_names_machine(&subject))
    return;
  // A later part of a layout overrides an earlier one.
  const irv_symbol *old = module->layout->text;
  char *text = irv_format("%s%s%s", old->data, old->size ? "-" : "",
                          task->target == IRV_TARGET_POWERPC64 ? "E" : "p:32:32");
  const char *error;
  const irv_layout *layout =
      irv_layout_get(module->context, irv_intern_text(module->context, text), &error);
  if (layout) module->layout = layout;
  free(text);
}

bool irv_add_mutants(const irv_campaign_options *options, const irv_task *task, irv_module *module,
                     irv_batch *batch, irv_paths *forms) {
  mutator m = {options, release_of(options)};
  vary_layout(options, task, module);
  irv_batch_init(batch, module);
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!is_mutated(function)) continue;
    IRV_PUSH(m.originals, function);
    IRV_PUSH(m.by_kind[kind_of(function)], function);
  }
  if (task->edits == IRV_EDITS_SINGLE) m.singles = list_singles(module, m.llvm);
  shuffle(&m.singles, options->seed);
  for (uint64_t i = 0; m.originals.count && i < task->count; i++)
    irv_batch_add(batch, mutant_of(&m, task, i, forms));
  IRV_VEC_FREE(m.originals);
  IRV_VEC_FREE(m.singles);
  for (size_t i = 0; i < MOST_KINDS; i++) IRV_VEC_FREE(m.by_kind[i]);
  return batch->count;
}
