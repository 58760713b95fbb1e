#include "driver/coverage/lines.h"

#include "driver/report/wording.h"
#include "ir/core/release.h"
#include "ir/support/text.h"

#include <inttypes.h>

// A changed line with no point of its own is in the block that began at most so many before it.
enum { LONGEST_BLOCK = 12 };

// A counter is set to this plus its point, so that llvm-cov tells which line shows which.
static const uint64_t tag = UINT64_C(1) << 40;

// Runs a tool of LLVM's with `words`, which it frees, and appends what that prints to `out`. The
// tool must suit the compiler that built the subject, so the first of any release that works
// counts.
static bool run_tool(const irv_changed_code *code, const char *name, irv_paths *words,
                     const irv_buffer *input, irv_buffer *out, irv_buffer *error) {
  irv_paths names = {0};
  IRV_PUSH(names, irv_format("%s-%u", name, code->llvm));
  IRV_PUSH(names, irv_strdup(name));
  for (unsigned llvm = IRV_LLVM_NEWEST; llvm >= IRV_LLVM_OLDEST; llvm--)
    if (llvm != code->llvm) IRV_PUSH(names, irv_format("%s-%u", name, llvm));
  const char **argv = IRV_NEW_ARRAY(const char *, words->count + 2);
  for (size_t i = 0; i <= words->count; i++)
    argv[i + 1] = i < words->count ? words->items[i] : NULL;
  char *complaint = NULL;
  bool ok = false;
  for (size_t i = 0; !ok && i < names.count; i++) {
    argv[0] = names.items[i];
    irv_process_result result = irv_process_run(argv, input->data, input->size, NULL);
    ok = irv_process_succeeded(&result);
    if (ok) irv_buffer_add(out, result.out.data, result.out.size);
    if (!ok && !complaint && result.ending != IRV_ENDED_NOT_STARTED)
      complaint = irv_first_line(result.err.data);
    irv_process_result_free(&result);
  }
  if (!ok && complaint) irv_buffer_printf(error, "%s failed: %s", name, complaint);
  if (!ok && !complaint) irv_buffer_printf(error, "it needs %s on the path", name);
  free(complaint);
  free((void *)argv);
  irv_paths_free(&names);
  irv_paths_free(words);
  return ok;
}

// An object that was loaded in the subject's first run.
typedef struct object {
  uint64_t base, end;
  char *path;
} object;

typedef IRV_VEC(object) objects;

static objects load_objects(const irv_subject_counters *counters) {
  objects list = {0};
  irv_buffer text = {0};
  char *path = irv_subject_counters_path(counters, "0.objects");
  irv_file_read(path, &text, NULL);
  for (const char *line = irv_buffer_text(&text); *line; line = irv_next_line(line)) {
    char *rest;
    const uint64_t base = strtoull(line, &rest, 16), end = strtoull(rest, &rest, 16);
    IRV_PUSH(list, (object){base, end, irv_first_line(rest + (*rest == ' '))});
  }
  irv_buffer_free(&text);
  free(path);
  return list;
}

static void free_objects(objects *list) {
  for (size_t i = 0; i < list->count; i++) free(list->items[i].path);
  IRV_VEC_FREE(*list);
}

// Writes a copy of a profile whose counters are the totals or the tags, and appends its path.
static bool write_profile(const irv_subject_counters *counters, const irv_dump *dump,
                          bool is_tagged, irv_paths *paths, irv_buffer *error) {
  irv_buffer bytes = {0};
  IRV_PUSH(*paths, irv_format("%s/%zu.profraw", counters->folder, dump->first));
  bool ok = irv_file_read(dump->path, &bytes, error);
  for (size_t i = 0; ok && i < dump->count; i++) {
    const uint64_t count = is_tagged ? tag + dump->first + i : counters->totals[dump->first + i];
    memcpy(bytes.data + dump->offset + i * sizeof count, &count, sizeof count);
  }
  ok = ok && irv_file_write(IRV_LAST(*paths), bytes.data, bytes.size, error);
  irv_buffer_free(&bytes);
  return ok;
}

// Reads "SF:PATH", "DA:LINE,COUNT" and "BRDA:LINE,BLOCK,BRANCH,COUNT".
static void read_lcov(const irv_diff *diff, const char *text, bool with_branches,
                      irv_line_numbers *counts) {
  const irv_changed_file *file = NULL;
  for (const char *line = text, *rest; *line; line = irv_next_line(line)) {
    if ((rest = irv_after_prefix(line, "SF:")))
      file = irv_diff_find(diff, rest, strcspn(rest, "\n"));
    rest = irv_after_prefix(line, "DA:");
    if (!rest && with_branches) rest = irv_after_prefix(line, "BRDA:");
    const char *comma = file && rest ? memrchr(rest, ',', strcspn(rest, "\n")) : NULL;
    if (comma)
      IRV_PUSH(*counts, (irv_line_number){file, (unsigned)strtoul(rest, NULL, 10),
                                          strtoull(comma + 1, NULL, 10)});
  }
}

