#include "checker/stress/trace.h"

#include "ir/support/text.h"

#include <ctype.h>
#include <inttypes.h>

static void write_step(irv_buffer *out, const irv_stress_action *action, const irv_step *step) {
  irv_buffer_printf(out, "%u: %s", step->label, action->name);
  for (size_t i = 0; action->arguments[i]; i++) {
    const uint32_t argument = step->arguments[i];
    if (action->arguments[i] == 'n')
      irv_buffer_printf(out, " %u", argument);
    else if (!argument)
      irv_buffer_puts(out, " -");
    else
      irv_buffer_printf(out, " %u.%u", argument / IRV_STRESS_IDS_PER_STEP,
                        argument % IRV_STRESS_IDS_PER_STEP);
  }
}

void irv_trace_write(irv_buffer *out, const irv_trace *trace, const char *title,
                     const char *notes) {
  const irv_stress_suite *suite = irv_stress_suite_at(trace->suite);
  irv_buffer_printf(out, "irvet-trace %d\n; %.*s\nsuite %s\n", IRV_TRACE_FORMAT,
                    (int)strcspn(title, "\n"), title, suite->name);
  if (suite->start && !*trace->start) irv_buffer_printf(out, "seed %" PRIu64 "\n", trace->seed);
  if (*trace->against) irv_buffer_printf(out, "against %s\n", trace->against);
  for (size_t i = 0; i < trace->count; i++, notes = irv_next_line(notes)) {
    write_step(out, &suite->actions[trace->steps[i].action], &trace->steps[i]);
    const int size = (int)strcspn(notes, "\n");
    irv_buffer_printf(out, "%s%.*s\n", size ? "  ; " : "", size, notes);
  }
  if (*trace->start) irv_buffer_printf(out, "start\n%s", trace->start);
}

// One line, and how far it has been read.
typedef struct cursor {
  const char *at;
  const char *end;
} cursor;

static void skip_blanks(cursor *line) {
  while (line->at < line->end && isblank((unsigned char)*line->at)) line->at++;
}

static bool accept_char(cursor *line, char c) {
  const bool found = line->at < line->end && *line->at == c;
  line->at += found;
  return found;
}

static bool accept_word(cursor *line, const char *word) {
  skip_blanks(line);
  const size_t size = strlen(word);
  if ((size_t)(line->end - line->at) < size || memcmp(line->at, word, size) != 0 ||
      (line->at + size < line->end && !isblank((unsigned char)line->at[size])))
    return false;
  line->at += size;
  skip_blanks(line);
  return true;
}

static bool accept_number(cursor *line, uint32_t most, uint32_t *number) {
  skip_blanks(line);
  if (line->at == line->end || !isdigit((unsigned char)*line->at)) return false;
  char *end;
  const unsigned long long read = strtoull(line->at, &end, 10);
  line->at = end;
  *number = (uint32_t)read;
  return read <= most;
}

static bool accept_object(cursor *line, uint32_t *id) {
  uint32_t place = 0;
  *id = 0;
  if (accept_word(line, "-")) return true;
  const bool read = accept_number(line, IRV_TRACE_MAX_STEPS, id) && accept_char(line, '.') &&
                    accept_number(line, IRV_STRESS_IDS_PER_STEP - 1, &place);
  *id = *id * IRV_STRESS_IDS_PER_STEP + place;
  return read;
}

static bool at_end(cursor *line) {
  skip_blanks(line);
  return line->at == line->end || *line->at == ';';
}

// Each reader returns what is wrong with the line, or NULL.
static const char *read_step(irv_trace *trace, cursor *line) {
  const irv_stress_suite *suite = irv_stress_suite_at(trace->suite);
  irv_step step = {0};
  if (trace->count == IRV_TRACE_MAX_STEPS) return "there are too many steps";
  if (!accept_number(line, IRV_TRACE_MAX_STEPS, &step.label) || !accept_char(line, ':'))
    return "expected a step, as `1: ACTION ARGUMENT...`";
  if (step.label <= (trace->count ? trace->steps[trace->count - 1].label : 0))
    return "the steps' numbers must ascend from 1";
  while (step.action < suite->num_actions && !accept_word(line, suite->actions[step.action].name))
    step.action++;
  if (step.action == suite->num_actions) return "this action is unknown";
  const char *letters = suite->actions[step.action].arguments;
  for (size_t i = 0; letters[i]; i++)
    if (!(letters[i] == 'n' ? accept_number(line, UINT32_MAX, &step.arguments[i])
                            : accept_object(line, &step.arguments[i])))
      return "an argument is missing or malformed";
  trace->steps[trace->count++] = step;
  return at_end(line) ? NULL : "there are too many arguments";
}

static const char *read_line(irv_trace *trace, cursor *line) {
  if (at_end(line)) return NULL;
  if (!trace->count && accept_word(line, "suite")) {
    for (trace->suite = 0; irv_stress_suite_at(trace->suite); trace->suite++)
      if (accept_word(line, irv_stress_suite_at(trace->suite)->name)) return NULL;
    return "this suite is unknown";
  }
  if (accept_word(line, "seed")) {
    trace->seed = strtoull(line->at, NULL, 10);
    return NULL;
  }
  if (!accept_word(line, "against")) return read_step(trace, line);
  if ((size_t)(line->end - line->at) >= sizeof trace->against) return "the path is too long";
  memcpy(trace->against, line->at, (size_t)(line->end - line->at));
  return NULL;
}

static const char *read_header(cursor *line) {
  uint32_t format;
  if (!accept_word(line, "irvet-trace") || !accept_number(line, UINT32_MAX, &format) || !format)
    return "this is no trace of `irvet stress`";
  return format > IRV_TRACE_FORMAT ? "this trace is from a newer irvet" : NULL;
}

bool irv_trace_read(irv_trace *trace, const char *text, irv_buffer *error) {
  if (!strncmp(text, "\xEF\xBB\xBF", 3)) text += 3;
  const char *fault = NULL;
  size_t number = 0;
  for (; !fault && (*text || !number); text = irv_next_line(text)) {
    cursor line = {text, text + strcspn(text, "\r\n")};
    if (line.end[0] == '\r' && line.end[1] && line.end[1] != '\n') {
      irv_buffer_printf(error, "line %zu of the trace ends in a lone carriage return", number + 1);
      return false;
    }
    if (number++ && accept_word(&line, "start")) {
      text = irv_next_line(text);
      if (strlen(text) >= sizeof trace->start)
        fault = "the starting text is too long";
      else
        memcpy(trace->start, text, strlen(text));
      break;
    }
    fault = number == 1 ? read_header(&line) : read_line(trace, &line);
  }
  if (fault) irv_buffer_printf(error, "line %zu of the trace: %s", number, fault);
  return !fault;
}
