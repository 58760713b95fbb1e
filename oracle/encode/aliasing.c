// The overlaps of accesses that metadata denies, and the stores that other threads would notice.
#include "oracle/model/aliasing.h"

#include "oracle/encode/problem.h"

// With more claims than this, pairs of them are not looked at. The source then does without its
// claims, and the target may have only those that the source has.
enum { MAX_PAIRED_CLAIMS = 160 };

irv_term irv_enc_overlap(irv_sym_access a, irv_sym_access b) {
  const irv_term together =
      both(both(a.reached, b.reached), irv_bv_eq(a.place.object, b.place.object));
  if (!may_hold(together)) return together;
  const irv_term distance = irv_bv_sub(a.place.offset, b.place.offset);
  return both(together,
              either(irv_bv_ult(distance, b.size), irv_bv_ult(irv_bv_neg(distance), a.size)));
}

// Says whether one of a list of scopes is opened anew between two claims.
static irv_term is_reopened(const irv_side *side, const irv_claim *first, const irv_claim *second,
                            const irv_md_node *list) {
  irv_term reopened = side->no;
  for (size_t i = first->scopes_opened; i < second->scopes_opened; i++) {
    const irv_sym_scope *scope = &side->scopes.items[i];
    if (scope->activation == first->activation && scope->list && scope->list->num_operands &&
        irv_scope_list_has(list, irv_as_node(irv_node_operand(scope->list, 0))))
      reopened = either(reopened, scope->reached);
  }
  return reopened;
}

// Says whether two claims, in the order in which they were made, deny that their accesses overlap.
static irv_term denies_overlap(const irv_side *side, const irv_claim *a, const irv_claim *b) {
  if (a->kind == IRV_KIND_TBAA && b->kind == IRV_KIND_TBAA)
    return irv_bv_bool(side->graph, !irv_tbaa_may_alias(a->node, b->node));
  const irv_claim *scopes = a->kind == IRV_KIND_ALIAS_SCOPE ? a : b,
                  *excluded = scopes == a ? b : a;
  if (scopes->kind != IRV_KIND_ALIAS_SCOPE || excluded->kind != IRV_KIND_NOALIAS ||
      a->activation != b->activation ||
      !irv_scopes_exclude(scopes->node, excluded->node, NULL, NULL))
    return side->no;
  return irv_bv_not(is_reopened(side, a, b, scopes->node));
}

// Says whether the object of one claim starts a new life before the other.
static irv_term is_reborn(const irv_side *side, const irv_claim *first, const irv_claim *second) {
  irv_term reborn = side->no;
  for (size_t i = first->births; i < second->births; i++) {
    const irv_sym_birth *birth = &side->births.items[i];
    reborn = either(reborn, both(birth->state.reached,
                                 irv_bv_eq(birth->local->object, first->of.place.object)));
  }
  return reborn;
}

// The types of a target's accesses to the environment need no look: the source's cover them, and so
// deny as much. Two locals of the source's, though, may have become one.
static bool needs_pairing(const irv_side *side, const irv_claim *claim) {
  return claim->of.access && (!side->is_target || claim->kind != IRV_KIND_TBAA ||
                              !irv_term_is_true(irv_enc_is_outer(claim->of.place.object)));
}

static void check_pairs(irv_side *side) {
  for (const irv_claim *b = side->claims.items; b < side->claims.items + side->claims.count; b++) {
    for (const irv_claim *a = side->claims.items; a < b && b->of.access; a++) {
      if (!needs_pairing(side, a) || !((a->of.access | b->of.access) & IRV_ACCESS_WRITE)) continue;
      const irv_term denied = denies_overlap(side, a, b);
      if (may_hold(denied))
        side->undefined = either(side->undefined, both(but_not(denied, is_reborn(side, a, b)),
                                                       irv_enc_overlap(a->of, b->of)));
    }
  }
}

// Says whether all that the target's scopes deny is found by looking at pairs of its accesses.
static bool can_pair_scopes(const irv_side *target) {
  for (size_t i = 0; i < target->claims.count; i++)
    if (irv_enc_is_scope_claim(&target->claims.items[i]) && !target->claims.items[i].of.access)
      return false;
  return target->problem->is_whole && target->claims.count <= MAX_PAIRED_CLAIMS;
}

static bool opens_same_scopes(const irv_side *source, const irv_side *target) {
  bool same = source->scopes.count == target->scopes.count;
  for (size_t i = 0; same && i < source->scopes.count; i++) {
    const irv_md_node *a = source->scopes.items[i].list, *b = target->scopes.items[i].list;
    same = a && b && irv_same_node(&source->problem->nodes, a, b);
  }
  return same;
}

