#include "ir/text/lexer.h"

#include "ir/core/debug_info.h"
#include "ir/text/pasted.h"

static const irv_ll_word unknown_word;

// Words are too short for a call of memcmp() to pay.
static inline bool same_bytes(const char *a, const char *b, size_t size) {
  if (size < 4) return a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1];
  for (size_t i = 0; i + 4 < size; i += 4)
    if (memcmp(a + i, b + i, 4) != 0) return false;
  return memcmp(a + size - 4, b + size - 4, 4) == 0;
}

// Returns the slot that holds a word, or the empty one where it would go.
static inline irv_ll_word *word_slot(irv_ll_lexer *lexer, const char *text, size_t size) {
  const uint8_t *bytes = (const uint8_t *)text;
  const uint32_t key = (uint32_t)bytes[0] | (uint32_t)bytes[size / 2] << 8 |
                       (uint32_t)bytes[size - 1] << 16 | (uint32_t)(size + bytes[size / 4]) << 24;
  for (uint32_t slot = key * 0x9e3779b1U >> 22;; slot = (slot + 1) % IRV_LL_WORD_SLOTS) {
    irv_ll_word *word = &lexer->words[slot];
    if (!word->size || (word->size == size && same_bytes(word->text, text, size))) return word;
  }
}

static void teach(irv_ll_lexer *lexer, irv_ll_vocabulary vocabulary, const char *text,
                  size_t number) {
  const size_t size = strlen(text);
  if (!size) return;
  irv_ll_word *word = word_slot(lexer, text, size);
  word->text = text;
  word->size = (uint8_t)size;
  word->meanings[vocabulary] = (uint8_t)(number + 1);
}

static void teach_all(irv_ll_lexer *lexer) {
  for (size_t i = 0; i < IRV_NUM_OPCODES; i++) teach(lexer, IRV_LL_OPCODES, irv_opcodes[i].name, i);
  for (irv_type_kind i = 0; i < IRV_TYPE_INT; i++)
    teach(lexer, IRV_LL_TYPES, irv_type_kind_spelling(i), i);
  teach(lexer, IRV_LL_TYPES, "ptr", IRV_TYPE_POINTER);
  for (size_t i = 0; i < IRV_NUM_FLAGS; i++)
    teach(lexer, IRV_LL_FLAGS, irv_flag_name((irv_flag)(1 << i)), i);
  teach(lexer, IRV_LL_FLAGS, "fast", IRV_NUM_FLAGS);
  for (size_t i = 0; i < IRV_NUM_ATTR_KINDS; i++)
    teach(lexer, IRV_LL_ATTRS, irv_attr_kinds[i].name, i);
  teach(lexer, IRV_LL_ATTRS, "nocapture", IRV_ATTR_CAPTURES);
  for (size_t i = 0; irv_ll_old_memory_attrs[i].name; i++)
    teach(lexer, IRV_LL_OLD_MEMORY_ATTRS, irv_ll_old_memory_attrs[i].name, i);
  for (size_t i = 0; i <= IRV_ICMP_SLE; i++)
    teach(lexer, i < IRV_ICMP_EQ ? IRV_LL_FLOAT_PREDICATES : IRV_LL_INT_PREDICATES,
          irv_predicate_name((irv_predicate)i), i);
  for (size_t i = 0; i <= IRV_ORDER_SEQ_CST; i++)
    teach(lexer, IRV_LL_ORDERINGS, irv_ordering_name((irv_ordering)i), i);
  for (size_t i = 0; i < IRV_NUM_RMWS; i++) teach(lexer, IRV_LL_RMWS, irv_rmws[i].name, i);
  for (size_t i = 0; i <= IRV_LINKAGE_EXTERN_WEAK; i++)
    teach(lexer, IRV_LL_LINKAGES, irv_linkage_name((irv_linkage)i), i);
  for (const irv_ll_spelling *row = irv_ll_conventions; row->name; row++)
    teach(lexer, IRV_LL_CONVENTIONS, row->name, row->number);
  for (size_t i = 0; i < IRV_NUM_NODE_KINDS; i++)
    teach(lexer, IRV_LL_NODE_KINDS, irv_node_kind_name((irv_node_kind)i), i);
  for (size_t i = 0; i <= IRV_DI_VTABLE_HOLDER; i++)
    teach(lexer, IRV_LL_FIELDS, irv_di_field_name((irv_di_field)i), i);
}

