// Attributes, metadata and assumptions that speak of one value.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/encode/problem.h"

static irv_term in_range(irv_side *side, irv_term x, const irv_value *low, const irv_value *high) {
  const irv_term from = irv_bv_words(side->graph, x->width, irv_const_words(low));
  const irv_term to = irv_bv_words(side->graph, x->width, irv_const_words(high));
  return irv_bv_ult(irv_bv_sub(x, from), irv_bv_sub(to, from));
}

static irv_term breaks_facts(irv_side *side, const irv_facts *f, irv_sym x) {
  if (x.number) return irv_enc_is_class(side, x, f->excluded_classes);
  if (!x.object) return side->no;
  const irv_term misaligned = irv_bv_not(irv_enc_is_aligned(side, x, f->align));
  return f->nonnull ? either(misaligned, irv_enc_is_null(side, x)) : misaligned;
}

static void check_dereferenceable(irv_side *side, const irv_facts *f, irv_sym pointer) {
  const irv_access access = f->writable ? IRV_ACCESS_READ_WRITE : IRV_ACCESS_READ;
  irv_term holds = side->yes;
  if (f->dereferenceable)
    holds =
        irv_enc_is_accessible(side, pointer, irv_enc_fixed_size(side, f->dereferenceable), access);
  if (f->dereferenceable_or_null > f->dereferenceable)
    holds = both(holds, either(irv_enc_is_null(side, pointer),
                               irv_enc_is_accessible(
                                   side, pointer,
                                   irv_enc_fixed_size(side, f->dereferenceable_or_null), access)));
  irv_enc_undefined_if(side, irv_bv_not(holds));
}

// Applies what makes a value that breaks the facts undefined behaviour.
static irv_syms insist(irv_side *side, const irv_facts *f, irv_syms value) {
  if (!f->noundef && !f->dereferenceable && !f->dereferenceable_or_null) return value;
  value = irv_enc_well_defined(side, value);
  for (uint32_t i = 0; i < value.count; i++)
    if (value.at[i].object) check_dereferenceable(side, f, value.at[i]);
  return value;
}

// An sret or byref argument is dereferenceable too.
static irv_facts facts_of(const irv_side *side, const irv_attr_set *first,
                          const irv_attr_set *second) {
  irv_facts f = irv_facts_of(side->problem->layout, first, second);
  f.dereferenceable = IRV_MAX(f.dereferenceable, f.pointee);
  return f;
}

irv_syms irv_enc_apply_attrs(irv_side *side, irv_syms value, const irv_attr_set *first,
                             const irv_attr_set *second) {
  if (!first && !second) return value;
  const irv_facts f = facts_of(side, first, second);
  value = irv_enc_copy(side, value);
  for (irv_sym *x = value.at; x < value.at + value.count; x++) {
    for (size_t i = 0; i < IRV_COUNT_OF(f.ranges) && f.ranges[i]; i++)
      x->poison = irv_bv_implies(
          in_range(side, x->bits, f.ranges[i]->bounds[0], f.ranges[i]->bounds[1]), x->poison);
    x->poison = either(x->poison, breaks_facts(side, &f, *x));
  }
  return insist(side, &f, value);
}

void irv_enc_store_back(irv_side *side, irv_syms argument, const irv_attr_set *first,
                        const irv_attr_set *second) {
  const irv_facts f = facts_of(side, first, second);
  const uint64_t size = f.promises.stored_back;
  if (!size || argument.count != 1) return;
  const irv_term reached = f.dereferenceable
                               ? side->now.reached
                               : but_not(side->now.reached, irv_enc_is_null(side, *argument.at));
  side->writes_widely = true;
  const irv_sym_access write = {reached,
                                irv_enc_place(side, *argument.at),
                                irv_enc_fixed_size(side, size),
                                IRV_ACCESS_WRITE,
                                true,
                                true};
  irv_enc_keep_access(side, write);
  IRV_PUSH(side->writes, (irv_sym_write){write, side->is_target ? side->now.events : NULL});
}

static uint64_t number_in(const irv_inst *inst, irv_md_kind kind) {
  const irv_md_node *node = irv_attachment_get(&inst->value, kind);
  uint64_t number = 0;
  if (node && node->num_operands)
    irv_const_to_uint(irv_md_value(irv_node_operand(node, 0)), &number);
  return number;
}

