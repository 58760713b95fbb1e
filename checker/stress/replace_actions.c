// Actions that replace one of a function's values by another, and what the replacement may claim.
#include "checker/stress/actions.h"

#include "ir/analysis/cfg.h"
#include "ir/core/replace.h"

static bool can_replace(const irv_value *old, const irv_value *replacement) {
  if (old == replacement) return false;
  if (!old->uses) return true;
  irv_cfg cfg = irv_cfg_build(irv_value_function(old));
  bool can = true;
  IRV_FOR_EACH_USE (use, old)
    can &= irv_operand_is_plain(irv_as_inst(use->user), irv_use_index(use)) &&
           irv_dominates_use(&cfg, replacement, use);
  irv_cfg_free(&cfg);
  return can;
}

bool irv_act_replace_local(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  if (!can_replace(s->arg[0]->address, s->arg[1]->address)) return false;
  irv_shadow_replace(&s->model, s->arg[0], s->arg[1]);
  irv_replace_all_uses(s->arg[0]->address, s->arg[1]->address);
  return true;
}

void irv_steer_replace_local(void *state, irv_rng *rng, uint32_t *arguments) {
  irv_near_miss miss;
  if (!irv_state_near_miss(state, rng, &miss) || !irv_entity_is_value(miss.ours, IRV_VALUE_INST) ||
      !miss.theirs)
    return;
  arguments[0] = miss.ours->id;
  arguments[1] = miss.theirs->id;
}

// Two claims of one kind, held while the library decides what is left of them.
typedef struct claims {
  irv_md_kind kind;
  irv_md_use both[2];
} claims;

static const irv_value *number_at(const irv_md *node, size_t index) {
  return irv_md_value(irv_node_operand(irv_as_node(node), index));
}

// Says whether a number lies in one of the ranges of a !range.
static bool in_ranges(const irv_md *ranges, const irv_value *number) {
  const uint32_t bits = number->type->bits;
  mpz_t low, size, offset;
  mpz_inits(low, size, offset, NULL);
  bool found = false;
  for (uint32_t i = 0; i < irv_as_node(ranges)->num_operands; i += 2) {
    irv_const_to_mpz(number_at(ranges, i), false, low);
    irv_const_to_mpz(number_at(ranges, i + 1), false, size);
    irv_const_to_mpz(number, false, offset);
    mpz_sub(size, size, low);
    mpz_sub(offset, offset, low);
    mpz_fdiv_r_2exp(size, size, bits);
    mpz_fdiv_r_2exp(offset, offset, bits);
    found |= mpz_cmp(offset, size) < 0;
  }
  mpz_clears(low, size, offset, NULL);
  return found;
}

// Says whether `claim` follows from `given`.
static bool follows(irv_md_kind kind, const irv_md *claim, const irv_md *given) {
  if (claim == given) return true;
  if (kind == IRV_KIND_RANGE) {
    // The claim allows each start of a given range, and no range of the claim ends within one.
    bool allows = true;
    for (uint32_t i = 0; i < irv_as_node(given)->num_operands; i += 2)
      allows &= in_ranges(claim, number_at(given, i));
    for (uint32_t i = 1; i < irv_as_node(claim)->num_operands; i += 2)
      allows &= !in_ranges(given, number_at(claim, i));
    return allows;
  }
  if (kind == IRV_KIND_ALIGN || kind == IRV_KIND_DEREFERENCEABLE ||
      kind == IRV_KIND_DEREFERENCEABLE_OR_NULL)
    return irv_const_low_bits(number_at(claim, 0)) <= irv_const_low_bits(number_at(given, 0));
  return kind == IRV_KIND_FPMATH &&
         irv_const_low_bits(number_at(claim, 0)) >= irv_const_low_bits(number_at(given, 0));
}

// Sets the replacement's attachments as the roles demand. Where both state different facts the
// library may keep any weaker one, so those are listed in `open`; this returns how many.
static size_t predict_attachments(const irv_entity *old, irv_entity *replacement, claims *open) {
  size_t count = 0;
  for (size_t i = 0; i < old->edges.count; i++) {
    const irv_edge edge = old->edges.items[i];
    if (edge.label < IRV_EDGE_ATTACHMENT) continue;
    const irv_kind_role role = irv_md_kind_role(edge.label - IRV_EDGE_ATTACHMENT);
    if (role == IRV_ROLE_CUSTOM ||
        (role == IRV_ROLE_LOCATION && !irv_entity_follow(replacement, edge.label)))
      irv_entity_set(replacement, edge.label, edge.to);
  }
  for (size_t i = replacement->edges.count; i--;) {
    const irv_edge edge = replacement->edges.items[i];
    const irv_md_kind kind = edge.label - IRV_EDGE_ATTACHMENT;
    if (edge.label < IRV_EDGE_ATTACHMENT || irv_md_kind_role(kind) != IRV_ROLE_FACT) continue;
    const irv_entity *given = irv_entity_follow(old, edge.label);
    if (given == edge.to) continue;
    irv_entity_remove(replacement, i);
    if (!given) continue;
    open[count] = (claims){kind};
    irv_md_track(&open[count].both[0], given->address);
    irv_md_track(&open[count++].both[1], edge.to->address);
  }
  return count;
}

