// What runs in the place of a compiler during a watched build.
#pragma once

// Does the call of a compiler, `words[0]`, as the watch's plan says, and notes it in the watch's
// folder. `words` ends with NULL. Returns the exit status for the build to see.
int irv_stand_in_for_compiler(char *const *words);
