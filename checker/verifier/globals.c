// Globals: linkage, variables, aliases, ifuncs, and what a function declares.
#include "checker/verifier/rules.h"

static bool has_linkage(const irv_global *global, irv_linkage linkage) {
  return global->props.linkage == linkage;
}

// Says whether the linker takes its definition from elsewhere.
static bool is_defined_elsewhere(const irv_global *global) {
  return has_linkage(global, IRV_LINKAGE_AVAILABLE_EXTERNALLY) || irv_global_is_declaration(global);
}

static bool targets_coff(const irv_module *module) {
  const char *triple = module->triple ? module->triple->data : "";
  return (strstr(triple, "windows") || strstr(triple, "win32") || strstr(triple, "mingw")) &&
         !strstr(triple, "-elf") && !strstr(triple, "-macho");
}

static bool linkage(irv_checker *c, const irv_global *global) {
  const irv_global_properties *props = &global->props;
  const bool is_variable = global->value.kind == IRV_VALUE_VARIABLE;
  const bool weak_reference = has_linkage(global, IRV_LINKAGE_EXTERN_WEAK);
  const bool external = weak_reference || has_linkage(global, IRV_LINKAGE_EXTERNAL);
  const char *name = irv_linkage_name(props->linkage);
  IRV_REQUIRE(irv_global_is_declaration(global) ? external : !weak_reference, LINKAGE,
              "a %s cannot be %s", weak_reference ? "definition" : "declaration", name);
  IRV_REQUIRE(is_variable || !has_linkage(global, IRV_LINKAGE_COMMON), LINKAGE,
              "only a variable can be common");
  IRV_REQUIRE(!has_linkage(global, IRV_LINKAGE_APPENDING) ||
                  (is_variable && global->value_type->kind == IRV_TYPE_ARRAY),
              LINKAGE, "only an array can be appending");
  IRV_REQUIRE(props->align <= IRV_MAX_ALIGN, ALIGNMENT, "the alignment is past 2^32");
  IRV_REQUIRE(!irv_global_is_local(global) || !props->visibility, VISIBILITY,
              "a %s global has default visibility", name);
  IRV_REQUIRE_SINCE(16, !irv_global_is_local(global) || !props->dll_storage, VISIBILITY,
                    "a %s global is neither imported nor exported", name);
  IRV_REQUIRE_SINCE(
      16, props->dll_storage != IRV_DLL_EXPORT || props->visibility != IRV_VISIBILITY_HIDDEN,
      VISIBILITY, "dllexport cannot be hidden");
  IRV_REQUIRE(props->dll_storage != IRV_DLL_IMPORT ||
                  (!props->visibility && !props->dso_local && is_defined_elsewhere(global)),
              VISIBILITY, "dllimport needs a global from elsewhere, of default visibility");
  if (!props->comdat) return true;
  IRV_REQUIRE(!is_defined_elsewhere(global), COMDAT, "a declaration cannot be in a comdat");
  IRV_REQUIRE(irv_table_holds(&c->module->comdats, props->comdat->name->hash, props->comdat),
              COMDAT, "its comdat is another module's");
  IRV_REQUIRE(props->comdat->name != global->value.name ||
                  !has_linkage(global, IRV_LINKAGE_PRIVATE) || !targets_coff(c->module),
              COMDAT, "in COFF the global that names a comdat cannot be private");
  return true;
}

static bool structor_list(irv_checker *c, const irv_type *entry) {
  IRV_REQUIRE(entry->kind == IRV_TYPE_STRUCT && entry->num_members == 3 &&
                  irv_is_int_of(entry->members[0], 32) && irv_type_is_pointer(entry->members[1]) &&
                  entry->members[1]->address_space == c->module->layout->program_address_space &&
                  irv_type_is_pointer(entry->members[2]),
              SPECIAL_GLOBAL, "its entries must be { i32, ptr, ptr }");
  return true;
}

static bool used_list(irv_checker *c, const irv_type *entry, const irv_value *list) {
  IRV_REQUIRE(irv_type_is_pointer(entry), SPECIAL_GLOBAL, "its entries must be pointers");
  if (!list) return true;
  IRV_REQUIRE(list->kind == IRV_VALUE_AGGREGATE, SPECIAL_GLOBAL, "it must list globals");
  for (uint32_t i = 0; i < list->num_operands; i++) {
    const irv_value *member = irv_strip_pointer_casts(irv_operand(list, i));
    IRV_REQUIRE(irv_is_global(member) && member->kind != IRV_VALUE_IFUNC && member->name,
                SPECIAL_GLOBAL, "entry %u is no named variable, function or alias", i);
  }
  return true;
}

