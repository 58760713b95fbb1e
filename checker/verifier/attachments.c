// Attachments: where each kind may stand, and the form of its node.
#include "checker/verifier/rules.h"

#include "ir/core/inst_query.h"

static irv_md *only_operand(const irv_md_node *node) {
  return node->num_operands == 1 ? irv_node_operand(node, 0) : NULL;
}

static const irv_symbol *text_at(const irv_md_node *node, uint32_t index) {
  return index < node->num_operands ? irv_md_text(irv_node_operand(node, index)) : NULL;
}

static const irv_value *int_at(const irv_md_node *node, uint32_t index) {
  return index < node->num_operands ? irv_md_int(irv_node_operand(node, index)) : NULL;
}

// Says whether every operand is an integer, a string, or a node that passes a test.
static bool all_ints(const irv_md_node *node, uint32_t first) {
  for (uint32_t i = first; i < node->num_operands; i++)
    if (!int_at(node, i)) return false;
  return true;
}

static bool all_strings(const irv_md_node *node) {
  for (uint32_t i = 0; i < node->num_operands; i++)
    if (!text_at(node, i)) return false;
  return true;
}

static bool all_nodes(const irv_md_node *node, bool (*test)(const irv_md_node *)) {
  for (uint32_t i = 0; i < node->num_operands; i++) {
    const irv_md_node *part = irv_as_node(irv_node_operand(node, i));
    if (!part || !test(part)) return false;
  }
  return true;
}

// Says whether the ranges that start at operands `a` and `b` overlap or touch: the start of one
// lies within the other, its end included. `ordered` gets whether `a` starts lower, as signed.
static bool ranges_meet(const irv_md_node *node, uint32_t a, uint32_t b, bool *ordered) {
  const uint32_t at[4] = {a, a + 1, b, b + 1};
  const uint32_t bits = int_at(node, a)->type->bits;
  mpz_t end[4], size, distance;
  mpz_inits(end[0], end[1], end[2], end[3], size, distance, NULL);
  for (int i = 0; i < 4; i++) irv_const_to_mpz(int_at(node, at[i]), true, end[i]);
  bool meet = false;
  for (int low = 0; low <= 2; low += 2) {
    mpz_sub(size, end[low + 1], end[low]);
    mpz_fdiv_r_2exp(size, size, bits);
    mpz_sub(distance, end[2 - low], end[low]);
    mpz_fdiv_r_2exp(distance, distance, bits);
    meet |= mpz_cmp(distance, size) <= 0;
  }
  *ordered = mpz_cmp(end[0], end[2]) < 0;
  mpz_clears(end[0], end[1], end[2], end[3], size, distance, NULL);
  return meet;
}

static bool ranges(irv_checker *c, const irv_md_node *node, uint32_t bits, bool may_be_full) {
  const uint32_t count = node->num_operands;
  IRV_REQUIRE(count && count % 2 == 0, RANGE, "ranges come as one or more pairs");
  for (uint32_t i = 0; i < count; i++)
    IRV_REQUIRE(int_at(node, i) && int_at(node, i)->type->bits == bits, RANGE,
                "each bound must be an integer of the value's type");
  bool ordered;
  for (uint32_t i = 0; i < count; i += 2) {
    IRV_REQUIRE_SINCE(19,
                      int_at(node, i) != int_at(node, i + 1) ||
                          (may_be_full && irv_const_is_all_ones(int_at(node, i))),
                      RANGE, "a range is empty or full");
    IRV_REQUIRE(!i || (!ranges_meet(node, i - 2, i, &ordered) && ordered), RANGE,
                "ranges must ascend, and neither overlap nor touch");
  }
  IRV_REQUIRE(count <= 4 || !ranges_meet(node, 0, count - 2, &ordered), RANGE,
              "the last range wraps into the first");
  return true;
}

