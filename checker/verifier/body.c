// A function's body: the shape of blocks and instructions, branches, phis and dominance.
#include "checker/verifier/rules.h"

// Says whether operand `index` of a terminator or phi must be a block.
static bool wants_block(const irv_inst *inst, uint32_t index) {
  const uint32_t count = inst->value.num_operands;
  switch (inst->op.code) {
  case IRV_OP_PHI:
  case IRV_OP_SWITCH: return index % 2;
  case IRV_OP_BR: return count == 1 || index;
  case IRV_OP_INDIRECTBR:
  case IRV_OP_CLEANUPRET:
  case IRV_OP_CATCHRET:
  case IRV_OP_CATCHSWITCH: return index;
  case IRV_OP_INVOKE:
  case IRV_OP_CALLBR:
    return index + 1 < count && index + 1 + irv_inst_num_successors(inst) >= count;
  default: return false;
  }
}

static bool operand_count(irv_checker *c, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const irv_opcode_info *info = &irv_opcodes[code];
  const uint32_t count = inst->value.num_operands;
  IRV_REQUIRE(count >= info->min_operands && count <= info->max_operands &&
                  !(code == IRV_OP_BR && count == 2) &&
                  !((code == IRV_OP_PHI || code == IRV_OP_SWITCH) && count % 2),
              OPERAND_COUNT, "%s cannot have %u operands", info->name, count);
  if (info->form != IRV_FORM_CALL) return true;
  const irv_type *type = inst->op.type;
  IRV_REQUIRE(type && type->kind == IRV_TYPE_FUNCTION, CALL_SIGNATURE, "it has no function type");
  const uint32_t bundled = inst->op.bundles ? inst->op.bundles->num_operands : 0;
  IRV_REQUIRE(count >= info->min_operands + bundled + type->num_members, CALL_SIGNATURE,
              "it has too few arguments for its type");
  return true;
}

// What every other rule, and the analysis of control flow, takes for granted.
static bool inst_shape(irv_checker *c, const irv_inst *inst) {
  if (!operand_count(c, inst)) return false;
  const bool has_blocks = inst->op.code == IRV_OP_PHI || irv_inst_is_terminator(inst);
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_value *operand = inst->value.operands[i].value;
    IRV_REQUIRE(operand, OPERAND_KIND, "operand %u is missing", i);
    const bool is_block = operand->kind == IRV_VALUE_BLOCK;
    if (has_blocks && wants_block(inst, i))
      IRV_REQUIRE(is_block, OPERAND_KIND, "operand %u must be a block", i);
    else
      IRV_REQUIRE(!is_block || (c->llvm < IRV_SINCE_NO_LABEL_ARGUMENTS && irv_inst_is_call(inst)),
                  OPERAND_KIND, "operand %u cannot be a block", i);
    if (!irv_is_local(operand)) continue;
    const irv_inst *definition = irv_as_inst(operand);
    IRV_REQUIRE((definition && definition->block == inst->block) ||
                    irv_value_function(operand) == c->function,
                OPERAND_SCOPE, "operand %u is not in this function", i);
  }
  return true;
}

static bool block_shape(irv_checker *c, const irv_block *block) {
  c->at = &block->value;
  IRV_REQUIRE(irv_block_terminator(block), TERMINATOR, "the block does not end in a terminator");
  IRV_FOR_EACH_INST (inst, block) {
    c->at = &inst->value;
    IRV_REQUIRE(!inst->next || !irv_inst_is_terminator(inst), TERMINATOR,
                "a terminator stands before the block's end");
    if (!inst_shape(c, inst)) return false;
  }
  return true;
}

