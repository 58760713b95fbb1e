// What the stress suite `ir` works on: a module, a naive model of it, and the present step.
//
// Each action keeps the module valid, so that the whole checker can run after it. For that reason
// no action changes metadata whose form a rule fixes, nor a global that such metadata names.
#pragma once

#include "checker/stress/shadow.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"

enum { IRV_STATE_TRACKED = 4, IRV_STATE_KINDS = 3 };

// The edges of the model's root: the two modules, and then each tracking reference.
enum { IRV_ROOT_MODULE, IRV_ROOT_GUEST, IRV_ROOT_TRACKED };

// An intrinsic that means nothing and takes any metadata.
#define IRV_KEEP_INTRINSIC "llvm.irvet.keep"

typedef struct irv_mirror irv_mirror;

typedef struct irv_stress_state {
  irv_stress_session *session;
  irv_context *context;
  irv_module *module;
  irv_module *guest;                     // a second module, within one step
  irv_md_use tracked[IRV_STATE_TRACKED]; // tracking references, as a pass holds them
  irv_md_kind kinds[IRV_STATE_KINDS];    // kinds of attachment that LLVM does not define
  irv_shadow model;
  size_t most_entities;
  irv_mirror *mirror; // NULL unless LLVM is compared
  // Of the present step:
  irv_entity *arg[IRV_STRESS_MAX_ARGUMENTS]; // what its arguments name; NULL for a number or none
  irv_entity *made;                          // what it has made, or the metadata that it has set
  irv_entity *holder;                        // the variable or list that it has put that in
  uint32_t index;                            // the operand or kind that it has set
} irv_stress_state;

// The hooks of the suite; see suite.h. choose.c lists the letters of arguments.
void irv_state_start(irv_rng *rng, const irv_llvm *llvm, irv_buffer *text);
void *irv_state_create(irv_stress_session *session, const char *text);
void irv_state_destroy(void *state);
void irv_state_verify(void *state);
void irv_state_pick(void *state, irv_rng *rng, char letter, uint32_t *arguments, size_t index);
bool irv_state_prepare(void *state, const irv_stress_action *action, const uint32_t *arguments);
void irv_state_describe(void *state, const irv_stress_action *action, const uint32_t *arguments,
                        irv_buffer *note);

// Checks the invariants and compares with the model, as an action may in the middle of a step.
// With `guest_is_valid` false, only the guest's links are checked.
bool irv_state_check(irv_stress_state *s, bool guest_is_valid);

// Returns the entity of an object that the last check met.
static inline irv_entity *irv_state_entity(const irv_stress_state *s, const void *address) {
  return irv_shadow_find(&s->model, address);
}

// Returns the entity with an ID, or NULL.
irv_entity *irv_state_by_id(const irv_stress_state *s, uint32_t id);

// Returns a random entity that suits a letter, or NULL. `previous` is the argument before it.
irv_entity *irv_state_any(const irv_stress_state *s, irv_rng *rng, char letter,
                          const irv_entity *previous);

// Says whether actions may still add to the module.
static inline bool irv_state_has_room(const irv_stress_state *s) {
  return s->model.all.count < s->most_entities;
}

// Tells the model which object the library has given for an entity, and returns the entity.
static inline irv_entity *irv_bound(irv_entity *entity, void *address) {
  entity->address = address;
  return entity;
}

// Returns the address of an entity, which may be NULL.
static inline void *irv_address(const irv_entity *entity) {
  return entity ? entity->address : NULL;
}

// Returns an entity as metadata: a value's handle, or anything else itself.
irv_entity *irv_state_as_md(irv_stress_state *s, irv_entity *entity);

// Keeps a new node or constant within reach, in a way that `choice` picks: in a tracked reference,
// in named metadata, or as a new variable's initialiser.
void irv_state_hold(irv_stress_state *s, irv_entity *entity, uint32_t choice);

// Returns the entity of the named metadata that `choice` picks, making the list if need be.
irv_entity *irv_state_list(irv_stress_state *s, uint32_t choice);

// Gives a value one of a few names, or none, so that names often clash.
void irv_state_name(irv_stress_state *s, irv_entity *entity, uint32_t choice);

// Says whether any value of the same type could stand in this operand.
bool irv_operand_is_plain(const irv_inst *inst, uint32_t index);

// Two uniqued objects that differ in a single operand, perhaps some levels down. Making the two
// ends equal makes everything above them collide.
typedef struct irv_near_miss {
  irv_entity *node;   // the lowest node on the way, or NULL
  uint32_t index;     // of its operand that differs
  irv_entity *wanted; // what the other side has there
  irv_entity *ours;   // the two ends
  irv_entity *theirs;
} irv_near_miss;

// Looks for such a pair, and returns whether it found one.
bool irv_state_near_miss(const irv_stress_state *s, irv_rng *rng, irv_near_miss *miss);
