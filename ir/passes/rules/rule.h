// Peephole rules in Alive's language, as data. The prover and the matcher read the same nodes.
// docs/rules.md describes the language.
#pragma once

#include "ir/core/intrinsic.h"
#include "ir/core/opcode.h"
#include "ir/support/pool.h"
#include "ir/support/vec.h"
#include "ir/text/diagnostic.h"

enum {
  IRV_RULE_MAX_NODES = 250,
  IRV_RULE_MAX_OPERANDS = 3,
  IRV_RULE_MAX_TYPES = 4,   // that vary
  IRV_RULE_MAX_WIDTH = 64,  // of those
  IRV_RULE_WIDE_BITS = 128, // the widest named type, and that of numbers that nothing gives a type
};

typedef enum IRV_PACKED irv_rule_node_kind {
  IRV_RULE_INPUT,   // %x
  IRV_RULE_SYMBOL,  // C1
  IRV_RULE_LITERAL, // 7, true
  IRV_RULE_UNDEF,
  IRV_RULE_POISON,
  // An instruction. A zext with `any_width` is ZExtOrTrunc, and a call of an overflow intrinsic
  // yields its overflow bit alone.
  IRV_RULE_INST,
  IRV_RULE_EXPR,     // the same operations on constants, where they are total and give no poison
  IRV_RULE_FUNCTION, // one of the table below
} irv_rule_node_kind;

// The functions that are no instruction: name, spelling, signature. In a signature the result comes
// first: `b` is a truth, `n` a number of any type, and `t` the function's own type. Given a
// register, one that is not `width` is an analysis, which may know less than is true.
// clang-format off
#define IRV_RULE_FUNCTION_TABLE(X) \
  X(WIDTH, "width", "nt") X(LOG2, "log2", "nt") X(LEADING_ZEROS, "countLeadingZeros", "nt") \
  X(TRAILING_ZEROS, "countTrailingZeros", "nt") X(POPULATION, "countPopulation", "nt") \
  X(SIGN_BITS, "ComputeNumSignBits", "nt") X(KNOWN_ZEROS, "computeKnownZeroBits", "tt") \
  X(KNOWN_ONES, "computeKnownOneBits", "tt") X(HAS_ONE_USE, "hasOneUse", "bt") \
  X(IS_CONSTANT, "isConstant", "bt") X(IS_POWER_OF_TWO, "isPowerOf2", "bt") \
  X(IS_POWER_OF_TWO_OR_ZERO, "isPowerOf2OrZero", "bt") X(IS_SIGN_BIT, "isSignBit", "bt") \
  X(IS_SHIFTED_MASK, "isShiftedMask", "bt") X(MASKED_IS_ZERO, "MaskedValueIsZero", "btt") \
  X(SADD_FITS, "WillNotOverflowSignedAdd", "btt") X(UADD_FITS, "WillNotOverflowUnsignedAdd", "btt") \
  X(SSUB_FITS, "WillNotOverflowSignedSub", "btt") X(USUB_FITS, "WillNotOverflowUnsignedSub", "btt") \
  X(SMUL_FITS, "WillNotOverflowSignedMul", "btt") X(UMUL_FITS, "WillNotOverflowUnsignedMul", "btt") \
  X(SSHL_FITS, "WillNotOverflowSignedShl", "btt") X(USHL_FITS, "WillNotOverflowUnsignedShl", "btt")
// clang-format on

typedef enum IRV_PACKED irv_rule_function {
#define X(name, ...) IRV_RULE_FN_##name,
  IRV_RULE_FUNCTION_TABLE(X)
#undef X
} irv_rule_function;

typedef enum IRV_PACKED irv_rule_part {
  IRV_RULE_SOURCE,
  IRV_RULE_PRE,
  IRV_RULE_TARGET
} irv_rule_part;

// The number of a node in its rule. Operands come before their users.
typedef uint8_t irv_rule_ref;

