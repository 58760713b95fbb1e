// Use lists, parent links and names, within one module.
#include "checker/audit/audit.h"

#include "ir/core/named_md.h"

// A link is the head of a list or the `next` of an entry; this returns that entry.
#define ENTRY_OF(type, link) ((const type *)((const char *)(link) - offsetof(type, next)))

// Each entry points back at the link that led to it, which also rules out a cycle.
static bool leads_to_use(irv_checker *c, irv_use *const *link, const irv_value *value) {
  const irv_use *use = *link;
  IRV_REQUIRE(!use || (use->previous == link && use->value == value), USE_LIST,
              "a use list has an entry that holds another value, or points back elsewhere");
  return true;
}

bool irv_audit_operands(irv_checker *c, const irv_value *user) {
  for (uint32_t i = 0; i < user->num_operands; i++) {
    const irv_use *use = &user->operands[i];
    if (!use->value) continue;
    IRV_REQUIRE(use->user == user, OPERAND_LINK, "operand %u names another user", i);
    IRV_REQUIRE(use->previous && *use->previous == use, OPERAND_LINK,
                "operand %u is in no use list", i);
    IRV_REQUIRE(use->previous == &use->value->uses ||
                    ENTRY_OF(irv_use, use->previous)->value == use->value,
                OPERAND_LINK, "operand %u is in the use list of another value", i);
    if (!leads_to_use(c, &use->next, use->value)) return false;
  }
  return true;
}

bool irv_audit_uses(irv_checker *c, const irv_value *value) {
  return leads_to_use(c, &value->uses, value);
}

static bool leads_to_md_use(irv_checker *c, irv_md_use *const *link, const irv_md *md) {
  const irv_md_use *use = *link;
  IRV_REQUIRE(!use || (use->previous == link && use->md == md), METADATA_USE_LIST,
              "metadata lists a reference that holds something else");
  return true;
}

bool irv_audit_md_uses(irv_checker *c, const irv_md *md) {
  return leads_to_md_use(c, &md->uses, md);
}

bool irv_audit_md_use(irv_checker *c, const irv_md_use *use, const irv_md_node *owner) {
  if (!use->md) return true;
  IRV_REQUIRE(use->node == owner, METADATA_LINK, "a reference to metadata names another owner");
  IRV_REQUIRE(
      use->previous && *use->previous == use &&
          (use->previous == &use->md->uses || ENTRY_OF(irv_md_use, use->previous)->md == use->md),
      METADATA_LINK, "a reference to metadata is not tracked by it");
  return leads_to_md_use(c, &use->next, use->md);
}

static bool attachments(irv_checker *c, const irv_attachment *first, bool may_repeat) {
  irv_cycle_guard guard = {0};
  for (const irv_attachment *it = first; it; it = it->next) {
    IRV_REQUIRE(irv_attachment_node(it), ATTACHMENT_LIST, "an attachment holds no node");
    IRV_REQUIRE(!irv_cycle_found(&guard, it) && (!it->next || it->kind < it->next->kind ||
                                                 (may_repeat && it->kind == it->next->kind)),
                ATTACHMENT_LIST, "attachments are out of order, or a kind is there twice");
    if (!irv_audit_md_use(c, &it->use, NULL)) return false;
  }
  return true;
}

static bool records(irv_checker *c, const irv_record *first) {
  for (const irv_record *record = first; record; record = record->next) {
    IRV_REQUIRE(record->next != first && (record->next ? record->next : first)->previous == record,
                PARENT_LINK, "the list of debug records is broken");
    for (uint32_t i = 0; i < record->num_fields; i++)
      if (!irv_audit_md_use(c, &record->fields[i], NULL)) return false;
  }
  return true;
}

// What one walk over a function adds up.
typedef struct totals {
  size_t named;
  size_t listed_uses; // of the function's own values
  size_t operands;    // that hold one
  uint32_t blocks;
  uint32_t values;
} totals;

static bool local(irv_checker *c, const irv_value *value, uint32_t number, totals *sum) {
  c->at = value;
  IRV_REQUIRE(!c->function->numbered || value->index == number, NUMBERING,
              "the function counts as numbered, but this has a stale number");
  if (value->name) {
    IRV_REQUIRE(irv_function_find(c->function, value->name) == value, UNIQUE_NAME,
                "its name does not lead to it");
    sum->named++;
  }
  for (irv_use *const *link = &value->uses; *link; link = &(*link)->next, sum->listed_uses++) {
    const irv_use *use = *link;
    if (!leads_to_use(c, link, value)) return false;
    IRV_REQUIRE(use->user && (uintptr_t)use - (uintptr_t)use->user->operands <
                                 use->user->num_operands * sizeof *use,
                USE_LIST, "a listed use is no operand of its user");
  }
  return true;
}

static bool block_links(irv_checker *c, const irv_block *block, totals *sum) {
  if (!local(c, &block->value, sum->blocks++, sum) || !records(c, block->trailing_records))
    return false;
  const irv_inst *previous = NULL;
  IRV_FOR_EACH_INST (inst, block) {
    c->at = &block->value;
    IRV_REQUIRE(inst->block == block && inst->previous == previous, PARENT_LINK,
                "its %s points at another block or neighbour", irv_inst_name(inst));
    if (!local(c, &inst->value, sum->values++, sum) || !irv_audit_operands(c, &inst->value) ||
        (inst->attachments && !attachments(c, inst->attachments, false)) ||
        (inst->records && !records(c, inst->records)))
      return false;
    for (uint32_t i = 0; i < inst->value.num_operands; i++) {
      const irv_value *operand = inst->value.operands[i].value;
      sum->operands += operand && irv_is_local(operand);
    }
    previous = inst;
  }
  c->at = &block->value;
  IRV_REQUIRE(block->last == previous, PARENT_LINK, "its last instruction is another");
  return true;
}

