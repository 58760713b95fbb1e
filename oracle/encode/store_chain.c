// Reading bytes, liveness and digests out of a store chain. The walks recurse to the depth of the
// chain, which is limited.
#include "ir/support/hash.h"
#include "oracle/encode/problem.h"

enum { MAX_DEPTH = 2500, MAX_READS = 400000 };

const irv_store_chain *irv_enc_after(irv_side *side, const irv_store_chain *before,
                                     irv_store_chain change) {
  if (!change.condition) change.condition = side->yes;
  change.before = before;
  change.depth = IRV_MAX(before->depth, change.other ? change.other->depth : 0) + 1;
  if (change.depth > MAX_DEPTH) irv_enc_too_large(side, "writes to memory");
  if (change.depth > MAX_DEPTH || !may_hold(change.condition)) return before;
  return irv_pool_copy(&side->problem->pool, &change, sizeof change);
}

void irv_enc_record(irv_side *side, irv_store_chain change) {
  side->now.store_chain = irv_enc_after(side, side->now.store_chain, change);
}

irv_sym_byte irv_enc_number_byte(irv_side *side, irv_term bits, irv_term poison) {
  return (irv_sym_byte){bits, poison, number_like(bits, 0), irv_enc_object(side, IRV_OBJECT_NUMBER),
                        irv_bv_uint(side->graph, IRV_PROVENANCE_BITS, 0)};
}

irv_sym_byte irv_enc_undef_byte(irv_side *side) {
  irv_sym_byte byte =
      irv_enc_number_byte(side, irv_enc_undef(side, irv_bv_uint(side->graph, 8, 0)), side->no);
  byte.object = irv_enc_object(side, IRV_OBJECT_NONE);
  return byte;
}

static irv_sym_byte poison_byte(irv_side *side) {
  return irv_enc_number_byte(side, irv_bv_uint(side->graph, 8, 0), side->yes);
}

irv_sym_byte irv_enc_pick_byte(irv_term condition, irv_sym_byte then, irv_sym_byte otherwise) {
  const irv_term poison = irv_bv_ite(condition, then.poison, otherwise.poison);
  if (irv_term_is_true(then.poison))
    then = otherwise;
  else if (irv_term_is_true(otherwise.poison))
    otherwise = then;
  return (irv_sym_byte){irv_bv_ite(condition, then.bits, otherwise.bits), poison,
                        irv_bv_ite(condition, then.poison_bits, otherwise.poison_bits),
                        irv_bv_ite(condition, then.object, otherwise.object),
                        irv_bv_ite(condition, then.provenance, otherwise.provenance)};
}

// A read of one byte at one link of a store chain, and its result. Without an offset, it asks
// whether the object is alive.
typedef struct cached {
  const irv_store_chain *store_chain;
  irv_term object;
  irv_term offset;
  uint64_t index;
  uint64_t align;
  irv_sym_byte byte;
} cached;

enum { KEY_SIZE = offsetof(cached, byte) };

static bool same_question(const void *item, const void *key) {
  return !memcmp(item, key, KEY_SIZE);
}

static const cached *look_up(const irv_side *side, const cached *key) {
  return irv_table_find(&side->reads, irv_hash_bytes(key, KEY_SIZE), same_question, key);
}

static void remember(irv_side *side, const cached *entry) {
  irv_enc_tick(side);
  if (side->reads.count > MAX_READS) irv_enc_too_large(side, "reads of memory");
  irv_table_add(&side->reads, irv_hash_bytes(entry, KEY_SIZE),
                irv_pool_copy(&side->problem->pool, entry, sizeof *entry));
}

irv_sym_byte irv_enc_entry_byte(irv_side *side, irv_term object, irv_term address) {
  const irv_term at[] = {irv_bv_extract(object, 0, IRV_OUTER_OBJECT_BITS), address};
  irv_sym_byte byte =
      irv_enc_number_byte(side, irv_enc_unknown(side, IRV_UNKNOWN_BYTE, 0, 8, at, 2),
                          irv_enc_unknown(side, IRV_UNKNOWN_BYTE_POISON, 0, 1, at, 2));
  byte.object =
      irv_bv_zext(irv_enc_unknown(side, IRV_UNKNOWN_BYTE_OBJECT, 0, IRV_OUTER_OBJECT_BITS, at, 2),
                  IRV_OBJECT_BITS);
  return byte;
}

