#include "generator/omit.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"

typedef enum construct_kind {
  METADATA,
  FLAG,
  ATTRIBUTE,
  DEBUG_INFO,
  INTRINSIC,
  INSTRUCTION,
  NUM_KINDS
} construct_kind;

static const char *const prefixes[NUM_KINDS] = {"!",      "flag ", "attribute ",
                                                "debug ", "llvm.", "instruction "};

// One walk serves both to list and to omit, so that the two cannot disagree.
typedef struct walk {
  irv_context *context;
  char *const *unwanted;
  size_t count;
  irv_paths *met; // for each kind, or NULL
} walk;

static bool is_listed(char *const *list, size_t count, construct_kind kind, const char *name) {
  const size_t size = strlen(prefixes[kind]);
  for (size_t i = 0; i < count; i++)
    if (!strncmp(list[i], prefixes[kind], size) && !strcmp(list[i] + size, name)) return true;
  return false;
}

static bool omits(const walk *w, construct_kind kind, const char *name) {
  if (w->met && !is_listed(w->met[kind].items, w->met[kind].count, kind, name))
    IRV_PUSH(w->met[kind], irv_format("%s%s", prefixes[kind], name));
  return is_listed(w->unwanted, w->count, kind, name);
}

static void walk_set(const walk *w, const irv_attr_list **list, irv_attr_place place, size_t index,
                     const irv_attr_set *set) {
  const irv_attr_set *kept = set;
  for (size_t i = 0; set && i < set->count; i++) {
    const irv_attr_kind kind = set->items[i].kind;
    if (kind != IRV_ATTR_STRING && omits(w, ATTRIBUTE, irv_attr_kinds[kind].name))
      kept = irv_attr_set_remove(w->context, kept, kind);
  }
  if (kept != set) *list = irv_attr_list_with(w->context, *list, place, index, kept);
}

static void walk_attributes(const walk *w, const irv_attr_list **list) {
  const irv_attr_list *all = *list;
  if (!all) return;
  walk_set(w, list, IRV_ON_FUNCTION, 0, all->function);
  walk_set(w, list, IRV_ON_RESULT, 0, all->result);
  for (size_t i = 0; i < all->num_parameters; i++)
    walk_set(w, list, IRV_ON_PARAMETER, i, all->parameters[i]);
}

static void walk_metadata(const walk *w, irv_value *owner) {
  for (const irv_attachment *at = irv_attachments(owner), *next; at; at = next) {
    next = at->next;
    if (at->kind != IRV_KIND_DBG &&
        omits(w, METADATA, irv_md_kind_name(w->context, at->kind)->data))
      irv_attachment_remove(owner, at->kind);
  }
}

static void erase(irv_inst *inst) {
  irv_value *value = &inst->value, *heir = NULL;
  for (size_t i = 0; !heir && i < value->num_operands; i++)
    if (irv_operand(value, i)->type == value->type) heir = irv_operand(value, i);
  if (!irv_type_is_void(value->type))
    irv_replace_all_uses(value, heir ? heir : irv_const_null(value->type));
  irv_inst_erase(inst);
}

static void walk_instruction(const walk *w, irv_inst *inst) {
  walk_metadata(w, &inst->value);
  walk_attributes(w, &inst->op.attrs);
  for (irv_flags rest = inst->op.flags; rest; rest &= rest - 1) {
    const irv_flags flag = rest & (0U - rest);
    if (omits(w, FLAG, irv_flag_name((irv_flag)flag))) inst->op.flags &= ~flag;
  }
  // Control flow stays, since the function would not hold together without it.
  if (inst == inst->block->last || inst->op.code == IRV_OP_PHI ||
      irv_opcode_has(inst->op.code, IRV_TRAIT_PAD))
    return;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (intrinsic > IRV_UNKNOWN_INTRINSIC ? omits(w, INTRINSIC, irv_intrinsics[intrinsic].name)
                                        : omits(w, INSTRUCTION, irv_opcodes[inst->op.code].name))
    erase(inst);
}

static void walk_module(const walk *w, irv_module *module) {
  if (irv_di_version(module) && omits(w, DEBUG_INFO, "info")) irv_di_strip(module);
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->intrinsic) continue;
    walk_metadata(w, &function->global.value);
    walk_attributes(w, &function->global.props.attrs);
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST_SAFE (inst, block) walk_instruction(w, inst);
    }
  }
}

void irv_list_constructs(irv_module *module, irv_paths *constructs) {
  irv_paths met[NUM_KINDS] = {0};
  walk_module(&(walk){module->context, .met = met}, module);
  for (construct_kind kind = 0; kind < NUM_KINDS; kind++) {
    for (size_t i = 0; i < met[kind].count; i++) IRV_PUSH(*constructs, met[kind].items[i]);
    IRV_VEC_FREE(met[kind]);
  }
}

void irv_omit_constructs(irv_module *module, char *const *constructs, size_t count) {
  if (!count) return;
  walk_module(&(walk){module->context, constructs, count}, module);
  for (irv_global *global = module->functions.last, *previous; global; global = previous) {
    previous = global->previous;
    if (irv_as_function(&global->value)->intrinsic && !global->value.uses) irv_global_erase(global);
  }
}