static bool used_only_within(irv_checker *c, const irv_value *value) {
  c->at = value;
  IRV_FOR_EACH_USE (use, value) {
    if (use->user->kind == IRV_VALUE_BLOCK_ADDRESS) continue;
    IRV_REQUIRE(irv_as_inst(use->user) && irv_value_function(use->user) == c->function, USE_LIST,
                "it is used by something that is not in its function");
  }
  return true;
}

// Finds which value has a user elsewhere, once the totals say that one may.
static bool no_stray_user(irv_checker *c, const irv_function *function) {
  for (uint32_t i = 0; i < function->num_arguments; i++)
    if (!used_only_within(c, &function->arguments[i].value)) return false;
  IRV_FOR_EACH_BLOCK (block, function) {
    if (!used_only_within(c, &block->value)) return false;
    IRV_FOR_EACH_INST (inst, block)
      if (!used_only_within(c, &inst->value)) return false;
  }
  return true;
}

static bool function_links(irv_checker *c, const irv_function *function) {
  totals sum = {0};
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_argument *argument = &function->arguments[i];
    IRV_REQUIRE(argument->function == function && argument->value.index == i, PARENT_LINK,
                "argument %u points at another function or position", i);
    if (!local(c, &argument->value, sum.values++, &sum)) return false;
  }
  const irv_block *previous = NULL;
  IRV_FOR_EACH_BLOCK (block, function) {
    c->at = &block->value;
    IRV_REQUIRE(block->function == function && block->previous == previous, PARENT_LINK,
                "it points at another function or neighbour");
    if (!block_links(c, block, &sum)) return false;
    previous = block;
  }
  c->at = irv_function_value(function);
  IRV_REQUIRE(function->last == previous, PARENT_LINK, "its last block is another");
  IRV_REQUIRE(function->names.values.count == sum.named, UNIQUE_NAME,
              "it lists %u names, but has %zu named values", function->names.values.count,
              sum.named);
  IRV_REQUIRE(!function->numbered ||
                  (function->num_blocks == sum.blocks && function->num_values == sum.values),
              NUMBERING, "it counts as numbered, but its totals are stale");
  // The other function's rules name a foreign operand better, so a stray user does not stop them.
  if (sum.listed_uses != sum.operands) no_stray_user(c, function);
  return true;
}

bool irv_audit_global(irv_checker *c, const irv_global *global) {
  const irv_value *value = &global->value;

  c->at = value;
  IRV_REQUIRE(!value->name || irv_module_find(c->module, value->name) == global, UNIQUE_NAME,
              "its name does not lead to it");
  if (!irv_audit_operands(c, value) || !irv_audit_uses(c, value) ||
      !attachments(c, global->attachments, true))
    return false;
  c->function = irv_as_function(value);
  const bool sound = !c->function || function_links(c, c->function);
  c->function = NULL;
  return sound;
}

static bool global_list(irv_checker *c, const irv_global_list *list, irv_value_kind kind,
                        size_t *named) {
  const irv_global *previous = NULL;
  for (const irv_global *global = list->first; global; global = global->next) {
    c->at = &global->value;
    IRV_REQUIRE(global->module == c->module && global->previous == previous &&
                    global->value.kind == kind,
                PARENT_LINK, "it points at another module or neighbour");
    *named += global->value.name != NULL;
    previous = global;
  }
  c->at = NULL;
  IRV_REQUIRE(list->last == previous, PARENT_LINK, "a list of globals ends at the wrong one");
  return true;
}

static bool named_metadata(irv_checker *c) {
  const irv_named_md *previous = NULL;
  size_t count = 0;
  for (const irv_named_md *list = c->module->first_named_md; list; list = list->next, count++) {
    IRV_REQUIRE(list->module == c->module && list->previous == previous, PARENT_LINK,
                "!%s points at another module or neighbour", list->name->data);
    IRV_REQUIRE(strlen(list->name->data) != list->name->size ||
                    irv_named_md_find(c->module, list->name->data) == list,
                UNIQUE_NAME, "the name !%s does not lead to its list", list->name->data);
    for (size_t i = 0; i < list->count; i++) {
      IRV_REQUIRE(irv_named_md_operand(list, i), METADATA_LINK, "entry %zu of !%s is no node", i,
                  list->name->data);
      if (!irv_audit_md_use(c, list->operands[i], NULL)) return false;
    }
    previous = list;
  }
  IRV_REQUIRE(c->module->last_named_md == previous, PARENT_LINK,
              "the named metadata ends at the wrong list");
  IRV_REQUIRE(c->module->named_mds.count == count, UNIQUE_NAME,
              "the module lists a name for metadata that is gone");
  return true;
}

bool irv_audit_module_lists(irv_checker *c) {
  const irv_module *module = c->module;
  size_t named = 0;
  if (!global_list(c, &module->variables, IRV_VALUE_VARIABLE, &named) ||
      !global_list(c, &module->functions, IRV_VALUE_FUNCTION, &named) ||
      !global_list(c, &module->aliases, IRV_VALUE_ALIAS, &named) ||
      !global_list(c, &module->ifuncs, IRV_VALUE_IFUNC, &named))
    return false;
  IRV_REQUIRE(module->names.values.count == named, UNIQUE_NAME,
              "the module lists %u names, but has %zu named globals", module->names.values.count,
              named);
  return named_metadata(c);
}
