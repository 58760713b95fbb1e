#include "driver/native/compare.h"

#include "driver/native/cause.h"
#include "driver/native/harness.h"
#include "driver/native/prepare.h"
#include "driver/native/reply.h"
#include "driver/native/runtime.h"
#include "driver/native/survey.h"
#include "driver/native/toolchain.h"
#include "ir/core/clone.h"
#include "ir/core/layout.h"
#include "oracle/lower/lower.h"
#include "oracle/model/lowering.h"

#include <signal.h>

// No request runs many instructions, so this is ample, even in an emulator.
static const double least_seconds = 2, seconds_a_request = 2e-3;

// Functions share a process until their requests have this many bytes.
enum { BATCH_BYTES = 1 << 22 };

// A function under test, on one processor.
typedef struct subject_function {
  const irv_function *function; // of the lowered module
  irv_refine_result *result;
  irv_trials trials;
  size_t next; // the first trial that has not been run
} subject_function;

typedef struct comparison {
  const irv_buffer *program;
  irv_processor processor;
  bool is_baseline_isa; // the code is for the host, and asks for no feature that it may lack
  bool has_feature_flags;
  irv_addresses addresses;
  IRV_VEC(subject_function) batch;
  size_t batch_bytes;
} comparison;

// Gives a result that is no verdict yet its reason.
static void note_obstacle(irv_refine_result *result, irv_verdict verdict, const char *why) {
  if (result->verdict != IRV_VERDICT_UNKNOWN) return;
  free(result->reason);
  result->verdict = verdict;
  result->reason = irv_format(
      "%s: %s", verdict == IRV_VERDICT_UNKNOWN ? "no run of its code could be compared" : "not run",
      why);
}

static void add_request(const comparison *c, irv_buffer *input, const irv_trial *trial) {
  const irv_buffer *request = &trial->transcript.request;
  irv_put_number(input, request->size, 4, c->addresses.is_big_endian);
  irv_buffer_add(input, request->data, request->size);
}

static irv_process_result run(const comparison *c, irv_processor processor, const irv_buffer *input,
                              size_t requests) {
  const irv_limits limits =
      irv_subject_limits(least_seconds + seconds_a_request * (double)IRV_MIN(requests, 5000));
  return irv_native_run(c->addresses.machine, processor, c->program, input->data, input->size,
                        &limits);
}

// Returns false if the harness does not even start.
static bool skip_table(const comparison *c, const irv_process_result *ran, size_t *offset,
                       irv_reply *table) {
  *offset = 0;
  return irv_next_reply(&ran->out, offset, c->addresses.is_big_endian, table);
}

static bool is_illegal_instruction(const irv_process_result *ran) {
  return ran->ending == IRV_ENDED_SIGNAL && ran->code == SIGILL;
}

// Says whether it is the code's fault that a run did not end. The harness prints nothing, so any
// message but that of a guest's signal is about a failure of qemu's own.
static bool is_fault(const comparison *c, const irv_process_result *ran) {
  if (is_illegal_instruction(ran)) return c->is_baseline_isa;
  if (ran->ending == IRV_ENDED_TIME) return ran->cpu_seconds >= least_seconds / 2;
  return ran->ending == IRV_ENDED_SIGNAL && ran->code != SIGKILL &&
         (!strstr(ran->err.data, "qemu") ||
          !strncmp(ran->err.data, "qemu: uncaught", strlen("qemu: uncaught")));
}

// Says whether a reply shows a fault. Otherwise counts it.
static bool weigh(subject_function *f, const irv_trial *trial, const irv_reply *reply) {
  size_t offset;
  if (reply->last_event == IRV_EVENT_MISSING_ROUTINE) {
    note_obstacle(f->result, IRV_VERDICT_UNKNOWN,
                  "it calls a routine of a library that is not here");
    f->result->coverage.runs_discarded++;
    return false;
  }
  if (irv_first_difference(&trial->transcript, reply, &offset)) return true;
  f->result->runs++;
  return false;
}

static void condemn(const comparison *c, subject_function *f, const irv_trial *trial,
                    const irv_process_result *ran, const irv_reply *reply) {
  irv_buffer text = {0}, reason = {0};
  irv_refine_result_free(f->result);
  *f->result =
      (irv_refine_result){IRV_VERDICT_WRONG, IRV_RUNG_TESTING, .severity = IRV_SEVERITY_MISCOMPILE};
  if (c->processor.vscale) irv_buffer_printf(&text, "With vscale = %u:\n", c->processor.vscale);
  irv_describe_trial(&text, f->function, trial, &c->addresses);
  if (reply) {
    irv_describe_difference(f->result, &text, trial, reply, &c->addresses);
    const char *cause = irv_native_cause(c->addresses.machine, f->function, c->has_feature_flags);
    if (cause && !f->result->cause) f->result->cause = irv_strdup(cause);
  } else {
    irv_buffer_puts(&reason, "on a defined input the machine code ");
    irv_process_describe(ran, &reason);
    f->result->reason = irv_buffer_take(&reason);
  }
  f->result->counterexample = irv_buffer_take(&text);
}

