#include "oracle/model/interface.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "oracle/model/initializers.h"
#include "oracle/model/library.h"
#include "oracle/model/linkage.h"
#include "oracle/model/readers.h"

typedef struct comparison {
  const irv_module *source, *target;
  const irv_interface_options *options;
  irv_module_changes *out;
  irv_startup startup;
  irv_constant_matcher constants;
  irv_map pinned;  // the source's globals in llvm.used or llvm.compiler.used
  irv_map comdats; // the names of those in which the target defines something for other modules
} comparison;

const char *irv_change_kind_name(irv_change_kind kind) {
  static const char *const names[] = {
#define X(name, spelling) spelling,
      IRV_CHANGE_TABLE(X)
#undef X
  };
  return names[kind];
}

void irv_module_changes_free(irv_module_changes *changes) {
  for (size_t i = 0; i < changes->count; i++) {
    free(changes->items[i].name);
    free(changes->items[i].reason);
  }
  IRV_VEC_FREE(*changes);
}

static const char *text_of(const irv_symbol *symbol, const char *otherwise) {
  return symbol ? symbol->data : otherwise;
}

static const char *name_of(const irv_global *global) {
  return text_of(global->value.name, "<unnamed>");
}

// Takes `reason`, which is on the heap.
static void report(comparison *c, const char *name, irv_change_kind kind, irv_verdict verdict,
                   char *reason) {
  irv_module_change change = {irv_strdup(name), kind, verdict};
  change.reason = reason;
  IRV_PUSH(*c->out, change);
}

// Reports that a property has gone from one spelling to another, if it has.
static void compare_words(comparison *c, const irv_global *global, irv_change_kind kind,
                          const char *before, const char *after) {
  if (strcmp(before, after) != 0)
    report(c, name_of(global), kind, IRV_VERDICT_WRONG,
           irv_format("the %s of @%s changes from %s to %s", irv_change_kind_name(kind),
                      name_of(global), before, after));
}

// Reports a wrong change, whose reason is the global's name and then `phrase`.
static void reject(comparison *c, const irv_global *global, irv_change_kind kind,
                   const char *phrase) {
  report(c, name_of(global), kind, IRV_VERDICT_WRONG,
         irv_format("@%s %s", name_of(global), phrase));
}

static void compare_constants(comparison *c, const irv_global *global, irv_change_kind kind,
                              const irv_value *before, const irv_value *after) {
  const irv_verdict verdict = irv_match_constants(&c->constants, before, after);
  if (verdict == IRV_VERDICT_PROVED) return;
  const char *how = verdict == IRV_VERDICT_WRONG ? "has changed"
                    : verdict == IRV_VERDICT_TESTED
                        ? "names another function, which agrees in tests"
                        : "has changed in a way that irvet cannot show to be right";
  const bool is_constructed = irv_map_get(&c->startup.initializers, global);
  // What a constructor would have written is not known if it could not be run.
  const bool is_open =
      verdict == IRV_VERDICT_WRONG && c->startup.failed && !global->props.is_constant;
  report(c, name_of(global), kind, is_open ? IRV_VERDICT_SUSPECT : verdict,
         is_constructed && verdict == IRV_VERDICT_WRONG
             ? irv_format("@%s does not start with what a dropped constructor stored in it",
                          name_of(global))
             : irv_format("the %s of @%s %s", irv_change_kind_name(kind), name_of(global), how));
}

// Says whether the module leaves the definition to another.
static bool is_import(const irv_global *global) {
  return irv_global_is_declaration(global) ||
         global->props.linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY;
}

static bool is_linkonce(irv_linkage linkage) {
  return linkage == IRV_LINKAGE_LINKONCE || linkage == IRV_LINKAGE_LINKONCE_ODR;
}

static void compare_calls(comparison *c, const irv_function *a, const irv_function *b) {
  const irv_global *global = &a->global;
  if (!irv_same_shape(irv_function_type(a), irv_function_type(b)))
    reject(c, global, IRV_CHANGE_SIGNATURE, "has another signature");
  else if (global->props.calling_convention != b->global.props.calling_convention)
    reject(c, global, IRV_CHANGE_CALLING_CONVENTION, "has another calling convention");
  else if (!irv_passes_values_alike(a, b))
    reject(c, global, IRV_CHANGE_ABI_ATTRIBUTES,
           "passes a value in another way: zeroext, byval, sret or the like has changed");
}

