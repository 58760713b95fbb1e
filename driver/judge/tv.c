#include "driver/judge/tv.h"

#include "driver/judge/examine.h"
#include "driver/judge/load.h"
#include "driver/report/console.h"
#include "driver/triage/excuse.h"
#include "driver/worker_pool.h"

// A function to judge, or whose row is already known.
typedef struct entry {
  irv_pair pair;
  json_t *row; // NULL until it is known; null if its callers answer for it
} entry;

typedef struct validation {
  const irv_tv_options *options;
  irv_tv_totals *totals;
  IRV_VEC(entry) entries;
  irv_map globals_listed; // by name
  const irv_module *last_target;
  size_t started;
  size_t printed;
  irv_oracle *oracle; // each worker's own
} validation;

static json_t *row_of(const char *name, const irv_refine_result *result) {
  json_t *row = json_pack("{so ss so so so sb sI}", "function", irv_json_text(name), "verdict",
                          irv_verdict_name(result->verdict), "by",
                          irv_json_text(result->by ? irv_rung_name(result->by) : NULL), "reason",
                          irv_json_text(result->reason), "counterexample",
                          irv_json_text(result->counterexample), "vacuous", result->vacuous, "runs",
                          (json_int_t)result->runs);
  if (result->internal) json_object_set_new(row, "internal", json_true());
  return row;
}

static void print_finding(validation *v, const char *function, irv_finding_kind kind,
                          const char *message) {
  v->totals->findings++;
  if (v->options->json)
    irv_json_print_line(json_pack("{so ss so}", "function", irv_json_text(function), "kind",
                                  irv_finding_kind_name(kind), "reason", irv_json_text(message)));
  else
    printf("%s%s: %s: %s\n", function ? "@" : "", function ? function : "the module",
           irv_finding_kind_name(kind), message);
}

static void print_verdict(const json_t *row) {
  const char *by = irv_json_get_text(row, "by"), *reason = irv_json_get_text(row, "reason");
  const char *verdict = irv_json_get_text(row, "verdict");
  printf("@%s: %s", irv_json_get_text(row, "function"), verdict);
  if (!strcmp(verdict, irv_verdict_name(IRV_VERDICT_TESTED)))
    printf(" (%llu defined runs agree)", (unsigned long long)irv_json_get_count(row, "runs"));
  else if (by)
    printf(" (by %s)", by);
  if (reason) printf(": %s", reason);
  putchar('\n');
  if (irv_json_get_bool(row, "vacuous"))
    puts("  vacuous: the source is undefined on every input, so that any target refines it");
  irv_print_indented(irv_json_get_text(row, "counterexample"));
  fflush(stdout);
}

static void print_row(validation *v, const entry *e) {
  json_t *row = e->row;
  if (!json_is_object(row)) {
    if (!v->options->json)
      printf("@%s: private, so judged only through its callers\n", irv_pair_name(&e->pair));
    return;
  }
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++)
    v->totals->verdicts[i] +=
        !strcmp(irv_json_get_text(row, "verdict"), irv_verdict_name((irv_verdict)i));
  if (v->options->json)
    irv_json_print_line(json_incref(row));
  else
    print_verdict(row);
  if (irv_json_get_bool(row, "internal"))
    print_finding(v, irv_json_get_text(row, "function"), IRV_FINDING_INTERNAL,
                  irv_json_get_text(row, "reason"));
}

static void print_ready(validation *v) {
  for (; v->printed < v->entries.count && v->entries.items[v->printed].row; v->printed++)
    print_row(v, &v->entries.items[v->printed]);
}

static entry *entry_of(const validation *v, const json_t *task) {
  return &v->entries.items[irv_json_get_count(task, "entry")];
}

static void work(void *data, irv_hand *hand, const json_t *task) {
  validation *v = data;
  if (!v->oracle) v->oracle = irv_oracle_create();
  const irv_pair *pair = &entry_of(v, task)->pair;
  irv_refine_result result;
  if (!irv_pair_judge(v->oracle, pair, &v->options->refine, &result)) return;
  irv_hand_send(hand, row_of(irv_pair_name(pair), &result));
  irv_refine_result_free(&result);
}

static void rest(void *data) { irv_oracle_destroy(((validation *)data)->oracle); }

static json_t *next(void *data) {
  validation *v = data;
  while (v->started < v->entries.count && v->entries.items[v->started].row) v->started++;
  return v->started < v->entries.count ? json_pack("{sI}", "entry", (json_int_t)v->started++)
                                       : NULL;
}

static void hear(void *data, json_t *task, const json_t *message) {
  entry *e = entry_of(data, task);
  if (!e->row) e->row = message ? json_deep_copy(message) : json_null();
  print_ready(data);
}

static void lose(void *data, json_t *task, const irv_mishap *mishap) {
  entry *e = entry_of(data, task);
  if (e->row || !mishap->how) return;
  const irv_refine_result result = {IRV_VERDICT_UNKNOWN, .internal = mishap->crashed,
                                    .reason = (char *)mishap->how};
  e->row = row_of(irv_pair_name(&e->pair), &result);
  print_ready(data);
}

static bool is_wanted(const validation *v, const char *name) {
  const char *wanted = v->options->function;
  return !wanted || !name || !strcmp(wanted + (*wanted == '@'), name);
}

