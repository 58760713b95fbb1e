#include "driver/campaign/schedule.h"

#include "generator/csmith.h"
#include "ir/support/file.h"

enum {
  FIRST_BATCH = 512,
  SMALLEST_BATCH = 32,
  LARGEST_BATCH = 8192,
  COUNTED_BATCH = 4096,
  COUNTED_GROWTH = 8, // with feedback, a counted batch is this part of the cases before it
  MUTANTS_A_BATCH = 2048,
  CORPUS_FILES = 256,
  SEEDS_PERCENT = 50,
  CORPUS_PERCENT = 25,
  TWICE_PERCENT = 25,
  MOST_UNUSABLE_NAMED = 100,
};

// Of CPU time: long enough to hide the start of opt, short enough to stop promptly.
static const double seconds_a_batch = 1.5;
static const uint64_t cases_a_shard = 10000000000;

static json_t *new_task(const char *job, uint64_t first, uint64_t count, const irv_sample *sample) {
  json_t *task =
      json_pack("{ss sI sI}", "job", job, "first", (json_int_t)first, "count", (json_int_t)count);
  if (sample && strcmp(job, "generate") != 0) irv_json_set_text(task, "path", sample->path);
  if (sample && sample->passes) irv_json_set_text(task, "passes", sample->passes);
  return task;
}

// What must be the same for a run to carry on from another's cases.
static json_t *identity(const irv_campaign_options *options) {
  return json_pack("{sI ss si si si sI}", "seed", (json_int_t)options->seed, "profile",
                   irv_campaign_profile(options), "size", (int)options->size, "shard",
                   (int)options->shard, "shards", (int)options->shards, "start",
                   (json_int_t)(options->shards > 1 ? options->count : 0));
}

const json_t *irv_schedule_resumed(const irv_schedule *s) {
  const json_t *earlier = json_object_get(s->store->summary, "resume");
  json_t *now = identity(s->options);
  const bool is_same = json_equal(now, json_object_get(earlier, "of"));
  json_decref(now);
  return is_same ? earlier : NULL;
}

// The rest keep their order, which so does not depend on when each was dropped.
static void forget(irv_samples *samples, const char *path) {
  size_t kept = 0;
  for (size_t i = 0; i < samples->count; i++) {
    if (strcmp(samples->items[i].path, path) != 0) {
      samples->items[kept++] = samples->items[i];
      continue;
    }
    free(samples->items[i].path);
    free(samples->items[i].passes);
  }
  samples->count = kept;
}

static void resume(irv_schedule *s) {
  const json_t *earlier = irv_schedule_resumed(s), *tasks = json_object_get(earlier, "tasks");
  if (earlier) s->next = irv_json_get_count(earlier, "next");
  if (s->options->count) {
    json_t *unusable = earlier ? json_object_get(s->store->summary, "unusable") : NULL;
    for (void *at = json_object_iter(unusable); at; at = json_object_iter_next(unusable, at))
      forget(&s->seeds, json_object_iter_key(at));
    return;
  }
  for (size_t i = 0; i < json_array_size(tasks); i++)
    if (irv_task_is_batch(json_array_get(tasks, i)))
      json_array_append(s->queue, json_array_get(tasks, i));
  char *folder = irv_format("%s/corpus", s->store->path);
  irv_paths files = {0};
  if (s->options->feedback && s->options->subject->passes) irv_folder_list(folder, &files, NULL);
  for (size_t i = 0; i < files.count; i++) irv_samples_add(&s->corpus, files.items[i], NULL);
  irv_paths_free(&files);
  free(folder);
}

// Where a shard's equal slice of `count` cases begins.
static uint64_t slice(const irv_campaign_options *options, uint64_t shard) {
  return options->count / options->shards * shard +
         IRV_MIN(shard, options->count % options->shards);
}

void irv_schedule_init(irv_schedule *s, const irv_campaign_options *options, irv_store *store) {
  *s = (irv_schedule){options, store, json_array(), json_array()};
  s->next = options->count ? slice(options, options->shard) : options->shard * cases_a_shard;
  s->end = options->count ? slice(options, options->shard + 1) : s->next + cases_a_shard;
  s->batch_size = options->count ? COUNTED_BATCH : FIRST_BATCH;
  for (size_t i = 0; i < options->files.count; i++) {
    json_t *task = new_task("file", 0, 0, &options->files.items[i]);
    json_object_set_new(task, "twice", json_boolean(options->twice));
    json_array_append_new(s->queue, task);
  }
  for (size_t i = 0; i < options->seeds.count; i++)
    irv_samples_add(&s->seeds, options->seeds.items[i].path, options->seeds.items[i].passes);
  resume(s);
}

