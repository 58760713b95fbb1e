#include "generator/engine/meta.h"

#include "ir/core/attachment.h"
#include "ir/core/debug_build.h"
#include "ir/core/layout.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"

// The source position that instructions are being given.
typedef struct cursor {
  irv_gen *g;
  irv_md_node *subprogram;
  irv_md_node *scope;
  irv_md_node *inlined_at;
  uint32_t line;
  uint32_t num_variables;
} cursor;

static irv_md_node *compile_unit(irv_gen *g) {
  const irv_named_md *units = irv_named_md_find(g->module, "llvm.dbg.cu");
  if (units) return irv_named_md_operand(units, 0);
  return irv_di_compile_unit(g->module, irv_di_file(g->context, "generated.c", "/"), "irvet");
}

static irv_md *size_of(irv_gen *g, uint64_t bits) {
  return irv_md_handle_get(irv_const_uint(irv_type_int(g->context, 64), bits));
}

static irv_md_node *derived_type(irv_gen *g, unsigned tag, irv_md_node *base, uint64_t bits) {
  irv_di_draft draft = irv_di_draft_of_kind(IRV_NODE_DERIVED_TYPE);
  irv_di_put_number(&draft, IRV_DI_TAG, tag);
  irv_di_put_operand(&draft, IRV_DI_BASE_TYPE, irv_node_md(base));
  irv_di_put_operand(&draft, IRV_DI_SIZE, size_of(g, bits));
  return irv_di_get(g->context, &draft, IRV_UNIQUED);
}

// Returns the type of a pointer to a list node, which holds such a pointer: a cycle.
static irv_md_node *list_pointer_type(irv_gen *g, uint64_t bits) {
  irv_di_draft draft = irv_di_draft_of_kind(IRV_NODE_COMPOSITE_TYPE);
  irv_di_put_number(&draft, IRV_DI_TAG, IRV_DW_TAG_structure_type);
  irv_di_put_operand(&draft, IRV_DI_NAME, irv_md_string_get(g->context, "cell", strlen("cell")));
  irv_di_put_operand(&draft, IRV_DI_SIZE, size_of(g, bits));
  irv_md_node *node = irv_di_get(g->context, &draft, IRV_DISTINCT);
  irv_md_node *pointer = derived_type(g, IRV_DW_TAG_pointer_type, node, bits);
  irv_md *member = irv_node_md(derived_type(g, IRV_DW_TAG_member, pointer, bits));
  irv_di_set_operand(node, IRV_DI_ELEMENTS, irv_node_md(irv_node_tuple(g->context, &member, 1)));
  return pointer;
}

static irv_md_node *describe_type(irv_gen *g, const irv_type *type) {
  const uint64_t bits = 8 * irv_layout_alloc_size(g->module->layout, type);
  if (irv_type_is_pointer(type)) return list_pointer_type(g, bits);
  if (irv_type_is_float(type)) return irv_di_basic_type(g->context, "real", bits, IRV_DW_ATE_float);
  return irv_di_basic_type(g->context, "word", bits, IRV_DW_ATE_unsigned);
}

// The variables of a case share their types, as a program's do.
static irv_md_node *source_type(irv_gen *g, const irv_type *type) {
  for (uint32_t i = 0; i < g->num_source_types; i++)
    if (g->source_types[i].type == type) return g->source_types[i].node;
  irv_md_node *node = describe_type(g, type);
  if (g->num_source_types < IRV_GEN_MAX_SOURCE_TYPES)
    g->source_types[g->num_source_types++] = (irv_gen_source_type){type, node};
  return node;
}

void irv_gen_describe_global(irv_gen *g, irv_global *variable) {
  irv_md_node *type = source_type(g, variable->value_type);
  irv_di_draft draft = irv_di_draft_of_kind(IRV_NODE_GLOBAL_VARIABLE);
  const irv_symbol *name = variable->value.name;
  irv_di_put_operand(&draft, IRV_DI_NAME, irv_md_string_get(g->context, name->data, name->size));
  irv_di_put_operand(&draft, IRV_DI_SCOPE, irv_node_md(compile_unit(g)));
  irv_di_put_operand(&draft, IRV_DI_TYPE, irv_node_md(type));
  irv_md_node *described = irv_di_get(g->context, &draft, IRV_DISTINCT);
  // The unit does not list it: that would tie each case to all the others.
  draft = irv_di_draft_of_kind(IRV_NODE_GLOBAL_VARIABLE_EXPRESSION);
  irv_di_put_operand(&draft, IRV_DI_VAR, irv_node_md(described));
  irv_di_put_operand(&draft, IRV_DI_EXPR, irv_node_md(irv_di_expression(g->context, NULL, 0)));
  irv_attachment_add(&variable->value, IRV_KIND_DBG, irv_di_get(g->context, &draft, IRV_UNIQUED));
}

