#include "driver/build/build_plan.h"

#include "ir/support/hash.h"

#include <inttypes.h>

static const irv_field plan_fields[] = {
    {IRV_FIELD(irv_build_plan, mode)},        {IRV_FIELD(irv_build_plan, sanitizers)},
    {IRV_FIELD(irv_build_plan, unoptimised)}, {IRV_FIELD(irv_build_plan, optimised)},
    {IRV_FIELD(irv_build_plan, focus)},       {IRV_FIELD(irv_build_plan, limit)},
    {IRV_FIELD(irv_build_plan, ir)},          {0}};
const irv_schema irv_build_plan_schema = IRV_STRUCT_SCHEMA(irv_build_plan, plan_fields);

irv_variant irv_plan_variant(const irv_build_plan *plan, const irv_unit *unit) {
  if (plan->focus && !strcmp(plan->focus, unit->key))
    return (irv_variant){.limit = plan->limit, .ir = plan->ir};
  return (irv_variant){plan->unoptimised && !irv_texts_have(&plan->optimised, unit->key)};
}

char *irv_plan_variant_name(const irv_build_plan *plan, const irv_unit *unit) {
  if (plan->mode == IRV_BUILD_SANITIZED) return irv_strdup(IRV_SANITIZED_VARIANT);
  const irv_variant variant = irv_plan_variant(plan, unit);
  if (variant.ir)
    return irv_format("ir-%016" PRIx64, irv_hash_bytes(variant.ir, strlen(variant.ir)));
  if (variant.limit.present) return irv_format("limit-%" PRIu64, variant.limit.value);
  return irv_strdup(variant.unoptimised ? "unoptimised" : "ordinary");
}

bool irv_watch_file_write(const char *path, const irv_schema *schema, const void *value,
                          irv_buffer *error) {
  json_t *json = irv_schema_write_exactly(schema, value);
  const bool ok = irv_json_save(path, json, error);
  json_decref(json);
  return ok;
}

bool irv_watch_file_read(const char *path, const irv_schema *schema, void *value) {
  json_t *json = json_load_file(path, 0, NULL);
  const bool ok = json && irv_schema_read(schema, json, value);
  json_decref(json);
  return ok;
}