static void compare_linking(comparison *c, const irv_global *a, const irv_global *b) {
  static const char *const visibilities[] = {"default", "hidden", "protected"};
  static const char *const storages[] = {"none", "dllimport", "dllexport"};
  const irv_global_properties *x = &a->props, *y = &b->props;
  // A definition may be kept where it could have been dropped, and an inlinable copy may go.
  const bool is_harmless =
      (x->linkage == IRV_LINKAGE_LINKONCE && y->linkage == IRV_LINKAGE_WEAK) ||
      (x->linkage == IRV_LINKAGE_LINKONCE_ODR && y->linkage == IRV_LINKAGE_WEAK_ODR) ||
      (x->linkage == IRV_LINKAGE_AVAILABLE_EXTERNALLY && y->linkage == IRV_LINKAGE_EXTERNAL &&
       irv_global_is_declaration(b));
  if (!is_harmless)
    compare_words(c, a, IRV_CHANGE_LINKAGE, irv_linkage_name(x->linkage),
                  irv_linkage_name(y->linkage));
  if (irv_global_is_local(b)) return;
  compare_words(c, a, IRV_CHANGE_VISIBILITY, visibilities[x->visibility],
                visibilities[y->visibility]);
  if (!x->visibility && !y->visibility && !x->dso_local && y->dso_local)
    reject(c, a, IRV_CHANGE_VISIBILITY, "becomes dso_local, though another library may define it");
  compare_words(c, a, IRV_CHANGE_DLL_STORAGE, storages[x->dll_storage], storages[y->dll_storage]);
  if (y->unnamed_addr == IRV_ADDRESS_UNNAMED && x->unnamed_addr != IRV_ADDRESS_UNNAMED)
    reject(c, a, IRV_CHANGE_UNNAMED_ADDR,
           "becomes unnamed_addr, though other modules may compare its address");
}

static void compare_placement(comparison *c, const irv_global *a, const irv_global *b) {
  static const char *const modes[] = {"none", "general dynamic", "localdynamic", "initialexec",
                                      "localexec"};
  compare_words(c, a, IRV_CHANGE_THREAD_LOCAL, modes[a->props.thread_local_mode],
                modes[b->props.thread_local_mode]);
  if (!is_import(a))
    compare_words(c, a, IRV_CHANGE_SECTION, text_of(a->props.section, "none"),
                  text_of(b->props.section, "none"));
}

static void compare_comdats(comparison *c, const irv_global *a, const irv_global *b) {
  const irv_comdat *x = a->props.comdat, *y = b->props.comdat;
  if (is_import(a) || c->options->internalizes) return;
  compare_words(c, a, IRV_CHANGE_COMDAT, x ? x->name->data : "none", y ? y->name->data : "none");
  if (x && y && x->kind != y->kind)
    reject(c, a, IRV_CHANGE_COMDAT, "is in a comdat that the linker selects by another rule");
}

static void compare_alignments(comparison *c, const irv_global *a, const irv_global *b) {
  const uint64_t before = irv_assured_align(a), after = irv_assured_align(b);
  const bool is_variable = a->value.kind == IRV_VALUE_VARIABLE;
  // The variables of a section may be packed into a table, and an import's address is not ours.
  const bool is_fixed = is_variable && (is_import(a) || (a->props.section && a->props.align));
  if (is_import(a) ? is_fixed && after > before : after < before || (is_fixed && after > before))
    report(c, name_of(a), IRV_CHANGE_ALIGNMENT, IRV_VERDICT_WRONG,
           irv_format("the alignment of @%s changes from %llu to %llu", name_of(a),
                      (unsigned long long)before, (unsigned long long)after));
}

// Says whether the source says with llvm.invariant.start that a variable stays as it is built.
static bool is_frozen_once_built(const comparison *c, const irv_global *variable) {
  if (!irv_map_get(&c->startup.initializers, variable)) return false;
  IRV_FOR_EACH_USE (use, &variable->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user && irv_inst_intrinsic(user) == IRV_INTRINSIC_INVARIANT_START) return true;
  }
  return false;
}

static void compare_variables(comparison *c, const irv_global *a, const irv_global *b) {
  if (!irv_global_is_local(a) && !is_frozen_once_built(c, a))
    compare_words(c, a, IRV_CHANGE_CONSTNESS, a->props.is_constant ? "constant" : "writable",
                  b->props.is_constant ? "constant" : "writable");
  if (a->props.externally_initialized && !b->props.externally_initialized)
    reject(c, a, IRV_CHANGE_CONSTNESS, "is no longer externally_initialized");
  if (irv_global_is_declaration(b)) return;
  const irv_layout *layout = c->target->layout;
  if (irv_layout_alloc_size(layout, b->value_type) < irv_layout_alloc_size(layout, a->value_type))
    reject(c, a, IRV_CHANGE_INITIALIZER, "has become smaller");
  else
    compare_constants(c, a, IRV_CHANGE_INITIALIZER, irv_initializer_in(&c->startup, a),
                      irv_global_target(b));
}

