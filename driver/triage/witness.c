#include "driver/triage/witness.h"

#include "ir/core/constant.h"
#include "ir/core/constant_query.h"
#include "ir/text/parse.h"
#include "oracle/testing/tester.h"

// A line is "  TYPE %NAME = VALUE", perhaps with a remark in parentheses after it.
static void read_line(irv_witness *witness, irv_module *module, const char *line) {
  const char *name = strstr(line, " %"), *equals = name ? strstr(name, " = ") : NULL;
  if (!equals) return;
  const char *value = equals + strlen(" = "), *remark = strstr(value, " (");
  char *text = irv_format("%.*s %.*s", (int)(name - line), line,
                          (int)(remark ? (size_t)(remark - value) : strlen(value)), value);
  irv_diagnostic ignored;
  irv_value *constant = irv_parse_constant(module, NULL, text, &ignored);
  name += strlen(" %");
  irv_map_entry *entry =
      irv_map_at(&witness->values, irv_intern(module->context, name, (size_t)(equals - name)));
  if (!entry->pointer && constant && !irv_type_is_pointer_like(constant->type))
    entry->pointer = constant;
  free(text);
}

void irv_witness_read(irv_witness *witness, irv_module *module, const char *counterexample) {
  irv_map_clear(&witness->values);
  for (const char *at = counterexample;
       at && *at && strncmp(at, "Target", strlen("Target")) != 0;) {
    const size_t size = strcspn(at, "\n");
    char *line = irv_format("%.*s", (int)size, at);
    read_line(witness, module, line);
    free(line);
    at += size + (at[size] != '\0');
  }
}

irv_value *irv_witness_value(const irv_witness *witness, const irv_value *value) {
  irv_value *constant = value->name ? irv_map_get(&witness->values, value->name) : NULL;
  return constant && constant->type == value->type ? constant : NULL;
}

// Returns the word after the constant's, or NULL if it is more than numbers and poison.
static irv_word *fill(irv_word *words, const irv_value *constant) {
  const irv_type *type = constant->type;
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; words && i < type->count; i++) {
      const irv_value *element = irv_const_element(constant, i);
      words = element ? fill(words, element) : NULL;
    }
    return words;
  }
  const bool is_poison = constant->kind == IRV_VALUE_POISON;
  if (!is_poison && constant->kind != IRV_VALUE_INT && constant->kind != IRV_VALUE_FLOAT)
    return NULL;
  for (uint32_t i = 0; i < irv_words_of(type); i++)
    *words++ =
        is_poison ? (irv_word){.state = IRV_POISON} : (irv_word){irv_const_words(constant)[i]};
  return words;
}

bool irv_witness_refutes(irv_witness *witness, const irv_pair *pair,
                         const irv_refine_options *options, irv_refine_result *result) {
  const irv_function *source = pair->source;
  if (!pair->target || irv_function_type(source) != irv_function_type(pair->target) ||
      !(options->local_view || irv_refine_stands_alone(source)))
    return false;
  for (uint32_t i = 0; i < source->num_arguments; i++)
    if (!irv_witness_value(witness, irv_function_argument(source, i))) return false;
  if (!witness->tester) witness->tester = irv_tester_create();
  const irv_test_options test = {.llvm = options->llvm,
                                 .no_undef = !options->undef,
                                 .local_view = options->local_view,
                                 .seed = options->seed};
  if (!irv_tester_load(witness->tester, source, pair->target, &test)) return false;
  irv_word *words = irv_tester_new_input(witness->tester)->arguments;
  for (uint32_t i = 0; i < source->num_arguments; i++)
    if (!(words = fill(words, irv_witness_value(witness, irv_function_argument(source, i)))))
      return false;
  if (irv_tester_judge(witness->tester) != IRV_JUDGED_WRONG) return false;
  irv_buffer text = {0};
  *result = (irv_refine_result){IRV_VERDICT_WRONG, IRV_RUNG_TESTING,
                                .reason = irv_strdup(irv_tester_reason(witness->tester))};
  irv_tester_explain(witness->tester, &text);
  result->counterexample = irv_buffer_take(&text);
  result->cause = irv_tester_cause(witness->tester);
  return true;
}

void irv_witness_free(irv_witness *witness) {
  irv_map_free(&witness->values);
  irv_tester_destroy(witness->tester);
}