static void add_entry(validation *v, const irv_pair *pair, const irv_refine_result *known) {
  if (is_wanted(v, irv_pair_name(pair)))
    IRV_PUSH(v->entries, (entry){*pair, known ? row_of(irv_pair_name(pair), known) : NULL});
}

// A pass may rightly make such a change, as when it runs a constructor, so it is no finding.
static void list_changed_globals(validation *v, const irv_module *source,
                                 const irv_module *target) {
  if (target == v->last_target || v->options->function) return;
  v->last_target = target;
  IRV_FOR_EACH_GLOBAL (global, source) {
    const char *change = irv_visible_change(global, target);
    if (!change || !irv_map_add(&v->globals_listed, global->value.name)) continue;
    v->totals->changed_globals++;
    if (v->options->json)
      irv_json_print_line(json_pack("{so ss}", "global", irv_json_text(global->value.name->data),
                                    "reason", change));
    else
      printf("@%s: not judged: %s\n", global->value.name->data, change);
  }
}

static bool defer(irv_exam *exam, const irv_pair *pair, irv_refine_result *result) {
  (void)result;
  if (pair->target)
    list_changed_globals(exam->data, pair->source->global.module, pair->target->global.module);
  add_entry(exam->data, pair, NULL);
  return false;
}

static void note_verdict(irv_exam *exam, const irv_pair *pair, const irv_refine_result *result,
                         bool changed) {
  (void)changed;
  add_entry(exam->data, pair, result);
}

static void run_subject(validation *v, irv_module *source) {
  irv_exam exam = {
      v->options->subject, .refine = v->options->refine, .survival_cases = SIZE_MAX, .data = v,
      .judge = defer,      .tell = note_verdict};
  irv_examine_module(&exam, source);
  irv_excuse_joint_losses(&exam);
  for (size_t i = 0; i < exam.findings.count; i++) {
    const irv_finding *finding = exam.findings.items[i];
    // Wrong machine code has its verdict already.
    if (!is_wanted(v, finding->function) || finding->kind == IRV_FINDING_CODEGEN) continue;
    print_finding(v, finding->function, finding->kind, finding->message);
    if (!v->options->json) irv_print_indented(finding->files[IRV_FILE_LOG]);
  }
  irv_findings_free(&exam.findings);
}

static bool find_pairs(validation *v, irv_context *context, irv_buffer *error) {
  const irv_tv_options *options = v->options;
  const unsigned llvm = options->subject ? options->subject->llvm : options->refine.llvm;
  irv_module *source = irv_load_file(context, options->source_path, llvm, error), *target = NULL;
  if (!source) return false;
  if (options->target_path && !(target = irv_load_file(context, options->target_path, llvm, error)))
    return false;
  irv_pairs pairs = {0};
  if (options->subject)
    run_subject(v, source);
  else if (target)
    irv_pairs_between(source, target, &pairs);
  else
    irv_pairs_within(source, &pairs);
  for (size_t i = 0; i < pairs.count; i++) add_entry(v, &pairs.items[i], NULL);
  if (target) list_changed_globals(v, source, target);
  IRV_VEC_FREE(pairs);
  if (v->entries.count || v->totals->findings || v->totals->changed_globals) return true;
  if (options->function)
    irv_buffer_printf(error, "%s has no function %s to judge", options->source_path,
                      options->function);
  else if (options->subject || target)
    irv_buffer_printf(error, "%s defines no function", options->source_path);
  else
    irv_buffer_printf(error, "%s defines no @src and @tgt; name a target file or a subject too",
                      options->source_path);
  return false;
}

static void print_totals(const irv_tv_totals *totals) {
  const char *separator = "\n";
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++) {
    if (!totals->verdicts[i]) continue;
    printf("%s%zu %s", separator, totals->verdicts[i], irv_verdict_name((irv_verdict)i));
    separator = ", ";
  }
  if (totals->findings)
    printf("%s%zu other finding%s", separator, totals->findings, totals->findings == 1 ? "" : "s");
  putchar('\n');
}

bool irv_tv(const irv_tv_options *given, irv_tv_totals *totals, irv_buffer *error) {
  irv_tv_options options = *given;
  if (options.subject) {
    options.refine.llvm = options.subject->llvm;
    options.refine.local_view = options.subject->local_view;
  }
  *totals = (irv_tv_totals){0};
  validation v = {&options, totals};
  irv_context *context = irv_context_create();
  bool ok = find_pairs(&v, context, error);
  if (ok) {
    const irv_crew crew = {options.jobs, irv_crew_patience(options.refine.timeout),
                           &v,           .work = work,
                           .rest = rest, .next = next,
                           .hear = hear, .lose = lose};
    const irv_crew_end end = irv_crew_run(&crew, error);
    print_ready(&v);
    ok = end != IRV_CREW_FAILED;
    totals->interrupted = end == IRV_CREW_INTERRUPTED;
    if (!options.json && v.printed + totals->findings > 1) print_totals(totals);
  }
  for (size_t i = 0; i < v.entries.count; i++) json_decref(v.entries.items[i].row);
  IRV_VEC_FREE(v.entries);
  irv_map_free(&v.globals_listed);
  irv_context_destroy(context);
  return ok;
}
