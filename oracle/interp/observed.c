#include "oracle/interp/observed.h"

#include "ir/support/hash.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/outside.h"
#include "oracle/model/threads.h"

// The outside takes part in the first accesses only, so that a loop that waits can be seen to.
enum { MAX_OUTSIDE_READS = 32, MAX_PLAIN_ACCESSES = 4096, MAX_VOLATILES = 1 << 16 };

#define HIDDEN_WRITE IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_WRITE)
#define OTHER_WRITE IRV_EFFECTS_AT(IRV_MEMORY_OTHER, IRV_ACCESS_WRITE)

static bool is_volatile(const irv_op *op) { return op->operation->flags & IRV_FLAG_VOLATILE; }

static irv_object *object_behind(irv_machine *machine, const irv_word *pointer, uint64_t size) {
  irv_object *object = pointer->state ? NULL : irv_provenance(machine, pointer, size);
  return irv_object_holds(object, pointer, size) && !object->dead ? object : NULL;
}

// A volatile access may go where there is no memory, null included.
static bool goes_to_device(irv_machine *machine, const irv_word *pointer) {
  const irv_op *op = machine->run.op;
  if (!is_volatile(op) || !machine->setting.source || pointer->state ||
      irv_provenance(machine, pointer, op->size) ||
      pointer->bits % irv_align_bytes(op->operation->align))
    return false;
  // Such a pointer has no provenance, by which the promises about it would be known.
  if (machine->run.watchers) irv_approximate(machine, IRV_APPROX_MEMORY_ATTRIBUTE);
  return true;
}

static bool is_shared_with_threads(const irv_object *object) {
  return object && object->shared && !irv_is_constant_object(object);
}

static bool may_be_written_by_others(const irv_object *object) {
  return (object->open || object->leaked) && !object->read_only && !object->holders;
}

// An access is known to both sides by its address, and by how many went there before it.
static const irv_call_record *ask(irv_machine *machine, uint64_t address,
                                  irv_memory_effects effects, bool *is_new) {
  const irv_op *op = machine->run.op;
  *is_new = false;
  if (!machine->setting.source || machine->run.num_outside_reads == MAX_OUTSIDE_READS) return NULL;
  uint64_t key = irv_hash_mix(address, is_volatile(op));
  for (size_t i = 0; is_volatile(op) && i < machine->volatiles.count; i++)
    key += machine->volatiles.items[i].address == address;
  for (size_t i = 0; !is_volatile(op) && i < machine->atomics.count; i++)
    key += machine->atomics.items[i].address == address;
  // The type of an atomic may change between integer and floating point.
  return irv_ask_outside(machine, key, is_volatile(op) ? op->value->type : NULL, effects, is_new);
}

static void write_as_other_thread(irv_machine *machine, const irv_call_outcome *outcome) {
  for (const irv_write *write = outcome->writes; write; write = write->next) {
    irv_word to = write->to;
    irv_import_words(machine, &to, 1);
    irv_object *object = object_behind(machine, &to, write->size);
    if (!object || !write->size || !may_be_written_by_others(object)) {
      irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
      continue;
    }
    irv_byte bytes[IRV_INPUT_PAGE_SIZE];
    for (size_t i = 0; i < write->size; i++) bytes[i] = irv_unread_byte(write->page, i);
    irv_write_bytes(machine, object, to.bits - object->address, write->size, bytes);
  }
}

// Stores the value that an outcome gives the op executing, or returns false if it gives none.
static bool take_value(irv_machine *machine, const irv_call_record *outside, const irv_type *type,
                       irv_word *out) {
  if (!outside || !outside->outcome->result) return false;
  irv_copy_words(out, outside->outcome->result, irv_words_of(type));
  irv_import_words(machine, out, irv_words_of(type));
  return true;
}

