// Tokens of LLVM's text. A word is looked up once, as it is read, in all the tables at once.
#pragma once

#include "ir/text/spelling.h"

// The tables in which a word may stand.
typedef enum irv_ll_vocabulary {
  IRV_LL_OPCODES,
  IRV_LL_TYPES, // irv_type_kind
  IRV_LL_FLAGS, // the number of the bit
  IRV_LL_ATTRS,
  IRV_LL_OLD_MEMORY_ATTRS, // the row
  IRV_LL_INT_PREDICATES,
  IRV_LL_FLOAT_PREDICATES,
  IRV_LL_ORDERINGS,
  IRV_LL_RMWS,
  IRV_LL_LINKAGES,
  IRV_LL_CONVENTIONS,
  IRV_LL_NODE_KINDS,
  IRV_LL_FIELDS,
  IRV_LL_NUM_VOCABULARIES
} irv_ll_vocabulary;

typedef struct irv_ll_word {
  const char *text;
  uint8_t size;
  uint8_t meanings[IRV_LL_NUM_VOCABULARIES]; // one more than its number in each table; 0 for none
} irv_ll_word;

// Punctuation is its own character.
typedef enum irv_ll_token_kind {
  IRV_LL_END = 128,
  IRV_LL_BAD, // `text` says why
  IRV_LL_DOTS,
  IRV_LL_KEYWORD,
  IRV_LL_INT_TYPE, // i8 or b8: `number`
  IRV_LL_INTEGER,  // `number` is the magnitude, unless it `is_big`
  IRV_LL_FLOAT,
  IRV_LL_STRING,
  IRV_LL_LABEL, // name:
  IRV_LL_LOCAL,
  IRV_LL_GLOBAL,
  IRV_LL_COMDAT,
  IRV_LL_MD_NAME, // !name
  IRV_LL_GROUP,   // #1
  IRV_LL_SUMMARY, // ^1
} irv_ll_token_kind;

typedef struct irv_ll_token {
  int kind;         // an irv_ll_token_kind or a character
  bool is_numbered; // a label, local or global that is a `number`
  bool is_negative;
  bool is_big;  // an integer that must be read from `text`: hexadecimal, or past 64 bits
  bool escaped; // `text` needs irv_ll_unescape()
  const char *start;
  const char *text; // without sigil, quotes or colon
  size_t size;
  uint64_t number;
  const irv_ll_word *word; // of a keyword, label or !name; never NULL
} irv_ll_token;

enum { IRV_LL_WORD_SLOTS = 1024 };

typedef struct irv_ll_lexer {
  irv_ll_token token;
  const char *next; // where the token ends
  const char *end;
  irv_ll_word words[IRV_LL_WORD_SLOTS];
} irv_ll_lexer;

// Prepares a zeroed lexer for a text with a NUL after its last byte, and reads the first token.
void irv_ll_lexer_start(irv_ll_lexer *lexer, const char *text, size_t size);

// Reads the token at or after `next`.
void irv_ll_lex(irv_ll_lexer *lexer);

// Replaces the contents of `out` by a token's text with its escapes undone.
void irv_ll_unescape(const irv_ll_token *token, irv_buffer *out);

// Returns the value of a hexadecimal digit, or -1.
int irv_ll_hex_digit(char c);
