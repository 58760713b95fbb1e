#include "oracle/testing/substitute.h"

#include "oracle/model/interface.h"
#include "oracle/model/linkage.h"
#include "oracle/testing/tester.h"

static bool agrees_in_tests(irv_test_options options, const irv_function *source,
                            const irv_function *target) {
  if (source->num_arguments != target->num_arguments) return false;
  options = (irv_test_options){options.llvm, options.no_undef, options.local_view,
                               .trusts_substitutes = true};
  irv_tester *tester = irv_tester_create();
  const bool differs = irv_tester_load(tester, source, target, &options) &&
                       irv_tester_run(tester).verdict == IRV_TEST_WRONG;
  irv_tester_destroy(tester);
  return !differs;
}

bool irv_may_stand_for(irv_substitutes *substitutes, const irv_function *source,
                       const irv_function *target) {
  const irv_module *module = target->global.module;
  // Such a one has a verdict of its own.
  if (irv_global_counterpart(&source->global, module) == &target->global ||
      irv_definition_in(source, module) == target)
    return true;
  if (!source->first || !target->first) return false;
  if (substitutes->options->trusts_substitutes) return true;
  for (size_t i = 0; i < substitutes->known.count; i++) {
    const irv_substitute *known = &substitutes->known.items[i];
    if (known->source == source && known->target == target) return known->is_allowed;
  }
  const bool is_allowed = agrees_in_tests(*substitutes->options, source, target);
  IRV_PUSH(substitutes->known, (irv_substitute){source, target, is_allowed});
  return is_allowed;
}
