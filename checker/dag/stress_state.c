#include "checker/dag/stress_state.h"

#include "checker/dag/invariants.h"
#include "ir/core/module.h"
#include "ir/dag/graphviz.h"
#include "ir/dag/make.h"
#include "ir/dag/query.h"

typedef irv_dag_stress state;

irv_dag_value irv_dag_stress_find(const state *s, uint32_t number) {
  IRV_DAG_FOR_EACH_NODE (node, s->dag) {
    const uint32_t result = number - s->numbers.items[node->id];
    if (!result || result < node->types->count) return (irv_dag_value){node, result};
  }
  return (irv_dag_value){0};
}

irv_dag_value irv_dag_stress_value(const state *s, uint32_t number) {
  const irv_dag_value value = irv_dag_stress_find(s, number);
  return value.node && value.node->types->count ? value : (irv_dag_value){0};
}

static uint32_t number_of(const state *s, irv_dag_value value) {
  return s->numbers.items[value.node->id] + value.result;
}

void irv_dag_stress_number(state *s) {
  for (uint32_t place = 1; s->numbers.count < s->dag->num_ids; place += IRV_DAG_MODEL_RESULTS)
    IRV_PUSH(s->numbers, s->session->label * IRV_STRESS_IDS_PER_STEP + place);
}

void irv_dag_stress_add_leaf(state *s, uint32_t number) {
  const irv_dag_node *leaf = irv_dag_leaf(s->dag, irv_dag_draft_leaf(s->dag, number)).node;
  const irv_dag_model_node described = irv_dag_model_describe(
      &(irv_dag_spec){leaf->opcode, leaf->types, .attrs = leaf->attrs}, leaf->id);
  irv_dag_model_get(&s->model, &described);
}

irv_dag_draft irv_dag_stress_draft(const state *s, const uint32_t *arguments, size_t count) {
  irv_dag_draft draft = {irv_dag_draft_opcode(arguments[0])};
  while (draft.num_operands < count && (draft.operands[draft.num_operands] = irv_dag_stress_value(
                                            s, arguments[draft.num_operands + 1]))
                                           .node)
    draft.num_operands++;
  return draft;
}

static bool differ_in_one_value(const irv_dag_node *a, const irv_dag_node *b, size_t *at) {
  bool differ = false;
  for (size_t i = 0; i < a->num_operands; i++) {
    if (irv_dag_same(irv_dag_operand(a, i), irv_dag_operand(b, i))) continue;
    if (differ && !irv_dag_same(irv_dag_operand(b, i), irv_dag_operand(b, *at))) return false;
    differ = true;
    *at = i;
  }
  return differ;
}

void irv_dag_stress_steer(void *data, irv_rng *rng, uint32_t *arguments) {
  const state *s = data;
  size_t found = 0;
  IRV_DAG_FOR_EACH_NODE (a, s->dag)
    for (const irv_dag_node *b = a->next; b && a->types->count; b = b->next) {
      if (a->opcode != b->opcode || a->num_operands != b->num_operands) continue;
      size_t at = 0;
      if (!differ_in_one_value(a, b, &at) || irv_rng_below(rng, ++found)) continue;
      arguments[0] = number_of(s, irv_dag_operand(b, at));
      arguments[1] = number_of(s, irv_dag_operand(a, at));
    }
}

static bool suits(char letter, irv_dag_value value, irv_dag_value first,
                  const irv_dag_draft *draft) {
  if (letter == 'd') return !value.node->uses;
  if (!value.node->types->count) return false;
  if (letter == 'o') return irv_dag_draft_accepts(draft, value);
  if (letter == 'v' || !first.node) return true;
  return letter == 't' ? irv_dag_type(value) == irv_dag_type(first)
                       : irv_dag_value_is_operand(first, value.node);
}

void irv_dag_stress_pick(void *data, irv_rng *rng, char letter, uint32_t *arguments, size_t index) {
  const state *s = data;
  const irv_dag_draft draft =
      letter == 'o' ? irv_dag_stress_draft(s, arguments, index - 1) : (irv_dag_draft){0};
  const irv_dag_value first = index ? irv_dag_stress_value(s, arguments[0]) : (irv_dag_value){0};
  irv_dag_value candidates[2 * IRV_DAG_STRESS_NODES * IRV_DAG_MODEL_RESULTS];
  size_t count = 0;
  IRV_DAG_FOR_EACH_NODE (node, s->dag)
    for (uint32_t i = 0; (!i || i < node->types->count) && count < IRV_COUNT_OF(candidates); i++)
      candidates[count++] = (irv_dag_value){node, i};
  // Drawing without putting back finds a suitable one soon, if there is any.
  for (arguments[index] = 0; count && !arguments[index];) {
    irv_dag_value *drawn = &candidates[irv_rng_below(rng, count)];
    if (suits(letter, *drawn, first, &draft)) arguments[index] = number_of(s, *drawn);
    *drawn = candidates[--count];
  }
}

void irv_dag_stress_describe(void *data, const irv_stress_action *action, const uint32_t *arguments,
                             irv_buffer *note) {
  const char *separator = "";
  if (strchr(action->arguments, 'o')) {
    irv_buffer_puts(note, irv_dag_opcodes[irv_dag_draft_opcode(arguments[0])].name);
    separator = " of ";
  }
  for (size_t i = 0; action->arguments[i]; i++) {
    const irv_dag_value value = irv_dag_stress_find(data, arguments[i]);
    if (action->arguments[i] == 'n' || !value.node) continue;
    irv_buffer_puts(note, separator);
    if (value.result) irv_buffer_printf(note, "result %u of ", value.result);
    irv_dag_print_node(note, value.node);
    separator = "; ";
  }
}

void *irv_dag_stress_create(irv_stress_session *session, const char *text) {
  (void)text;
  static const uint32_t leaves[] = {0, 1, 3, 5, 15, 6, 16, 26, 36};
  state *s = IRV_NEW(state);
  s->session = session;
  s->context = irv_context_create();
  s->dag = irv_dag_create(s->context, irv_module_create(s->context)->layout);
  s->model = irv_dag_model_of(s->dag);
  for (size_t i = 0; i < IRV_COUNT_OF(leaves); i++) irv_dag_stress_add_leaf(s, leaves[i]);
  irv_dag_stress_number(s);
  return s;
}

void irv_dag_stress_destroy(void *data) {
  state *s = data;
  irv_dag_model_free(&s->model);
  irv_dag_destroy(s->dag);
  irv_context_destroy(s->context);
  IRV_VEC_FREE(s->numbers);
  free(s);
}

void irv_dag_stress_verify(void *data) {
  const state *s = data;
  irv_buffer message = {0};
  const char *broken = irv_check_dag(s->dag, &message);
  if (broken || !irv_dag_model_agrees(&s->model, &message))
    irv_stress_fail(s->session, broken ? broken : "dag-model", "%s", irv_buffer_text(&message));
  irv_buffer_free(&message);
}
