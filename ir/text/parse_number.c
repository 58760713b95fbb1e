// Integer and floating-point literals.
#include "ir/text/float_bits.h"
#include "ir/text/float_literal.h"
#include "ir/text/parser.h"

static const char *token_text(irv_ll_parser *p) {
  irv_ll_unescape(&p->lexer.token, &p->scratch);
  return irv_buffer_text(&p->scratch);
}

void irv_ll_read_big(irv_ll_parser *p, mpz_t result) {
  if (!looking_at(p, IRV_LL_INTEGER)) {
    irv_ll_expected(p, "an integer");
    return;
  }
  const char *text = token_text(p);
  const bool is_hex = *text == 'u' || *text == 's';
  mpz_set_str(result, is_hex ? text + 3 : text, is_hex ? 16 : 10);
  if (*text == 's' && mpz_sgn(result)) {
    // Its highest set bit is the sign.
    mpz_t modulus;
    mpz_init(modulus);
    mpz_setbit(modulus, mpz_sizeinbase(result, 2));
    mpz_sub(result, result, modulus);
    mpz_clear(modulus);
  }
  advance(p);
}

static irv_value *read_integer(irv_ll_parser *p, const irv_type *type) {
  const irv_ll_token *token = &p->lexer.token;
  if (!token->is_big && (type->bits <= 64 || token->number <= INT64_MAX)) {
    const uint64_t bits = token->is_negative ? -token->number : token->number;
    advance(p);
    return irv_const_int(type, (int64_t)bits);
  }
  mpz_t number;
  mpz_init(number);
  irv_ll_read_big(p, number);
  irv_value *value = irv_const_from_mpz(type, number);
  mpz_clear(number);
  return value;
}

// Reads at most `count` hexadecimal digits.
static uint64_t hex_digits(const char **at, size_t count) {
  uint64_t number = 0;
  for (; count && **at; count--) number = number << 4 | (uint64_t)irv_ll_hex_digit(*(*at)++);
  return number;
}

// Stores the bits of a literal with its format's letter, as 0xH3C00, and returns that format.
static irv_type_kind lettered_bits(const char **at, uint64_t words[2]) {
  const char letter = *(*at)++;
  if (letter == 'H' || letter == 'R') {
    words[0] = hex_digits(at, 16);
    return letter == 'H' ? IRV_TYPE_HALF : IRV_TYPE_BFLOAT;
  }
  if (letter == 'K') {
    words[1] = hex_digits(at, 4);
    words[0] = hex_digits(at, 16);
    return IRV_TYPE_X86_FP80;
  }
  if (strlen(*at) >= 16) words[0] = hex_digits(at, 16);
  words[1] = hex_digits(at, 16);
  return letter == 'L' ? IRV_TYPE_FP128 : IRV_TYPE_PPC_FP128;
}

// Reads a literal as releases before 23 do, which take it only if the type holds it exactly.
static bool exact_bits(const char *text, irv_type_kind kind, uint64_t words[2]) {
  if (text[1] == 'x') {
    text += 2;
    if (irv_ll_hex_digit(*text) < 0) return lettered_bits(&text, words) == kind && !*text;
    text += strspn(text, "0");
    words[0] = hex_digits(&text, 16);
    if (*text) return false;
  } else {
    const double number = strtod(text, NULL);
    memcpy(words, &number, sizeof number);
  }
  return kind <= IRV_TYPE_DOUBLE && irv_ll_narrow_float(kind, words[0], words);
}

static void read_float(irv_ll_parser *p, const irv_type *type, uint64_t words[2]) {
  const char *text = token_text(p);
  const bool is_old_hex = text[0] == '0' && text[1] == 'x' && !strchr(text, '.');
  const bool is_decimal = !text[strspn(text, "+-.0123456789eE")];
  if (irv_type_is_float(type) && (is_old_hex || is_decimal) && exact_bits(text, type->kind, words))
    return;
  const char *fault = "is not exactly a constant of";
  const unsigned llvm = p->options.llvm;
  if (irv_type_is_float(type) && !is_old_hex &&
      !(is_decimal && llvm && llvm < IRV_SINCE_FLOAT_LITERALS)) {
    irv_ll_need_release(p, here(p), IRV_SINCE_FLOAT_LITERALS, "this form of number");
    fault = irv_ll_float_literal(text, type, words);
  }
  if (fault) irv_ll_fail(p, here(p), "this number %s type %s", fault, irv_ll_spell_type(p, type));
}

irv_value *irv_ll_read_number(irv_ll_parser *p, const irv_type *type) {
  uint64_t words[2] = {0};
  if (looking_at(p, IRV_LL_INTEGER)) {
    if (irv_type_is_int(type) || irv_type_is_byte(type)) return read_integer(p, type);
    irv_ll_fail(p, here(p), "an integer is no constant of type %s", irv_ll_spell_type(p, type));
  } else if (!looking_at(p, IRV_LL_FLOAT)) {
    irv_ll_expected(p, "a number");
  } else {
    read_float(p, type, words);
  }
  advance(p);
  return p->failed ? irv_ll_no_value(p) : irv_const_from_words(type, words, 2);
}