// Appends what llvm-cov says of each line of the diff's files, if the subject has source coverage.
static bool count_by_profiles(const irv_changed_code *code, bool is_tagged,
                              irv_line_numbers *counts, irv_buffer *error) {
  const irv_subject_counters *counters = code->counters;
  irv_paths words = {0};
  IRV_PUSH(words, irv_strdup("merge"));
  IRV_PUSH(words, irv_format("--output=%s/all.profdata", counters->folder));
  const size_t fixed = words.count;
  bool ok = true;
  for (size_t i = 0; ok && i < counters->dumps.count; i++)
    if (counters->dumps.items[i].format == IRV_DUMP_PROFILE)
      ok = write_profile(counters, &counters->dumps.items[i], is_tagged, &words, error);
  irv_buffer text = {0};
  if (ok && words.count > fixed &&
      (ok = run_tool(code, "llvm-profdata", &words, &(irv_buffer){0}, &text, error))) {
    IRV_PUSH(words, irv_strdup("export"));
    IRV_PUSH(words, irv_strdup("--format=lcov"));
    IRV_PUSH(words, irv_strdup("--skip-functions"));
    IRV_PUSH(words, irv_format("--instr-profile=%s/all.profdata", counters->folder));
    objects list = load_objects(counters);
    for (size_t i = 0; i < list.count; i++)
      IRV_PUSH(words, irv_format("%s%s", i ? "--object=" : "", list.items[i].path));
    free_objects(&list);
    ok = run_tool(code, "llvm-cov", &words, &(irv_buffer){0}, &text, error);
    read_lcov(code->diff, irv_buffer_text(&text), is_tagged, counts);
  }
  irv_buffer_free(&text);
  irv_paths_free(&words);
  return ok;
}

// Reads a line "0xADDRESS" for each point from `first` on, and after each a "PATH:LINE" for the
// function that it is in and for those that it is inlined into.
static void read_places(irv_changed_code *code, const char *text, size_t first) {
  size_t next = first;
  for (const char *line = text; *line; line = irv_next_line(line)) {
    const char *colon = memrchr(line, ':', strcspn(line, "\n"));
    const irv_changed_file *file =
        colon ? irv_diff_find(code->diff, line, (size_t)(colon - line)) : NULL;
    next += !colon && irv_after_prefix(line, "0x");
    if (file && next > first)
      IRV_PUSH(code->by_table,
               (irv_line_number){file, (unsigned)strtoul(colon + 1, NULL, 10), next - 1});
  }
}

// The table has an address and flags for each point.
static bool locate_by_table(irv_changed_code *code, const irv_dump *dump, irv_buffer *error) {
  char *path = irv_format("%.*s.pcs", (int)(strrchr(dump->path, '.') - dump->path), dump->path);
  irv_buffer bytes = {0}, addresses = {0}, text = {0};
  objects list = load_objects(code->counters);
  const bool has_table = dump->format == IRV_DUMP_BYTES && irv_file_read(path, &bytes, NULL) &&
                         bytes.size == 2 * sizeof(uintptr_t) * dump->count;
  const uintptr_t *table = (const void *)bytes.data;
  const object *home = NULL;
  for (size_t i = 0; has_table && i < list.count; i++)
    if (list.items[i].base <= *table && *table < list.items[i].end) home = &list.items[i];
  bool ok = home;
  if (home) {
    for (size_t i = 0; i < dump->count; i++)
      irv_buffer_printf(&addresses, "%#" PRIx64 "\n", table[2 * i] - home->base);
    irv_paths words = {0};
    IRV_PUSH(words, irv_format("--obj=%s", home->path));
    IRV_PUSH(words, irv_strdup("--output-style=GNU"));
    IRV_PUSH(words, irv_strdup("--functions=none"));
    IRV_PUSH(words, irv_strdup("--addresses"));
    ok = run_tool(code, "llvm-symbolizer", &words, &addresses, &text, error);
    read_places(code, irv_buffer_text(&text), dump->first);
  } else {
    irv_buffer_puts(error, "the subject has no table of its points; build it with "
                           "-fsanitize-coverage=inline-8bit-counters,pc-table");
  }
  free_objects(&list);
  irv_buffer_free(&bytes);
  irv_buffer_free(&addresses);
  irv_buffer_free(&text);
  free(path);
  return ok;
}

static int by_line(const void *a, const void *b) {
  const irv_line_number *x = a, *y = b;
  if (x->file != y->file) return x->file < y->file ? -1 : 1;
  return (x->line > y->line) - (x->line < y->line);
}

static void sort(irv_line_numbers *list) {
  if (list->count) qsort(list->items, list->count, sizeof *list->items, by_line);
}

