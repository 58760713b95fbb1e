#include "driver/build/behaviour.h"

enum { LONGEST_QUOTE = 100 };

static const size_t memory_limit = (size_t)16 << 30;

irv_process_result irv_run_program(const char *command, const irv_paths *environment,
                                   double seconds) {
  IRV_VEC(const char *) words = {0};
  IRV_PUSH(words, "env");
  for (size_t i = 0; environment && i < environment->count; i++)
    IRV_PUSH(words, environment->items[i]);
  const char *const rest[] = {"/bin/sh", "-c", command, NULL};
  for (size_t i = 0; i < IRV_COUNT_OF(rest); i++) IRV_PUSH(words, rest[i]);
  // The wall clock only catches a program that sleeps, so a busy machine must not reach it.
  const irv_limits limits = {seconds, 5 * seconds, memory_limit};
  const irv_process_result result = irv_process_run(words.items, NULL, 0, &limits);
  IRV_VEC_FREE(words);
  return result;
}

static bool same_bytes(const irv_buffer *a, const irv_buffer *b) {
  return a->size == b->size && !memcmp(a->data, b->data, a->size);
}

static bool same_ending(const irv_process_result *a, const irv_process_result *b) {
  return a->ending == b->ending && a->code == b->code;
}

bool irv_same_behaviour(const irv_process_result *a, const irv_process_result *b,
                        bool with_errors) {
  return same_ending(a, b) && same_bytes(&a->out, &b->out) &&
         (!with_errors || same_bytes(&a->err, &b->err));
}

static void quote_line(const irv_buffer *text, size_t start, irv_buffer *out) {
  const char *line = text->data + start;
  if (start == text->size)
    irv_buffer_puts(out, "no more");
  else
    irv_buffer_printf(out, "\"%.*s\"", (int)IRV_MIN(strcspn(line, "\n"), LONGEST_QUOTE), line);
}

void irv_describe_misbehaviour(const irv_process_result *right, const irv_process_result *wrong,
                               irv_buffer *out) {
  if (!same_ending(right, wrong)) {
    irv_process_describe(wrong, out);
    irv_buffer_puts(out, ", where it should have ");
    irv_process_describe(right, out);
    return;
  }
  const bool is_in_errors = same_bytes(&right->out, &wrong->out);
  const irv_buffer *a = is_in_errors ? &right->err : &right->out,
                   *b = is_in_errors ? &wrong->err : &wrong->out;
  size_t start = 0;
  for (size_t i = 0; i < a->size && i < b->size && a->data[i] == b->data[i]; i++)
    if (a->data[i] == '\n') start = i + 1;
  irv_buffer_puts(out, "printed ");
  quote_line(b, start, out);
  irv_buffer_puts(out, " in place of ");
  quote_line(a, start, out);
}
