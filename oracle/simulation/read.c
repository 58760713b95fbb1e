// Reading from the chain of memory. A read passes the links that alias analysis rules out. Where it
// meets one that may or may not have written there, the bytes are variables, named after that link.
#include "oracle/simulation/memory.h"

enum { MAX_STEPS = 600, MAX_SPLITS = 3, MAX_REMEMBERED = 4, COFACTOR_DEPTH = 3 };

typedef struct reader {
  sim_prover *p;
  const sim_stores *hidden; // links that this side does not have
  uint32_t first_hidden;    // the oldest of them that may be where the read is, or 0
  size_t steps;
  irv_map merges;
  bool is_one_value;        // the cells are right only for such a read
  uint32_t first_reordered; // the serial from which on a vector loop may read ahead of stores, or 0
} reader;

static sim_cell *unknown_cells(sim_prover *p, size_t count) {
  sim_cell *cells = SIM_NEW(p, sim_cell, count);
  for (size_t i = 0; i < count; i++) {
    sim_scalar *byte = irv_sim_unknown(p, irv_sim_poison_byte(p)->sym.type, NULL, true);
    byte->sym.object = irv_bv_zext(irv_bv_var(p->graph, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
    byte->provenance = irv_sim_any_provenance(p);
    cells[i].scalar = byte;
  }
  return cells;
}

static const sim_cell *named_cells(sim_prover *p, const sim_link *link, const sim_location *at,
                                   bool may_be_undef) {
  sim_cell *cells = SIM_NEW(p, sim_cell, sim_size(at));
  for (uint64_t i = 0; i < sim_size(at); i++) {
    const irv_term name[] = {sim_number(p, link->serial), at->object, plus(at->address, i)};
    const irv_term bits = irv_sim_named(p, SIM_NAME_BYTE, 8, name, 3);
    sim_scalar *byte = irv_map_get(&p->assembled, bits);
    if (!byte) {
      const irv_sym sym = {
          irv_sim_poison_byte(p)->sym.type, bits, irv_bv_var(p->graph, 1),
          irv_bv_zext(irv_bv_var(p->graph, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS)};
      byte = irv_sim_scalar(p, sym, link->provenance);
      if (may_be_undef) irv_sim_make_undef_source(p, byte, bits);
      irv_map_put(&p->assembled, bits, byte);
      const bool is_lowest = i == (p->problem->layout->big_endian ? sim_size(at) - 1 : 0);
      for (size_t k = 0; !is_lowest && k < SIM_SAMPLES; k += 2) // those with small numbers
        irv_term_map_put(&p->samples[k], bits, number_like(bits, 0));
    }
    cells[i].scalar = byte;
  }
  return cells;
}

static const sim_cell *constant_cells(sim_prover *p, const sim_location *at) {
  const irv_sym_global *entry = irv_enc_global_at(sim_encoder(p, SIM_SOURCE), at->object);
  const irv_global *global = entry ? entry->of[!entry->of[0]] : NULL;
  if (!global || !global->props.is_constant) return NULL;
  irv_side *side = sim_encoder(p, entry->of[0] ? SIM_SOURCE : SIM_TARGET);
  // A table that both sides have is spelt out only where the offset is known.
  bool is_known =
      irv_term_is_const(irv_bv_sub(at->address, entry->address)) || !entry->of[0] || !entry->of[1];
  sim_cell *cells = SIM_NEW(p, sim_cell, sim_size(at));
  for (uint64_t i = 0; is_known && i < sim_size(at); i++) {
    irv_sym_byte byte;
    is_known =
        irv_enc_constant_byte(side, (irv_place){at->object, at->address, .align = 1}, i, &byte);
    if (is_known && irv_enc_is_live(side, byte.bits)) {
      is_known = byte.bits->op == IRV_TERM_VAR || byte.bits->op == IRV_TERM_EXTRACT;
    } else if (is_known) {
      irv_sym sym = {irv_sim_poison_byte(p)->sym.type, byte.bits, byte.poison};
      if (byte.object != irv_enc_object(side, IRV_OBJECT_WILD)) sym.object = byte.object;
      cells[i].scalar = irv_sim_scalar(p, sym, p->entry_memory->provenance);
      is_known = irv_term_is_zero(byte.poison_bits);
    }
  }
  side->choices.count = 0;
  p->problem->has_undef = false;
  const irv_value *initial = irv_global_is_declaration(global) ? NULL : irv_global_target(global);
  const bool is_plain =
      initial && (initial->kind == IRV_VALUE_DATA || initial->kind == IRV_VALUE_NULL);
  return is_known ? cells : named_cells(p, p->entry_memory, at, !is_plain);
}

// Returns the condition of a choice near the top of an address, or NULL.
static irv_term find_choice(irv_term t, unsigned depth) {
  if (t->op == IRV_TERM_ITE) return t->args[0];
  irv_term condition = NULL;
  for (uint32_t i = 0; depth && !condition && t->op != IRV_TERM_APPLY && i < t->count; i++)
    condition = find_choice(t->args[i], depth - 1);
  return condition;
}

static irv_term cofactor(irv_term t, irv_term condition, bool truth, unsigned depth) {
  if (condition->op == IRV_TERM_NOT) return cofactor(t, condition->args[0], !truth, depth);
  if (t == condition) return irv_bv_bool(t->graph, truth);
  if (t->op == IRV_TERM_ITE && t->args[0] == condition) return t->args[truth ? 1 : 2];
  if (!depth || !t->count) return t;
  irv_term_list operands = {0};
  bool changed = false;
  for (uint32_t i = 0; i < t->count; i++) {
    IRV_PUSH(operands, cofactor(t->args[i], condition, truth, depth - 1));
    changed |= IRV_LAST(operands) != t->args[i];
  }
  if (changed) t = irv_term_rebuild(t, operands.items);
  IRV_VEC_FREE(operands);
  return t;
}

irv_term irv_sim_choice_in(irv_term term) { return find_choice(term, COFACTOR_DEPTH); }

irv_term irv_sim_cofactor(irv_term term, irv_term condition, bool truth) {
  return cofactor(term, condition, truth, COFACTOR_DEPTH + 1);
}

static sim_location given(const sim_location *at, irv_term condition, bool truth) {
  sim_location known = *at;
  known.address = irv_sim_cofactor(at->address, condition, truth);
  known.object = irv_sim_cofactor(at->object, condition, truth);
  return known;
}

static const sim_cell *read_chain(reader *r, const sim_link *link, const sim_path *path,
                                  const sim_location *at, unsigned splits);

static const sim_cell *read_merge(reader *r, const sim_link *link, const sim_location *at,
                                  unsigned splits) {
  const irv_term key = irv_sim_key(r->p, link->serial,
                                   (uint64_t)at->address->id << 32 | at->object->id, sim_size(at));
  const sim_cell *cells = irv_map_get(&r->merges, key);
  if (cells) return cells;
  const sim_location a = given(at, link->condition, true), b = given(at, link->condition, false);
  cells = read_chain(r, link->before, link->paths[0], &a, splits);
  cells = irv_sim_pick_cells(r->p, link->condition, cells,
                             read_chain(r, link->other, link->paths[1], &b, splits), sim_size(at));
  irv_map_put(&r->merges, key, (void *)cells);
  return cells;
}

// For a link past which the read cannot see. An address that is one of two is read at each.
static const sim_cell *read_unknown(reader *r, const sim_link *link, const sim_path *path,
                                    const sim_location *at, unsigned splits) {
  sim_prover *p = r->p;
  const irv_term condition = splits ? irv_sim_choice_in(at->address) : NULL;
  if (condition) {
    const sim_location a = given(at, condition, true), b = given(at, condition, false);
    const sim_cell *cells = read_chain(r, link, path, &a, splits - 1);
    return irv_sim_pick_cells(p, condition, cells, read_chain(r, link, path, &b, splits - 1),
                              sim_size(at));
  }
  if (r->first_hidden && r->first_hidden <= link->serial) return unknown_cells(p, sim_size(at));
  return named_cells(p, link, at, irv_sim_may_hold_undef(p, link, at));
}

// Copies into `cells` what a write put at a location, and stores which of them those are. Returns
// false if that is not plain.
static bool overlay(reader *r, const sim_link *write, const sim_path *path, const sim_location *at,
                    sim_cell *cells, uint64_t *range) {
  int64_t start = 0;
  const int64_t size = (int64_t)sim_size(&write->at);
  if (size <= 0 || !irv_sim_distance(at, &write->at, &start) || start <= -size ||
      start >= (int64_t)sim_size(at) || (write->kind == SIM_LINK_COPY && !write->before))
    return false;
  range[0] = (uint64_t)IRV_MAX(start, 0);
  range[1] = IRV_MIN((uint64_t)start + (uint64_t)size, sim_size(at));
  const uint64_t skipped = range[0] - (uint64_t)start, count = range[1] - range[0];
  const sim_cell *written = write->kind == SIM_LINK_STORE ? write->cells + skipped : write->cells;
  if (write->kind == SIM_LINK_COPY) {
    // A copy that both sides have made found the same on both.
    const sim_location from = irv_sim_part(&write->from, skipped, count);
    reader of_source = {r->p, .steps = r->steps};
    written = read_chain(&of_source, write->before, path, &from, 0);
    irv_map_free(&of_source.merges);
  }
  for (uint64_t i = 0; i < count; i++)
    cells[range[0] + i] = written[write->kind == SIM_LINK_FILL ? 0 : i];
  return true;
}

static const sim_cell *read_write(reader *r, const sim_link *link, const sim_path *path,
                                  const sim_location *at, unsigned splits) {
  sim_cell *cells = SIM_NEW(r->p, sim_cell, sim_size(at));
  uint64_t range[2];
  r->is_one_value |= link->is_one_value;
  if (link->is_one_value &&
      (!at->is_one_value || at->address != link->at.address || at->length != link->at.length))
    return read_unknown(r, link, path, at, splits);
  if (!overlay(r, link, path, at, cells, range)) return read_unknown(r, link, path, at, splits);
  const uint64_t rest[2][2] = {{0, range[0]}, {range[1], sim_size(at) - range[1]}};
  for (size_t i = 0; i < 2; i++) {
    if (!rest[i][1]) continue;
    const sim_location part = irv_sim_part(at, rest[i][0], rest[i][1]);
    memcpy(cells + rest[i][0], read_chain(r, link->before, path, &part, splits),
           rest[i][1] * sizeof *cells);
  }
  return cells;
}

// Says whether a run-time check on the path has shown that a store is not at a location.
static bool is_checked_apart(const reader *r, const sim_path *path, const sim_link *store,
                             const sim_location *at) {
  int64_t fixed = 0;
  if (!r->first_reordered || store->serial < r->first_reordered || store->kind != SIM_LINK_STORE ||
      irv_sim_distance(at, &store->at, &fixed))
    return false;
  const irv_term distance = irv_bv_sub(store->at.address, at->address);
  return irv_sim_prove(
      r->p, path,
      both(irv_bv_ule(at->length, distance), irv_bv_ule(store->at.length, irv_bv_neg(distance))),
      SIM_BRIEFLY);
}

static const sim_cell *read_chain(reader *r, const sim_link *link, const sim_path *path,
                                  const sim_location *at, unsigned splits) {
  sim_prover *p = r->p;
  const sim_contents *known[MAX_REMEMBERED];
  size_t count = 0;
  for (const sim_path *fact = NULL;
       count < MAX_REMEMBERED && (fact = irv_sim_find(p, path, SIM_CONTENTS, at->address, fact));) {
    const sim_contents *contents = fact->data;
    if (contents->object == at->object && contents->size >= sim_size(at) &&
        (!r->first_hidden || r->first_hidden > contents->link->serial))
      known[count++] = contents;
  }
  const sim_cell *constant = constant_cells(p, at);
  if (constant) return constant;
  for (;; link = link->before) {
    for (size_t i = 0; i < count; i++)
      if (known[i]->link == link) return known[i]->cells;
    if (irv_sim_is_waiting(r->hidden, link)) continue;
    if (link->kind == SIM_LINK_ENTRY || !r->steps)
      return read_unknown(r, link, path, at, r->steps ? splits : 0);
    r->steps--;
    if (link->kind == SIM_LINK_MERGE) return read_merge(r, link, at, splits);
    if (link->kind != SIM_LINK_CLOBBER) {
      if (!irv_sim_are_disjoint(p, &link->at, at) && !is_checked_apart(r, path, link, at))
        return read_write(r, link, path, at, splits);
    } else if (irv_sim_may_touch(p, at, link->written, link->num_written)) {
      return read_unknown(r, link, path, at, splits);
    }
  }
}

static const sim_cell *read_target(reader *r, sim_state *state, const sim_stores *pending,
                                   const sim_location *at) {
  sim_prover *p = r->p;
  while (pending && irv_sim_are_disjoint(p, &pending->store->at, at)) pending = pending->next;
  if (!pending) return read_chain(r, state->memory, state->path, at, MAX_SPLITS);
  sim_cell *cells = SIM_NEW(p, sim_cell, sim_size(at)), *top = SIM_NEW(p, sim_cell, sim_size(at));
  uint64_t range[2];
  if (!overlay(r, pending->store, state->path, at, top, range))
    return unknown_cells(p, sim_size(at));
  if (range[1] - range[0] == sim_size(at)) return top;
  memcpy(cells, read_target(r, state, pending->next, at), sim_size(at) * sizeof *cells);
  memcpy(cells + range[0], top + range[0], (range[1] - range[0]) * sizeof *cells);
  return cells;
}

const sim_cell *irv_sim_read(sim_prover *p, sim_state *state, sim_which which,
                             const sim_location *at) {
  reader r = {p, which == SIM_TARGET ? state->unmatched : NULL, .steps = MAX_STEPS};
  if (state->cut && state->cut->is_vector) r.first_reordered = state->cut->serial;
  const sim_stores *pending = which == SIM_TARGET ? state->pending : NULL;
  for (const sim_stores *each = r.hidden; each; each = each->next)
    if (!irv_sim_are_disjoint(p, &each->store->at, at)) r.first_hidden = each->store->serial;
  while (pending && irv_sim_are_disjoint(p, &pending->store->at, at)) pending = pending->next;
  const sim_cell *cells = read_target(&r, state, pending, at);
  irv_map_free(&r.merges);
  if (!r.first_hidden && !pending && !r.is_one_value)
    state->path =
        irv_sim_note(p, state->path, SIM_CONTENTS, at->address,
                     SIM_COPY(p, (sim_contents){state->memory, at->object, sim_size(at), cells}));
  return cells;
}
