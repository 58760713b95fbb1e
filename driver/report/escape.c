#include "driver/report/escape.h"

#include "corpus/store/json.h"

#include <ctype.h>

void irv_escape_markup(irv_buffer *out, const char *text) {
  json_t *utf8 = irv_json_text(text ? text : "");
  for (const char *at = json_string_value(utf8); *at; at++) {
    // XML has no way to say control characters, U+FFFE or U+FFFF.
    if (!strncmp(at, "\xEF\xBF\xBE", 3) || !strncmp(at, "\xEF\xBF\xBF", 3))
      irv_buffer_printf(out, "\\EF\\BF\\%02X", (unsigned char)*(at += 2));
    else if (strchr("<>&\"'", *at))
      irv_buffer_printf(out, "&#%d;", *at);
    else if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
      irv_buffer_printf(out, "\\%02X", (unsigned)*at);
    else
      irv_buffer_putc(out, *at);
  }
  json_decref(utf8);
}

void irv_escape_shell(irv_buffer *out, const char *word) {
  bool plain = *word;
  for (const char *at = word; *at; at++)
    plain &= isalnum((unsigned char)*at) || strchr("-_./=,+:@", *at);
  if (!plain) irv_buffer_putc(out, '\'');
  for (const char *at = word; *at; at++) {
    if (*at == '\'')
      irv_buffer_puts(out, "'\\''");
    else
      irv_buffer_putc(out, *at);
  }
  if (!plain) irv_buffer_putc(out, '\'');
}

// Writes more backticks than `text` has in a row, and at least `least`.
static void add_fence(irv_buffer *out, const char *text, size_t least) {
  for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
    least = IRV_MAX(least, strspn(at, "`") + 1);
  while (least--) irv_buffer_putc(out, '`');
}

void irv_escape_markdown_span(irv_buffer *out, const char *text) {
  const char *padding = !*text || strchr(text, '`') ? " " : "";
  add_fence(out, text, 1);
  irv_buffer_puts(out, padding);
  for (const char *at = text; *at; at++)
    irv_buffer_putc(out, iscntrl((unsigned char)*at) ? ' ' : *at);
  irv_buffer_puts(out, padding);
  add_fence(out, text, 1);
}

void irv_escape_markdown_cell(irv_buffer *out, const char *text) {
  irv_buffer span = {0};
  irv_escape_markdown_span(&span, text);
  for (size_t i = 0; i < span.size; i++) {
    if (span.data[i] == '|') irv_buffer_putc(out, '\\');
    irv_buffer_putc(out, span.data[i]);
  }
  irv_buffer_free(&span);
}

void irv_escape_markdown_block(irv_buffer *out, const char *language, const char *text) {
  add_fence(out, text, 3);
  irv_buffer_printf(out, "%s\n%s", language, text);
  if (out->data[out->size - 1] != '\n') irv_buffer_putc(out, '\n');
  add_fence(out, text, 3);
  irv_buffer_puts(out, "\n\n");
}
