#include "oracle/simulation/cover.h"

#include "ir/core/attachment.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/compute.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/memory.h"
#include "oracle/simulation/promises.h"

enum { MAX_SCANNED = 96, MAX_SOLVED = 3 };

static irv_term in_bounds(sim_prover *p, const sim_location *at) {
  return irv_enc_in_bounds(sim_encoder(p, SIM_SOURCE), at->object, at->address, at->length);
}

irv_term irv_sim_access_in_bounds(sim_prover *p, const sim_access *access) {
  irv_term holds = irv_map_get(&p->merged_facts, access);
  if (holds) return holds;
  const irv_term is_free =
      either(irv_bv_is_zero(access->at.length), is_number(access->at.object, IRV_OBJECT_WILD));
  holds = either(is_free, in_bounds(p, &access->at));
  irv_map_put(&p->merged_facts, access, (void *)holds);
  return holds;
}

bool irv_sim_has_same_access(sim_prover *p, const sim_path *path, const sim_access *access) {
  const sim_path *fact = irv_sim_find(p, path, SIM_ACCESS, access->at.address, NULL);
  const sim_access *other = fact ? fact->data : NULL;
  return other && other->how == access->how && other->align >= access->align &&
         other->poison == access->poison &&
         !memcmp(&other->epochs, &access->epochs, sizeof other->epochs) &&
         other->at.length == access->at.length && irv_sim_subsumes(&access->at, &other->at) &&
         irv_sim_has_no_new_metadata(p, other->inst, access->inst);
}

sim_location irv_sim_as_accessed(const sim_prover *p, const sim_path *path, sim_location at) {
  for (const sim_path *fact = NULL; (fact = irv_sim_find(p, path, SIM_ACCESS, at.address, fact));) {
    const sim_access *access = fact->data;
    if (access->how && access->at.object == at.object && access->at.length == at.length)
      return access->at;
  }
  return (sim_location){at.address, at.object, at.length, at.provenance};
}

static sim_location location_of(sim_prover *p, const sim_path *path, const sim_request *request) {
  const sim_scalar *pointer = irv_sim_settled(p, path, request->pointer);
  return (sim_location){pointer->sym.bits, pointer->sym.object, request->length,
                        pointer->provenance};
}

// Returns that a noalias argument rules out a read. It does not if the source makes the same
// access.
static irv_term is_ruled_out(sim_prover *p, const sim_location *at) {
  return irv_sim_named(p, SIM_NAME_RULED_OUT, 1, (irv_term[]){at->address, at->object, at->length},
                       3);
}

bool irv_sim_record_access(sim_prover *p, sim_state *state, sim_request request,
                           sim_pieces *pieces) {
  const irv_term happens = is_nonzero(request.length);
  if (irv_term_is_true(happens)
          ? !irv_sim_insist_defined(p, state, SIM_SOURCE, request.pointer)
          : !irv_sim_insist(p, state, SIM_SOURCE,
                            irv_bv_not(both(happens, request.pointer->sym.poison))))
    return false;
  sim_access *access =
      SIM_COPY(p, (sim_access){location_of(p, state->path, &request), request.how, request.align,
                               state->sides[SIM_SOURCE].inst, sim_next_serial(p), state->epochs,
                               request.pointer->sym.poison});
  if (request.how) {
    access->at.active = irv_pool_copy(&p->pool, &state->active, sizeof state->active);
    access->at.tags = irv_sim_tags(p, state, SIM_SOURCE);
  }
  irv_term holds = is_multiple(access->at.address, request.align);
  if (!p->problem->null_may_be_valid) holds = both(holds, is_nonzero(access->at.address));
  if (request.how && p->lessons.speculates) holds = but_not(holds, is_ruled_out(p, &access->at));
  if (irv_term_is_zero(access->at.object)) holds = p->no;
  if (!irv_sim_insist(p, state, SIM_SOURCE, irv_bv_implies(happens, holds))) return false;
  state->path = irv_sim_note(p, state->path, SIM_ACCESS, access->at.address, access);
  IRV_PUSH(*pieces, (sim_piece){0, access->at});
  return true;
}

// The search for what covers the start of the rest of an access.
typedef struct search {
  sim_prover *p;
  sim_request request; // of that rest
  sim_lookahead look;
  const sim_access *found;
  int64_t offset; // of the rest in that
} search;

