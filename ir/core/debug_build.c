#include "ir/core/debug_build.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "ir/core/module.h"
#include "ir/core/named_md.h"
#include "ir/support/vec.h"

static irv_md *string_or_null(irv_context *context, const char *text) {
  return text && *text ? irv_md_string_get(context, text, strlen(text)) : NULL;
}

static irv_md *name_of(const irv_global *global) {
  const irv_symbol *name = global->value.name;
  return name ? irv_md_string_get(global->module->context, name->data, name->size) : NULL;
}

static irv_md *integer(irv_context *context, uint32_t bits, uint64_t number) {
  return irv_md_handle_get(irv_const_uint(irv_type_int(context, bits), number));
}

static void append_named(irv_module *module, const char *name, irv_md_node *node) {
  irv_named_md_append(irv_named_md_get(module, irv_intern_text(module->context, name)), node);
}

// Starts a node that lies at `line` of `scope`, in that scope's file.
static irv_di_draft draft_in(irv_node_kind kind, irv_md_node *scope, uint32_t line) {
  irv_di_draft draft = irv_di_draft_of_kind(kind);
  irv_di_put_operand(&draft, IRV_DI_SCOPE, irv_node_md(scope));
  irv_di_put_operand(&draft, IRV_DI_FILE, irv_di_operand(scope, IRV_DI_FILE));
  irv_di_put_number(&draft, IRV_DI_LINE, line);
  return draft;
}

irv_md_node *irv_di_file(irv_context *context, const char *filename, const char *directory) {
  irv_di_draft draft = irv_di_draft_of_kind(IRV_NODE_FILE);
  irv_di_put_operand(&draft, IRV_DI_FILENAME, string_or_null(context, filename));
  irv_di_put_operand(&draft, IRV_DI_DIRECTORY, string_or_null(context, directory));
  return irv_di_get(context, &draft, IRV_UNIQUED);
}

void irv_di_add_version(irv_module *module) {
  enum { WARN_IF_DIFFERENT = 2 };
  if (irv_di_version(module)) return;
  irv_context *context = module->context;
  irv_md *flag[] = {integer(context, 32, WARN_IF_DIFFERENT),
                    string_or_null(context, "Debug Info Version"),
                    integer(context, 32, IRV_DI_VERSION)};
  append_named(module, "llvm.module.flags", irv_node_tuple(context, flag, IRV_COUNT_OF(flag)));
}

irv_md_node *irv_di_compile_unit(irv_module *module, irv_md_node *file, const char *producer) {
  irv_di_draft draft = irv_di_draft_of_kind(IRV_NODE_COMPILE_UNIT);
  irv_di_put_number(&draft, IRV_DI_LANGUAGE, IRV_DW_LANG_C99);
  irv_di_put_operand(&draft, IRV_DI_FILE, irv_node_md(file));
  irv_di_put_operand(&draft, IRV_DI_PRODUCER, string_or_null(module->context, producer));
  irv_di_put_number(&draft, IRV_DI_IS_OPTIMIZED, true);
  irv_di_put_number(&draft, IRV_DI_EMISSION_KIND, IRV_DI_FullDebug);
  irv_md_node *unit = irv_di_get(module->context, &draft, IRV_DISTINCT);
  append_named(module, "llvm.dbg.cu", unit);
  irv_di_add_version(module);
  return unit;
}

irv_md_node *irv_di_define_subprogram(irv_function *function, irv_md_node *unit, uint32_t line) {
  irv_context *context = unit->context;
  irv_di_draft type = irv_di_draft_of_kind(IRV_NODE_SUBROUTINE_TYPE);
  irv_di_put_operand(&type, IRV_DI_TYPES, irv_node_md(irv_node_tuple(context, NULL, 0)));
  irv_di_draft draft = draft_in(IRV_NODE_SUBPROGRAM, unit, line);
  irv_di_put_operand(&draft, IRV_DI_SCOPE, irv_di_operand(unit, IRV_DI_FILE));
  irv_di_put_operand(&draft, IRV_DI_NAME, name_of(&function->global));
  irv_di_put_operand(&draft, IRV_DI_TYPE, irv_node_md(irv_di_get(context, &type, IRV_UNIQUED)));
  irv_di_put_number(&draft, IRV_DI_SCOPE_LINE, line);
  irv_di_put_number(&draft, IRV_DI_SP_FLAGS, IRV_DISPFlagDefinition | IRV_DISPFlagOptimized);
  irv_di_put_operand(&draft, IRV_DI_UNIT, irv_node_md(unit));
  irv_md_node *subprogram = irv_di_get(context, &draft, IRV_DISTINCT);
  irv_attachment_set(irv_function_value(function), IRV_KIND_DBG, subprogram);
  return subprogram;
}

