#include "oracle/debug_values/variables.h"

#include "ir/core/attachment.h"
#include "ir/core/debug_info.h"
#include "ir/core/inst_query.h"
#include "ir/support/hash.h"

enum {
  MAX_CHAIN = 256,      // of scopes, types or inlined calls; a longer one may be a cycle
  MAX_LOCATIONS = 1024, // of one variable: each record looks at them all
};

typedef struct reader {
  irv_debug_function *out;
  const irv_md_node *nameless;
  irv_map variables; // by key: one more than the index
  irv_map locations; // by a hash of the contents: likewise
  irv_map attached;  // the DIAssignIDs of instructions
  irv_map named;     // those of records
} reader;

static uint64_t hash_position(uint64_t hash, const irv_md_node *node) {
  return irv_hash_mix(irv_hash_mix(hash, irv_di_number(node, IRV_DI_LINE) + 1),
                      irv_di_number(node, IRV_DI_COLUMN));
}

static uint64_t hash_name(uint64_t hash, const irv_md_node *node) {
  const irv_symbol *name = irv_di_text(node, IRV_DI_NAME);
  return irv_hash_mix(hash, name ? irv_hash_bytes(name->data, name->size) : 0);
}

// Returns the suffix of a chain of inlined calls that ends in what hashes to `last`.
static irv_key_suffix suffix_of(const irv_md_node *call, uint64_t last) {
  static const uint64_t base = 0x9e3779b97f4a7c15U;
  irv_key_suffix suffix = {base, last};
  for (unsigned i = 0; call && i < MAX_CHAIN; i++, call = irv_di_node(call, IRV_DI_INLINED_AT)) {
    suffix.offset += suffix.scale * hash_position(0, call);
    suffix.scale *= base;
  }
  return suffix;
}

static const irv_md_node *parent_scope(const irv_md_node *scope) {
  return scope->kind == IRV_NODE_SUBPROGRAM ? NULL : irv_di_node(scope, IRV_DI_SCOPE);
}

static uint64_t hash_variable(const reader *r, const irv_md_node *variable) {
  uint64_t hash = hash_position(hash_name(irv_di_number(variable, IRV_DI_ARG), variable), variable);
  const irv_md_node *scope = irv_di_node(variable, IRV_DI_SCOPE);
  for (unsigned i = 0; scope && i < MAX_CHAIN; i++, scope = parent_scope(scope))
    if (scope->kind != IRV_NODE_LEXICAL_BLOCK_FILE && scope != r->nameless)
      hash = hash_position(hash_name(hash, scope), scope);
  return hash;
}

bool irv_is_in_scope(const irv_debug_variable *variable, const irv_md_node *position) {
  for (unsigned i = 0; position && i < MAX_CHAIN; i++) {
    const irv_md_node *call = irv_di_node(position, IRV_DI_INLINED_AT);
    if (call == variable->inlined_at) break;
    position = call;
  }
  const irv_md_node *own = irv_di_node(variable->node, IRV_DI_SCOPE);
  const irv_md_node *scope = irv_di_node(position, IRV_DI_SCOPE);
  for (unsigned i = 0; scope && i < MAX_CHAIN; i++, scope = parent_scope(scope))
    if (scope == own) return true;
  return false;
}

static uint64_t bits_of_type(const irv_md_node *type) {
  int64_t bits;
  return irv_di_constant(type, IRV_DI_SIZE, &bits) && bits > 0 ? (uint64_t)bits : 0;
}

const irv_md_node *irv_underlying_type(const irv_md_node *variable) {
  const irv_md_node *type = irv_di_node(variable, IRV_DI_TYPE);
  for (unsigned i = 0;
       type && type->kind == IRV_NODE_DERIVED_TYPE && !bits_of_type(type) && i < MAX_CHAIN; i++) {
    // A pointer or a reference need not state its size, and does not have its base type's.
    const uint64_t tag = irv_di_number(type, IRV_DI_TAG);
    if (tag == IRV_DW_TAG_pointer_type || tag == IRV_DW_TAG_reference_type ||
        tag == IRV_DW_TAG_rvalue_reference_type || tag == IRV_DW_TAG_ptr_to_member_type)
      break;
    type = irv_di_node(type, IRV_DI_BASE_TYPE);
  }
  return type;
}

