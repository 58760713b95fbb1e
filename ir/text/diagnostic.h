// Why a module could not be read or written, and where.
#pragma once

#include "ir/support/buffer.h"

typedef enum irv_text_status {
  IRV_TEXT_OK,
  IRV_TEXT_UNREADABLE, // no such file, bitcode without llvm-dis, or past a limit
  IRV_TEXT_MALFORMED,  // no LLVM would read it
  // A word that irvet does not know, where a newer LLVM may have added one: an instruction, flag,
  // type, attribute, debug-info node or field. From a known release, that is malformed too.
  IRV_TEXT_UNFAMILIAR,
  IRV_TEXT_UNWRITABLE, // the chosen release has no spelling for a construct, which is named
} irv_text_status;

// It owns nothing, so it is copied by assignment. Overlong texts are cut.
typedef struct irv_diagnostic {
  irv_text_status status;
  uint32_t line;   // from 1; 0 if the fault has no place
  uint32_t column; // from 1, in characters
  uint32_t caret;  // the byte of `excerpt` that `column` is at
  char file[512];  // empty if there is none
  char message[512];
  char excerpt[256]; // the line, or the part of it around the fault
} irv_diagnostic;

// Appends "FILE:LINE:COLUMN: error: MESSAGE", the line and a caret, each with its newline. Without
// a place it is the one line "FILE: error: MESSAGE".
void irv_diagnostic_write(irv_buffer *out, const irv_diagnostic *diagnostic);

// Writes the same to stderr.
void irv_diagnostic_report(const irv_diagnostic *diagnostic);

// Makes `diagnostic` one without a place. `file` may be NULL.
void irv_diagnostic_set(irv_diagnostic *diagnostic, irv_text_status status, const char *file,
                        const char *format, ...) IRV_PRINTF(4, 5);

// Gives it the place of byte `offset` in `text`.
void irv_diagnostic_locate(irv_diagnostic *diagnostic, const char *text, size_t size,
                           size_t offset);