// A trap, such as x86's ud2, gives the same signal as an instruction that the processor lacks.
static void note_illegal_instruction(irv_refine_result *result) {
  free(result->reason);
  result->verdict = IRV_VERDICT_SUSPECT;
  result->reason = irv_strdup("on a defined input the machine code traps, or has an instruction "
                              "that no processor here has");
  result->coverage.runs_discarded++;
}

// A trial has gone wrong among others, any of which may have done the harm. Only if it goes wrong
// alone too is it a fault. Returns whether that run got to its end.
static bool try_alone(const comparison *c, subject_function *f, const irv_trial *trial) {
  irv_buffer input = {0};
  add_request(c, &input, trial);
  irv_process_result ran = run(c, c->processor, &input, 1);
  size_t offset;
  irv_reply reply;
  const bool started = skip_table(c, &ran, &offset, &reply);
  const bool has_ended =
      started && irv_next_reply(&ran.out, &offset, c->addresses.is_big_endian, &reply);
  if (has_ended) {
    if (weigh(f, trial, &reply)) condemn(c, f, trial, &ran, &reply);
  } else if (started && is_fault(c, &ran)) {
    condemn(c, f, trial, &ran, NULL);
  } else if (is_illegal_instruction(&ran)) {
    note_illegal_instruction(f->result);
  } else {
    note_obstacle(f->result, IRV_VERDICT_UNKNOWN, "the harness or the emulator failed");
    f->result->coverage.runs_discarded++;
  }
  irv_process_result_free(&ran);
  irv_buffer_free(&input);
  return has_ended;
}

static bool is_pending(const subject_function *f) {
  return f->next < f->trials.list.count && f->result->verdict != IRV_VERDICT_WRONG;
}

// Runs the pending trials of `count` functions in one process, for as long as that lives. Returns
// the function whose trial stopped it, or NULL.
static subject_function *run_together(const comparison *c, subject_function *functions,
                                      size_t count, bool *was_illegal) {
  irv_buffer input = {0};
  size_t requests = 0, offset;
  for (subject_function *f = functions; f < functions + count; f++)
    for (size_t i = f->next; is_pending(f) && i < f->trials.list.count; i++, requests++)
      add_request(c, &input, &f->trials.list.items[i]);
  if (!requests) return NULL;
  irv_process_result ran = run(c, c->processor, &input, requests);
  irv_reply reply;
  bool is_alive = skip_table(c, &ran, &offset, &reply);
  subject_function *f = functions;
  for (; f < functions + count; f++) {
    if (!is_pending(f)) continue;
    for (; is_alive && f->next < f->trials.list.count; f->next += is_alive) {
      const irv_trial *trial = &f->trials.list.items[f->next];
      is_alive = irv_next_reply(&ran.out, &offset, c->addresses.is_big_endian, &reply);
      if (is_alive && f->result->verdict != IRV_VERDICT_WRONG && weigh(f, trial, &reply))
        try_alone(c, f, trial);
    }
    if (!is_alive) break;
  }
  *was_illegal = is_illegal_instruction(&ran);
  irv_process_result_free(&ran);
  irv_buffer_free(&input);
  return f < functions + count ? f : NULL;
}

static void run_all(const comparison *c, subject_function *functions, size_t count) {
  bool was_illegal;
  for (subject_function *f; (f = run_together(c, functions, count, &was_illegal));) {
    if (was_illegal && irv_native_is_host(c->addresses.machine) && !c->is_baseline_isa &&
        !c->processor.is_emulated) {
      comparison emulated = *c;
      emulated.processor.is_emulated = true;
      run_all(&emulated, f, 1);
    } else if (!try_alone(c, f, &f->trials.list.items[f->next++])) {
      f->next = f->trials.list.count;
    }
  }
}

static void run_batch(comparison *c) {
  run_all(c, c->batch.items, c->batch.count);
  for (size_t i = 0; i < c->batch.count; i++) irv_trials_free(&c->batch.items[i].trials);
  c->batch.count = c->batch_bytes = 0;
}

