// Reading the signatures of ir/dag/opcode.h.
#pragma once

#include "ir/dag/dag.h"

// The results or the operands of a signature.
typedef struct irv_dag_side {
  const char *letters;
  size_t size;    // of the text, a star included
  size_t fixed;   // how many types it has without the repeated letter
  bool repeats;   // it has a star
  size_t star_at; // if so, the index of the repeated letter
} irv_dag_side;

// Returns one side of a signature.
irv_dag_side irv_dag_side_of(const char *signature, bool operands);

// Says whether a side can have `count` types.
static inline bool irv_dag_side_takes(const irv_dag_side *side, size_t count) {
  return side->repeats ? count >= side->fixed : count == side->fixed;
}

// Returns the letter for type `index` of `count`.
char irv_dag_side_letter(const irv_dag_side *side, size_t index, size_t count);

// The type that each letter stands for so far. A zeroed one is empty.
typedef struct irv_dag_letters {
  const irv_type *types['z' - 'a' + 1];
} irv_dag_letters;

// Says whether `letter` can be `type`, and if so makes it that from now on.
bool irv_dag_letter_bind(irv_dag_letters *letters, char letter, const irv_type *type);

// Returns why a node of this shape would be ill-typed, or NULL. It reads no links.
const char *irv_dag_type_error(const irv_dag_node *node);
