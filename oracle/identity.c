#include "oracle/identity.h"

#include "ir/core/attachment.h"
#include "ir/core/module.h"
#include "ir/support/vec.h"
#include "oracle/model/interface.h"
#include "oracle/model/linkage.h"

typedef struct pair {
  const void *source;
  const void *target;
} pair;

typedef IRV_VEC(pair) pair_list;

typedef struct matcher {
  pair_list work; // constants still to compare
  irv_map seen;
  irv_node_pairs nodes;
  bool bodies;
  const irv_global *root; // if set, no other exported function's definition is compared
} matcher;

static bool is_counterpart(const irv_global *source, const irv_global *target) {
  if (source == target) return true;
  if (source->module == target->module || source->value.name != target->value.name) return false;
  return source->value.name || irv_global_counterpart(source, target->module) == target;
}

static bool same_leaf(const irv_md *source, const irv_md *target) {
  const irv_global *a = irv_as_global(irv_md_value(source));
  const irv_global *b = irv_as_global(irv_md_value(target));
  return source == target || (a && b && is_counterpart(a, b));
}

// Compares one pair of nodes, and queues the pairs of their operands.
static bool same_node_step(irv_node_pairs *pairs, pair nodes, pair_list *work, pair_list *added) {
  const irv_md_node *a = nodes.source, *b = nodes.target;
  if (a->kind != b->kind) return false;
  if (a->kind != IRV_NODE_TUPLE) return true; // debug information
  if (a->storage != b->storage || a->num_operands != b->num_operands) return false;
  const void *partner = irv_map_get(&pairs->forward, a);
  if (partner || irv_map_get(&pairs->backward, b)) return partner == b;
  irv_map_put(&pairs->forward, a, (void *)b);
  irv_map_put(&pairs->backward, b, (void *)a);
  IRV_PUSH(*added, nodes);
  for (uint32_t i = 0; i < a->num_operands; i++) {
    const irv_md *x = irv_node_operand(a, i), *y = irv_node_operand(b, i);
    if (irv_as_node(x) && irv_as_node(y))
      IRV_PUSH(*work, (pair){x, y});
    else if (!same_leaf(x, y))
      return false;
  }
  return true;
}

bool irv_same_node(irv_node_pairs *pairs, const irv_md_node *source, const irv_md_node *target) {
  pair_list work = {0}, added = {0};
  bool same = same_node_step(pairs, (pair){source, target}, &work, &added);
  while (same && work.count) same = same_node_step(pairs, IRV_POP(work), &work, &added);
  for (size_t i = 0; !same && i < added.count; i++) {
    irv_map_put(&pairs->forward, added.items[i].source, NULL);
    irv_map_put(&pairs->backward, added.items[i].target, NULL);
  }
  IRV_VEC_FREE(work);
  IRV_VEC_FREE(added);
  return same;
}

void irv_node_pairs_free(irv_node_pairs *pairs) {
  irv_map_free(&pairs->forward);
  irv_map_free(&pairs->backward);
}

// Returns the first attachment from here on that bears on behaviour.
static const irv_attachment *meaningful(const irv_attachment *attachment) {
  while (attachment && irv_md_kind_role(attachment->kind) != IRV_ROLE_FACT &&
         attachment->kind != IRV_KIND_LOOP && attachment->kind != IRV_KIND_ABSOLUTE_SYMBOL &&
         attachment->kind != IRV_KIND_CALLBACK)
    attachment = attachment->next;
  return attachment;
}

static bool same_attachments(matcher *m, const irv_attachment *a, const irv_attachment *b) {
  for (; a = meaningful(a), b = meaningful(b), a && b; a = a->next, b = b->next)
    if (a->kind != b->kind ||
        !irv_same_node(&m->nodes, irv_attachment_node(a), irv_attachment_node(b)))
      return false;
  return !a && !b;
}

// Compares two operands as far as it can at once, and queues the rest.
static bool same_operand(matcher *m, const irv_value *a, const irv_value *b) {
  if (!a || !b) return a == b;
  if (a->kind != b->kind || a->type != b->type) return false;
  if (irv_is_local(a)) return a->index == b->index;
  if (a == b) return true;
  if (a->kind == IRV_VALUE_METADATA) {
    const irv_md_node *x = irv_as_node(irv_value_as_md(a)), *y = irv_as_node(irv_value_as_md(b));
    return x && y && irv_same_node(&m->nodes, x, y);
  }
  if (irv_is_global(a) ? !is_counterpart(irv_as_global(a), irv_as_global(b)) : !a->num_operands)
    return false;
  irv_map_entry *entry = irv_map_at(&m->seen, a);
  if (entry->pointer) return entry->pointer == b;
  entry->pointer = (void *)b;
  IRV_PUSH(m->work, (pair){a, b});
  return true;
}

