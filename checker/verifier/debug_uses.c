// How code refers to debug info: attachments, records and calls.
#include "checker/verifier/rules.h"

#include "ir/core/debug_info.h"

// Returns the next link on the way to a subprogram, or NULL.
static const irv_md_node *outward(const irv_md_node *node) {
  if (node->kind == IRV_NODE_LOCATION && irv_di_operand(node, IRV_DI_INLINED_AT))
    return irv_as_node_of(irv_di_operand(node, IRV_DI_INLINED_AT), IRV_NODE_LOCATION);
  if (node->kind != IRV_NODE_LOCATION && !irv_di_is_local_scope(&node->md)) return NULL;
  const irv_md *scope = irv_di_operand(node, IRV_DI_SCOPE);
  return irv_di_is_local_scope(scope) ? irv_as_node(scope) : NULL;
}

// Every link but the first remembers the answer, so that long chains are walked once.
const irv_md_node *irv_rule_debug_home(irv_checker *c, const irv_md_node *node) {
  irv_cycle_guard guard = {0};
  const irv_md_node *end = node;
  const irv_map_entry *known = NULL;
  size_t steps = 0;
  for (; end && end->kind != IRV_NODE_SUBPROGRAM; steps++) {
    if (steps && (known = irv_map_find(&c->facts, end))) break;
    end = irv_cycle_found(&guard, end) ? NULL : outward(end);
  }
  const irv_md_node *home = known ? known->pointer : end;
  for (size_t i = 1; i < steps; i++) irv_map_put(&c->facts, node = outward(node), (void *)home);
  return home;
}

static bool location(irv_checker *c, const irv_md_node *node) {
  IRV_REQUIRE(node && node->kind == IRV_NODE_LOCATION, DEBUG_ATTACHMENT,
              "its location is no DILocation");
  if (!c->body.subprogram || node == c->body.last_location) return true;
  c->body.last_location = node;
  IRV_REQUIRE(irv_rule_debug_home(c, node) == c->body.subprogram, DEBUG_SCOPE,
              "its location lies outside the function's subprogram");
  return true;
}

bool irv_rule_debug_attachment(irv_checker *c, const irv_value *owner, const irv_md_node *node) {
  if (irv_as_inst(owner)) return location(c, node);
  const irv_function *function = irv_as_function(owner);
  if (!function) {
    IRV_REQUIRE(owner->kind == IRV_VALUE_VARIABLE &&
                    node->kind == IRV_NODE_GLOBAL_VARIABLE_EXPRESSION,
                DEBUG_ATTACHMENT, "a variable's !dbg is a DIGlobalVariableExpression");
    return true;
  }
  IRV_REQUIRE(node->kind == IRV_NODE_SUBPROGRAM &&
                  (node->storage == IRV_DISTINCT) == (function->first != NULL),
              DEBUG_ATTACHMENT, "a function's !dbg is a DISubprogram, distinct in a definition");
  IRV_REQUIRE(!function->first || (irv_check_mark(c, node, IRV_MARK_ATTACHED) &&
                                   irv_attachment_get(owner, IRV_KIND_DBG) == node),
              DEBUG_ATTACHMENT, "a definition has one subprogram, which no other has");
  return true;
}

static bool assignment_stays(irv_checker *c, const irv_md_node *id) {
  IRV_REQUIRE(id && id->kind == IRV_NODE_ASSIGN_ID, DEBUG_ASSIGNMENT, "it needs a DIAssignID");
  irv_map_entry *entry = irv_map_at(&c->facts, id);
  if (!entry->pointer) entry->pointer = (void *)c->function;
  IRV_REQUIRE(entry->pointer == c->function, DEBUG_ASSIGNMENT,
              "its DIAssignID is also in another function");
  return true;
}

bool irv_rule_debug_assign_id(irv_checker *c, const irv_inst *inst, const irv_md_node *node) {
  IRV_REQUIRE(inst->op.code == IRV_OP_ALLOCA || inst->op.code == IRV_OP_STORE ||
                  irv_inst_intrinsic(inst),
              DEBUG_ASSIGNMENT, "%s assigns to no variable", irv_inst_name(inst));
  return assignment_stays(c, node);
}

bool irv_rule_debug_call(irv_checker *c, const irv_inst *call, const irv_function *callee) {
  IRV_REQUIRE(!callee->first || irv_attachment_get(&call->value, IRV_KIND_DBG) ||
                  irv_global_is_interposable(&callee->global) ||
                  !irv_attachment_get(irv_function_value(callee), IRV_KIND_DBG),
              DEBUG_CALL, "a call that could be inlined needs a location");
  return true;
}

static const irv_md_node *field(const irv_record *record, irv_record_field index,
                                irv_node_kind kind) {
  return irv_as_node_of(record->fields[index].md, kind);
}