static void add_to_batch(comparison *c, subject_function f) {
  f.result->coverage.runs_discarded += f.trials.discarded;
  f.result->vacuous &=
      !f.trials.list.count && f.trials.undefined == f.trials.discarded && f.trials.undefined;
  if (!f.trials.list.count)
    note_obstacle(f.result, IRV_VERDICT_UNKNOWN,
                  f.trials.obstacle ? f.trials.obstacle : "no input");
  for (size_t i = 0; i < f.trials.list.count; i++)
    c->batch_bytes += f.trials.list.items[i].transcript.request.size;
  IRV_PUSH(c->batch, f);
  if (c->batch_bytes > BATCH_BYTES) run_batch(c);
}

// Returns false with the reason in `error` if the harness does not start.
static bool read_addresses(comparison *c, const irv_module *prepared, irv_buffer *error) {
  irv_addresses *addresses = &c->addresses;
  irv_process_result ran = run(c, c->processor, &(irv_buffer){0}, 0);
  if (is_illegal_instruction(&ran) && irv_native_is_host(addresses->machine)) {
    irv_process_result_free(&ran);
    c->processor.is_emulated = true;
    ran = run(c, c->processor, &(irv_buffer){0}, 0);
  }
  const size_t size = irv_layout_pointer(prepared->layout, 0)->pointer_bits / 8;
  size_t offset;
  irv_reply table;
  const bool started = skip_table(c, &ran, &offset, &table);
  IRV_VEC(uint32_t) entries = {0};
  for (size_t at = 0; started && at < table.size; at += size)
    IRV_PUSH(entries, (uint32_t)irv_number_at(table.bytes + at, size, addresses->is_big_endian));
  size_t next = IRV_TABLE_GLOBALS;
  IRV_FOR_EACH_GLOBAL (global, prepared) {
    if (!irv_native_is_listed(global) || next + 2 > entries.count) continue;
    irv_map_at(&addresses->globals, global->value.name)->number = entries.items[next++];
    irv_map_at(&addresses->drivers, global->value.name)->number = entries.items[next++];
  }
  const bool is_whole = started && next == entries.count;
  if (is_whole) {
    addresses->values = entries.items[IRV_TABLE_VALUES];
    addresses->saved = entries.items[IRV_TABLE_SAVED];
  } else {
    irv_native_describe_failure(addresses->machine, &ran, error);
  }
  IRV_VEC_FREE(entries);
  irv_process_result_free(&ran);
  return is_whole;
}

// Returns the greatest number that follows `marker` in some bytes, or 0.
static uint32_t greatest_after(const char *bytes, size_t size, const char *marker) {
  unsigned long greatest = 0;
  for (const char *at = bytes;
       (at = memmem(at, size - (size_t)(at - bytes), marker, strlen(marker)));) {
    at += strlen(marker);
    const unsigned long number = strtoul(at, NULL, 10);
    greatest = IRV_MAX(greatest, number);
  }
  return (uint32_t)IRV_MIN(greatest, UINT32_MAX);
}

static bool has_feature_flags(const irv_subject *subject) {
  return irv_subject_has_flag(subject, "mattr") || irv_subject_has_flag(subject, "mcpu");
}

static bool names_features(const irv_subject *subject, const irv_module *module) {
  bool has_features = has_feature_flags(subject);
  IRV_FOR_EACH_FUNCTION (function, module) has_features |= irv_has_own_features(function);
  return has_features;
}

// Returns the lengths of vector register that the code is for, and that the emulator has; {0, 0} if
// the code cannot use them. Even fixed vectors may then lie in such registers.
static irv_vscale_range lengths_for(const irv_subject *subject, const irv_outcome *compiled,
                                    const irv_native_machine *machine) {
  if (!machine->vector_cpu || !names_features(subject, compiled->target))
    return (irv_vscale_range){0};
  // A RISC-V program states the least length that its processor or features promise.
  uint32_t least = greatest_after(compiled->process.out.data, compiled->process.out.size, "_zvl");
  uint32_t most = machine->most_vector_bits;
  for (size_t i = 0; i < subject->spec.arguments.count; i++) {
    const char *word = subject->spec.arguments.items[i];
    const uint32_t from = greatest_after(word, strlen(word), "vector-bits-min="),
                   limit = greatest_after(word, strlen(word), "vector-bits-max=");
    least = IRV_MAX(least, from);
    if (limit) most = IRV_MIN(most, limit);
  }
  return (irv_vscale_range){IRV_MAX(least, machine->least_vector_bits) / machine->bits_a_vscale,
                            most / machine->bits_a_vscale};
}