// Returns the model's entity for a new fact, a tuple of numbers. Importing it will not do, since
// the step has freed objects whose addresses the model still knows.
static irv_entity *fact_entity(irv_shadow *model, irv_md_node *fact) {
  irv_entities operands = {0};
  for (uint32_t i = 0; i < fact->num_operands; i++) {
    const irv_object number = {(void *)number_at(&fact->md, i), IRV_SORT_VALUE};
    irv_entity *entity = irv_shadow_get(model, irv_view(number, &model->view), NULL, 0);
    IRV_PUSH(operands, irv_shadow_handle(model, entity));
  }
  const irv_shape shape = irv_view((irv_object){fact, IRV_SORT_METADATA}, &model->view);
  irv_entity *entity = irv_shadow_get(model, shape, operands.items, operands.count);
  IRV_VEC_FREE(operands);
  return entity;
}

static void judge_claims(irv_stress_state *s, irv_entity *replacement, claims *open, size_t count) {
  for (claims *each = open; each < open + count; each++) {
    irv_md_node *left = irv_attachment_get(replacement->address, each->kind);
    if (left && follows(each->kind, &left->md, each->both[0].md) &&
        follows(each->kind, &left->md, each->both[1].md))
      irv_entity_set(replacement, IRV_EDGE_ATTACHMENT + each->kind, fact_entity(&s->model, left));
    else if (left)
      irv_stress_fail(s->session, "model-claim", "the replacement's !%s claims more than it did",
                      irv_md_kind_name(s->context, each->kind)->data);
    irv_md_track(&each->both[0], NULL);
    irv_md_track(&each->both[1], NULL);
  }
}

bool irv_act_replace_inst(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_entity *old = s->arg[0];
  irv_entity *replacement = s->arg[1];
  if (!can_replace(old->address, replacement->address)) return false;
  claims open[IRV_NUM_FIXED_KINDS];
  const size_t count = irv_entity_is_value(replacement, IRV_VALUE_INST)
                           ? predict_attachments(old, replacement, open)
                           : 0;
  irv_shadow_replace(&s->model, old, replacement);
  irv_inst_replace(old->address, replacement->address);
  judge_claims(s, replacement, open, count);
  return true;
}

// Finds another instruction with the same operation, and with `same_operands`, those too.
static void steer_to_kin(const irv_stress_state *s, irv_rng *rng, uint32_t *arguments,
                         bool same_operands) {
  const irv_entities *all = &s->model.all;
  for (int draw = 0; draw < 3; draw++) {
    const irv_entity *first = irv_state_any(s, rng, 'l', NULL);
    for (size_t i = all->count; first && i--;) {
      const irv_entity *second = all->items[i];
      if (second == first || !irv_entity_is_value(second, IRV_VALUE_INST) ||
          second->shape.detail != first->shape.detail || second->shape.type != first->shape.type ||
          (same_operands && irv_entity_follow(first, IRV_EDGE_OPERAND) !=
                                irv_entity_follow(second, IRV_EDGE_OPERAND)))
        continue;
      const bool swapped = irv_rng_percent(rng, 50);
      arguments[swapped] = first->id;
      arguments[!swapped] = second->id;
      return;
    }
  }
}

void irv_steer_replace_inst(void *state, irv_rng *rng, uint32_t *arguments) {
  steer_to_kin(state, rng, arguments, false);
}

void irv_steer_merge_insts(void *state, irv_rng *rng, uint32_t *arguments) {
  steer_to_kin(state, rng, arguments, true);
}

bool irv_act_merge_insts(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_entity *survivor = s->arg[0];
  irv_entity *other = s->arg[1];
  if (survivor->shape.contents != other->shape.contents ||
      !irv_inst_can_merge(survivor->address, other->address) ||
      !can_replace(other->address, survivor->address))
    return false;
  claims open[IRV_NUM_FIXED_KINDS];
  const size_t count = predict_attachments(other, survivor, open);
  survivor->shape.flags &= other->shape.flags;
  irv_shadow_replace(&s->model, other, survivor);
  irv_shadow_erase_inst(s, other);
  irv_inst_merge(survivor->address, other->address);
  judge_claims(s, survivor, open, count);
  return true;
}
