// The walk over all metadata that a module reaches.
//
// LLVM answers broken debug info by stripping it, with a warning. That cures nothing where the node
// is also held in another way, as by `!named = !{...}`. So nodes held firmly are walked first, and
// a fault in one is an error.
#include "checker/verifier/rules.h"

#include "checker/audit/audit.h"

bool irv_rule_reach_node(irv_checker *c, const irv_md_node *node, bool firm) {
  if (!irv_check_mark(c, node, firm ? IRV_MARK_FIRM : IRV_MARK_SEEN)) return false;
  irv_pending_nodes *pending = firm ? &c->firm_nodes : &c->debug_nodes;
  IRV_PUSH(*pending, (irv_pending_node){node, c->at});
  return true;
}

static bool local_handle(irv_checker *c, const irv_md *md) {
  const irv_value *value = irv_md_value(md);
  if (value && irv_is_constant(value)) irv_rule_constant(c, value);
  IRV_REQUIRE(!value || !irv_is_local(value) || irv_value_function(value) == c->function,
              METADATA_SCOPE, "metadata names a value that is not in this function");
  return true;
}

bool irv_rule_local_metadata(irv_checker *c, const irv_md *md, bool firm) {
  const irv_md_node *node = irv_as_node(md);
  if (!node) return local_handle(c, md);
  if (node->kind != IRV_NODE_ARG_LIST) {
    irv_rule_reach_node(c, node, firm);
    return true;
  }
  for (uint32_t i = 0; i < node->num_operands; i++) {
    IRV_REQUIRE(irv_md_value(irv_node_operand(node, i)), DEBUG_RECORD, "a DIArgList holds values");
    if (!local_handle(c, irv_node_operand(node, i))) return false;
  }
  return true;
}

static bool trip_count(irv_checker *c, const irv_md_node *node) {
  if (!node->num_operands ||
      !irv_symbol_is(irv_md_text(irv_node_operand(node, 0)), "llvm.loop.estimated_trip_count"))
    return true;
  const irv_value *count = node->num_operands == 2 ? irv_md_int(irv_node_operand(node, 1)) : NULL;
  IRV_REQUIRE_SINCE(22, count && count->type->bits <= 32, ATTACHMENT_FORM,
                    "an estimated trip count is one integer of at most 32 bits");
  return true;
}

static void check_node(irv_checker *c, const irv_md_node *node) {
  // The audit of the context covers every node's links.
  const bool audits = (c->groups & (IRV_CHECK_LINKS | IRV_CHECK_CONTEXT)) == IRV_CHECK_LINKS;
  if (node->storage == IRV_TEMPORARY)
    irv_check_fail(c, IRV_INV_UNRESOLVED, "a temporary node is still in use");
  for (uint32_t i = 0; i < node->num_operands; i++) {
    const irv_md *operand = node->operands[i].md;
    if (!operand) continue;
    if (audits) irv_audit_md_use(c, &node->operands[i], node);
    const irv_value *value = irv_md_value(operand);
    if (operand->class_ == IRV_MD_NODE)
      irv_rule_reach_node(c, irv_as_node(operand), c->firm);
    else if (value && irv_is_constant(value))
      irv_rule_constant(c, value);
  }
  if (node->kind == IRV_NODE_TUPLE)
    trip_count(c, node);
  else if (c->groups & IRV_CHECK_DEBUG_INFO)
    irv_rule_debug_node(c, node);
}

static void drain(irv_checker *c, irv_pending_nodes *pending, bool firm) {
  c->firm = firm;
  while (pending->count) {
    const irv_pending_node next = IRV_POP(*pending);
    if (!firm && irv_check_marked(c, next.node, IRV_MARK_FIRM)) continue;
    c->at = next.owner;
    c->node = next.node;
    check_node(c, next.node);
  }
}

void irv_rule_reached_nodes(irv_checker *c) {
  drain(c, &c->firm_nodes, true);
  drain(c, &c->debug_nodes, false);
  c->at = NULL;
  c->node = NULL;
}
