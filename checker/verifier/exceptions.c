// Exception handling: pads, the edges that lead to them, and how funclets nest.
#include "checker/verifier/rules.h"

static bool is_op(const irv_value *value, irv_opcode code) {
  const irv_inst *inst = irv_as_inst(value);
  return inst && inst->op.code == code;
}

static bool is_funclet_pad(const irv_value *value) {
  return is_op(value, IRV_OP_CATCHPAD) || is_op(value, IRV_OP_CLEANUPPAD);
}

// Says whether a value is a pad with a parent: any but a landingpad.
static bool is_nested_pad(const irv_value *value) {
  return is_funclet_pad(value) || is_op(value, IRV_OP_CATCHSWITCH);
}

static bool is_none(const irv_value *value) {
  return value->kind == IRV_VALUE_NULL && value->type->kind == IRV_TYPE_TOKEN;
}

static const irv_value *parent_of(const irv_value *pad) { return irv_operand(pad, 0); }

// Returns the pad that a block starts with, or NULL.
static const irv_value *pad_of(const irv_block *block) {
  const irv_inst *first = irv_block_first_non_phi(block);
  return first && irv_opcode_has(first->op.code, IRV_TRAIT_PAD) ? &first->value : NULL;
}

// Returns where a terminator unwinds to, or NULL for the caller.
static const irv_block *unwind_block(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_INVOKE) return irv_inst_successor(inst, 1);
  const bool has_one = inst->op.code == IRV_OP_CLEANUPRET
                           ? inst->value.num_operands == 2
                           : inst->op.code == IRV_OP_CATCHSWITCH && inst->op.has_unwind;
  return has_one ? irv_as_block(irv_inst_operand(inst, 1)) : NULL;
}

// Returns the pad that an invoke stands in, or NULL.
static const irv_value *funclet_of(const irv_inst *call) {
  uint32_t operand = irv_call_num_arguments(call);
  for (uint32_t i = 0; call->op.bundles && i < call->op.bundles->count; i++) {
    const irv_bundle *bundle = &call->op.bundles->items[i];
    if (irv_symbol_is(bundle->tag, "funclet") && bundle->num_operands)
      return irv_inst_operand(call, operand);
    operand += bundle->num_operands;
  }
  return NULL;
}

// An unwind edge may leave any number of pads, and enters exactly one.
static bool edge_nests(irv_checker *c, const irv_inst *from, const irv_value *pad) {
  const irv_value *left = &from->value;
  if (from->op.code == IRV_OP_INVOKE) {
    const irv_function *callee = irv_call_function(from);
    if (callee && callee->intrinsic && irv_call_has_attr(from, IRV_ATTR_NOUNWIND)) return true;
    left = funclet_of(from);
  } else if (from->op.code == IRV_OP_CLEANUPRET) {
    left = irv_inst_operand(from, 0);
    IRV_REQUIRE(left != parent_of(pad), PAD_EDGE, "a cleanupret to it stays within its cleanup");
  }
  irv_cycle_guard guard = {0};
  for (; left && !is_none(left); left = parent_of(left)) {
    IRV_REQUIRE(left != pad, PAD_EDGE, "it would handle an exception raised within itself");
    if (left == parent_of(pad)) return true;
    IRV_REQUIRE(is_nested_pad(left) && !irv_cycle_found(&guard, left), PAD_PARENT,
                "an edge to it comes from pads that do not nest");
  }
  IRV_REQUIRE(is_none(parent_of(pad)), PAD_EDGE, "an edge to it enters two pads at once");
  return true;
}

