// What metadata and fast-math flags claim. aliasing.c has those whose meaning is modelled. Of the
// others, the target may have only what the source has.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "oracle/encode/problem.h"
#include "oracle/model/aliasing.h"
#include "oracle/model/floats.h"
#include "oracle/model/threads.h"

static void add_claim(irv_side *side, irv_md_kind kind, const irv_md_node *node,
                      irv_sym_access of) {
  IRV_PUSH(side->claims, (irv_claim){kind, node, of, side->activation, side->scopes.count,
                                     side->births.count, side->site.inst, side->operands});
}

static void note_fields(irv_side *side, const irv_md_node *fields, irv_sym_access access) {
  irv_tbaa_field field;
  for (size_t i = 0; irv_tbaa_field_at(fields, i, &field); i++) {
    irv_sym_access part = access;
    part.reached = but_not(access.reached, is_below(access.size, field.offset + field.size));
    part.place.offset = plus(access.place.offset, field.offset);
    part.size = number_like(access.size, field.size);
    add_claim(side, IRV_KIND_TBAA, field.tag, part);
  }
}

void irv_enc_note_claims(irv_side *side, irv_sym_access access) {
  const irv_inst *inst = side->site.inst;
  if (!inst) return;
  side->has_unordered |= inst->op.ordering == IRV_ORDER_UNORDERED;
  side->has_ordered |= irv_is_ordered(&inst->op);
  if (access.access && !inst->op.ordering && irv_enc_may_be_shared(side, access.place.object))
    IRV_PUSH(side->plain_accesses, (irv_claim){IRV_KIND_DBG, NULL, access});
  for (const irv_attachment *a = inst->attachments; a; a = a->next) {
    if (irv_md_kind_role(a->kind) != IRV_ROLE_FACT || irv_is_value_metadata(a->kind) ||
        a->kind == IRV_KIND_CALLEES || (a->kind == IRV_KIND_FPMATH && !access.access))
      continue;
    side->problem->approximate = true;
    if (a->kind == IRV_KIND_TBAA_STRUCT && access.access)
      note_fields(side, irv_attachment_node(a), access);
    else
      add_claim(side, a->kind, irv_attachment_node(a), access);
  }
}

void irv_enc_note_plain_claims(irv_side *side) {
  irv_enc_note_claims(side, (irv_sym_access){side->now.reached, {side->no, side->no}, side->no});
}

void irv_enc_note_fast_math(irv_side *side, irv_flags flags, irv_term result) {
  const irv_fast_math_op op = {flags & IRV_REWRITE_FLAGS,
                               side->site.inst ? irv_allowed_error(&side->site.inst->value) : 0,
                               result};
  if (op.flags || op.error > 0) side->problem->approximate = true;
  IRV_PUSH(side->fast_math_ops, op);
}

// Flags go with values. Every operation of the source's that gives the same value must allow as
// much, and if there is none, all of its operations must.
static bool is_allowed(const irv_side *source, irv_fast_math_op wanted) {
  bool all_allow = source->fast_math_ops.count, has_operation = false;
  for (size_t i = 0; i < source->fast_math_ops.count; i++) {
    const irv_fast_math_op given = source->fast_math_ops.items[i];
    const bool allows = !(wanted.flags & ~given.flags) && wanted.error <= given.error;
    if (!allows && given.result == wanted.result) return false;
    all_allow = all_allow && allows;
    has_operation = has_operation || given.result == wanted.result;
  }
  return has_operation || all_allow;
}

// Says whether both sides have the same operations with the same flags, in the same order.
static bool has_same_fast_math(const irv_side *source, const irv_side *target) {
  if (source->fast_math_ops.count != target->fast_math_ops.count) return false;
  for (size_t i = 0; i < source->fast_math_ops.count; i++) {
    const irv_fast_math_op a = source->fast_math_ops.items[i], b = target->fast_math_ops.items[i];
    if (a.flags != b.flags || a.error != b.error || a.result != b.result) return false;
  }
  return true;
}

// Says whether a claim is about this execution rather than about a place, so that each needs its
// own.
static bool is_single(const irv_claim *claim) {
  return claim->kind == IRV_KIND_INVARIANT_GROUP || claim->kind == IRV_KIND_CAPTURES ||
         !claim->of.access;
}

static bool says_as_much(irv_problem *problem, const irv_claim *old, const irv_claim *made) {
  if (old->kind != made->kind) return false;
  if (made->kind == IRV_KIND_TBAA && old->of.access >= made->of.access && made->of.access &&
      old->node && made->node && made->node->storage != IRV_DISTINCT &&
      irv_tbaa_implies(old->node, made->node))
    return true;
  return old->of.access == made->of.access &&
         (old->node && made->node ? irv_same_node(&problem->nodes, old->node, made->node)
                                  : old->node == made->node);
}

static irv_term are_equal(const irv_side *side, irv_syms a, irv_syms b) {
  irv_term all = irv_bv_bool(side->graph, a.count == b.count);
  for (uint32_t i = 0; may_hold(all) && i < a.count; i++) {
    if (a.at[i].type != b.at[i].type) return side->no;
    all = both(all, irv_bv_eq(a.at[i].bits, b.at[i].bits));
    if (a.at[i].object) all = both(all, irv_bv_eq(a.at[i].object, b.at[i].object));
  }
  return all;
}

