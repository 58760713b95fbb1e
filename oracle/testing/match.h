// Whether the values and memory of a target's run refine those of a source's.
#pragma once

#include "oracle/interp/memory.h"
#include "oracle/testing/substitute.h"

// From best to worst.
typedef enum irv_match {
  IRV_MATCH_EXACT,
  IRV_MATCH_LIKELY, // the values that the two runs took agree, but one run stands for others too
  IRV_MATCH_OPEN,   // they differ, but only where the source could have done otherwise
  IRV_MATCH_NONE,
} irv_match;

// The same object, as far as the outside can tell: the source's byte `n` is the target's `n +
// shift`.
typedef struct irv_pairing {
  irv_object *objects[2];
  uint64_t shift;
} irv_pairing;

// A run, and its memory at the moment compared.
typedef struct irv_side {
  irv_machine *machine;
  irv_snapshot memory;
} irv_side;

// Poison that the target has and the source does not.
typedef struct irv_excess {
  bool exists;
  bool over_undef; // the source has undef there
  uint32_t origin; // in the target's run, or 0 if it is an input's
} irv_excess;

// What the target has where it first differs.
typedef enum irv_mismatch {
  IRV_MISMATCH_NONE,
  IRV_MISMATCH_VALUE,
  IRV_MISMATCH_POINTER,
  IRV_MISMATCH_POISON,
  IRV_MISMATCH_UNDEF,
  IRV_MISMATCH_UNCERTAIN,
  IRV_MISMATCH_DEAD,
  IRV_MISMATCH_FREED,
  IRV_MISMATCH_CONVENTION,
  IRV_MISMATCH_SMALLER,
  IRV_MISMATCH_FAMILY,
  IRV_MISMATCH_LAYOUT,
} irv_mismatch;

typedef struct irv_matcher {
  irv_side sides[2];               // the source, then the target
  const irv_logged_access *claims; // of the source's call that reads the memory; or NULL
  irv_match match;                 // the worst so far
  irv_mismatch mismatch;
  bool on_undef;    // a value that differs is not the same at each use
  const char *what; // the same in words, as "another value"
  irv_excess excess;
  irv_pairing where; // if that is in memory, the objects
  uint64_t offset;
  IRV_VEC(irv_pairing) reached;
  size_t compared; // how many of those are done
  irv_substitutes substitutes;
} irv_matcher;

// How the outside gets a pointer.
typedef enum irv_reach {
  IRV_REACH_READS = 1 << 0, // it may look at the object
  IRV_REACH_KEEPS = 1 << 1, // it may tell the object from all that it knows already
} irv_reach;

// Starts a comparison at one moment of each run.
void irv_matcher_start(irv_matcher *matcher, irv_side source, irv_side target);

// Notes a certain difference.
void irv_match_fails(irv_matcher *matcher, irv_mismatch mismatch);

// Compares two values. `reach` is a set of irv_reach, for the pointers among them.
void irv_match_values(irv_matcher *matcher, const irv_type *type, const irv_word *source,
                      const irv_word *target, unsigned reach);

// Compares bytes. With `follow`, the objects that they point to are reached.
void irv_match_bytes(irv_matcher *matcher, irv_byte *source, irv_byte *target, size_t size,
                     bool follow);

// Adds to what the outside may look at.
void irv_match_reach(irv_matcher *matcher, irv_pairing pairing);

// Checks only that the target's object is alive if the source's is.
void irv_match_lives(irv_matcher *matcher, irv_pairing pairing);

// Reaches the input's blocks that either run has changed. With `at_end`, those that callees could
// not see are among them.
void irv_match_reach_shared(irv_matcher *matcher, bool at_end);

// Compares the contents of all that has been reached, and with `follow` of all that it points to.
void irv_match_memory(irv_matcher *matcher, bool follow);

// Stores the `size` bytes that an object of a side holds at `offset`.
void irv_side_bytes(const irv_side *side, const irv_object *object, uint64_t offset, size_t size,
                    irv_byte *out);
