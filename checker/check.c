// Runs the audits and the rules over a module, a function or a context.
#include "checker/audit/audit.h"
#include "checker/verifier/rules.h"

enum { DEFAULT_LIMIT = 20 };

// The rules have been compared with these releases. One in between gets the rules of the release
// before it, so that nothing it allows is refused.
static const unsigned compared_releases[] = {14, 15, 16, 19, 22, 23};

static unsigned rules_for(unsigned llvm) {
  for (size_t i = IRV_COUNT_OF(compared_releases); i--;)
    if (llvm >= compared_releases[i]) return compared_releases[i];
  return llvm;
}

static irv_checker start(const irv_module *module, const irv_check_options *options,
                         irv_failures *failures) {
  const irv_check_options chosen = options ? *options : (irv_check_options){0};
  return (irv_checker){
      .failures = failures,
      .groups = chosen.groups ? chosen.groups : IRV_CHECK_DEFAULT,
      .llvm = rules_for(chosen.llvm ? chosen.llvm
                                    : IRV_MAX(module ? module->written_by : 0, IRV_LLVM_DEFAULT)),
      .limit = chosen.limit ? chosen.limit : DEFAULT_LIMIT,
      .module = module};
}

static bool finish(irv_checker *c) {
  irv_map_free(&c->marks);
  irv_map_free(&c->attr_types);
  irv_map_free(&c->facts);
  irv_map_free(&c->scratch);
  irv_map_free(&c->per_body);
  IRV_VEC_FREE(c->types);
  IRV_VEC_FREE(c->values);
  IRV_VEC_FREE(c->firm_nodes);
  IRV_VEC_FREE(c->debug_nodes);
  IRV_VEC_FREE(c->parameters);
  IRV_VEC_FREE(c->tallies);
  return !c->num_errors && !c->num_debug_faults;
}

static bool wants_rules(const irv_checker *c) {
  return c->groups & (IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO);
}

// A global's links come first, since its rules follow them. Doing both at once keeps it in cache.
static void check_global(irv_checker *c, const irv_global *global) {
  if ((c->groups & IRV_CHECK_LINKS) && !irv_audit_global(c, global)) return;
  if (wants_rules(c)) irv_rule_global(c, global);
}

bool irv_check_module(const irv_module *module, const irv_check_options *options,
                      irv_failures *failures) {
  irv_checker c = start(module, options, failures);
  if ((c.groups & IRV_CHECK_LINKS) && !irv_audit_module_lists(&c)) return finish(&c);
  IRV_FOR_EACH_GLOBAL (global, module) check_global(&c, global);
  if (wants_rules(&c)) {
    irv_rule_module_metadata(&c);
    irv_rule_reached_nodes(&c);
  }
  if (c.groups & IRV_CHECK_CONTEXT) irv_audit_context(&c, module->context);
  return finish(&c);
}

bool irv_check_function(const irv_function *function, const irv_check_options *options,
                        irv_failures *failures) {
  irv_checker c = start(function->global.module, options, failures);
  check_global(&c, &function->global);
  irv_rule_reached_nodes(&c);
  if (c.groups & IRV_CHECK_CONTEXT) irv_audit_context(&c, c.module->context);
  return finish(&c);
}

bool irv_check_context(const irv_context *context, irv_failures *failures) {
  irv_checker c = start(NULL, &(irv_check_options){.groups = IRV_CHECK_ALL}, failures);
  irv_audit_context(&c, context);
  return finish(&c);
}