// Returns the first entry of a sorted list that is past a line.
static size_t end_of_line(const irv_line_numbers *list, const irv_changed_file *file,
                          unsigned line) {
  size_t low = 0, high = list->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (by_line(&list->items[middle], &(irv_line_number){file, line}) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void aim_at_line(irv_changed_code *code, const irv_line_numbers *points,
                        const irv_changed_file *file, unsigned line) {
  size_t end = end_of_line(points, file, line);
  const irv_line_number *last = end ? &points->items[end - 1] : NULL;
  if (!last || last->file != file || line - last->line > LONGEST_BLOCK) return;
  for (; end && !by_line(&points->items[end - 1], last); end--)
    irv_map_add(&code->points, (void *)(uintptr_t)(points->items[end - 1].number + 1));
}

bool irv_changed_code_locate(irv_changed_code *code, irv_buffer *error) {
  const irv_subject_counters *counters = code->counters;
  irv_line_numbers tags = {0}, points = {0};
  bool ok = count_by_profiles(code, true, &tags, error);
  for (size_t i = 0; ok && i < counters->dumps.count; i++)
    if (counters->dumps.items[i].format != IRV_DUMP_PROFILE)
      ok = locate_by_table(code, &counters->dumps.items[i], error);
  // A count that llvm-cov works out from several counters is no tag.
  for (irv_line_number *each = tags.items; tags.count--; each++)
    if (each->number - tag < counters->num_points)
      IRV_PUSH(points, (irv_line_number){each->file, each->line, each->number - tag});
  for (size_t i = 0; i < code->by_table.count; i++) IRV_PUSH(points, code->by_table.items[i]);
  sort(&points);
  for (size_t i = 0; i < code->diff->count; i++)
    for (size_t k = 0; k < code->diff->items[i].lines.count; k++)
      aim_at_line(code, &points, &code->diff->items[i], code->diff->items[i].lines.items[k]);
  IRV_VEC_FREE(tags);
  IRV_VEC_FREE(points);
  if (ok && !code->points.count)
    irv_buffer_puts(error, "it changes no line of the subject's instrumented code, which needs "
                           "-fcoverage-mapping, or with SanitizerCoverage -g");
  return ok && code->points.count;
}

bool irv_changed_code_has(const irv_changed_code *code, unsigned point) {
  return irv_map_find(&code->points, (void *)((uintptr_t)point + 1));
}

typedef struct tally {
  size_t with_code, reached;
} tally;

// Appends the changed lines of a file that have code and no count, as in "12-14, 20".
static void list_unreached(const irv_line_numbers *counts, const irv_changed_file *file, tally *t,
                           irv_buffer *out) {
  unsigned first = 0, last = 0;
  for (size_t i = 0; i <= file->lines.count; i++) {
    const unsigned line = i < file->lines.count ? file->lines.items[i] : 0;
    bool has_code = false, is_reached = false;
    for (size_t end = end_of_line(counts, file, line);
         line && end && !by_line(&counts->items[end - 1], &(irv_line_number){file, line}); end--) {
      has_code = true;
      is_reached |= counts->items[end - 1].number != 0;
    }
    t->with_code += has_code;
    t->reached += is_reached;
    const bool is_missed = has_code && !is_reached;
    if (first && !(is_missed && line == last + 1)) {
      irv_buffer_printf(out, "%s%u", out->size ? ", " : "", first);
      if (last > first) irv_buffer_printf(out, "-%u", last);
      first = 0;
    }
    if (is_missed && !first) first = line;
    last = line;
  }
}

void irv_changed_code_describe(const irv_changed_code *code, irv_paths *sentences) {
  irv_line_numbers counts = {0};
  irv_buffer text = {0};
  if (!count_by_profiles(code, false, &counts, &text)) {
    IRV_PUSH(*sentences,
             irv_format("the changed lines were not counted: %s", irv_buffer_text(&text)));
    irv_buffer_free(&text);
    IRV_VEC_FREE(counts);
    return;
  }
  for (size_t i = 0; i < code->by_table.count; i++) {
    irv_line_number count = code->by_table.items[i];
    count.number = code->counters->totals[count.number];
    IRV_PUSH(counts, count);
  }
  sort(&counts);
  tally t = {0};
  const size_t head = sentences->count;
  IRV_PUSH(*sentences, NULL);
  for (size_t i = 0; i < code->diff->count; i++) {
    list_unreached(&counts, &code->diff->items[i], &t, &text);
    if (text.size)
      IRV_PUSH(*sentences, irv_format("nothing reached %sthese changed lines of %s: %s",
                                      code->by_table.count ? "the blocks that start on " : "",
                                      code->diff->items[i].path, irv_buffer_text(&text)));
    text.size = 0;
  }
  sentences->items[head] = irv_format("the cases reached %zu of %zu changed line%s with a counter",
                                      t.reached, t.with_code, irv_plural(t.with_code));
  irv_buffer_free(&text);
  IRV_VEC_FREE(counts);
}

void irv_changed_code_free(irv_changed_code *code) {
  IRV_VEC_FREE(code->by_table);
  irv_map_free(&code->points);
}
