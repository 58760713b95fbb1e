// Losses of metadata that only several passes together make. One may rightly drop a location as it
// hoists an instruction, and the next put the instruction back.
#pragma once

#include "driver/judge/validation.h"

// Removes from a validation's findings each loss at an instruction that no one pass of the
// subject's pipeline makes alone.
void irv_drop_joint_losses(irv_validation *validation);
