// What the stress tester needs to know of a library under test: a table of actions, and how to make
// and verify the state that they work on. That one table serves generation, replay and shrinking.
#pragma once

#include "ir/support/buffer.h"
#include "ir/support/rng.h"

enum {
  IRV_STRESS_MAX_ARGUMENTS = 5,
  IRV_STRESS_MAX_ACTIONS = 64,
  IRV_STRESS_MAX_EVENTS = 8,
  // An object's number is this times the label of the step that made it, plus its place among
  // those, from 1. So it stays the same when other steps are left out. 0 is no object.
  IRV_STRESS_IDS_PER_STEP = 4096,
};

typedef struct irv_llvm irv_llvm;

// What a suite's state shares with the tester during one episode.
typedef struct irv_stress_session {
  const irv_llvm *llvm; // the library to compare with, or NULL
  uint32_t label;       // of the present step, from 1; 0 while the state is made
  bool failed;
  char name[64];
  char message[1024];
  uint64_t events[IRV_STRESS_MAX_EVENTS]; // a suite counts its hard cases here
} irv_stress_session;

// Records a failure, unless there is one already, and returns false. `name` is stable, as an
// invariant's is.
bool irv_stress_fail(irv_stress_session *session, const char *name, const char *format, ...)
    IRV_PRINTF(3, 4);

typedef struct irv_stress_action {
  const char *name; // stable, since traces hold it
  // A letter for each argument. `n` is any number, to be taken modulo what there is to choose from.
  // Any other letter is an object's number, which the suite's `pick` chooses.
  const char *arguments;
  unsigned weight; // how often it is drawn, beside the suite's other actions
  // Makes the calls. If the arguments do not suit the state, it changes nothing and returns false.
  // It must cope with any arguments, since shrinking leaves out the steps that they relied on.
  bool (*apply)(void *state, const uint32_t *arguments);
  // Optional: changes the drawn arguments to ones that make a hard case.
  void (*steer)(void *state, irv_rng *rng, uint32_t *arguments);
  // Optional: makes the same calls in LLVM. With LLVM loaded, an action without this is not drawn.
  void (*mirror)(void *state, const uint32_t *arguments);
} irv_stress_action;

// Nothing may depend on addresses or on anything else that a trace does not hold.
typedef struct irv_stress_suite {
  const char *name;
  unsigned weight; // its share of the episodes
  const irv_stress_action *actions;
  size_t num_actions;
  const char *event_names[IRV_STRESS_MAX_EVENTS];
  // Optional: appends the text that an episode starts from. A trace holds it.
  void (*start)(irv_rng *rng, const irv_llvm *llvm, irv_buffer *text);
  // Returns the state for such a text; NULL after irv_stress_fail().
  void *(*create)(irv_stress_session *session, const char *text);
  void (*destroy)(void *state);
  // Checks every invariant, and compares with the model. It runs after `create` and each step.
  void (*verify)(void *state);
  // Optional, if all arguments are `n`: draws arguments[index], whose letter is `letter`.
  void (*pick)(void *state, irv_rng *rng, char letter, uint32_t *arguments, size_t index);
  // Optional: runs before `apply`, and returns false to refuse the step.
  bool (*prepare)(void *state, const irv_stress_action *action, const uint32_t *arguments);
  // Optional: appends, on one line, what a prepared step is about to work on.
  void (*describe)(void *state, const irv_stress_action *action, const uint32_t *arguments,
                   irv_buffer *note);
} irv_stress_suite;

// Returns suite number `index`, or NULL past the last.
const irv_stress_suite *irv_stress_suite_at(size_t index);
