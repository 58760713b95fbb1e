// What gets into a text when it is copied from a web page, a chat or a terminal.
#pragma once

#include "ir/text/diagnostic.h"

// Says whether the UTF-8 character at `at` is a space, a quote, a dash or other punctuation past
// ASCII. Such a one is never part of a bare name.
bool irv_is_typographic(const char *at);

// Looks for the likelier cause of a failure at byte `offset` of `text`: such a character, a
// Markdown fence, a dump's banner and so on. If there is one, `diagnostic` gets its name and place.
void irv_name_pasted_cause(irv_diagnostic *diagnostic, const char *text, size_t size,
                           size_t offset);
