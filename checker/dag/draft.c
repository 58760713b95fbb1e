#include "checker/dag/draft.h"

#include "checker/dag/signature.h"
#include "ir/core/constant.h"
#include "ir/dag/query.h"

irv_dag_opcode irv_dag_draft_opcode(uint32_t number) {
  static const irv_dag_opcode common[] = {IRV_DAG_ADD,  IRV_DAG_BSWAP, IRV_DAG_UMUL_LOHI,
                                          IRV_DAG_LOAD, IRV_DAG_STORE, IRV_DAG_TOKEN_FACTOR,
                                          IRV_DAG_FSHL, IRV_DAG_BSWAP};
  return number % 2 ? common[number / 2 % IRV_COUNT_OF(common)]
                    : (irv_dag_opcode)(number / 2 % IRV_DAG_NUM_OPCODES);
}

const irv_type *irv_dag_draft_type(const irv_dag *dag, uint32_t number) {
  switch (number % 10) {
  case 0: return dag->bit;
  case 1: return irv_type_int(dag->context, 8);
  case 2: return irv_type_int(dag->context, 64);
  case 3: return irv_type_simple(dag->context, IRV_TYPE_FLOAT);
  case 4: return irv_type_simple(dag->context, IRV_TYPE_DOUBLE);
  case 5: return irv_type_pointer(dag->context, 0);
  default: return dag->word;
  }
}

irv_value *irv_dag_draft_leaf(const irv_dag *dag, uint32_t number) {
  const irv_type *type = irv_dag_draft_type(dag, number);
  const uint64_t bits = number / 10 % 4;
  if (bits == 3) return irv_const_undef(type);
  return irv_type_is_pointer(type) ? irv_const_uint(type, bits)
                                   : irv_const_from_words(type, &bits, 1);
}

irv_dag_draft irv_dag_draft_of(const irv_dag_node *node) {
  irv_dag_draft draft = {node->opcode, .num_results = node->types->count,
                         .num_operands = node->num_operands, .attrs = node->attrs};
  for (size_t i = 0; i < draft.num_results; i++) draft.types[i] = node->types->items[i];
  for (size_t i = 0; i < draft.num_operands; i++) draft.operands[i] = irv_dag_operand(node, i);
  return draft;
}

// A repeated operand comes last in a signature, so the letters hold for any count.
static bool bind_operands(const irv_dag_draft *draft, irv_dag_letters *letters) {
  const irv_dag_side side = irv_dag_side_of(irv_dag_signature(draft->opcode), true);
  if (!side.repeats && draft->num_operands > side.fixed) return false;
  for (size_t i = 0; i < draft->num_operands; i++)
    if (!irv_dag_letter_bind(letters, irv_dag_side_letter(&side, i, IRV_DAG_MODEL_OPERANDS),
                             irv_dag_type(draft->operands[i])))
      return false;
  return true;
}

bool irv_dag_draft_accepts(const irv_dag_draft *draft, irv_dag_value value) {
  irv_dag_draft longer = *draft;
  longer.operands[longer.num_operands++] = value;
  return bind_operands(&longer, &(irv_dag_letters){0});
}

static void choose_attrs(irv_dag_draft *draft, const irv_dag *dag, uint32_t variant) {
  const irv_dag_opcode base = irv_dag_opcode_base(draft->opcode);
  const irv_type *byte = irv_type_int(dag->context, 8);
  irv_dag_attrs *attrs = &draft->attrs;
  if (base == IRV_DAG_ICMP) attrs->predicate = variant % 2 ? IRV_ICMP_EQ : IRV_ICMP_SLT;
  if (base == IRV_DAG_PTRADD) attrs->type = byte;
  if (irv_dag_opcode_has(draft->opcode, IRV_DAG_TRAIT_IMMEDIATE))
    attrs->value = irv_const_uint(dag->word, variant % 2);
  if (!irv_dag_opcode_has(base, IRV_DAG_TRAIT_MEMORY) || draft->num_operands < 2) return;
  attrs->type = base == IRV_DAG_STORE ? irv_dag_type(draft->operands[1]) : draft->types[0];
  attrs->align = irv_align_of_bytes(4);
  if (variant / 10 % 4 || attrs->type != dag->word) return;
  attrs->type = byte;
  if (base == IRV_DAG_LOAD) attrs->extension = IRV_DAG_SIGN_EXTENDED;
}

void irv_dag_draft_complete(irv_dag_draft *draft, const irv_dag *dag, uint32_t variant) {
  const irv_dag_opcode base = irv_dag_opcode_base(draft->opcode);
  const irv_dag_side side = irv_dag_side_of(irv_dag_signature(draft->opcode), false);
  irv_dag_letters letters = {0};
  bind_operands(draft, &letters);
  draft->num_results = side.fixed + (side.repeats ? 1 + variant % 2 : 0);
  if ((base == IRV_DAG_LOAD || base == IRV_DAG_STORE) && draft->num_operands) {
    const bool is_indexed = draft->operands[draft->num_operands - 1].node->opcode != IRV_DAG_UNDEF;
    draft->attrs.indexing = is_indexed ? IRV_DAG_PRE_INDEXED : IRV_DAG_UNINDEXED;
    draft->num_results = side.fixed + is_indexed;
  }
  for (size_t i = 0; i < draft->num_results; i++) {
    const char letter = irv_dag_side_letter(&side, i, draft->num_results);
    const irv_type *type = letter == '?' ? dag->word : letters.types[letter - 'a'];
    for (uint32_t tried = 0; !type; tried++) {
      type = tried < 10 ? irv_dag_draft_type(dag, variant + tried) : dag->chain;
      if (!irv_dag_letter_bind(&letters, letter, type)) type = NULL;
    }
    draft->types[i] = type;
  }
  choose_attrs(draft, dag, variant);
}

irv_dag_spec irv_dag_draft_spec(const irv_dag_draft *draft, irv_dag *dag) {
  return (irv_dag_spec){draft->opcode, irv_dag_types_get(dag, draft->types, draft->num_results),
                        draft->operands, draft->num_operands, draft->attrs};
}

// The model follows only the first part of a watch, so it has no joins.
bool irv_dag_draft_is_sound(const irv_dag_draft *draft, irv_dag *dag) {
  if (draft->opcode == IRV_DAG_HANDLE || draft->opcode == IRV_DAG_JOIN) return false;
  irv_dag_use uses[IRV_DAG_MODEL_OPERANDS] = {0};
  for (size_t i = 0; i < draft->num_operands; i++) uses[i].value = draft->operands[i];
  const irv_dag_node shape = {draft->opcode, .num_operands = (uint32_t)draft->num_operands,
                              .types = irv_dag_types_get(dag, draft->types, draft->num_results),
                              .operands = uses, .attrs = draft->attrs};
  return !irv_dag_type_error(&shape);
}
