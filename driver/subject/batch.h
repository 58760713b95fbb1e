// A batch is a module divided into cases, any run of which can be sent to the subject on its own.
#pragma once

#include "driver/subject/outcome.h"
#include "ir/support/map.h"

// Make one with irv_batch_init() and irv_batch_add(), or with one of the shorthands.
typedef struct irv_batch {
  irv_module *module;
  size_t count;                      // of cases
  IRV_VEC(irv_function *) functions; // the defined ones, case by case
  IRV_VEC(size_t) starts;            // of each case in `functions`
  irv_map cases;                     // from a global to its case
} irv_batch;

// Gives a module's unnamed globals names, by which the subject's output can be matched.
void irv_name_globals(irv_module *module);

// Makes `batch` a division of `module` with no cases yet, and names its globals.
void irv_batch_init(irv_batch *batch, irv_module *module);

// Adds a case that is one defined function.
void irv_batch_add(irv_batch *batch, irv_function *function);

// Divides any module: each defined function is a case.
void irv_batch_of_functions(irv_batch *batch, irv_module *module);

// Makes all of a module one case, which is never split.
void irv_batch_of_whole(irv_batch *batch, irv_module *module);

// Divides a generated module of `count` cases, from number `first` on. Their own named metadata is
// dropped.
void irv_batch_of_generated(irv_batch *batch, irv_module *module, uint64_t first, size_t count);

// Divides `module` as `count` cases of `model`, from `first` on, divide their namesakes.
void irv_batch_like(irv_batch *batch, irv_module *module, const irv_batch *model, size_t first,
                    size_t count);

// Releases the division, not the module.
void irv_batch_free(irv_batch *batch);

// Returns the index in `functions` of case `index`'s first; for `count`, the end.
static inline size_t irv_batch_start(const irv_batch *batch, size_t index) {
  return index < batch->count ? batch->starts.items[index] : batch->functions.count;
}

// A run of cases, and a module that holds them and all that they reach.
typedef struct irv_piece {
  size_t first;
  size_t count;
  irv_module *source;
} irv_piece;

// Returns a run of cases with a new module.
irv_piece irv_batch_piece(const irv_batch *batch, size_t first, size_t count);

// Returns function `index` of a batch as the piece's module has it.
const irv_function *irv_piece_function(const irv_piece *piece, const irv_batch *batch,
                                       size_t index);

// Returns a new module with what `module`, such as the subject's output, has of case `index`, and
// of any other case that `also` names. `also` may be NULL.
irv_module *irv_batch_case_in(const irv_batch *batch, size_t index, const irv_module *module,
                              const irv_module *also);

// How irv_batch_run() proceeds.
typedef struct irv_batch_runner {
  const irv_subject *subject;
  bool twice;       // run each piece twice: a second run that does otherwise is a failure
  bool independent; // the cases have nothing to do with each other
  void *data;
  // Takes the outcome of a piece, which ran or cannot be split further, and with it the target.
  // Returns whether to go on.
  bool (*take)(void *data, const irv_piece *piece, const irv_outcome *outcome);
} irv_batch_runner;

// Runs the subject on a piece. Where it does not simply run, the piece is split until the cases at
// fault are found, so that the rest is still judged. Outcomes come in the order of the cases; but
// a failure or refusal that no part shows alone follows those of the parts. Returns false if `take`
// did; if independent cases had failed together by then, `take` is still given that failure.
bool irv_batch_run(const irv_batch *batch, irv_piece piece, const irv_batch_runner *runner);
