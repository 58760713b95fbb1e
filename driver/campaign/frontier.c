#include "driver/campaign/frontier.h"

#include "generator/target.h"

enum {
  CASES_A_BATCH = 1024,
  // Fresh code finds what no test is like, and gets its share once so many cases have been near.
  NEAR_CASES_FIRST = 8192,
  NEAR_FOR_EACH_OTHER = 3,
  // Many files have more single edits than any run has time for, so pairs do not wait for them all.
  SINGLES_FIRST = 16384,
  MOST_STORED = 64, // of each list
};

// The lists: the files, then mutants with one edit, with more, and with one that did not fire; and
// cases that reached new code of the subject's.
enum { FILES, FIRED, FIRED_AGAIN, NOT_FIRED, REACHED };

static void add_entry(irv_frontier_entries *list, const irv_task *task, const char *path,
                      uint64_t size) {
  irv_frontier_entry entry = {.depth = task->depth, .size = size};
  irv_schema_copy(&irv_sample_schema, &entry.sample,
                  path ? &(irv_sample){(char *)path, .run = task->sample.run,
                                       .local_view = task->sample.local_view}
                       : &task->sample);
  IRV_PUSH(*list, entry);
}

// A stored module is never overwritten, since a batch that was lost must find its cases again.
static void store_mutants(irv_frontier_entries *list, const char *stem, irv_store *store,
                          const irv_task *task, char *text, uint64_t size, irv_buffer *error) {
  if (!text || list->count == MOST_STORED || error->size) return;
  char *name = irv_format("corpus/%s-%02zu.ll", stem, list->count);
  char *path = irv_format("%s/%s", store->path, name);
  if (irv_store_write(store, name, &(irv_buffer){text, strlen(text)}, error))
    add_entry(list, task, path, size);
  free(path);
  free(name);
}

void irv_frontier_record(irv_frontier *f, irv_store *store, const irv_task *task,
                         const irv_task_report *report, irv_buffer *error) {
  if (report->neighbours) add_entry(&f->lists[FILES], task, NULL, report->neighbours);
  const bool is_single = task->depth == 1;
  store_mutants(is_single ? &f->lists[FIRED] : &f->lists[FIRED_AGAIN],
                is_single ? "fired" : "fired-again", store, task, report->fired, 1, error);
  store_mutants(&f->lists[NOT_FIRED], "not-fired", store, task, report->not_fired, 1, error);
  store_mutants(&f->lists[REACHED], "reached", store, task, report->reached,
                report->reached_neighbours, error);
}

// The files take turns, a batch each.
static irv_frontier_entry *next_file(irv_frontier *f) {
  for (size_t i = 0; i < f->lists[FILES].count; i++) {
    irv_frontier_entry *file = &f->lists[FILES].items[f->turn++ % f->lists[FILES].count];
    if (file->next < file->size) return file;
  }
  return NULL;
}

// The newest has come furthest.
static irv_frontier_entry *untried(irv_frontier_entries *list) {
  for (size_t i = list->count; i-- > 0;)
    if (list->items[i].next < list->items[i].size) return &list->items[i];
  return NULL;
}

static irv_frontier_entry *pick(irv_frontier_entries *list, irv_rng *rng) {
  irv_frontier_entry *entry = list->count ? &list->items[irv_rng_below(rng, list->count)] : NULL;
  return entry && entry->size ? entry : NULL;
}

bool irv_frontier_plan(irv_frontier *f, irv_rng *rng, irv_task *task) {
  if (f->near_cases >= NEAR_CASES_FIRST + NEAR_FOR_EACH_OTHER * f->other_cases) return false;
  irv_frontier_entry *entry =
      f->near_cases < SINGLES_FIRST || irv_rng_percent(rng, 50) ? next_file(f) : NULL;
  irv_edit_plan plan = IRV_EDITS_SINGLE;
  // A case that has come further in the subject is worth as much as a test.
  const bool is_of_file = entry;
  if (!entry && (!f->lists[FIRED].count || irv_rng_percent(rng, 50)))
    entry = untried(&f->lists[REACHED]);
  irv_frontier_entries *const lists[] = {
      &f->lists[FIRED], &f->lists[NOT_FIRED],   &f->lists[FIRED],  &f->lists[FIRED_AGAIN],
      &f->lists[FIRED], &f->lists[FIRED_AGAIN], &f->lists[REACHED]};
  for (size_t i = 0; !entry && i < IRV_COUNT_OF(lists); i++) {
    irv_frontier_entries *list = lists[f->rounds++ % IRV_COUNT_OF(lists)];
    entry = pick(list, rng);
    plan = list == &f->lists[NOT_FIRED] ? IRV_EDITS_BACK : IRV_EDITS_ONWARD;
  }
  if (!entry) return false;
  task->edits = plan;
  task->depth = IRV_MAX(entry->depth + 1, is_of_file ? 1U : 2U);
  task->count = IRV_MIN(task->count, CASES_A_BATCH);
  if (plan == IRV_EDITS_SINGLE) {
    task->first_edit = entry->next;
    task->count = IRV_MIN(task->count, entry->size - entry->next);
    entry->next += task->count;
  } else {
    // Tests are written for one data layout. Most faults show under any, so little is lost by this.
    static const irv_gen_target targets[] = {IRV_TARGET_POWERPC64, IRV_TARGET_NONE, IRV_TARGET_I686,
                                             IRV_TARGET_NONE, IRV_TARGET_NONE};
    task->target = targets[f->layouts++ % IRV_COUNT_OF(targets)];
  }
  irv_schema_copy(&irv_sample_schema, &task->sample, &entry->sample);
  return true;
}

#define FOR_EACH_LIST(list, f) \
  for (irv_frontier_entries *list = (f)->lists; list < (f)->lists + IRV_NUM_FRONTIER_LISTS; list++)

void irv_frontier_forget(irv_frontier *f, const char *path) {
  FOR_EACH_LIST(list, f) {
    for (size_t i = 0; i < list->count; i++)
      if (!strcmp(list->items[i].sample.path, path)) list->items[i].size = 0;
  }
}

void irv_frontier_free(irv_frontier *f) {
  FOR_EACH_LIST(list, f) {
    for (size_t i = 0; i < list->count; i++)
      irv_schema_free(&irv_sample_schema, &list->items[i].sample);
    IRV_VEC_FREE(*list);
  }
}
