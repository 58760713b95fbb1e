#include "ir/text/diagnostic.h"

#include <stdio.h>

static bool continues_character(char c) { return ((unsigned char)c & 0xC0) == 0x80; }

// Users' bytes go to a terminal, so control characters are masked.
static void mask_controls(char *text, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (((unsigned char)text[i] < ' ' && text[i] != '\t') || text[i] == 0x7F) text[i] = '?';
}

void irv_diagnostic_write(irv_buffer *out, const irv_diagnostic *diagnostic) {
  irv_buffer_puts(out, *diagnostic->file ? diagnostic->file : "irvet");
  if (diagnostic->line) irv_buffer_printf(out, ":%u:%u", diagnostic->line, diagnostic->column);
  irv_buffer_printf(out, ": error: %s\n", diagnostic->message);
  if (!diagnostic->line) return;
  irv_buffer_printf(out, "%s\n", diagnostic->excerpt);
  for (size_t i = 0; i < diagnostic->caret; i++)
    if (!continues_character(diagnostic->excerpt[i]))
      irv_buffer_putc(out, diagnostic->excerpt[i] == '\t' ? '\t' : ' ');
  irv_buffer_puts(out, "^\n");
}

void irv_diagnostic_report(const irv_diagnostic *diagnostic) {
  irv_buffer text = {0};
  irv_diagnostic_write(&text, diagnostic);
  fputs(irv_buffer_text(&text), stderr);
  irv_buffer_free(&text);
}

void irv_diagnostic_set(irv_diagnostic *diagnostic, irv_text_status status, const char *file,
                        const char *format, ...) {
  *diagnostic = (irv_diagnostic){.status = status};
  snprintf(diagnostic->file, sizeof diagnostic->file, "%s", file ? file : "");
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(diagnostic->message, sizeof diagnostic->message, format, arguments);
  va_end(arguments);
  mask_controls(diagnostic->message, strlen(diagnostic->message));
}

void irv_diagnostic_locate(irv_diagnostic *diagnostic, const char *text, size_t size,
                           size_t offset) {
  size_t start = 0;
  diagnostic->line = 1;
  diagnostic->column = 1;
  for (size_t i = 0; i < offset; i++) {
    diagnostic->column += !continues_character(text[i]);
    if (text[i] == '\n' || (text[i] == '\r' && (i + 1 == size || text[i + 1] != '\n'))) {
      diagnostic->line++;
      diagnostic->column = 1;
      start = i + 1;
    }
  }
  const size_t room = sizeof diagnostic->excerpt - 1;
  if (offset - start > room * 2 / 3) start = offset - room / 3;
  while (start < offset && continues_character(text[start])) start++;
  size_t end = offset;
  while (end < size && end - start < room && text[end] != '\n' && text[end] != '\r') end++;
  while (end > offset && end < size && continues_character(text[end])) end--;
  memcpy(diagnostic->excerpt, text + start, end - start);
  diagnostic->excerpt[end - start] = '\0';
  mask_controls(diagnostic->excerpt, end - start);
  diagnostic->caret = (uint32_t)(offset - start);
}
