#include "driver/native/compare.h"

#include "driver/native/harness.h"
#include "driver/native/toolchain.h"
#include "ir/core/constant.h"
#include "ir/text/print.h"
#include "oracle/testing/numbers.h"
#include "oracle/testing/tester.h"

#include <signal.h>

enum { QUICK_INPUTS = 48, THOROUGH_INPUTS = 2048, FUEL = 20000 };

// No request runs more than FUEL instructions, so this is ample, even in an emulator.
static const double least_seconds = 1, seconds_a_request = 1e-3;

// A function under test. Its requests follow each other in the stream.
typedef struct trial {
  irv_function *function; // of the harness
  irv_survey survey;
  irv_native_model model;
  size_t first_request;
  size_t num_requests;
} trial;

typedef struct request {
  size_t offset;   // of its record, in both streams
  bool is_certain; // no choice makes the function undefined on it
  bool has_outcome;
} request;

typedef struct comparison {
  const irv_subject *subject;
  const irv_refine_options *options;
  irv_tester *tester;
  irv_buffer requests, outcomes;
  IRV_VEC(request) list;
} comparison;

enum { HEAD_BYTES = 16 };

static uint64_t choose_word(const irv_hints *hints, irv_rng *rng, unsigned bits,
                            uint64_t previous) {
  const uint64_t mask = UINT64_MAX >> (64 - bits);
  switch (irv_rng_below(rng, 8)) {
  case 0: return irv_rng_below(rng, 256) & mask;
  case 1: return irv_rng_next(rng) & mask;
  case 2: return irv_choose_relative(hints, rng, bits, previous & mask);
  default: return irv_choose_integer(hints, rng, bits);
  }
}

static uint64_t *choose_value(const irv_hints *hints, irv_rng *rng, const irv_type *type,
                              uint64_t *words, uint64_t *previous) {
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; i < type->count; i++)
      words = choose_value(hints, rng, irv_type_member(type, i), words, previous);
  } else if (irv_type_is_pointer(type)) {
    *words = 64 * irv_rng_below(rng, IRV_NATIVE_BUFFER_BYTES / 64);
    *words++ += irv_rng_percent(rng, 25) ? 1U << irv_rng_below(rng, 5) : 0;
  } else if (irv_type_is_float(type) && type->bits <= 64) {
    *words++ = irv_choose_real(hints, rng, type);
  } else {
    // A wide number is often a narrow one, extended.
    const bool extends = irv_rng_percent(rng, 50);
    for (uint32_t done = 0; done < type->bits; done += 64) {
      const unsigned bits = IRV_MIN(type->bits - done, 64);
      *previous = done && extends ? (0 - (*previous >> 63)) >> (64 - bits)
                                  : choose_word(hints, rng, bits, *previous);
      *words++ = *previous;
    }
  }
  return words;
}

static void choose_record(const trial *t, const irv_hints *hints, irv_rng *rng, uint64_t *record) {
  uint64_t *words = record, previous = 0;
  for (uint32_t i = 0; i < t->function->num_arguments; i++)
    words = choose_value(hints, rng, irv_function_argument(t->function, i)->type, words, &previous);
  for (; words < record + t->survey.record_bytes / 8; words++)
    *words = choose_word(hints, rng, 64, previous);
}

static irv_judgement judge(const comparison *c, const trial *t, const char *before,
                           const char *after) {
  const irv_survey *survey = &t->survey;
  irv_word *word = irv_tester_new_input(c->tester)->arguments;
  for (size_t i = 0; i < survey->argument_words + survey->result_words; i++)
    memcpy(&word++->bits, (i < survey->argument_words ? before : after) + 8 * i, 8);
  for (size_t i = 0; i < 2 * survey->regions.count; i++) {
    const irv_region *region = &survey->regions.items[i / 2];
    for (uint32_t j = 0; j < region->size; j++)
      word++->bits = (uint8_t)(i % 2 ? after : before)[region->offset + j];
  }
  return irv_tester_judge(c->tester);
}

static bool load(const comparison *c, const trial *t, const irv_function *target) {
  const irv_test_options options = {.llvm = c->subject->llvm,
                                    .no_undef = true,
                                    .local_view = true,
                                    .fuel = FUEL,
                                    .seed = c->options->seed};
  return irv_tester_load(c->tester, t->model.interpreted, target, &options);
}

static irv_refine_result unsupported(const char *why) {
  return (irv_refine_result){IRV_VERDICT_UNSUPPORTED,
                             .reason =
                                 irv_format("not run: %s", why ? why : "the interpreter cannot")};
}

