// Metadata and flags whose meaning is not modelled. The functions are compared as if they had none,
// and the target may have only those that the source had.
#include "ir/core/attachment.h"
#include "oracle/encode/problem.h"

void irv_enc_note_claims(irv_side *side, irv_sym_access access) {
  const irv_inst *inst = side->site.inst;
  for (const irv_attachment *a = inst ? inst->attachments : NULL; a; a = a->next) {
    switch (a->kind) {
    case IRV_KIND_RANGE:
    case IRV_KIND_NONNULL:
    case IRV_KIND_ALIGN:
    case IRV_KIND_NOFPCLASS:
    case IRV_KIND_NOUNDEF:
    case IRV_KIND_DEREFERENCEABLE:
    case IRV_KIND_DEREFERENCEABLE_OR_NULL:
    case IRV_KIND_CALLEES: continue;
    default:
      if (irv_md_kind_role(a->kind) != IRV_ROLE_FACT) continue;
    }
    side->problem->approximate = true;
    IRV_PUSH(side->claims, (irv_claim){a->kind, irv_attachment_node(a), access});
  }
}

void irv_enc_note_plain_claims(irv_side *side) {
  irv_enc_note_claims(side, (irv_sym_access){side->now.reached, {side->no, side->no}, side->no});
}

void irv_enc_note_fast_math(irv_side *side, irv_flags flags, irv_term result) {
  flags &= IRV_FLAG_REASSOC | IRV_FLAG_ARCP | IRV_FLAG_CONTRACT | IRV_FLAG_AFN;
  if (flags) side->problem->approximate = true;
  IRV_PUSH(side->fast_math_ops, (irv_fast_math_op){flags, result});
}

// Fast-math flags need as many in the source: on the same operation, if the source has that.
static bool has_leave(const irv_side *source, irv_fast_math_op wanted) {
  bool anywhere = false, has_operation = false;
  for (size_t i = 0; i < source->fast_math_ops.count; i++) {
    const irv_fast_math_op given = source->fast_math_ops.items[i];
    const bool covers = !(wanted.flags & ~given.flags);
    if (covers && given.result == wanted.result) return true;
    anywhere = anywhere || covers;
    has_operation = has_operation || given.result == wanted.result;
  }
  return anywhere && !has_operation;
}

// Says whether a claim is about this execution rather than about a place, so that each needs its
// own.
static bool is_single(const irv_claim *claim) {
  return claim->kind == IRV_KIND_INVARIANT_GROUP || claim->kind == IRV_KIND_CAPTURES ||
         !claim->of.access;
}

static irv_term covers(irv_side *source, irv_side *target, const irv_claim *old,
                       const irv_claim *made) {
  const irv_place a = old->of.place, b = made->of.place;
  if (old->kind != made->kind || old->of.access != made->of.access ||
      a.object->width != b.object->width ||
      !irv_same_node(&source->problem->nodes, old->node, made->node))
    return source->no;
  irv_term same = irv_bv_eq(a.object, b.object);
  if (a.object->width == IRV_OBJECT_BITS)
    same = either(same, irv_bv_eq(irv_enc_public_object(source, a.object),
                                  irv_enc_public_object(target, b.object)));
  same = both(same, both(irv_bv_eq(a.offset, b.offset), irv_bv_ule(made->of.size, old->of.size)));
  return both(old->of.reached, same);
}

irv_term irv_enc_claims_too_much(irv_side *source, irv_side *target) {
  for (size_t i = 0; i < target->fast_math_ops.count; i++)
    if (target->fast_math_ops.items[i].flags && !has_leave(source, target->fast_math_ops.items[i]))
      irv_enc_refuse(target, "an added reassoc, arcp, contract or afn flag");
  if (target->claims.count && target->scope_declarations &&
      target->scope_declarations < source->scope_declarations)
    irv_enc_refuse(target, "a moved llvm.experimental.noalias.scope.decl");
  if (target->odd_loads > source->odd_loads)
    irv_enc_refuse(target, "an added load of part of a byte");
  bool *spent = IRV_ENC_NEW(source, bool, source->claims.count);
  irv_term any = source->no;
  for (const irv_claim *made = target->claims.items;
       made < target->claims.items + target->claims.count && !target->problem->refusal; made++) {
    if (made->kind == IRV_KIND_INVARIANT_GROUP && source->launders)
      irv_enc_refuse(target, "!invariant.group across a launder");
    irv_term covered = source->no;
    for (size_t i = 0; i < source->claims.count && !irv_term_is_true(covered); i++) {
      irv_enc_tick(target);
      if (spent[i]) continue;
      covered = either(covered, covers(source, target, &source->claims.items[i], made));
      spent[i] = is_single(made) && may_hold(covered);
      if (spent[i]) break;
    }
    any = either(any, but_not(made->of.reached, covered));
  }
  return any;
}