void irv_ll_lexer_start(irv_ll_lexer *lexer, const char *text, size_t size) {
  teach_all(lexer);
  lexer->next = text;
  lexer->end = text + size;
  irv_ll_lex(lexer);
}

int irv_ll_hex_digit(char c) {
  if (irv_ll_char_is(c, IRV_LL_DIGIT)) return c - '0';
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

void irv_ll_unescape(const irv_ll_token *token, irv_buffer *out) {
  out->size = 0;
  irv_buffer_reserve(out, token->size);
  for (const char *at = token->text, *end = at + token->size; at < end; at++) {
    char c = *at;
    if (c == '\r' && at[1] == '\n') continue;
    if (c == '\\' && end - at > 1 && at[1] == '\\') {
      at++;
    } else if (c == '\\' && end - at > 2 && irv_ll_hex_digit(at[1]) >= 0 &&
               irv_ll_hex_digit(at[2]) >= 0) {
      c = (char)(irv_ll_hex_digit(at[1]) * 16 + irv_ll_hex_digit(at[2]));
      at += 2;
    }
    out->data[out->size++] = c;
  }
}

static inline const char *skip(const char *at, unsigned classes) {
  while (irv_ll_char_is(*at, classes)) at++;
  return at;
}

// A bare name may hold letters past ASCII, but no space or punctuation.
static inline const char *skip_name(const char *at) {
  for (at = skip(at, IRV_LL_NAME);
       irv_ll_char_is(*at, IRV_LL_NON_ASCII) && !irv_is_typographic(at);)
    at = skip(at + 1, IRV_LL_NAME);
  return at;
}

static inline void finish(irv_ll_lexer *lexer, int kind, const char *text, const char *end) {
  lexer->token.kind = kind;
  lexer->token.text = text;
  lexer->token.size = (size_t)(end - text);
  lexer->next = end;
}

static void refuse(irv_ll_lexer *lexer, const char *why) {
  lexer->token.kind = IRV_LL_BAD;
  lexer->token.text = why;
  lexer->token.size = 0;
  lexer->next = lexer->end;
}

// Reads decimal digits into the token's number, and returns their end.
static inline const char *digits(irv_ll_token *token, const char *at) {
  uint64_t number = 0;
  for (; irv_ll_char_is(*at, IRV_LL_DIGIT); at++)
    token->is_big |= __builtin_mul_overflow(number, 10, &number) ||
                     __builtin_add_overflow(number, (uint64_t)(*at - '0'), &number);
  token->number = number;
  return at;
}

static void lex_numbered(irv_ll_lexer *lexer, int kind, const char *at) {
  irv_ll_token *token = &lexer->token;
  finish(lexer, kind, at, digits(token, at));
  token->is_numbered = true;
  if (token->is_big || token->number >= UINT32_MAX) refuse(lexer, "this number is too large");
}

static void lex_quoted(irv_ll_lexer *lexer, int kind, const char *quote) {
  const char *text = quote + 1;
  const char *end = memchr(text, '"', (size_t)(lexer->end - text));
  if (!end) {
    refuse(lexer, "this string has no closing quote");
    return;
  }
  finish(lexer, kind, text, end);
  lexer->token.escaped =
      memchr(text, '\\', lexer->token.size) || memchr(text, '\r', lexer->token.size);
  lexer->next++;
}

static void lex_name(irv_ll_lexer *lexer, int kind, const char *at) {
  if (irv_ll_char_is(*at, IRV_LL_DIGIT))
    lex_numbered(lexer, kind, at);
  else if (*at == '"')
    lex_quoted(lexer, kind, at);
  else if (skip_name(at) != at)
    finish(lexer, kind, at, skip_name(at));
  else
    refuse(lexer, "expected a name after this sign");
}

// Reads a label that starts at `start`, if the name that runs through `at` ends in a colon.
static inline bool lex_label(irv_ll_lexer *lexer, const char *start, const char *at) {
  const char *end = skip_name(at);
  if (*end != ':') return false;
  if (skip(start, IRV_LL_DIGIT) == end) {
    lex_numbered(lexer, IRV_LL_LABEL, start);
    if (lexer->token.kind == IRV_LL_BAD) return true;
  } else {
    finish(lexer, IRV_LL_LABEL, start, end);
    lexer->token.word = word_slot(lexer, start, lexer->token.size);
  }
  lexer->next++;
  return true;
}

static const char *skip_hex(const char *at) {
  while (irv_ll_hex_digit(*at) >= 0) at++;
  return at;
}

static inline void lex_word(irv_ll_lexer *lexer, const char *start) {
  irv_ll_token *token = &lexer->token;
  const char *end = skip(start, IRV_LL_WORD);
  if (*end != ' ' && lex_label(lexer, start, end)) return;
  if ((*start == 'i' || *start == 'b') && irv_ll_char_is(start[1], IRV_LL_DIGIT)) {
    finish(lexer, IRV_LL_INT_TYPE, start, digits(token, start + 1));
    if (token->is_big || !token->number || token->number > IRV_MAX_INT_BITS)
      refuse(lexer, "an integer or byte type has from 1 to 8388608 bits");
  } else if (end == start) {
    refuse(lexer, "unexpected character");
  } else if (*start == 'f' && start[1] == '0' && start[2] == 'x' &&
             irv_ll_hex_digit(start[3]) >= 0) {
    finish(lexer, IRV_LL_FLOAT, start, skip_hex(start + 3));
  } else if (start[1] == '0' && start[2] == 'x' && (*start == 'u' || *start == 's') &&
             irv_ll_hex_digit(start[3]) >= 0) {
    finish(lexer, IRV_LL_INTEGER, start, skip_hex(start + 3));
    token->is_big = true;
  } else {
    const bool numbered_convention =
        start[0] == 'c' && start[1] == 'c' && irv_ll_char_is(start[2], IRV_LL_DIGIT); // cc10
    finish(lexer, IRV_LL_KEYWORD, start, numbered_convention ? start + 2 : end);
    token->word = word_slot(lexer, start, token->size);
  }
}

static const char *skip_exponent(const char *at, char letter) {
  if ((*at | ' ') != letter) return at;
  const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
  return irv_ll_char_is(*digits, IRV_LL_DIGIT) ? skip(digits, IRV_LL_DIGIT) : at;
}

// Returns the end of "inf", "qnan", "nan(0x1)" or "snan(0x1)" at `at`, or NULL.
static const char *skip_special_float(const char *at) {
  if (!strncmp(at, "inf", 3) || !strncmp(at, "qnan", 4)) return at + 3 + (*at == 'q');
  at += *at == 's';
  if (strncmp(at, "nan(0x", 6) != 0 || irv_ll_hex_digit(at[6]) < 0) return NULL;
  at = skip_hex(at + 6);
  return *at == ')' ? at + 1 : NULL;
}

// Returns the end of a number such as "0x1.8p3" at `at`, or NULL.
static const char *skip_hex_float(const char *at) {
  if (at[0] != '0' || at[1] != 'x' || irv_ll_hex_digit(at[2]) < 0 ||
      *(at = skip_hex(at + 2)) != '.')
    return NULL;
  at = skip_hex(at + 1);
  return skip_exponent(at, 'p') == at ? NULL : skip_exponent(at, 'p');
}

static void lex_number(irv_ll_lexer *lexer, const char *start) {
  irv_ll_token *token = &lexer->token;
  const char *first = start + (*start == '-' || *start == '+');
  const char *end = digits(token, first);
  if (*start != '+' && lex_label(lexer, start, end)) return;
  const char *literal = end == first ? skip_special_float(first) : skip_hex_float(first);
  if (literal) {
    finish(lexer, IRV_LL_FLOAT, start, literal);
  } else if (end == first || (*start == '+' && *end != '.')) {
    refuse(lexer, "expected a number after this sign");
  } else if (start[0] == '0' && start[1] == 'x') {
    const char *hex = start + 2 + (start[2] && strchr("HRKLM", start[2]));
    finish(lexer, IRV_LL_FLOAT, start, skip_hex(hex));
    if (lexer->next == hex) refuse(lexer, "expected hexadecimal digits");
  } else if (*end == '.') {
    finish(lexer, IRV_LL_FLOAT, start, skip_exponent(skip(end + 1, IRV_LL_DIGIT), 'e'));
  } else {
    finish(lexer, IRV_LL_INTEGER, start, end);
    token->is_negative = *start == '-';
  }
}

static void lex_bang(irv_ll_lexer *lexer, const char *start) {
  const char *end = start + 1;
  if (!irv_ll_char_is(*end, IRV_LL_DIGIT))
    for (end = skip_name(end); *end == '\\'; end = skip_name(end + 1)) lexer->token.escaped = true;
  if (end == start + 1) {
    finish(lexer, '!', start, end);
    return;
  }
  finish(lexer, IRV_LL_MD_NAME, start + 1, end);
  lexer->token.word = word_slot(lexer, start + 1, lexer->token.size);
}

// Returns the first byte from `at` on that is no space or comment.
static inline const char *skip_blank(const irv_ll_lexer *lexer, const char *at) {
  for (;;) {
    while (*at == ' ' || *at == '\n') at++;
    if (*at > ';') return at;
    if (*at == ';') {
      at += strcspn(at, "\n\r");
      while (!*at && at < lexer->end) at += 1 + strcspn(at + 1, "\n\r");
    } else if (*at == '\t' || *at == '\r' || (!*at && at < lexer->end)) {
      at++;
    } else if (*at == '/' && at[1] == '*') {
      const char *close = memmem(at + 2, (size_t)(lexer->end - at - 2), "*/", 2);
      if (!close) return at;
      at = close + 2;
    } else {
      return at;
    }
  }
}

void irv_ll_lex(irv_ll_lexer *lexer) {
  const char *at = skip_blank(lexer, lexer->next);
  irv_ll_token *token = &lexer->token;
  *token = (irv_ll_token){.start = at, .word = &unknown_word};
  // clang-format off
  switch (*at) {
  case '\0': finish(lexer, IRV_LL_END, at, at); break;
  case '=': case ',': case '(': case ')': case '[': case ']': case '{': case '}': case '<':
  case '>': case '*': case '|': case ':': finish(lexer, *at, at, at + 1); break;
  case '0': case '1': case '2': case '3': case '4': case '5': case '6': case '7': case '8':
  case '9': case '-': case '+': lex_number(lexer, at); break;
  // clang-format on
  case '%': lex_name(lexer, IRV_LL_LOCAL, at + 1); break;
  case '@': lex_name(lexer, IRV_LL_GLOBAL, at + 1); break;
  case '!': lex_bang(lexer, at); break;
  case '/': refuse(lexer, at[1] == '*' ? "this comment has no end" : "unexpected character"); break;
  case '$':
    if (!lex_label(lexer, at, at)) lex_name(lexer, IRV_LL_COMDAT, at + 1);
    break;
  case '#':
  case '^':
    if (irv_ll_char_is(at[1], IRV_LL_DIGIT))
      lex_numbered(lexer, *at == '#' ? IRV_LL_GROUP : IRV_LL_SUMMARY, at + 1);
    else
      finish(lexer, *at, at, at + 1);
    break;
  case '"':
    lex_quoted(lexer, IRV_LL_STRING, at);
    if (*lexer->next == ':') {
      token->kind = IRV_LL_LABEL;
      lexer->next++;
    }
    break;
  case '.':
    if (lex_label(lexer, at, at)) break;
    if (at[1] == '.' && at[2] == '.')
      finish(lexer, IRV_LL_DOTS, at, at + 3);
    else
      refuse(lexer, "unexpected character");
    break;
  default: lex_word(lexer, at);
  }
}
