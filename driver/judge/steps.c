#include "driver/judge/steps.h"

#include "driver/subject/snapshots.h"

// No more callees than this are taken apart for one function.
enum { MAX_CALLEES = 12 };

typedef IRV_VEC(const irv_symbol *) name_list;

// The steps of one function.
typedef struct irv_step_proof {
  bool holds;
  char *pass; // at which it does not, if that is known
  irv_rung by;
  name_list assumes;
} step_proof;

// A walk along the steps of one function.
typedef struct walk {
  const irv_step_judge *judge;
  irv_refine_options options;
  irv_verdict wanted; // of every step: `proved`, or else `wrong` of one
  step_proof *proof;
} walk;

static void add_name(name_list *names, const irv_symbol *name) {
  for (size_t i = 0; i < names->count; i++)
    if (names->items[i] == name) return;
  IRV_PUSH(*names, name);
}

// Returns whether the walk goes on.
static bool take_step(walk *w, const irv_function *before, const irv_function *after,
                      const char *pass) {
  step_proof *proof = w->proof;
  if (w->judge->on_progress) w->judge->on_progress(w->judge->data);
  irv_refine_result result = irv_refine(w->judge->oracle, before, after, &w->options);
  const bool goes_on = (result.verdict == w->wanted) == (w->wanted == IRV_VERDICT_PROVED);
  proof->by = IRV_MAX(proof->by, result.by);
  for (size_t i = 0; i < result.assumes.count; i++)
    add_name(&proof->assumes, result.assumes.items[i]);
  if (!goes_on && pass) proof->pass = irv_strdup(pass);
  irv_refine_result_free(&result);
  return goes_on;
}

// A function that the pipeline deletes has no `target`, and its steps end there.
static void walk_steps(walk *w, const irv_function *source, const irv_function *target) {
  const irv_subject *subject = w->judge->subject;
  const irv_module *first = source->global.module;
  irv_snapshots snapshots = irv_take_snapshots(subject, first, source->global.value.name);
  const irv_function *before = source;
  bool goes_on = snapshots.steps.count;
  for (size_t i = 0; goes_on && i < snapshots.steps.count; i++) {
    irv_module *module =
        irv_snapshot_module(&snapshots.steps.items[i], first->context, subject->llvm);
    const irv_function *after = module ? irv_definition_in(before, module) : NULL;
    goes_on =
        after ? take_step(w, before, after, snapshots.steps.items[i].pass) : module && !target;
    if (!after) {
      irv_module_destroy(module);
      break;
    }
    if (before != source) irv_module_destroy(before->global.module);
    before = after;
  }
  w->proof->holds = goes_on && (!target || take_step(w, before, target, NULL));
  if (before != source) irv_module_destroy(before->global.module);
  irv_snapshots_free(&snapshots);
}

static const step_proof *proof_of(const irv_step_judge *judge, const irv_function *source,
                                  const irv_module *target) {
  irv_step_cache *cache = judge->cache;
  step_proof *proof = irv_map_get(&cache->proofs, source->global.value.name);
  if (proof) return proof;
  proof = IRV_NEW(step_proof);
  irv_map_put(&cache->proofs, source->global.value.name, proof);
  IRV_PUSH(cache->all, proof);
  walk w = {judge, *judge->options, IRV_VERDICT_PROVED, proof};
  w.options.rungs &= IRV_RUNG_IDENTITY | IRV_RUNGS_SYMBOLIC;
  w.options.assume_callees = true;
  w.options.thorough = w.options.seek_worst = false;
  w.options.replay = NULL;
  walk_steps(&w, source, irv_definition_in(source, target));
  return proof;
}

// A step may assume a callee as it was halfway, which only the callee's own steps vouch for.
static const step_proof *first_failure(const irv_step_judge *judge, const irv_pair *pair,
                                       bool may_assume, name_list *names) {
  const irv_module *source = pair->source->global.module;
  static const step_proof too_many = {0};
  add_name(names, pair->source->global.value.name);
  for (size_t i = 0; i < (may_assume ? 1 : names->count); i++) {
    const irv_global *global = irv_module_find(source, names->items[i]);
    const irv_function *function = global ? irv_as_function(&global->value) : NULL;
    if (!function || !function->first || (names->count > MAX_CALLEES && i)) return &too_many;
    const step_proof *proof = proof_of(judge, function, pair->target->global.module);
    if (!proof->holds) return proof;
    for (size_t k = 0; k < proof->assumes.count; k++) add_name(names, proof->assumes.items[k]);
  }
  return NULL;
}

static void find_wrong_step(const irv_step_judge *judge, const irv_pair *pair,
                            irv_refine_result *result) {
  step_proof found = {0};
  walk w = {judge, *judge->options, IRV_VERDICT_WRONG, &found};
  w.options.replay = result->input;
  w.options.rungs &= IRV_RUNGS_CHEAP;
  w.options.thorough = w.options.seek_worst = false;
  walk_steps(&w, pair->source, pair->target);
  result->pass = found.pass;
  IRV_VEC_FREE(found.assumes);
}

void irv_judge_steps(const irv_step_judge *judge, const irv_pair *pair, bool may_assume,
                     irv_refine_result *result) {
  if (result->verdict == IRV_VERDICT_PROVED || result->internal || !pair->target ||
      !pair->source->global.value.name || !(judge->options->rungs & IRV_RUNGS_SYMBOLIC) ||
      !irv_subject_has_steps(judge->subject))
    return;
  if (result->verdict == IRV_VERDICT_WRONG) {
    find_wrong_step(judge, pair, result);
    return;
  }
  if (judge->cache->source != pair->source->global.module) irv_step_cache_free(judge->cache);
  judge->cache->source = pair->source->global.module;
  name_list names = {0};
  const step_proof *failure = first_failure(judge, pair, may_assume, &names);
  if (failure) {
    if (failure->pass) result->pass = irv_strdup(failure->pass);
  } else {
    const step_proof *own = proof_of(judge, pair->source, pair->target->global.module);
    const uint64_t runs = result->runs;
    irv_refine_result_free(result);
    *result =
        (irv_refine_result){IRV_VERDICT_PROVED, IRV_MAX(own->by, IRV_RUNG_REWRITING), .runs = runs};
    for (size_t i = 1; may_assume && i < names.count; i++)
      IRV_PUSH(result->assumes, names.items[i]);
  }
  IRV_VEC_FREE(names);
}

void irv_step_cache_free(irv_step_cache *cache) {
  for (size_t i = 0; i < cache->all.count; i++) {
    free(cache->all.items[i]->pass);
    IRV_VEC_FREE(cache->all.items[i]->assumes);
    free(cache->all.items[i]);
  }
  IRV_VEC_FREE(cache->all);
  irv_map_free(&cache->proofs);
  cache->source = NULL;
}
