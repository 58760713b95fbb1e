#include "driver/campaign/newer_release.h"

#include "driver/subject/outcome.h"
#include "generator/generate.h"
#include "generator/omit.h"

// A construct that is too rare for the sample costs only the cases that have it.
enum { SAMPLE_CASES = 2000, MOST_OMITTED = 16 };

static irv_module *sample_without(irv_context *context, const irv_campaign_options *options,
                                  const irv_paths *omitted) {
  const irv_gen_options generate = {.count = SAMPLE_CASES,
                                    .profile = options->profile,
                                    .llvm = options->subject->llvm,
                                    .undef = options->undef};
  irv_module *sample = irv_generate(context, &generate);
  irv_omit_constructs(sample, omitted->items, omitted->count);
  return sample;
}

// Says whether the sample comes back whole without `omitted` and the first `count` of `others`.
static bool reads_without(const irv_campaign_options *options, const irv_paths *omitted,
                          const irv_paths *others, size_t count) {
  irv_context *context = irv_context_create();
  irv_module *sample = sample_without(context, options, omitted);
  irv_omit_constructs(sample, others->items, count);
  irv_subject reader = irv_subject_reader(options->subject);
  irv_outcome outcome = irv_subject_run(&reader, sample, NULL, reader.timeout);
  bool is_whole = outcome.target != NULL;
  if (is_whole) {
    IRV_FOR_EACH_FUNCTION (function, outcome.target) is_whole &= !function->global.props.unreadable;
  }
  irv_outcome_free(&outcome);
  IRV_VEC_FREE(reader.spec.arguments);
  irv_context_destroy(context);
  return is_whole;
}

// Each round finds, by halving, the shortest run of constructs without which the sample is read.
// The last of that run is one that must go, and any other lies before it.
irv_paths irv_unreadable_constructs(const irv_campaign_options *options) {
  irv_paths omitted = {0}, all = {0};
  const irv_subject *subject = options->subject;
  if (subject->kind != IRV_SUBJECT_OPT || subject->llvm <= IRV_LLVM_NEWEST || options->csmith ||
      options->seconds <= 0 || reads_without(options, &omitted, &all, 0))
    return omitted;
  irv_context *context = irv_context_create();
  irv_list_constructs(sample_without(context, options, &omitted), &all);
  irv_context_destroy(context);
  size_t enough = reads_without(options, &omitted, &all, all.count) ? all.count : 0;
  while (enough && omitted.count < MOST_OMITTED) {
    for (size_t too_few = 0; too_few + 1 < enough;) {
      const size_t middle = (too_few + enough) / 2;
      *(reads_without(options, &omitted, &all, middle) ? &enough : &too_few) = middle;
    }
    IRV_PUSH(omitted, irv_strdup(all.items[--enough]));
    if (reads_without(options, &omitted, &all, 0)) break;
  }
  irv_paths_free(&all);
  return omitted;
}