static bool is_value_or_empty(const irv_md *md) {
  const irv_md_node *tuple = irv_as_node_of(md, IRV_NODE_TUPLE);
  return irv_md_value(md) || (tuple && !tuple->num_operands);
}

// Two variables cannot be the same parameter.
static bool own_parameter(irv_checker *c, const irv_md_node *variable, const irv_md_node *place) {
  const uint64_t number = irv_di_number(variable, IRV_DI_ARG);
  if (!number || !c->body.subprogram || irv_di_operand(place, IRV_DI_INLINED_AT)) return true;
  while (c->parameters.count <= number) IRV_PUSH(c->parameters, NULL);
  const irv_md_node *before = c->parameters.items[number];
  c->parameters.items[number] = variable;
  IRV_REQUIRE(!before || before == variable, DEBUG_RECORD, "two variables are parameter %u",
              (unsigned)number);
  return true;
}

static bool entry_value(irv_checker *c, const irv_value *value, const irv_md_node *expression) {
  if (!expression->num_numbers || irv_node_numbers(expression)[0] != IRV_DW_OP_LLVM_entry_value)
    return true;
  IRV_REQUIRE(
      value && (value->kind == IRV_VALUE_UNDEF || value->kind == IRV_VALUE_POISON ||
                (irv_as_argument(value) &&
                 irv_attr_has(irv_attrs_of_parameter(c->function->global.props.attrs, value->index),
                              IRV_ATTR_SWIFTASYNC))),
      DEBUG_EXPRESSION, "in IR only a swiftasync argument has an entry value");
  return true;
}

static bool variable_record(irv_checker *c, const irv_record *record, const irv_md_node *variable) {
  const irv_md *operand = record->fields[IRV_RECORD_OPERAND].md;
  const irv_value *value = irv_md_value(operand);
  const irv_md_node *expression = field(record, IRV_RECORD_EXPRESSION, IRV_NODE_EXPRESSION);
  IRV_REQUIRE(is_value_or_empty(operand) || irv_as_node_of(operand, IRV_NODE_ARG_LIST),
              DEBUG_RECORD, "a record describes a value, a DIArgList or nothing");
  IRV_REQUIRE(expression, DEBUG_RECORD, "a record needs a DIExpression");
  IRV_REQUIRE_SINCE(22,
                    record->kind != IRV_RECORD_DECLARE || !value ||
                        irv_type_is_pointer(value->type) || irv_type_is_int(value->type),
                    DEBUG_RECORD, "#dbg_declare takes an address");
  if (record->kind == IRV_RECORD_ASSIGN) {
    IRV_REQUIRE(is_value_or_empty(record->fields[IRV_RECORD_ADDRESS].md) &&
                    field(record, IRV_RECORD_ADDRESS_EXPRESSION, IRV_NODE_EXPRESSION),
                DEBUG_ASSIGNMENT, "#dbg_assign needs an address and its DIExpression");
    if (!assignment_stays(c, irv_as_node(record->fields[IRV_RECORD_ASSIGN_ID].md))) return false;
  }
  return entry_value(c, value, expression) &&
         ((irv_di_number(variable, IRV_DI_FLAGS) & IRV_DIFlagArtificial) ||
          irv_rule_debug_fragment(c, variable, expression)) &&
         own_parameter(c, variable, field(record, IRV_RECORD_DEBUG_LOC, IRV_NODE_LOCATION));
}

static bool one_record(irv_checker *c, const irv_record *record) {
  for (uint32_t i = 0; i < record->num_fields; i++)
    if (!irv_rule_local_metadata(c, record->fields[i].md, false)) return false;
  const bool is_label = record->kind == IRV_RECORD_LABEL;
  const irv_md_node *subject =
      field(record, IRV_RECORD_VARIABLE, is_label ? IRV_NODE_LABEL : IRV_NODE_LOCAL_VARIABLE);
  const irv_md_node *place = irv_as_node(record->fields[IRV_RECORD_DEBUG_LOC].md);
  IRV_REQUIRE(subject, DEBUG_RECORD, "a record needs a %s",
              is_label ? "DILabel" : "DILocalVariable");
  if (!location(c, place)) return false;
  const irv_md_node *declared = irv_di_node(subject, IRV_DI_SCOPE);
  const irv_md_node *used = irv_di_node(place, IRV_DI_SCOPE);
  IRV_REQUIRE(declared == used || irv_rule_debug_home(c, declared) == irv_rule_debug_home(c, used),
              DEBUG_SCOPE, "a record's variable and location are in different subprograms");
  return is_label || variable_record(c, record, subject);
}

void irv_rule_debug_records(irv_checker *c, const irv_record *first) {
  for (const irv_record *record = first; record; record = record->next) one_record(c, record);
}
