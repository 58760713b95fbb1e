// Variables, aliases, ifuncs, comdats and the headers of functions.
#include "ir/core/attachment.h"
#include "ir/core/layout.h"
#include "ir/text/parser.h"

// Reads linkage, preemption, visibility and DLL storage. Returns whether linkage was written.
static bool read_linkage(irv_ll_parser *p, irv_global_properties *props) {
  const char *at = here(p);
  const bool has_linkage = meaning(p, IRV_LL_LINKAGES) >= 0;
  if (has_linkage) props->linkage = (irv_linkage)expect_meaning(p, IRV_LL_LINKAGES, "a linkage");
  const bool dso_local = take_word(p, "dso_local");
  if (!dso_local) take_word(p, "dso_preemptable");
  props->visibility = (irv_visibility)irv_ll_take_spelling(p, irv_ll_visibilities, 0);
  props->dll_storage = (irv_dll_storage)irv_ll_take_spelling(p, irv_ll_dll_storages, 0);
  props->dso_local = dso_local && !irv_ll_implies_dso_local(props);
  if (dso_local && props->dll_storage == IRV_DLL_IMPORT)
    irv_ll_fail(p, at, "a dllimport global cannot be dso_local");
  if ((props->linkage == IRV_LINKAGE_PRIVATE || props->linkage == IRV_LINKAGE_INTERNAL) &&
      (props->visibility || props->dll_storage))
    irv_ll_fail(p, at, "a global with local linkage has no visibility or DLL storage");
  return has_linkage;
}

static bool is_declaration_linkage(irv_linkage linkage) {
  return linkage == IRV_LINKAGE_EXTERNAL || linkage == IRV_LINKAGE_EXTERN_WEAK;
}

// Reads a string, where an empty one is none.
static const irv_symbol *read_optional_string(irv_ll_parser *p) {
  const irv_symbol *text = irv_ll_read_string(p);
  return text->size ? text : NULL;
}

static irv_ll_id read_comdat_id(irv_ll_parser *p) {
  if (!looking_at(p, IRV_LL_COMDAT) || p->lexer.token.is_numbered)
    irv_ll_expected(p, "a comdat's name");
  return irv_ll_read_id(p);
}

static bool take_comdat(irv_ll_parser *p, irv_global *global) {
  irv_ll_id id = {.name = global->value.name, .at = here(p)};
  if (!take_word(p, "comdat")) return false;
  if (take(p, '(')) {
    id = read_comdat_id(p);
    expect(p, ')');
  }
  if (!id.name) irv_ll_fail(p, id.at, "an unnamed global must name its comdat");
  if (p->failed) return true;
  global->props.comdat = irv_comdat_get(p->module, id.name);
  if (!irv_map_find(&p->defined_comdats, id.name)) IRV_PUSH(p->comdat_uses, id);
  return true;
}

void irv_ll_read_comdat(irv_ll_parser *p) {
  const irv_ll_id id = read_comdat_id(p);
  expect(p, '=');
  EXPECT_WORD(p, "comdat");
  const uint32_t kind = irv_ll_read_spelling(p, irv_ll_comdat_kinds, "a kind of comdat");
  if (p->failed) return;
  if (!irv_map_add(&p->defined_comdats, id.name))
    irv_ll_fail(p, id.at, "%s is defined twice", irv_ll_spell_id(p, '$', id));
  irv_comdat_get(p->module, id.name)->kind = (irv_comdat_kind)kind;
}

static const irv_symbol *read_code_model(irv_ll_parser *p) {
  static const irv_ll_spelling models[] = {{"tiny"},   {"small"}, {"kernel"},
                                           {"medium"}, {"large"}, {0}};
  if (looking_at(p, IRV_LL_STRING) &&
      !irv_ll_by_name(models, p->lexer.token.text, p->lexer.token.size))
    irv_ll_unfamiliar(p, "code model");
  return irv_ll_read_string(p);
}

static bool take_variable_property(irv_ll_parser *p, irv_global *global) {
  irv_global_properties *props = &global->props;
  const uint32_t sanitizer = irv_ll_take_spelling(p, irv_ll_sanitizers, 0);
  if (sanitizer)
    props->sanitizers |= (uint8_t)sanitizer;
  else if (take_word(p, "align"))
    props->align = irv_ll_read_alignment(p);
  else if (take_word(p, "section"))
    props->section = read_optional_string(p);
  else if (take_word(p, "code_model"))
    props->code_model = read_code_model(p);
  else
    return take_comdat(p, global);
  return true;
}

static void read_properties(irv_ll_parser *p, irv_global *global) {
  const irv_value_kind kind = global->value.kind;
  while (take(p, ',')) {
    if (take_word(p, "partition"))
      global->props.partition = read_optional_string(p);
    else if (kind != IRV_VALUE_ALIAS && looking_at(p, IRV_LL_MD_NAME))
      irv_ll_read_attachment(p, &global->value);
    else if (kind != IRV_VALUE_VARIABLE || !take_variable_property(p, global))
      irv_ll_expected(p, "a property of a global");
  }
}