static bool phi_entries(irv_checker *c, const irv_inst *phi) {
  const irv_block *block = phi->block;
  const irv_cfg_node *node = c->body.cfg.nodes ? irv_cfg_at(&c->body.cfg, block) : NULL;
  const uint32_t edges = node ? node->num_predecessors : 0;
  IRV_REQUIRE(!phi->previous || phi->previous->op.code == IRV_OP_PHI, PHI_PLACE,
              "a phi follows an instruction that is none");
  IRV_REQUIRE(phi->value.type->kind != IRV_TYPE_TOKEN, RESULT_TYPE, "a phi cannot be a token");
  for (uint32_t i = 0; !phi->previous && i < edges; i++) {
    irv_phi_tally *tally = &c->tallies.items[node->predecessors[i]->value.index];
    if (tally->successor != block) *tally = (irv_phi_tally){.successor = block};
    tally->edges++;
  }
  IRV_REQUIRE(irv_phi_count(phi) == edges, PHI_INCOMING, "it has %u entries for %u incoming edges",
              irv_phi_count(phi), edges);
  if (block->first->op.code != IRV_OP_PHI) return false;
  for (uint32_t i = 0; i < edges; i++) {
    const irv_value *value = irv_phi_value(phi, i);
    irv_phi_tally *tally = &c->tallies.items[irv_phi_block(phi, i)->value.index];
    IRV_REQUIRE(value->type == phi->value.type, OPERAND_TYPE, "entry %u has another type", i);
    if (tally->phi != phi) *tally = (irv_phi_tally){tally->successor, phi, value, tally->edges, 0};
    IRV_REQUIRE(tally->successor == block && ++tally->entries <= tally->edges, PHI_INCOMING,
                "entry %u matches no incoming edge", i);
    IRV_REQUIRE(tally->value == value, PHI_INCOMING, "entry %u gives its block a second value", i);
  }
  return true;
}

static bool switch_cases(irv_checker *c, const irv_inst *inst) {
  const irv_type *type = irv_inst_operand(inst, 0)->type;
  IRV_REQUIRE(irv_type_is_int(type), OPERAND_TYPE, "the condition must be an integer");
  irv_map_clear(&c->scratch);
  for (uint32_t i = 0; i < irv_switch_count(inst); i++) {
    const irv_value *value = irv_switch_value(inst, i);
    IRV_REQUIRE((value->kind == IRV_VALUE_INT || irv_folds_to_number(value)) && value->type == type,
                SWITCH_CASE, "case %u is no number of the condition's type", i);
    IRV_REQUIRE(irv_map_add(&c->scratch, value), SWITCH_CASE, "case %u repeats another", i);
  }
  return true;
}

static bool by_opcode(irv_checker *c, const irv_inst *inst) {
  const irv_type *first = inst->value.num_operands ? irv_inst_operand(inst, 0)->type : NULL;
  switch (inst->op.code) {
  case IRV_OP_RET: {
    const irv_type *result = irv_function_type(c->function)->element;
    IRV_REQUIRE(first ? first == result : irv_type_is_void(result), RETURN_TYPE,
                "it does not return the function's type");
    return true;
  }
  case IRV_OP_BR:
    IRV_REQUIRE(inst->value.num_operands == 1 || irv_type_is_bool(first), OPERAND_TYPE,
                "the condition must be an i1");
    return true;
  case IRV_OP_SWITCH: return switch_cases(c, inst);
  case IRV_OP_INDIRECTBR:
    IRV_REQUIRE(irv_type_is_pointer(first), OPERAND_TYPE, "the address must be a pointer");
    return true;
  case IRV_OP_UNREACHABLE:
  case IRV_OP_VA_ARG: return true;
  case IRV_OP_PHI: return phi_entries(c, inst);
  case IRV_OP_CALL:
  case IRV_OP_CALLBR: return irv_rule_call(c, inst);
  case IRV_OP_INVOKE: return irv_rule_call(c, inst) && irv_rule_exception_inst(c, inst);
  case IRV_OP_RESUME:
  case IRV_OP_CLEANUPRET:
  case IRV_OP_CATCHRET:
  case IRV_OP_CATCHSWITCH:
  case IRV_OP_LANDINGPAD:
  case IRV_OP_CATCHPAD:
  case IRV_OP_CLEANUPPAD: return irv_rule_exception_inst(c, inst);
  case IRV_OP_ALLOCA:
  case IRV_OP_LOAD:
  case IRV_OP_STORE:
  case IRV_OP_FENCE:
  case IRV_OP_CMPXCHG:
  case IRV_OP_ATOMICRMW: return irv_rule_memory_access(c, inst);
  default: return irv_rule_operation(c, &inst->value, &inst->op);
  }
}

static bool dominates(const irv_checker *c, const irv_inst *definition, const irv_inst *user,
                      uint32_t index) {
  if (definition->block == user->block && definition->value.index < user->value.index &&
      user->op.code != IRV_OP_PHI)
    return true;
  return c->body.cfg.nodes &&
         irv_dominates_use(&c->body.cfg, &definition->value, &user->value.operands[index]);
}

