#include "oracle/simulation/access.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "oracle/model/attributes.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/compute.h"
#include "oracle/simulation/cover.h"
#include "oracle/simulation/initializes.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/memory.h"

static bool is_marker(irv_intrinsic intrinsic) {
  return intrinsic == IRV_INTRINSIC_LIFETIME_START || intrinsic == IRV_INTRINSIC_LIFETIME_END;
}

bool irv_sim_is_plain_access(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_LOAD || inst->op.code == IRV_OP_STORE)
    return !inst->op.ordering && !(inst->op.flags & IRV_FLAG_VOLATILE);
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  return inst->op.code == IRV_OP_CALL && !inst->op.bundles &&
         (is_marker(intrinsic) ||
          (intrinsic >= IRV_INTRINSIC_MEMCPY && intrinsic <= IRV_INTRINSIC_MEMSET_INLINE &&
           irv_const_is_zero(irv_inst_operand(inst, 3))));
}

// Where one side's access goes: to cells of a promoted alloca, or to pieces of memory.
typedef struct place {
  sim_alloca *promoted;
  uint64_t offset;
  sim_pieces pieces;
} place;

// Metadata cannot part two accesses of a promoted alloca that overlap. Where it might, the source
// must vouch for it, which takes an alloca in memory.
static bool check_tags(sim_prover *p, sim_state *state, sim_alloca *alloca, sim_tagged_range made) {
  const irv_inst *inst = state->sides[SIM_TARGET].inst;
  if (!inst->attachments) return true;
  made.tags = irv_sim_tags(p, state, SIM_TARGET);
  bool is_new = true, conflicts = !irv_sim_has_no_new_metadata(p, NULL, inst);
  for (const sim_tagged_range *other = alloca->tagged; other; other = other->next) {
    conflicts |= other->offset < made.offset + made.size &&
                 made.offset < other->offset + other->size && (other->writes || made.writes) &&
                 irv_sim_tags_part(&other->tags, &made.tags, true);
    is_new &= other->offset != made.offset || other->size != made.size ||
              other->writes != made.writes || !irv_sim_same_tags(&other->tags, &made.tags);
  }
  made.next = alloca->tagged;
  if (is_new) alloca->tagged = irv_pool_copy(&p->pool, &made, sizeof made);
  return !conflicts || irv_sim_need_in_memory(p, &alloca->pointer->provenance->may);
}

static bool find_pieces(sim_prover *p, sim_state *state, sim_which which, sim_request request,
                        sim_pieces *pieces) {
  if (which == SIM_SOURCE) return irv_sim_record_access(p, state, request, pieces);
  bool goes_on = irv_sim_cover(p, state, request, pieces);
  for (size_t i = 0; goes_on && i < pieces->count; i++)
    goes_on = irv_sim_track_initializes(p, state, &pieces->items[i].at, request.how);
  return goes_on;
}

static bool find_place(sim_prover *p, sim_state *state, sim_which which, sim_request request,
                       place *found) {
  const irv_sym pointer = request.pointer->sym;
  if (pointer.bits->width != p->problem->address_bits)
    return irv_sim_give_up(p, "a narrow pointer to memory");
  sim_alloca *alloca = irv_sim_alloca_of(p, which, pointer.object);
  const irv_term offset = alloca ? irv_bv_sub(pointer.bits, alloca->pointer->sym.bits) : NULL;
  if (!alloca || !alloca->is_promoted || !irv_term_is_const(offset) ||
      !irv_term_is_const(request.length))
    return irv_sim_need_in_memory(p, &request.pointer->provenance->may) &&
           find_pieces(p, state, which, request, &found->pieces);
  const uint64_t size = irv_term_uint(request.length);
  *found = (place){alloca, irv_term_uint(offset)};
  irv_term holds = size <= alloca->size && found->offset <= alloca->size - size
                       ? is_multiple(pointer.bits, request.align)
                       : p->no;
  if (request.how == IRV_ACCESS_WRITE) holds = both(holds, irv_sim_is_alive(state, which, alloca));
  return irv_sim_insist_defined(p, state, which, request.pointer) &&
         irv_sim_insist(p, state, which, holds) &&
         (which == SIM_SOURCE ||
          check_tags(p, state, alloca,
                     (sim_tagged_range){found->offset, size, request.how == IRV_ACCESS_WRITE}));
}