static bool has_landing_pad(const irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function)
    if (block->last->op.code == IRV_OP_INVOKE) return true;
  return false;
}

// Compares what runs on a definition's behalf, though it is no part of the body.
static void compare_entries(comparison *c, const irv_function *a, const irv_function *b) {
  if (!a->first || !b->first) return;
  const irv_value *x = irv_function_value(a), *y = irv_function_value(b);
  compare_constants(c, &a->global, IRV_CHANGE_PROLOGUE, irv_operand(x, IRV_FUNCTION_PROLOGUE),
                    irv_operand(y, IRV_FUNCTION_PROLOGUE));
  if (irv_operand(x, IRV_FUNCTION_PERSONALITY) && has_landing_pad(a) && has_landing_pad(b))
    compare_constants(c, &a->global, IRV_CHANGE_PERSONALITY,
                      irv_operand(x, IRV_FUNCTION_PERSONALITY),
                      irv_operand(y, IRV_FUNCTION_PERSONALITY));
  const irv_symbol *callee = irv_lost_tail_callee(a, b);
  if (callee)
    report(c, name_of(&a->global), IRV_CHANGE_ATTRIBUTES, IRV_VERDICT_SUSPECT,
           irv_format("the call of @%s in @%s is no longer musttail, so the stack may grow",
                      callee->data, name_of(&a->global)));
  if (irv_function_has_attr(a, IRV_ATTR_NAKED) != irv_function_has_attr(b, IRV_ATTR_NAKED))
    reject(c, &a->global, IRV_CHANGE_ATTRIBUTES,
           "gains or loses its prologue and epilogue: `naked` has changed");
}

// The linker may pick another definition, so nothing may be inferred from this one. Under the one
// definition rule that other is equivalent, but it may be less refined.
static void compare_replaceable(comparison *c, const irv_function *a, const irv_function *b) {
  const irv_linkage linkage = b->global.props.linkage;
  const bool is_odr = linkage == IRV_LINKAGE_LINKONCE_ODR || linkage == IRV_LINKAGE_WEAK_ODR;
  if (!a->first || !b->first || (irv_is_followed(b) && !is_odr) ||
      irv_function_has_attr(b, IRV_ATTR_ALWAYSINLINE) || irv_is_library_name(a->global.value.name))
    return;
  const char *claim = irv_new_claim(a, b);
  if (claim)
    report(c, name_of(&a->global), IRV_CHANGE_ATTRIBUTES,
           is_odr ? IRV_VERDICT_SUSPECT : IRV_VERDICT_WRONG,
           irv_format("@%s gains `%s`, though the linker may pick another definition of it",
                      name_of(&a->global), claim));
}

// Reports the claims about another module's function that no call in this one can show to be false.
static void compare_declarations(comparison *c, const irv_function *a, const irv_function *b) {
  const char *invented = irv_invented_attribute(a, b);
  if (!invented && irv_attachment_get(&b->global.value, IRV_KIND_CALLBACK) &&
      !irv_attachment_get(&a->global.value, IRV_KIND_CALLBACK))
    invented = "!callback";
  const char *unchecked =
      irv_is_library_name(a->global.value.name) ? NULL : irv_new_claim_through_pointer(a, b);
  if (invented || unchecked)
    report(c, name_of(&a->global), IRV_CHANGE_ATTRIBUTES,
           invented ? IRV_VERDICT_WRONG : IRV_VERDICT_SUSPECT,
           irv_format("@%s is declared with a new `%s`, which nothing makes true of it",
                      name_of(&a->global), invented ? invented : unchecked));
}

static void compare_functions(comparison *c, const irv_function *a, const irv_function *b) {
  // LLVM declares a library function anew when it makes a call to one.
  if (a->first || !irv_is_library_name(a->global.value.name)) compare_calls(c, a, b);
  compare_entries(c, a, b);
  compare_replaceable(c, a, b);
  if (!a->first) compare_declarations(c, a, b);
  if (b->first)
    compare_constants(c, &a->global, IRV_CHANGE_PREFIX,
                      irv_operand(irv_function_value(a), IRV_FUNCTION_PREFIX),
                      irv_operand(irv_function_value(b), IRV_FUNCTION_PREFIX));
}

