#include "oracle/interp/run.h"

#include "cli/command.h"
#include "driver/judge/load.h"
#include "ir/text/parse.h"

#include <jansson.h>
#include <stdio.h>

static const struct {
  const char *name;
  irv_exit status;
} endings[] = {
    [IRV_RUN_RETURNED] = {"returned", IRV_EXIT_OK},
    [IRV_RUN_EXITED] = {"exited", IRV_EXIT_OK},
    [IRV_RUN_STUCK] = {"stuck", IRV_EXIT_UNDECIDED},
    [IRV_RUN_UNDEFINED] = {"undefined", IRV_EXIT_FINDING},
    [IRV_RUN_EXHAUSTED] = {"exhausted", IRV_EXIT_UNDECIDED},
    [IRV_RUN_UNSUPPORTED] = {"unsupported", IRV_EXIT_UNDECIDED},
};

// Returns the function named, else main, else the only definition.
static const irv_function *find_function(const irv_module *module, const char *name) {
  const irv_function *found =
      irv_module_find_function(module, name ? name + (*name == '@') : "main");
  if (found && found->first) return found;
  if (name) {
    irv_cli_fail("the module defines no function %s", name);
    return NULL;
  }
  size_t count = 0;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->first) found = function;
    count += function->first != NULL;
  }
  if (count == 1) return found;
  irv_cli_fail("the module defines %zu functions and no main: name one with --function", count);
  return NULL;
}

static bool parse_arguments(irv_module *module, const irv_function *function,
                            const char *const *words, size_t count, irv_value **out) {
  if (count != function->num_arguments) {
    irv_cli_fail("arguments: the function takes %u, not %zu", function->num_arguments, count);
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    irv_diagnostic diagnostic = {0};
    out[i] = irv_parse_constant(module, type, words[i], &diagnostic);
    if (!out[i]) irv_cli_fail("argument %zu, '%s': %s", i + 1, words[i], diagnostic.message);
    if (!out[i]) return false;
  }
  return true;
}

// What is not UTF-8 cannot be a JSON string, so it becomes an array of bytes.
static json_t *json_of(irv_buffer *text) {
  json_t *json = json_stringn(irv_buffer_text(text), text->size);
  if (json) return json;
  json = json_array();
  for (size_t i = 0; i < text->size; i++)
    json_array_append_new(json, json_integer((uint8_t)text->data[i]));
  return json;
}

static void print_result(irv_run_result *result, bool as_json) {
  if (as_json) {
    json_t *line = json_pack("{ss so so so sb sI}", "status", endings[result->status].name, "value",
                             json_of(&result->value), "output", json_of(&result->output), "report",
                             json_of(&result->report), "determined", result->determined, "steps",
                             (json_int_t)result->steps);
    json_dumpf(line, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(line);
    return;
  }
  const irv_buffer *output = &result->output;
  if (output->size) fwrite(output->data, 1, output->size, stdout);
  if (output->size && output->data[output->size - 1] != '\n') putchar('\n');
  fputs(irv_buffer_text(&result->report), stdout);
  if (!result->determined && result->status <= IRV_RUN_EXITED)
    puts("other runs may differ: this one rests on a freeze, undef, NaN, address or approximation");
}

static irv_exit run_module(const irv_args *args, irv_module *module, unsigned llvm) {
  const irv_function *function = find_function(module, irv_arg_text(args, "--function", NULL));
  if (!function) return IRV_EXIT_USAGE;
  const size_t count = args->operands.count - 1;
  const bool by_default = !count && irv_symbol_is(function->global.value.name, "main");
  irv_value **arguments = IRV_NEW_ARRAY(irv_value *, count + 1);
  irv_exit status = IRV_EXIT_USAGE;
  if (by_default || parse_arguments(module, function, args->operands.items + 1, count, arguments)) {
    const irv_run_options options = {llvm, irv_arg_number(args, "--fuel", 0),
                                     irv_arg_given(args, "--trace")};
    irv_run_result result = irv_run(function, by_default ? NULL : arguments, &options);
    print_result(&result, irv_arg_given(args, "--json"));
    status = endings[result.status].status;
    irv_run_result_free(&result);
  }
  free((void *)arguments);
  return status;
}

static irv_exit run(const irv_args *args) {
  irv_context *context = irv_context_create();
  const unsigned llvm = (unsigned)irv_arg_number(args, "--llvm", 0);
  irv_module *module = irv_load_file(context, args->operands.items[0], llvm, NULL);
  const irv_exit status = module ? run_module(args, module, llvm) : IRV_EXIT_USAGE;
  irv_context_destroy(context);
  return status;
}

static const irv_option options[] = {
    {"--function", .help = "the function to run (default: main, or the only one)"},
    {"--fuel", IRV_OPTION_NUMBER, "N", "instructions to execute at most (default 2000000000)", 1},
    {"--trace", IRV_OPTION_FLAG, NULL, "list the first and last values computed"},
    {"--llvm"},
    {"--json"},
    {0}};

const irv_command irv_command_run = {
    "run",
    "FILE [OPTION...] [ARG...]",
    "Interpret a function, and explain any undefined behaviour",
    "Each ARG is a constant as LLVM writes it, without the type: 5, -1, poison, 1.5,\n"
    "null, @g or '<i8 1, i8 2>'. Prints what the program prints, then how it ended.\n"
    "Exits with 1 on undefined behaviour, and with 3 if it does not come to an end.",
    options,
    1,
    IRV_ANY_NUMBER,
    run};
