// A unit is one call of clang's front end or of rustc that optimises a source file. It can be
// compiled again in other ways.
#pragma once

#include "corpus/store/schema.h"
#include "ir/support/process.h"

// It owns all that it points to.
typedef struct irv_unit {
  char *key;     // the same for the same call in each build
  char *program; // the compiler
  bool is_rust;
  char *folder; // that it runs in
  irv_paths arguments;
  irv_paths environment; // of rustc, whose macros read it, or of a clang with a plugin
  char *source;          // as the call names it
  char *level;           // "O2"
  irv_paths products;    // absolute: the files that the build makes by this call
  bool uses_lto;         // the linker goes on to optimise it
  // These are set by irv_units_survey(), and are not stored.
  unsigned llvm;    // its compiler's release
  bool shares_name; // another unit's source has the same file name
} irv_unit;

typedef IRV_VEC(irv_unit) irv_units;

extern const irv_schema irv_unit_schema, irv_units_schema;

// Makes `unit` of a compiler's call in `folder`. Returns false, with nothing to free, if the call
// neither optimises a source nor runs a plugin on it. `arguments` ends with NULL.
bool irv_unit_of_call(const char *program, const char *const *arguments, const char *folder,
                      irv_unit *unit);

// Returns the value of an option such as "-o", or NULL.
const char *irv_unit_option(const irv_unit *unit, const char *name);

// Returns, on the heap, a path of the unit's as an absolute one.
char *irv_unit_path(const irv_unit *unit, const char *path);

// Appends the pass plugins that it loads, and the options that it gives LLVM.
void irv_unit_llvm_options(const irv_unit *unit, irv_paths *plugins, irv_paths *options);

// Says whether it loads a pass plugin.
bool irv_unit_has_plugin(const irv_unit *unit);

// Returns a hash of what its source file holds now.
uint64_t irv_unit_source_hash(const irv_unit *unit);

// Returns the LLVM release of its compiler, or 0 if that does not say.
unsigned irv_unit_release(const irv_unit *unit);

// Sets each unit's `llvm` and `shares_name`. Each compiler is asked once.
void irv_units_survey(irv_units *units);

typedef enum irv_emission {
  IRV_EMIT_AS_ASKED,
  IRV_EMIT_FRONT_END_IR, // what LLVM's first pass gets
  IRV_EMIT_OPTIMISED_IR, // what the code generator gets
} irv_emission;

// How a unit is compiled. A zeroed one is as the build does it.
typedef struct irv_variant {
  bool unoptimised;
  irv_optional_count limit; // run only so many optional passes, and log each on standard error
  const char *ir;           // for clang: a file of IR to compile in the place of the source
  bool line_tables;         // for clang
  irv_emission emission;
  const char *output; // in place of its own; IR needs one
} irv_variant;

// As a `limit`: all passes run, and are logged.
#define IRV_ALL_PASSES INT32_MAX

// Compiles a unit, under limits.
irv_process_result irv_unit_compile(const irv_unit *unit, const irv_variant *variant);

// Says whether a compiler crashed or hung, as opposed to succeeding or refusing its input.
bool irv_compiler_crashed(const irv_process_result *result);