irv_term irv_enc_fixed_bits_of(irv_side *side, irv_term is_undef) {
  return irv_enc_unknown(side, IRV_UNKNOWN_BYTE_FIXED, 0, 8, is_undef->args, is_undef->count);
}

irv_sym_byte irv_enc_perhaps_undef(irv_side *side, irv_sym_byte byte, irv_term is_undef) {
  if (!side->problem->options.undef_inputs) return byte;
  if (!side->problem->comparing) IRV_PUSH(side->problem->other_undefs, is_undef);
  byte.bits = irv_bv_ite(
      is_undef, irv_enc_partly_undef(side, byte.bits, irv_enc_fixed_bits_of(side, is_undef)),
      byte.bits);
  return byte;
}

irv_term irv_enc_entry_is_undef(irv_side *side, irv_term object, irv_term address) {
  const irv_term at[] = {irv_bv_extract(object, 0, IRV_OUTER_OBJECT_BITS), address};
  return irv_enc_unknown(side, IRV_UNKNOWN_BYTE_UNDEF, 0, 1, at, 2);
}

static irv_sym_byte read_entry(irv_side *side, irv_place place, uint64_t index) {
  const irv_term is_outer = irv_enc_is_outer(place.object);
  if (!may_hold(is_outer)) return poison_byte(side);
  side->problem->reads_entry = true;
  const irv_term address = plus(place.offset, index);
  const irv_sym_byte byte =
      irv_enc_perhaps_undef(side, irv_enc_entry_byte(side, place.object, address),
                            irv_enc_entry_is_undef(side, place.object, address));
  return irv_enc_pick_byte(is_outer, byte, poison_byte(side));
}

// Both addresses are aligned, so only some of the stored bytes can be the one that is read.
static irv_term read_store(irv_side *side, const irv_store_chain *store, irv_place place,
                           uint64_t index, irv_sym_byte *byte) {
  const irv_term distance = irv_bv_sub(place.offset, store->place.offset);
  if (irv_term_is_const(distance)) {
    const uint64_t at = irv_term_uint(plus(distance, index));
    if (at < store->count) *byte = store->bytes[at];
    return at < store->count ? side->yes : side->no;
  }
  const uint64_t step = IRV_MIN(place.align, store->place.align);
  irv_term hit = side->no;
  for (uint64_t at = index % step; at < store->count; at += step) {
    const irv_term is_it = irv_bv_eq(place.offset, plus(store->place.offset, at - index));
    *byte = may_hold(hit) ? irv_enc_pick_byte(is_it, store->bytes[at], *byte) : store->bytes[at];
    hit = either(hit, is_it);
  }
  return hit;
}

static irv_term read_call(irv_side *side, const irv_sym_call *call, irv_place place, uint64_t index,
                          irv_sym_byte *byte) {
  irv_term hit = irv_enc_call_touches(side, call, place.object, IRV_ACCESS_WRITE);
  if (!may_hold(hit)) return hit;
  const irv_term offset = plus(place.offset, index);
  const irv_term at[] = {call->outcome, irv_enc_public_object(side, place.object), offset};
  hit = both(hit, irv_enc_unknown(side, IRV_UNKNOWN_WRITTEN, 0, 1, at, IRV_COUNT_OF(at)));
  *byte = irv_enc_call_byte(side, call, place.object, offset);
  IRV_PUSH(side->clobbers, (irv_sym_clobber){call, hit, place.object, offset, *byte});
  return hit;
}

