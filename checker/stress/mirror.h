// A copy of the module inside the real LLVM, which is given the same calls and then compared.
#pragma once

#include "checker/stress/llvm_api.h"
#include "checker/stress/state.h"

// An entity's counterpart is an LLVMValueRef; metadata is wrapped as a value, as the C API has it.
struct irv_mirror {
  const irv_llvm *api;
  irv_ref context;
  irv_ref module;
  uint64_t hazards; // how many events had made LLVM differ by design, at the last comparison
};

// Says whether the C API gives something else for this node: its one constant, or `!{}` for null.
static inline bool irv_mirror_collapses(const irv_entity *node) {
  return irv_entity_is_node(node, IRV_NODE_TUPLE) && node->edges.count == 1 &&
         (!node->edges.items[0].to || irv_entity_is_md(node->edges.items[0].to, IRV_MD_HANDLE));
}

// Replaces a module's text by what LLVM prints for it, so that nothing is left for LLVM to fold.
void irv_mirror_normalise(const irv_llvm *llvm, irv_buffer *text);

// Returns the mirror of a state that has just been made from `text`; NULL after failing the test.
irv_mirror *irv_mirror_create(irv_stress_state *s, const char *text);

// Frees it. NULL is allowed.
void irv_mirror_destroy(irv_mirror *mirror);

// Compares the printed modules and the use counts, and gives each entity its counterpart.
void irv_mirror_compare(irv_stress_state *s);

// What the actions do in LLVM; see suite.h.
typedef void irv_mirror_action(void *state, const uint32_t *arguments);
irv_mirror_action irv_mirror_create_inst, irv_mirror_clone_inst, irv_mirror_move_inst,
    irv_mirror_erase_inst, irv_mirror_set_operand, irv_mirror_rename, irv_mirror_replace,
    irv_mirror_hold, irv_mirror_set_initialiser, irv_mirror_erase_global,
    irv_mirror_set_node_operand, irv_mirror_attach, irv_mirror_clone_module;