// globalopt lets a private definition take over the name of its alias, and mergefunc makes an alias
// of a duplicate whose address means nothing.
static void compare_across_kinds(comparison *c, const irv_global *a, const irv_global *b) {
  const irv_function *function = irv_as_function(&a->value);
  const irv_function *heir = function ? irv_definition_in(function, c->target) : NULL;
  if (a->value.kind == IRV_VALUE_ALIAS)
    compare_constants(c, a, IRV_CHANGE_ALIASEE, irv_global_target(a), &b->value);
  else if (heir && a->props.unnamed_addr == IRV_ADDRESS_UNNAMED)
    compare_calls(c, function, heir);
  else
    reject(c, a, IRV_CHANGE_KIND, "has become another kind of symbol");
}

// Compares a global that other modules, the linker or module asm can name.
static void compare_visible(comparison *c, const irv_global *a, const irv_global *b) {
  if (!is_import(a) && irv_global_is_declaration(b)) {
    if (!is_linkonce(a->props.linkage) || irv_const_is_used(&b->value))
      reject(c, a, IRV_CHANGE_DROPPED, "is declared but no longer defined");
    return;
  }
  if (irv_global_is_declaration(a) && !irv_global_is_declaration(b)) {
    reject(c, a, IRV_CHANGE_ADDED, "gains a definition, where the source uses another module's");
    return;
  }
  if (!irv_global_is_local(a)) compare_linking(c, a, b);
  if (a->value.kind != b->value.kind) {
    compare_across_kinds(c, a, b);
    return;
  }
  compare_placement(c, a, b);
  if (a->value.kind == IRV_VALUE_ALIAS || a->value.kind == IRV_VALUE_IFUNC) {
    compare_constants(c, a, IRV_CHANGE_ALIASEE, irv_global_target(a), irv_global_target(b));
    return;
  }
  compare_comdats(c, a, b);
  compare_alignments(c, a, b);
  if (a->value.kind == IRV_VALUE_VARIABLE)
    compare_variables(c, a, b);
  else
    compare_functions(c, irv_as_function(&a->value), irv_as_function(&b->value));
}

// Runs start each side from its own initialiser, so they see little of what it only points to, and
// nothing of what the outside may do with the variable's address.
static void compare_private_variables(comparison *c, const irv_global *a, const irv_global *b) {
  const irv_layout *layout = c->target->layout;
  const irv_value *built = irv_map_get(&c->startup.initializers, a);
  if (built && a->value_type == b->value_type && irv_may_be_read(b, 0, UINT64_MAX))
    compare_constants(c, a, IRV_CHANGE_INITIALIZER, built, irv_global_target(b));
  if (!built && irv_global_target(a) != irv_global_target(b) &&
      irv_global_role_of(a, c->source, c->target, false) == IRV_GLOBAL_KNOWN)
    compare_constants(c, a, IRV_CHANGE_INITIALIZER, irv_global_target(a), irv_global_target(b));
  if (a->props.is_constant) return;
  irv_change_kind kind = IRV_CHANGE_CONSTNESS;
  const char *how = b->props.is_constant && !is_frozen_once_built(c, a) ? "constant" : NULL;
  if (irv_assured_align(b) < irv_assured_align(a)) {
    kind = IRV_CHANGE_ALIGNMENT;
    how = "less aligned";
  }
  if (irv_layout_alloc_size(layout, b->value_type) < irv_layout_alloc_size(layout, a->value_type)) {
    kind = IRV_CHANGE_INITIALIZER;
    how = "smaller";
  }
  if (how && irv_may_escape(b))
    report(c, name_of(a), kind, IRV_VERDICT_SUSPECT,
           irv_format("@%s becomes %s, though other modules may get its address", name_of(a), how));
}

// Other modules see a private global only through its address or its section.
static void compare_private(comparison *c, const irv_global *a, const irv_global *b) {
  if (irv_global_is_declaration(b)) {
    if (irv_const_is_used(&b->value) && !irv_is_library_name(b->value.name))
      reject(c, a, IRV_CHANGE_DROPPED, "is still used but no longer defined");
    return;
  }
  if (a->value.kind != b->value.kind) return;
  if (!irv_global_is_local(b)) compare_linking(c, a, b);
  compare_placement(c, a, b);
  const irv_function *before = irv_as_function(&a->value), *after = irv_as_function(&b->value);
  if (before && irv_refine_stands_alone(before) && irv_refine_stands_alone(after))
    compare_calls(c, before, after);
  if (before) compare_entries(c, before, after);
  if (a->value.kind == IRV_VALUE_VARIABLE) compare_private_variables(c, a, b);
}