static bool is_permanent(const sim_prover *p, irv_term object) {
  const irv_sym_global *entry = irv_enc_global_at(sim_encoder(p, SIM_SOURCE), object);
  const irv_global *global = entry ? entry->of[!entry->of[SIM_SOURCE]] : NULL;
  // A function has an address, but no bytes to read.
  return (entry && (!global || global->value.kind == IRV_VALUE_VARIABLE)) ||
         irv_map_find(&p->kept_objects, object);
}

static bool waits_for_target(const sim_state *state, const sim_access *access) {
  for (const sim_stores *each = state->unmatched; each; each = each->next)
    if (each->store->at.address == access->at.address) return true;
  return false;
}

// The target may write only what the source writes between the same two events, or what no event
// since could see.
static bool vouches(const search *s, const sim_access *access) {
  const sim_state *state = s->look.state;
  if (s->request.how == IRV_ACCESS_WRITE)
    return access->how == IRV_ACCESS_WRITE &&
           (access->epochs.events == state->epochs.events ||
            (waits_for_target(state, access) && (access->epochs.frees == state->epochs.frees ||
                                                 is_permanent(s->p, access->at.object))));
  return access->epochs.frees == state->epochs.frees || is_permanent(s->p, access->at.object);
}

static bool starts_in(const sim_location *at, const sim_access *access, int64_t *offset) {
  if (!irv_sim_distance(&access->at, at, offset)) return false;
  return sim_size(at) ? (uint64_t)*offset < sim_size(&access->at)
                      : !*offset && at->length == access->at.length;
}

static bool is_shown_to_start_at(const search *s, const sim_location *at, const sim_access *access,
                                 sim_effort effort) {
  sim_prover *p = s->p;
  const sim_location *other = &access->at;
  if (!sim_size(at) != !sim_size(other) || at->address->width != other->address->width ||
      (irv_term_is_const(irv_bv_sub(at->address, other->address)) && at->address != other->address))
    return false;
  irv_term same =
      both(irv_bv_eq(at->address, other->address), irv_bv_eq(at->object, other->object));
  if (!sim_size(at)) same = both(same, irv_bv_eq(at->length, other->length));
  return may_hold(same) && irv_sim_prove(p, s->look.state->path, same, effort);
}

// Looks among the source's accesses that are newer than `since`, for the oldest if those are ones
// that the target has yet to follow, and else for the newest.
static bool find_cover(search *s, uint32_t since, sim_effort effort, bool must_look_equal) {
  sim_prover *p = s->p;
  const sim_path *path = s->look.state->path;
  const sim_location at = location_of(p, path, &s->request);
  const sim_access *candidates[MAX_SCANNED + 1];
  size_t count = 0;
  const sim_path *exact = since ? NULL : irv_sim_find(p, path, SIM_ACCESS, at.address, NULL);
  if (exact && ((const sim_access *)exact->data)->how) candidates[count++] = exact->data;
  for (const sim_path *fact = path->access; fact && count < MAX_SCANNED;
       fact = fact->parent->access) {
    const sim_access *access = fact->data;
    if (access->serial <= since) break;
    candidates[count++] = access;
  }
  for (size_t i = 0, solved = 0; i < count && solved < MAX_SOLVED; i++) {
    const sim_access *access = candidates[since ? count - 1 - i : i];
    if ((since ? access->how != s->request.how : !access->how && s->request.how) ||
        !vouches(s, access))
      continue;
    bool covers = starts_in(&at, access, &s->offset);
    if (!covers && effort &&
        (must_look_equal ? irv_sim_look_equal(p, at.address, access->at.address)
                         : sim_set_meets(&at.provenance->may, &access->at.provenance->may))) {
      s->offset = 0;
      solved++;
      covers = is_shown_to_start_at(s, &at, access, effort);
    }
    if (covers) s->found = access;
    if (covers) return true;
  }
  return false;
}

