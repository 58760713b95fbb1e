#include "driver/subject/crash_log.h"

#include "ir/support/alloc.h"
#include "ir/support/buffer.h"
#include "ir/support/text.h"

#include <ctype.h>

enum { TOP_FRAMES = 3 };

static const char *in_line(const char *line, const char *part) {
  return memmem(line, strcspn(line, "\n"), part, strlen(part));
}

const char *irv_log_decline(const char *log) {
  static const char *const declines[] = {
      "LICM requires MemorySSA", "unsupported expression in static initializer",
      "failed to perform tail call elimination", "SSE register return with SSE disabled"};
  for (size_t i = 0; i < IRV_COUNT_OF(declines); i++)
    if (strcasestr(log, declines[i])) return declines[i];
  return NULL;
}

const char *irv_log_rejection(const char *log) {
  if (strstr(log, "error: input module is broken")) return log;
  for (const char *line = log; *line; line = irv_next_line(line)) {
    const char *place = in_line(line, "<stdin>:"), *error = in_line(line, ": error: ");
    if (place && error) return error + strlen(": error: ");
  }
  return NULL;
}

bool irv_log_says_broken(const char *log) {
  return strstr(log, "Broken module found") || strstr(log, "Broken function found");
}

const char *irv_log_first_complaint(const char *log) {
  while (in_line(log, "warning:") || in_line(log, "remark:") || irv_after_prefix(log, "BISECT:"))
    log = irv_next_line(log);
  return log;
}

const char *irv_log_cause(const char *log) {
  static const char *const markers[] = {"Assertion ", "LLVM ERROR: ",    "UNREACHABLE executed",
                                        "SUMMARY: ",  "runtime error: ", "error: "};
  for (size_t i = 0; i < IRV_COUNT_OF(markers); i++) {
    const char *found = strstr(log, markers[i]);
    if (found) return found;
  }
  return NULL;
}

// The flags and operands of a node that cannot be selected differ from one case to the next.
static const char *end_of_general(const char *message) {
  const char *node = strstr(message, "Cannot select: ") ? strstr(message, " = ") : NULL;
  if (!node) return message + strlen(message);
  node += strlen(" = ");
  return node + strcspn(node, " <");
}

// A back end's diagnostic first gives the name and the type of the function.
static const char *start_of_general(const char *message) {
  const char *function = strstr(message, ": in function ");
  const char *rest = function ? strstr(function, "): ") : NULL;
  return rest ? rest + strlen("): ") : message;
}

static void add_general(irv_buffer *out, const char *message) {
  for (const char *at = start_of_general(message), *end = end_of_general(message); at < end;) {
    const size_t word = strcspn(at, " ");
    const char *folder = *at == '/' ? memrchr(at, '/', word) : NULL;
    if (folder) {
      at = folder + 1;
    } else if (*at == '%' || *at == '@') {
      irv_buffer_putc(out, *at);
      at += strcspn(at, " ,)'");
    } else if (isdigit((unsigned char)*at)) {
      irv_buffer_putc(out, 'N');
      at += strspn(at, "0123456789abcdefx");
    } else {
      irv_buffer_putc(out, *at++);
    }
  }
}

char *irv_message_in_general(const char *message) {
  irv_buffer out = {0};
  add_general(&out, message);
  return irv_buffer_take(&out);
}

// A frame is "4  libLLVM.so.19.1 0x00007f7ec45e0ce4 llvm::Instruction::getFunction() const + 4",
// or the same after "#4". Returns its function's name, or NULL.
static const char *frame_name(const char *line) {
  static const char *const plumbing[] = {
      "llvm::sys::",   "report_fatal_error",   "libc.so",    "libpthread.so", "llvm_unreachable",
      "SignalHandler", "CrashRecoveryContext", "reportFatal"};
  const char *address = in_line(line, " 0x");
  const char *number = line + strspn(line, " #");
  const size_t digits = strspn(number, "0123456789");
  if (!address || !digits || number[digits] != ' ') return NULL;
  for (size_t i = 0; i < IRV_COUNT_OF(plumbing); i++)
    if (in_line(line, plumbing[i])) return NULL;
  const char *name = address + 1 + strcspn(address + 1, " \n");
  if (irv_after_prefix(name, " in ")) name += strlen(" in");
  return *name == ' ' && (isalpha((unsigned char)name[1]) || name[1] == '_') ? name + 1 : NULL;
}

char *irv_crash_signature(const char *message, const char *log) {
  irv_buffer out = {0};
  add_general(&out, message);
  unsigned frames = 0;
  for (const char *line = log; *line && frames < TOP_FRAMES; line = irv_next_line(line)) {
    const char *name = frame_name(line);
    if (!name) continue;
    irv_buffer_printf(&out, "%s%.*s", frames++ ? " < " : " in ", (int)strcspn(name, "(<+\n"), name);
    while (out.data[out.size - 1] == ' ') out.size--;
  }
  return irv_buffer_take(&out);
}

char *irv_log_last_function(const char *log) {
  const char *last = NULL;
  for (const char *line = log; *line; line = irv_next_line(line)) {
    const char *running = in_line(line, "Running pass"), *name;
    if (!running) continue;
    if ((name = in_line(running, " function ")))
      last = name + strlen(" function ");
    else if ((name = in_line(running, " on ")) && !in_line(name, " on Loop ") &&
             !in_line(name, "module"))
      last = name + strlen(" on ");
  }
  if (!last) return NULL;
  last += strspn(last, "\"'(@");
  return irv_format("%.*s", (int)strcspn(last, "\"'), \n"), last);
}

char *irv_log_last_pass(const char *log) {
  static const char mark[] = "Running pass \"";
  const char *last = NULL;
  for (const char *at = log; (at = strstr(at, mark));) last = at += strlen(mark);
  return last ? irv_format("%.*s", (int)strcspn(last, "\"\n"), last) : NULL;
}