static bool is_llvms_own(const irv_global *global) {
  return irv_symbol_starts_with(global->value.name, "llvm.");
}

static void compare_global(comparison *c, const irv_global *a) {
  const irv_global *b = irv_module_find(c->target, a->value.name);
  if (a->props.unreadable)
    report(c, name_of(a), IRV_CHANGE_KIND, IRV_VERDICT_UNSUPPORTED,
           irv_format("irvet cannot read @%s: %s", name_of(a), a->props.unreadable->data));
  // Where only the target's body could not be read, the function's own verdict says so.
  if (a->props.unreadable || (b && b->props.unreadable && !irv_global_is_declaration(a))) return;
  const bool is_pinned = irv_map_find(&c->pinned, a);
  if (irv_global_is_local(a) && !is_pinned) {
    if (b) compare_private(c, a, b);
    return;
  }
  // The name of an import that has gone is free for something private.
  const bool may_be_private = c->options->internalizes || is_import(a);
  if (b && !(irv_global_is_local(b) && may_be_private))
    compare_visible(c, a, b);
  else if (!b && !may_be_private && !is_linkonce(a->props.linkage) && !is_pinned)
    reject(c, a, IRV_CHANGE_DROPPED, "is no longer defined, though other modules may use it");
  else if (!b && !may_be_private && a->props.comdat &&
           irv_map_find(&c->comdats, a->props.comdat->name))
    reject(c, a, IRV_CHANGE_COMDAT, "is dropped from a comdat that the linker may still pick");
}

// Reports what the list called `name` has lost. llvm.used promises more than llvm.compiler.used.
static void compare_used(comparison *c, const char *name) {
  const irv_value *before = irv_special_list(c->source, name);
  const irv_value *lists[] = {irv_special_list(c->target, name),
                              irv_special_list(c->target, "llvm.used")};
  irv_map kept = {0};
  for (size_t n = 0; before && n < IRV_COUNT_OF(lists); n++) {
    for (uint32_t i = 0; lists[n] && i < lists[n]->num_operands; i++) {
      const irv_symbol *member = irv_strip_pointer_casts(irv_operand(lists[n], i))->name;
      if (member) irv_map_add(&kept, member);
    }
  }
  for (uint32_t i = 0; before && i < before->num_operands; i++) {
    const irv_global *member = irv_as_global(irv_strip_pointer_casts(irv_operand(before, i)));
    if (!member || !member->value.name || !irv_map_add(&c->pinned, member)) continue;
    if (!irv_map_find(&kept, member->value.name))
      report(c, name, IRV_CHANGE_USED, IRV_VERDICT_WRONG,
             irv_format("@%s no longer keeps @%s", name, name_of(member)));
  }
  irv_map_free(&kept);
}

static bool is_same_entry(comparison *c, const irv_structor *a, const irv_structor *b) {
  return a->priority == b->priority &&
         irv_match_constants(&c->constants, a->data, b->data) == IRV_VERDICT_PROVED;
}

// Compares a list of constructors or destructors. Constructors that have gone were run already.
static void compare_structors(comparison *c, const char *name, irv_change_kind kind) {
  irv_structors before = irv_structors_of(c->source, name);
  irv_structors after = irv_structors_of(c->target, name);
  size_t kept = 0;
  for (size_t i = 0; i < before.count; i++) {
    const irv_structor *a = &before.items[i], *b = kept < after.count ? &after.items[kept] : NULL;
    const char *function = text_of(a->function->name, "<unnamed>");
    if (b && (a->function->name == b->function->name || before.count == after.count)) {
      const irv_verdict verdict = is_same_entry(c, a, b)
                                      ? irv_match_constants(&c->constants, a->function, b->function)
                                      : IRV_VERDICT_WRONG;
      if (verdict != IRV_VERDICT_PROVED)
        report(c, name, kind, verdict,
               irv_format("the entry of @%s in @%s has changed", function, name));
      kept++;
    } else if (kind == IRV_CHANGE_DESTRUCTORS || before.count < after.count) {
      if (!b || before.count > after.count)
        report(c, name, kind, IRV_VERDICT_WRONG,
               irv_format("@%s no longer runs @%s", name, function));
      else
        break;
    } else if (a->function == c->startup.failed) {
      report(c, name, kind, c->startup.is_visible ? IRV_VERDICT_WRONG : IRV_VERDICT_SUSPECT,
             irv_format("@%s no longer runs @%s, which %s", name, function, c->startup.why));
    }
  }
  if (kept < after.count)
    report(c, name, kind, IRV_VERDICT_SUSPECT,
           irv_format("@%s runs @%s where the source does not", name,
                      text_of(after.items[kept].function->name, "<unnamed>")));
  IRV_VEC_FREE(before);
  IRV_VEC_FREE(after);
}