void irv_schedule_free(irv_schedule *s) {
  json_decref(s->queue);
  json_decref(s->running);
  irv_samples_free(&s->seeds);
  irv_samples_free(&s->corpus);
}

// Leans the default mix toward the profiles whose code the subject changes, but drops none.
static json_t *weights(const json_t *summary) {
  enum { ENOUGH_TO_GO_BY = 1000, LEAST = 4, MOST = 40 };
  if (irv_json_get_count(summary, "functions") < ENOUGH_TO_GO_BY) return NULL;
  double rates[IRV_NUM_PROFILES] = {0}, best = 0;
  for (unsigned i = IRV_PROFILE_DEFAULT + 1; i < IRV_NUM_PROFILES; i++) {
    const char *name = irv_profile_name((irv_profile)i);
    rates[i] =
        (double)irv_json_get_count(json_object_get(summary, "changed_by_profile"), name) /
        (double)(irv_json_get_count(json_object_get(summary, "functions_by_profile"), name) + 1);
    best = IRV_MAX(best, rates[i]);
  }
  // A subject that changes much of everything, as instcombine does, gets the standard mix.
  if (best == 0 || (rates[IRV_PROFILE_INT] > best / 2 && rates[IRV_PROFILE_MEM] > best / 2))
    return NULL;
  json_t *list = json_array();
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++)
    json_array_append_new(list,
                          json_integer(i ? LEAST + (int)((MOST - LEAST) * rates[i] / best) : 0));
  return list;
}

static const irv_sample *pick(irv_schedule *s, const irv_samples *samples) {
  return samples->count ? &samples->items[irv_rng_below(&s->rng, samples->count)] : NULL;
}

static char *corpus_name(uint64_t write) {
  return irv_format("corpus/%03u.ll", (unsigned)(write % CORPUS_FILES));
}

// Returns the path of a module in the corpus that no batch before the next can overwrite, or NULL.
static char *pick_recent(irv_schedule *s) {
  const uint64_t writes = irv_json_get_count(s->store->summary, "corpus_writes");
  if (!writes || !s->options->feedback) return NULL;
  const uint64_t age =
      irv_rng_below(&s->rng, IRV_MIN(writes, CORPUS_FILES - IRV_MOST_BATCHES_AHEAD));
  char *name = corpus_name(writes - 1 - age), *path = irv_format("%s/%s", s->store->path, name);
  free(name);
  return path;
}

static uint64_t next_size(irv_schedule *s, const irv_sample *seed) {
  if (s->options->csmith && !seed) return 1;
  if (s->options->count && s->options->feedback) {
    const uint64_t before = s->next - slice(s->options, s->options->shard);
    s->batch_size = IRV_MIN(IRV_MAX(before / COUNTED_GROWTH, FIRST_BATCH), COUNTED_BATCH);
  }
  uint64_t size = IRV_MIN(s->batch_size, seed ? MUTANTS_A_BATCH : LARGEST_BATCH);
  // What the subject has run and nobody had time to judge is wasted.
  const double affordable = s->cases_a_second * (s->until - irv_wall_seconds());
  if (s->cases_a_second > 0 && affordable < (double)size)
    size = (uint64_t)IRV_MAX(affordable, (double)FIRST_BATCH);
  return IRV_MIN(IRV_MIN(size, s->batch_size), s->end - s->next);
}

bool irv_schedule_has_cases(const irv_schedule *s) { return s->next < s->end; }

json_t *irv_schedule_new_batch(irv_schedule *s) {
  const irv_campaign_options *options = s->options;
  s->rng = irv_rng_for(~options->seed, s->next);
  const irv_sample *seed = NULL;
  if (irv_rng_percent(&s->rng, SEEDS_PERCENT)) seed = pick(s, &s->seeds);
  irv_sample recent = {0};
  if (!seed && irv_rng_percent(&s->rng, CORPUS_PERCENT)) {
    if (options->count) recent.path = pick_recent(s);
    seed = options->count ? (recent.path ? &recent : NULL) : pick(s, &s->corpus);
  }
  const uint64_t count = next_size(s, seed);
  json_t *task = new_task(seed ? "mutate" : "generate", s->next, count,
                          seed ? seed : pick(s, &options->files));
  if (!seed) irv_json_set_count(task, "target", irv_gen_target_for(options->seed, s->next));
  json_t *leaning =
      seed || (options->count && !options->feedback) || options->profile || options->csmith
          ? NULL
          : weights(s->store->summary);
  if (leaning) json_object_set_new(task, "weights", leaning);
  json_object_set_new(task, "twice",
                      json_boolean(options->twice && irv_rng_percent(&s->rng, TWICE_PERCENT)));
  s->next += count;
  free(recent.path);
  return task;
}

