// Replacing one instruction by another, with care for metadata. irv_replace_all_uses() in value.h
// is the plain form, which moves no attachment.
#pragma once

#include "ir/core/inst.h"

// Makes each use of `old` a use of `replacement`. If that is an instruction, each kind's handler
// or role (md_kind.h) first decides what it carries. `old` stays, unused and unchanged.
void irv_inst_replace(irv_inst *old, irv_value *replacement);

// Says whether irv_inst_merge() can take the two: they compute the same from the same operands,
// and differ only in flags, attributes and facts that can be weakened.
bool irv_inst_can_merge(const irv_inst *survivor, const irv_inst *other);

// Weakens the flags, alignment, attributes and facts of `survivor` to what both guarantee, then
// replaces `other` with it and erases `other`. The caller sees to dominance and to memory.
void irv_inst_merge(irv_inst *survivor, irv_inst *other);
