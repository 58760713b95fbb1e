// Text from a release newer than any that irvet knows. A word that it has never seen costs as
// little as it can: an attribute is kept as it is spelt, a debug-info field is dropped, and any
// other makes its one function unreadable.
#include "ir/core/attachment.h"
#include "ir/core/layout.h"
#include "ir/text/parser.h"

// The keywords that may follow attributes, and are in none of the lexer's tables.
static bool may_follow_attributes(const irv_ll_token *token) {
  static const char words[] =
      " addrspace asm blockaddress c comdat dso_local_equivalent false gc no_cfi none null "
      "partition "
      "personality poison prefalign prefix prologue ptrauth section splat target to true undef "
      "x86_mmx zeroinitializer ";
  for (const char *at = words; (at = memmem(at, strlen(at), token->text, token->size)); at++)
    if (at[-1] == ' ' && at[token->size] == ' ') return true;
  return false;
}

static bool starts_line(const irv_ll_parser *p) {
  const char *at = here(p);
  while (at > p->text && (at[-1] == ' ' || at[-1] == '\t')) at--;
  return at == p->text || at[-1] == '\n';
}

void irv_ll_skip_argument(irv_ll_parser *p) {
  for (size_t depth = 0; depth || (!looking_at(p, ',') && !looking_at(p, ')')); advance(p)) {
    if (looking_at(p, IRV_LL_END) || looking_at(p, IRV_LL_BAD)) {
      irv_ll_expected_char(p, ')');
      return;
    }
    depth += looking_at(p, '(') || looking_at(p, '{');
    depth -= depth && (looking_at(p, ')') || looking_at(p, '}'));
  }
}

bool irv_ll_take_unfamiliar_attr(irv_ll_parser *p, irv_attr *attr) {
  const irv_ll_token *token = &p->lexer.token;
  if (!irv_ll_is_from_later_release(p) || token->kind != IRV_LL_KEYWORD || token->word->size ||
      starts_line(p) || may_follow_attributes(token))
    return false;
  *attr = (irv_attr){.kind = IRV_ATTR_STRING, .number = 1, .key = irv_ll_token_symbol(p)};
  advance(p);
  const char *start = here(p);
  if (!take(p, '(')) return true;
  do irv_ll_skip_argument(p);
  while (take(p, ','));
  if (!p->failed) attr->text = irv_intern(p->context, start, (size_t)(p->lexer.next - start));
  expect(p, ')');
  return true;
}

// Returns a declaration for the function whose text starts at `start`, or NULL if it has no name.
// Its own type could not be read, so it gets one that says nothing.
static irv_function *declare_by_name(irv_ll_parser *p, const char *start) {
  irv_ll_seek(p, start);
  while (!looking_at(p, IRV_LL_GLOBAL) && !looking_at(p, IRV_LL_END) && !looking_at(p, IRV_LL_BAD))
    advance(p);
  if (!looking_at(p, IRV_LL_GLOBAL)) return NULL;
  const irv_ll_id id = irv_ll_read_id(p);
  irv_function *known = irv_as_function(irv_ll_find(p, &p->globals, id));
  if (known) return known;
  const irv_type *type =
      irv_type_function(irv_type_simple(p->context, IRV_TYPE_VOID), NULL, 0, true);
  irv_global *global = irv_global_create(p->module, IRV_VALUE_FUNCTION, NULL, type,
                                         p->module->layout->program_address_space);
  irv_ll_define(p, &p->globals, id, &global->value);
  return irv_as_function(&global->value);
}

void irv_ll_read_function_leniently(irv_ll_parser *p) {
  const char *start = here(p);
  const bool is_definition = token_is(p, IRV_LL_KEYWORD, "define");
  const size_t group_uses = p->group_uses.count, missing_types = p->missing_types.count;
  irv_ll_read_function(p);
  if (!p->failed || !irv_ll_is_from_later_release(p) ||
      p->diagnostic->status == IRV_TEXT_UNREADABLE)
    return;
  // LLVM prints the brace that ends a body, and no other, at the start of a line.
  const char *end = strstr(start, is_definition ? "\n}" : "\n");
  if (!end) return;
  const irv_diagnostic cause = *p->diagnostic;
  p->failed = false;
  p->diagnostic->status = IRV_TEXT_OK;
  p->group_uses.count = group_uses;
  p->missing_types.count = missing_types;
  p->values.count = p->members.count = p->mds.count = p->numbers.count = p->sets.count = 0;
  p->bundles.count = p->depth = 0;
  irv_function *function = declare_by_name(p, start);
  if (!function || p->failed) {
    *p->diagnostic = cause;
    p->failed = true;
    irv_ll_seek(p, start);
    return;
  }
  irv_function_clear_body(function);
  irv_attachments_clear(&function->global.value);
  for (size_t i = 0; i < IRV_NUM_FUNCTION_OPERANDS; i++)
    irv_set_operand(&function->global.value, i, NULL);
  function->global.props =
      (irv_global_properties){.calling_convention = function->global.props.calling_convention,
                              .unreadable = irv_intern_text(p->context, cause.message)};
  irv_ll_seek(p, end + (is_definition ? 2 : 1));
}
