#include "oracle/debug_values/history.h"

#include <string.h>

void irv_history_start(irv_history *history) {
  irv_timeline_start(&history->timeline);
  irv_map_clear(&history->indices);
  history->recursion_depth = SIZE_MAX;
  history->num_variables = history->bytes.count = history->homes.count = history->work = 0;
  // Every variable starts with these.
  for (size_t i = 0; i < IRV_MAX_VARIABLE_BYTES; i++) IRV_PUSH(history->bytes, IRV_UNASSIGNED_BYTE);
}

void irv_history_free(irv_history *history) {
  irv_timeline_free(&history->timeline);
  irv_map_free(&history->indices);
  for (size_t i = 0; i < history->variables.count; i++)
    IRV_VEC_FREE(history->variables.items[i].assignments);
  IRV_VEC_FREE(history->variables);
  IRV_VEC_FREE(history->bytes);
  IRV_VEC_FREE(history->homes);
}

// A pass may turn recursion into a loop, whose one frame then stands for each of the source's.
irv_variable_history *irv_history_find(const irv_history *history, uint64_t key) {
  const irv_map_entry *entry = irv_map_find(&history->indices, irv_key_as_address(key));
  irv_variable_history *found = entry ? &history->variables.items[entry->number - 1] : NULL;
  return found && found->variable && found->depth < history->recursion_depth ? found : NULL;
}

// Returns the index of the history of a variable of the top frame, which it adds if need be; or
// IRV_NO_INDEX.
static uint32_t index_of(irv_history *history, const irv_debug_variable *variable) {
  const size_t depth = history->timeline.frames.count - 1;
  const irv_debug_frame *frame = &history->timeline.frames.items[depth];
  if (variable->is_ambiguous) return IRV_NO_INDEX;
  irv_map_entry *entry =
      irv_map_at(&history->indices, irv_key_as_address(irv_extend_key(frame->key, variable->key)));
  if (!entry->number) {
    if (history->num_variables == history->variables.count)
      IRV_PUSH(history->variables, (irv_variable_history){0});
    irv_variable_history *added = &history->variables.items[history->num_variables];
    entry->number = ++history->num_variables;
    *added = (irv_variable_history){variable, depth, added->assignments};
    added->assignments.count = 0;
    IRV_PUSH(added->assignments, (irv_assignment){0});
  }
  irv_variable_history *known = &history->variables.items[entry->number - 1];
  // One position may hold both a call and an inlined copy of its callee.
  if (known->variable != variable) known->variable = NULL;
  return known->variable ? (uint32_t)entry->number - 1 : IRV_NO_INDEX;
}

static void assign(irv_history *history, uint32_t index, uint32_t first, uint32_t count,
                   const irv_debug_byte *bytes, irv_assignment assignment) {
  irv_variable_history *variable = &history->variables.items[index];
  const uint32_t last = IRV_LAST(variable->assignments).first_byte;
  if (!variable->variable ||
      !memcmp(history->bytes.items + last + first, bytes, count * sizeof *bytes))
    return;
  const uint32_t size = variable->variable->size;
  assignment.first_byte = (uint32_t)history->bytes.count;
  IRV_RESERVE(history->bytes, history->bytes.count + size);
  history->bytes.count += size;
  irv_debug_byte *value = history->bytes.items + assignment.first_byte;
  memcpy(value, history->bytes.items + last, size * sizeof *value);
  memcpy(value + first, bytes, count * sizeof *value);
  IRV_PUSH(variable->assignments, assignment);
}

// Ends the homes that a new location of a variable replaces.
static void drop_homes(irv_history *history, uint32_t index, const irv_debug_location *location) {
  size_t kept = 0;
  history->work += history->homes.count / 8;
  for (size_t i = 0; i < history->homes.count; i++) {
    const irv_home *home = &history->homes.items[i];
    const bool ends = home->history == index && irv_locations_overlap(home->location, location) &&
                      (!home->is_tracked || home->location == location);
    if (!ends && kept++ != i) history->homes.items[kept - 1] = *home;
  }
  history->homes.count = kept;
}

static void add_home(irv_history *history, irv_machine *machine, uint32_t index,
                     const irv_debug_location *location, bool is_tracked) {
  irv_home home = {location, (uint32_t)history->timeline.frames.count - 1, index, is_tracked};
  home.range =
      irv_evaluate_location(machine, &IRV_LAST(history->timeline.frames), location, home.bytes);
  IRV_PUSH(history->homes, home);
}

