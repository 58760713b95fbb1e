// A weaker formula in place of a hard one. Each product, quotient, floating-point operation and
// function application becomes a fresh variable, bound only by some lemmas. If the result has no
// model, neither has the original; if a model is spurious, it shows which lemmas to add.
#pragma once

#include "oracle/term/model.h"
#include "oracle/term/walk.h"

enum { IRV_SITE_MAX_OPERANDS = 4 }; // but for an uninterpreted function

// An application of a hard operation to operands that are free of them.
typedef struct irv_hard_site {
  irv_term_op op; // UDIV and SDIV yield the quotient above the remainder
  uint32_t param;
  irv_term_list args;
  irv_term result; // a variable
  bool exact;      // a lemma defines it
} irv_hard_site;

typedef struct irv_abstraction {
  irv_terms *graph;
  irv_term formula; // the abstract one, with every lemma so far
  IRV_VEC(irv_hard_site *) sites;
  irv_map images;        // from terms to their abstract forms
  irv_map by_key;        // from a term that identifies a site, to the site
  irv_term_list pending; // lemmas that may hold hard operations themselves
  uint32_t key_function;
  size_t related; // sites before this one have had their lemmas
  unsigned rounds;
  bool keeps_integers;
} irv_abstraction;

// Says whether an operation is abstracted.
bool irv_is_hard(irv_term t);

// Makes the abstraction of `formula`. With `keeps_integers`, products and quotients stay as they
// are.
void irv_abstraction_init(irv_abstraction *abstraction, irv_term formula, bool keeps_integers);
void irv_abstraction_free(irv_abstraction *abstraction);

// Adds the tables of the uninterpreted functions to a model of the abstract formula.
void irv_abstraction_complete(const irv_abstraction *abstraction, irv_model *model);

// Adds the lemmas of algebra, unless it has. Returns whether there were any.
bool irv_abstraction_add_algebra(irv_abstraction *abstraction);

// Adds lemmas that rule out a spurious model; only with `circuits`, those that define an
// operation bit by bit. Returns false if it has none to add.
bool irv_abstraction_refine(irv_abstraction *abstraction, irv_model *model, bool circuits);

// Returns the variable that stands for an operation. For the use of lemmas.c.
irv_term irv_abstraction_site(irv_abstraction *abstraction, irv_term_op op, uint32_t width,
                              uint32_t param, const irv_term *args, size_t count);

// Returns a hard operation in terms of sites, given the abstract forms of its operands.
irv_term irv_lower_hard(irv_abstraction *abstraction, irv_term t, const irv_term *args);

// Returns what a site really is, applied to `args`.
irv_term irv_site_meaning(const irv_hard_site *site, const irv_term *args);

// Returns a site's value in operations that Z3 is given, or NULL if that would be far too large.
irv_term irv_site_circuit(const irv_hard_site *site);

// A sum or fused product has its signs as a last operand. Stores its usual operands instead.
void irv_site_signed_operands(const irv_hard_site *site, const irv_term *args, irv_term *usual);

// Says whether the leading bits of two factors are so high that their product overflows, or would
// if it were `slack` bits longer.
irv_term irv_leading_bits_meet(irv_term a, irv_term b, bool is_signed, uint32_t slack);

// Appends an implication.
void irv_lemma(irv_term_list *lemmas, irv_term premise, irv_term conclusion);

// Appends cheap facts about one site, and about two different ones. They may use hard operations.
void irv_site_lemmas(const irv_hard_site *site, irv_term_list *lemmas);
void irv_float_lemmas(const irv_hard_site *site, irv_term_list *lemmas);
void irv_conversion_pair_lemmas(const irv_hard_site *a, const irv_hard_site *b,
                                irv_term_list *lemmas);
void irv_site_pair_lemmas(const irv_hard_site *a, const irv_hard_site *b, irv_term_list *lemmas);

// Says whether two sites are of one operation, and returns the lemma that equal operands give
// equal results.
bool irv_sites_are_alike(const irv_hard_site *a, const irv_hard_site *b);
irv_term irv_site_congruence(const irv_hard_site *a, const irv_hard_site *b);