// Adds a request for each input on which the function is defined.
static irv_refine_result plan(comparison *c, trial *t) {
  uint64_t head[] = {0, t->survey.record_bytes}, record[IRV_MAX_RECORD_BYTES / 8];
  if (t->survey.refusal || !irv_harness_driver(t->function, &head[0]))
    return unsupported(t->survey.refusal);
  t->model = irv_native_model_of(t->function, &t->survey);
  if (!load(c, t, t->model.undefined)) return unsupported(irv_tester_unsupported(c->tester));
  irv_hints hints = {0};
  irv_hints_gather(&hints, t->function);
  irv_rng rng = {c->options->seed};
  const bool has_input = t->survey.argument_words || t->survey.regions.count;
  unsigned undefined = 0, inputs = !has_input             ? 1
                                   : c->options->thorough ? THOROUGH_INPUTS
                                                          : QUICK_INPUTS;
  t->first_request = c->list.count;
  for (unsigned i = 0; i < inputs; i++) {
    choose_record(t, &hints, &rng, record);
    memset(record + t->survey.argument_words, 0, 8 * (size_t)t->survey.result_words);
    const irv_judgement judgement = judge(c, t, (char *)record, (char *)record);
    undefined += judgement == IRV_JUDGED_UNDEFINED;
    if (judgement != IRV_JUDGED_WRONG && judgement != IRV_JUDGED_SUSPECT) continue;
    irv_buffer_add(&c->requests, head, HEAD_BYTES);
    IRV_PUSH(c->list, (request){c->requests.size, judgement == IRV_JUDGED_WRONG});
    irv_buffer_add(&c->requests, record, t->survey.record_bytes);
  }
  t->num_requests = c->list.count - t->first_request;
  return (irv_refine_result){IRV_VERDICT_UNKNOWN, .vacuous = undefined == inputs,
                             .reason = irv_strdup("no defined run of its code could be compared")};
}

static irv_value *constant_at(const irv_type *type, const char **bytes) {
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    irv_value **parts = IRV_NEW_ARRAY(irv_value *, type->count + 1);
    for (uint64_t i = 0; i < type->count; i++)
      parts[i] = constant_at(irv_type_member(type, i), bytes);
    irv_value *whole = irv_const_aggregate(type, parts);
    free(parts);
    return whole;
  }
  uint64_t words[IRV_MAX_RECORD_BYTES / 8];
  const size_t count = irv_words_for(type->bits);
  memcpy(words, *bytes, 8 * count);
  *bytes += 8 * count;
  return irv_const_from_words(type, words, count);
}

static void describe_arguments(const trial *t, const char *record, irv_buffer *out) {
  irv_buffer_puts(out, "Input (a pointer is its offset in one buffer):\n");
  for (uint32_t i = 0; i < t->function->num_arguments; i++) {
    irv_buffer_puts(out, "  ");
    irv_print_operand(out, irv_function_argument(t->function, i));
    irv_buffer_puts(out, " = ");
    irv_print_value(out,
                    constant_at(irv_function_argument(t->model.interpreted, i)->type, &record));
    irv_buffer_putc(out, '\n');
  }
}

static void condemn(irv_refine_result *result, irv_buffer *reason, irv_buffer *counterexample) {
  irv_refine_result_free(result);
  *result =
      (irv_refine_result){IRV_VERDICT_WRONG, IRV_RUNG_TESTING, .reason = irv_buffer_take(reason),
                          .counterexample = irv_buffer_take(counterexample)};
}

static irv_process_result run(const comparison *c, const irv_outcome *compiled, size_t first,
                              size_t end) {
  const size_t from = c->list.items[first].offset - HEAD_BYTES;
  const size_t to = end < c->list.count ? c->list.items[end].offset - HEAD_BYTES : c->requests.size;
  const irv_limits limits =
      irv_subject_limits(least_seconds + seconds_a_request * (double)IRV_MIN(end - first, 10000));
  return irv_native_run(c->subject->target, &compiled->process.out, c->requests.data + from,
                        to - from, &limits);
}

// A run stopped at a request. Only if that stops it alone too, and is surely defined, is it a
// fault.
static void look_into_stop(const comparison *c, const irv_outcome *compiled, const trial *t,
                           size_t index, irv_refine_result *result) {
  if (!c->list.items[index].is_certain) return;
  irv_process_result alone = run(c, compiled, index, index + 1);
  // An illegal instruction may be one that this processor lacks.
  const bool is_fault =
      alone.ending == IRV_ENDED_TIME ||
      (alone.ending == IRV_ENDED_SIGNAL && alone.code != SIGILL && alone.code != SIGKILL);
  if (is_fault) {
    irv_buffer reason = {0}, counterexample = {0};
    irv_buffer_puts(&reason, "on a defined input the machine code ");
    irv_process_describe(&alone, &reason);
    describe_arguments(t, c->requests.data + c->list.items[index].offset, &counterexample);
    condemn(result, &reason, &counterexample);
  }
  irv_process_result_free(&alone);
}

