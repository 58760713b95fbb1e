// Narrows a misbehaving program down, by building and running it: to a file, and then to a pass.
#include "driver/build/bisection.h"

#include "driver/build/undefined.h"

#include <inttypes.h>

enum { REFERENCE_RUNS = 3, COMMAND_NOT_RUN = 126 };

static const double least_run_seconds = 2, slowdown = 10;

static void end_with(irv_bisection *b, irv_bisect_ending ending, const char *reason) {
  irv_worker_send(b->worker, &(irv_bisect_report){.ending = ending, .reason = (char *)reason});
}

// A build that fails is an error, unless its compiler crashed, which is the finding.
static bool build_as_it_is(irv_bisection *b) {
  irv_bisection_progress(b, "building");
  const bool is_built = irv_watch_build(b->watch, &(irv_build_plan){0}, &b->error);
  irv_watch_read_units(b->watch);
  for (size_t i = 0; !is_built && i < b->watch->units.count; i++) {
    char *log = irv_watch_crash_log(b->watch, b->unit = &b->watch->units.items[i]);
    if (!log) continue;
    b->error.size = 0;
    irv_diagnose_crash(b, log);
    free(log);
    end_with(b, IRV_BISECT_FOUND, NULL);
    return false;
  }
  b->unit = NULL;
  irv_named_texts remarks = {0};
  if (is_built && !b->watch->units.count) irv_watch_explain_no_unit(b->watch, &b->error);
  if (!b->error.size) irv_watch_remarks(b->watch, &remarks);
  for (size_t i = 0; i < remarks.count; i++) irv_bisection_note(b, "%s", remarks.items[i].text);
  irv_schema_free(&irv_named_texts_schema, &remarks);
  return !b->error.size;
}

static void drop_units_not_rebuilt(irv_watch *watch, const irv_build_plan *plan) {
  size_t kept = 0;
  for (size_t i = 0; i < watch->units.count; i++) {
    if (irv_watch_is_built(watch, &watch->units.items[i], plan))
      watch->units.items[kept++] = watch->units.items[i];
    else
      irv_schema_free(&irv_unit_schema, &watch->units.items[i]);
  }
  watch->units.count = kept;
}

static void end_as_varying(irv_bisection *b, const irv_process_result *other) {
  irv_buffer reason = {0};
  irv_buffer_puts(&reason, "the run varies by itself, with no optimisation: one time it ");
  irv_describe_misbehaviour(&b->right, other, &reason);
  irv_buffer_puts(&reason, ". Make it repeat, as by fixing its seed or leaving out its times");
  end_with(b, IRV_BISECT_VARIES, irv_buffer_text(&reason));
  irv_buffer_free(&reason);
}

// Runs the unoptimised program once more. Says whether it does as before, and ends if not.
static bool repeats(irv_bisection *b) {
  irv_process_result again = irv_run_program(b->options->run, NULL, b->options->run_seconds);
  const bool is_same = irv_same_behaviour(&b->right, &again, false);
  b->compares_errors &= irv_same_behaviour(&b->right, &again, true);
  if (!is_same) end_as_varying(b, &again);
  irv_process_result_free(&again);
  return is_same;
}

static bool build_unoptimised(irv_bisection *b) {
  irv_buffer why = {0};
  if (!irv_watch_build(b->watch, &(irv_build_plan){.unoptimised = true}, &why))
    irv_buffer_printf(&b->error, "without optimisation, %s", irv_buffer_text(&why));
  irv_buffer_free(&why);
  return !b->error.size;
}

static bool learn_right_behaviour(irv_bisection *b) {
  irv_bisection_progress(b, "building without optimisation");
  if (!build_unoptimised(b)) return false;
  // What is not built again, such as a test of the compiler, is no part of the program.
  drop_units_not_rebuilt(b->watch, &(irv_build_plan){.unoptimised = true});
  if (!b->watch->units.count) {
    irv_buffer_puts(
        &b->error, "the build compiles nothing again; give a command that does, such as `make -B`");
    return false;
  }
  b->right = irv_run_program(b->options->run, NULL, b->options->run_seconds);
  const bool ran = b->right.ending == IRV_ENDED_SIGNAL ||
                   (b->right.ending == IRV_ENDED_EXIT && b->right.code != COMMAND_NOT_RUN &&
                    b->right.code != COMMAND_NOT_RUN + 1);
  if (!ran) {
    irv_buffer_puts(&b->error, "without optimisation, the run ");
    irv_process_describe(&b->right, &b->error);
    if (b->right.err.size)
      irv_buffer_printf(&b->error, ": %.*s", (int)strcspn(b->right.err.data, "\n"),
                        b->right.err.data);
    return false;
  }
  b->run_seconds =
      IRV_MIN(least_run_seconds + slowdown * b->right.cpu_seconds, b->options->run_seconds);
  b->compares_errors = true;
  for (unsigned i = 1; i < REFERENCE_RUNS; i++)
    if (!repeats(b)) return false;
  return true;
}

// A run that fails both ways may only be the wrong command.
static void end_as_same(irv_bisection *b) {
  irv_buffer reason = {0};
  irv_buffer_puts(&reason, "the run is the same with and without optimisation");
  if (!irv_process_succeeded(&b->right)) {
    irv_buffer_puts(&reason, ": each time it ");
    irv_process_describe(&b->right, &reason);
  }
  end_with(b, IRV_BISECT_SAME, irv_buffer_text(&reason));
  irv_buffer_free(&reason);
}

