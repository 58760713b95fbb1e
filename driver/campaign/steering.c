#include "driver/campaign/steering.h"

#include "ir/support/text.h"

#include <inttypes.h>

// That one batch may cost. They find at least three of its cases.
enum { MOST_RUNS = 40 };

static const char note_prefix[] = "coverage: ";

static bool read_diff(irv_steering *s, const irv_subject *subject, const char *path,
                      irv_buffer *why) {
  irv_buffer text = {0};
  bool ok = irv_file_read(path, &text, why) && irv_diff_parse(text.data, &s->diff, why);
  irv_buffer_free(&text);
  if (ok && !s->counters) {
    irv_buffer_puts(why, "it needs an opt, llc or plugin that was built with "
                         "-fprofile-instr-generate -fcoverage-mapping, or with SanitizerCoverage");
    ok = false;
  }
  s->changed = (irv_changed_code){s->counters, &s->diff, subject->llvm};
  return ok && irv_changed_code_locate(&s->changed, why);
}

bool irv_steering_open(irv_steering *s, const irv_subject *subject, const char *folder,
                       const char *diff_path, irv_buffer *error) {
  char *scratch = irv_format("%s/.irvet-coverage", folder);
  irv_buffer why = {0};
  *s = (irv_steering){irv_subject_counters_open(subject, scratch, &why)};
  free(scratch);
  const bool ok = !diff_path || (!why.size && read_diff(s, subject, diff_path, &why));
  if (!ok)
    irv_buffer_printf(error, "--diff %s: %s", diff_path, irv_buffer_text(&why));
  else if (why.size)
    fprintf(stderr, "irvet: %s\n", irv_buffer_text(&why));
  irv_buffer_free(&why);
  return ok;
}

void irv_steering_report(const irv_steering *s, irv_paths *notes) {
  if (!s->counters) return;
  size_t kept = 0;
  for (size_t i = 0; i < notes->count; i++) {
    if (irv_after_prefix(notes->items[i], note_prefix))
      free(notes->items[i]);
    else
      notes->items[kept++] = notes->items[i];
  }
  notes->count = kept;
  irv_paths sentences = {0};
  if (s->diff.count)
    irv_changed_code_describe(&s->changed, &sentences);
  else
    IRV_PUSH(sentences, irv_format("the cases reached %" PRIu64 " of the subject's counters",
                                   (uint64_t)s->counters->totals[s->counters->num_points]));
  for (size_t i = 0; i < sentences.count; i++)
    IRV_PUSH(*notes, irv_format("%s%s", note_prefix, sentences.items[i]));
  irv_paths_free(&sentences);
}

void irv_steering_close(irv_steering *s) {
  irv_changed_code_free(&s->changed);
  irv_diff_free(&s->diff);
  irv_subject_counters_close(s->counters);
}

typedef struct halving {
  const irv_point_search *search;
  unsigned runs;
  bool is_changed;
} halving;

// Takes `points`, each of which some case of the run reaches.
static void halve(halving *h, size_t first, size_t count, irv_numbers points) {
  const irv_point_search *search = h->search;
  irv_numbers reached = {0}, halves[2] = {{0}};
  if (points.count && count <= 1) {
    search->found(search->data, &(irv_piece){first, count}, &points, h->is_changed);
  } else if (points.count && h->runs++ < MOST_RUNS && irv_wall_seconds() < search->until) {
    irv_module *front = irv_batch_piece(search->batch, first, count / 2).source;
    const bool ran = irv_subject_counters_run(search->steering->counters, search->subject, front,
                                              false, &reached);
    irv_module_destroy(front);
    irv_map in_front = {0};
    for (size_t i = 0; i < reached.count; i++)
      irv_map_add(&in_front, (void *)((uintptr_t)reached.items[i] + 1));
    for (size_t i = 0; ran && i < points.count; i++) {
      irv_numbers *half =
          &halves[!irv_map_find(&in_front, (void *)((uintptr_t)points.items[i] + 1))];
      IRV_PUSH(*half, points.items[i]);
    }
    irv_map_free(&in_front);
    // What is common is in the front, so the back has only what is rare.
    halve(h, first + count / 2, count - count / 2, halves[1]);
    halve(h, first, count / 2, halves[0]);
  }
  IRV_VEC_FREE(reached);
  IRV_VEC_FREE(points);
}

void irv_search_points(const irv_point_search *search, irv_piece piece) {
  const irv_steering *s = search->steering;
  irv_numbers reached = {0}, fresh[2] = {{0}};
  irv_subject_counters_run(s->counters, search->subject, piece.source, true, &reached);
  for (size_t i = 0; i < reached.count; i++) {
    irv_numbers *list = &fresh[irv_changed_code_has(&s->changed, reached.items[i])];
    if (search->is_new(search->data, reached.items[i])) IRV_PUSH(*list, reached.items[i]);
  }
  IRV_VEC_FREE(reached);
  halving h = {search};
  for (size_t i = IRV_COUNT_OF(fresh); i-- > 0;) {
    h.is_changed = i;
    halve(&h, piece.first, search->only_notes ? 0 : piece.count, fresh[i]);
  }
}