static void compare_assembly(comparison *c) {
  const char *before = text_of(c->source->assembly, ""), *after = text_of(c->target->assembly, "");
  if (!strcmp(before, after)) return;
  const bool is_kept = !strncmp(before, after, strlen(before));
  report(c, "module asm", IRV_CHANGE_MODULE_ASM, is_kept ? IRV_VERDICT_SUSPECT : IRV_VERDICT_WRONG,
         irv_strdup(is_kept ? "the target adds module asm" : "the module asm has changed"));
}

// LLVM fills in a missing layout and brings an old one up to date as it reads a module. That adds
// rules, and changes those of i128 and x86_fp80.
static bool keeps_layout(const irv_layout *before, const irv_layout *after) {
  if (before == after || !before->text->size) return true;
  for (size_t i = 0; i < before->num_rules; i++) {
    const irv_layout_rule *x = &before->rules[i];
    for (const irv_layout_rule *y = after->rules; y < after->rules + after->num_rules; y++)
      if (x->letter == y->letter && x->key == y->key && x->key <= 64 &&
          (x->abi_align != y->abi_align || x->pointer_bits != y->pointer_bits))
        return false;
  }
  return before->big_endian == after->big_endian;
}

static void compare_targets(comparison *c) {
  if (!keeps_layout(c->source->layout, c->target->layout))
    report(c, "target datalayout", IRV_CHANGE_TARGET, IRV_VERDICT_WRONG,
           irv_format("the data layout changes from \"%s\" to \"%s\"",
                      c->source->layout->text->data, c->target->layout->text->data));
  // Another triple is what -mtriple asks for.
  if (*text_of(c->source->triple, "") && !*text_of(c->target->triple, ""))
    report(c, "target triple", IRV_CHANGE_TARGET, IRV_VERDICT_WRONG,
           irv_strdup("the target triple is dropped"));
}

// A new definition can clash with another module's, unless the linker may merge it. Even then it
// can take the place of the C library's.
static void look_for_new_exports(comparison *c) {
  IRV_FOR_EACH_GLOBAL (global, c->target) {
    if (global->value.name && !is_import(global) && !irv_global_is_local(global) &&
        !is_llvms_own(global) && !irv_module_find(c->source, global->value.name) &&
        (global->props.linkage == IRV_LINKAGE_EXTERNAL || irv_is_library_name(global->value.name)))
      report(c, name_of(global), IRV_CHANGE_ADDED, IRV_VERDICT_SUSPECT,
             irv_format("@%s is a new export, which may clash with another module's",
                        name_of(global)));
  }
}

void irv_compare_interfaces(const irv_module *source, const irv_module *target,
                            const irv_interface_options *options, irv_module_changes *out) {
  if (source == target) return;
  comparison c = {source, target, options, out,
                  .startup = irv_run_dropped_constructors(source, target, options->llvm)};
  c.constants = (irv_constant_matcher){.llvm = options->llvm, .startup = &c.startup};
  IRV_FOR_EACH_GLOBAL (global, target) {
    if (global->props.comdat && !irv_global_is_local(global))
      irv_map_add(&c.comdats, global->props.comdat->name);
  }
  compare_targets(&c);
  compare_assembly(&c);
  compare_used(&c, "llvm.used");
  compare_used(&c, "llvm.compiler.used");
  compare_structors(&c, "llvm.global_ctors", IRV_CHANGE_CONSTRUCTORS);
  compare_structors(&c, "llvm.global_dtors", IRV_CHANGE_DESTRUCTORS);
  IRV_FOR_EACH_GLOBAL (global, source) {
    if (global->value.name && !is_llvms_own(global)) compare_global(&c, global);
  }
  look_for_new_exports(&c);
  irv_constant_matcher_free(&c.constants);
  irv_startup_free(&c.startup);
  irv_map_free(&c.pinned);
  irv_map_free(&c.comdats);
}