static uint32_t variable_of(reader *r, const irv_record *record) {
  irv_debug_variable variable = {
      irv_as_node(record->fields[IRV_RECORD_VARIABLE].md),
      irv_di_node(irv_as_node(record->fields[IRV_RECORD_DEBUG_LOC].md), IRV_DI_INLINED_AT),
      .first_location = IRV_NO_INDEX};
  variable.key = suffix_of(variable.inlined_at, hash_variable(r, variable.node));
  irv_map_entry *entry = irv_map_at(&r->variables, irv_key_as_address(variable.key.offset));
  if (!entry->number) {
    const uint64_t bytes = (bits_of_type(irv_underlying_type(variable.node)) + 7) / 8;
    variable.size = (uint32_t)IRV_MIN(bytes, IRV_MAX_VARIABLE_BYTES);
    IRV_PUSH(r->out->variables, variable);
    entry->number = r->out->variables.count;
  }
  irv_debug_variable *known = &r->out->variables.items[entry->number - 1];
  known->is_ambiguous |= known->node != variable.node || known->inlined_at != variable.inlined_at;
  return (uint32_t)entry->number - 1;
}

// Returns the first operation `code` of an expression, with its arguments after it; or NULL.
static const uint64_t *find_operation(const irv_md_node *expression, uint64_t code) {
  const uint64_t *numbers = expression ? irv_node_numbers(expression) : NULL;
  for (size_t at = 0, size; numbers && at < expression->num_numbers; at += size) {
    size = 1 + irv_dwarf_op_arguments(numbers[at]);
    if (numbers[at] == code && at + size <= expression->num_numbers) return numbers + at;
  }
  return NULL;
}

const irv_value *irv_record_operand_at(const irv_md *operand, uint64_t index) {
  const irv_md_node *list = irv_as_node_of(operand, IRV_NODE_ARG_LIST);
  if (!list) return index ? NULL : irv_md_value(operand);
  return index < list->num_operands ? irv_md_value(irv_node_operand(list, index)) : NULL;
}

// A record may stand before the value that it names. The back end then moves or drops it.
static bool has_values_at(const reader *r, const irv_md *operand, const irv_inst *inst) {
  const irv_value *value;
  for (size_t i = 0; (value = irv_record_operand_at(operand, i)); i++) {
    if (value->kind == IRV_VALUE_POISON || value->kind == IRV_VALUE_UNDEF) return false;
    if (irv_is_local(value) && (irv_value_function(value) != r->out->function ||
                                !irv_dominates_inst(&r->out->cfg, value, inst)))
      return false;
  }
  return irv_md_value(operand) || irv_as_node_of(operand, IRV_NODE_ARG_LIST);
}

static uint32_t intern_location(reader *r, irv_debug_location location) {
  uint64_t hash = irv_hash_mix(irv_hash_mix(location.kind, location.variable), location.first_bit);
  hash = irv_hash_pointer(irv_hash_mix(hash, location.num_bits), location.operand);
  irv_map_entry *entry =
      irv_map_at(&r->locations, irv_key_as_address(irv_hash_pointer(hash, location.expression)));
  if (!entry->number) {
    irv_debug_variable *variable = &r->out->variables.items[location.variable];
    variable->is_ambiguous |= ++variable->num_locations > MAX_LOCATIONS;
    location.next = variable->first_location;
    variable->first_location = (uint32_t)r->out->locations.count;
    IRV_PUSH(r->out->locations, location);
    entry->number = r->out->locations.count;
  }
  return (uint32_t)entry->number - 1;
}

// Returns the fragment that a record speaks of, as yet without a place.
static irv_debug_location fragment_of(reader *r, const irv_record *record) {
  irv_debug_location location = {IRV_LOCATION_NONE, variable_of(r, record)};
  const irv_debug_variable *variable = &r->out->variables.items[location.variable];
  const uint64_t *fragment =
      find_operation(irv_as_node_of(record->fields[IRV_RECORD_EXPRESSION].md, IRV_NODE_EXPRESSION),
                     IRV_DW_OP_LLVM_fragment);
  location.first_bit = fragment ? IRV_MIN(fragment[1], UINT32_MAX) : 0;
  location.num_bits = IRV_MIN(
      fragment ? fragment[2] : bits_of_type(irv_underlying_type(variable->node)), UINT32_MAX);
  const uint64_t end = IRV_MIN((location.first_bit + location.num_bits + 7) / 8, variable->size);
  location.first_byte = (uint32_t)IRV_MIN(location.first_bit / 8, end);
  location.num_bytes = (uint32_t)end - location.first_byte;
  return location;
}

// Returns the location that puts a fragment where the record's field `operand` says, with the
// expression that follows it.
static uint32_t place(reader *r, irv_debug_location fragment, irv_location_kind kind,
                      const irv_md_use *operand, const irv_inst *inst) {
  const irv_md_node *expression = irv_as_node_of(operand[1].md, IRV_NODE_EXPRESSION);
  if (expression && fragment.num_bytes && fragment.first_bit % 8 == 0 &&
      has_values_at(r, operand->md, inst)) {
    fragment.kind = kind;
    fragment.operand = operand->md;
    fragment.expression = expression;
    fragment.reads_memory = kind == IRV_LOCATION_ADDRESS ||
                            find_operation(expression, IRV_DW_OP_deref) ||
                            find_operation(expression, IRV_DW_OP_deref_size);
  }
  return intern_location(r, fragment);
}

