#include "oracle/rule_proof/instance.h"

#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/core/module.h"
#include "ir/passes/rules/evaluate.h"
#include "ir/passes/rules/ir_graph.h"
#include "ir/text/print.h"

typedef struct witness {
  irv_module *module;
  const irv_rule *rule;
  irv_rule_typing typing;
  const irv_rule_formula *formula;
  irv_model *model;
} witness;

static irv_value *constant_of(const witness *w, irv_term t) {
  const irv_type *type = irv_type_int(w->module->context, t->width);
  return irv_const_from_words(type, irv_term_words(irv_model_eval(w->model, t)),
                              irv_words_for(t->width));
}

// An input with several values is a chain of selects on undef.
static irv_value *make_input(const witness *w, irv_rule_ref ref, irv_position at) {
  const irv_rule_input *input = &w->formula->inputs[ref];
  irv_value *value = constant_of(w, input->values.items[0]);
  if (irv_term_is_true(irv_model_eval(w->model, input->poison)))
    return irv_const_poison(value->type);
  for (size_t i = 1; i < input->values.count; i++) {
    irv_value *other = constant_of(w, input->values.items[i]);
    irv_value *either = irv_const_undef(irv_type_int(w->module->context, 1));
    if (other != value) value = irv_build_select(at, either, other, value);
  }
  return value;
}

static irv_function *make_side(const witness *w, irv_rule_part part) {
  const irv_rule *rule = w->rule;
  irv_context *context = w->module->context;
  const irv_type *type = irv_type_int(context, irv_rule_width(rule, w->typing, rule->source));
  irv_function *function = irv_function_create(w->module, part == IRV_RULE_SOURCE ? "src" : "tgt",
                                               irv_type_function(type, NULL, 0, false));
  irv_ir_graph ir = {irv_at_end(irv_block_append(function, NULL))};
  const irv_rule_graph graph = irv_ir_graph_of(&ir);
  irv_rule_match match = {rule, &graph, w->typing};
  for (irv_rule_ref i = 0; i < rule->count; i++) {
    const irv_rule_node *node = &rule->nodes[i];
    if (irv_rule_is_constant(node)) match.values[i] = constant_of(w, w->formula->constants[i]);
    if (node->kind == IRV_RULE_INPUT) match.values[i] = make_input(w, i, ir.at);
    if (node->kind == IRV_RULE_INST && node->part == part) irv_rule_build(&match, context, i);
  }
  irv_build_ret(ir.at, irv_rule_build(&match, context,
                                      part == IRV_RULE_SOURCE ? rule->source : rule->target));
  for (size_t i = rule->count; i--;) {
    irv_inst *inst = irv_as_inst(match.values[i]);
    if (inst && !inst->value.name && rule->nodes[i].name)
      irv_value_set_name_text(&inst->value, rule->nodes[i].name + 1);
  }
  IRV_VEC_FREE(ir.made);
  return function;
}

static void describe_input(const witness *w, const irv_rule_input *input, irv_buffer *out) {
  irv_value *first = constant_of(w, input->values.items[0]);
  if (irv_term_is_true(irv_model_eval(w->model, input->poison))) {
    irv_print_operand(out, irv_const_poison(first->type));
    return;
  }
  irv_print_operand(out, first);
  bool several = false;
  for (size_t i = 1; i < input->values.count; i++) {
    irv_value *other = constant_of(w, input->values.items[i]);
    if (other == first) continue;
    irv_buffer_puts(out, " or ");
    irv_print_value(out, other);
    several = true;
  }
  if (several) irv_buffer_puts(out, " (undef: each use may differ)");
}

irv_refine_result irv_rule_confirm(irv_oracle *oracle, irv_context *context, const irv_rule *rule,
                                   irv_rule_typing typing, const irv_rule_formula *formula,
                                   irv_model *model) {
  const witness w = {irv_module_create(context), rule, typing, formula, model};
  const irv_function *source = make_side(&w, IRV_RULE_SOURCE);
  const irv_function *target = make_side(&w, IRV_RULE_TARGET);
  const irv_refine_options options = irv_refine_defaults();
  irv_refine_result result = irv_refine(oracle, source, target, &options);
  irv_buffer text = {0};
  for (size_t i = 0; i < rule->count; i++) {
    const irv_rule_node *node = &rule->nodes[i];
    if (node->kind != IRV_RULE_INPUT && node->kind != IRV_RULE_SYMBOL) continue;
    irv_buffer_printf(&text, "%s = ", node->name);
    if (node->kind == IRV_RULE_INPUT)
      describe_input(&w, &formula->inputs[i], &text);
    else
      irv_print_operand(&text, constant_of(&w, formula->constants[i]));
    irv_buffer_putc(&text, '\n');
  }
  // The two functions take no arguments, so only what they do is of interest.
  const char *sides = result.counterexample ? strstr(result.counterexample, "Source:") : NULL;
  if (result.counterexample) irv_buffer_puts(&text, sides ? sides : result.counterexample);
  free(result.counterexample);
  result.counterexample = irv_buffer_take(&text);
  irv_module_destroy(w.module);
  return result;
}