static bool branch_weights(irv_checker *c, const irv_inst *inst, const irv_md_node *node) {
  const irv_opcode code = inst->op.code;
  const uint32_t first = irv_symbol_is(text_at(node, 1), "expected") ? 2 : 1;
  const uint32_t count = node->num_operands - first;
  const uint32_t wanted = code == IRV_OP_CALL     ? 1
                          : code == IRV_OP_SELECT ? 2
                                                  : irv_inst_num_successors(inst);
  IRV_REQUIRE(code == IRV_OP_BR || code == IRV_OP_SWITCH || code == IRV_OP_INDIRECTBR ||
                  code == IRV_OP_SELECT || irv_inst_is_call(inst),
              PROFILE, "%s has no branch weights", irv_inst_name(inst));
  IRV_REQUIRE(count == wanted || (code == IRV_OP_INVOKE && count == 1), PROFILE,
              "it has %u weights, not %u", count, wanted);
  IRV_REQUIRE(all_ints(node, first), PROFILE, "a weight is no integer");
  return true;
}

static bool profile(irv_checker *c, const irv_value *owner, const irv_md_node *node) {
  const irv_symbol *kind = text_at(node, 0);
  const irv_inst *inst = irv_as_inst(owner);
  IRV_REQUIRE(kind, PROFILE, "!prof starts with a string");
  if (irv_symbol_is(kind, "unknown")) {
    IRV_REQUIRE_SINCE(22, node->num_operands == 2 && text_at(node, 1) && text_at(node, 1)->size,
                      PROFILE, "an unknown profile names the pass that made it");
    return true;
  }
  IRV_REQUIRE(node->num_operands >= 2, PROFILE, "!prof has no counts");
  if (!inst) {
    IRV_REQUIRE((irv_symbol_is(kind, "function_entry_count") ||
                 irv_symbol_is(kind, "synthetic_function_entry_count")) &&
                    irv_md_value(irv_node_operand(node, 1)),
                PROFILE, "a function's !prof is an entry count");
    return true;
  }
  if (irv_symbol_is(kind, "branch_weights")) return branch_weights(c, inst, node);
  IRV_REQUIRE_SINCE(22, irv_symbol_is(kind, "VP"), PROFILE, "\"%s\" is no kind of profile",
                    kind->data);
  IRV_REQUIRE_SINCE(22,
                    int_at(node, 1) && irv_const_low_bits(int_at(node, 1)) <= 2 &&
                        node->num_operands % 2 &&
                        (irv_const_low_bits(int_at(node, 1)) == 2 || irv_inst_is_call(inst)),
                    PROFILE, "a value profile is a kind, a total and pairs, on a call");
  return true;
}

static bool is_identified(const irv_md_node *node) {
  return irv_node_operand(node, 0) == &node->md || text_at(node, 0);
}

static bool is_scope(const irv_md_node *scope) {
  if (scope->num_operands - 2 > 1 || !is_identified(scope) ||
      (scope->num_operands == 3 && !text_at(scope, 2)))
    return false;
  const irv_md_node *domain = irv_as_node(irv_node_operand(scope, 1));
  return domain && domain->num_operands - 1 <= 1 && is_identified(domain) &&
         (domain->num_operands == 1 || text_at(domain, 1));
}

bool irv_rule_scope_list(irv_checker *c, const irv_md_node *list) {
  IRV_REQUIRE(!irv_check_mark(c, list, IRV_MARK_SCOPE_LIST) || all_nodes(list, is_scope),
              ALIAS_SCOPE, "a scope is itself or a name, a domain, and perhaps a description");
  return true;
}

// Tests of the form of a node.

static bool is_empty(const irv_md_node *node) { return !node->num_operands; }

static bool is_size(const irv_md_node *node) {
  return node->num_operands == 1 && int_at(node, 0) && int_at(node, 0)->type->bits == 64;
}

static bool is_alignment(const irv_md_node *node) {
  const uint64_t bytes = is_size(node) ? irv_const_low_bits(int_at(node, 0)) : 0;
  return bytes - 1 < UINT64_C(1) << 32 && !(bytes & (bytes - 1));
}

static bool is_accuracy(const irv_md_node *node) {
  const irv_value *value = irv_md_value(only_operand(node));
  return value && value->kind == IRV_VALUE_FLOAT && value->type->kind == IRV_TYPE_FLOAT &&
         irv_const_low_bits(value) - 1 < 0x7f7fffff;
}

static bool is_access_group(const irv_md_node *node) {
  return !node->num_operands && node->storage == IRV_DISTINCT;
}