typedef struct irv_rule_node {
  irv_rule_node_kind kind;
  irv_rule_part part;
  irv_opcode code;
  irv_predicate predicate;
  irv_rule_function function;
  bool any_width;
  bool is_negative; // a literal
  // A source instruction that the target uses, so that its flags must be just these; and one that a
  // freeze's choice reaches, so that nothing else may see it.
  bool is_kept;
  bool is_private;
  uint8_t count;
  irv_rule_ref args[IRV_RULE_MAX_OPERANDS];
  uint8_t width; // or 0 if that is the width of `variable`
  uint8_t variable;
  irv_intrinsic intrinsic;
  irv_flags flags;
  uint64_t magnitude; // of a literal
  const char *name;   // with its %, or NULL
} irv_rule_node;

// A width for each type variable; 0 for those that the rule does not have.
typedef struct irv_rule_typing {
  uint8_t widths[IRV_RULE_MAX_TYPES];
} irv_rule_typing;

typedef IRV_VEC(irv_rule_typing) irv_rule_typings;

typedef struct irv_rule {
  const char *name; // FILE:LINE if it has none
  const char *file;
  uint32_t line;
  const char *unsupported; // a construct beyond integers; the rule then has no nodes
  const char *unrunnable;  // why it can be proved but not matched, or NULL
  irv_rule_node *nodes;
  irv_rule_ref count;
  irv_rule_ref source; // the two roots
  irv_rule_ref target;
  irv_rule_ref precondition; // the literal true if there is none
  uint32_t variables;
  uint64_t widths;           // stated for the variables: bit n - 1 for each width n
  irv_rule_typings withheld; // those of its typings at which it must not run
} irv_rule;

// A zeroed one is empty.
typedef struct irv_rule_set {
  IRV_VEC(irv_rule *) rules;
  IRV_VEC(const irv_rule *) by_root[IRV_NUM_OPCODES]; // those that can be run
  irv_pool pool;
} irv_rule_set;

// Appends the rules in `text`. Returns false, after filling in `diagnostic`, at the first that is
// malformed. The rules are not proved.
bool irv_rules_parse(irv_rule_set *set, const char *file, const char *text, size_t size,
                     irv_diagnostic *diagnostic);

// Likewise for a file; "-" is standard input. A file without rules is an error.
bool irv_rules_parse_file(irv_rule_set *set, const char *path, irv_diagnostic *diagnostic);

// Appends the shipped rules.
void irv_rules_add_shipped(irv_rule_set *set);

// Releases the rules and leaves the set empty.
void irv_rules_free(irv_rule_set *set);

// Returns the width of a node.
static inline uint32_t irv_rule_width(const irv_rule *rule, irv_rule_typing typing, size_t node) {
  const irv_rule_node *n = &rule->nodes[node];
  return n->width ? n->width : typing.widths[n->variable];
}

// Returns the widths that a variable takes, as a mask like `widths`. With several variables that is
// a sample of the stated ones.
uint64_t irv_rule_widths(const irv_rule *rule);

// Says whether a typing is one of the rule's: its widths are among those, and it is well typed.
bool irv_rule_has_typing(const irv_rule *rule, irv_rule_typing typing);

// Says whether the rule has a typing at all.
bool irv_rule_is_typable(const irv_rule *rule);

// Appends all of the rule's typings, the smallest first.
void irv_rule_list_typings(const irv_rule *rule, irv_rule_typings *typings);

// Returns the flags that an instruction may carry.
irv_flags irv_rule_possible_flags(const irv_rule_node *node);

// Says whether the target weighs less than the source, and uses no input more often. Any set of
// such rules terminates.
bool irv_rule_shrinks(const irv_rule *rule);

// Says whether a node's value is known when a rule is matched.
static inline bool irv_rule_is_constant(const irv_rule_node *node) {
  return node->kind == IRV_RULE_SYMBOL || node->kind == IRV_RULE_LITERAL ||
         node->kind == IRV_RULE_EXPR || node->kind == IRV_RULE_FUNCTION;
}

// Returns the instruction that gives an overflow intrinsic's first field, or IRV_OP_CALL.
irv_opcode irv_rule_wrapped_opcode(irv_intrinsic intrinsic);