// Says whether an access that nothing covers lies in an object that is known to be there.
static bool is_valid_anyway(search *s, sim_effort effort) {
  sim_prover *p = s->p;
  const sim_state *state = s->look.state;
  const sim_location at = location_of(p, state->path, &s->request);
  const sim_alloca *alloca = irv_sim_alloca_of(p, SIM_TARGET, at.object);
  if (irv_sim_settled(p, state->path, s->request.pointer)->undefs ||
      (s->request.how == IRV_ACCESS_WRITE &&
       (!alloca || sim_set_has(&state->escaped, alloca->root))))
    return false;
  const sim_access *kept = irv_map_get(&p->kept_objects, at.object);
  int64_t offset = 0;
  if (kept && irv_sim_lies_in(&at, &kept->at, &offset)) return true;
  bool is_there = is_permanent(p, at.object);
  size_t scanned = 0;
  for (const sim_path *fact = state->path->access; fact && scanned++ < MAX_SCANNED;
       fact = fact->parent->access) {
    const sim_access *access = fact->data;
    if (access->at.object != at.object || !sim_size(&access->at) ||
        access->epochs.frees != state->epochs.frees ||
        access->epochs.markers != state->epochs.markers)
      continue;
    if (irv_sim_lies_in(&at, &access->at, &offset)) return true;
    is_there = true;
  }
  return is_there && irv_sim_prove(p, state->path, in_bounds(p, &at), effort);
}

static bool has_tags(const sim_tags *tags) { return tags->tbaa || tags->scopes || tags->noalias; }

// Stores the cover, if there is one. Returns false if the access is not shown to be valid.
static bool search_for(search *s, const sim_tags *tags) {
  sim_prover *p = s->p;
  uint32_t since = IRV_MAX(s->look.state->last_covered, 1);
  if (!s->request.how && (find_cover(s, 0, SIM_PLAINLY, true) || is_valid_anyway(s, SIM_PLAINLY)))
    return true;
  for (bool is_first = true; s->request.how; is_first = false) {
    do {
      if (find_cover(s, since, SIM_PLAINLY, true) || find_cover(s, since, SIM_FULLY, true))
        return true;
      since = p->serial;
    } while (irv_sim_look_on(p, &s->look));
    if (p->obstacle || s->look.original->path == p->impossible) return false;
    if (is_first &&
        (find_cover(s, 0, SIM_PLAINLY, true) ||
         (!has_tags(tags) && s->request.how == IRV_ACCESS_READ && is_valid_anyway(s, SIM_PLAINLY))))
      return true;
    if (s->look.stop != SIM_AT_BRANCH || irv_sim_is_diamond(s->look.state) ||
        !irv_sim_look_past_branch(p, &s->look))
      break;
  }
  if (find_cover(s, 0, SIM_FULLY, true) ||
      (s->request.how &&
       find_cover(s, IRV_MAX(s->look.original->last_covered, 1), SIM_FULLY, false)))
    return true;
  const bool can_wait =
      s->look.stop == SIM_AT_BRANCH && s->look.original->lead < 3 && !s->look.has_crossed;
  return !(can_wait && has_tags(tags)) && is_valid_anyway(s, SIM_FULLY);
}

// Shows what a cover does not: that the pointer is not poison, is aligned, and has not outlived an
// alloca.
static bool check_pointer(search *s, const sim_location *at) {
  sim_prover *p = s->p;
  const sim_state *state = s->look.state;
  const irv_term happens = is_nonzero(s->request.length);
  irv_term holds = irv_bv_not(s->request.pointer->sym.poison);
  if (!s->found || s->found->align < s->request.align || (uint64_t)s->offset % s->request.align)
    holds = both(holds, is_multiple(at->address, s->request.align));
  const sim_alloca *alloca = irv_sim_alloca_of(p, SIM_TARGET, at->object);
  if (alloca) holds = both(holds, irv_sim_is_alive(state, SIM_TARGET, alloca));
  const bool is_stale = s->found && s->found->epochs.markers != state->epochs.markers;
  const sim_path *path = irv_sim_assume(p, state->path, happens);
  if (s->found) path = irv_sim_assume(p, path, irv_bv_not(s->found->poison));
  return irv_sim_prove(p, path, holds, SIM_FULLY) &&
         (alloca || irv_sim_partners_live(p, state, &at->provenance->may, is_stale));
}