static irv_md_node *here(const cursor *c) {
  return irv_di_location(c->scope, c->line, (uint16_t)(1 + c->line % 3), c->inlined_at);
}

// Moves on: mostly to the next line, sometimes into a block or an inlined call, or out again.
static void advance(cursor *c) {
  irv_gen *g = c->g;
  const unsigned roll = irv_gen_below(g, 100);
  c->line += roll < 75;
  if (roll < 10) {
    c->scope = irv_di_lexical_block(c->scope, c->line, 1);
  } else if (roll < 16) {
    irv_di_draft callee = irv_di_draft_of_node(c->subprogram);
    irv_di_put_operand(&callee, IRV_DI_NAME,
                       irv_md_string_get(g->context, "inlined", strlen("inlined")));
    irv_di_put_operand(&callee, IRV_DI_LINKAGE_NAME, NULL);
    c->inlined_at = here(c);
    c->scope = irv_di_get(g->context, &callee, IRV_DISTINCT);
  } else if (roll < 32) {
    c->scope = c->subprogram;
    c->inlined_at = NULL;
  }
}

static void add_variable(cursor *c, irv_inst *before, irv_value *value, uint16_t argument) {
  irv_gen *g = c->g;
  const irv_inst *inst = irv_as_inst(value);
  const bool in_memory = inst && inst->op.code == IRV_OP_ALLOCA;
  char name[16];
  irv_gen_spell(name, "v", c->num_variables++);
  irv_md_node *type = source_type(g, in_memory ? inst->op.type : value->type);
  irv_md *operand = irv_md_handle_get(value);
  static const uint64_t sum[] = {IRV_DW_OP_LLVM_arg,   0, IRV_DW_OP_LLVM_arg, 1, IRV_DW_OP_plus,
                                 IRV_DW_OP_stack_value};
  const bool summed =
      inst && inst->op.code == IRV_OP_ADD && irv_type_is_int(value->type) && irv_gen_percent(g, 60);
  if (summed) {
    irv_md *terms[] = {irv_md_handle_get(irv_inst_operand(inst, 0)),
                       irv_md_handle_get(irv_inst_operand(inst, 1))};
    operand = irv_node_md(
        irv_node_get(g->context, &(irv_node_spec){IRV_NODE_ARG_LIST, terms, 2}, IRV_UNIQUED));
  }
  irv_md *fields[] = {[IRV_RECORD_DEBUG_LOC] = irv_node_md(here(c)),
                      [IRV_RECORD_VARIABLE] = irv_node_md(
                          irv_di_local_variable(c->scope, name, c->line, type, argument)),
                      [IRV_RECORD_OPERAND] = operand,
                      [IRV_RECORD_EXPRESSION] = irv_node_md(
                          irv_di_expression(g->context, sum, summed ? IRV_COUNT_OF(sum) : 0))};
  irv_record_append(g->context, &before->records, in_memory ? IRV_RECORD_DECLARE : IRV_RECORD_VALUE,
                    fields);
}

// Returns the first instruction from `inst` on that records may stand before.
static irv_inst *past_phis(irv_inst *inst) {
  while (inst->op.code == IRV_OP_PHI || irv_opcode_has(inst->op.code, IRV_TRAIT_PAD))
    inst = inst->next;
  return inst;
}

void irv_gen_add_debug_info(irv_gen *g, irv_function *function) {
  cursor c = {g, .line = 1 + irv_gen_below(g, 50)};
  c.scope = c.subprogram = irv_di_define_subprogram(function, compile_unit(g), c.line);
  for (uint32_t i = 0; i < function->num_arguments; i++)
    if (irv_gen_percent(g, 60))
      add_variable(&c, function->first->first, irv_function_argument(function, i),
                   (uint16_t)(i + 1));
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      advance(&c);
      // A call that can be inlined must have a location.
      if (irv_opcodes[inst->op.code].form == IRV_FORM_CALL || irv_gen_percent(g, 92))
        irv_attachment_set(&inst->value, IRV_KIND_DBG, here(&c));
      if (inst->next && !irv_type_is_void(inst->value.type) && irv_gen_percent(g, 45))
        add_variable(&c, past_phis(inst->next), &inst->value, 0);
    }
  }
}
