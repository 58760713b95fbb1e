// Reading what the machine replied to a request, and saying how it differs from the interpreter.
#pragma once

#include "driver/native/inputs.h"

typedef struct irv_reply {
  uint32_t last_event;
  const char *bytes;
  size_t size;
} irv_reply;

// Takes the reply at `*offset` in a harness's output. Returns false if there is no whole one.
bool irv_next_reply(const irv_buffer *output, size_t *offset, bool is_big_endian, irv_reply *reply);

// Returns the first part of a transcript that a reply does not match, and stores where that starts;
// or NULL.
const irv_reply_part *irv_first_difference(const irv_transcript *transcript, const irv_reply *reply,
                                           size_t *offset);

// Appends the lines that show a trial's input.
void irv_describe_trial(irv_buffer *out, const irv_function *function, const irv_trial *trial,
                        const irv_addresses *addresses);

// Gives a result the reason, kind and description of a reply's first difference, which it must
// have. One that only makes signalling NaNs quiet gets that cause, and is pedantic.
void irv_describe_difference(irv_refine_result *result, irv_buffer *out, const irv_trial *trial,
                             const irv_reply *reply, const irv_addresses *addresses);
