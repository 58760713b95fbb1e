// What other threads can see of two runs.
//
// The target must make the source's atomic operations in the same order, each at least as strong.
// Plain accesses may move past them only into a critical section: down past an acquire, or up past
// a release.
#include "oracle/interp/outside.h"
#include "oracle/model/threads.h"
#include "oracle/testing/compare.h"

static const char *name_of(const irv_atomic_record *atomic) {
  static const char *const names[] = {"atomic load", "atomic store", "atomic update", "fence"};
  return names[atomic->kind];
}

// Says whether one of a run's atomics from number `from` up to `to` releases, or acquires.
static bool synchronises(const irv_machine *machine, size_t from, size_t to, bool releasing) {
  for (size_t i = from; i < to; i++) {
    const irv_atomic_record *atomic = &machine->atomics.items[i];
    if (releasing ? atomic->kind != IRV_ATOMIC_LOAD && irv_releases(atomic->ordering)
                  : atomic->kind != IRV_ATOMIC_STORE && irv_acquires(atomic->ordering))
      return true;
  }
  return false;
}

// Says whether another thread's write just before atomic number `index` races with the source.
static bool races(const irv_machine *source, size_t index, uint64_t address, uint64_t size) {
  for (size_t i = 0; i < source->plain_accesses.count; i++) {
    const irv_plain_access *access = &source->plain_accesses.items[i];
    const size_t place = access->atomics_before;
    if (irv_plain_access_overlaps(access, address, size) &&
        !(place <= index ? synchronises(source, place, index, true)
                         : synchronises(source, index, place, false)))
      return true;
  }
  return false;
}

bool irv_other_threads_are_possible(const irv_machine *source) {
  for (size_t i = 0; i < source->atomics.count; i++) {
    const irv_atomic_record *atomic = &source->atomics.items[i];
    if (!atomic->other_thread) continue;
    const irv_call_outcome *outcome = atomic->other_thread->outcome;
    if ((outcome->result || outcome->writes) && source->run.too_many_atomics) return false;
    if (outcome->result && races(source, i, atomic->address, atomic->size)) return false;
    for (const irv_write *write = outcome->writes; write; write = write->next)
      if (races(source, i, write->to.bits, write->size)) return false;
  }
  return true;
}

// Says whether the source writes a byte again after a release, with no acquire between. No thread
// can then read it in between without a race.
static bool is_written_again(const irv_machine *source, size_t release, uint64_t address) {
  for (size_t i = 0; i < source->plain_accesses.count; i++) {
    const irv_plain_access *access = &source->plain_accesses.items[i];
    if (access->writes && access->atomics_before > release &&
        irv_plain_access_overlaps(access, address, 1) &&
        !synchronises(source, release, access->atomics_before, false))
      return true;
  }
  return source->run.too_many_atomics;
}

// Says whether the source ever writes a byte with an atomic, which is compared by itself.
static bool is_atomic_location(const irv_machine *source, uint64_t address) {
  for (size_t i = 0; i < source->atomics.count; i++)
    if (address - source->atomics.items[i].address < source->atomics.items[i].size) return true;
  return false;
}

// Compares what two atomics write and, at a release, what they publish. It is left in the matcher.
static irv_match match_effects(irv_comparer *comparer, size_t index, const irv_atomic_record *b) {
  irv_atomic_record ours = comparer->source->atomics.items[index], theirs = *b;
  irv_matcher *matcher = &comparer->matcher;
  const bool publishes = synchronises(comparer->source, index, index + 1, true);
  irv_matcher_start(matcher, (irv_side){comparer->source, ours.memory},
                    (irv_side){comparer->target, theirs.memory});
  if (ours.kind == IRV_ATOMIC_STORE || ours.kind == IRV_ATOMIC_UPDATE)
    irv_match_bytes(matcher, ours.bytes, theirs.bytes, IRV_MIN(ours.size, IRV_MAX_OBSERVED_BYTES),
                    publishes);
  if (!publishes || matcher->match > IRV_MATCH_LIKELY) return matcher->match;
  irv_match_reach_shared(matcher, false);
  irv_match_memory(matcher, true);
  const irv_object *object = matcher->where.objects[0];
  const uint64_t address = object ? object->address + matcher->offset : 0;
  const bool is_excused = object && (is_written_again(comparer->source, index, address) ||
                                     is_atomic_location(comparer->source, address));
  return is_excused ? IRV_MATCH_LIKELY : matcher->match;
}

