// Attributes and metadata that promise something of a value. They are true of some inputs, so that
// a pass which keeps one where it no longer holds is caught.
#pragma once

#include "generator/engine/state.h"

// Returns a set of irv_fp_class that is neither empty nor full.
unsigned irv_gen_fp_classes(irv_gen *g);

// Gives a load or a call one more fact about its result. Returns whether it could.
bool irv_gen_add_fact(irv_gen *g, irv_inst *inst);

// Takes the facts from an instruction. Returns whether it had any.
bool irv_gen_drop_facts(irv_gen *g, irv_inst *inst);

// Adds an attribute to a list, at `place` and, for a parameter, number `index`. It does nothing if
// the case's release cannot say it.
void irv_gen_add_attr(irv_gen *g, const irv_attr_list **list, irv_attr_place place, size_t index,
                      irv_attr attr);

// Gives a finished function's parameters and result random attributes.
void irv_gen_add_signature_facts(irv_gen *g, irv_function *function);