// Returns when the last change of `store_chain` decides the byte, and stores what it is then.
static irv_term read_change(irv_side *side, const irv_store_chain *store_chain, irv_place place,
                            uint64_t index, irv_sym_byte *byte) {
  if (store_chain->kind == IRV_STORE_CHAIN_CALL)
    return read_call(side, store_chain->call, place, index, byte);
  if (store_chain->kind == IRV_STORE_CHAIN_JOIN) {
    *byte = irv_enc_read(side, store_chain->other, place, index);
    return store_chain->condition;
  }
  irv_term hit = both(store_chain->condition, irv_bv_eq(place.object, store_chain->place.object));
  if (!may_hold(hit)) return hit;
  if (store_chain->kind == IRV_STORE_CHAIN_STORE)
    return both(hit, read_store(side, store_chain, place, index, byte));
  if (store_chain->kind == IRV_STORE_CHAIN_DEATH) {
    *byte = poison_byte(side);
    return both(hit, irv_enc_is_on_stack(side, store_chain->place.object));
  }
  if (store_chain->kind == IRV_STORE_CHAIN_BIRTH) {
    const irv_term zero = irv_bv_uint(side->graph, 8, 0);
    const bool zeroed = irv_enc_local_at(side, store_chain->place.object)->zeroed;
    *byte = zeroed ? irv_enc_number_byte(side, zero, side->no) : irv_enc_undef_byte(side);
    return hit;
  }
  const irv_term distance = irv_bv_sub(place.offset, store_chain->place.offset);
  hit = both(hit, irv_bv_ult(plus(distance, index), store_chain->size));
  if (store_chain->kind == IRV_STORE_CHAIN_FILL) {
    *byte = store_chain->bytes[0];
    byte->bits = irv_enc_renew_term(side, byte->bits, false);
  } else if (may_hold(hit)) {
    const irv_place from = {store_chain->from.object,
                            irv_bv_add(store_chain->from.offset, distance), .align = 1};
    *byte = irv_enc_read(side, store_chain->before, from, index);
  }
  return hit;
}

irv_sym_byte irv_enc_read(irv_side *side, const irv_store_chain *store_chain, irv_place place,
                          uint64_t index) {
  cached entry = {store_chain, place.object, place.offset, index, place.align, poison_byte(side)};
  if (side->problem->refusal || irv_enc_constant_byte(side, place, index, &entry.byte))
    return entry.byte;
  for (;; entry.store_chain = store_chain = store_chain->before) {
    const cached *known = look_up(side, &entry);
    if (known) return known->byte;
    if (store_chain->kind == IRV_STORE_CHAIN_ENTRY) {
      entry.byte = read_entry(side, place, index);
      break;
    }
    const irv_term hit = read_change(side, store_chain, place, index, &entry.byte);
    if (!may_hold(hit)) continue;
    if (!irv_term_is_true(hit))
      entry.byte =
          irv_enc_pick_byte(hit, entry.byte, irv_enc_read(side, store_chain->before, place, index));
    break;
  }
  remember(side, &entry);
  return entry.byte;
}

// Returns when the last change of `store_chain` decides whether the object is alive, and stores
// that.
static irv_term liveness_change(irv_side *side, const irv_store_chain *store_chain, irv_term object,
                                irv_term *alive) {
  *alive = store_chain->kind == IRV_STORE_CHAIN_BIRTH ? side->yes : side->no;
  switch (store_chain->kind) {
  case IRV_STORE_CHAIN_ENTRY: *alive = irv_enc_starts_alive(side, object); return side->yes;
  case IRV_STORE_CHAIN_JOIN:
    *alive = irv_enc_is_alive(side, store_chain->other, object);
    return store_chain->condition;
  case IRV_STORE_CHAIN_CALL: {
    const irv_term freed = irv_enc_call_frees(side, store_chain->call, object);
    if (may_hold(freed))
      IRV_PUSH(side->clobbers, (irv_sym_clobber){store_chain->call, freed, object});
    return freed;
  }
  case IRV_STORE_CHAIN_BIRTH:
  case IRV_STORE_CHAIN_DEATH:
    return both(store_chain->condition, irv_bv_eq(object, store_chain->place.object));
  default: return side->no;
  }
}

