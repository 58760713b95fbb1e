#include "oracle/debug_values/timeline.h"

#include "oracle/interp/unknown.h"

void irv_timeline_load(irv_timeline *timeline, const irv_md_node *nameless) {
  while (timeline->functions.count) irv_debug_function_destroy(IRV_POP(timeline->functions));
  irv_map_clear(&timeline->known);
  timeline->nameless = nameless;
}

void irv_timeline_start(irv_timeline *timeline) {
  timeline->frames.count = timeline->positions.count = timeline->events.count =
      timeline->events_seen = 0;
  timeline->has_returned = false;
  IRV_PUSH(timeline->positions, 0);
}

void irv_timeline_free(irv_timeline *timeline) {
  irv_timeline_load(timeline, NULL);
  irv_map_free(&timeline->known);
  IRV_VEC_FREE(timeline->functions);
  IRV_VEC_FREE(timeline->frames);
  IRV_VEC_FREE(timeline->positions);
  IRV_VEC_FREE(timeline->events);
}

irv_debug_function *irv_timeline_function(irv_timeline *timeline, const irv_function *function) {
  irv_map_entry *entry = irv_map_at(&timeline->known, function);
  if (!entry->pointer) {
    entry->pointer = irv_debug_function_create(function, timeline->nameless);
    IRV_PUSH(timeline->functions, entry->pointer);
  }
  return entry->pointer;
}

static irv_debug_function *function_of(irv_timeline *timeline, const irv_code *code) {
  irv_debug_function *function = irv_timeline_function(timeline, code->function);
  if (function->slots) return function;
  function->slots = IRV_NEW_ARRAY(uint32_t, code->function->num_values);
  for (uint32_t i = 0, slot = 0; i < code->function->num_arguments; i++) {
    function->slots[i] = slot;
    slot += irv_words_of(irv_function_argument(code->function, i)->type);
  }
  for (uint32_t i = 0; i < code->num_ops; i++)
    function->slots[code->ops[i].value->index] = code->ops[i].out;
  return function;
}

bool irv_timeline_enter(irv_timeline *timeline, const irv_machine *machine) {
  if (timeline->frames.count == machine->depth) return false;
  irv_debug_frame frame = {function_of(timeline, machine->frame->code), machine->frame->words};
  if (timeline->frames.count) {
    const irv_debug_frame *caller = &IRV_LAST(timeline->frames);
    frame.key = irv_extend_key(
        caller->key, irv_debug_point_of(caller->function, machine->frame->call->value)->key);
  }
  IRV_PUSH(timeline->frames, frame);
  return true;
}

const irv_debug_point *irv_timeline_step(irv_timeline *timeline, const irv_op *op) {
  const irv_debug_frame *frame = &IRV_LAST(timeline->frames);
  const irv_debug_point *point = irv_debug_point_of(frame->function, op->value);
  IRV_PUSH(timeline->positions, point->is_stop ? irv_extend_key(frame->key, point->key) | 1 : 0);
  return point;
}

bool irv_timeline_finish_step(irv_timeline *timeline, const irv_machine *machine) {
  const size_t events = machine->run.num_events + machine->volatiles.count;
  const bool is_event = events != timeline->events_seen;
  timeline->events_seen = events;
  timeline->has_returned = machine->run.end == IRV_END_RETURNED;
  if (is_event || timeline->has_returned) IRV_PUSH(timeline->events, irv_timeline_time(timeline));
  return is_event;
}