static const sim_cell *read_piece(sim_prover *p, sim_state *state, sim_which which,
                                  const sim_piece *piece) {
  if (which == SIM_TARGET) irv_sim_drop_idle_stores(p, state, &piece->at);
  if (!piece->is_ruled_out) return irv_sim_read(p, state, which, &piece->at);
  // The promises that it is read under may not hold, so the path must not remember what it finds.
  sim_state view = *state;
  const size_t size = sim_size(&piece->at);
  return irv_sim_pick_cells(p, piece->is_ruled_out, irv_sim_fill(p, irv_sim_poison_byte(p), size),
                            irv_sim_read(p, &view, which, &piece->at), size);
}

static const sim_cell *read_place(sim_prover *p, sim_state *state, sim_which which,
                                  const place *from, uint64_t size) {
  if (from->promoted)
    return (const sim_cell *)sim_get(state, which, from->promoted->alive_slot + 1) + from->offset;
  if (from->pieces.count == 1) return read_piece(p, state, which, from->pieces.items);
  sim_cell *cells = SIM_NEW(p, sim_cell, size);
  for (const sim_piece *piece = from->pieces.items; piece < from->pieces.items + from->pieces.count;
       piece++)
    memcpy(cells + piece->offset, read_piece(p, state, which, piece),
           sim_size(&piece->at) * sizeof *cells);
  return cells;
}

static bool write_place(sim_prover *p, sim_state *state, sim_which which, const place *to,
                        const sim_cell *cells, uint64_t size) {
  if (to->promoted) {
    const uint32_t slot = to->promoted->alive_slot + 1;
    sim_cell *all =
        irv_pool_copy(&p->pool, sim_get(state, which, slot), to->promoted->size * sizeof *all);
    memcpy(all + to->offset, cells, size * sizeof *cells);
    irv_sim_set(p, state, which, slot, all);
    return true;
  }
  sim_set roots = {0};
  irv_sim_cell_roots(cells, size, &roots);
  if (!irv_sim_capture(p, state, which, &roots, IRV_CAPTURE_ALL)) return false;
  for (const sim_piece *piece = to->pieces.items; piece < to->pieces.items + to->pieces.count;
       piece++)
    irv_sim_write(p, state, which,
                  (sim_link){SIM_LINK_STORE, .at = piece->at, .cells = cells + piece->offset});
  return true;
}

static const sim_cell *load_cells(sim_prover *p, sim_state *state, sim_which which,
                                  sim_request request);

// A pointer that is one of two, with a promoted alloca among them, is loaded from as each.
static const sim_cell *load_either(sim_prover *p, sim_state *state, sim_which which,
                                   sim_request request) {
  const irv_sym pointer = request.pointer->sym;
  const irv_term condition = irv_sim_choice_in(pointer.object) ? irv_sim_choice_in(pointer.object)
                                                               : irv_sim_choice_in(pointer.bits);
  if (!condition || !irv_sim_insist_defined(p, state, which, request.pointer)) return NULL;
  const sim_cell *arms[2];
  for (size_t i = 0; i < 2; i++) {
    irv_sym arm = pointer;
    arm.bits = irv_sim_cofactor(arm.bits, condition, !i);
    arm.object = irv_sim_cofactor(arm.object, condition, !i);
    const sim_alloca *alloca = irv_sim_alloca_of(p, which, arm.object);
    const irv_term offset = alloca ? irv_bv_sub(arm.bits, alloca->pointer->sym.bits) : NULL;
    if (!alloca || !alloca->is_promoted || !irv_term_is_const(offset) ||
        irv_term_uint(offset) > alloca->size ||
        irv_term_uint(request.length) > alloca->size - irv_term_uint(offset) ||
        !irv_term_is_true(is_multiple(arm.bits, request.align)))
      return NULL;
    arms[i] = load_cells(p, state, which,
                         (sim_request){irv_sim_scalar(p, arm, alloca->pointer->provenance),
                                       request.length, request.align, request.how});
    if (!arms[i]) return NULL;
  }
  return irv_sim_pick_cells(p, condition, arms[0], arms[1], irv_term_uint(request.length));
}

static const sim_cell *load_cells(sim_prover *p, sim_state *state, sim_which which,
                                  sim_request request) {
  const sim_cell *cells = sim_set_meets(&request.pointer->provenance->may, &p->roots.promoted)
                              ? load_either(p, state, which, request)
                              : NULL;
  place from = {0};
  if (!cells && !p->obstacle && find_place(p, state, which, request, &from)) {
    if (from.pieces.count == 1) from.pieces.items->at.is_one_value = request.is_one_value;
    cells = read_place(p, state, which, &from, irv_term_uint(request.length));
  }
  IRV_VEC_FREE(from.pieces);
  return cells;
}

