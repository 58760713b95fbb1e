// Tracing a pass's output back to its annotated input. Instruction N of the input has line N, a
// name that starts `vN_`, a mark that holds N, and a variable declared on line N. Block N's name
// starts `bN_`.
#pragma once

#include "checker/survival/survival.h"
#include "ir/core/md_kind.h"
#include "ir/core/metadata.h"

#define IRV_TRACE_MARK "irvet.mark"
#define IRV_TRACE_INST_LETTER 'v'
#define IRV_TRACE_BLOCK_LETTER 'b'

typedef enum irv_fate {
  IRV_FATE_NONE, // the input had no such variable
  IRV_FATE_DROPPED,
  IRV_FATE_MERGED,
  IRV_FATE_KEPT,
} irv_fate;

// One instruction of the input, and what is left of it.
typedef struct irv_origin {
  const irv_inst *inst;
  const irv_inst *heir; // an instruction of the output with its line, itself if it is left
  uint32_t copies;      // how many have its line and its opcode
  irv_fate variable;
} irv_origin;

typedef struct irv_trace {
  const irv_function *before;
  const irv_function *after;
  irv_md_kind mark;
  const irv_md_node *subprogram; // of `after`
  irv_origin *origins;           // by line; the first is empty
  uint32_t num_lines;
  bool may_loop; // some branch of the input leads backward
  // By the index of each value of `after`: the line of a variable that it holds, or 0. If it holds
  // variables of several blocks, IRV_TRACE_MIXED.
  uint32_t *variables;
  // By the index of each block of `after`: its block in the input, if no code can have moved into
  // it from another; else NULL. Only there does every rule say that locations are kept.
  const irv_block **settled;
} irv_trace;

#define IRV_TRACE_MIXED UINT32_MAX

// Traces a function. Returns false, with nothing to free, if the output has no debug info at all.
bool irv_trace_build(irv_trace *trace, const irv_function *before, const irv_function *after);

// Releases a trace.
void irv_trace_free(irv_trace *trace);

// Each returns the input's instruction that an instruction of the output points to in that way, or
// NULL. A name may be the original's or one derived from it.
const irv_origin *irv_trace_by_location(const irv_trace *trace, const irv_inst *inst);
const irv_origin *irv_trace_by_mark(const irv_trace *trace, const irv_inst *inst);
const irv_origin *irv_trace_by_name(const irv_trace *trace, const irv_inst *inst);

// Returns an instruction's opcode, or the name of the intrinsic that it calls.
const char *irv_trace_operation(const irv_inst *inst);

// Returns an instruction's text, without its attachments. The caller frees it.
char *irv_trace_quote(const irv_inst *inst);
