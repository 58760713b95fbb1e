// The target's `initializes`: the first write through the argument to each byte that it names must
// be a plain one. Where only the target has it, that must also come before anything reads the byte.
// A byte that has no such write by the return becomes undef, whatever other pointers stored in it.
#include "ir/core/constant.h"
#include "oracle/encode/problem.h"

enum { MAX_BYTES = 256 };

// Stores the offsets that a set's `initializes` names. Returns how many there are, or more than
// MAX_BYTES.
static size_t named_bytes(const irv_attr_set *attrs, uint64_t offsets[MAX_BYTES]) {
  const irv_attr *ranges = irv_attr_find(attrs, IRV_ATTR_INITIALIZES);
  size_t count = 0;
  for (uint32_t i = 0; i < ranges->num_bounds; i += 2) {
    const uint64_t end = irv_const_low_bits(ranges->bounds[i + 1]);
    for (uint64_t at = irv_const_low_bits(ranges->bounds[i]); at != end; at++) {
      if (count == MAX_BYTES) return count + 1;
      offsets[count++] = at;
    }
  }
  return count;
}

static bool is_new(const irv_side *side, const irv_promise *promise) {
  return irv_enc_is_new_promise(side, promise, IRV_ATTR_INITIALIZES);
}

void irv_enc_promise_initializes(irv_side *side, irv_promise *promise, irv_syms argument) {
  uint64_t offsets[MAX_BYTES];
  if (is_new(side, promise) &&
      (!side->problem->is_whole || named_bytes(promise->attrs, offsets) > MAX_BYTES))
    irv_enc_unmodelled(side, "an added initializes(...) that is too large to check");
  else
    promise->start = irv_enc_place(side, *argument.at);
}

// Says whether the source may have made a plain write to a byte by now.
static irv_term source_has_written(irv_side *side, irv_sym_access byte) {
  const irv_side *source = &side->problem->sides[IRV_SOURCE_SIDE];
  // The two sides number their locals apart.
  irv_term has = irv_bv_not(irv_enc_is_outer(byte.place.object));
  for (size_t i = 0; i < source->writes.count; i++) {
    const irv_sym_write write = source->writes.items[i];
    irv_enc_tick(side);
    if (!write.access.is_special)
      has = either(has, both(irv_enc_overlap(byte, write.access),
                             irv_bv_ule(write.events, side->now.events)));
  }
  return has;
}

static irv_sym_access named_byte(const irv_side *side, const irv_promise *promise,
                                 uint64_t offset) {
  irv_sym_access byte = {side->now.reached, promise->start, number_like(promise->start.offset, 1)};
  byte.place.offset = plus(byte.place.offset, offset);
  byte.place.align = 1;
  return byte;
}

// Says whether a byte has not been written yet, where `lacking` holds. A promise that is kept
// counts only where the source has written the byte.
static irv_term lacks_write(irv_side *side, const irv_promise *promise, irv_sym_access byte,
                            irv_term lacking) {
  for (size_t i = promise->first_access; i < side->accesses.count && may_hold(lacking); i++) {
    const irv_sym_access write = side->accesses.items[i];
    irv_enc_tick(side);
    if (write.access & IRV_ACCESS_WRITE && !write.is_special)
      lacking = but_not(lacking, both(irv_enc_is_based_on(write.place.provenance, promise->bit),
                                      irv_enc_overlap(byte, write)));
  }
  return may_hold(lacking) && !is_new(side, promise) ? both(lacking, source_has_written(side, byte))
                                                     : lacking;
}

// Says so of any named byte that `read` takes in. NULL takes in all.
static irv_term is_unwritten(irv_side *side, const irv_promise *promise,
                             const irv_sym_access *read) {
  uint64_t offsets[MAX_BYTES];
  const size_t count = named_bytes(promise->attrs, offsets);
  if (count > MAX_BYTES) return side->yes;
  irv_term any = side->no;
  for (size_t n = 0; n < count; n++) {
    const irv_sym_access byte = named_byte(side, promise, offsets[n]);
    any = either(
        any, lacks_write(side, promise, byte, read ? irv_enc_overlap(byte, *read) : byte.reached));
  }
  return any;
}

void irv_enc_check_early_access(irv_side *side, const irv_promise *promise, irv_sym_access access) {
  if (!(access.access & IRV_ACCESS_READ && is_new(side, promise)) &&
      !(access.access & IRV_ACCESS_WRITE && access.is_special && !access.is_implied))
    return;
  const irv_term based = side->lost_provenance & promise->bit
                             ? side->yes
                             : irv_enc_is_based_on(access.place.provenance, promise->bit);
  if (may_hold(based))
    irv_enc_undefined_if(side, both(based, is_unwritten(side, promise, &access)));
}

// A callee's writes may be atomic or volatile.
void irv_enc_check_early_call(irv_side *side, const irv_promise *promise,
                              const irv_sym_call *call) {
  const irv_term reading_counts = irv_bv_bool(side->graph, is_new(side, promise));
  irv_term touches = side->no;
  if (side->lost_provenance & promise->bit)
    touches =
        either(both(call->reads[IRV_MEMORY_OTHER], reading_counts), call->writes[IRV_MEMORY_OTHER]);
  for (const irv_sym_argument *a = call->arguments; a < call->arguments + call->num_arguments; a++)
    if (a->object)
      touches = either(touches, both(either(both(a->reads, reading_counts), a->writes),
                                     irv_enc_is_based_on(a->value.at->provenance, promise->bit)));
  if (may_hold(touches))
    irv_enc_undefined_if(side, both(touches, is_unwritten(side, promise, NULL)));
}

void irv_enc_check_initialized(irv_side *side, const irv_promise *promise) {
  uint64_t offsets[MAX_BYTES];
  const size_t count = named_bytes(promise->attrs, offsets);
  if (is_new(side, promise) || count > MAX_BYTES) {
    irv_enc_undefined_if(side, is_unwritten(side, promise, NULL));
    return;
  }
  const irv_type *type = irv_type_int(side->function->global.module->context, 8);
  for (size_t n = 0; n < count; n++) {
    const irv_sym_access byte = named_byte(side, promise, offsets[n]);
    const irv_term lacking = lacks_write(side, promise, byte, byte.reached);
    if (may_hold(lacking))
      irv_enc_write(side, lacking, byte.place, type, irv_enc_constant(side, irv_const_undef(type)));
  }
}