bool irv_schedule_has_time(const irv_schedule *s) {
  return s->options->seconds > 0 && (s->until == 0 || irv_wall_seconds() < s->until);
}

static bool is_due(const irv_schedule *s, const json_t *task) {
  return irv_schedule_has_time(s) || irv_task_is(task, "file") || json_object_get(task, "crash");
}

static size_t first_due(const irv_schedule *s) {
  size_t i = 0;
  while (i < json_array_size(s->queue) && !is_due(s, json_array_get(s->queue, i))) i++;
  return i;
}

static bool holds_turn(const json_t *tasks, uint64_t turn) {
  for (size_t i = 0; i < json_array_size(tasks); i++)
    if (irv_json_get_count(json_array_get(tasks, i), "turn") == turn) return true;
  return false;
}

bool irv_schedule_has_turn(const irv_schedule *s, uint64_t turn) {
  return holds_turn(s->queue, turn) || holds_turn(s->running, turn);
}

// An earlier turn goes first, since all later ones wait for it.
void irv_schedule_add(irv_schedule *s, json_t *task) {
  if (!task) return;
  size_t place = json_array_size(s->queue);
  while (place && irv_json_get_count(json_array_get(s->queue, place - 1), "turn") >
                      irv_json_get_count(task, "turn"))
    place--;
  json_array_insert_new(s->queue, place, task);
}

bool irv_schedule_is_over(const irv_schedule *s) {
  return !json_array_size(s->running) && first_due(s) == json_array_size(s->queue) &&
         !(irv_schedule_has_time(s) && irv_schedule_has_cases(s));
}

json_t *irv_schedule_next(irv_schedule *s) {
  const size_t due = first_due(s);
  json_t *task = json_incref(json_array_get(s->queue, due));
  if (task) json_array_remove(s->queue, due);
  if (!task && !s->options->count && irv_schedule_has_time(s) && irv_schedule_has_cases(s))
    task = irv_schedule_new_batch(s);
  if (!task) return NULL;
  const double now = irv_wall_seconds();
  const bool is_file = irv_task_is(task, "file");
  if (!is_file && s->until == 0) s->until = now + s->options->seconds;
  json_object_set_new(task, "until", json_real(is_file ? now + IRV_NO_TIME_LIMIT : s->until));
  json_object_set_new(task, "started", json_real(now));
  json_array_append(s->running, task);
  return task;
}

// Returns a task for the cases of `task` from `from` to `to`, or NULL if there is none.
static json_t *part_of(const json_t *task, uint64_t from, uint64_t to) {
  if (from >= to) return NULL;
  json_t *part = json_deep_copy(task);
  irv_json_set_count(part, "first", irv_json_get_count(task, "first") + from);
  irv_json_set_count(part, "count", to - from);
  irv_task_forget_try(part);
  return part;
}

static json_t *rest_of(const json_t *task) {
  return part_of(task, irv_json_get_count(task, "done"), irv_json_get_count(task, "count"));
}

static void enqueue(json_t *queue, json_t *task) {
  if (task) json_array_append_new(queue, task);
}

static void end_task(irv_schedule *s, const json_t *task) {
  for (size_t i = 0; i < json_array_size(s->running); i++)
    if (json_array_get(s->running, i) == task) json_array_remove(s->running, i);
}

bool irv_schedule_drop_file(irv_schedule *s, const json_t *task, const char *why) {
  const char *path =
      json_object_get(task, "path") ? irv_json_get_text(task, "path") : IRV_CSMITH_PROFILE;
  json_t *named = irv_json_child(s->store->summary, "unusable");
  const bool is_news = !json_object_get(named, path);
  if (is_news) {
    char *line = irv_format("%.*s", (int)strcspn(why, "\n"), why);
    irv_json_count(s->store->summary, "unusable_files", 1);
    if (json_object_size(named) < MOST_UNUSABLE_NAMED) irv_json_set_text(named, path, line);
    free(line);
  }
  forget(&s->seeds, path);
  forget(&s->corpus, path);
  return is_news;
}

