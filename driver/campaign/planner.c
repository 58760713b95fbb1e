#include "driver/campaign/planner.h"

#include "driver/campaign/clock.h"
#include "generator/csmith.h"
#include "ir/support/rng.h"

enum {
  FIRST_BATCH = 512,
  SMALLEST_BATCH = 32,
  LARGEST_BATCH = 8192,
  // A library's job starts at once, and LLVM is faster on a module that fits in the cache.
  LARGEST_LIBRARY_BATCH = 2048,
  COUNTED_BATCH = 4096,
  COUNTED_GROWTH = 8, // with feedback, a counted batch is this part of the cases before it
  MUTANTS_A_BATCH = 2048,
  SEEDS_PERCENT = 50,
  CORPUS_PERCENT = 25,
  TWICE_PERCENT = 25,
  // A pass has few ways to lose metadata, and most show early. Later, fewer batches look for them.
  EARLY_FUNCTIONS = 200000,
  LATE_SURVIVAL_PERCENT = 25,
  MOST_UNUSABLE_NAMED = 100,
};

// Of CPU time: long enough to hide the start of opt, short enough to stop promptly.
static const double seconds_a_batch = 1.5;
static const uint64_t cases_a_shard = 10000000000;

// Where a shard's equal slice of `count` cases begins.
static uint64_t slice(const irv_campaign_options *options, uint64_t shard) {
  return options->count / options->shards * shard +
         IRV_MIN(shard, options->count % options->shards);
}

void irv_planner_init(irv_planner *p, const irv_campaign_options *options, irv_store *store) {
  *p = (irv_planner){options, store};
  p->next = options->count ? slice(options, options->shard) : options->shard * cases_a_shard;
  p->end = options->count ? slice(options, options->shard + 1) : p->next + cases_a_shard;
  p->batch_size = options->count ? COUNTED_BATCH : FIRST_BATCH;
  irv_schema_copy(&irv_samples_schema, &p->seeds, &options->seeds);
}

void irv_planner_free(irv_planner *p) {
  irv_frontier_free(&p->frontier);
  irv_schema_free(&irv_samples_schema, &p->seeds);
  for (size_t i = 0; i < IRV_CORPUS_FILES; i++) irv_schema_free(&irv_sample_schema, &p->corpus[i]);
}

// The rest keep their order, which so does not depend on when each was dropped.
static void forget(irv_samples *samples, const char *path) {
  size_t kept = 0;
  for (size_t i = 0; i < samples->count; i++) {
    if (strcmp(samples->items[i].path, path) != 0)
      samples->items[kept++] = samples->items[i];
    else
      irv_schema_free(&irv_sample_schema, &samples->items[i]);
  }
  samples->count = kept;
}

void irv_planner_resume(irv_planner *p, uint64_t next) {
  p->next = next;
  const irv_named_texts *unusable = &p->store->summary.counters.unusable;
  for (size_t i = 0; i < unusable->count; i++) forget(&p->seeds, unusable->items[i].name);
}

bool irv_planner_has_cases(const irv_planner *p) { return p->next < p->end; }

// Leans the default mix toward the profiles whose code the subject changes, but drops none.
static void weigh_profiles(const irv_counters *counters, irv_numbers *weights) {
  enum { ENOUGH_TO_GO_BY = 1000, LEAST = 4, MOST = 40 };
  if (counters->functions < ENOUGH_TO_GO_BY) return;
  double rates[IRV_NUM_PROFILES] = {0}, best = 0;
  for (unsigned i = IRV_PROFILE_DEFAULT + 1; i < IRV_NUM_PROFILES; i++) {
    rates[i] =
        (double)counters->changed_by_profile[i] / (double)(counters->functions_by_profile[i] + 1);
    best = IRV_MAX(best, rates[i]);
  }
  // A subject that changes much of everything, as instcombine does, gets the standard mix.
  if (best == 0 || (rates[IRV_PROFILE_INT] > best / 2 && rates[IRV_PROFILE_MEM] > best / 2)) return;
  // The profiles from here on suit only some machines.
  for (unsigned i = 0; i < IRV_PROFILE_SCALABLE; i++)
    IRV_PUSH(*weights, i ? LEAST + (unsigned)((MOST - LEAST) * rates[i] / best) : 0);
}

static const irv_sample *pick(irv_rng *rng, const irv_samples *samples) {
  return samples->count ? &samples->items[irv_rng_below(rng, samples->count)] : NULL;
}

static char *corpus_name(uint64_t write) {
  return irv_format("corpus/%03u.ll", (unsigned)(write % IRV_CORPUS_FILES));
}

// Returns a module of the corpus that no open batch can overwrite, or NULL.
static const irv_sample *pick_from_corpus(irv_planner *p, irv_rng *rng) {
  const uint64_t writes = p->store->summary.corpus_writes;
  if (!writes || !p->options->feedback) return NULL;
  const uint64_t write =
      writes - 1 - irv_rng_below(rng, IRV_MIN(writes, IRV_CORPUS_FILES - IRV_MOST_JOBS_AHEAD));
  irv_sample *sample = &p->corpus[write % IRV_CORPUS_FILES];
  if (!sample->path) {
    char *name = corpus_name(write);
    sample->path = irv_format("%s/%s", p->store->path, name);
    free(name);
  }
  return sample;
}

