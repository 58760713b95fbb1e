// Where a task's cases come from: the generator, a file, or mutants of a file's functions.
#include "driver/campaign/task.h"

#include "driver/judge/load.h"
#include "generator/csmith.h"
#include "generator/mutate.h"
#include "ir/core/clone.h"
#include "ir/support/rng.h"

#include <inttypes.h>

// In values. A larger function takes too long to judge, over and over, for one small change.
enum { LARGEST_MUTATED = 400 };

void irv_samples_add(irv_samples *samples, const char *path, const char *passes) {
  IRV_PUSH(*samples, (irv_sample){irv_strdup(path), passes ? irv_strdup(passes) : NULL});
}

void irv_samples_free(irv_samples *samples) {
  for (size_t i = 0; i < samples->count; i++) {
    free(samples->items[i].path);
    free(samples->items[i].passes);
  }
  IRV_VEC_FREE(*samples);
}

const char *irv_campaign_profile(const irv_campaign_options *options) {
  return options->csmith ? IRV_CSMITH_PROFILE : irv_profile_name(options->profile);
}

static irv_gen_options generator_options(const irv_campaign_options *options, const json_t *task) {
  irv_gen_options generate = {
      .seed = options->seed,
      .first = irv_json_get_count(task, "first"),
      .count = (uint32_t)irv_json_get_count(task, "count"),
      .size = options->size,
      .profile = options->profile,
      .llvm = options->baseline ? IRV_MIN(options->subject->llvm, options->baseline->llvm)
                                : options->subject->llvm,
      .target = (irv_gen_target)(irv_json_get_count(task, "target") % IRV_NUM_GEN_TARGETS),
      .undef = options->undef,
  };
  const json_t *weights = json_object_get(task, "weights");
  for (size_t i = 0; weights && i < IRV_NUM_PROFILES; i++)
    generate.weights[i] = (uint8_t)json_integer_value(json_array_get(weights, i));
  if (options->subject->kind == IRV_SUBJECT_LLC) {
    // The profiles left out need a runtime library, or relocations that no object file has.
    static const uint8_t for_llc[IRV_NUM_PROFILES] = {
        [IRV_PROFILE_INT] = 10, [IRV_PROFILE_FP] = 4,  [IRV_PROFILE_VEC] = 8,
        [IRV_PROFILE_MEM] = 4,  [IRV_PROFILE_CFG] = 3, [IRV_PROFILE_LOOP] = 3,
        [IRV_PROFILE_IPO] = 1};
    memcpy(generate.weights, for_llc, sizeof for_llc);
    generate.target = options->subject->target;
  }
  return generate;
}

irv_profile irv_task_profile(const irv_campaign_options *options, const json_t *task,
                             size_t index) {
  const irv_gen_options generate = generator_options(options, task);
  return irv_gen_profile_of(&generate, generate.first + index);
}

static irv_function *mutant_of(irv_function *const *originals, size_t count, uint64_t number,
                               const irv_campaign_options *options) {
  irv_rng rng = irv_rng_for(options->seed, number);
  const irv_function *original = originals[irv_rng_below(&rng, count)];
  irv_mutate_options mutate = {.llvm = options->subject->llvm, .undef = options->undef};
  mutate.donor = originals[irv_rng_below(&rng, count)];
  mutate.seed = irv_rng_next(&rng);
  irv_function *copy = irv_function_clone(original, original->global.module);
  char name[32];
  snprintf(name, sizeof name, "mutant%" PRIu64, number);
  irv_value_set_name_text(&copy->global.value, name);
  // Nothing calls it, so a pass could otherwise just delete it.
  copy->global.props.linkage = IRV_LINKAGE_EXTERNAL;
  copy->global.props.comdat = NULL;
  irv_function *mutant = irv_mutate(copy, &mutate);
  return mutant ? mutant : copy;
}

static bool add_mutants(const irv_campaign_options *options, const json_t *task, irv_module *module,
                        irv_batch *batch) {
  IRV_VEC(irv_function *) originals = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    irv_function_number(function);
    if (function->first && function->num_values <= LARGEST_MUTATED) IRV_PUSH(originals, function);
  }
  irv_batch_init(batch, module);
  const uint64_t first = irv_json_get_count(task, "first");
  for (uint64_t i = 0; originals.count && i < irv_json_get_count(task, "count"); i++)
    irv_batch_add(batch, mutant_of(originals.items, originals.count, first + i, options));
  IRV_VEC_FREE(originals);
  return batch->count;
}

bool irv_task_cases(const irv_campaign_options *options, const json_t *task, irv_context *context,
                    irv_batch *batch, irv_piece *piece, irv_buffer *error) {
  const uint64_t first = irv_json_get_count(task, "first"),
                 count = irv_json_get_count(task, "count");
  if (irv_task_is(task, "generate")) {
    const irv_gen_options generate = generator_options(options, task);
    irv_module *module = options->csmith ? irv_csmith_generate(context, &generate, error)
                                         : irv_generate(context, &generate);
    if (!module) return false;
    if (options->csmith)
      irv_batch_of_whole(batch, module);
    else
      irv_batch_of_generated(batch, module, first, count);
    *piece = (irv_piece){0, batch->count, module};
    return true;
  }
  const char *path = irv_json_get_text(task, "path");
  irv_module *module = irv_load_file(context, path, options->subject->llvm, error);
  if (!module) return false;
  if (irv_task_is(task, "file")) {
    irv_batch_of_functions(batch, module);
    const size_t start = IRV_MIN(first, batch->count), rest = batch->count - start;
    *piece = (irv_piece){start, count ? IRV_MIN(count, rest) : rest, module};
    return true;
  }
  if (!add_mutants(options, task, module, batch)) {
    irv_buffer_printf(error, "%s: no function of at most %d values to mutate", path,
                      LARGEST_MUTATED);
    return false;
  }
  *piece = irv_batch_piece(batch, 0, batch->count);
  return true;
}