static bool same_operands(matcher *m, const irv_value *a, const irv_value *b) {
  if (a->num_operands != b->num_operands) return false;
  for (uint32_t i = 0; i < a->num_operands; i++)
    if (!same_operand(m, irv_operand(a, i), irv_operand(b, i))) return false;
  return true;
}

static bool same_body(matcher *m, const irv_function *source, const irv_function *target) {
  irv_function_number(source);
  irv_function_number(target);
  if (source->num_blocks != target->num_blocks || source->num_values != target->num_values)
    return false;
  for (const irv_block *x = source->first, *y = target->first; x; x = x->next, y = y->next) {
    const irv_inst *a = x->first, *b = y->first;
    for (; a && b; a = a->next, b = b->next)
      if (a->value.type != b->value.type || !irv_operation_equal(&a->op, &b->op) ||
          !same_operands(m, &a->value, &b->value) ||
          !same_attachments(m, a->attachments, b->attachments))
        return false;
    if (a || b) return false;
  }
  return true;
}

static bool same_global(matcher *m, const irv_global *a, const irv_global *b) {
  const bool is_function = a->value.kind == IRV_VALUE_FUNCTION;
  if (is_function && !m->bodies)
    return !irv_new_claim_through_pointer((const irv_function *)a, (const irv_function *)b);
  if (is_function && m->root && a != m->root && !irv_global_is_local(a) &&
      !irv_global_is_declaration(a))
    return true;
  const irv_global_properties *x = &a->props, *y = &b->props;
  if (a->value_type != b->value_type || x->is_constant != y->is_constant) return false;
  if (a->value.kind == IRV_VALUE_VARIABLE && irv_assured_align(a) > irv_assured_align(b))
    return false;
  // LLVM gives an intrinsic its own attributes, whatever the declaration says.
  if (is_function && ((const irv_function *)a)->intrinsic) return true;
  if (m->bodies &&
      (x->linkage != y->linkage || x->thread_local_mode != y->thread_local_mode ||
       x->unnamed_addr != y->unnamed_addr || x->align != y->align || x->attrs != y->attrs ||
       x->externally_initialized != y->externally_initialized || x->gc != y->gc ||
       x->calling_convention != y->calling_convention || x->section != y->section ||
       !same_attachments(m, a->attachments, b->attachments)))
    return false;
  if (is_function && !same_body(m, (const irv_function *)a, (const irv_function *)b)) return false;
  return same_operands(m, &a->value, &b->value);
}

static bool same_parts(matcher *m, const irv_value *a, const irv_value *b) {
  if (irv_is_global(a)) return same_global(m, irv_as_global(a), irv_as_global(b));
  if (a->kind == IRV_VALUE_EXPR && !irv_operation_equal(irv_operation_of(a), irv_operation_of(b)))
    return false;
  if (a->kind == IRV_VALUE_BLOCK_ADDRESS) {
    irv_function_number(irv_as_function(irv_operand(a, 0)));
    irv_function_number(irv_as_function(irv_operand(b, 0)));
  }
  return same_operands(m, a, b);
}

// Compares what is queued, if all was the `same` so far, and releases the matcher.
static bool finish(matcher *m, bool same) {
  while (same && m->work.count) {
    const pair next = IRV_POP(m->work);
    same = same_parts(m, next.source, next.target);
  }
  IRV_VEC_FREE(m->work);
  irv_map_free(&m->seen);
  irv_node_pairs_free(&m->nodes);
  return same;
}

bool irv_same_function(const irv_function *source, const irv_function *target) {
  if (source->global.module->layout != target->global.module->layout) return false;
  matcher m = {.bodies = true};
  return finish(&m, same_global(&m, &source->global, &target->global));
}

bool irv_same_but_for_exports(const irv_function *source, const irv_function *target) {
  matcher m = {.bodies = true, .root = &source->global};
  return source->global.module->layout == target->global.module->layout &&
         finish(&m, same_global(&m, &source->global, &target->global));
}

bool irv_same_constant(const irv_value *source, const irv_value *target) {
  matcher m = {0};
  return finish(&m, same_operand(&m, source, target));
}