static bool is_access_groups(const irv_md_node *node) { return all_nodes(node, is_access_group); }

static bool is_annotation(const irv_md_node *node) {
  for (uint32_t i = 0; i < node->num_operands; i++) {
    const irv_md_node *tuple = irv_as_node_of(irv_node_operand(node, i), IRV_NODE_TUPLE);
    if (!text_at(node, i) && !(tuple && all_strings(tuple))) return false;
  }
  return node->num_operands && node->kind == IRV_NODE_TUPLE;
}

static bool is_call_stack(const irv_md_node *node) {
  return node->num_operands && all_ints(node, 0);
}

static bool is_allocation_context(const irv_md_node *node) {
  const irv_md_node *stack = text_at(node, 1) ? irv_as_node(irv_node_operand(node, 0)) : NULL;
  uint32_t i = 1;
  while (text_at(node, i)) i++;
  for (; i < node->num_operands; i++) {
    const irv_md_node *sizes = irv_as_node(irv_node_operand(node, i));
    if (!sizes ? !int_at(node, i) : sizes->num_operands != 2 || !all_ints(sizes, 0)) return false;
  }
  return stack && is_call_stack(stack);
}

static bool is_memory_profile(const irv_md_node *node) {
  return node->num_operands && all_nodes(node, is_allocation_context);
}

static bool is_string_pair(const irv_md_node *node) {
  return node->num_operands == 2 && all_strings(node);
}

static bool is_relaxation(const irv_md_node *node) {
  return is_string_pair(node) || (node->kind == IRV_NODE_TUPLE && all_nodes(node, is_string_pair));
}

static bool is_generalised_type(const irv_md_node *node) {
  static const char suffix[] = ".generalized";
  const irv_symbol *name = text_at(node, 1);
  return name && name->size >= strlen(suffix) &&
         !strcmp(name->data + name->size - strlen(suffix), suffix);
}

static bool is_type_list(const irv_md_node *node) { return all_nodes(node, is_generalised_type); }

static bool is_capture_list(const irv_md_node *node) {
  for (uint32_t i = 0; i < node->num_operands; i++) {
    const irv_symbol *part = text_at(node, i);
    if (!irv_symbol_is(part, "address") && !irv_symbol_is(part, "address_is_null") &&
        !irv_symbol_is(part, "provenance") && !irv_symbol_is(part, "read_provenance"))
      return false;
  }
  return node->num_operands;
}

static bool is_allocation_token(const irv_md_node *node) {
  return node->num_operands == 2 && text_at(node, 0) && int_at(node, 1);
}

#define OP(name) (UINT64_C(1) << (IRV_OP_##name - IRV_OP_INVOKE))
#define CALLS (OP(CALL) | OP(INVOKE) | OP(CALLBR))
#define ACCESSES (OP(LOAD) | OP(STORE) | OP(CMPXCHG) | OP(ATOMICRMW))

static bool is_class_mask(const irv_md_node *node) {
  const irv_value *mask = node->num_operands == 1 ? irv_md_value(irv_node_operand(node, 0)) : NULL;
  return mask && mask->kind == IRV_VALUE_INT && mask->type->bits == 32 &&
         irv_const_low_bits(mask) - 1 < IRV_FP_ALL;
}

