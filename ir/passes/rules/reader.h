// The state of the rule parser, which scans the text directly: what `%u` or `u<` is depends on
// where it stands.
#pragma once

#include "ir/passes/rules/rule.h"

// A piece of the text.
typedef struct irv_span {
  const char *at;
  size_t size;
} irv_span;

// A register, symbolic constant or named type.
typedef struct irv_rule_binding {
  irv_span name;
  irv_rule_ref node;
  irv_rule_part part;
} irv_rule_binding;

typedef struct irv_rule_reader {
  irv_rule_set *set;
  const char *file;
  const char *text;
  const char *end;
  const char *at;
  irv_diagnostic *diagnostic;
  bool failed;

  // The rule being read. After a failure every node is number 0.
  irv_rule rule;
  irv_rule_part part;
  unsigned depth;
  IRV_VEC(irv_rule_binding) bindings;
  irv_rule_node nodes[IRV_RULE_MAX_NODES];
  const char *places[IRV_RULE_MAX_NODES];
  irv_rule_ref same_type[IRV_RULE_MAX_NODES]; // a union-find forest; a root holds the width
  bool is_pair[IRV_RULE_MAX_NODES];           // an overflow intrinsic's whole result
} irv_rule_reader;

// Records the first error, at `place`.
void irv_reader_fail(irv_rule_reader *r, const char *place, const char *format, ...)
    IRV_PRINTF(3, 4);

// Each skips blanks and a comment first. The first returns the next character, a newline at the end
// of the text too. The second returns the word there, perhaps empty, without taking it.
char irv_reader_peek(irv_rule_reader *r);
irv_span irv_reader_word(irv_rule_reader *r);

// Takes `text` if it comes next, and is not the start of a longer word.
bool irv_reader_accept(irv_rule_reader *r, const char *text);

// Takes `text`, or fails.
void irv_reader_expect(irv_rule_reader *r, const char *text);

// Takes a decimal or hexadecimal number.
uint64_t irv_reader_number(irv_rule_reader *r);

bool irv_span_is(irv_span span, const char *text);

// Returns a C string that lives as long as the set.
const char *irv_reader_keep(irv_rule_reader *r, irv_span span);

// Returns the newest binding of a name, or NULL.
const irv_rule_binding *irv_reader_find(const irv_rule_reader *r, irv_span name);

// Adds a node of the present part. A `width` other than 0 fixes its type.
irv_rule_ref irv_reader_add(irv_rule_reader *r, const char *place, irv_rule_node node);

// Constrain types: two nodes have the same one, and a node has this width.
void irv_reader_unify(irv_rule_reader *r, const char *place, irv_rule_ref a, irv_rule_ref b);
void irv_reader_fix(irv_rule_reader *r, const char *place, irv_rule_ref node, uint32_t width);

// Returns the root of a node's type.
irv_rule_ref irv_reader_type_of(const irv_rule_reader *r, irv_rule_ref node);

// Each reads what it says: a register or a constant expression; a truth; "%r = ...".
irv_rule_ref irv_read_rule_value(irv_rule_reader *r);
irv_rule_ref irv_read_rule_condition(irv_rule_reader *r);
irv_rule_binding irv_read_rule_statement(irv_rule_reader *r);

// Numbers the type variables of the finished rule, and works out what the matcher needs to know.
void irv_reader_resolve(irv_rule_reader *r, const char *place);