static bool pad_place(irv_checker *c, const irv_inst *pad) {
  const irv_block *block = pad->block;
  IRV_REQUIRE(pad_of(block) == &pad->value, PAD_PLACE, "only phis may stand before a pad");
  IRV_REQUIRE(block != c->function->first, PAD_PLACE, "the entry block cannot be a pad");
  const irv_cfg_node *node = irv_cfg_at(&c->body.cfg, block);
  for (uint32_t i = 0; i < node->num_predecessors; i++) {
    const irv_inst *from = node->predecessors[i]->last;
    if (pad->op.code == IRV_OP_CATCHPAD) {
      IRV_REQUIRE(&from->value == parent_of(&pad->value) && unwind_block(from) != block, PAD_EDGE,
                  "a catchpad is reached only as a handler of its catchswitch");
      continue;
    }
    const bool invoked = from->op.code == IRV_OP_INVOKE;
    IRV_REQUIRE(unwind_block(from) == block && !(invoked && irv_inst_successor(from, 0) == block) &&
                    (invoked || pad->op.code != IRV_OP_LANDINGPAD),
                PAD_EDGE, "a pad is reached only by unwinding");
    if (pad->op.code != IRV_OP_LANDINGPAD && !edge_nests(c, from, &pad->value)) return false;
  }
  return true;
}

static bool exception_type(irv_checker *c, const irv_type *type) {
  if (!c->body.exception_type) c->body.exception_type = type;
  IRV_REQUIRE(c->body.exception_type == type, LANDINGPAD,
              "a function's landingpads and resumes must agree in type");
  return true;
}

static bool landingpad(irv_checker *c, const irv_inst *inst) {
  IRV_REQUIRE(inst->value.num_operands || (inst->op.flags & IRV_FLAG_CLEANUP), LANDINGPAD,
              "it has no clause and is no cleanup");
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_value *clause = irv_inst_operand(inst, i);
    const bool is_filter = clause->type->kind == IRV_TYPE_ARRAY &&
                           (clause->kind == IRV_VALUE_NULL || clause->kind == IRV_VALUE_AGGREGATE);
    IRV_REQUIRE(is_filter || (irv_is_constant(clause) && irv_type_is_pointer(clause->type)),
                LANDINGPAD, "clause %u is neither a constant pointer nor a list of them", i);
  }
  return exception_type(c, inst->value.type);
}

// Says whether unwinding from within `inner` to `to` leaves `outer`, which is or holds `inner`.
static bool leaves(const irv_value *inner, const irv_value *outer, const irv_block *to) {
  if (!to) return true;
  const irv_value *pad = pad_of(to);
  if (!is_nested_pad(pad)) return false;
  for (; inner != parent_of(pad); inner = parent_of(inner))
    if (inner == outer) return true;
  return false;
}

// Every edge that leaves a funclet leads to one place. That is noted for the search for cycles.
static bool funclet_exits(irv_checker *c, const irv_value *pad) {
  const irv_inst *parent = irv_as_inst(parent_of(pad));
  bool known = is_op(pad, IRV_OP_CATCHPAD);
  const irv_block *exit = known ? unwind_block(parent) : NULL;
  IRV_PUSH(c->values, pad);
  bool agree = true;
  bool nests = true;
  while (c->values.count) {
    const irv_value *inner = IRV_POP(c->values);
    IRV_FOR_EACH_USE (use, inner) {
      const irv_inst *user = irv_as_inst(use->user);
      if (!user || irv_value_function(use->user) != c->function) continue;
      const irv_opcode code = user->op.code;
      if (code == IRV_OP_CLEANUPPAD && use == user->value.operands) {
        if (use->user == pad)
          nests = false;
        else
          IRV_PUSH(c->values, use->user);
      } else if (code == IRV_OP_INVOKE || code == IRV_OP_CLEANUPRET ||
                 (code == IRV_OP_CATCHSWITCH && user->op.has_unwind)) {
        if (!leaves(inner, pad, unwind_block(user))) continue;
        agree &= !known || exit == unwind_block(user);
        exit = unwind_block(user);
        known = true;
      } else if (code != IRV_OP_CALL && code != IRV_OP_CATCHRET && code != IRV_OP_CATCHSWITCH &&
                 code != IRV_OP_CLEANUPPAD) {
        nests = false;
      }
    }
  }
  IRV_REQUIRE(nests, PAD_PARENT, "it is nested in itself, or used as no pad can be");
  IRV_REQUIRE(agree, FUNCLET_UNWIND, "the edges that leave it unwind to different places");
  if (exit && is_op(pad, IRV_OP_CLEANUPPAD)) irv_map_put(&c->per_body, pad, (void *)pad_of(exit));
  return true;
}

