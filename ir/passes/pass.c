#include "ir/passes/pass.h"

#include "ir/passes/rules/rule.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"
#include "ir/text/print.h"

// The control flow of each function, kept from pass to pass.
typedef struct cfg_cache {
  irv_map places; // a function's place in `cfgs`, plus one
  IRV_VEC(irv_cfg) cfgs;
} cfg_cache;

static irv_cfg *cached_cfg(cfg_cache *cache, const irv_function *function) {
  irv_map_entry *place = irv_map_at(&cache->places, function);
  if (!place->number) {
    IRV_PUSH(cache->cfgs, (irv_cfg){0});
    place->number = cache->cfgs.count;
  }
  return &cache->cfgs.items[place->number - 1];
}

static void clear_cache(cfg_cache *cache) {
  for (size_t i = 0; i < cache->cfgs.count; i++) irv_cfg_free(&cache->cfgs.items[i]);
  IRV_VEC_FREE(cache->cfgs);
  irv_map_free(&cache->places);
}

const irv_cfg *irv_pass_cfg(irv_pass_run *run, const irv_function *function) {
  if (run->cfg.function != function) {
    irv_cfg_free(&run->cfg);
    run->cfg = irv_cfg_build(function);
  }
  return &run->cfg;
}

void irv_pass_trace(const irv_pass_run *run, const irv_inst *inst, const char *format, ...) {
  if (!run->options->trace) return;
  irv_buffer line = {0};
  irv_buffer_printf(&line, "%s: ", run->pass->name);
  const irv_function *function = inst ? irv_value_function(&inst->value) : NULL;
  if (function) {
    irv_print_value(&line, irv_function_value(function));
    irv_buffer_puts(&line, ": ");
  }
  if (inst) {
    irv_print_inst(&line, inst);
    irv_buffer_puts(&line, "  => ");
  }
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&line, format, arguments);
  va_end(arguments);
  fprintf(run->options->trace, "%s\n", irv_buffer_text(&line));
  irv_buffer_free(&line);
}

static irv_change run_on_functions(irv_pass_run *run, irv_module *module, cfg_cache *cache) {
  irv_change greatest = IRV_UNCHANGED;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (!function->first || irv_function_has_attr(function, IRV_ATTR_OPTNONE)) continue;
    irv_cfg *kept = cached_cfg(cache, function);
    run->cfg = *kept;
    const irv_change change = run->pass->on_function(run, function);
    if (change == IRV_CHANGED_CFG) irv_cfg_free(&run->cfg);
    *kept = run->cfg;
    greatest = IRV_MAX(greatest, change);
    if (run->error->size) break;
  }
  return greatest;
}

static irv_change run_on_module(irv_pass_run *run, irv_module *module, cfg_cache *cache) {
  const irv_change change = run->pass->on_module(run, module);
  irv_cfg_free(&run->cfg);
  if (change == IRV_CHANGED_CFG) clear_cache(cache);
  return change;
}

bool irv_passes_run(const irv_pass *const *passes, size_t count, irv_module *module,
                    const irv_pass_options *options, irv_change *change, irv_buffer *error) {
  static const irv_pass_options defaults = {0};
  if (!options) options = &defaults;
  irv_rule_set shipped = {0};
  const irv_rule_set *rules = options->rules;
  cfg_cache cache = {0};
  irv_buffer failure = {0};
  irv_change greatest = IRV_UNCHANGED;
  bool ok = true;
  for (size_t i = 0; i < count && ok; i++) {
    const irv_pass *pass = passes[i];
    if (pass->uses_rules && !rules) {
      irv_rules_add_shipped(&shipped);
      rules = &shipped;
    }
    irv_pass_run run = {.pass = pass, .options = options, .rules = rules, .error = &failure};
    const irv_change made = pass->on_module ? run_on_module(&run, module, &cache)
                                            : run_on_functions(&run, module, &cache);
    greatest = IRV_MAX(greatest, made);
    ok = !failure.size;
    if (ok && made != IRV_UNCHANGED && options->verify)
      ok = options->verify(options->verify_data, module, pass, &failure);
  }
  if (change) *change = greatest;
  if (!ok) irv_buffer_add(error, failure.data, failure.size);
  irv_buffer_free(&failure);
  clear_cache(&cache);
  irv_rules_free(&shipped);
  return ok;
}