// What the kinds on instructions demand. Zero and NULL demand nothing.
static const struct kind_rule {
  unsigned since;
  uint64_t opcodes;
  irv_domain result;
  bool (*has_form)(const irv_md_node *);
  const char *form;
} kind_rules[IRV_NUM_FIXED_KINDS] = {
    [IRV_KIND_TBAA] = {14, ACCESSES | OP(CALL) | OP(VA_ARG)},
    [IRV_KIND_FPMATH] = {14, 0, IRV_DOMAIN_FLOAT, is_accuracy, "a finite float above zero"},
    [IRV_KIND_RANGE] = {14, OP(LOAD) | OP(CALL) | OP(INVOKE), IRV_DOMAIN_INT},
    [IRV_KIND_NONNULL] = {14, OP(LOAD), IRV_DOMAIN_POINTER, is_empty, "nothing"},
    [IRV_KIND_DEREFERENCEABLE] = {14, OP(LOAD) | OP(INTTOPTR), IRV_DOMAIN_POINTER, is_size,
                                  "one i64"},
    [IRV_KIND_DEREFERENCEABLE_OR_NULL] = {14, OP(LOAD) | OP(INTTOPTR), IRV_DOMAIN_POINTER, is_size,
                                          "one i64"},
    [IRV_KIND_INVARIANT_GROUP] = {14, OP(LOAD) | OP(STORE)},
    [IRV_KIND_ALIGN] = {14, OP(LOAD), IRV_DOMAIN_POINTER, is_alignment,
                        "one i64, a power of two up to 2^32"},
    [IRV_KIND_ACCESS_GROUP] = {15, 0, 0, is_access_groups, "distinct, empty nodes"},
    [IRV_KIND_ANNOTATION] = {14, 0, 0, is_annotation, "strings, or tuples of them"},
    [IRV_KIND_MEMPROF] = {15, CALLS, 0, is_memory_profile, "call stacks, each with a tag"},
    [IRV_KIND_CALLSITE] = {15, CALLS, 0, is_call_stack, "one or more integers"},
    [IRV_KIND_MMRA] = {19, ACCESSES | CALLS | OP(FENCE), 0, is_relaxation, "pairs of strings"},
    [IRV_KIND_NOALIAS_ADDRSPACE] = {22, ACCESSES | OP(CALL)},
    [IRV_KIND_CALLEE_TYPE] = {22, CALLS, 0, is_type_list, "generalized types"},
    [IRV_KIND_NOFREE] = {22, OP(INTTOPTR), IRV_DOMAIN_POINTER, is_empty, "nothing"},
    [IRV_KIND_CAPTURES] = {22, OP(STORE), 0, is_capture_list, "the names of captured parts"},
    [IRV_KIND_ALLOC_TOKEN] = {22, CALLS, 0, is_allocation_token, "a string and an integer"},
    [IRV_KIND_NOFPCLASS] = {23, OP(LOAD), 0, is_class_mask, "one i32, a set of classes"},
};

static bool by_table(irv_checker *c, const irv_inst *inst, irv_md_kind kind,
                     const irv_md_node *node) {
  const struct kind_rule *rule = &kind_rules[kind];
  const irv_type *type = inst->value.type;
  const char *name = irv_md_kind_name(c->module->context, kind)->data;
  IRV_REQUIRE(!rule->opcodes ||
                  (inst->op.code >= IRV_OP_INVOKE && inst->op.code <= IRV_OP_CLEANUPPAD &&
                   (rule->opcodes >> (inst->op.code - IRV_OP_INVOKE) & 1)),
              ATTACHMENT_PLACE, "!%s cannot stand on %s", name, irv_inst_name(inst));
  IRV_REQUIRE(rule->result == IRV_DOMAIN_POINTER ? irv_type_is_pointer(type)
                                                 : irv_domain_holds(rule->result, type),
              ATTACHMENT_PLACE, "!%s does not suit the result's type", name);
  IRV_REQUIRE(!rule->has_form || rule->has_form(node) ||
                  (rule->has_form == is_empty && c->llvm < IRV_SINCE_EMPTY_ATTACHMENTS),
              ATTACHMENT_FORM, "!%s must hold %s", name, rule->form);
  return true;
}

static bool on_instruction(irv_checker *c, const irv_inst *inst, irv_md_kind kind,
                           const irv_md_node *node) {
  if (kind >= IRV_NUM_FIXED_KINDS || c->llvm < kind_rules[kind].since) return true;
  if (kind_rules[kind].since && !by_table(c, inst, kind, node)) return false;
  switch (kind) {
  case IRV_KIND_TBAA: return irv_rule_tbaa(c, node);
  case IRV_KIND_PROF: return profile(c, &inst->value, node);
  case IRV_KIND_RANGE: return ranges(c, node, irv_type_scalar(inst->value.type)->bits, false);
  case IRV_KIND_NOALIAS_ADDRSPACE: return ranges(c, node, 32, false);
  case IRV_KIND_ALIAS_SCOPE:
  case IRV_KIND_NOALIAS: return irv_rule_scope_list(c, node);
  case IRV_KIND_NOFPCLASS:
    IRV_REQUIRE(irv_rule_holds_floats(inst->value.type), ATTACHMENT_PLACE,
                "!nofpclass does not suit the result's type");
    return true;
  case IRV_KIND_ASSIGN_ID: return irv_rule_debug_assign_id(c, inst, node);
  case IRV_KIND_MMRA:
    IRV_REQUIRE(irv_inst_may_read(inst) || irv_inst_may_write(inst), ATTACHMENT_PLACE,
                "!mmra needs an access to memory");
    return true;
  case IRV_KIND_CAPTURES:
    IRV_REQUIRE(irv_type_is_pointer(irv_inst_operand(inst, 0)->type), ATTACHMENT_PLACE,
                "!captures needs a stored pointer");
    return true;
  default: return true;
  }
}