static bool special_variable(irv_checker *c, const irv_global *global) {
  const irv_symbol *name = global->value.name;
  const bool runs =
      irv_symbol_is(name, "llvm.global_ctors") || irv_symbol_is(name, "llvm.global_dtors");
  if (!runs && !irv_symbol_is(name, "llvm.used") && !irv_symbol_is(name, "llvm.compiler.used"))
    return true;
  IRV_REQUIRE(!irv_global_target(global) || has_linkage(global, IRV_LINKAGE_APPENDING),
              SPECIAL_GLOBAL, "it must be appending");
  IRV_REQUIRE_SINCE(19, !irv_const_is_used(&global->value), SPECIAL_GLOBAL, "nothing may use it");
  if (global->value_type->kind != IRV_TYPE_ARRAY) return true;
  const irv_type *entry = global->value_type->element;
  return runs ? structor_list(c, entry) : used_list(c, entry, irv_global_target(global));
}

static bool variable(irv_checker *c, const irv_global *global) {
  const irv_type *type = global->value_type;
  const irv_value *initialiser = irv_global_target(global);
  IRV_REQUIRE(type->kind > IRV_TYPE_X86_AMX && type->kind != IRV_TYPE_FUNCTION, VARIABLE,
              "a variable cannot hold this type");
  IRV_REQUIRE_SINCE(type->kind == IRV_TYPE_ARRAY ? 19 : 14, !type->has_scalable, VARIABLE,
                    "a variable cannot hold a scalable vector");
  IRV_REQUIRE_SINCE(type->kind == IRV_TYPE_TARGET ? 16 : 22,
                    irv_rule_type_can(c, type, IRV_CAN_BE_GLOBAL), TARGET_TYPE,
                    "a variable cannot hold this target type");
  if (initialiser) {
    IRV_REQUIRE(initialiser->type == type, VARIABLE, "the initialiser has another type");
    IRV_REQUIRE_SINCE(22, type->sized, SIZED, "the initialiser has no size");
    IRV_REQUIRE(
        !has_linkage(global, IRV_LINKAGE_COMMON) ||
            (irv_const_is_null(initialiser) && !global->props.is_constant && !global->props.comdat),
        LINKAGE, "a common variable is zero, not constant, and in no comdat");
  }
  return !irv_symbol_starts_with(global->value.name, "llvm.") || special_variable(c, global);
}

// A depth-first search from an alias. An entry that comes up again once open has been searched.
static bool alias_leads_to_definitions(irv_checker *c, const irv_global *start) {
  const bool borrowed = has_linkage(start, IRV_LINKAGE_AVAILABLE_EXTERNALLY);
  IRV_PUSH(c->values, &start->value);
  while (c->values.count) {
    const irv_value *value = IRV_LAST(c->values);
    if (!irv_check_mark(c, value, IRV_MARK_OPEN)) {
      irv_check_mark(c, IRV_POP(c->values), IRV_MARK_CLOSED);
      continue;
    }
    for (uint32_t i = 0; i < value->num_operands; i++) {
      const irv_value *part = irv_operand(value, i);
      const irv_global *global = irv_as_global(part);
      if (!part || !irv_is_constant(part)) continue;
      IRV_REQUIRE(!global || borrowed || !is_defined_elsewhere(global), ALIAS,
                  "it leads to a declaration");
      if (global && part->kind != IRV_VALUE_ALIAS) continue;
      IRV_REQUIRE(!global || !irv_global_is_interposable(global), ALIAS,
                  "it leads to an alias that linking may replace");
      if (irv_check_marked(c, part, IRV_MARK_CLOSED)) continue;
      IRV_REQUIRE(!irv_check_marked(c, part, IRV_MARK_OPEN), ALIAS, "aliases form a cycle");
      IRV_PUSH(c->values, part);
    }
  }
  return true;
}

