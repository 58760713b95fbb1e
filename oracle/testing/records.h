// The inside of a counterexample: tables of records, whose fields are all numbers. Each record is
// one line of the stored text, so the order of the fields is part of that format, as are the values
// of the enums that they hold. A name or a type is the hash of its text, or 0 for none.
#pragma once

#include "oracle/counterexample.h"
#include "oracle/interp/input.h"

// A run of the table `words`.
typedef struct irv_word_range {
  uint64_t first, count;
} irv_word_range;

// One execution of an instruction.
typedef struct irv_site_record {
  uint64_t function; // 0 for the one that the run starts in
  uint64_t name;     // or for an unnamed one, its opcode and callee; 0 if there is no site
  uint64_t ordinal;  // among those of its function with that `name`
  uint64_t type;
  uint64_t visit;
} irv_site_record;

typedef struct irv_start_record {
  uint64_t caller; // the function to start in, if a private one is judged through it
  uint64_t steps;  // that the source took
  uint64_t rng, target_seed;
  uint64_t rounding, memory_short, extra_arguments;
} irv_start_record;

typedef struct irv_word_record {
  uint64_t bits, block, state, unknown;
} irv_word_record;

typedef struct irv_value_record {
  uint64_t function, name, type;
  uint64_t position; // of an argument, from 1; 0 for an instruction
  irv_word_range words;
} irv_value_record;

typedef struct irv_block_record {
  uint64_t kind, address, size;
  uint64_t global, ordinal; // the latter among unnamed globals
  uint64_t read_only, dead, has_fill, fill;
  irv_site_record sites[2];
} irv_block_record;

typedef struct irv_page_record {
  uint64_t block, offset;
} irv_page_record;

typedef struct irv_byte_record {
  uint64_t page, index, bits, piece, block, state, unknown;
} irv_byte_record;

typedef struct irv_outcome_record {
  uint64_t end, touches, reads, modifies, captures, frees;
  irv_word_range result;
  irv_site_record sites[2];
  uint64_t misses;
} irv_outcome_record;

typedef struct irv_write_record {
  uint64_t outcome, address, block, size, page;
} irv_write_record;

typedef struct irv_choice_record {
  uint64_t operand; // from 1; 0 for the result
  irv_word_range value;
  irv_site_record site;
} irv_choice_record;

// One of the target's listed choices, in the order that it made them.
typedef struct irv_pick_record {
  uint64_t pick;
} irv_pick_record;

// keyword and type, field
// clang-format off
#define IRV_RECORD_TABLE(X) \
  X(start, starts) X(word, words) X(value, values) X(block, blocks) X(page, pages) X(byte, bytes) \
  X(outcome, outcomes) X(write, writes) X(choice, choices) X(pick, picks)
// clang-format on

// It has exactly one start, and its values are sorted.
struct irv_counterexample {
#define X(keyword, field) IRV_VEC(irv_##keyword##_record) field;
  IRV_RECORD_TABLE(X)
#undef X
};

// Return what stands for a name, which may be NULL, and for a type.
uint64_t irv_hash_of_name(const irv_symbol *name);
uint64_t irv_hash_of_type(const irv_type *type);

// Sorts the values by name and function, as the next two need them.
void irv_sort_value_records(irv_counterexample *counterexample);

// Returns the index of the first value record with this name and function, and stores their end.
size_t irv_value_records_named(const irv_counterexample *counterexample, uint64_t name,
                               uint64_t function, size_t *end);

// Returns the record of the value with the name and type of `value`, or NULL.
const irv_value_record *irv_find_value_record(const irv_counterexample *counterexample,
                                              const irv_value *value);
