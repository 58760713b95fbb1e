#include "ir/passes/pipeline.h"

#include "ir/dag/pass.h"
#include "ir/passes/builtin.h"
#include "ir/passes/peephole.h"

static const irv_pass *const builtin_passes[] = {
    &irv_constfold_pass,   &irv_dce_pass,     &irv_peephole_pass, &irv_cse_pass,
    &irv_simplifycfg_pass, &irv_mem2reg_pass, &irv_inline_pass,   &irv_objc_arc_expand_pass,
    &irv_dag_pass,
};

static const irv_pass *const default_passes[] = {
    &irv_inline_pass,      &irv_mem2reg_pass, &irv_constfold_pass, &irv_simplifycfg_pass,
    &irv_peephole_pass,    &irv_cse_pass,     &irv_constfold_pass, &irv_dce_pass,
    &irv_simplifycfg_pass, &irv_dce_pass,
};

const irv_pass *irv_builtin_pass(size_t index) {
  return index < IRV_COUNT_OF(builtin_passes) ? builtin_passes[index] : NULL;
}

static bool is_named(const char *word, size_t size, const char *name) {
  return strlen(name) == size && strncmp(word, name, size) == 0;
}

static bool add_named(irv_pipeline *pipeline, const char *word, size_t size) {
  const size_t before = pipeline->count;
  for (size_t i = 0; is_named(word, size, "default") && i < IRV_COUNT_OF(default_passes); i++)
    IRV_PUSH(*pipeline, default_passes[i]);
  for (size_t i = 0; i < IRV_COUNT_OF(builtin_passes); i++)
    if (is_named(word, size, builtin_passes[i]->name)) IRV_PUSH(*pipeline, builtin_passes[i]);
  return pipeline->count > before;
}

bool irv_pipeline_parse(irv_pipeline *pipeline, const char *text, irv_buffer *error) {
  for (const char *word = text + strspn(text, ", "); *word; word += strspn(word, ", ")) {
    const size_t size = strcspn(word, ", ");
    if (!add_named(pipeline, word, size)) {
      irv_buffer_printf(error, "unknown pass '%.*s'; the built-in ones are default", (int)size,
                        word);
      for (size_t i = 0; i < IRV_COUNT_OF(builtin_passes); i++)
        irv_buffer_printf(error, ", %s", builtin_passes[i]->name);
      return false;
    }
    word += size;
  }
  return true;
}
