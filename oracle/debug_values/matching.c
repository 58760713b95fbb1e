#include "oracle/debug_values/matching.h"

// A stretch of a run, with both its ends.
typedef struct span {
  irv_time from, to;
} span;

typedef struct matcher {
  irv_history *source;
  const irv_debugger *target;
  bool knows_moves;
  irv_map moved; // the positions of the events that some instruction has crossed
} matcher;

// Returns the times strictly between an event and the one before it. The last stretch ends with the
// run.
static span stretch_before(const irv_timeline *timeline, size_t event) {
  return (span){event ? timeline->events.items[event - 1] + 1 : 1,
                event < timeline->events.count ? timeline->events.items[event] - 1
                                               : irv_timeline_time(timeline)};
}

static void collect_positions(const irv_timeline *timeline, span times, irv_map *set) {
  irv_map_clear(set);
  for (irv_time time = times.from; time <= times.to; time++)
    if (timeline->positions.items[time])
      irv_map_add(set, irv_key_as_address(timeline->positions.items[time]));
}

// Says whether the target executes, at `times`, a position that the source has only `there`.
static bool has_crossed(const irv_timeline *target, span times, const irv_map *here,
                        const irv_map *there) {
  for (irv_time time = times.from; time <= times.to; time++) {
    const void *position = irv_key_as_address(target->positions.items[time]);
    if (irv_map_find(there, position) && !irv_map_find(here, position)) return true;
  }
  return false;
}

// In a loop both sides of an event have the same positions, except in the first or last turn. So
// what is seen of an event once holds for every execution of it.
static void find_moved_events(matcher *m) {
  const irv_timeline *source = &m->source->timeline, *target = &m->target->timeline;
  irv_map sets[2] = {0};
  collect_positions(source, stretch_before(source, 0), &sets[0]);
  for (size_t event = 0; event < source->events.count; event++) {
    irv_map *before = &sets[event % 2], *after = &sets[1 - event % 2];
    collect_positions(source, stretch_before(source, event + 1), after);
    if (has_crossed(target, stretch_before(target, event), before, after) ||
        has_crossed(target, stretch_before(target, event + 1), after, before))
      irv_map_add(&m->moved,
                  irv_key_as_address(source->positions.items[source->events.items[event]]));
  }
  irv_map_free(&sets[0]);
  irv_map_free(&sets[1]);
  m->knows_moves = true;
}

// Says whether an event is at the same place on both sides, as far as is known yet.
static bool is_anchor(const matcher *m, size_t event) {
  const irv_timeline *source = &m->source->timeline, *target = &m->target->timeline;
  const uint64_t position = source->positions.items[source->events.items[event]];
  return position && position == target->positions.items[target->events.items[event]] &&
         !irv_map_find(&m->moved, irv_key_as_address(position));
}

// Returns the source's times that match a time of the target's, given the first event that is not
// before it.
static span matching_span(const matcher *m, irv_time time, size_t next) {
  const irv_timeline *source = &m->source->timeline;
  const irv_time *events = source->events.items;
  const size_t count = source->events.count;
  if (next < count && m->target->timeline.events.items[next] == time && is_anchor(m, next))
    return (span){events[next], events[next]};
  size_t first = next, last = next;
  while (first && !is_anchor(m, first - 1)) first--;
  while (last < count && !is_anchor(m, last)) last++;
  return (span){first ? events[first - 1] : 0,
                last < count ? events[last] : irv_timeline_time(source) + !source->has_returned};
}

// Returns the assignment that holds at a time.
static size_t assignment_at(const irv_variable_history *variable, irv_time time) {
  size_t low = 0, high = variable->assignments.count;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(variable->assignments.items[middle].time <= time ? &low : &high) = middle;
  }
  return low;
}

// One value that is shown, and what it may be.
typedef struct question {
  irv_history *source;
  irv_variable_history *variable;
  const irv_debug_location *location;
  const irv_debug_byte *shown;
  uint64_t position; // of the stop
  span times;
  size_t first, last; // the assignments that hold at some of those times
} question;

static const irv_debug_byte *bytes_at(const question *q, size_t assignment) {
  return irv_history_bytes(q->source, q->variable, assignment) + q->location->first_byte;
}

typedef enum fit { FIT_DIFFERS, FIT_UNASSIGNED, FIT_AGREES } fit;

static fit fit_of(const question *q, size_t assignment) {
  const irv_debug_byte *bytes = bytes_at(q, assignment);
  bool is_unassigned = true;
  q->source->work++;
  for (uint32_t i = 0; i < q->location->num_bytes; i++) {
    if (!irv_bytes_agree(bytes[i], q->shown[i])) return FIT_DIFFERS;
    is_unassigned &= bytes[i].is_unassigned;
  }
  return is_unassigned ? FIT_UNASSIGNED : FIT_AGREES;
}

