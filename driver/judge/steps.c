#include "driver/judge/steps.h"

#include "corpus/store/summary.h"
#include "driver/subject/snapshots.h"
#include "driver/worker_pool.h"
#include "ir/core/call.h"
#include "oracle/identity.h"

// No more callees than this are taken apart for one function.
enum { MAX_CALLEES = 12 };

// Each run of steps parses one module more than it has steps, so a worker is given only a few.
enum { RUNS_A_WORKER = 3 };

typedef IRV_VEC(const irv_symbol *) name_list;

// What came of some steps of one function, one after the other.
typedef struct irv_step_proof {
  bool holds;
  char *pass; // at which it does not, if that is known
  irv_rung by;
  irv_paths assumes;
} step_proof;

static const irv_field proof_fields[] = {{IRV_FIELD(step_proof, holds)},
                                         {IRV_FIELD(step_proof, pass)},
                                         {IRV_FIELD_OF(step_proof, by, &irv_rung_schema)},
                                         {IRV_FIELD(step_proof, assumes)},
                                         {0}};
static const irv_schema proof_schema = IRV_STRUCT_SCHEMA(step_proof, proof_fields);

// A run of steps for one worker.
typedef struct step_run {
  uint64_t first; // which is all that the worker is told
  step_proof proof;
} step_run;

// A walk along the steps of one function. The last leads from the last snapshot to the target.
typedef struct walk {
  const irv_step_judge *judge;
  irv_refine_options options;
  irv_verdict wanted; // of every step: `proved`, or else `wrong` of one
  const irv_function *source;
  const irv_function *target; // NULL if the pipeline deletes it, and then its steps end there
  const irv_module *output;   // of the pipeline
  irv_snapshots snapshots;
  irv_oracle *oracle;
  irv_pool_worker *worker; // if this is one of several

  // For the coordinator of several.
  size_t run_length;
  step_run *runs;
  size_t started;
  bool has_failed;
} walk;

static void add_name(name_list *names, const irv_symbol *name) {
  for (size_t i = 0; i < names->count; i++)
    if (names->items[i] == name) return;
  IRV_PUSH(*names, name);
}

// Returns whether the walk goes on.
static bool take_step(walk *w, const irv_function *before, const irv_function *after,
                      const char *pass, step_proof *proof) {
  if (w->worker)
    irv_worker_note_position(w->worker, IRV_NO_POSITION);
  else if (w->judge->on_progress)
    w->judge->on_progress(w->judge->data);
  irv_proved_steps *proved = w->wanted == IRV_VERDICT_PROVED ? w->judge->proved : NULL;
  irv_refine_result result = irv_proved_steps_has(proved, before, after)
                                 ? (irv_refine_result){IRV_VERDICT_PROVED, IRV_RUNG_IDENTITY}
                                 : irv_refine(w->oracle, before, after, &w->options);
  const bool goes_on = (result.verdict == w->wanted) == (w->wanted == IRV_VERDICT_PROVED);
  if (goes_on && result.by == IRV_RUNG_SOLVER && !result.assumes.count)
    irv_proved_steps_add(proved, before, after);
  proof->by = IRV_MAX(proof->by, result.by);
  for (size_t i = 0; i < result.assumes.count; i++)
    IRV_PUSH(proof->assumes, irv_strdup(result.assumes.items[i]->data));
  if (!goes_on && pass) proof->pass = irv_strdup(pass);
  irv_refine_result_free(&result);
  return goes_on;
}

// Returns the function as it is before step `index`, or NULL with whether that is as it should be.
static const irv_function *function_before(const walk *w, size_t index, bool *is_deleted) {
  *is_deleted = !w->target;
  if (!index || index > w->snapshots.steps.count) return index ? w->target : w->source;
  irv_module *module =
      irv_snapshot_module(&w->snapshots.steps.items[index - 1], w->source->global.module->context,
                          w->judge->subject->llvm);
  const irv_function *function = module ? irv_definition_in(w->source, module) : NULL;
  *is_deleted &= module != NULL;
  if (!function) irv_module_destroy(module);
  return function;
}

static void release(const walk *w, const irv_function *function) {
  if (function && function != w->source && function != w->target)
    irv_module_destroy(function->global.module);
}

// No step shows a function between its last change and its deletion. Its callees may have changed
// meanwhile, and its callers' steps have then assumed that.
static void assume_last_callees(const walk *w, const irv_function *last, step_proof *proof) {
  IRV_FOR_EACH_BLOCK (block, last) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      if (!callee || !callee->first || callee == last) continue;
      const irv_symbol *name = callee->global.value.name;
      if (name && irv_texts_have(&proof->assumes, name->data)) continue;
      const irv_function *final = irv_definition_in(callee, w->output);
      if (final && irv_same_function(callee, final)) continue;
      if (name) IRV_PUSH(proof->assumes, irv_strdup(name->data));
      proof->holds &= name != NULL;
    }
  }
}

static step_proof take_steps(walk *w, size_t first, size_t count) {
  const size_t last = w->snapshots.steps.count;
  step_proof proof = {0};
  const irv_function *before = function_before(w, first, &proof.holds);
  for (size_t i = first; before && i < first + count && i <= last; i++) {
    const irv_function *after = function_before(w, i + 1, &proof.holds);
    if (after)
      proof.holds =
          take_step(w, before, after, i < last ? w->snapshots.steps.items[i].pass : NULL, &proof);
    else if (proof.holds)
      assume_last_callees(w, before, &proof);
    release(w, before);
    before = after;
    if (!proof.holds) break;
  }
  release(w, before);
  return proof;
}

