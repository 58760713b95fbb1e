// Random terms for tests. Each comes with its value under a few models, worked out on constants
// alone, so that no simplification has a part in it.
#pragma once

#include "ir/support/rng.h"
#include "oracle/term/model.h"

enum { IRV_SAMPLE_MODELS = 12, IRV_SAMPLE_LIMIT = 64 };

typedef struct irv_sample {
  irv_term term;
  irv_term values[IRV_SAMPLE_MODELS];
} irv_sample;

typedef struct irv_samples {
  irv_terms *graph;
  irv_rng rng;
  uint32_t width; // of most terms
  irv_model *models[IRV_SAMPLE_MODELS];
  irv_sample items[IRV_SAMPLE_LIMIT];
  size_t count;
} irv_samples;

// Starts a graph with a few variables of `width` bits.
void irv_samples_init(irv_samples *samples, uint64_t seed, uint32_t width);
void irv_samples_free(irv_samples *samples);

// Builds a term over earlier ones, and returns it.
irv_sample irv_samples_grow(irv_samples *samples);

// Returns a constant that is often a boundary value.
irv_term irv_random_constant(irv_terms *graph, irv_rng *rng, uint32_t width);

// Fails the test, and shows the term.
void irv_fail_with_term(irv_term t, uint64_t seed);

// Returns `usual`, unless the environment variable IRVET_TEST_ROUNDS asks for a longer run.
uint64_t irv_test_rounds(uint64_t usual);
