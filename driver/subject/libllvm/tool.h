// What `opt` and `llc` do between standard input and standard output, done through the C API. The
// flags and the messages are theirs, so that the rest of the driver need not tell the difference.
#pragma once

#include "driver/subject/libllvm/c_api.h"

// Acts as the tool that `words[0]` names, "opt" or "llc", and returns its exit status. It frees
// nothing and may end the process, which must be a child made for this one job.
int irv_llvm_tool_main(const irv_llvm_api *api, const char *const *words);