irv_term irv_enc_is_alive(irv_side *side, const irv_store_chain *store_chain, irv_term object) {
  if (irv_enc_global_at(side, object)) return side->yes;
  cached entry = {store_chain, object};
  irv_term hit = side->no, alive = NULL;
  for (;; entry.store_chain = store_chain = store_chain->before) {
    const cached *known = look_up(side, &entry);
    if (known) return known->byte.bits;
    hit = liveness_change(side, store_chain, object, &alive);
    if (may_hold(hit)) break;
  }
  if (!irv_term_is_true(hit))
    alive = irv_bv_ite(hit, alive, irv_enc_is_alive(side, store_chain->before, object));
  entry.byte.bits = alive;
  remember(side, &entry);
  return alive;
}

typedef struct digester {
  irv_side *side;
  const irv_sym_call *call;
  irv_map digests;
} digester;

static irv_term mix(irv_side *side, irv_store_chain_kind kind, const irv_term *parts,
                    size_t count) {
  return irv_enc_unknown(side, IRV_UNKNOWN_DIGEST, kind, IRV_OUTCOME_BITS, parts, count);
}

static irv_term digest_change(irv_side *side, const irv_store_chain *store_chain, irv_term digest) {
  const irv_term object = irv_enc_public_object(side, store_chain->place.object);
  if (store_chain->kind == IRV_STORE_CHAIN_COPY) return irv_bv_var(side->graph, IRV_OUTCOME_BITS);
  if (store_chain->kind == IRV_STORE_CHAIN_BIRTH || store_chain->kind == IRV_STORE_CHAIN_DEATH) {
    const irv_local *local = irv_enc_local_at(side, store_chain->place.object);
    const irv_term parts[] = {digest, object, irv_bv_bool(side->graph, local && local->zeroed)};
    return mix(side, store_chain->kind, parts, IRV_COUNT_OF(parts));
  }
  for (uint32_t i = 0; i < store_chain->count; i++) {
    const irv_sym_byte byte = store_chain->bytes[i];
    const irv_term parts[] = {digest,
                              object,
                              plus(store_chain->place.offset, i),
                              store_chain->size ? store_chain->size : side->no,
                              byte.bits,
                              byte.poison,
                              byte.poison_bits,
                              irv_enc_public_object(side, byte.object)};
    digest = mix(side, store_chain->kind, parts, IRV_COUNT_OF(parts));
  }
  return digest;
}

static irv_term digest_of(digester *d, const irv_store_chain *store_chain) {
  irv_side *side = d->side;
  if (store_chain->kind == IRV_STORE_CHAIN_ENTRY)
    return irv_bv_uint(side->graph, IRV_OUTCOME_BITS, 0);
  const irv_term known = irv_map_get(&d->digests, store_chain);
  if (known) return known;
  const irv_term before = digest_of(d, store_chain->before);
  irv_term after = before, matters = store_chain->condition;
  if (store_chain->kind == IRV_STORE_CHAIN_JOIN) {
    after = digest_of(d, store_chain->other);
  } else if (store_chain->kind == IRV_STORE_CHAIN_CALL) {
    after = mix(side, store_chain->kind, (irv_term[]){before, store_chain->call->outcome}, 2);
  } else {
    const bool is_life =
        store_chain->kind == IRV_STORE_CHAIN_BIRTH || store_chain->kind == IRV_STORE_CHAIN_DEATH;
    matters =
        both(matters, irv_enc_call_touches(side, d->call, store_chain->place.object,
                                           is_life ? IRV_ACCESS_READ_WRITE : IRV_ACCESS_READ));
    if (may_hold(matters)) after = digest_change(side, store_chain, before);
  }
  after = irv_bv_ite(matters, after, before);
  irv_map_put(&d->digests, store_chain, (void *)after);
  return after;
}

irv_term irv_enc_digest(irv_side *side, const irv_sym_call *call) {
  digester d = {side, call};
  const irv_term digest = digest_of(&d, call->store_chain);
  irv_map_free(&d.digests);
  return irv_enc_renew_term(side, digest, true);
}
