#include "checker/dag/signature.h"

#include "checker/dag/parts.h"
#include "ir/dag/query.h"

irv_dag_side irv_dag_side_of(const char *signature, bool operands) {
  const char *colon = strchr(signature, ':');
  irv_dag_side side = {operands ? colon + 1 : signature};
  side.size = operands ? strlen(side.letters) : (size_t)(colon - signature);
  const char *star = memchr(side.letters, '*', side.size);
  side.repeats = star;
  side.fixed = star ? side.size - 2 : side.size;
  side.star_at = star ? (size_t)(star - side.letters) - 1 : 0;
  return side;
}

char irv_dag_side_letter(const irv_dag_side *side, size_t index, size_t count) {
  if (!side->repeats || index < side->star_at) return side->letters[index];
  const size_t from_end = count - index;
  return side
      ->letters[from_end <= side->fixed - side->star_at ? side->size - from_end : side->star_at];
}

static bool letter_allows(char letter, const irv_type *type) {
  switch (letter) {
  case 'c': return irv_type_is_void(type);
  case 'b': return irv_type_is_bool(type);
  case 'w': return irv_type_is_int(type) && type->bits == IRV_DAG_WORD_BITS;
  case 'i':
  case 'j': return irv_type_is_int(type);
  case 'f':
  case 'g': return irv_type_is_float(type);
  case 'p': return irv_type_is_pointer(type);
  default: return irv_type_is_int(type) || irv_type_is_float(type) || irv_type_is_pointer(type);
  }
}

bool irv_dag_letter_bind(irv_dag_letters *letters, char letter, const irv_type *type) {
  if (letter == '.' || letter == '?') return letter == '.' || !irv_type_is_void(type);
  const irv_type **bound = &letters->types[letter - 'a'];
  if (!*bound && letter_allows(letter, type)) *bound = type;
  return *bound == type;
}

static const irv_type *operand_type(const irv_dag_node *node, size_t index) {
  return irv_dag_type(irv_dag_operand(node, index));
}

static bool fits(const irv_dag_node *node, const char *signature) {
  irv_dag_letters letters = {0};
  for (int is_operands = 0; is_operands < 2; is_operands++) {
    const irv_dag_side side = irv_dag_side_of(signature, is_operands);
    const size_t count = is_operands ? node->num_operands : node->types->count;
    if (!irv_dag_side_takes(&side, count)) return false;
    for (size_t i = 0; i < count; i++)
      if (!irv_dag_letter_bind(&letters, irv_dag_side_letter(&side, i, count),
                               is_operands ? operand_type(node, i) : node->types->items[i]))
        return false;
  }
  return true;
}

static const char *access_error(const irv_dag_node *node) {
  const irv_dag_attrs *attrs = &node->attrs;
  const bool is_store = irv_dag_is_store(node);
  const irv_type *type = is_store ? operand_type(node, 1) : node->types->items[0];
  if (!attrs->type || !attrs->align) return "has no memory type or no alignment";
  const bool may_differ = irv_dag_is_load(node) ? irv_dag_is_extending(node) : is_store;
  if (type != attrs->type && !(may_differ && irv_type_is_int(type) &&
                               irv_type_is_int(attrs->type) && attrs->type->bits < type->bits))
    return "has a memory type that does not go with its value";
  if (type == attrs->type && attrs->extension) return "extends to its memory type";
  if (!is_store && !irv_dag_is_load(node)) return NULL;
  const bool is_indexed = irv_dag_is_indexed(node);
  if (node->types->count != (is_store ? 1U : 2U) + is_indexed)
    return "must give a pointer if, and only if, it is indexed";
  if (!is_indexed && irv_dag_offset(node).node->opcode != IRV_DAG_UNDEF)
    return "has an offset, but is not indexed";
  return NULL;
}

static const char *detail_error(const irv_dag_node *node, irv_dag_opcode meaning) {
  const irv_dag_opcode_info *info = &irv_dag_opcodes[meaning];
  const irv_dag_attrs *attrs = &node->attrs;
  if (irv_dag_opcode_has(meaning, IRV_DAG_TRAIT_MEMORY)) return access_error(node);
  if (irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_IMMEDIATE) &&
      !(attrs->value && attrs->value->kind == IRV_VALUE_INT &&
        (meaning == IRV_DAG_PTRADD || attrs->value->type == operand_type(node, 0))))
    return "has no immediate of its operand's type";
  if (info->in_ir && irv_opcodes[info->code].form == IRV_FORM_CAST &&
      !irv_cast_is_valid(info->code, operand_type(node, 0), node->types->items[0]))
    return "cannot convert between its types";
  if (irv_dag_opcode_has(meaning, IRV_DAG_TRAIT_LEAF) && meaning != IRV_DAG_ENTRY &&
      !(attrs->value && attrs->value->type == node->types->items[0]))
    return "has no value of its type";
  switch (meaning) {
  case IRV_DAG_ICMP:
    if (irv_type_is_float(operand_type(node, 0))) return "compares floating-point numbers";
    return attrs->predicate >= IRV_ICMP_EQ ? NULL : "has a predicate of fcmp";
  case IRV_DAG_FCMP: return attrs->predicate < IRV_ICMP_EQ ? NULL : "has a predicate of icmp";
  case IRV_DAG_PTRADD: return attrs->type ? NULL : "has no element type";
  case IRV_DAG_SPLIT:
    return node->types->count == irv_dag_words_in(operand_type(node, 0)) ? NULL
                                                                         : "miscounts its words";
  case IRV_DAG_JOIN:
    return node->num_operands == irv_dag_words_in(node->types->items[0]) ? NULL
                                                                         : "miscounts its words";
  default: return NULL;
  }
}

const char *irv_dag_type_error(const irv_dag_node *node) {
  const irv_dag_opcode meaning = irv_dag_meaning(node);
  const bool is_libcall = node->opcode == IRV_DAG_LIBCALL;
  if (is_libcall && (!irv_dag_opcode_is_generic(meaning) ||
                     irv_dag_opcode_has(meaning, IRV_DAG_TRAIT_PSEUDO | IRV_DAG_TRAIT_MEMORY)))
    return "calls no routine of the library";
  if (!fits(node, irv_dag_signature(is_libcall ? meaning : node->opcode)))
    return "does not fit its signature";
  return detail_error(node, meaning);
}

bool irv_dag_check_TYPES(irv_dag_check *check) {
  IRV_DAG_FOR_EACH_NODE (node, check->dag) {
    const char *error = irv_dag_type_error(node);
    if (error) return irv_dag_check_fail(check, node, "%s", error);
  }
  return true;
}