static bool is_as_strong(const irv_atomic_record *a, const irv_atomic_record *b) {
  return irv_ordering_covers(b->ordering, a->ordering) &&
         irv_scope_covers(b->op->operation->scope, a->op->operation->scope);
}

static bool is_same_operation(const irv_atomic_record *a, const irv_atomic_record *b) {
  const bool does_as_much = a->kind == b->kind || (b->kind == IRV_ATOMIC_UPDATE && a->size);
  return does_as_much && a->address == b->address && a->size == b->size &&
         a->events_before == b->events_before;
}

// Returns the place of the target's atomic that stands for the source's number `index`, from `from`
// on, or SIZE_MAX. One fence may stand for several, but not across an access.
static size_t find_counterpart(irv_comparer *comparer, size_t index, size_t from) {
  const irv_atomic_record *a = &comparer->source->atomics.items[index];
  size_t found = SIZE_MAX;
  for (size_t k = from; k < comparer->target->atomics.count; k++) {
    const irv_atomic_record *b = &comparer->target->atomics.items[k];
    if (a->kind != IRV_ATOMIC_FENCE) {
      if (is_same_operation(a, b)) return k;
    } else if (b->kind != IRV_ATOMIC_FENCE) {
      break;
    } else if (is_same_operation(a, b) && is_as_strong(a, b)) {
      found = k;
      if (match_effects(comparer, index, b) <= IRV_MATCH_LIKELY) break;
    }
  }
  return found;
}

static size_t count_fences(const irv_machine *machine) {
  size_t count = 0;
  for (size_t i = 0; i < machine->atomics.count; i++)
    count += machine->atomics.items[i].kind == IRV_ATOMIC_FENCE;
  return count;
}

// Says whether two accesses in a row go to one place. No other thread need get in between them.
static bool has_neighbours(const irv_machine *source) {
  for (size_t i = 1; i < source->atomics.count; i++) {
    const irv_atomic_record *a = &source->atomics.items[i - 1], *b = a + 1;
    if (a->size && a->address == b->address && a->events_before == b->events_before) return true;
  }
  return false;
}

// An unused relaxed load tells nobody anything, unless a later fence makes it an acquire.
static bool is_idle(const irv_machine *source, size_t index) {
  const irv_atomic_record *a = &source->atomics.items[index];
  return a->op->operation->code == IRV_OP_LOAD && a->ordering == IRV_ORDER_MONOTONIC &&
         !a->op->value->uses && !count_fences(source);
}

static bool compare_one(irv_comparer *comparer, size_t index, size_t place) {
  const irv_atomic_record *a = &comparer->source->atomics.items[index];
  if (place == SIZE_MAX)
    return !irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_THREADS,
                       "the target leaves out the source's %s, or moves it", name_of(a));
  const irv_atomic_record *b = &comparer->target->atomics.items[place];
  if (!is_as_strong(a, b))
    return !irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_THREADS,
                       "the target weakens the ordering or scope of an %s", name_of(a));
  const irv_match match = match_effects(comparer, index, b);
  if (irv_differ(comparer, match, IRV_DIFFERENCE_THREADS,
                 comparer->matcher.where.objects[0]
                     ? "another thread sees %s in memory after the target's %s"
                     : "another thread reads %s from the target's %s",
                 comparer->matcher.what, name_of(a)))
    irv_keep_place(comparer);
  return match != IRV_MATCH_NONE;
}