void irv_enc_check_aliasing(irv_side *source, irv_side *target) {
  const bool pairs_scopes = can_pair_scopes(target);
  if (source->claims.count <= MAX_PAIRED_CLAIMS) check_pairs(source);
  if (target->claims.count <= MAX_PAIRED_CLAIMS) check_pairs(target);
  bool has_compared_scopes = false;
  bool *spent = IRV_ENC_NEW(source, bool, source->claims.count);
  for (size_t i = 0; i < target->claims.count && !target->problem->refusal; i++) {
    const irv_claim *made = &target->claims.items[i];
    if (!irv_enc_is_aliasing_claim(made) || (irv_enc_is_scope_claim(made) && pairs_scopes))
      continue;
    if (irv_enc_is_scope_claim(made) && !has_compared_scopes) {
      has_compared_scopes = true;
      if (!opens_same_scopes(source, target) || target->activations < source->activations)
        irv_enc_refuse(target,
                       "alias scopes in code that was inlined, or whose declarations have moved");
    }
    if (made->kind == IRV_KIND_TBAA && needs_pairing(target, made) &&
        target->claims.count > MAX_PAIRED_CLAIMS)
      irv_enc_too_large(target, "accesses with metadata");
    target->undefined =
        either(target->undefined,
               but_not(made->of.reached, irv_enc_is_covered(source, target, made, spent)));
  }
}

static bool is_in_step(const irv_side *source, const irv_sym_write *a, const irv_sym_write *b) {
  return !(source->has_ordered || source->has_synchronising_call) || !a->events ||
         a->events == b->events;
}

// Others may access the bytes of an atomic store meanwhile, which would race with a plain one.
static bool may_excuse(irv_sym_access source, irv_sym_access target) {
  return !source.is_special || source.is_implied || (target.is_special && !target.is_implied);
}

static irv_sym_access in_public(irv_side *side, irv_sym_access access) {
  access.place.object = irv_enc_public_object(side, access.place.object);
  return access;
}

static bool is_same_access(irv_sym_access a, irv_sym_access b) {
  return a.place.object == b.place.object && a.place.offset == b.place.offset && a.size == b.size;
}

// Returns the byte of an access that lies `distance` into it.
static irv_sym_access byte_of(irv_sym_access access, irv_term distance) {
  access.reached = both(access.reached, irv_bv_ult(distance, access.size));
  access.place.offset = irv_bv_add(access.place.offset, distance);
  access.size = number_like(distance, 1);
  return access;
}

// Says whether the source plainly makes a write of the target's.
static bool has_counterpart(irv_side *source, irv_side *target, const irv_sym_write *write) {
  const irv_sym_access b = in_public(target, write->access);
  irv_term lacking = b.reached;
  for (size_t i = 0; i < source->writes.count && may_hold(lacking); i++) {
    const irv_sym_access a = in_public(source, source->writes.items[i].access);
    if (is_same_access(a, b) && may_excuse(a, b) &&
        is_in_step(source, &source->writes.items[i], write))
      lacking = but_not(lacking, a.reached);
  }
  return !may_hold(lacking);
}

irv_term irv_enc_adds_stores(irv_side *source, irv_side *target) {
  irv_term any = source->no, distance = NULL;
  for (size_t k = 0; source->problem->is_whole && k < target->writes.count; k++) {
    const irv_sym_write *write = &target->writes.items[k];
    const irv_sym_global *global = irv_enc_global_at(target, write->access.place.object);
    if (has_counterpart(source, target, write) ||
        (global && global->of[1] && global->of[1]->props.thread_local_mode))
      continue;
    if (!distance) distance = irv_bv_var(source->graph, write->access.size->width);
    const irv_sym_access byte = byte_of(in_public(target, write->access), distance);
    irv_term added =
        both(byte.reached,
             either(irv_enc_is_outer(byte.place.object),
                    irv_bv_ule(irv_enc_object(target, IRV_OBJECT_PUBLIC), byte.place.object)));
    for (size_t i = 0; i < source->writes.count && may_hold(added); i++) {
      const irv_sym_write *old = &source->writes.items[i];
      irv_enc_tick(target);
      if (!may_excuse(old->access, byte)) continue;
      const irv_term in_step =
          is_in_step(source, old, write) ? source->yes : irv_bv_eq(old->events, write->events);
      added = but_not(added, both(in_step, irv_enc_overlap(byte, in_public(source, old->access))));
    }
    any = either(any, added);
  }
  if (may_hold(any)) source->problem->inexact = true;
  return but_not(any, source->halted.reached);
}

irv_term irv_enc_reads_too_late(irv_side *source, irv_side *target) {
  irv_term any = source->no, distance = NULL;
  for (size_t k = 0; source->has_released && k < target->late_accesses.count; k++) {
    const irv_sym_write *late = &target->late_accesses.items[k];
    if (late->access.access != IRV_ACCESS_READ) continue;
    if (!distance) distance = irv_bv_var(source->graph, late->access.size->width);
    const irv_sym_access read = in_public(target, late->access), byte = byte_of(read, distance);
    irv_term is_late = both(byte.reached, irv_enc_is_writable(target, late->access.place.object));
    for (size_t i = 0; i < source->late_accesses.count && may_hold(is_late); i++) {
      const irv_sym_access old = in_public(source, source->late_accesses.items[i].access);
      const irv_term events = source->late_accesses.items[i].events;
      irv_enc_tick(target);
      const bool is_same =
          is_same_access(old, read) && events == late->events && old.reached == read.reached;
      is_late = is_same ? source->no
                        : but_not(is_late, both(irv_bv_ule(late->events, events),
                                                irv_enc_overlap(byte, old)));
    }
    any = either(any, is_late);
  }
  if (may_hold(any)) source->problem->inexact = true;
  return but_not(any, source->halted.reached);
}
