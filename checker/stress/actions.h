// The actions of the suite `ir`. action_table.c gives each its name and arguments, and suite.h says
// what each kind of function must do.
#pragma once

#include "checker/stress/state.h"

typedef bool irv_apply(void *state, const uint32_t *arguments);
typedef void irv_steer(void *state, irv_rng *rng, uint32_t *arguments);

// inst_actions.c
irv_apply irv_act_create_inst, irv_act_call_with_metadata, irv_act_clone_inst, irv_act_move_inst,
    irv_act_erase_inst, irv_act_set_operand, irv_act_set_flags, irv_act_rename, irv_act_rotate_phi,
    irv_act_split_block, irv_act_add_record, irv_act_erase_record;
irv_steer irv_steer_erase_inst, irv_steer_set_operand, irv_steer_rotate_phi;

// replace_actions.c
irv_apply irv_act_replace_local, irv_act_replace_inst, irv_act_merge_insts;
irv_steer irv_steer_replace_local, irv_steer_replace_inst, irv_steer_merge_insts;

// global_actions.c
irv_apply irv_act_make_constant, irv_act_set_initialiser, irv_act_replace_global,
    irv_act_erase_global, irv_act_destroy_constant, irv_act_remove_dead_users;
irv_steer irv_steer_replace_global;

// node_actions.c
irv_apply irv_act_make_node, irv_act_vary, irv_act_set_node_operand, irv_act_replace_node_operand,
    irv_act_replace_node, irv_act_resolve_forward, irv_act_rename_debug_node;
irv_steer irv_steer_node_operand, irv_steer_replace_node;

// attachment_actions.c
irv_apply irv_act_attach, irv_act_attach_fact, irv_act_set_location, irv_act_detach,
    irv_act_clear_attachments, irv_act_copy_attachments, irv_act_append_named, irv_act_remove_named,
    irv_act_erase_named;

// module_actions.c
irv_apply irv_act_clone_function, irv_act_clone_abroad, irv_act_clone_module, irv_act_copy_named,
    irv_act_reparse;

// Erases an instruction that nothing else uses, in the model alone.
void irv_shadow_erase_inst(irv_stress_state *s, irv_entity *inst);

// Says whether a block address is among the marked entities. Actions leave those alone.
bool irv_marks_block_address(const irv_stress_state *s);