// Says whether the source writes a byte at a place from which the write may move to the target's.
static bool may_move_to(const irv_machine *source, const irv_plain_access *write,
                        uint64_t address) {
  const size_t to = write->atomics_before;
  for (size_t i = 0; i < source->plain_accesses.count; i++) {
    const irv_plain_access *access = &source->plain_accesses.items[i];
    const size_t from = access->atomics_before;
    if (access->writes && irv_plain_access_overlaps(access, address, 1) &&
        !(from <= to ? synchronises(source, from, to, true)
                     : synchronises(source, to, from, false)))
      return true;
  }
  return false;
}

// Says whether a write to an object of the source's may race with another thread.
static bool may_race(const irv_object *object) {
  const irv_global *global = irv_as_global(object->maker);
  return object->shared && object->open && !object->dead && !object->may_be_stored &&
         !(global && global->props.thread_local_mode);
}

static void compare_critical_sections(irv_comparer *comparer) {
  const irv_machine *target = comparer->target;
  for (size_t i = 0; i < target->plain_accesses.count; i++) {
    const irv_plain_access *write = &target->plain_accesses.items[i];
    if (!write->writes || !write->size) continue;
    const irv_object *object = irv_object_holding(comparer->source, write->address, 1);
    if (object && may_race(object) && !may_move_to(comparer->source, write, write->address))
      irv_differ(comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_THREADS,
                 "the target writes memory that another thread may own at the time");
  }
}

// Relaxed accesses to different places may pass each other. Returns the first place in the target
// for the source's atomic number `index`, given the place after each earlier one's.
static size_t first_place_for(const irv_machine *source, size_t index, const size_t *after) {
  const irv_atomic_record *a = &source->atomics.items[index];
  bool may_pass = a->ordering == IRV_ORDER_MONOTONIC;
  size_t first = 0;
  for (size_t i = index; i--;) {
    const irv_atomic_record *earlier = &source->atomics.items[i];
    may_pass &= earlier->ordering == IRV_ORDER_MONOTONIC;
    if (!may_pass || earlier->address == a->address) first = IRV_MAX(first, after[i]);
  }
  return first;
}

static bool other_thread_writes_at_fence(const irv_machine *machine) {
  for (size_t i = 0; i < machine->atomics.count; i++) {
    const irv_atomic_record *atomic = &machine->atomics.items[i];
    if (atomic->kind == IRV_ATOMIC_FENCE && atomic->other_thread &&
        atomic->other_thread->outcome->writes)
      return true;
  }
  return false;
}

void irv_excuse_writes_at_merged_fences(irv_comparer *comparer) {
  const irv_machine *source = comparer->source, *target = comparer->target;
  if (count_fences(target) < count_fences(source) &&
      (other_thread_writes_at_fence(source) || other_thread_writes_at_fence(target)))
    irv_excuse_difference(comparer, IRV_APPROX_IMPOSSIBLE_CALLEE);
}

void irv_compare_atomics(irv_comparer *comparer, bool has_ended) {
  const irv_machine *source = comparer->source, *target = comparer->target;
  const bool is_cut = source->run.too_many_atomics || target->run.too_many_atomics;
  bool agrees = true;
  size_t after[IRV_MAX_ATOMICS] = {0};
  for (size_t i = 0; agrees && i < source->atomics.count; i++) {
    const irv_atomic_record *atomic = &source->atomics.items[i];
    const size_t place = find_counterpart(comparer, i, first_place_for(source, i, after));
    if (place == SIZE_MAX && is_cut && target->atomics.count > i / 2) return;
    if (place == SIZE_MAX && is_idle(source, i)) {
      // The target's run has no moment at which the other thread could do the same.
      const irv_call_outcome *other = atomic->other_thread ? atomic->other_thread->outcome : NULL;
      if (other && (other->writes || other->result))
        irv_excuse_difference(comparer, IRV_APPROX_IMPOSSIBLE_CALLEE);
      continue;
    }
    agrees = compare_one(comparer, i, place);
    if (atomic->kind != IRV_ATOMIC_FENCE) after[i] = place + 1;
  }
  const bool may_be_merged = target->atomics.count &&
                             target->atomics.count < source->atomics.count &&
                             has_neighbours(source);
  if (!agrees && (may_be_merged || count_fences(target) > count_fences(source)))
    irv_excuse_difference(comparer, IRV_APPROX_MERGED_ATOMICS);
  if (agrees && !is_cut && has_ended && target->atomics.count == source->atomics.count)
    compare_critical_sections(comparer);
}

