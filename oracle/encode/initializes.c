// `initializes`, where only the target has it: each byte that it names must be written through the
// argument before anything reads it, and before the function returns.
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

void irv_enc_promise_initializes(irv_side *side, irv_promise *promise, irv_syms argument) {
  uint64_t offsets[MAX_BYTES];
  if (!side->problem->is_whole || named_bytes(promise->attrs, offsets) > MAX_BYTES)
    irv_enc_unmodelled(side, "an added initializes(...) that is too large to check");
  else
    promise->start = irv_enc_place(side, *argument.at);
}

// Says whether a named byte that `read` takes in has not been written yet. NULL takes in all.
static irv_term is_unwritten(irv_side *side, const irv_promise *promise,
                             const irv_sym_access *read) {
  uint64_t offsets[MAX_BYTES];
  irv_term any = side->no;
  for (size_t n = 0, count = named_bytes(promise->attrs, offsets); n < count; n++) {
    irv_sym_access byte = {side->now.reached, promise->start,
                           number_like(promise->start.offset, 1)};
    byte.place.offset = plus(byte.place.offset, offsets[n]);
    irv_term lacking = read ? irv_enc_overlap(byte, *read) : byte.reached;
    for (size_t i = promise->first_access; i < side->accesses.count && may_hold(lacking); i++) {
      const irv_sym_access write = side->accesses.items[i];
      irv_enc_tick(side);
      if (write.access & IRV_ACCESS_WRITE && !write.is_special)
        lacking = but_not(lacking, both(irv_enc_is_based_on(write.place.provenance, promise->bit),
                                        irv_enc_overlap(byte, write)));
    }
    any = either(any, lacking);
  }
  return any;
}

void irv_enc_check_early_read(irv_side *side, const irv_promise *promise, irv_sym_access read) {
  const irv_term based = side->lost_provenance & promise->bit
                             ? side->yes
                             : irv_enc_is_based_on(read.place.provenance, promise->bit);
  if (may_hold(based)) irv_enc_undefined_if(side, both(based, is_unwritten(side, promise, &read)));
}

void irv_enc_check_early_call(irv_side *side, const irv_promise *promise,
                              const irv_sym_call *call) {
  irv_term reads = side->lost_provenance & promise->bit ? call->reads[IRV_MEMORY_OTHER] : side->no;
  for (const irv_sym_argument *a = call->arguments; a < call->arguments + call->num_arguments; a++)
    if (a->object)
      reads =
          either(reads, both(a->reads, irv_enc_is_based_on(a->value.at->provenance, promise->bit)));
  if (may_hold(reads)) irv_enc_undefined_if(side, both(reads, is_unwritten(side, promise, NULL)));
}

void irv_enc_check_initialized(irv_side *side, const irv_promise *promise) {
  irv_enc_undefined_if(side, is_unwritten(side, promise, NULL));
}