static bool names_other_global(irv_checker *c, const irv_value *owner, const irv_md_node *node) {
  const irv_value *value = irv_md_value(only_operand(node));
  IRV_REQUIRE(value && irv_type_is_pointer(value->type) &&
                  irv_strip_casts_and_aliases(value) != owner,
              ATTACHMENT_FORM, "the attachment must hold one pointer, to another global");
  return true;
}

static bool on_global(irv_checker *c, const irv_value *owner, const irv_attachment *attachment) {
  const irv_md_node *node = irv_attachment_node(attachment);
  const irv_function *function = irv_as_function(owner);
  const bool repeated = attachment->next && attachment->next->kind == attachment->kind;
  switch (attachment->kind) {
  case IRV_KIND_PROF:
    IRV_REQUIRE(owner->kind == IRV_VALUE_VARIABLE || (function && function->first && !repeated),
                PROFILE, "only a definition has a !prof, and only one");
    return !function || profile(c, owner, node);
  case IRV_KIND_KCFI_TYPE:
    IRV_REQUIRE_SINCE(16,
                      !function || (!(repeated && function->first) && only_operand(node) &&
                                    int_at(node, 0) && int_at(node, 0)->type->bits == 32),
                      ATTACHMENT_FORM, "a function has one !kcfi_type, of one i32");
    return true;
  case IRV_KIND_ASSOCIATED:
    return c->llvm < IRV_SINCE_ASSOCIATED_CHECKED || names_other_global(c, owner, node);
  case IRV_KIND_IMPLICIT_REF:
    return c->llvm < IRV_SINCE_IMPLICIT_REF || names_other_global(c, owner, node);
  case IRV_KIND_ABSOLUTE_SYMBOL:
    return c->llvm < IRV_SINCE_ABSOLUTE_SYMBOL_CHECKED ||
           ranges(c, node,
                  irv_layout_pointer(c->module->layout, owner->type->address_space)->pointer_bits,
                  true);
  default: return true;
  }
}

// Says whether the kind goes, or loses its locations, when debug info is stripped.
static bool is_debug_kind(const irv_checker *c, irv_md_kind kind) {
  return kind == IRV_KIND_DBG || kind == IRV_KIND_LOOP || kind == IRV_KIND_ASSIGN_ID ||
         (kind >= IRV_NUM_FIXED_KINDS &&
          irv_symbol_is(irv_md_kind_name(c->module->context, kind), "heapallocsite"));
}

static bool holds_no_location(irv_checker *c, const irv_md_node *node) {
  for (uint32_t i = 0; node->kind == IRV_NODE_TUPLE && i < node->num_operands; i++)
    IRV_REQUIRE(!irv_as_node_of(irv_node_operand(node, i), IRV_NODE_LOCATION), ATTACHMENT_FORM,
                "only !dbg and !llvm.loop may hold a location");
  return true;
}

void irv_rule_attachments(irv_checker *c, const irv_value *owner) {
  const irv_inst *inst = irv_as_inst(owner);
  for (const irv_attachment *it = irv_attachments(owner); it; it = it->next) {
    const irv_md_node *node = irv_attachment_node(it);
    const bool firm = !is_debug_kind(c, it->kind);
    if (it->kind == IRV_KIND_DBG)
      irv_rule_debug_attachment(c, owner, node);
    else if (inst)
      on_instruction(c, inst, it->kind, node);
    else
      on_global(c, owner, it);
    if (irv_rule_reach_node(c, node, firm) && firm && inst) holds_no_location(c, node);
  }
}