// Runs the requests from trial `next` on. Returns the trial after the one at which the run stopped.
static size_t run_from(comparison *c, const irv_outcome *compiled, const trial *trials, size_t next,
                       size_t count, irv_refine_result *results) {
  while (next < count && !trials[next].num_requests) next++;
  if (next == count) return count;
  irv_process_result ran = run(c, compiled, trials[next].first_request, c->list.count);
  size_t used = 0;
  for (bool stopped = false; next < count && !stopped; next++) {
    const trial *t = &trials[next];
    for (size_t i = t->first_request; i < t->first_request + t->num_requests && !stopped; i++) {
      if ((stopped = ran.out.size - used < t->survey.record_bytes)) {
        look_into_stop(c, compiled, t, i, &results[next]);
        continue;
      }
      memcpy(c->outcomes.data + c->list.items[i].offset, ran.out.data + used,
             t->survey.record_bytes);
      used += t->survey.record_bytes;
      c->list.items[i].has_outcome = true;
    }
  }
  irv_process_result_free(&ran);
  return next;
}

// The driver may take the bits past a result's width to be zero, which poison need not be.
static uint64_t *trim(const irv_type *type, uint64_t *words) {
  if (irv_type_is_void(type)) return words;
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; i < type->count; i++) words = trim(irv_type_member(type, i), words);
    return words;
  }
  words += irv_words_for(type->bits);
  if (type->bits % 64) words[-1] &= (UINT64_C(1) << type->bits % 64) - 1;
  return words;
}

static void conclude(const comparison *c, const trial *t, irv_refine_result *result) {
  if (!t->num_requests || result->verdict == IRV_VERDICT_WRONG || !load(c, t, t->model.observed))
    return;
  uint64_t agreed = 0;
  for (size_t i = t->first_request;
       i < t->first_request + t->num_requests && c->list.items[i].has_outcome; i++) {
    void *outcome = c->outcomes.data + c->list.items[i].offset;
    trim(t->survey.result, (uint64_t *)outcome + t->survey.argument_words);
    const irv_judgement judgement =
        judge(c, t, c->requests.data + c->list.items[i].offset, outcome);
    agreed += judgement == IRV_JUDGED_AGREES;
    if (judgement != IRV_JUDGED_WRONG) continue;
    irv_refine_result_free(result);
    *result = (irv_refine_result){IRV_VERDICT_WRONG, IRV_RUNG_TESTING};
    irv_tester_report(c->tester, result);
    // The stored input names the model's instructions, which no later run would find.
    irv_counterexample_free(result->input);
    result->input = NULL;
    char *values = result->counterexample;
    result->counterexample = irv_format(
        "The source is the interpreter, and the target is what the machine code did.\n%s", values);
    free(values);
    return;
  }
  if (!agreed) return;
  irv_refine_result_free(result);
  *result = (irv_refine_result){IRV_VERDICT_TESTED, IRV_RUNG_TESTING, .runs = agreed};
}

void irv_native_compare(const irv_subject *subject, const irv_outcome *compiled,
                        const irv_function *const *functions, size_t count,
                        const irv_refine_options *options, irv_refine_result *results,
                        void (*heartbeat)(void *data), void *data) {
  if (!compiled->target) {
    for (size_t i = 0; i < count; i++)
      results[i] = unsupported("its code is for another machine, and was only compiled");
    return;
  }
  comparison c = {subject, options, irv_tester_create()};
  trial *trials = IRV_NEW_ARRAY(trial, count + 1);
  for (size_t i = 0; i < count; i++) {
    if (heartbeat) heartbeat(data);
    trials[i].function = irv_harness_function(compiled->target, functions[i]);
    trials[i].survey = irv_survey_of(trials[i].function, subject->llvm);
    results[i] = plan(&c, &trials[i]);
  }
  irv_buffer_add(&c.outcomes, c.requests.data, c.requests.size);
  for (size_t next = 0; next < count;) next = run_from(&c, compiled, trials, next, count, results);
  for (size_t i = 0; i < count; i++) {
    if (heartbeat) heartbeat(data);
    conclude(&c, &trials[i], &results[i]);
    IRV_VEC_FREE(trials[i].survey.regions);
  }
  free(trials);
  irv_tester_destroy(c.tester);
  irv_buffer_free(&c.requests);
  irv_buffer_free(&c.outcomes);
  IRV_VEC_FREE(c.list);
}