static uint64_t next_size(irv_planner *p, bool mutates, double until) {
  if (p->options->csmith && !mutates) return 1;
  if (p->options->count && p->options->feedback) {
    const uint64_t before = p->next - slice(p->options, p->options->shard);
    p->batch_size = IRV_MIN(IRV_MAX(before / COUNTED_GROWTH, FIRST_BATCH), COUNTED_BATCH);
  }
  uint64_t size = IRV_MIN(p->batch_size, mutates ? MUTANTS_A_BATCH : LARGEST_BATCH);
  // What the subject has run and nobody had time to judge is wasted.
  const double affordable = p->cases_a_second * (until - irv_wall_seconds());
  if (p->cases_a_second > 0 && affordable < (double)size)
    size = (uint64_t)IRV_MAX(affordable, (double)FIRST_BATCH);
  return IRV_MIN(IRV_MIN(size, p->batch_size), p->end - p->next);
}

static irv_task random_batch(irv_planner *p, irv_rng *rng, double until) {
  const irv_campaign_options *options = p->options;
  const irv_sample *seed = irv_rng_percent(rng, SEEDS_PERCENT) ? pick(rng, &p->seeds) : NULL;
  if (!seed && irv_rng_percent(rng, CORPUS_PERCENT)) seed = pick_from_corpus(p, rng);
  irv_task task = {seed ? IRV_JOB_MUTATE : IRV_JOB_GENERATE, p->next, next_size(p, seed, until)};
  const irv_sample *sample = seed ? seed : pick(rng, &options->files);
  if (sample) irv_schema_copy(&irv_sample_schema, &task.sample, sample);
  if (!seed) task.target = irv_gen_target_for(options->seed, p->next);
  if (!seed && (!options->count || options->feedback) && !options->profile && !options->csmith)
    weigh_profiles(&p->store->summary.counters, &task.weights);
  return task;
}

irv_task irv_planner_next_batch(irv_planner *p, double until) {
  irv_rng rng = irv_rng_for(~p->options->seed, p->next);
  irv_task task = {IRV_JOB_MUTATE, p->next, p->end - p->next};
  if (!irv_frontier_plan(&p->frontier, &rng, &task)) task = random_batch(p, &rng, until);
  *(task.edits ? &p->frontier.near_cases : &p->frontier.other_cases) += task.count;
  task.twice = p->options->twice && irv_rng_percent(&rng, TWICE_PERCENT);
  task.skips_survival = !task.edits && p->store->summary.counters.functions > EARLY_FUNCTIONS &&
                        !irv_rng_percent(&rng, LATE_SURVIVAL_PERCENT);
  p->next += task.count;
  return task;
}

void irv_planner_time_batch(irv_planner *p, const irv_task *task, double cpu_seconds,
                            double wall_seconds) {
  if (p->options->count || task->job != IRV_JOB_GENERATE || task->count < p->batch_size) return;
  p->cases_a_second = (double)task->count / wall_seconds;
  const double fitting = (double)task->count * seconds_a_batch / IRV_MAX(cpu_seconds, 1e-3);
  const double largest = p->options->subject->library ? LARGEST_LIBRARY_BATCH : LARGEST_BATCH;
  p->batch_size = (uint64_t)IRV_MAX(IRV_MIN(fitting, largest),
                                    (double)IRV_MAX(task->count / 2, SMALLEST_BATCH));
}

bool irv_planner_drop_seed(irv_planner *p, const irv_task *task, const char *why) {
  const char *path = task->job == IRV_JOB_MUTATE ? task->sample.path : IRV_CSMITH_PROFILE;
  irv_counters *counters = &p->store->summary.counters;
  const bool is_news = !irv_schema_find(&irv_named_texts_schema, &counters->unusable, path);
  counters->unusable_files += is_news;
  if (is_news && counters->unusable.count < MOST_UNUSABLE_NAMED)
    IRV_PUSH(counters->unusable,
             (irv_named_text){irv_strdup(path), irv_format("%.*s", (int)strcspn(why, "\n"), why)});
  forget(&p->seeds, path);
  irv_frontier_forget(&p->frontier, path);
  return is_news;
}

bool irv_planner_keep(irv_planner *p, const irv_task *task, const char *text, irv_buffer *error) {
  const uint64_t write = p->store->summary.corpus_writes++;
  irv_sample *sample = &p->corpus[write % IRV_CORPUS_FILES];
  irv_schema_free(&irv_sample_schema, sample);
  irv_schema_copy(&irv_sample_schema, sample,
                  &(irv_sample){.run = task->sample.run, .local_view = task->sample.local_view});
  char *name = corpus_name(write);
  const bool ok = irv_store_write(p->store, name, &(irv_buffer){(char *)text, strlen(text)}, error);
  free(name);
  return ok;
}
