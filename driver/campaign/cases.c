#include "driver/campaign/cases.h"

#include "driver/campaign/mutants.h"
#include "generator/csmith.h"
#include "generator/omit.h"
#include "generator/target_code.h"

const char *irv_campaign_profile(const irv_campaign_options *options) {
  return options->csmith ? IRV_CSMITH_PROFILE : irv_profile_name(options->profile);
}

// A campaign for one machine also gets the code that is particular to it.
static void add_machine_code(const irv_subject *subject, irv_gen_options *generate) {
  enum { ONE_IN = 8 };
  const irv_native_machine *machine = irv_subject_triple(subject)
                                          ? irv_native_machine_of(irv_subject_triple(subject))
                                          : subject->machine;
  if (!machine) return;
  generate->machine = machine->generator;
  unsigned total = 0;
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++) total += generate->weights[i];
  if (!total) total = irv_gen_standard_weights(generate->weights);
  const uint8_t share = (uint8_t)(total / ONE_IN);
  if (irv_gen_has_target_code(machine->generator)) generate->weights[IRV_PROFILE_TARGET] = share;
  if (irv_subject_has_scalable_vectors(subject)) generate->weights[IRV_PROFILE_SCALABLE] = share;
}

static irv_gen_options generator_options(const irv_campaign_options *options,
                                         const irv_task *task) {
  irv_gen_options generate = {
      .seed = options->seed,
      .first = task->first,
      .count = (uint32_t)task->count,
      .size = options->size,
      .profile = options->profile,
      .llvm = options->baseline ? IRV_MIN(options->subject->llvm, options->baseline->llvm)
                                : options->subject->llvm,
      .target = (irv_gen_target)(task->target % IRV_NUM_GEN_TARGETS),
      .undef = options->undef,
  };
  for (size_t i = 0; i < IRV_MIN(task->weights.count, IRV_NUM_PROFILES); i++)
    generate.weights[i] = (uint8_t)task->weights.items[i];
  // The machine that opt's arguments name would meet another's layout and features.
  const irv_subject subject = irv_task_subject(options, task);
  if (irv_subject_names_machine(&subject)) generate.target = IRV_TARGET_NONE;
  if (options->subject->kind == IRV_SUBJECT_LLC) {
    // The profiles left out need a runtime library, or relocations that no object file has.
    static const uint8_t for_llc[IRV_NUM_PROFILES] = {
        [IRV_PROFILE_INT] = 10, [IRV_PROFILE_FP] = 4,  [IRV_PROFILE_VEC] = 8,
        [IRV_PROFILE_MEM] = 4,  [IRV_PROFILE_CFG] = 3, [IRV_PROFILE_LOOP] = 3,
        [IRV_PROFILE_IPO] = 1};
    memcpy(generate.weights, for_llc, sizeof for_llc);
    generate.target = subject.machine ? subject.machine->generator : IRV_TARGET_NONE;
  }
  add_machine_code(&subject, &generate);
  return generate;
}

irv_profile irv_task_profile(const irv_campaign_options *options, const irv_task *task,
                             size_t index) {
  const irv_gen_options generate = generator_options(options, task);
  return irv_gen_profile_of(&generate, generate.first + index);
}

bool irv_task_cases(const irv_campaign_options *options, const irv_task *task, irv_context *context,
                    irv_batch *batch, irv_piece *piece, irv_paths *forms, irv_buffer *error) {
  const uint64_t first = task->first, count = task->count;
  if (task->job == IRV_JOB_GENERATE) {
    const irv_gen_options generate = generator_options(options, task);
    irv_module *module = options->csmith ? irv_csmith_generate(context, &generate, error)
                                         : irv_generate(context, &generate);
    if (!module) return false;
    irv_omit_constructs(module, options->omitted.items, options->omitted.count);
    // The mask must be as wide as an index, and the machine's layout is not yet known.
    const irv_subject named = irv_task_subject(options, task);
    if (!generate.target && irv_subject_names_machine(&named))
      irv_omit_constructs(module, (char *[]){(char[]){"llvm.ptrmask"}}, 1);
    if (options->csmith)
      irv_batch_of_whole(batch, module);
    else
      irv_batch_of_generated(batch, module, first, count);
    *piece = (irv_piece){0, batch->count, module};
    return true;
  }
  const irv_sample *sample = &task->sample;
  const irv_subject subject = irv_task_subject(options, task);
  irv_module *module =
      irv_load_for_subject(context, &subject, sample->path, &sample->earlier, error);
  if (!module) return false;
  if (task->job == IRV_JOB_FILE) {
    irv_batch_of_functions(batch, module);
    const size_t slices = IRV_MAX(sample->slices, 1U);
    const size_t start = count ? first : batch->count * sample->slice / slices,
                 end = count ? first + count : batch->count * (sample->slice + 1) / slices;
    *piece = (irv_piece){IRV_MIN(start, batch->count), 0, module};
    piece->count = IRV_MIN(end, batch->count) - piece->first;
    return true;
  }
  if (!irv_add_mutants(options, task, module, batch, forms)) {
    irv_buffer_printf(error, "%s: no function of at most %d values to mutate", sample->path,
                      IRV_LARGEST_MUTATED);
    return false;
  }
  irv_omit_constructs(module, options->omitted.items, options->omitted.count);
  *piece = irv_batch_piece(batch, 0, batch->count);
  return true;
}