// Says whether a run has not written to an object since a call.
static bool is_finished_by(const irv_call_record *call, const irv_object *object) {
  if (object->kind != IRV_OBJECT_HEAP || object->shared || object->id > call->memory.count)
    return false;
  const irv_pages then = call->memory.states[object->id - 1].pages;
  for (size_t i = 0; i < object->pages.count; i++)
    if (object->pages.items[i]->written &&
        object->pages.items[i] != irv_find_page(then, object->pages.items[i]->index))
      return false;
  return true;
}

void irv_compare_published(irv_comparer *comparer) {
  const irv_call_record *a = comparer->last_release[0], *b = comparer->last_release[1];
  irv_matcher *matcher = &comparer->matcher;
  if (!a || comparer->difference.match > IRV_MATCH_LIKELY) return;
  size_t count = 0;
  for (size_t i = 0; i < matcher->reached.count; i++) {
    const irv_pairing pairing = matcher->reached.items[i];
    if (is_finished_by(a, pairing.objects[0]) && pairing.objects[1]->id <= b->memory.count &&
        !is_finished_by(b, pairing.objects[1]))
      matcher->reached.items[count++] = pairing;
  }
  if (!count) return;
  irv_matcher_start(matcher, (irv_side){comparer->source, a->memory},
                    (irv_side){comparer->target, b->memory});
  matcher->reached.count = count;
  irv_match_memory(matcher, false);
  if (irv_differ(comparer, matcher->match, IRV_DIFFERENCE_THREADS,
                 "the target fills a new object only after a call that may release it to another "
                 "thread")) {
    irv_keep_place(comparer);
    comparer->difference.is_late_store = true;
  }
}

static void compare_written_pages(irv_comparer *comparer, irv_pairing pairing) {
  const irv_object *ours = pairing.objects[0], *theirs = pairing.objects[1];
  for (size_t p = 0; p < theirs->pages.count; p++) {
    const irv_page *page = theirs->pages.items[p];
    const irv_page *before = page->written ? irv_find_page(ours->pages, page->index) : NULL;
    for (size_t i = 0; page->written && i < irv_page_size(theirs, page->index); i++) {
      if (!(page->bytes[i].state & IRV_WRITTEN) || (before && before->bytes[i].state & IRV_WRITTEN))
        continue;
      irv_differ(
          comparer, IRV_MATCH_NONE, IRV_DIFFERENCE_THREADS,
          "the target writes a byte that the source does not, which another thread may race with");
      comparer->matcher.where = pairing;
      comparer->matcher.offset = page->index * IRV_PAGE_SIZE + i;
      comparer->matcher.excess = (irv_excess){0};
      irv_keep_place(comparer);
      return;
    }
  }
}

void irv_compare_written_bytes(irv_comparer *comparer) {
  const irv_machine *target = comparer->target;
  for (size_t i = 0; i < target->imports.count && comparer->difference.match < IRV_MATCH_OPEN;
       i++) {
    irv_object *theirs = target->imports.items[i];
    if (!theirs || !theirs->pages.count) continue;
    irv_object *ours = irv_object_of_block(comparer->source, (irv_block_id)i + 1);
    // The source has nothing in the place of a variable that only the target has.
    if (ours && irv_as_global(theirs->maker) && !irv_as_global(ours->maker)) continue;
    if (ours && may_race(ours) && ours->size == theirs->size)
      compare_written_pages(comparer, (irv_pairing){{ours, theirs}, 0});
  }
}
