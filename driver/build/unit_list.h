// The units that a build command has compiled so far, kept in a run's folder. A later run of the
// command finds most of them up to date, and so does not show them, but they must still be judged.
#pragma once

#include "driver/build/watch.h"

// Runs the ordinary build of a watch that has not built yet, and makes its `units` all those that
// the command has compiled with this `folder`, in runs that failed or were killed too. Returns
// false with a message in `error`.
bool irv_build_and_remember(irv_watch *watch, const char *folder, irv_buffer *error);