static const irv_md *assignment_id(const irv_inst *inst) {
  return inst ? irv_node_md(irv_attachment_get(&inst->value, IRV_KIND_ASSIGN_ID)) : NULL;
}

// The back end shows memory once the linked store has happened, and the record's value if that
// store is gone. What it makes of a store that has moved is left open here.
static void read_assignment(reader *r, irv_debug_record *out, irv_debug_location fragment,
                            const irv_inst *inst) {
  const irv_md_use *fields = out->record->fields;
  const irv_md *id = fields[IRV_RECORD_ASSIGN_ID].md;
  const uint32_t home = place(r, fragment, IRV_LOCATION_ADDRESS, &fields[IRV_RECORD_ADDRESS], inst);
  if (!id || r->out->locations.items[home].kind == IRV_LOCATION_NONE) return;
  out->home = home;
  r->out->variables.items[fragment.variable].is_tracked = true;
  irv_map_add(&r->named, id);
  if (assignment_id(inst->previous) == id)
    out->shown = out->assigned = home;
  else if (irv_map_find(&r->attached, id))
    out->shown = intern_location(r, fragment);
}

static void read_record(reader *r, const irv_record *record, const irv_inst *inst) {
  if (record->kind == IRV_RECORD_LABEL ||
      !irv_as_node_of(record->fields[IRV_RECORD_VARIABLE].md, IRV_NODE_LOCAL_VARIABLE))
    return;
  const bool declares = record->kind == IRV_RECORD_DECLARE;
  const irv_debug_location fragment = fragment_of(r, record);
  const uint32_t location = place(r, fragment, declares ? IRV_LOCATION_ADDRESS : IRV_LOCATION_VALUE,
                                  &record->fields[IRV_RECORD_OPERAND], inst);
  irv_debug_record read = {record, location, location, IRV_NO_INDEX};
  if (record->kind == IRV_RECORD_ASSIGN) read_assignment(r, &read, fragment, inst);
  IRV_PUSH(r->out->records, read);
  irv_debug_variable *variable = &r->out->variables.items[fragment.variable];
  // The back end takes a declaration for the whole function, whatever other records say.
  variable->is_declared |= declares && !fragment.first_bit;
  variable->is_assigned |= !declares && !fragment.first_bit;
  variable->is_ambiguous |= variable->is_declared && variable->is_assigned;
}

static void read_inst(reader *r, const irv_inst *inst, irv_debug_point *point) {
  point->first_record = (uint32_t)r->out->records.count;
  for (const irv_record *record = inst->records; record; record = record->next)
    read_record(r, record, inst);
  point->num_records = (uint32_t)r->out->records.count - point->first_record;
  point->position = irv_attachment_get(&inst->value, IRV_KIND_DBG);
  point->key =
      suffix_of(irv_di_node(point->position, IRV_DI_INLINED_AT), hash_position(0, point->position));
  point->is_stop = irv_di_number(point->position, IRV_DI_LINE) && inst->op.code != IRV_OP_PHI &&
                   inst->op.code != IRV_OP_ALLOCA;
  point->may_write = irv_inst_may_write(inst);
}

irv_debug_function *irv_debug_function_create(const irv_function *function,
                                              const irv_md_node *nameless) {
  reader r = {IRV_NEW(irv_debug_function), nameless};
  r.out->function = function;
  r.out->cfg = irv_cfg_build(function);
  irv_debug_point *point = r.out->points = IRV_NEW_ARRAY(irv_debug_point, function->num_values);
  IRV_FOR_EACH_BLOCK (block, function)
    IRV_FOR_EACH_INST (inst, block)
      if (assignment_id(inst)) irv_map_add(&r.attached, assignment_id(inst));
  IRV_FOR_EACH_BLOCK (block, function)
    IRV_FOR_EACH_INST (inst, block) read_inst(&r, inst, point++);
  point = r.out->points;
  IRV_FOR_EACH_BLOCK (block, function)
    IRV_FOR_EACH_INST (inst, block)
      point++->is_linked = assignment_id(inst) && irv_map_find(&r.named, assignment_id(inst));
  irv_map_free(&r.variables);
  irv_map_free(&r.locations);
  irv_map_free(&r.attached);
  irv_map_free(&r.named);
  return r.out;
}

void irv_debug_function_destroy(irv_debug_function *function) {
  irv_cfg_free(&function->cfg);
  IRV_VEC_FREE(function->variables);
  IRV_VEC_FREE(function->locations);
  IRV_VEC_FREE(function->records);
  free(function->points);
  free(function->slots);
  free(function->available);
  free(function);
}
