#include "checker/stress/action_table.h"

#include "checker/stress/actions.h"
#include "checker/stress/mirror.h"

// choose.c says what the letters mean. Names, and the meaning of arguments, are part of the format
// of traces.
// clang-format off
static const irv_stress_action actions[] = {
  {"create-inst", "pvtn", 8, irv_act_create_inst, NULL, irv_mirror_create_inst},
  {"call-with-metadata", "pm", 2, irv_act_call_with_metadata},
  {"clone-inst", "ln", 8, irv_act_clone_inst, NULL, irv_mirror_clone_inst},
  {"move-inst", "lpn", 8, irv_act_move_inst, NULL, irv_mirror_move_inst},
  {"erase-inst", "l", 12, irv_act_erase_inst, irv_steer_erase_inst, irv_mirror_erase_inst},
  {"set-operand", "ivn", 8, irv_act_set_operand, irv_steer_set_operand, irv_mirror_set_operand},
  {"set-flags", "ln", 3, irv_act_set_flags},
  {"rename", "on", 3, irv_act_rename, NULL, irv_mirror_rename},
  {"rotate-phi", "i", 2, irv_act_rotate_phi, irv_steer_rotate_phi},
  {"split-block", "p", 1, irv_act_split_block},
  {"add-record", "rpvn", 3, irv_act_add_record},
  {"erase-record", "r", 1, irv_act_erase_record},

  {"replace-local", "at", 8, irv_act_replace_local, irv_steer_replace_local, irv_mirror_replace},
  {"replace-inst", "lt", 8, irv_act_replace_inst, irv_steer_replace_inst},
  {"merge-insts", "ll", 4, irv_act_merge_insts, irv_steer_merge_insts},

  {"make-constant", "gknn", 6, irv_act_make_constant, NULL, irv_mirror_hold},
  {"set-initialiser", "gk", 2, irv_act_set_initialiser, NULL, irv_mirror_set_initialiser},
  {"replace-global", "gt", 8, irv_act_replace_global, irv_steer_replace_global, irv_mirror_replace},
  {"erase-global", "g", 7, irv_act_erase_global, NULL, irv_mirror_erase_global},
  {"destroy-constant", "c", 2, irv_act_destroy_constant},
  {"remove-dead-users", "g", 1, irv_act_remove_dead_users},

  {"make-node", "mmmnn", 10, irv_act_make_node, NULL, irv_mirror_hold},
  {"vary", "umnn", 10, irv_act_vary, NULL, irv_mirror_hold},
  {"set-node-operand", "Nmn", 8, irv_act_set_node_operand, irv_steer_node_operand,
   irv_mirror_set_node_operand},
  {"replace-node-operand", "Nmn", 5, irv_act_replace_node_operand, irv_steer_node_operand},
  {"replace-node", "NN", 4, irv_act_replace_node, irv_steer_replace_node},
  {"resolve-forward", "Nmnn", 3, irv_act_resolve_forward},
  {"rename-debug-node", "dn", 2, irv_act_rename_debug_node},

  {"attach", "oNn", 8, irv_act_attach, NULL, irv_mirror_attach},
  {"attach-fact", "ln", 6, irv_act_attach_fact, NULL, irv_mirror_attach},
  {"set-location", "in", 3, irv_act_set_location},
  {"detach", "on", 4, irv_act_detach, NULL, irv_mirror_attach},
  {"clear-attachments", "l", 1, irv_act_clear_attachments},
  {"copy-attachments", "ll", 3, irv_act_copy_attachments},
  {"append-named", "Nn", 2, irv_act_append_named, NULL, irv_mirror_hold},
  {"remove-named", "Ln", 6, irv_act_remove_named},
  {"erase-named", "L", 1, irv_act_erase_named},

  {"clone-function", "f", 2, irv_act_clone_function},
  {"clone-abroad", "f", 1, irv_act_clone_abroad},
  {"clone-module", "n", 1, irv_act_clone_module, NULL, irv_mirror_clone_module},
  {"copy-named", "L", 1, irv_act_copy_named},
  {"reparse", "", 1, irv_act_reparse},
};
// clang-format on

static_assert(IRV_COUNT_OF(actions) <= IRV_STRESS_MAX_ACTIONS, "each action has a counter");

const irv_stress_suite irv_stress_ir_suite = {
    .name = "ir",
    .weight = 7,
    .actions = actions,
    .num_actions = IRV_COUNT_OF(actions),
    .event_names = {[IRV_EVENT_CONSTANT_MERGE] = "constant-merges",
                    [IRV_EVENT_NODE_MERGE] = "node-merges",
                    [IRV_EVENT_CASCADE] = "cascades",
                    [IRV_EVENT_SELF_REFERENCE] = "self-references",
                    [IRV_EVENT_NAMED_VALUE_DIES] = "deaths-under-metadata",
                    [IRV_EVENT_ALLOWED_DIFFERENCE] = "differences-by-design"},
    .start = irv_state_start,
    .create = irv_state_create,
    .destroy = irv_state_destroy,
    .verify = irv_state_verify,
    .pick = irv_state_pick,
    .prepare = irv_state_prepare,
    .describe = irv_state_describe,
};
