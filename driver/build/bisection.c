#include "driver/build/bisection.h"

static const irv_field report_fields[] = {
    {IRV_FIELD(irv_bisect_report, progress)},
    {IRV_FIELD(irv_bisect_report, notes)},
    {IRV_FIELD_OF(irv_bisect_report, finding, &irv_finding_pointer_schema)},
    {IRV_FIELD(irv_bisect_report, ending)},
    {IRV_FIELD(irv_bisect_report, reason)},
    {0}};
const irv_schema irv_bisect_report_schema = IRV_STRUCT_SCHEMA(irv_bisect_report, report_fields);

static void send_text(irv_bisection *b, bool is_note, const char *format, va_list arguments)
    IRV_PRINTF(3, 0);

static void send_text(irv_bisection *b, bool is_note, const char *format, va_list arguments) {
  irv_buffer buffer = {0};
  irv_buffer_vprintf(&buffer, format, arguments);
  char *text = irv_buffer_take(&buffer);
  irv_worker_note_position(b->worker, IRV_NO_POSITION);
  irv_worker_send(b->worker, &(irv_bisect_report){text, {&text, is_note}});
  free(text);
}

void irv_bisection_progress(irv_bisection *b, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  send_text(b, false, format, arguments);
  va_end(arguments);
}

void irv_bisection_note(irv_bisection *b, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  send_text(b, true, format, arguments);
  va_end(arguments);
}

void irv_bisection_offer(irv_bisection *b, const irv_finding *finding) {
  irv_worker_send(b->worker, &(irv_bisect_report){.finding = (irv_finding *)finding});
}

bool irv_bisection_misbehaves(irv_bisection *b, const irv_paths *environment) {
  irv_process_result run = irv_run_program(b->options->run, environment, b->run_seconds);
  const bool differs = !irv_same_behaviour(&b->right, &run, b->compares_errors);
  irv_process_result_free(&run);
  irv_worker_note_position(b->worker, IRV_NO_POSITION);
  return differs;
}

bool irv_bisection_try(irv_bisection *b, const irv_build_plan *plan) {
  if (b->error.size || !irv_watch_build(b->watch, plan, &b->error)) return false;
  if (plan->focus && !irv_watch_is_built(b->watch, b->unit, plan)) {
    irv_buffer_printf(
        &b->error,
        "the build did not compile %s again; give a command that does, such as `make -B`",
        b->unit->source);
    return false;
  }
  return irv_bisection_misbehaves(b, NULL);
}

uint64_t irv_bisection_search(irv_bisection *b, uint64_t good, uint64_t bad,
                              bool (*is_bad)(irv_bisection *b, uint64_t number)) {
  while (good + 1 < bad && !b->error.size) {
    const uint64_t middle = good + (bad - good) / 2;
    *(is_bad(b, middle) ? &bad : &good) = middle;
  }
  return bad;
}

char *irv_bisection_path(const irv_bisection *b, const char *name) {
  return irv_format("%s/%s", b->watch->folder, name);
}