static irv_global *create(irv_ll_parser *p, irv_value_kind kind, const irv_type *type,
                          uint32_t address_space, const irv_global_properties *props) {
  irv_global *global = irv_global_create(p->module, kind, NULL, type, address_space);
  global->props = *props;
  return global;
}

static void read_alias(irv_ll_parser *p, irv_value_kind kind, irv_ll_id id,
                       const irv_global_properties *props) {
  const irv_type *type = irv_ll_read_type(p);
  expect(p, ',');
  const char *at = here(p);
  irv_value *target =
      meaning(p, IRV_LL_OPCODES) >= 0 ? irv_ll_read_expression(p) : irv_ll_read_typed_constant(p);
  if (!irv_type_is_pointer(target->type)) irv_ll_fail(p, at, "this must be a pointer");
  if (p->failed) return;
  irv_global *global = create(p, kind, type, target->type->address_space, props);
  irv_set_operand(&global->value, 0, target);
  irv_ll_define(p, &p->globals, id, &global->value);
  read_properties(p, global);
}

static void read_initializer(irv_ll_parser *p, irv_global *variable, bool may_postpone) {
  const char *at = here(p);
  p->may_postpone = may_postpone;
  irv_value *value = irv_ll_read_constant(p, variable->value_type);
  if (p->postponed)
    IRV_PUSH(p->initializers, (irv_ll_initializer){variable, at});
  else if (!p->failed)
    irv_set_operand(&variable->value, 0, value);
  p->may_postpone = p->postponed = false;
}

void irv_ll_read_global(irv_ll_parser *p) {
  irv_ll_id id = irv_ll_next_id(p, &p->globals);
  if (looking_at(p, IRV_LL_GLOBAL)) {
    id = irv_ll_read_id(p);
    expect(p, '=');
  }
  irv_global_properties props = {0};
  const bool is_declaration = read_linkage(p, &props) && is_declaration_linkage(props.linkage);
  if (take_word(p, "thread_local")) {
    props.thread_local_mode = IRV_TLS_GENERAL_DYNAMIC;
    if (take(p, '(')) {
      props.thread_local_mode =
          (irv_thread_local)irv_ll_read_spelling(p, irv_ll_thread_local_modes, "a TLS model");
      expect(p, ')');
    }
  }
  props.unnamed_addr = (irv_unnamed_addr)irv_ll_take_spelling(p, irv_ll_unnamed_addrs, 0);
  const bool is_alias = take_word(p, "alias");
  if (is_alias || take_word(p, "ifunc")) {
    read_alias(p, is_alias ? IRV_VALUE_ALIAS : IRV_VALUE_IFUNC, id, &props);
    return;
  }
  const uint32_t address_space = irv_ll_take_address_space(p, 0);
  props.externally_initialized = take_word(p, "externally_initialized");
  props.is_constant = take_word(p, "constant");
  if (!props.is_constant && !take_word(p, "global")) irv_ll_expected(p, "'global' or 'constant'");
  const char *at = here(p);
  const irv_type *type = irv_ll_read_type(p);
  if (type->kind <= IRV_TYPE_X86_AMX || type->kind == IRV_TYPE_FUNCTION)
    irv_ll_fail(p, at, "a variable cannot have type %s", irv_ll_spell_type(p, type));
  if (p->failed) return;
  irv_global *variable = create(p, IRV_VALUE_VARIABLE, type, address_space, &props);
  irv_ll_define(p, &p->globals, id, &variable->value);
  if (!is_declaration) read_initializer(p, variable, true);
  read_properties(p, variable);
  const irv_attr_set *attrs = irv_ll_take_attrs(p, IRV_ON_FUNCTION);
  if (attrs) variable->props.attrs = irv_attr_list_get(p->context, attrs, NULL, NULL, 0);
  irv_ll_claim_groups(p, &variable->value);
}

// Reads `(...)`. Pushes each parameter's attributes, and fills in `argument_ids`.
static const irv_type *read_parameters(irv_ll_parser *p, const irv_type *result) {
  bool variadic = false;
  uint32_t next_number = 0;
  p->argument_ids.count = 0;
  expect(p, '(');
  if (!looking_at(p, ')')) do {
      if ((variadic = take(p, IRV_LL_DOTS))) break;
      irv_ll_id id = {.number = next_number, .at = here(p)};
      const irv_type *type = irv_ll_read_type(p);
      irv_ll_check_parameter_type(p, id.at, type);
      IRV_PUSH(p->members, type);
      IRV_PUSH(p->sets, irv_ll_take_attrs(p, IRV_ON_PARAMETER));
      if (looking_at(p, IRV_LL_LOCAL)) id = irv_ll_read_id(p);
      if (!id.name) next_number = id.number + 1;
      IRV_PUSH(p->argument_ids, id);
    } while (take(p, ','));
  expect(p, ')');
  const uint32_t count = (uint32_t)p->members.count;
  p->members.count = 0;
  return irv_type_function(result, p->members.items, count, variadic);
}