static bool alias(irv_checker *c, const irv_global *global) {
  const irv_value *aliasee = irv_global_target(global);
  IRV_REQUIRE(aliasee && aliasee->type == global->value.type &&
                  (irv_is_global(aliasee) || aliasee->kind == IRV_VALUE_EXPR),
              ALIAS, "the aliasee must be a global or an expression, of the alias's type");
  IRV_REQUIRE(!has_linkage(global, IRV_LINKAGE_AVAILABLE_EXTERNALLY) ||
                  (irv_is_global(aliasee) &&
                   has_linkage(irv_as_global(aliasee), IRV_LINKAGE_AVAILABLE_EXTERNALLY)),
              ALIAS, "an available_externally alias must name such a global");
  const bool valid = alias_leads_to_definitions(c, global);
  c->values.count = 0;
  return valid;
}

static bool ifunc(irv_checker *c, const irv_global *global) {
  const irv_value *target = irv_global_target(global);
  const irv_function *resolver =
      target ? irv_as_function(irv_strip_casts_and_aliases(target)) : NULL;
  IRV_REQUIRE(resolver, IFUNC, "the resolver must be a function");
  IRV_REQUIRE_SINCE(15, !has_linkage(global, IRV_LINKAGE_AVAILABLE_EXTERNALLY), LINKAGE,
                    "an ifunc cannot be available_externally");
  IRV_REQUIRE_SINCE(15, !is_defined_elsewhere(&resolver->global), IFUNC,
                    "the resolver must be defined");
  IRV_REQUIRE_SINCE(16, irv_type_is_pointer(irv_function_type(resolver)->element), IFUNC,
                    "the resolver must return a pointer");
  IRV_REQUIRE_SINCE(16, target->type == global->value.type, IFUNC,
                    "the resolver is in another address space");
  return true;
}

static bool calling_convention(irv_checker *c, const irv_function *function) {
  enum { FAST = 8, COLD = 9, PTX_KERNEL = 71, PTX_DEVICE = 72, SPIR_KERNEL = 76, INTEL_OCL = 77 };
  enum { X86_INTERRUPT = 83, AMDGPU_VS = 87, AMDGPU_KERNEL = 91, AMDGPU_HS = 93 };
  enum { AMDGPU_CHAIN = 104, AMDGPU_CHAIN_PRESERVE = 105 };
  const unsigned number = function->global.props.calling_convention;
  const irv_type *type = irv_function_type(function);
  const irv_attr_list *attrs = function->global.props.attrs;
  const bool is_kernel = number == AMDGPU_KERNEL || number == SPIR_KERNEL ||
                         number == AMDGPU_CHAIN || number == AMDGPU_CHAIN_PRESERVE;
  const bool is_shader =
      is_kernel || number == AMDGPU_HS || (number >= AMDGPU_VS && number < AMDGPU_KERNEL);
  IRV_REQUIRE(!is_kernel || irv_type_is_void(type->element), CALLING_CONVENTION,
              "a kernel returns void");
  IRV_REQUIRE(!type->variadic ||
                  !(is_shader || number == FAST || number == COLD || number == PTX_KERNEL ||
                    number == PTX_DEVICE || number == INTEL_OCL),
              CALLING_CONVENTION, "this convention has no variadic functions");
  IRV_REQUIRE(number != X86_INTERRUPT || !type->num_members ||
                  irv_attr_has(irv_attrs_of_parameter(attrs, 0), IRV_ATTR_BYVAL),
              CALLING_CONVENTION, "an interrupt handler's first parameter is byval");
  for (uint32_t i = 0; is_shader && i < type->num_members; i++) {
    const irv_attr_set *set = irv_attrs_of_parameter(attrs, i);
    IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_SRET) &&
                    (number == SPIR_KERNEL ||
                     !(irv_attr_has(set, IRV_ATTR_BYVAL) || irv_attr_has(set, IRV_ATTR_INALLOCA) ||
                       irv_attr_has(set, IRV_ATTR_PREALLOCATED))),
                CALLING_CONVENTION, "a shader or kernel takes nothing on the stack");
    IRV_REQUIRE(number == SPIR_KERNEL || !irv_attr_has(set, IRV_ATTR_BYREF) ||
                    type->members[i]->address_space != c->module->layout->alloca_address_space,
                CALLING_CONVENTION, "a shader or kernel takes no reference to the stack");
  }
  return true;
}