static bool store_cells(sim_prover *p, sim_state *state, sim_which which, sim_request request,
                        const sim_cell *cells) {
  place to = {0};
  const bool goes_on = find_place(p, state, which, request, &to) &&
                       write_place(p, state, which, &to, cells, irv_term_uint(request.length));
  IRV_VEC_FREE(to.pieces);
  return goes_on;
}

static bool request_for(sim_prover *p, const sim_state *state, sim_which which,
                        const irv_type *type, irv_access how, sim_request *request) {
  const irv_inst *inst = state->sides[which].inst;
  const uint64_t size = irv_layout_store_size(p->problem->layout, type);
  *request = (sim_request){irv_sim_operand(p, state, which, how == IRV_ACCESS_WRITE)->at[0],
                           irv_bv_uint(p->graph, p->problem->address_bits, size),
                           irv_align_bytes(inst->op.align), how};
  request->is_one_value = !irv_type_is_vector(type) && !irv_type_is_aggregate(type);
  if (!size || size > SIM_MAX_CELLS) irv_sim_give_up(p, "a value of this size in memory");
  return irv_sim_tick(p);
}

// The bits of a type that does not fill its bytes are sure only if such a type was stored.
// Otherwise the source must have loaded them in the same way.
static bool check_odd_load(sim_prover *p, sim_state *state, sim_which which, irv_sym loaded,
                           const sim_scalar *stored) {
  if (!irv_sim_tick(p)) return false;
  const irv_term key = irv_sim_key(p, loaded.bits->id, loaded.poison->id, SIM_ODD_LOAD);
  if (which == SIM_SOURCE) state->path = irv_sim_note(p, state->path, SIM_ODD_LOAD, key, NULL);
  return (stored && stored->sym.type == loaded.type) ||
         irv_sim_find(p, state->path, SIM_ODD_LOAD, key, NULL) ||
         irv_sim_fail(p, "an added load of part of a byte");
}

// Returns the scalar among `size` cells that has the bits of a loaded one, or NULL.
static const sim_scalar *find_stored(const sim_cell *cells, uint64_t size, irv_sym loaded) {
  for (const sim_cell *cell = cells; cell < cells + size; cell++)
    if (cell->scalar && cell->scalar->sym.bits == loaded.bits) return cell->scalar;
  return NULL;
}

static const sim_value *load(sim_prover *p, sim_state *state, sim_which which) {
  const irv_inst *inst = state->sides[which].inst;
  const irv_type *type = inst->value.type;
  sim_request request;
  const sim_cell *cells = request_for(p, state, which, type, IRV_ACCESS_READ, &request)
                              ? load_cells(p, state, which, request)
                              : NULL;
  if (!cells) return NULL;
  const sim_value *value = irv_sim_from_cells(p, type, cells);
  if (irv_layout_bits(p->problem->layout, type) % 8 &&
      !check_odd_load(p, state, which, value->at[0]->sym, cells->scalar))
    return NULL;
  for (uint32_t i = 0; irv_type_is_aggregate(type) && i < value->count; i++) {
    const irv_sym field = value->at[i]->sym;
    if (field.bits->width % 8 &&
        !check_odd_load(p, state, which, field,
                        find_stored(cells, irv_term_uint(request.length), field)))
      return NULL;
  }
  if (!irv_type_is_pointer(irv_type_scalar(type))) {
    // Reading a pointer as a number exposes it. One that is in memory has got out already.
    sim_set roots = {0};
    irv_sim_cell_roots(cells, irv_term_uint(request.length), &roots);
    sim_set_subtract(&roots, &state->escaped);
    if (!irv_sim_capture(p, state, which, &roots, IRV_CAPTURE_ALL)) return NULL;
  }
  return irv_sim_apply_metadata(p, state, which, inst, value);
}

static bool store(sim_prover *p, sim_state *state, sim_which which) {
  const irv_type *type = irv_inst_operand(state->sides[which].inst, 0)->type;
  sim_request request;
  if (!request_for(p, state, which, type, IRV_ACCESS_WRITE, &request)) return false;
  const sim_cell *cells = irv_sim_to_cells(p, type, irv_sim_operand(p, state, which, 0));
  return irv_sim_tick(p) && store_cells(p, state, which, request, cells);
}