typedef struct job {
  const irv_module *prepared;
  const irv_function *const *functions;
  irv_refine_result *results;
  size_t count;
  irv_refine_options options;
  double share; // of the usual effort, for each length
  void (*heartbeat)(void *data);
  void *data;
} job;

static void compare_on_processor(comparison *c, const job *j) {
  irv_module *lowered = irv_module_clone(j->prepared);
  irv_native_isolate(lowered, j->options.llvm);
  irv_lower_module(lowered);
  const char *refusal = irv_lower_for_machine(
      lowered, (irv_vector_unit){c->processor.vscale, .is_real = true}, NULL, false, NULL);
  irv_tester *tester = irv_tester_create();
  for (size_t i = 0; i < j->count; i++) {
    subject_function f = {irv_native_counterpart(lowered, j->functions[i]), &j->results[i]};
    if (refusal) note_obstacle(f.result, IRV_VERDICT_UNSUPPORTED, refusal);
    if (f.result->verdict != IRV_VERDICT_UNKNOWN ||
        (c->processor.vscale &&
         !irv_vscale_range_holds(irv_vscale_range_of(f.function), c->processor.vscale)))
      continue;
    if (j->heartbeat) j->heartbeat(j->data);
    irv_choose_trials(&f.trials, tester, f.function, &c->addresses, &j->options, j->share);
    add_to_batch(c, f);
  }
  run_batch(c);
  irv_tester_destroy(tester);
  irv_module_destroy(lowered);
}

static void compare_at_each_length(comparison *c, job j, irv_vscale_range lengths) {
  if (!lengths.least) compare_on_processor(c, &j);
  j.share = 0.4;
  for (uint32_t vscale = 1; vscale <= lengths.most; vscale *= 2, j.options.seed++) {
    c->processor.vscale = vscale;
    if (vscale >= lengths.least) compare_on_processor(c, &j);
  }
}

void irv_native_compare(const irv_subject *subject, const irv_outcome *compiled,
                        const irv_function *const *functions, size_t count,
                        const irv_refine_options *options, irv_refine_result *results,
                        void (*heartbeat)(void *data), void *data) {
  const irv_module *prepared = compiled->target;
  comparison c = {&compiled->process.out, .has_feature_flags = has_feature_flags(subject)};
  irv_vscale_range lengths = {0};
  irv_buffer failure = {0};
  if (prepared) {
    c.addresses.machine = irv_native_machine_of(prepared->triple->data);
    c.addresses.is_big_endian = prepared->layout->big_endian;
    c.is_baseline_isa =
        irv_native_is_host(c.addresses.machine) && !names_features(subject, prepared);
    lengths = lengths_for(subject, compiled, c.addresses.machine);
    c.processor.vscale = IRV_MIN(lengths.least, lengths.most);
  } else {
    irv_buffer_puts(&failure, "its code is for another machine, and was only compiled");
  }
  const bool can_run = prepared && read_addresses(&c, prepared, &failure);
  for (size_t i = 0; i < count; i++) {
    results[i] = (irv_refine_result){IRV_VERDICT_UNKNOWN};
    note_obstacle(&results[i], IRV_VERDICT_UNKNOWN, "the emulator lacks its vector length");
    const char *refusal = can_run
                              ? irv_native_refusal(irv_native_counterpart(prepared, functions[i]),
                                                   c.addresses.machine, subject->llvm)
                              : irv_buffer_text(&failure);
    if (refusal) note_obstacle(&results[i], IRV_VERDICT_UNSUPPORTED, refusal);
    results[i].vacuous = !refusal;
  }
  job j = {prepared, functions, results, count, *options, 1, heartbeat, data};
  j.options.llvm = subject->llvm;
  if (can_run) compare_at_each_length(&c, j, lengths);
  for (irv_refine_result *result = results; result < results + count; result++) {
    result->vacuous &= result->coverage.runs_discarded != 0;
    // Code that never gets to its end most likely needs another processor.
    if (!result->runs && result->verdict == IRV_VERDICT_SUSPECT)
      result->verdict = IRV_VERDICT_UNKNOWN;
    if (!result->runs || result->verdict == IRV_VERDICT_WRONG ||
        result->verdict == IRV_VERDICT_SUSPECT)
      continue;
    irv_refine_result_free(result);
    result->verdict = IRV_VERDICT_TESTED;
    result->by = IRV_RUNG_TESTING;
  }
  IRV_VEC_FREE(c.batch);
  irv_map_free(&c.addresses.globals);
  irv_map_free(&c.addresses.drivers);
  irv_buffer_free(&failure);
}
