// Inline assembly: its constraints against its type and its call.
#include "checker/verifier/rules.h"

// What the constraints so far add up to.
typedef struct counts {
  uint32_t results;
  uint32_t arguments; // inputs, and outputs through a pointer
  uint32_t labels;
  bool had_input;
  bool had_clobber;
} counts;

// Returns the end of the constraint that starts at `text`: a comma outside braces, or the end.
static const char *constraint_end(const char *text) {
  while (*text && *text != ',') {
    const char *close = *text == '{' ? strchr(text, '}') : NULL;
    text = close ? close + 1 : text + 1;
  }
  return text;
}

static bool argument(irv_checker *c, const irv_inst *call, uint32_t index, bool indirect) {
  if (index >= call->op.type->num_members) return true;
  const bool typed =
      irv_attr_has(irv_attrs_of_parameter(call->op.attrs, index), IRV_ATTR_ELEMENTTYPE);
  IRV_REQUIRE(typed == indirect, INLINE_ASM,
              "argument %u must have elementtype just if its constraint is indirect", index);
  return true;
}

static bool constraint(irv_checker *c, const irv_inst *call, const char *text, const char *end,
                       counts *sum) {
  const char role = *text == '=' || *text == '~' || *text == '!' ? *text++ : '\0';
  const bool indirect = text < end && *text == '*';
  text += strspn(text, "*&%");
  IRV_REQUIRE(text < end && (role != '~' || *text == '{'), INLINE_ASM, "a constraint is malformed");
  if (role == '~') return sum->had_clobber = true;
  IRV_REQUIRE(!sum->had_clobber && (role != '=' || !(sum->had_input || sum->labels)), INLINE_ASM,
              "constraints go in the order outputs, inputs, clobbers");
  sum->had_input |= !role;
  if (role == '!')
    sum->labels++;
  else if (role == '=' && !indirect)
    sum->results++;
  else
    return argument(c, call, sum->arguments++, indirect);
  return true;
}

bool irv_rule_inline_asm(irv_checker *c, const irv_inst *call, const irv_asm_spec *spec) {
  const irv_type *type = call->op.type;
  IRV_REQUIRE(spec->function_type == type && !type->variadic, INLINE_ASM,
              "the assembly must have the call's type, which cannot be variadic");
  counts sum = {0};
  for (const char *text = spec->constraints ? spec->constraints->data : ""; *text;) {
    const char *end = constraint_end(text);
    if (!constraint(c, call, text, end, &sum)) return false;
    IRV_REQUIRE(!*end || end[1], INLINE_ASM, "the constraints end in a comma");
    text = *end ? end + 1 : end;
  }
  const irv_type *result = type->element;
  const bool is_struct = result->kind == IRV_TYPE_STRUCT;
  IRV_REQUIRE(sum.results == 0   ? irv_type_is_void(result)
              : sum.results == 1 ? !is_struct
                                 : is_struct && result->num_members == sum.results,
              INLINE_ASM, "the result does not fit %u outputs", sum.results);
  IRV_REQUIRE(sum.arguments == type->num_members, INLINE_ASM,
              "the constraints name %u arguments, but there are %u", sum.arguments,
              type->num_members);
  const bool branches = call->op.code == IRV_OP_CALLBR;
  IRV_REQUIRE_SINCE(15, sum.labels == (branches ? irv_inst_num_successors(call) - 1 : 0),
                    INLINE_ASM, "there must be a label constraint for each indirect successor");
  IRV_REQUIRE(!branches || !spec->can_unwind, INLINE_ASM, "callbr cannot unwind");
  return true;
}
