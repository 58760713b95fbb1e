#include "ir/text/parser.h"

#include "ir/core/layout.h"
#include "ir/text/pasted.h"
#include "ir/text/print.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_QUOTE = 60 };

static void fail_as(irv_ll_parser *p, irv_text_status status, const char *at, const char *message) {
  if (!p->failed) {
    irv_diagnostic_set(p->diagnostic, status, p->options.name, "%s", message);
    irv_diagnostic_locate(p->diagnostic, p->text, (size_t)(p->lexer.end - p->text),
                          (size_t)(at - p->text));
    irv_name_pasted_cause(p->diagnostic, p->text, (size_t)(p->lexer.end - p->text),
                          (size_t)(at - p->text));
  }
  p->failed = true;
  irv_ll_seek(p, p->lexer.end);
}

void irv_ll_fail(irv_ll_parser *p, const char *at, const char *format, ...) {
  char message[sizeof p->diagnostic->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fail_as(p, IRV_TEXT_MALFORMED, at, message);
}

void irv_ll_unfamiliar(irv_ll_parser *p, const char *kind) {
  char message[sizeof p->diagnostic->message];
  const irv_ll_token *token = &p->lexer.token;
  snprintf(message, sizeof message, "unknown %s '%.*s'", kind,
           (int)IRV_MIN(token->size, LONGEST_QUOTE), token->text);
  fail_as(p, IRV_TEXT_UNFAMILIAR, token->start, message);
}

void irv_ll_expected(irv_ll_parser *p, const char *what) {
  const irv_ll_token *token = &p->lexer.token;
  if (token->kind == IRV_LL_BAD) {
    fail_as(p, IRV_TEXT_MALFORMED, token->start, token->text);
  } else if (token->kind == IRV_LL_END) {
    irv_ll_fail(p, token->start, "expected %s, but the text ends here", what);
  } else {
    char message[sizeof p->diagnostic->message];
    snprintf(message, sizeof message, "expected %s, not '%.*s'", what,
             (int)IRV_MIN(p->lexer.next - token->start, LONGEST_QUOTE), token->start);
    const bool is_new = token->kind == IRV_LL_KEYWORD && !token->word->size;
    fail_as(p, is_new ? IRV_TEXT_UNFAMILIAR : IRV_TEXT_MALFORMED, token->start, message);
  }
}

void irv_ll_expected_char(irv_ll_parser *p, char c) {
  irv_ll_expected(p, (const char[]){'\'', c, '\'', '\0'});
}

void irv_ll_past_limit(irv_ll_parser *p, const char *at, const char *message) {
  fail_as(p, IRV_TEXT_UNREADABLE, at, message);
}

void irv_ll_need_release(irv_ll_parser *p, const char *at, unsigned since, const char *what) {
  if (since <= IRV_LLVM_DEFAULT) return;
  irv_ll_note_release(p, since);
  if (p->options.llvm && p->options.llvm < since)
    irv_ll_fail(p, at, "%s came with LLVM %u, and this text is read as LLVM %u", what, since,
                p->options.llvm);
}

void irv_ll_too_deep(irv_ll_parser *p, const char *at) {
  irv_ll_past_limit(p, at, "this is nested past the limit of 1000 levels");
}

static irv_buffer *next_spelling(irv_ll_parser *p) {
  irv_buffer *out = &p->spelled[p->next_spelled++ % IRV_COUNT_OF(p->spelled)];
  out->size = 0;
  return out;
}

const char *irv_ll_spell_type(irv_ll_parser *p, const irv_type *type) {
  irv_buffer *out = next_spelling(p);
  if (!p->failed) irv_print_type(out, type);
  return irv_buffer_text(out);
}

const char *irv_ll_spell_id(irv_ll_parser *p, char sigil, irv_ll_id id) {
  irv_buffer *out = next_spelling(p);
  if (id.name)
    irv_print_name(out, sigil, id.name);
  else
    irv_buffer_printf(out, "%c%u", sigil, id.number);
  return irv_buffer_text(out);
}

void irv_ll_seek(irv_ll_parser *p, const char *at) {
  p->lexer.next = p->failed ? p->lexer.end : at;
  advance(p);
}

const irv_symbol *irv_ll_token_symbol(irv_ll_parser *p) {
  const irv_ll_token *token = &p->lexer.token;
  if (!token->escaped) return irv_intern(p->context, token->text, token->size);
  irv_ll_unescape(token, &p->scratch);
  return irv_intern(p->context, p->scratch.data, p->scratch.size);
}

irv_ll_id irv_ll_read_id(irv_ll_parser *p) {
  const irv_ll_token *token = &p->lexer.token;
  irv_ll_id id = {.at = token->start};
  if (token->is_numbered) {
    id.number = (uint32_t)token->number;
  } else {
    id.name = irv_ll_token_symbol(p);
    if (token->text[-(token->text > token->start)] == '"' && strlen(id.name->data) != id.name->size)
      irv_ll_fail(p, id.at, "a name cannot hold a NUL byte");
  }
  advance(p);
  return id;
}

const irv_symbol *irv_ll_read_string(irv_ll_parser *p) {
  if (!looking_at(p, IRV_LL_STRING)) irv_ll_expected(p, "a string");
  const irv_symbol *text = irv_ll_token_symbol(p);
  advance(p);
  return text;
}

// Reads an integer, and says whether its magnitude fits in 64 bits.
static bool read_magnitude(irv_ll_parser *p, uint64_t *magnitude, bool *negative) {
  const irv_ll_token *token = &p->lexer.token;
  if (!looking_at(p, IRV_LL_INTEGER)) irv_ll_expected(p, "an integer");
  *magnitude = token->number;
  *negative = token->is_negative;
  if (!token->is_big) {
    advance(p);
    return true;
  }
  mpz_t big;
  mpz_init(big);
  irv_ll_read_big(p, big);
  const bool fits = mpz_sizeinbase(big, 2) <= 64;
  *negative = mpz_sgn(big) < 0;
  *magnitude = 0;
  if (fits) mpz_export(magnitude, NULL, -1, sizeof *magnitude, 0, 0, big);
  mpz_clear(big);
  return fits;
}

uint64_t irv_ll_read_unsigned(irv_ll_parser *p, unsigned bits) {
  const char *at = here(p);
  const uint64_t limit = UINT64_MAX >> (64 - bits);
  uint64_t number;
  bool negative;
  if (read_magnitude(p, &number, &negative) && !negative && number <= limit) return number;
  irv_ll_fail(p, at, "expected a number from 0 to %" PRIu64, limit);
  return 0;
}

int64_t irv_ll_read_signed(irv_ll_parser *p, unsigned bits) {
  const char *at = here(p);
  const uint64_t limit = UINT64_MAX >> (65 - bits);
  uint64_t number;
  bool negative;
  if (read_magnitude(p, &number, &negative) && number <= limit + negative)
    return (int64_t)(negative ? -number : number);
  irv_ll_fail(p, at, "expected a number from -%" PRIu64 " to %" PRIu64, limit + 1, limit);
  return 0;
}

irv_align irv_ll_read_alignment(irv_ll_parser *p) {
  const char *at = here(p);
  const uint64_t bytes = irv_ll_read_unsigned(p, 64);
  if (!bytes || (bytes & (bytes - 1)))
    irv_ll_fail(p, at, "an alignment must be a power of two");
  else if (bytes > UINT64_C(1) << 32)
    irv_ll_fail(p, at, "an alignment is at most 4294967296");
  return irv_align_of_bytes(bytes);
}

uint32_t irv_ll_take_spelling(irv_ll_parser *p, const irv_ll_spelling *table, uint32_t otherwise) {
  const irv_ll_token *token = &p->lexer.token;
  const irv_ll_spelling *row =
      token->kind == IRV_LL_KEYWORD ? irv_ll_by_name(table, token->text, token->size) : NULL;
  if (!row) return otherwise;
  advance(p);
  return row->number;
}

uint32_t irv_ll_read_spelling(irv_ll_parser *p, const irv_ll_spelling *table, const char *what) {
  const uint32_t number = irv_ll_take_spelling(p, table, UINT32_MAX);
  if (number != UINT32_MAX) return number;
  irv_ll_expected(p, what);
  return table->number;
}

uint32_t irv_ll_take_address_space(irv_ll_parser *p, uint32_t otherwise) {
  if (!take_word(p, "addrspace")) return otherwise;
  expect(p, '(');
  const irv_layout *layout = p->module->layout;
  uint32_t space = 0;
  if (looking_at(p, IRV_LL_STRING)) {
    if (token_is(p, IRV_LL_STRING, "A"))
      space = layout->alloca_address_space;
    else if (token_is(p, IRV_LL_STRING, "G"))
      space = layout->global_address_space;
    else if (token_is(p, IRV_LL_STRING, "P"))
      space = layout->program_address_space;
    else
      irv_ll_unfamiliar(p, "address space");
    advance(p);
  } else {
    space = (uint32_t)irv_ll_read_unsigned(p, 24);
  }
  expect(p, ')');
  return space;
}

static uint16_t read_vls_convention(irv_ll_parser *p) {
  uint64_t length = 128;
  const char *at = here(p);
  if (take(p, '(')) {
    length = irv_ll_read_unsigned(p, 32);
    expect(p, ')');
  }
  for (unsigned i = IRV_LL_RISCV_VLS_FIRST; i <= IRV_LL_RISCV_VLS_LAST; i++)
    if (length == UINT64_C(32) << (i - IRV_LL_RISCV_VLS_FIRST)) return (uint16_t)i;
  irv_ll_fail(p, at, "a vector length is a power of two from 32 to 65536");
  return 0;
}

uint16_t irv_ll_take_convention(irv_ll_parser *p) {
  if (meaning(p, IRV_LL_CONVENTIONS) >= 0)
    return (uint16_t)expect_meaning(p, IRV_LL_CONVENTIONS, "a calling convention");
  if (take_word(p, "cc")) return (uint16_t)irv_ll_read_unsigned(p, 10);
  return take_word(p, "riscv_vls_cc") ? read_vls_convention(p) : 0;
}

bool irv_ll_take_comma(irv_ll_parser *p) {
  if (!take(p, ',')) return false;
  p->comma_taken = looking_at(p, IRV_LL_MD_NAME);
  return !p->comma_taken;
}