static void execute_record(irv_history *history, irv_machine *machine,
                           const irv_debug_record *record) {
  const irv_debug_frame *frame = &IRV_LAST(history->timeline.frames);
  const irv_debug_location *locations = frame->function->locations.items;
  const irv_debug_location *location = &locations[record->assigned];
  const uint32_t index = index_of(history, &frame->function->variables.items[location->variable]);
  if (index == IRV_NO_INDEX) return;
  irv_debug_byte bytes[IRV_MAX_VARIABLE_BYTES];
  irv_evaluate_location(machine, frame, location, bytes);
  const irv_value *origin =
      location->reads_memory ? NULL : irv_record_operand_at(location->operand, 0);
  assign(history, index, location->first_byte, location->num_bytes, bytes,
         (irv_assignment){irv_timeline_time(&history->timeline), .origin = origin});
  const bool is_tracked = record->home != IRV_NO_INDEX;
  if (is_tracked) location = &locations[record->home];
  drop_homes(history, index, location);
  if (location->reads_memory) add_home(history, machine, index, location, is_tracked);
  history->work += 2;
}

// The bytes that an op has written, if it is a store.
typedef struct written {
  const irv_object *object;
  uint64_t address, size;
} written;

static written written_by(const irv_machine *machine, const irv_op *op, const irv_word *words) {
  if (op->operation->code != IRV_OP_STORE) return (written){0};
  const irv_word *pointer = &words[op->in[1]];
  return (written){irv_base_at(machine, pointer->block), pointer->bits, op->size};
}

static void read_home(irv_history *history, irv_machine *machine, irv_home *home, written store,
                      bool is_linked) {
  const irv_debug_location *location = home->location;
  const irv_variable_history *variable = &history->variables.items[home->history];
  irv_debug_byte now[IRV_MAX_VARIABLE_BYTES], value[IRV_MAX_VARIABLE_BYTES];
  home->range =
      irv_evaluate_location(machine, &history->timeline.frames.items[home->depth], location, now);
  const irv_debug_byte *before =
      irv_history_bytes(history, variable, variable->assignments.count - 1) + location->first_byte;
  for (uint32_t i = 0; i < location->num_bytes; i++) {
    const bool is_stored = store.object && store.object == home->range.object &&
                           home->range.address + i - store.address < store.size;
    const bool is_assigned =
        !home->is_tracked ||
        (!is_linked && (is_stored || memcmp(&now[i], &home->bytes[i], sizeof *now) != 0));
    value[i] = is_assigned ? now[i] : before[i];
    home->bytes[i] = now[i];
  }
  assign(history, home->history, location->first_byte, location->num_bytes, value,
         (irv_assignment){irv_timeline_time(&history->timeline) + 1});
  history->work += 1 + location->num_bytes / 4;
}

static void leave_frame(irv_history *history) {
  const irv_debug_frame frame = IRV_LAST(history->timeline.frames);
  irv_debug_byte gone[IRV_MAX_VARIABLE_BYTES];
  memcpy(gone, history->bytes.items, sizeof gone);
  for (size_t i = 0; i < frame.function->variables.count; i++) {
    const irv_debug_variable *variable = &frame.function->variables.items[i];
    const uint32_t index = index_of(history, variable);
    if (index != IRV_NO_INDEX)
      assign(history, index, 0, variable->size, gone,
             (irv_assignment){irv_timeline_time(&history->timeline) + 1});
  }
  history->work += frame.function->variables.count;
  const size_t depth = --history->timeline.frames.count;
  while (history->homes.count && IRV_LAST(history->homes).depth == depth) history->homes.count--;
}

static void note_recursion(irv_history *history) {
  const irv_timeline *timeline = &history->timeline;
  const irv_debug_function *entered = IRV_LAST(timeline->frames).function;
  for (size_t i = 0; i < IRV_MIN(timeline->frames.count - 1, history->recursion_depth); i++)
    if (timeline->frames.items[i].function == entered) history->recursion_depth = i;
}

void irv_history_observe(void *data, irv_machine *machine, const irv_op *op) {
  irv_history *history = data;
  irv_timeline *timeline = &history->timeline;
  if (irv_timeline_enter(timeline, machine)) note_recursion(history);
  const irv_debug_frame frame = IRV_LAST(timeline->frames);
  const irv_debug_point *point = irv_timeline_step(timeline, op);
  for (uint32_t i = 0; i < point->num_records; i++)
    execute_record(history, machine, &frame.function->records.items[point->first_record + i]);
  if (history->work > 8 * machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
  if (!irv_running(machine)) return;
  irv_execute(machine, op);
  irv_timeline_finish_step(timeline, machine);
  while (machine->depth && timeline->frames.count > machine->depth) leave_frame(history);
  // A load may make the input choose the bytes that it reads.
  if (!machine->depth || !history->homes.count ||
      !(point->may_write || op->operation->code == IRV_OP_LOAD))
    return;
  const written store = written_by(machine, op, frame.words);
  for (size_t i = 0; i < history->homes.count; i++) {
    irv_home *home = &history->homes.items[i];
    const irv_object *object = home->range.object;
    const bool is_untouched = point->may_write ? store.object && object && store.object != object
                                               : !object || object->kind == IRV_OBJECT_STACK;
    if (!is_untouched) read_home(history, machine, home, store, point->is_linked);
  }
}
