#include "oracle/debug_values/debugger.h"

#include "oracle/debug_values/availability.h"

// Past so many values in one run, only those at the return are looked at.
enum { MAX_SHOWN = 1 << 16 };

void irv_debugger_start(irv_debugger *debugger) {
  irv_timeline_start(&debugger->timeline);
  debugger->shown.count = debugger->bytes.count = debugger->frames.count = 0;
  debugger->sets.count = debugger->unseen.count = debugger->work = 0;
}

void irv_debugger_free(irv_debugger *debugger) {
  irv_timeline_free(&debugger->timeline);
  IRV_VEC_FREE(debugger->shown);
  IRV_VEC_FREE(debugger->bytes);
  IRV_VEC_FREE(debugger->frames);
  IRV_VEC_FREE(debugger->sets);
  IRV_VEC_FREE(debugger->unseen);
}

static uint64_t *set_at(const irv_debugger *debugger, size_t depth) {
  return debugger->sets.items + debugger->frames.items[depth].first_word;
}

// Notes what a location shows now. Returns false if its variable is out of scope.
static bool look_at(irv_debugger *debugger, irv_machine *machine, size_t depth, uint32_t index) {
  const irv_debug_frame *frame = &debugger->timeline.frames.items[depth];
  const irv_inst *stop = debugger->frames.items[depth].inst;
  const irv_debug_location *location = &frame->function->locations.items[index];
  const irv_debug_variable *variable = &frame->function->variables.items[location->variable];
  debugger->work += 2;
  if (!irv_is_in_scope(variable, irv_debug_point_of(frame->function, &stop->value)->position))
    return false;
  IRV_RESERVE(debugger->bytes, debugger->bytes.count + location->num_bytes);
  irv_debug_byte *bytes = debugger->bytes.items + debugger->bytes.count;
  irv_evaluate_location(machine, frame, location, bytes);
  uint8_t known = 0;
  for (uint32_t i = 0; i < location->num_bytes; i++) known |= bytes[i].known;
  if (!known) return true;
  IRV_PUSH(debugger->shown,
           (irv_shown_value){irv_extend_key(frame->key, variable->key), variable, location, stop,
                             irv_timeline_time(&debugger->timeline),
                             (uint32_t)debugger->bytes.count});
  debugger->bytes.count += location->num_bytes;
  return true;
}

static void look_at_all(irv_debugger *debugger, irv_machine *machine) {
  for (size_t depth = 0; depth < debugger->frames.count; depth++) {
    const uint64_t *set = set_at(debugger, depth);
    for (uint32_t word = 0; word < debugger->timeline.frames.items[depth].function->set_words;
         word++)
      for (uint64_t rest = set[word]; rest; rest &= rest - 1)
        look_at(debugger, machine, depth, 64 * word + (uint32_t)__builtin_ctzll(rest));
  }
}

// A value does not change while its location holds, so once between two events is enough.
static void look_at_unseen(irv_debugger *debugger, irv_machine *machine) {
  size_t kept = 0;
  for (size_t i = 0; i < debugger->unseen.count; i++) {
    const uint32_t location = debugger->unseen.items[i];
    if (irv_set_has(set_at(debugger, 0), location) && !look_at(debugger, machine, 0, location))
      debugger->unseen.items[kept++] = location;
  }
  // Most that stay out of scope do so for good.
  debugger->unseen.count = kept > 16 ? 0 : kept;
}

static void enter_frame(irv_debugger *debugger) {
  irv_debug_function *function = IRV_LAST(debugger->timeline.frames).function;
  irv_find_available_locations(function);
  IRV_PUSH(debugger->frames, (irv_stopped_frame){.first_word = debugger->sets.count});
  IRV_RESERVE(debugger->sets, debugger->sets.count + function->set_words);
  debugger->sets.count += function->set_words;
}

void irv_debugger_observe(void *data, irv_machine *machine, const irv_op *op) {
  irv_debugger *debugger = data;
  irv_timeline *timeline = &debugger->timeline;
  if (irv_timeline_enter(timeline, machine)) enter_frame(debugger);
  const size_t depth = timeline->frames.count - 1;
  const irv_debug_function *function = IRV_LAST(timeline->frames).function;
  const irv_debug_point *point = irv_timeline_step(timeline, op);
  const irv_inst *inst = debugger->frames.items[depth].inst = irv_as_inst(op->value);
  uint64_t *set = set_at(debugger, depth);
  if (!inst->previous) irv_enter_block(function, inst->block, set);
  irv_pass_records(function, point, set);
  // A callee without side effects may run at another time than in the source, or more often. So
  // between events only the first frame is looked at.
  const bool has_room = debugger->shown.count < MAX_SHOWN;
  for (uint32_t i = 0; has_room && !depth && i < point->num_records; i++)
    IRV_PUSH(debugger->unseen, function->records.items[point->first_record + i].shown);
  if (irv_ends_run(machine, op))
    look_at_all(debugger, machine);
  else if (!depth && point->is_stop)
    look_at_unseen(debugger, machine);
  if (!irv_running(machine)) return;
  irv_execute(machine, op);
  // An event leaves the values that were there before it.
  if (irv_timeline_finish_step(timeline, machine) && has_room) look_at_all(debugger, machine);
  irv_pass_inst(function, point, set);
  while (timeline->frames.count > machine->depth) {
    timeline->frames.count--;
    debugger->sets.count = IRV_POP(debugger->frames).first_word;
  }
}
