// A user's file as the subject's passes will see it.
#pragma once

#include "driver/subject/subject.h"
#include "ir/core/module.h"

// One run of opt, as a RUN line asks for it.
typedef struct irv_opt_run {
  char *passes; // NULL if its arguments name them
  irv_paths arguments;
} irv_opt_run;

typedef IRV_VEC(irv_opt_run) irv_opt_runs;

extern const irv_schema irv_opt_run_schema, irv_opt_runs_schema;

// Returns, on the heap, a run as its part of opt's command line.
char *irv_opt_run_text(const irv_opt_run *run);

// Returns a plain copy of an opt that makes this run.
irv_subject irv_subject_for_run(const irv_subject *opt, const irv_opt_run *run);

// Returns the module that the subject's first pass gets from a file, once the `earlier` runs, which
// may be NULL, have been over it. opt does more than parse: it settles the triple, the layout and
// each function's processor, and upgrades old constructs. Where that matters, the module is as opt
// prints it. Returns NULL, with the reason in `error`, if irvet or opt refuses the file.
irv_module *irv_load_for_subject(irv_context *context, const irv_subject *subject, const char *path,
                                 const irv_opt_runs *earlier, irv_buffer *error);
