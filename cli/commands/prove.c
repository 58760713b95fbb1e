#include "oracle/rule_proof/prove.h"
#include "cli/command.h"
#include "driver/report/wording.h"
#include "driver/worker_pool.h"

// What a worker says of one rule.
typedef struct outcome {
  irv_verdict verdict;
  char *text; // to print; NULL until the rule is done
} outcome;

static const irv_field outcome_fields[] = {
    {IRV_FIELD_OF(outcome, verdict, &irv_verdict_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD(outcome, text)},
    {0}};
static const irv_schema outcome_schema = IRV_STRUCT_SCHEMA(outcome, outcome_fields);

typedef struct task {
  uint64_t rule; // its index, which is all that a worker is told
  outcome outcome;
} task;

typedef struct job {
  irv_rule_set set;
  irv_prove_options options;
  bool json;
  irv_prover *prover; // each worker's own
  task *tasks;        // one for each rule
  size_t started, printed;
  size_t counts[IRV_NUM_VERDICTS];
} job;

static void write_json(const irv_rule *rule, const irv_proof *proof, irv_buffer *out) {
  json_t *flags = json_array();
  for (size_t i = 0; i < proof->spare_flags.count; i++) {
    const irv_spare_flag spare = proof->spare_flags.items[i];
    json_array_append_new(flags, json_pack("{ssss}", "value", rule->nodes[spare.node].name, "flag",
                                           irv_flag_name(spare.flag)));
  }
  irv_buffer widths = {0};
  irv_typings_describe(rule, &proof->proved, &widths);
  json_t *line =
      json_pack("{so ss so si so so ss sb so}", "rule", irv_json_text(rule->name), "verdict",
                irv_verdict_name(proof->verdict), "file", irv_json_text(rule->file), "line",
                (int)rule->line, "reason", irv_json_text(proof->reason), "counterexample",
                irv_json_text(proof->counterexample), "proved_at", irv_buffer_text(&widths),
                "vacuous", proof->vacuous, "spare_flags", flags);
  char *text = json_dumps(line, JSON_COMPACT);
  irv_buffer_printf(out, "%s\n", text);
  free(text);
  json_decref(line);
  irv_buffer_free(&widths);
}

// Takes `proof`.
static outcome outcome_of(const job *j, uint64_t rule, irv_proof proof) {
  irv_buffer text = {0};
  (j->json ? write_json : irv_proof_describe)(j->set.rules.items[rule], &proof, &text);
  const outcome result = {proof.verdict, irv_buffer_take(&text)};
  irv_proof_free(&proof);
  return result;
}

static void work(void *data, irv_pool_worker *worker, const void *index) {
  job *j = data;
  const uint64_t rule = *(const uint64_t *)index;
  if (!j->prover) j->prover = irv_prover_create();
  const outcome result =
      outcome_of(j, rule, irv_prove(j->prover, j->set.rules.items[rule], &j->options));
  irv_worker_send(worker, &result);
  free(result.text);
}

static void end_worker(void *data) { irv_prover_destroy(((job *)data)->prover); }

static void *next_task(void *data) {
  job *j = data;
  if (j->started == j->set.rules.count) return NULL;
  j->tasks[j->started].rule = j->started;
  return &j->tasks[j->started++];
}

static void on_outcome(void *data, void *done, void *message) {
  (void)data;
  irv_schema_copy(&outcome_schema, &((task *)done)->outcome, message);
}

// Outcomes are printed in the order of the rules.
static void on_end(void *data, void *done, const irv_worker_failure *failure) {
  job *j = data;
  task *t = done;
  if (failure && failure->how && !t->outcome.text)
    t->outcome = outcome_of(j, t->rule,
                            (irv_proof){IRV_VERDICT_UNKNOWN, .reason = irv_strdup(failure->how)});
  for (; j->printed < j->started && j->tasks[j->printed].outcome.text; j->printed++) {
    j->counts[j->tasks[j->printed].outcome.verdict]++;
    fputs(j->tasks[j->printed].outcome.text, stdout);
  }
  fflush(stdout);
}

static void prove_all(job *j, unsigned workers, irv_buffer *error) {
  j->tasks = IRV_NEW_ARRAY(task, j->set.rules.count + 1);
  const irv_worker_pool pool = {.size = workers,
                                .stall_seconds = irv_stall_seconds(j->options.timeout),
                                .task_schema = &irv_count_schema,
                                .message_schema = &outcome_schema,
                                .data = j,
                                .work = work,
                                .on_exit = end_worker,
                                .next_task = next_task,
                                .on_message = on_outcome,
                                .on_end = on_end};
  irv_worker_pool_run(&pool, error);
  for (size_t i = 0; i < j->started; i++) free(j->tasks[i].outcome.text);
  free(j->tasks);
}

static irv_exit summarise(const size_t *counts, size_t total) {
  fprintf(stderr, "irvet: %zu rule%s", total, irv_plural(total));
  for (size_t i = 0; i < IRV_NUM_VERDICTS; i++)
    if (counts[i]) fprintf(stderr, ", %zu %s", counts[i], irv_verdict_name((irv_verdict)i));
  fputc('\n', stderr);
  if (counts[IRV_VERDICT_WRONG]) return IRV_EXIT_FINDING;
  return counts[IRV_VERDICT_PROVED] == total ? IRV_EXIT_OK : IRV_EXIT_UNDECIDED;
}

static irv_exit run(const irv_args *args) {
  job j = {.options = {irv_arg_seconds(args, "--timeout", IRV_PROVE_SECONDS),
                       irv_arg_given(args, "--no-undef"), .infer_flags = true},
           .json = irv_arg_given(args, "--json")};
  irv_diagnostic diagnostic;
  bool readable = true;
  for (size_t i = 0; i < args->operands.count && readable; i++)
    readable = irv_rules_parse_file(&j.set, args->operands.items[i], &diagnostic);
  irv_buffer error = {0};
  const size_t total = j.set.rules.count;
  if (readable)
    prove_all(&j, irv_arg_jobs(args), &error);
  else
    irv_diagnostic_report(&diagnostic);
  irv_rules_free(&j.set);
  if (error.size) return irv_cli_fail_with(&error);
  return readable ? summarise(j.counts, total) : IRV_EXIT_USAGE;
}

static const irv_option options[] = {{"--timeout", .help = "CPU time for one rule (default 10)"},
                                     {"--no-undef", .help = "assume that no input is undef"},
                                     {"--json"},
                                     {"-j"},
                                     {0}};

const irv_command irv_command_prove = {
    "prove",
    "[OPTION...] FILE.opt...",
    "Prove peephole rules at every width",
    "The rules are in Alive's language. Each is checked at the widths from 1 to 64,\n"
    "smallest first, and a proved one is told which flags its target could keep.",
    options,
    1,
    IRV_ANY_NUMBER,
    run};
