// Proves peephole rules, one typing at a time, the smallest first.
#pragma once

#include "ir/passes/rules/rule.h"
#include "oracle/verdict.h"

typedef struct irv_prover irv_prover;

enum { IRV_PROVE_SECONDS = 10 };

typedef struct irv_prove_options {
  double timeout;   // CPU seconds for one rule
  bool no_undef;    // assume that no input is undef
  bool infer_flags; // with the time that is left
  bool go_on;       // after a counterexample, to learn at which typings the rule does hold
} irv_prove_options;

// A flag that one of the target's instructions could also carry.
typedef struct irv_spare_flag {
  irv_rule_ref node;
  irv_flag flag;
} irv_spare_flag;

typedef struct irv_proof {
  irv_verdict verdict; // bounded: proved at some typings, with no answer at the others
  irv_rule_typings proved;
  irv_rule_typings unproved;           // wrong, not answered or not reached
  bool never_applies;                  // nothing satisfies the precondition
  bool vacuous;                        // that, or the source is always undefined
  IRV_VEC(irv_spare_flag) spare_flags; // all of them together, at every proved typing
  char *reason;                        // one line, unless the verdict is proved
  char *counterexample;                // wrong: lines, at the smallest typing found wrong
} irv_proof;

// Returns a prover. It belongs to the process that made it.
irv_prover *irv_prover_create(void);

// Frees a prover. NULL is allowed.
void irv_prover_destroy(irv_prover *prover);

// Judges a rule. Release the result with irv_proof_free().
irv_proof irv_prove(irv_prover *prover, const irv_rule *rule, const irv_prove_options *options);

void irv_proof_free(irv_proof *proof);

// Appends a rule's typings in few words, as "i1..i8, i16" or "(i1, i2), (i1, i3)".
void irv_typings_describe(const irv_rule *rule, const irv_rule_typings *typings, irv_buffer *out);

// Appends a proof for a person to read: a line with the name and verdict, then any details.
void irv_proof_describe(const irv_rule *rule, const irv_proof *proof, irv_buffer *out);