// Says whether a set has only attributes that are checked here, or that mean nothing.
static bool has_plain_attrs(const irv_attr_set *attrs, bool is_written) {
  for (uint32_t i = 0; attrs && i < attrs->count; i++) {
    const irv_attr_kind kind = attrs->items[i].kind;
    const irv_attr_meaning meaning = irv_attr_meaning_of(kind);
    if (meaning != IRV_MEANS_NOTHING && meaning != IRV_MEANS_VALUE && kind != IRV_ATTR_NOUNWIND &&
        kind != IRV_ATTR_WILLRETURN && kind != IRV_ATTR_NOFREE && kind != IRV_ATTR_NOSYNC &&
        kind != IRV_ATTR_CAPTURES && kind != (is_written ? IRV_ATTR_WRITEONLY : IRV_ATTR_READONLY))
      return false;
  }
  return !irv_attr_has(attrs, IRV_ATTR_WRITABLE);
}

// Returns an argument of an intrinsic after its attributes, or NULL if the side is stuck. That it
// is dereferenceable for `size` bytes is left to the access.
static const sim_scalar *argument(sim_prover *p, sim_state *state, sim_which which, uint32_t index,
                                  uint64_t size) {
  const irv_inst *inst = state->sides[which].inst;
  const irv_attr_set *attrs = irv_attrs_of_parameter(inst->op.attrs, index);
  if (which == SIM_TARGET && (!has_plain_attrs(attrs, !index) ||
                              !has_plain_attrs(irv_attrs_of_function(inst->op.attrs), true))) {
    irv_sim_give_up(p, "such an attribute on a block move");
    return NULL;
  }
  static const irv_attr_kind implied[] = {IRV_ATTR_DEREFERENCEABLE, IRV_ATTR_ALIGN,
                                          IRV_ATTR_NOUNDEF, IRV_ATTR_NONNULL};
  const bool is_implied = size && irv_type_is_pointer(irv_inst_operand(inst, index)->type) &&
                          irv_attr_number(attrs, IRV_ATTR_DEREFERENCEABLE) <= size &&
                          !p->problem->null_may_be_valid;
  for (size_t i = 0; is_implied && attrs && i < IRV_COUNT_OF(implied); i++)
    attrs = irv_attr_set_remove(inst->value.type->context, attrs, implied[i]);
  const sim_value *value =
      irv_sim_apply_attrs(p, state, which, irv_sim_operand(p, state, which, index), attrs);
  return value ? value->at[0] : NULL;
}

static bool request_of_argument(sim_prover *p, sim_state *state, sim_which which, uint32_t index,
                                irv_term length, sim_request *request) {
  const irv_attr_set *attrs = irv_attrs_of_parameter(state->sides[which].inst->op.attrs, index);
  *request = (sim_request){
      argument(p, state, which, index, irv_term_is_const(length) ? irv_term_uint(length) : 0),
      length, IRV_MAX(irv_attr_number(attrs, IRV_ATTR_ALIGN), 1),
      index ? IRV_ACCESS_READ : IRV_ACCESS_WRITE};
  const irv_tail tail = state->sides[which].inst->op.tail;
  if (request->pointer && which == SIM_TARGET && (tail == IRV_TAIL_MAY || tail == IRV_TAIL_MUST) &&
      irv_sim_may_be_on_stack(p, &request->pointer->provenance->may))
    return irv_sim_fail(p, "a tail call that may touch the stack");
  return request->pointer;
}

// The two ranges of a memcpy are the same or apart.
static bool check_overlap(sim_prover *p, sim_state *state, sim_which which, const place *to,
                          const place *from, const sim_request *requests) {
  bool is_apart = to->promoted != from->promoted;
  if (to->pieces.count == 1 && from->pieces.count == 1)
    is_apart = which == SIM_TARGET &&
               irv_sim_are_disjoint(p, &to->pieces.items->at, &from->pieces.items->at);
  if (is_apart) return true;
  const bool is_whole = to->pieces.count == 1 && from->pieces.count == 1;
  const irv_sym a = requests[0].pointer->sym, b = requests[1].pointer->sym;
  const irv_term length = is_whole ? to->pieces.items->at.length : requests->length;
  const irv_term distance =
      is_whole ? irv_bv_sub(to->pieces.items->at.address, from->pieces.items->at.address)
               : irv_bv_sub(a.bits, b.bits);
  const irv_term near =
      either(irv_bv_ult(distance, length), irv_bv_ult(irv_bv_neg(distance), length));
  return irv_sim_insist(p, state, which, irv_bv_not(both(near, is_nonzero(distance))));
}

static bool write_block(sim_prover *p, sim_state *state, sim_which which, const place *to,
                        const place *from, const sim_scalar *byte) {
  sim_link write = {byte ? SIM_LINK_FILL : SIM_LINK_COPY};
  if (byte) write.cells = irv_sim_fill(p, byte, 1);
  if (!byte && (to->pieces.count != 1 || from->pieces.count != 1))
    return irv_sim_fail(p, "a large copy that the source makes in parts");
  if (!byte) write.from = from->pieces.items->at;
  for (size_t i = 0; i < to->pieces.count; i++) {
    write.at = to->pieces.items[i].at;
    irv_sim_write(p, state, which, write);
  }
  return true;
}