static void work(void *data, irv_pool_worker *worker, const void *first) {
  walk *w = data;
  if (!w->worker) w->oracle = irv_oracle_create(); // the parent's solver is not its to use
  w->worker = worker;
  step_proof proof = take_steps(w, *(const uint64_t *)first, w->run_length);
  irv_worker_send(worker, &proof);
  irv_schema_free(&proof_schema, &proof);
}

static void end_worker(void *data) {
  const walk *w = data;
  if (w->worker) irv_oracle_destroy(w->oracle);
}

static void *next_run(void *data) {
  walk *w = data;
  if (w->has_failed || w->started * w->run_length > w->snapshots.steps.count) return NULL;
  w->runs[w->started].first = w->started * w->run_length;
  return &w->runs[w->started++];
}

static void on_proof(void *data, void *run, void *proof) {
  (void)data;
  ((step_run *)run)->proof = *(step_proof *)proof;
  *(step_proof *)proof = (step_proof){0};
}

static void on_end(void *data, void *run, const irv_worker_failure *failure) {
  (void)failure; // which leaves the run without a proof
  ((walk *)data)->has_failed |= !((step_run *)run)->proof.holds;
}

static step_proof take_steps_in_parallel(walk *w) {
  const size_t count = w->snapshots.steps.count + 1, most = (size_t)RUNS_A_WORKER * w->judge->jobs;
  w->run_length = (count + most - 1) / most;
  w->runs = IRV_NEW_ARRAY(step_run, most);
  const irv_worker_pool pool = {w->judge->jobs,
                                irv_stall_seconds(w->options.timeout + w->options.test_time),
                                &irv_count_schema,
                                &proof_schema,
                                w,
                                work,
                                end_worker,
                                next_run,
                                on_proof,
                                on_end};
  irv_buffer error = {0};
  step_proof whole = {irv_worker_pool_run(&pool, &error) == IRV_WORKERS_DONE};
  for (step_run *run = w->runs; run < w->runs + w->started; run++) {
    if (whole.holds && run->proof.pass) whole.pass = irv_strdup(run->proof.pass);
    whole.holds &= run->proof.holds;
    whole.by = IRV_MAX(whole.by, run->proof.by);
    while (run->proof.assumes.count) IRV_PUSH(whole.assumes, IRV_POP(run->proof.assumes));
    irv_schema_free(&proof_schema, &run->proof);
  }
  irv_buffer_free(&error);
  free(w->runs);
  return whole;
}

static step_proof walk_steps(walk *w) {
  w->oracle = w->judge->oracle;
  w->options.thorough = w->options.seek_worst = false;
  w->snapshots =
      irv_take_snapshots(w->judge->subject, w->source->global.module, w->source->global.value.name);
  const size_t count = w->snapshots.steps.count;
  const step_proof proof = !count               ? (step_proof){0}
                           : w->judge->jobs > 1 ? take_steps_in_parallel(w)
                                                : take_steps(w, 0, count + 1);
  irv_snapshots_free(&w->snapshots);
  return proof;
}

static const step_proof *proof_of(const irv_step_judge *judge, const irv_function *source,
                                  const irv_module *target) {
  irv_step_cache *cache = judge->cache;
  step_proof *proof = irv_map_get(&cache->proofs, source->global.value.name);
  if (proof) return proof;
  proof = IRV_NEW(step_proof);
  irv_map_put(&cache->proofs, source->global.value.name, proof);
  IRV_PUSH(cache->all, proof);
  walk w = {judge, *judge->options, IRV_VERDICT_PROVED, source, irv_definition_in(source, target),
            target};
  w.options.rungs &= IRV_RUNG_IDENTITY | IRV_RUNGS_SYMBOLIC;
  w.options.assume_callees = true;
  w.options.replay = NULL;
  *proof = walk_steps(&w);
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
    for (size_t k = 0; k < proof->assumes.count; k++)
      add_name(names, irv_intern_text(source->context, proof->assumes.items[k]));
  }
  return NULL;
}

static void find_wrong_step(const irv_step_judge *judge, const irv_pair *pair,
                            irv_refine_result *result) {
  walk w = {judge, *judge->options, IRV_VERDICT_WRONG, pair->source, pair->target};
  w.options.replay = result->input;
  w.options.rungs &= IRV_RUNGS_CHEAP;
  step_proof found = walk_steps(&w);
  result->pass = found.pass;
  irv_paths_free(&found.assumes);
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
  irv_step_cache *cache = judge->cache;
  if (cache->source != pair->source->global.module || cache->target != pair->target->global.module)
    irv_step_cache_free(cache);
  cache->source = pair->source->global.module;
  cache->target = pair->target->global.module;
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
    irv_schema_free(&proof_schema, cache->all.items[i]);
    free(cache->all.items[i]);
  }
  IRV_VEC_FREE(cache->all);
  irv_map_free(&cache->proofs);
  cache->source = cache->target = NULL;
}