// Lets another thread run just before an ordered read of `object`, or before a fence.
static void let_other_thread_run(irv_machine *machine, irv_object *object, const irv_word *pointer,
                                 const irv_type *type) {
  const irv_op *op = machine->run.op;
  const bool acquires =
      irv_acquires(op->operation->ordering) || irv_acquires(op->operation->failure_ordering);
  if (!object && !acquires) return;
  bool is_new;
  const irv_call_record *outside = ask(machine, object ? pointer->bits : 0,
                                       HIDDEN_WRITE | (acquires ? OTHER_WRITE : 0), &is_new);
  if (!outside) return;
  irv_call_outcome *outcome = (irv_call_outcome *)outside->outcome;
  if (is_new && object && outcome->touches && object->open && may_be_written_by_others(object) &&
      irv_rng_percent(&machine->input->rng, 70))
    irv_input_add_write(machine->input, outcome, (irv_word){pointer->bits, .block = object->block},
                        NULL, IRV_MIN(op->size, IRV_INPUT_PAGE_SIZE));
  write_as_other_thread(machine, outcome);
  // A solver says what is read, rather than what is written.
  irv_word *value = machine->frame->words + op->out;
  if (!object || !take_value(machine, outside, type, value)) return;
  if (!object->open || !may_be_written_by_others(object))
    irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_CALLEE);
  irv_byte *bytes = irv_scratch_bytes(machine, op->size);
  irv_encode(machine, type, value, bytes);
  irv_write_bytes(machine, object, pointer->bits - object->address, op->size, bytes);
}

// Passes take a volatile read both to leave memory as it was and to show what it holds. So it is
// left with unknown bits, which stand for the bytes that were read.
static void forget_contents(irv_machine *machine, irv_object *object, uint64_t offset, size_t size,
                            irv_byte *read) {
  for (size_t i = 0; i < size; i++) {
    if (read[i].state & IRV_POISON) read[i] = (irv_byte){0};
    read[i].unknown = 0xFF;
    read[i].state |= IRV_UNKNOWN_BITS | IRV_MAYBE_POISON;
  }
  irv_write_bytes(machine, object, offset, size, read);
  irv_approximate(machine, IRV_APPROX_VOLATILE_READ);
}

bool irv_stores_back_what_was_read(irv_machine *machine, const irv_word *pointer) {
  const irv_op *op = machine->run.op;
  const irv_inst *load = irv_as_inst(irv_operand(op->value, 0));
  const irv_volatile_record *last = &IRV_LAST(machine->volatiles);
  irv_object *object = object_behind(machine, pointer, op->size);
  if (!load || load->op.code != IRV_OP_LOAD || last->op->value != &load->value || !object ||
      irv_inst_operand(load, 0) != irv_operand(op->value, 1) || last->address != pointer->bits)
    return false;
  for (uint64_t i = 0; i < op->size; i++) {
    irv_byte byte;
    irv_read_bytes(machine, object, pointer->bits - object->address + i, 1, &byte);
    if (!(byte.state & IRV_MAYBE_POISON) || byte.unknown != 0xFF) return false;
  }
  return true;
}

// A volatile copy may be split into any loads, so that reads cannot be known by their number. Where
// the source has one, a device instead flips the same bits of every byte that is read.
static bool reads_by_byte(const irv_machine *machine) {
  const irv_program *source = machine->setting.source_program;
  return source && source->features & IRV_HAS_VOLATILE_BULK;
}

static uint8_t flipped_bits(irv_machine *machine) {
  irv_run_state *run = &machine->run;
  if (run->has_asked_device) return run->flipped_bits;
  bool is_new = false;
  const irv_call_record *device = irv_ask_outside(machine, UINT64_MAX, NULL, HIDDEN_WRITE, &is_new);
  irv_call_outcome *outcome = device ? (irv_call_outcome *)device->outcome : NULL;
  if (is_new && outcome->touches && irv_rng_percent(&machine->input->rng, 40))
    outcome->misses = irv_rng_below(&machine->input->rng, 256);
  run->has_asked_device = true;
  return run->flipped_bits = outcome ? (uint8_t)outcome->misses : 0;
}

