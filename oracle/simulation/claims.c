// The target's metadata says that certain accesses do not overlap, and is undefined if they do. So
// for each two accesses that it parts, the source's promises must part the two that cover them.
#include "ir/core/attachment.h"
#include "oracle/model/aliasing.h"
#include "oracle/simulation/access.h"

bool irv_sim_has_no_new_metadata(sim_prover *p, const irv_inst *source, const irv_inst *target) {
  for (const irv_attachment *a = target->attachments; a; a = a->next) {
    switch (a->kind) {
    case IRV_KIND_RANGE:
    case IRV_KIND_NONNULL:
    case IRV_KIND_ALIGN:
    case IRV_KIND_NOUNDEF:
    case IRV_KIND_TBAA:
    case IRV_KIND_ALIAS_SCOPE:
    case IRV_KIND_NOALIAS: continue;
    // These speak of other accesses too, or of the value, in ways that are not followed.
    case IRV_KIND_CAPTURES:
    case IRV_KIND_INVARIANT_GROUP:
    case IRV_KIND_ACCESS_GROUP:
    case IRV_KIND_PARALLEL_LOOP_ACCESS: return false;
    default:
      if (irv_md_kind_role(a->kind) != IRV_ROLE_FACT) continue;
    }
    const irv_md_node *old = source ? irv_attachment_get(&source->value, a->kind) : NULL;
    if (!old || !irv_same_node(&p->problem->nodes, old, irv_attachment_node(a))) return false;
  }
  // A tag that marks memory as constant is a claim on its own.
  const irv_md_node *tag = irv_attachment_get(&target->value, IRV_KIND_TBAA);
  return !irv_tbaa_is_constant(tag) ||
         (source && tag == irv_attachment_get(&source->value, IRV_KIND_TBAA));
}

// A type is also a claim against the callers' accesses, unless the memory is the function's own.
void irv_sim_add_claim(sim_prover *p, sim_claim claim) {
  sim_set objects = claim.at.provenance->may;
  sim_set_intersect(&objects, &p->roots.objects);
  if (claim.tags.tbaa && !irv_tbaa_implies(claim.at.tags.tbaa, claim.tags.tbaa) &&
      (!sim_set_is_within(&objects, &p->roots.allocas) || claim.has_escaped))
    irv_sim_fail(p, "a !tbaa that the source's access does not imply");
  IRV_PUSH(p->claims, irv_pool_copy(&p->pool, &claim, sizeof claim));
}

void irv_sim_age_claims(sim_prover *p, size_t first, const sim_state *start) {
  for (size_t i = first, count = p->claims.count; i < count; i++) {
    sim_claim aged = *p->claims.items[i];
    const sim_location at = aged.at;
    aged.tags = irv_sim_aged_tags(p, aged.tags, start->sides[SIM_TARGET].clock);
    aged.at = irv_sim_aged(p, &at, start->sides[SIM_SOURCE].clock);
    irv_sim_add_claim(p, aged);
  }
}

// Says whether a claim may say more than the source's access does.
static bool is_bold(const sim_claim *claim) {
  return claim->tags.scopes || !claim->is_covered ||
         (claim->tags.tbaa && claim->tags.tbaa != claim->at.tags.tbaa);
}

// A read that breaks a parameter's promise is only poison, and only if the write has come first.
static bool holds(const sim_prover *p, const sim_claim *a, const sim_claim *b, bool a_is_first) {
  if (!a->writes && !b->writes) return true;
  const bool is_claimed =
      irv_sim_tags_part(&a->tags, &b->tags, true) ||
      (!a->is_covered && (a->writes || !(a_is_first || p->lessons.speculates)) &&
       irv_sim_arguments_may_part(p, &a->at, &b->at));
  return !is_claimed || irv_sim_are_disjoint(p, &a->at, &b->at) ||
         irv_sim_tags_part(&a->at.tags, &b->at.tags, false);
}

bool irv_sim_check_claims(sim_prover *p) {
  for (size_t i = 0; i < p->claims.count; i++) {
    const sim_claim *bold = p->claims.items[i];
    if (!is_bold(bold)) continue;
    if (!irv_sim_tick(p)) return false;
    for (size_t k = 0; k < p->claims.count; k++) {
      if (holds(p, bold, p->claims.items[k], i < k)) continue;
      if (!bold->is_covered && !bold->writes && !p->lessons.speculates)
        p->has_learnt = p->lessons.speculates = true;
      p->obstacle_at[SIM_SOURCE] = bold->inst;
      p->obstacle_at[SIM_TARGET] = p->claims.items[k]->inst;
      return irv_sim_fail(p, bold->is_covered
                                 ? "metadata that parts accesses which the source does not part"
                                 : "an added access that noalias or metadata may rule out");
    }
  }
  return true;
}