static bool operands(irv_checker *c, const irv_inst *inst) {
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_value *operand = inst->value.operands[i].value;
    switch (operand->kind) {
    case IRV_VALUE_INST:
      IRV_REQUIRE(!irv_type_is_void(operand->type), OPERAND_KIND, "operand %u has no value", i);
      IRV_REQUIRE(dominates(c, irv_as_inst(operand), inst, i), DOMINANCE,
                  "operand %u is not defined on every path to it", i);
      break;
    case IRV_VALUE_ARGUMENT:
    case IRV_VALUE_BLOCK:
    case IRV_VALUE_INT: break;
    case IRV_VALUE_INLINE_ASM:
      IRV_REQUIRE(irv_inst_is_call(inst) && i + 1 == inst->value.num_operands, INLINE_ASM,
                  "inline assembly can only be called");
      break;
    case IRV_VALUE_METADATA:
      IRV_REQUIRE(irv_inst_is_call(inst) || irv_opcode_has(inst->op.code, IRV_TRAIT_PAD),
                  OPERAND_KIND, "only a call takes metadata");
      if (!irv_rule_local_metadata(c, irv_value_as_md(operand), true)) return false;
      break;
    default: irv_rule_constant(c, operand);
    }
  }
  return true;
}

static bool instruction(irv_checker *c, const irv_inst *inst) {
  const irv_opcode_info *info = &irv_opcodes[inst->op.code];
  const irv_type *type = inst->value.type;
  const irv_flags flags = inst->op.flags;
  if (irv_type_is_void(type)) {
    IRV_REQUIRE(info->result == IRV_DOMAIN_VOID || info->form == IRV_FORM_CALL, RESULT_TYPE,
                "%s must give a value", info->name);
    IRV_REQUIRE(!inst->value.name, RESULT_TYPE, "it gives no value, but has a name");
  } else {
    IRV_REQUIRE(info->result != IRV_DOMAIN_VOID && type->kind > IRV_TYPE_METADATA &&
                    type->kind != IRV_TYPE_FUNCTION,
                RESULT_TYPE, "%s cannot give this type", info->name);
    if (!irv_rule_type(c, type)) return false;
  }
  if (flags) {
    const irv_flags stray = flags & ~info->flags;
    IRV_REQUIRE(!stray, FLAGS, "%s cannot be %s", info->name, irv_flag_name(stray & -stray));
    IRV_REQUIRE(!(flags & IRV_FLAGS_FAST) || irv_inst_takes_fast_math(inst), FLAGS,
                "fast-math flags need a floating-point type");
  }
  return by_opcode(c, inst) && operands(c, inst);
}

static void block_contents(irv_checker *c, const irv_block *block) {
  IRV_FOR_EACH_INST (inst, block) {
    c->at = &inst->value;
    if (instruction(c, inst) && inst->attachments) irv_rule_attachments(c, &inst->value);
    if (!inst->records) continue;
    if (inst->op.code == IRV_OP_PHI)
      irv_check_fail(c, IRV_INV_PHI_PLACE, "a debug record stands before a phi");
    irv_rule_debug_records(c, inst->records);
  }
  if (block->trailing_records)
    irv_check_fail(c, IRV_INV_TERMINATOR, "debug records follow the terminator");
}

static void analyse_control_flow(irv_checker *c, const irv_function *function) {
  irv_function_number(function);
  if (!function->first->next && !irv_inst_num_successors(function->first->last)) return;
  c->body.cfg = irv_cfg_build(function);
  IRV_RESERVE(c->tallies, function->num_blocks);
  memset(c->tallies.items, 0, function->num_blocks * sizeof *c->tallies.items);
  c->at = &function->first->value;
  if (irv_cfg_at(&c->body.cfg, function->first)->num_predecessors)
    irv_check_fail(c, IRV_INV_ENTRY_BLOCK, "the entry block has a predecessor");
}

void irv_rule_body(irv_checker *c, const irv_function *function) {
  c->function = function;
  bool shaped = true;
  IRV_FOR_EACH_BLOCK (block, function) shaped &= block_shape(c, block);
  if (shaped) {
    const irv_md_node *subprogram = irv_attachment_get(irv_function_value(function), IRV_KIND_DBG);
    c->body.subprogram = irv_as_node_of(irv_node_md(subprogram), IRV_NODE_SUBPROGRAM);
    analyse_control_flow(c, function);
    const size_t errors = c->num_errors;
    IRV_FOR_EACH_BLOCK (block, function) block_contents(c, block);
    if (c->body.has_funclets && c->num_errors == errors) irv_rule_funclet_cycles(c);
    if (c->body.controls_convergence) irv_rule_convergence(c);
    if (c->body.cfg.nodes) irv_cfg_free(&c->body.cfg);
    if (c->per_body.count) irv_map_clear(&c->per_body);
  }
  c->body = (irv_body_state){0};
  c->parameters.count = 0;
  c->function = NULL;
}