static bool unwinds_to_funclet(irv_checker *c, const irv_inst *inst) {
  const irv_block *to = unwind_block(inst);
  IRV_REQUIRE(!to || is_nested_pad(pad_of(to)), PAD_EDGE,
              "it must unwind to a catchswitch or a cleanuppad");
  return true;
}

static bool catchswitch(irv_checker *c, const irv_inst *inst) {
  const uint32_t first = inst->op.has_unwind ? 2 : 1;
  IRV_REQUIRE(first < inst->value.num_operands, PAD_EDGE, "it has no handler");
  for (uint32_t i = first; i < inst->value.num_operands; i++)
    IRV_REQUIRE(is_op(pad_of(irv_as_block(irv_inst_operand(inst, i))), IRV_OP_CATCHPAD), PAD_EDGE,
                "each handler must be a catchpad");
  if (!unwinds_to_funclet(c, inst)) return false;
  if (inst->op.has_unwind)
    irv_map_put(&c->per_body, &inst->value, (void *)pad_of(unwind_block(inst)));
  return true;
}

bool irv_rule_exception_inst(irv_checker *c, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const irv_value *first = inst->value.num_operands ? irv_inst_operand(inst, 0) : NULL;
  switch (code) {
  case IRV_OP_INVOKE:
    IRV_REQUIRE(pad_of(unwind_block(inst)), PAD_EDGE, "it unwinds to a block that is no pad");
    return true;
  case IRV_OP_CATCHRET:
    IRV_REQUIRE(is_op(first, IRV_OP_CATCHPAD), PAD_PARENT, "it must name a catchpad");
    return true;
  case IRV_OP_CLEANUPRET:
    IRV_REQUIRE(is_op(first, IRV_OP_CLEANUPPAD), PAD_PARENT, "it must name a cleanuppad");
    return unwinds_to_funclet(c, inst);
  default: break;
  }
  IRV_REQUIRE(irv_operand(irv_function_value(c->function), IRV_FUNCTION_PERSONALITY), PERSONALITY,
              "%s needs a function with a personality", irv_inst_name(inst));
  if (code == IRV_OP_RESUME) return exception_type(c, first->type);
  if (code == IRV_OP_LANDINGPAD) return pad_place(c, inst) && landingpad(c, inst);
  c->body.has_funclets = true;
  IRV_REQUIRE(inst->value.type->kind == IRV_TYPE_TOKEN, RESULT_TYPE, "a pad gives a token");
  IRV_REQUIRE(code == IRV_OP_CATCHPAD ? is_op(first, IRV_OP_CATCHSWITCH)
                                      : is_none(first) || is_funclet_pad(first),
              PAD_PARENT, "%s cannot stand within that", irv_inst_name(inst));
  return pad_place(c, inst) &&
         (code == IRV_OP_CATCHSWITCH ? catchswitch(c, inst) : funclet_exits(c, &inst->value));
}

static const irv_value *unwinds_to_sibling(const irv_checker *c, const irv_value *pad) {
  const irv_value *next = irv_map_get(&c->per_body, pad);
  return next && parent_of(next) == parent_of(pad) ? next : NULL;
}

void irv_rule_funclet_cycles(irv_checker *c) {
  IRV_FOR_EACH_BLOCK (block, c->function) {
    const irv_value *start = pad_of(block);
    const irv_value *pad = start;
    while (pad && irv_check_mark(c, pad, IRV_MARK_OPEN)) pad = unwinds_to_sibling(c, pad);
    if (pad && !irv_check_marked(c, pad, IRV_MARK_CLOSED)) {
      c->at = pad;
      irv_check_fail(c, IRV_INV_FUNCLET_UNWIND, "pads handle each other's exceptions");
    }
    pad = start;
    while (pad && irv_check_mark(c, pad, IRV_MARK_CLOSED)) pad = unwinds_to_sibling(c, pad);
  }
}