static bool move_block(sim_prover *p, sim_state *state, sim_which which, irv_intrinsic intrinsic) {
  const sim_scalar *count = argument(p, state, which, 2, 0);
  if (!count || !irv_sim_insist_defined(p, state, which, count)) return false;
  const irv_term length =
      irv_enc_size(sim_encoder(p, which), irv_sim_settled(p, state->path, count)->sym.bits);
  const bool fills = intrinsic >= IRV_INTRINSIC_MEMSET;
  sim_request requests[2];
  const sim_scalar *byte = fills ? argument(p, state, which, 1, 0) : NULL;
  if (!request_of_argument(p, state, which, 0, length, &requests[0]) ||
      (fills ? !byte : !request_of_argument(p, state, which, 1, length, &requests[1])))
    return false;
  if (irv_term_is_zero(length)) return true;
  place to = {0}, from = {0};
  const uint64_t size = irv_term_is_const(length) ? irv_term_uint(length) : UINT64_MAX;
  bool goes_on = fills || find_place(p, state, which, requests[1], &from);
  // The source may run on to its own store, and end the life of what is read here.
  const sim_cell *cells =
      goes_on && !fills && size <= SIM_SMALL_MOVE ? read_place(p, state, which, &from, size) : NULL;
  goes_on = goes_on && find_place(p, state, which, requests[0], &to) &&
            (fills || intrinsic == IRV_INTRINSIC_MEMMOVE ||
             check_overlap(p, state, which, &to, &from, requests));
  if (goes_on && (size <= SIM_SMALL_MOVE || to.promoted || from.promoted))
    goes_on = write_place(p, state, which, &to,
                          fills   ? irv_sim_fill(p, byte, size)
                          : cells ? cells
                                  : read_place(p, state, which, &from, size),
                          size);
  else if (goes_on)
    goes_on = write_block(p, state, which, &to, &from, byte);
  IRV_VEC_FREE(to.pieces);
  IRV_VEC_FREE(from.pieces);
  return goes_on;
}

// Lets the source reach its own marker first, if that comes soon, so that neither is left waiting.
static void await_marker(sim_prover *p, sim_state *state, const sim_alloca *partner, bool starts) {
  const irv_term wanted = starts ? p->yes : p->no;
  if (irv_sim_is_alive(state, SIM_SOURCE, partner) == wanted) return;
  sim_lookahead look = irv_sim_look(state);
  while (irv_sim_look_one(p, &look) && irv_sim_is_alive(look.state, SIM_SOURCE, partner) != wanted)
    continue;
  if (look.stop == SIM_MOVED) irv_sim_catch_up(p, &look);
}

static bool mark_lifetime(sim_prover *p, sim_state *state, sim_which which, bool starts) {
  const irv_inst *inst = state->sides[which].inst;
  const sim_scalar *pointer = argument(p, state, which, irv_call_num_arguments(inst) - 1, 0);
  if (!pointer || irv_term_is_true(pointer->sym.poison)) return pointer;
  const sim_alloca *alloca = irv_sim_alloca_of(p, which, pointer->sym.object);
  if (!alloca || pointer->sym.bits != alloca->pointer->sym.bits)
    return irv_sim_give_up(p, "a lifetime marker on anything but an alloca of fixed size");
  if (!irv_sim_insist(p, state, which,
                      irv_bv_not(which == SIM_TARGET ? pointer->sym.poison : p->no)))
    return false;
  if (which == SIM_TARGET && alloca->partner) await_marker(p, state, alloca->partner, starts);
  irv_sim_set_alive(p, state, which, alloca, starts);
  if (which == SIM_TARGET && !starts) irv_sim_note_short_lives(p, state, alloca);
  return true;
}

const sim_value *irv_sim_access(sim_prover *p, sim_state *state, sim_which which) {
  const irv_inst *inst = state->sides[which].inst;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (inst->op.code == IRV_OP_LOAD) return load(p, state, which);
  const bool goes_on =
      inst->op.code == IRV_OP_STORE ? store(p, state, which)
      : is_marker(intrinsic)
          ? mark_lifetime(p, state, which, intrinsic == IRV_INTRINSIC_LIFETIME_START)
          : move_block(p, state, which, intrinsic);
  return goes_on ? irv_sim_new_value(p, 0) : NULL;
}
