// Users' text, written so that it stays text. Each function appends to `out`.
#pragma once

#include "ir/support/buffer.h"

// For HTML and XML, in content or in a quoted attribute. `text` may be NULL.
void irv_escape_markup(irv_buffer *out, const char *text);

// As one word of a shell command, quoted only if it needs to be.
void irv_escape_shell(irv_buffer *out, const char *word);

// As Markdown's inline code, on one line.
void irv_escape_markdown_span(irv_buffer *out, const char *text);

// Likewise in a cell of a table.
void irv_escape_markdown_cell(irv_buffer *out, const char *text);

// As a fenced block of Markdown, with a blank line after it.
void irv_escape_markdown_block(irv_buffer *out, const char *language, const char *text);