// A claim about one execution speaks of what it stores, or of the body that it calls and of the
// arguments. The place of an unknown call is its outcome, which stands for those.
static irv_term is_about_the_same(const irv_side *side, const irv_claim *old,
                                  const irv_claim *made) {
  const irv_inst *a = old->inst, *b = made->inst;
  if (!is_single(made) || (!made->of.access && made->of.place.object != side->no)) return side->yes;
  if (a->op.code == IRV_OP_STORE && b->op.code == IRV_OP_STORE)
    return are_equal(side, *old->operands, *made->operands);
  if (!irv_inst_is_call(a) && !irv_inst_is_call(b)) return side->yes;
  if (!irv_inst_is_call(a) || !irv_inst_is_call(b) || a->op.type != b->op.type ||
      irv_enc_callee_name(a) != irv_enc_callee_name(b))
    return side->no;
  irv_term all = side->yes;
  for (uint32_t i = 0; i < a->op.type->num_members; i++)
    all = both(all, are_equal(side, old->operands[i], made->operands[i]));
  return all;
}

static irv_term covers(irv_side *source, irv_side *target, const irv_claim *old,
                       const irv_claim *made) {
  const irv_place a = old->of.place, b = made->of.place;
  if (a.object->width != b.object->width || !says_as_much(source->problem, old, made))
    return source->no;
  irv_term same = irv_bv_eq(a.object, b.object);
  if (a.object->width == IRV_OBJECT_BITS)
    same = either(same, irv_bv_eq(irv_enc_public_object(source, a.object),
                                  irv_enc_public_object(target, b.object)));
  same = both(same, both(irv_bv_eq(a.offset, b.offset), irv_bv_ule(made->of.size, old->of.size)));
  if (irv_enc_is_scope_claim(made))
    same = both(same, irv_bv_bool(source->graph, old->scopes_opened == made->scopes_opened));
  return both(old->of.reached, both(same, is_about_the_same(source, old, made)));
}

irv_term irv_enc_is_covered(irv_side *source, irv_side *target, const irv_claim *made,
                            bool *spent) {
  const bool is_plain = made->kind == IRV_KIND_DBG;
  const irv_claim *old = is_plain ? source->plain_accesses.items : source->claims.items;
  const size_t count = is_plain ? source->plain_accesses.count : source->claims.count;
  irv_term covered = source->no;
  for (size_t i = 0; i < count && may_hold(but_not(made->of.reached, covered)); i++) {
    irv_enc_tick(target);
    if (spent && spent[i]) continue;
    covered = either(covered, covers(source, target, &old[i], made));
    if (!spent || !is_single(made) || !may_hold(covered)) continue;
    spent[i] = true;
    break;
  }
  return covered;
}

// Says whether an ordered atomic plainly goes to a place.
static bool is_accessed_atomically(irv_side *side, irv_place place) {
  for (size_t i = 0; i < side->calls.count; i++) {
    const irv_sym_call *event = side->calls.items[i];
    if (!irv_is_ordered(&event->site.inst->op) || !event->arguments->value.count) continue;
    const irv_place own = irv_enc_place(side, *event->arguments->value.at);
    if (own.object == place.object && own.offset == place.offset) return true;
  }
  return false;
}

irv_term irv_enc_claims_too_much(irv_side *source, irv_side *target) {
  for (size_t i = 0, count = has_same_fast_math(source, target) ? 0 : target->fast_math_ops.count;
       i < count; i++) {
    const irv_fast_math_op op = target->fast_math_ops.items[i];
    if ((op.flags || op.error > 0) && !is_allowed(source, op))
      irv_enc_refuse(target,
                     "reassoc, arcp, contract, afn or !fpmath on a value that may have had none");
  }
  if (target->odd_loads > source->odd_loads)
    irv_enc_refuse(target, "an added load of part of a byte");
  if (target->launders < source->launders) irv_enc_refuse(target, "a launder that is dropped");
  if (target->va_list_size && target->va_list_size < source->va_list_size)
    irv_enc_refuse(target, "a va_list that has become smaller");
  bool *spent = IRV_ENC_NEW(source, bool, source->claims.count);
  irv_term any = source->no;
  for (size_t i = 0; i < target->claims.count && !target->problem->refusal; i++) {
    const irv_claim *made = &target->claims.items[i];
    if (irv_enc_is_aliasing_claim(made)) continue;
    if (made->kind == IRV_KIND_INVARIANT_GROUP && source->launders)
      irv_enc_refuse(target, "!invariant.group across a launder");
    any = either(any, but_not(made->of.reached, irv_enc_is_covered(source, target, made, spent)));
  }
  for (size_t i = 0;
       (source->has_unordered || source->has_ordered) && i < target->plain_accesses.count; i++) {
    const irv_claim *made = &target->plain_accesses.items[i];
    if (!source->has_unordered && !is_accessed_atomically(source, made->of.place)) continue;
    any = either(any, but_not(made->of.reached, irv_enc_is_covered(source, target, made, NULL)));
  }
  return any;
}
