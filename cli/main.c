// The program's entry: finds the command, and prints help.
#include "cli/options.h"

#include "command_list.h"
#include "driver/build/preload/protocol.h"
#include "driver/build/stand_in.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

#define X(name) extern const irv_command irv_command_##name;
IRV_COMMAND_LIST(X)
#undef X

#define X(name) &irv_command_##name,
static const irv_command *const commands[] = {IRV_COMMAND_LIST(X) NULL};
#undef X

irv_exit irv_cli_fail(const char *format, ...) {
  irv_buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&message, format, arguments);
  va_end(arguments);
  return irv_cli_fail_with(&message);
}

irv_exit irv_cli_fail_with(irv_buffer *error) {
  while (error->size && error->data[error->size - 1] == '\n') error->size--;
  fflush(stdout);
  fprintf(stderr, "irvet: %s\n", irv_buffer_text(error));
  irv_buffer_free(error);
  return IRV_EXIT_USAGE;
}

static void print_overview(FILE *out) {
  fputs("irvet finds the bugs in a compiler pass.\n\n"
        "usage: irvet COMMAND [ARGUMENT...]\n"
        "       irvet COMMAND --help\n"
        "       irvet --version\n\ncommands:\n",
        out);
  for (const irv_command *const *command = commands; *command; command++)
    fprintf(out, "  %-8s %s\n", (*command)->name, (*command)->summary);
  fputs("\nexit status:\n"
        "  0  all is well\n"
        "  1  a finding, or invalid IR from `check`\n"
        "  2  bad usage, unreadable input or a missing program\n"
        "  3  nothing wrong was found, but the question is undecided\n",
        out);
}

static void print_help(const irv_args *args) {
  const irv_command *command = args->command;
  printf("%s.\n\n", command->summary);
  for (const char *form = command->usage; *form;) {
    const size_t size = strcspn(form, "\n");
    printf("%-6s irvet %s %.*s\n", form == command->usage ? "usage:" : "", command->name, (int)size,
           form);
    form += size + (form[size] != '\0');
  }
  if (command->details) printf("\n%s\n", command->details);
  if (args->options.count) puts("\noptions:");
  for (size_t i = 0; i < args->options.count; i++) {
    const irv_option *option = &args->options.items[i].option;
    printf("  %s %-*s %s%s\n", option->name, IRV_MAX(21 - (int)strlen(option->name), 0),
           option->value_name ? option->value_name : "", option->help,
           option->type == IRV_OPTION_LIST ? " (may be repeated)" : "");
  }
}

static bool is_help(const char *word) { return !strcmp(word, "--help") || !strcmp(word, "-h"); }

static irv_exit run_command(const char *name, int count, char *const *words, bool help) {
  const irv_command *const *command = commands;
  while (*command && strcmp((*command)->name, name) != 0) command++;
  if (!*command) return irv_cli_fail("unknown command '%s' (see `irvet --help`)", name);
  for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++) help |= is_help(words[i]);

  irv_args args;
  irv_args_init(&args, *command);
  irv_buffer error = {0};
  irv_exit status = IRV_EXIT_OK;
  if (help) {
    print_help(&args);
  } else if (irv_args_parse(&args, count, words, &error)) {
    status = (*command)->run(&args);
  } else {
    irv_buffer_printf(&error, " (see `irvet %s --help`)", name);
    status = irv_cli_fail_with(&error);
  }
  irv_args_free(&args);
  return status;
}

static irv_exit dispatch(int argc, char *const *argv) {
  if (argc < 2) {
    print_overview(stderr);
    return IRV_EXIT_USAGE;
  }
  const bool help = is_help(argv[1]) || !strcmp(argv[1], "help");
  if (help && argc > 2) return run_command(argv[2], 0, NULL, true);
  if (help)
    print_overview(stdout);
  else if (!strcmp(argv[1], "--version"))
    puts("irvet " IRV_VERSION);
  else
    return run_command(argv[1], argc - 2, argv + 2, false);
  return IRV_EXIT_OK;
}

int main(int argc, char **argv) {
  signal(SIGCHLD, SIG_DFL); // if the caller ignored it, no child's status could be read
  if (argc > 2 && !strcmp(argv[1], IRV_WATCHED_CALL)) return irv_stand_in_for_compiler(argv + 2);
  const irv_exit status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    return (int)irv_cli_fail("cannot write to standard output: %s", strerror(errno));
  return (int)status;
}