// Returns the first of the matching times from `time` on at which the source is at the stop's own
// position, or 0.
static irv_time next_visit(const question *q, irv_time time) {
  const irv_timeline *timeline = &q->source->timeline;
  const irv_time end = IRV_MIN(q->times.to, irv_timeline_time(timeline)), start = time;
  while (time <= end && timeline->positions.items[time] != q->position) time++;
  q->source->work += (time - start) / 16;
  return q->position && time <= end ? time : 0;
}

// A variable may be anything until it is assigned. But that excuses no stop which the source comes
// to only afterwards.
static bool may_be_unassigned(const question *q) {
  irv_time time = next_visit(q, q->times.from);
  if (!time) return true;
  for (; time; time = next_visit(q, time + 1))
    if (fit_of(q, assignment_at(q->variable, time)) == FIT_UNASSIGNED) return true;
  return false;
}

static bool has_value(const question *q) {
  const size_t count = q->last - q->first + 1, hint = q->variable->last_match;
  const size_t start = hint >= q->first && hint <= q->last ? hint - q->first : 0;
  bool was_unassigned = false;
  for (size_t i = 0; i < count; i++) {
    const size_t assignment = q->first + (start + i) % count;
    const fit found = fit_of(q, assignment);
    was_unassigned |= found == FIT_UNASSIGNED;
    if (found != FIT_AGREES) continue;
    q->variable->last_match = (uint32_t)assignment;
    return true;
  }
  return was_unassigned && may_be_unassigned(q);
}

// A pass may delete, move and split stores, so each byte in memory may be of any time.
static bool has_bytes(const question *q) {
  const size_t count = q->variable->assignments.count;
  for (uint32_t at = 0; at < q->location->num_bytes; at++) {
    size_t i = 0;
    for (; i < count; i++) {
      const size_t assignment = (q->last + count - i) % count;
      const irv_debug_byte byte = bytes_at(q, assignment)[at];
      if (byte.is_unassigned
              ? !q->shown[at].known || (assignment >= q->first && assignment <= q->last)
              : irv_bytes_agree(byte, q->shown[at]))
        break;
    }
    q->source->work += i / 4;
    if (i == count) return false;
  }
  return true;
}

static irv_wrong_value describe(const question *q, const irv_shown_value *shown) {
  const irv_time visit = next_visit(q, q->times.from);
  irv_wrong_value wrong = {IRV_SHOWS_OTHER_VALUE, shown, q->variable,
                           visit ? assignment_at(q->variable, visit) : q->last,
                           q->times.from == q->times.to};
  for (size_t i = q->variable->assignments.count; i--;) {
    const irv_debug_byte *bytes = bytes_at(q, i);
    uint8_t known = 0;
    for (uint32_t at = 0; at < q->location->num_bytes; at++) known |= bytes[at].known;
    if (known && fit_of(q, i) == FIT_AGREES)
      wrong.kind = i < q->first ? IRV_SHOWS_STALE_VALUE : IRV_SHOWS_EARLY_VALUE;
  }
  return wrong;
}

static bool is_right(const matcher *m, const irv_shown_value *shown, size_t next_event,
                     question *q) {
  q->times = matching_span(m, shown->time, next_event);
  q->first = assignment_at(q->variable, q->times.from);
  q->last = assignment_at(q->variable, q->times.to);
  return q->location->reads_memory ? has_bytes(q) : has_value(q);
}

bool irv_find_wrong_value(irv_history *source, const irv_debugger *target, uint64_t *compared,
                          irv_wrong_value *wrong) {
  enum { MAX_WORK = 1 << 22 };
  const irv_timeline *timeline = &target->timeline;
  if (timeline->events.count != source->timeline.events.count) return false;
  matcher m = {source, target};
  bool found = false;
  size_t next = 0;
  for (size_t i = 0; i < target->shown.count && source->work < MAX_WORK; i++) {
    const irv_shown_value *shown = &target->shown.items[i];
    while (next < timeline->events.count && timeline->events.items[next] < shown->time) next++;
    // A run that loops for ever is cut off at no particular time.
    if (next == timeline->events.count) break;
    question q = {source, irv_history_find(source, shown->key), shown->location,
                  target->bytes.items + shown->first_byte, timeline->positions.items[shown->time]};
    if (!q.variable || q.variable->variable->size != shown->variable->size ||
        (found && shown->time != timeline->events.items[next]))
      continue;
    ++*compared;
    if (is_right(&m, shown, next, &q)) continue;
    if (!m.knows_moves) find_moved_events(&m);
    if (is_right(&m, shown, next, &q) || (found && q.times.from != q.times.to)) continue;
    *wrong = describe(&q, shown);
    found = true;
    if (wrong->is_exact) break;
  }
  irv_map_free(&m.moved);
  return found;
}
