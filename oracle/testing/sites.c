#include "oracle/testing/sites.h"

#include "ir/core/call.h"
#include "ir/support/hash.h"

static uint64_t name_of(const irv_inst *inst) {
  if (inst->value.name) return irv_hash_of_name(inst->value.name);
  const char *opcode = irv_opcodes[inst->op.code].name;
  const irv_value *callee = irv_inst_is_call(inst) ? irv_call_callee(inst) : NULL;
  return irv_hash_mix(irv_hash_bytes(opcode, strlen(opcode)),
                      callee && irv_is_global(callee) ? irv_hash_of_name(callee->name) : 0);
}

irv_site_record irv_record_site(irv_site site, const irv_function *entry) {
  if (!site.inst) return (irv_site_record){0};
  const irv_function *function = site.inst->block->function;
  irv_site_record record = {.name = name_of(site.inst),
                            .type = irv_hash_of_type(site.inst->value.type),
                            .visit = site.visit};
  if (function != entry) record.function = irv_hash_of_name(function->global.value.name);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (inst == site.inst || site.inst->value.name) return record;
      record.ordinal += inst->op.code == site.inst->op.code && name_of(inst) == record.name;
    }
  }
  return record;
}

irv_site irv_find_site(const irv_site_record *record, const irv_function *entry) {
  const irv_global *global = record->function
                                 ? irv_find_global(entry->global.module, record->function, 0)
                                 : &entry->global;
  const irv_function *function = global ? irv_as_function(&global->value) : NULL;
  if (!function || !record->name) return (irv_site){0};
  uint64_t ordinal = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (name_of(inst) == record->name && ordinal++ == record->ordinal &&
          irv_hash_of_type(inst->value.type) == record->type)
        return (irv_site){inst, (uint32_t)record->visit};
    }
  }
  return (irv_site){0};
}

uint64_t irv_ordinal_of_global(const irv_global *global) {
  uint64_t ordinal = 0;
  IRV_FOR_EACH_GLOBAL (other, global->module) {
    if (other == global || global->value.name) break;
    ordinal += !other->value.name;
  }
  return ordinal;
}

const irv_global *irv_find_global(const irv_module *module, uint64_t name, uint64_t ordinal) {
  IRV_FOR_EACH_GLOBAL (global, module)
    if (irv_hash_of_name(global->value.name) == name && !ordinal--) return global;
  return NULL;
}