void irv_let_device_answer(irv_machine *machine, const irv_word *pointer, uint64_t size,
                           bool has_read) {
  irv_object *object = reads_by_byte(machine) ? object_behind(machine, pointer, size) : NULL;
  if (!object || !object->shared || !object->open || !irv_running(machine) ||
      !flipped_bits(machine))
    return;
  machine->run.steps += size / 8;
  if (machine->run.steps > machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
  for (uint64_t i = 0, offset = pointer->bits - object->address; i < size && irv_running(machine);
       i++) {
    irv_byte byte;
    irv_read_bytes(machine, object, offset + i, 1, &byte);
    irv_reveal(machine, &byte, 1, NULL);
    if (has_read) {
      forget_contents(machine, object, offset + i, 1, &byte);
    } else if (!byte.piece && !byte.unknown) {
      byte.bits ^= flipped_bits(machine);
      irv_write_bytes(machine, object, offset + i, 1, &byte);
    }
  }
}

static void read_from_device(irv_machine *machine, irv_object *object, const irv_word *pointer,
                             const irv_type *type, irv_word *out) {
  const irv_op *op = machine->run.op;
  if (object && reads_by_byte(machine)) {
    irv_let_device_answer(machine, pointer, op->size, true);
    return;
  }
  bool is_new;
  const irv_call_record *outside = ask(machine, pointer->bits, HIDDEN_WRITE, &is_new);
  irv_call_outcome *outcome = is_new ? (irv_call_outcome *)outside->outcome : NULL;
  if (outcome && (!object || (outcome->touches && irv_rng_percent(&machine->input->rng, 50)))) {
    outcome->result = irv_input_words(machine->input, op->num_words);
    machine->setting.chance->result(machine->setting.chance->self, machine, outside,
                                    outcome->result);
  }
  if (!take_value(machine, outside, type, out) || !object) return;
  irv_byte *bytes = irv_scratch_bytes(machine, op->size);
  irv_encode(machine, type, out, bytes);
  forget_contents(machine, object, pointer->bits - object->address, op->size, bytes);
}

void irv_observed_load(irv_machine *machine, const irv_word *pointer, const irv_type *type,
                       irv_word *out) {
  const irv_op *op = machine->run.op;
  irv_object *object = object_behind(machine, pointer, op->size);
  if (irv_is_ordered(op->operation) && !is_volatile(op) && is_shared_with_threads(object))
    let_other_thread_run(machine, object, pointer, type);
  if (is_volatile(op)) irv_let_device_answer(machine, pointer, op->size, false);
  if (!goes_to_device(machine, pointer))
    irv_load(machine, pointer, type, op->size, irv_align_bytes(op->operation->align), out);
  else
    for (size_t i = 0; i < irv_words_of(type); i++) out[i] = (irv_word){0};
  // No device knows of the function's own objects.
  if (!is_volatile(op) || !irv_running(machine) || (object && !object->shared)) return;
  // A load that its metadata makes poison still takes the device's answer, as the other side's
  // does.
  irv_word *ignored =
      op->alias && out->state & IRV_POISON ? IRV_NEW_ARRAY(irv_word, irv_words_of(type) + 1) : NULL;
  read_from_device(machine, object, pointer, type, ignored ? ignored : out);
  free(ignored);
}

void irv_observed_store(irv_machine *machine, const irv_word *pointer, const irv_type *type,
                        const irv_word *value) {
  const irv_op *op = machine->run.op;
  if (!goes_to_device(machine, pointer))
    irv_store(machine, pointer, type, op->size, irv_align_bytes(op->operation->align), value);
  irv_encode(machine, type, value, irv_scratch_bytes(machine, op->size));
}

// The scratch bytes hold what the op has stored.
static void keep_stored_bytes(const irv_machine *machine, irv_byte *bytes) {
  for (size_t i = 0; i < IRV_MIN(machine->run.op->size, IRV_MAX_OBSERVED_BYTES); i++)
    bytes[i] = machine->bytes.items[i];
}

// The LangRef lets no pass assume that execution goes on after a volatile store.
static void let_store_stop_run(irv_machine *machine) {
  if (!machine->frame->in_willreturn)
    machine->run.last_volatile_store = (uint32_t)machine->volatiles.count;
  if (machine->volatiles.count == machine->input->last_volatile)
    irv_stop(machine, IRV_END_NEVER, "a volatile store does not return");
}

static void note_volatile(irv_machine *machine, irv_volatile_kind kind, const irv_word *pointer,
                          uint64_t size) {
  irv_touch_hidden_state(machine);
  machine->run.progress++;
  if (machine->volatiles.count == MAX_VOLATILES) return;
  machine->run.changes++;
  irv_object *object = irv_provenance(machine, pointer, size);
  irv_volatile_record record = {machine->run.op, kind, !object || object->shared, pointer->bits,
                                size};
  if (kind == IRV_VOLATILE_STORE) keep_stored_bytes(machine, record.bytes);
  if (kind == IRV_VOLATILE_BULK && irv_object_holds(object, pointer, size))
    irv_read_bytes(machine, object, pointer->bits - object->address,
                   IRV_MIN(size, IRV_MAX_OBSERVED_BYTES), record.bytes);
  IRV_PUSH(machine->volatiles, record);
  if (machine->run.op->operation->code == IRV_OP_STORE) let_store_stop_run(machine);
}

static void note_atomic(irv_machine *machine, const irv_word *pointer, irv_atomic_kind kind) {
  const irv_op *op = machine->run.op;
  machine->run.progress++;
  machine->run.too_many_atomics |= machine->atomics.count == IRV_MAX_ATOMICS;
  if (machine->atomics.count == IRV_MAX_ATOMICS) return;
  machine->run.changes++;
  const bool has_failed = op->operation->code == IRV_OP_CMPXCHG && kind == IRV_ATOMIC_LOAD;
  irv_atomic_record record = {op,
                              kind,
                              has_failed ? op->operation->failure_ordering
                                         : op->operation->ordering,
                              machine->run.num_events,
                              pointer ? pointer->bits : 0,
                              op->size};
  const irv_call_record *last = machine->calls.count ? IRV_LAST(machine->calls) : NULL;
  const irv_call_record *previous =
      machine->atomics.count ? IRV_LAST(machine->atomics).other_thread : NULL;
  if (last && last->op == op && last != previous && !is_volatile(op)) record.other_thread = last;
  if (kind == IRV_ATOMIC_STORE || kind == IRV_ATOMIC_UPDATE)
    keep_stored_bytes(machine, record.bytes);
  if (irv_releases(record.ordering) && kind != IRV_ATOMIC_LOAD)
    record.memory = irv_take_snapshot(machine);
  IRV_PUSH(machine->atomics, record);
}

void irv_note_observed(irv_machine *machine, const irv_word *pointer, irv_atomic_kind kind) {
  const irv_op *op = machine->run.op;
  if (!machine->setting.source) machine->run.progress++;
  if (!machine->setting.source && is_volatile(op)) machine->run.changes++;
  if (!irv_running(machine) || !machine->setting.source) return;
  if (kind == IRV_ATOMIC_FENCE) let_other_thread_run(machine, NULL, NULL, NULL);
  if (is_volatile(op))
    note_volatile(machine, kind == IRV_ATOMIC_LOAD ? IRV_VOLATILE_LOAD : IRV_VOLATILE_STORE,
                  pointer, op->size);
  if (irv_is_ordered(op->operation) &&
      (!pointer || is_shared_with_threads(object_behind(machine, pointer, op->size))))
    note_atomic(machine, pointer, kind);
}

void irv_note_volatile_bulk(irv_machine *machine, const irv_word *pointer, uint64_t size) {
  if (!irv_running(machine) || !machine->setting.source) return;
  note_volatile(machine, IRV_VOLATILE_BULK, pointer, size);
}

bool irv_has_volatile_bulk(const irv_machine *machine) {
  for (size_t i = 0; i < machine->volatiles.count; i++)
    if (machine->volatiles.items[i].kind == IRV_VOLATILE_BULK) return true;
  return false;
}

// Says whether a target reads bytes that the source had given up for good, by a release.
static bool reads_after_release(irv_machine *target, uint64_t address, uint64_t size) {
  const irv_machine *source = target->setting.source_machine;
  if (source->run.too_many_atomics || source->atomics.count < target->atomics.count) return false;
  size_t released = 0; // how many atomics there are up to the last release
  for (size_t i = 0; i < target->atomics.count; i++) {
    const irv_atomic_record *a = &source->atomics.items[i], *b = &target->atomics.items[i];
    if (a->kind != b->kind || a->address != b->address) return false;
    if (a->kind != IRV_ATOMIC_LOAD && irv_releases(a->ordering)) released = i + 1;
  }
  bool was_accessed = false;
  for (size_t i = source->plain_accesses.count; released && i--; target->run.steps += i % 16 == 0) {
    const irv_plain_access *access = &source->plain_accesses.items[i];
    if (access->atomics_before >= released && irv_plain_access_overlaps(access, address, size))
      return false;
    was_accessed |= address >= access->address && address + size <= access->address + access->size;
  }
  return was_accessed;
}

// Another thread may at any time make `unordered` accesses of bytes that the source accesses in no
// other way. Returns the size of the source's smallest, or 0 if the bytes are not such.
static uint32_t atomic_unit_in_source(irv_machine *target, uint64_t address, uint64_t size) {
  const irv_machine *source = target->setting.source_machine;
  if (!source->run.has_unordered || source->run.too_many_atomics || source->choices.count ||
      source->run.boundless)
    return 0;
  uint32_t unit = UINT32_MAX;
  target->run.steps += source->plain_accesses.count / 16;
  for (size_t i = 0; unit && i < source->plain_accesses.count; i++) {
    const irv_plain_access *access = &source->plain_accesses.items[i];
    if (irv_plain_access_overlaps(access, address, size)) unit = IRV_MIN(unit, access->unit);
  }
  return unit == UINT32_MAX ? 0 : unit;
}

// Checks a target's access against the threads that the source's accesses leave room for.
static void check_for_race(irv_machine *machine, irv_place *place, const irv_plain_access *access) {
  const irv_op *op = machine->run.op;
  const irv_object *object = place->object;
  if (!object->shared || !object->open || !may_be_written_by_others(object) || !op || op->library ||
      is_volatile(op) || (op->alias && op->alias->is_invariant))
    return;
  if (!access->writes && reads_after_release(machine, access->address, access->size))
    place->poison = "it reads after a release, when another thread may write";
  if ((op->from && !op->callee) || !access->size || object->may_be_stored) return;
  const uint32_t unit = atomic_unit_in_source(machine, access->address, access->size);
  if (access->writes && access->unit < unit)
    irv_undefined(machine, "a store may tear, where another thread makes `unordered` accesses");
  else if (unit && !access->unit)
    place->poison = "it is not atomic, and another thread may make an `unordered` store";
}

void irv_note_plain_access(irv_machine *machine, irv_place *place, uint64_t size, irv_access how) {
  const irv_object *object = place->object;
  const irv_op *op = machine->run.op;
  if (!machine->setting.source || (op && irv_is_ordered(op->operation)) ||
      (object->kind == IRV_OBJECT_STACK && !object->leaked) || irv_is_constant_object(object))
    return;
  const uint64_t unit = !op                       ? 0
                        : op->operation->ordering ? size
                        : op->from                ? irv_atomic_element_size(irv_as_inst(op->value))
                                                  : 0;
  const irv_plain_access access = {object->address + place->offset, size,
                                   (uint32_t)machine->atomics.count, (uint32_t)unit,
                                   how == IRV_ACCESS_WRITE};
  if (machine->setting.is_target) check_for_race(machine, place, &access);
  machine->run.has_unordered |= unit != 0;
  machine->run.too_many_atomics |= machine->plain_accesses.count == MAX_PLAIN_ACCESSES;
  if (machine->plain_accesses.count < MAX_PLAIN_ACCESSES) IRV_PUSH(machine->plain_accesses, access);
}