static bool see_it_misbehave(irv_bisection *b) {
  if (!irv_watch_build(b->watch, &(irv_build_plan){0}, &b->error)) return false;
  unsigned failures = 0;
  for (unsigned i = 0; i < REFERENCE_RUNS; i++) {
    irv_process_result run = irv_run_program(b->options->run, NULL, b->run_seconds);
    if (!irv_same_behaviour(&b->right, &run, b->compares_errors) && !failures++)
      irv_describe_misbehaviour(&b->right, &run, &b->symptom);
    const bool has_hung = run.ending == IRV_ENDED_TIME;
    irv_process_result_free(&run);
    if (has_hung && !i) return true;
  }
  if (!failures)
    end_as_same(b);
  else if (failures < REFERENCE_RUNS)
    end_with(b, IRV_BISECT_VARIES,
             "the optimised run varies by itself, and is wrong only sometimes");
  return failures == REFERENCE_RUNS;
}

static bool sanitizers_object(irv_bisection *b) {
  irv_bisection_progress(b, "the optimised program %s; looking for undefined behaviour",
                         irv_buffer_text(&b->symptom));
  irv_paths notes = {0};
  irv_finding *finding = irv_sanitize(b->watch, "address,undefined", b->options->run,
                                      IRV_SANITIZER_SLOWDOWN * b->run_seconds, &notes);
  for (size_t i = 0; i < notes.count; i++) irv_bisection_note(b, "%s", notes.items[i]);
  irv_paths_free(&notes);
  if (!finding) return false;
  irv_bisection_offer(b, finding);
  irv_finding_destroy(finding);
  end_with(b, IRV_BISECT_FOUND, NULL);
  return true;
}

// The files before the one at fault stay optimised, in case the fault needs two of them.
static void optimise_first(irv_bisection *b, uint64_t count) {
  b->plan.unoptimised = true;
  b->plan.optimised.count = 0;
  for (size_t i = 0; i < count; i++) IRV_PUSH(b->plan.optimised, b->watch->units.items[i].key);
}

static bool fails_with_files(irv_bisection *b, uint64_t count) {
  irv_bisection_progress(b, "optimising %" PRIu64 " of %zu files", count, b->watch->units.count);
  optimise_first(b, count);
  return irv_bisection_try(b, &b->plan);
}

static bool fails_with_passes(irv_bisection *b, uint64_t limit) {
  irv_bisection_progress(b, "%s: running %" PRIu64 " of %zu passes", b->unit->source,
                         IRV_MIN(limit, b->log.count), b->log.count);
  b->plan.limit = (irv_optional_count){true, limit};
  return irv_bisection_try(b, &b->plan);
}

static void find_file(irv_bisection *b) {
  const uint64_t count = irv_bisection_search(b, 0, b->watch->units.count, fails_with_files);
  optimise_first(b, count);
  b->unit = &b->watch->units.items[count - 1];
  b->plan.focus = b->unit->key;
  b->llvm = irv_unit_release(b->unit);
}

// Returns false, with a note, if no one optional pass is at fault.
static bool find_pass(irv_bisection *b) {
  char *object = irv_bisection_path(b, "logged.o");
  irv_process_result logged =
      irv_unit_compile(b->unit, &(irv_variant){.limit = {true, IRV_ALL_PASSES}, .output = object});
  b->log = irv_pass_log_read(logged.err.data);
  irv_process_result_free(&logged);
  free(object);
  if (b->unit->is_rust && !fails_with_passes(b, IRV_ALL_PASSES)) {
    irv_bisection_note(
        b, "the fault goes when %s is one codegen unit, so its passes cannot be counted",
        b->unit->source);
    return false;
  }
  if (!b->log.count || fails_with_passes(b, 0)) {
    irv_bisection_note(
        b,
        "%s fails with no optional pass too: the cause is a pass that always runs, "
        "such as a plugin's or the code generator's, or what the front end does at -%s",
        b->unit->source, b->unit->level);
    return false;
  }
  b->limit = irv_bisection_search(b, 0, b->log.count, fails_with_passes);
  return !b->error.size;
}

static void search(irv_bisection *b) {
  if (!build_as_it_is(b) || !learn_right_behaviour(b) || !see_it_misbehave(b) ||
      sanitizers_object(b))
    return;
  find_file(b);
  if (b->error.size) return;
  irv_offer_outline(b);
  if (find_pass(b)) irv_offer_outline(b);
  // A run that follows the time of day repeats at first, and then seems to fail whatever is tried.
  if (b->error.size || !build_unoptimised(b) || !repeats(b)) return;
  irv_diagnose(b);
  end_with(b, IRV_BISECT_FOUND, NULL);
}

void irv_bisection_run(irv_bisection *b) {
  search(b);
  if (b->error.size) end_with(b, IRV_BISECT_FAILED, irv_buffer_text(&b->error));
  irv_buffer_free(&b->error);
  irv_buffer_free(&b->symptom);
  irv_process_result_free(&b->right);
  irv_pass_log_free(&b->log);
  IRV_VEC_FREE(b->plan.optimised);
}