// An intrinsic has no address.
static bool intrinsic_uses(irv_checker *c, const irv_function *function) {
  IRV_REQUIRE(!function->first, INTRINSIC_USE, "an intrinsic cannot have a body");
  IRV_FOR_EACH_USE (use, irv_function_value(function)) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user ? irv_inst_is_call(user) && (irv_use_index(use) + 1 == user->value.num_operands ||
                                          irv_count_bundles(user, "clang.arc.attachedcall"))
             : !irv_is_global(use->user) && !irv_const_is_used(use->user))
      continue;
    return irv_check_fail(c, IRV_INV_INTRINSIC_USE, "an intrinsic can only be called");
  }
  return true;
}

static bool only_intrinsics_take(const irv_type *type) {
  return type->kind >= IRV_TYPE_METADATA && type->kind <= IRV_TYPE_X86_AMX;
}

static bool parameters(irv_checker *c, const irv_function *function) {
  const irv_type *type = irv_function_type(function);
  IRV_REQUIRE(function->intrinsic || !only_intrinsics_take(type->element), FUNCTION_SIGNATURE,
              "only an intrinsic returns a token or x86_amx");
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_value *argument = irv_function_argument(function, i);
    const irv_attr_set *set = irv_attrs_of_parameter(function->global.props.attrs, i);
    IRV_REQUIRE(function->intrinsic || !only_intrinsics_take(argument->type), FUNCTION_SIGNATURE,
                "only an intrinsic takes metadata, a token or x86_amx");
    IRV_REQUIRE_SINCE(22, !argument->uses || !irv_function_has_attr(function, IRV_ATTR_NAKED),
                      FUNCTION_SIGNATURE, "a naked function cannot use its arguments");
    if (!set) continue;
    IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_SRET) || irv_type_is_void(type->element),
                FUNCTION_SIGNATURE, "a function with sret returns void");
    IRV_REQUIRE(!irv_attr_has(set, IRV_ATTR_ELEMENTTYPE), ATTRIBUTE_PLACE,
                "elementtype belongs on a call");
    if (irv_attr_has(set, IRV_ATTR_SWIFTERROR) && !irv_rule_swifterror_uses(c, argument))
      return false;
  }
  return true;
}

static bool function_header(irv_checker *c, const irv_function *function) {
  const irv_global_properties *props = &function->global.props;
  const irv_type *type = irv_function_type(function);
  IRV_REQUIRE(function->first ||
                  !irv_operand(irv_function_value(function), IRV_FUNCTION_PERSONALITY),
              PERSONALITY, "a declaration has no personality");
  if (function->intrinsic && !intrinsic_uses(c, function)) return false;
  // LLVM replaces the attributes of an intrinsic that it knows.
  if (function->intrinsic > IRV_UNKNOWN_INTRINSIC) return true;
  IRV_REQUIRE(!props->attrs || props->attrs->num_parameters <= type->num_members, ATTRIBUTE_PLACE,
              "it has attributes past its last parameter");
  IRV_REQUIRE(!irv_function_has_attr(function, IRV_ATTR_BUILTIN), ATTRIBUTE_PLACE,
              "builtin belongs on a call");
  IRV_REQUIRE(!irv_function_has_attr(function, IRV_ATTR_JUMPTABLE) ||
                  props->unnamed_addr == IRV_ADDRESS_UNNAMED,
              ATTRIBUTE_CONFLICT, "jumptable needs unnamed_addr");
  return irv_rule_attributes(c, props->attrs, type,
                             function->intrinsic ? IRV_OWNER_INTRINSIC : IRV_OWNER_FUNCTION) &&
         (!props->calling_convention || calling_convention(c, function)) && parameters(c, function);
}

static bool operands(irv_checker *c, const irv_value *value) {
  for (uint32_t i = 0; i < value->num_operands; i++) {
    const irv_value *operand = irv_operand(value, i);
    if (!operand) continue;
    IRV_REQUIRE(irv_is_constant(operand), OPERAND_KIND, "a global holds only constants");
    irv_rule_constant(c, operand);
  }
  return true;
}

void irv_rule_global(irv_checker *c, const irv_global *global) {
  const irv_value *value = c->at = &global->value;
  const irv_function *function = irv_as_function(value);
  if (irv_rule_type(c, global->value_type) && operands(c, value) && linkage(c, global)) {
    if (function)
      function_header(c, function);
    else if (value->kind == IRV_VALUE_VARIABLE)
      variable(c, global);
    else if (value->kind == IRV_VALUE_ALIAS)
      alias(c, global);
    else
      ifunc(c, global);
  }
  if (global->attachments) irv_rule_attachments(c, value);
  if (function && function->first) irv_rule_body(c, function);
}