// Reads what follows a function's attributes.
static void read_function_properties(irv_ll_parser *p, irv_global *global) {
  static const char *const operand_names[] = {"personality", "prefix", "prologue"};
  static const irv_function_operand order[] = {IRV_FUNCTION_PREFIX, IRV_FUNCTION_PROLOGUE,
                                               IRV_FUNCTION_PERSONALITY};
  irv_global_properties *props = &global->props;
  if (take_word(p, "section")) props->section = read_optional_string(p);
  if (take_word(p, "partition")) props->partition = read_optional_string(p);
  take_comdat(p, global);
  if (take_word(p, "align")) props->align = irv_ll_read_alignment(p);
  if (take_word(p, "prefalign")) {
    irv_ll_need_release(p, here(p), IRV_SINCE_PREFERRED_ALIGNMENT, "prefalign");
    expect(p, '(');
    props->preferred_align = irv_ll_read_alignment(p);
    expect(p, ')');
  }
  if (take_word(p, "gc")) props->gc = read_optional_string(p);
  for (size_t i = 0; i < IRV_COUNT_OF(order); i++)
    if (take_word(p, operand_names[order[i]]))
      irv_set_operand(&global->value, order[i], irv_ll_read_typed_constant(p));
}

static irv_function *read_header(irv_ll_parser *p, bool is_definition, irv_ll_id *id) {
  irv_global_properties props = {0};
  const char *at = here(p);
  read_linkage(p, &props);
  if (is_definition ? props.linkage >= IRV_LINKAGE_COMMON : !is_declaration_linkage(props.linkage))
    irv_ll_fail(p, at, "a function's %s cannot have %s linkage",
                is_definition ? "definition" : "declaration", irv_linkage_name(props.linkage));
  props.calling_convention = irv_ll_take_convention(p);
  const irv_attr_set *result_attrs = irv_ll_take_attrs(p, IRV_ON_RESULT);
  at = here(p);
  const irv_type *result = irv_ll_read_result_type(p);
  irv_ll_check_result_type(p, at, result);
  if (!looking_at(p, IRV_LL_GLOBAL)) irv_ll_expected(p, "a function's name");
  *id = irv_ll_read_id(p);
  const irv_type *type = read_parameters(p, result);
  props.unnamed_addr = (irv_unnamed_addr)irv_ll_take_spelling(p, irv_ll_unnamed_addrs, 0);
  const uint32_t address_space =
      irv_ll_take_address_space(p, p->module->layout->program_address_space);
  const irv_attr_set *attrs =
      irv_ll_split_alignment(p, irv_ll_take_attrs(p, IRV_ON_FUNCTION), &props.align);
  props.attrs = irv_attr_list_get(p->context, attrs, result_attrs, p->sets.items, p->sets.count);
  p->sets.count = 0;
  if (p->failed) return NULL;
  irv_global *global = create(p, IRV_VALUE_FUNCTION, type, address_space, &props);
  irv_ll_claim_groups(p, &global->value);
  irv_ll_define(p, &p->globals, *id, &global->value);
  read_function_properties(p, global);
  return irv_as_function(&global->value);
}

void irv_ll_read_function(irv_ll_parser *p) {
  const bool is_definition = take_word(p, "define");
  if (!is_definition) advance(p);
  // A declaration's attachments come first, so they are read again once it exists.
  const char *attachments = !is_definition && looking_at(p, IRV_LL_MD_NAME) ? here(p) : NULL;
  while (attachments && take(p, IRV_LL_MD_NAME)) irv_ll_read_node(p);
  irv_ll_id id;
  irv_function *function = read_header(p, is_definition, &id);
  if (p->failed) return;
  const char *end = here(p);
  if (attachments) irv_ll_seek(p, attachments);
  while ((is_definition || attachments) && looking_at(p, IRV_LL_MD_NAME))
    irv_ll_read_attachment(p, irv_function_value(function));
  if (attachments) irv_ll_seek(p, end);
  if (is_definition) irv_ll_read_body(p, function, id);
}

void irv_ll_finish_globals(irv_ll_parser *p) {
  for (size_t i = 0; i < p->initializers.count && !p->failed; i++) {
    irv_ll_seek(p, p->initializers.items[i].at);
    read_initializer(p, p->initializers.items[i].variable, false);
  }
  for (size_t i = 0; i < p->comdat_uses.count && !p->failed; i++) {
    const irv_ll_id id = p->comdat_uses.items[i];
    if (!irv_map_find(&p->defined_comdats, id.name))
      irv_ll_fail(p, id.at, "the comdat %s is not defined", irv_ll_spell_id(p, '$', id));
  }
}