static irv_term in_ranges(irv_side *side, const irv_md_node *ranges, irv_term x) {
  irv_term inside = side->no;
  for (uint32_t i = 0; i + 1 < ranges->num_operands; i += 2)
    inside = either(inside, in_range(side, x, irv_md_value(irv_node_operand(ranges, i)),
                                     irv_md_value(irv_node_operand(ranges, i + 1))));
  return inside;
}

irv_syms irv_enc_apply_metadata(irv_side *side, irv_syms value) {
  const irv_inst *inst = side->site.inst;
  if (!inst->attachments) return value;
  const irv_facts f = {.noundef = irv_attachment_get(&inst->value, IRV_KIND_NOUNDEF),
                       .nonnull = irv_attachment_get(&inst->value, IRV_KIND_NONNULL),
                       .align = number_in(inst, IRV_KIND_ALIGN),
                       .excluded_classes = number_in(inst, IRV_KIND_NOFPCLASS),
                       .dereferenceable = number_in(inst, IRV_KIND_DEREFERENCEABLE),
                       .dereferenceable_or_null =
                           number_in(inst, IRV_KIND_DEREFERENCEABLE_OR_NULL)};
  const irv_md_node *ranges = irv_attachment_get(&inst->value, IRV_KIND_RANGE);
  value = irv_enc_copy(side, value);
  for (irv_sym *x = value.at; x < value.at + value.count; x++) {
    irv_term broken = breaks_facts(side, &f, *x);
    if (ranges) broken = irv_bv_implies(in_ranges(side, ranges, x->bits), broken);
    if (side->problem->rules.bad_metadata_is_ub) {
      irv_enc_undefined_if(side, but_not(broken, x->poison));
      // The interpreter gives a target today's milder rule, so it may rightly deny a model.
      if (side->is_target && may_hold(broken)) side->problem->inexact = true;
    }
    x->poison = either(x->poison, broken);
  }
  return insist(side, &f, value);
}

static irv_term assumed_alignment(irv_side *side, const irv_sym *in, uint32_t count) {
  irv_term address = irv_enc_address(side, in[0]);
  if (count > 2) address = irv_bv_sub(address, irv_bv_resize(in[2].bits, address->width, true));
  const irv_term align = irv_bv_resize(in[1].bits, address->width, false);
  const irv_term below = plus(align, UINT64_MAX);
  // With an alignment that is no power of two, the pointer must be null.
  return irv_bv_is_zero(
      irv_bv_ite(irv_bv_is_zero(irv_bv_and(align, below)), irv_bv_and(address, below), address));
}

static void assume_bundle(irv_side *side, const irv_symbol *tag, const irv_syms *operands,
                          uint32_t count) {
  if (irv_symbol_is(tag, "ignore") || irv_symbol_is(tag, "cold")) return;
  if (irv_symbol_is(tag, "noundef") && count == 1) {
    irv_enc_well_defined(side, operands[0]);
    return;
  }
  const bool is_align = irv_symbol_is(tag, "align") && count >= 2;
  const bool is_size = irv_symbol_is(tag, "dereferenceable") && count == 2;
  bool known = (is_align || is_size || irv_symbol_is(tag, "nonnull")) && count && count <= 3;
  for (uint32_t i = 0; known && i < count; i++)
    known = operands[i].count == 1 && !operands[i].at->object == (i > 0);
  if (!known) {
    irv_enc_unmodelled(side, "an operand bundle of llvm.assume");
    return;
  }
  irv_sym in[3];
  for (uint32_t i = 0; i < count; i++) in[i] = irv_enc_well_defined(side, operands[i]).at[0];
  irv_term holds = NULL;
  if (is_align) {
    holds = assumed_alignment(side, in, count);
  } else if (is_size) {
    const irv_term size = irv_enc_size(side, in[1].bits);
    holds = either(irv_bv_is_zero(size), irv_enc_is_accessible(side, in[0], size, IRV_ACCESS_READ));
  } else {
    holds = irv_bv_not(irv_enc_is_null(side, in[0]));
  }
  irv_enc_undefined_if(side, irv_bv_not(holds));
}

void irv_enc_assume_bundles(irv_side *side, const irv_step *step) {
  const irv_bundles *bundles = step->op->bundles;
  const irv_syms *operands = step->operands + 1;
  for (uint32_t i = 0; bundles && i < bundles->count; i++) {
    assume_bundle(side, bundles->items[i].tag, operands, bundles->items[i].num_operands);
    operands += bundles->items[i].num_operands;
  }
}
