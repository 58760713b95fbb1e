#include "oracle/rule_proof/prove.h"
#include "cli/command.h"
#include "corpus/store/json.h"
#include "ir/support/worker.h"

#include <jansson.h>
#include <poll.h>
#include <stdio.h>

// What is printed for one rule. The first byte is the verdict.
typedef irv_buffer outcome;

typedef struct job {
  irv_rule_set set;
  irv_prove_options options;
  bool json;
} job;

// Rules' names are bytes, which need not be UTF-8.
static json_t *text_or_null(const char *text) { return text ? irv_json_text(text) : json_null(); }

static void write_json(const irv_rule *rule, const irv_proof *proof, irv_buffer *out) {
  json_t *flags = json_array();
  for (size_t i = 0; i < proof->spare_flags.count; i++) {
    const irv_spare_flag spare = proof->spare_flags.items[i];
    json_array_append_new(flags, json_pack("{ssss}", "value", rule->nodes[spare.node].name, "flag",
                                           irv_flag_name(spare.flag)));
  }
  irv_buffer widths = {0};
  irv_typings_describe(rule, &proof->proved, &widths);
  json_t *line = json_pack(
      "{so ss so si so so ss sb so}", "rule", text_or_null(rule->name), "verdict",
      irv_verdict_name(proof->verdict), "file", text_or_null(rule->file), "line", (int)rule->line,
      "reason", text_or_null(proof->reason), "counterexample", text_or_null(proof->counterexample),
      "proved_at", irv_buffer_text(&widths), "vacuous", proof->vacuous, "spare_flags", flags);
  char *text = json_dumps(line, JSON_COMPACT);
  irv_buffer_printf(out, "%s\n", text);
  free(text);
  json_decref(line);
  irv_buffer_free(&widths);
}

static void write_outcome(const job *j, size_t index, irv_proof proof, outcome *out) {
  out->size = 0;
  irv_buffer_putc(out, (char)proof.verdict);
  (j->json ? write_json : irv_proof_describe)(j->set.rules.items[index], &proof, out);
  irv_proof_free(&proof);
}

// Proves each rule whose number it is sent.
static void serve(void *data, int channel) {
  const job *j = data;
  irv_prover *prover = irv_prover_create();
  irv_buffer message = {0};
  for (size_t index; irv_channel_receive(channel, &message) && message.size;) {
    memcpy(&index, message.data, sizeof index);
    write_outcome(j, index, irv_prove(prover, j->set.rules.items[index], &j->options), &message);
    irv_channel_send(channel, message.data, message.size);
  }
  irv_buffer_free(&message);
  irv_prover_destroy(prover);
}

typedef struct slot {
  irv_worker worker;
  size_t rule; // that it is working on
} slot;

static void lose(const job *j, size_t index, outcome *outcomes) {
  const irv_proof none = {IRV_VERDICT_UNKNOWN, .reason = irv_strdup("the proving process failed")};
  write_outcome(j, index, none, &outcomes[index]);
}

// Gives a worker the next rule, or with none left, ends it. Returns the channel to wait on, or -1.
static int assign(job *j, slot *s, size_t *next, outcome *outcomes) {
  while (*next < j->set.rules.count) {
    s->rule = (*next)++;
    if (s->worker.pid || irv_worker_start(&s->worker, serve, j)) {
      irv_channel_send(s->worker.channel, &s->rule, sizeof s->rule);
      return s->worker.channel;
    }
    lose(j, s->rule, outcomes);
  }
  if (!s->worker.pid) return -1;
  // An empty message lets it end its own solver, and the channel closes when it has.
  irv_buffer nothing = {0};
  irv_channel_send(s->worker.channel, "", 0);
  irv_channel_receive(s->worker.channel, &nothing);
  irv_worker_stop(&s->worker);
  return -1;
}

// Prints the outcomes in the order of the rules, and counts the verdicts.
static void prove_all(job *j, size_t jobs, size_t *counts) {
  const size_t total = j->set.rules.count;
  outcome *outcomes = IRV_NEW_ARRAY(outcome, total);
  slot *slots = IRV_NEW_ARRAY(slot, jobs);
  struct pollfd *channels = IRV_NEW_ARRAY(struct pollfd, jobs);
  size_t next = 0;
  for (size_t i = 0; i < jobs; i++)
    channels[i] = (struct pollfd){assign(j, &slots[i], &next, outcomes), POLLIN};
  for (size_t printed = 0; printed < total;) {
    if (outcomes[printed].size) {
      counts[(unsigned char)outcomes[printed].data[0]]++;
      fputs(irv_buffer_text(&outcomes[printed]) + 1, stdout);
      fflush(stdout);
      irv_buffer_free(&outcomes[printed++]);
      continue;
    }
    if (poll(channels, jobs, -1) <= 0) continue;
    for (size_t i = 0; i < jobs; i++) {
      if (!channels[i].revents) continue;
      if (!irv_channel_receive(channels[i].fd, &outcomes[slots[i].rule])) {
        lose(j, slots[i].rule, outcomes);
        irv_worker_stop(&slots[i].worker);
      }
      channels[i].fd = assign(j, &slots[i], &next, outcomes);
    }
  }
  free(channels);
  free(slots);
  free(outcomes);
}

static irv_exit summarise(const size_t *counts, size_t total) {
  fprintf(stderr, "irvet: %zu rule%s", total, total == 1 ? "" : "s");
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
  size_t counts[IRV_NUM_VERDICTS] = {0};
  const size_t total = j.set.rules.count;
  if (readable)
    prove_all(&j, IRV_MIN(irv_arg_jobs(args), total), counts);
  else
    irv_diagnostic_report(&diagnostic);
  irv_rules_free(&j.set);
  return readable ? summarise(counts, total) : IRV_EXIT_USAGE;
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
