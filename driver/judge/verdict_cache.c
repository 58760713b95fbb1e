#include "driver/judge/verdict_cache.h"

#include "corpus/store/summary.h"
#include "driver/extract.h"
#include "driver/subject/outcome.h"
#include "ir/support/hash.h"

#include <inttypes.h>

static const irv_field result_fields[] = {
    {IRV_FIELD_OF(irv_refine_result, verdict, &irv_verdict_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD_OF(irv_refine_result, by, &irv_rung_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_refine_result, vacuous)},
    {IRV_FIELD(irv_refine_result, runs)},
    {IRV_FIELD(irv_refine_result, reason)},
    {IRV_FIELD_OF(irv_refine_result, coverage, &irv_coverage_schema)},
    {0}};
static const irv_schema result_schema = IRV_STRUCT_SCHEMA(irv_refine_result, result_fields);

static uint64_t hash_taken_text(char *text) {
  const uint64_t hash = irv_hash_bytes(text, strlen(text));
  free(text);
  return hash;
}

// Another build of irvet may judge otherwise, whatever its version says.
static uint64_t hash_of_program(void) {
  static uint64_t hash;
  irv_buffer bytes = {0};
  if (!hash && irv_file_read("/proc/self/exe", &bytes, NULL))
    hash = irv_hash_bytes(bytes.data, bytes.size);
  irv_buffer_free(&bytes);
  return hash;
}

uint64_t irv_hash_of_reach(const irv_function *function, bool *rests_on_module) {
  irv_module *part = irv_extract_named(function->global.module, function->global.value.name);
  *rests_on_module |= irv_global_is_local(&function->global);
  IRV_FOR_EACH_GLOBAL (global, part)
    *rests_on_module |= irv_global_is_local(global) && global->value.kind != IRV_VALUE_FUNCTION &&
                        !global->props.is_constant;
  // A call may go by its callee's name, as that of a library function.
  irv_value *copy = &irv_module_find(part, function->global.value.name)->value;
  if (!copy->uses && !irv_symbol_is(copy->name, "main")) irv_value_set_name(copy, NULL);
  const uint64_t hash = *rests_on_module ? 0 : hash_taken_text(irv_module_text(part, 0));
  irv_module_destroy(part);
  return hash;
}

static uint64_t hash_of_modules(irv_verdict_cache *cache, const irv_pair *pair) {
  const irv_module *source = pair->source->global.module, *target = pair->target->global.module;
  if (cache->source != source || cache->target != target)
    cache->modules_hash = irv_hash_mix(hash_taken_text(irv_module_text(source, 0)),
                                       hash_taken_text(irv_module_text(target, 0)));
  cache->source = source;
  cache->target = target;
  return cache->modules_hash;
}

static char *path_of(irv_verdict_cache *cache, const irv_pair *pair, const irv_refine_options *o) {
  bool rests_on_module = false;
  const uint64_t source = irv_hash_of_reach(pair->source, &rests_on_module),
                 target = irv_hash_of_reach(pair->target, &rests_on_module);
  const uint64_t question = hash_taken_text(
      irv_format("%" PRIx64 " %u %u %u %g %g %d %d %d %d %" PRIx64 " %s", hash_of_program(),
                 o->llvm, o->rungs, o->unroll, o->timeout, o->test_time, o->undef, o->thorough,
                 o->local_view, o->assume_callees, o->seed, irv_pair_name(pair)));
  return irv_format("%s/%016" PRIx64 "%016" PRIx64 ".json", cache->folder, question,
                    rests_on_module ? hash_of_modules(cache, pair) : irv_hash_mix(source, target));
}

static bool is_worth_keeping(const irv_refine_result *result) {
  return !result->internal && !result->assumes.count &&
         (result->verdict == IRV_VERDICT_PROVED || result->verdict == IRV_VERDICT_BOUNDED ||
          result->verdict == IRV_VERDICT_TESTED);
}

static bool recall(const char *path, irv_refine_result *result) {
  irv_buffer ignored = {0};
  json_t *json = irv_json_load(path, IRV_RUN_FORMAT, &ignored);
  irv_buffer_free(&ignored);
  *result = (irv_refine_result){0};
  const bool ok = json_is_string(json_object_get(json, "verdict")) &&
                  irv_schema_read(&result_schema, json, result) && is_worth_keeping(result);
  if (!ok) irv_refine_result_free(result);
  json_decref(json);
  return ok;
}

// A verdict that cannot be written is only judged again.
static void keep(const char *folder, const char *path, const irv_refine_result *result) {
  json_t *json = irv_schema_write(&result_schema, result);
  json_object_set_new(json, "format", json_integer(IRV_RUN_FORMAT));
  if (irv_folder_make(folder, NULL)) irv_json_save(path, json, NULL);
  json_decref(json);
}

bool irv_pair_judge_once(irv_verdict_cache *cache, irv_oracle *oracle, const irv_pair *pair,
                         const irv_refine_options *options, irv_refine_result *result) {
  if (!cache->folder || !pair->target || !hash_of_program())
    return irv_pair_judge(oracle, pair, options, result);
  char *path = path_of(cache, pair, options);
  const bool is_known = recall(path, result);
  const bool has_result = is_known || irv_pair_judge(oracle, pair, options, result);
  cache->hits += is_known;
  if (!is_known && has_result && is_worth_keeping(result) && result->by != IRV_RUNG_IDENTITY)
    keep(cache->folder, path, result);
  free(path);
  return has_result;
}