// The numbers of a task whose file is unusable go to fresh cases, so that a count is still reached.
static void generate_instead(const irv_schedule *s, json_t *task) {
  if (s->options->csmith) json_object_set(task, "done", json_object_get(task, "count"));
  if (irv_task_is(task, "file")) return;
  irv_json_set_text(task, "job", "generate");
  json_object_del(task, "path");
}

bool irv_schedule_keep(irv_schedule *s, const json_t *task, const char *text, irv_buffer *error) {
  char *name = corpus_name(irv_json_get_count(s->store->summary, "corpus_writes"));
  char *path = irv_format("%s/%s", s->store->path, name);
  irv_json_count(s->store->summary, "corpus_writes", 1);
  const bool ok = irv_store_write(s->store, name, &(irv_buffer){(char *)text, strlen(text)}, error);
  forget(&s->corpus, path);
  irv_samples_add(&s->corpus, path, irv_json_get_text(task, "passes"));
  free(path);
  free(name);
  return ok;
}

static void resize_batches(irv_schedule *s, const json_t *task) {
  const double seconds = irv_json_get_number(task, "cpu_seconds");
  const uint64_t count = irv_json_get_count(task, "count");
  if (s->options->count || !irv_task_is(task, "generate") || count < s->batch_size) return;
  s->cases_a_second = (double)count / (irv_wall_seconds() - irv_json_get_number(task, "started"));
  const double fitting = (double)count * seconds_a_batch / IRV_MAX(seconds, 1e-3);
  s->batch_size = (uint64_t)IRV_MAX(IRV_MIN(fitting, (double)LARGEST_BATCH),
                                    (double)IRV_MAX(count / 2, SMALLEST_BATCH));
}

void irv_schedule_hear(irv_schedule *s, json_t *task, const json_t *message) {
  if (!message) {
    resize_batches(s, task);
    irv_schedule_add(s, irv_task_is(task, "file") ? NULL : rest_of(task));
    end_task(s, task);
    return;
  }
  json_object_set(task, "done", json_object_get(message, "done"));
  const double seconds =
      irv_json_sum(json_object_get(json_object_get(message, "counters"), "cpu_seconds"));
  json_object_set_new(task, "cpu_seconds",
                      json_real(irv_json_get_number(task, "cpu_seconds") + seconds));
  if (json_object_get(message, "count"))
    json_object_set(task, "count", json_object_get(message, "count"));
  if (json_object_get(message, "unusable")) generate_instead(s, task);
}

bool irv_schedule_lose(irv_schedule *s, json_t *task, const irv_mishap *mishap) {
  end_task(s, task);
  const uint64_t done = irv_json_get_count(task, "done"), count = irv_json_get_count(task, "count");
  if (!mishap->how) {
    irv_schedule_add(s, rest_of(task));
    return true;
  }
  if (json_object_get(task, "crash") || done >= count) return false;
  const bool is_placed = mishap->mark >= done && mishap->mark < count;
  // Each part of a file reads and runs all of it again, so halving would find nothing.
  if (!is_placed && count - done > 1 && !irv_task_is(task, "file")) {
    irv_schedule_add(s, part_of(task, done, (done + count) / 2));
    irv_schedule_add(s, part_of(task, (done + count) / 2, count));
    return true;
  }
  const uint64_t from = is_placed ? mishap->mark : done, to = is_placed ? from + 1 : count;
  json_t *culprit = part_of(task, from, to);
  // A worker that the machine killed gets one more try.
  if (mishap->crashed || irv_json_get_bool(task, "retried"))
    irv_json_set_text(culprit, "crash", mishap->how);
  json_object_set_new(culprit, "retried", json_true());
  irv_schedule_add(s, culprit);
  irv_schedule_add(s, part_of(task, done, from));
  irv_schedule_add(s, part_of(task, to, count));
  return true;
}

void irv_schedule_save(const irv_schedule *s) {
  json_t *tasks = json_array();
  for (size_t i = 0; i < json_array_size(s->running); i++)
    enqueue(tasks, rest_of(json_array_get(s->running, i)));
  for (size_t i = 0; i < json_array_size(s->queue); i++)
    enqueue(tasks, rest_of(json_array_get(s->queue, i)));
  json_object_set_new(s->store->summary, "resume",
                      json_pack("{so sI so}", "of", identity(s->options), "next",
                                (json_int_t)s->next, "tasks", tasks));
}