static bool claim(search *s, const sim_location *at, sim_tags tags, uint64_t offset) {
  sim_prover *p = s->p;
  const irv_inst *inst = s->look.state->sides[SIM_TARGET].inst;
  const sim_access *found = s->found;
  sim_claim made = {tags,  *at,  s->request.how == IRV_ACCESS_WRITE,
                    found, inst, sim_set_meets(&at->provenance->may, &s->look.state->escaped)};
  if (!made.tags.tbaa)
    made.tags.tbaa = irv_sim_field_tag(irv_attachment_get(&inst->value, IRV_KIND_TBAA_STRUCT),
                                       offset, sim_size(at));
  const irv_md_node *fields =
      found ? irv_attachment_get(&found->inst->value, IRV_KIND_TBAA_STRUCT) : NULL;
  if (!made.at.tags.tbaa)
    made.at.tags.tbaa = irv_sim_field_tag(fields, (uint64_t)s->offset, sim_size(at));
  irv_sim_add_claim(p, made);
  if (!irv_sim_has_no_new_metadata(p, found && (uint64_t)s->offset == offset ? found->inst : NULL,
                                   inst))
    return irv_sim_fail(p, "metadata that the source's access does not have");
  // A read that the source's write covers may still break a promise only to write.
  return irv_sim_may_access(p, at, s->request.how, found && found->how == s->request.how);
}

bool irv_sim_cover(sim_prover *p, sim_state *state, sim_request request, sim_pieces *pieces) {
  const uint64_t size = irv_term_is_const(request.length) ? irv_term_uint(request.length) : 0;
  const sim_tags tags = request.how ? irv_sim_tags(p, state, SIM_TARGET) : (sim_tags){0};
  search s = {p, request, irv_sim_look(state)};
  for (uint64_t done = 0; done < IRV_MAX(size, 1);) {
    s.found = NULL;
    if (!search_for(&s, &tags))
      return irv_sim_wait_for_source(p, &s.look, "an access that the source does not make");
    sim_location at = location_of(p, s.look.state->path, &s.request);
    if (s.found)
      at = size ? irv_sim_part(&s.found->at, (uint64_t)s.offset,
                               IRV_MIN(size - done, sim_size(&s.found->at) - (uint64_t)s.offset))
                : s.found->at;
    if (!check_pointer(&s, &at)) {
      irv_sim_look_to_stop(p, &s.look);
      if (!check_pointer(&s, &at))
        return irv_sim_wait_for_source(p, &s.look,
                                       "a pointer that may be poison, misaligned or dead");
    }
    if (request.how && !claim(&s, &at, tags, done)) return false;
    IRV_PUSH(*pieces, (sim_piece){done, at});
    if (!s.found && request.how == IRV_ACCESS_READ && p->lessons.speculates) {
      if (!size || size > SIM_SMALL_MOVE)
        return irv_sim_fail(p, "a large copy that the source does not make");
      IRV_LAST(*pieces).is_ruled_out = is_ruled_out(p, &at);
      IRV_LAST(*pieces).at.active = &p->roots.arguments;
    }
    if (s.found && request.how) {
      state->covered_from = state->sides[SIM_SOURCE].inst;
      if (s.found->serial > state->last_covered && irv_sim_catch_up(p, &s.look) &&
          (uint64_t)s.offset + sim_size(&at) == sim_size(&s.found->at))
        state->last_covered = s.found->serial;
    }
    done += IRV_MAX(sim_size(&at), 1);
    if (done >= size) break;
    sim_scalar *rest = irv_pool_copy(
        &p->pool, irv_sim_settled(p, s.look.state->path, request.pointer), sizeof *rest);
    rest->sym = irv_enc_advance(rest->sym, done);
    s.request = (sim_request){rest, number_like(request.length, size - done), 1, request.how};
  }
  return state->path != p->impossible && !p->obstacle;
}

bool irv_sim_probe(sim_prover *p, sim_state *state, sim_which which, const sim_scalar *pointer,
                   uint64_t size) {
  if (pointer->sym.bits->width != p->problem->address_bits)
    return which == SIM_SOURCE || irv_sim_give_up(p, "a narrow pointer to memory");
  const sim_request request = {pointer, number_like(pointer->sym.bits, size), 1, IRV_ACCESS_NONE};
  sim_pieces pieces = {0};
  const bool goes_on =
      (which == SIM_SOURCE ? irv_sim_record_access : irv_sim_cover)(p, state, request, &pieces);
  IRV_VEC_FREE(pieces);
  return goes_on;
}
