// Shorthands for making debug info. Other nodes and fields go through an irv_di_draft.
#pragma once

#include "ir/core/debug_info.h"

// Returns a DIFile.
irv_md_node *irv_di_file(irv_context *context, const char *filename, const char *directory);

// Returns a new compile unit of optimised C, lists it in !llvm.dbg.cu, and sets the version flag.
irv_md_node *irv_di_compile_unit(irv_module *module, irv_md_node *file, const char *producer);

// Adds the "Debug Info Version" flag, without which LLVM drops debug info, if the module lacks it.
void irv_di_add_version(irv_module *module);

// Returns a new subprogram of `unit` with the function's name, and attaches it to the function.
irv_md_node *irv_di_define_subprogram(irv_function *function, irv_md_node *unit, uint32_t line);

// Returns a new lexical block inside a local scope.
irv_md_node *irv_di_lexical_block(irv_md_node *scope, uint32_t line, uint16_t column);

// Returns a uniqued location in a local scope. `inlined_at` is a location or NULL.
irv_md_node *irv_di_location(irv_md_node *scope, uint32_t line, uint16_t column,
                             irv_md_node *inlined_at);

// Returns a basic type. `encoding` is an IRV_DW_ATE_ constant.
irv_md_node *irv_di_basic_type(irv_context *context, const char *name, uint64_t bits,
                               unsigned encoding);

// Returns a variable of a local scope. `argument` counts from 1, and is 0 for no parameter.
irv_md_node *irv_di_local_variable(irv_md_node *scope, const char *name, uint32_t line,
                                   irv_md_node *type, uint16_t argument);

// Describes a global variable: returns a new DIGlobalVariableExpression, which it attaches to the
// global and lists in `unit`.
irv_md_node *irv_di_define_global(irv_global *variable, irv_md_node *unit, uint32_t line,
                                  irv_md_node *type);

// Returns the DIExpression with these elements.
irv_md_node *irv_di_expression(irv_context *context, const uint64_t *elements, size_t count);