irv_md_node *irv_di_lexical_block(irv_md_node *scope, uint32_t line, uint16_t column) {
  irv_di_draft draft = draft_in(IRV_NODE_LEXICAL_BLOCK, scope, line);
  irv_di_put_number(&draft, IRV_DI_COLUMN, column);
  return irv_di_get(scope->context, &draft, IRV_DISTINCT);
}

irv_md_node *irv_di_location(irv_md_node *scope, uint32_t line, uint16_t column,
                             irv_md_node *inlined_at) {
  // Locations outnumber all other nodes, so they go without a draft. The order is the schema's.
  irv_md *const operands[] = {irv_node_md(scope), irv_node_md(inlined_at)};
  const uint64_t numbers[] = {line, column, false, 0, 0};
  const irv_node_spec spec = {IRV_NODE_LOCATION, operands, IRV_COUNT_OF(operands), numbers,
                              IRV_COUNT_OF(numbers)};
  return irv_node_get(scope->context, &spec, IRV_UNIQUED);
}

irv_md_node *irv_di_basic_type(irv_context *context, const char *name, uint64_t bits,
                               unsigned encoding) {
  irv_di_draft draft = irv_di_draft_of_kind(IRV_NODE_BASIC_TYPE);
  irv_di_put_operand(&draft, IRV_DI_NAME, string_or_null(context, name));
  irv_di_put_operand(&draft, IRV_DI_SIZE, bits ? integer(context, 64, bits) : NULL);
  irv_di_put_number(&draft, IRV_DI_ENCODING, encoding);
  return irv_di_get(context, &draft, IRV_UNIQUED);
}

irv_md_node *irv_di_local_variable(irv_md_node *scope, const char *name, uint32_t line,
                                   irv_md_node *type, uint16_t argument) {
  irv_di_draft draft = draft_in(IRV_NODE_LOCAL_VARIABLE, scope, line);
  irv_di_put_operand(&draft, IRV_DI_NAME, string_or_null(scope->context, name));
  irv_di_put_operand(&draft, IRV_DI_TYPE, irv_node_md(type));
  irv_di_put_number(&draft, IRV_DI_ARG, argument);
  return irv_di_get(scope->context, &draft, IRV_UNIQUED);
}

static void list_global(irv_md_node *unit, irv_md_node *global) {
  const irv_md_node *old = irv_di_node(unit, IRV_DI_GLOBALS);
  IRV_VEC(irv_md *) all = {0};
  for (size_t i = 0; old && i < old->num_operands; i++) IRV_PUSH(all, irv_node_operand(old, i));
  IRV_PUSH(all, irv_node_md(global));
  irv_di_set_operand(unit, IRV_DI_GLOBALS,
                     irv_node_md(irv_node_tuple(unit->context, all.items, all.count)));
  IRV_VEC_FREE(all);
}

irv_md_node *irv_di_define_global(irv_global *variable, irv_md_node *unit, uint32_t line,
                                  irv_md_node *type) {
  irv_context *context = unit->context;
  irv_di_draft draft = draft_in(IRV_NODE_GLOBAL_VARIABLE, unit, line);
  irv_di_put_operand(&draft, IRV_DI_NAME, name_of(variable));
  irv_di_put_operand(&draft, IRV_DI_TYPE, irv_node_md(type));
  irv_di_put_number(&draft, IRV_DI_IS_LOCAL, irv_global_is_local(variable));
  irv_di_draft pair = irv_di_draft_of_kind(IRV_NODE_GLOBAL_VARIABLE_EXPRESSION);
  irv_di_put_operand(&pair, IRV_DI_VAR, irv_node_md(irv_di_get(context, &draft, IRV_DISTINCT)));
  irv_di_put_operand(&pair, IRV_DI_EXPR, irv_node_md(irv_di_expression(context, NULL, 0)));
  irv_md_node *result = irv_di_get(context, &pair, IRV_UNIQUED);
  irv_attachment_add(&variable->value, IRV_KIND_DBG, result);
  list_global(unit, result);
  return result;
}

irv_md_node *irv_di_expression(irv_context *context, const uint64_t *elements, size_t count) {
  const irv_node_spec spec = {IRV_NODE_EXPRESSION, NULL, 0, elements, count};
  return irv_node_get(context, &spec, IRV_UNIQUED);
}
