#include "oracle/interp/run.h"

#include "ir/core/constant.h"
#include "oracle/interp/access.h"
#include "oracle/interp/call.h"
#include "oracle/interp/constant.h"
#include "oracle/interp/describe.h"
#include "oracle/model/linkage.h"

typedef struct launch {
  const irv_function *function;
  irv_value *const *arguments;
} launch;

static bool takes_command_line(const irv_function *function) {
  const irv_type *type = irv_function_type(function);
  return irv_symbol_is(function->global.value.name, "main") && type->num_members == 2 &&
         irv_type_is_int(type->members[0]) && type->members[0]->bits <= 64 &&
         irv_type_is_pointer(type->members[1]);
}

// Gives main one argument, an empty name.
static void make_command_line(irv_machine *machine, const irv_type *pointer, irv_word *words) {
  const uint64_t size = irv_layout_store_size(machine->program->layout, pointer);
  irv_object *name = irv_allocate(machine, IRV_OBJECT_OUTSIDE, 1, 1);
  irv_object *list = irv_allocate(machine, IRV_OBJECT_OUTSIDE, 2 * size, size & -size);
  if (!name || !list) return;
  name->zeroed = list->zeroed = true;
  words[0].bits = 1;
  words[1] = irv_pointer_to(list);
  const irv_word first = irv_pointer_to(name);
  irv_store(machine, &words[1], pointer, size, 1, &first);
}

static void give_arguments(void *self, irv_machine *machine, irv_word *words) {
  const launch *it = self;
  if (irv_symbol_is(it->function->global.value.name, "main") &&
      irv_has_constructors(machine->program->module))
    irv_stop(machine, IRV_END_UNSUPPORTED, "llvm.global_ctors");
  const irv_type *type = irv_function_type(it->function);
  if (!it->arguments && takes_command_line(it->function))
    make_command_line(machine, type->members[1], words);
  for (size_t i = 0; it->arguments && i < type->num_members; i++) {
    irv_evaluate_constant(machine, it->arguments[i], words);
    words += irv_words_of(type->members[i]);
  }
}

static irv_run_status status_of(const irv_run_state *run) {
  switch (run->end) {
  case IRV_END_RETURNED: return IRV_RUN_RETURNED;
  case IRV_END_UB: return IRV_RUN_UNDEFINED;
  case IRV_END_EXHAUSTED: return IRV_RUN_EXHAUSTED;
  case IRV_END_UNSUPPORTED: return IRV_RUN_UNSUPPORTED;
  default: return run->exited ? IRV_RUN_EXITED : IRV_RUN_STUCK;
  }
}

static irv_run_result sum_up(irv_machine *machine, const irv_function *function) {
  const irv_run_state *run = &machine->run;
  irv_run_result result = {.status = status_of(run), .code = run->exit_status, .steps = run->steps};
  result.determined = !machine->choices.count && !run->boundless && !run->open && !run->inexact;
  result.output = machine->output;
  machine->output = (irv_buffer){0};
  const irv_type *type = irv_function_type(function)->element;
  if (result.status == IRV_RUN_RETURNED) {
    irv_describe_value(&result.value, machine, type, run->result);
    for (size_t i = 0; i < irv_words_of(type); i++) result.determined &= !run->result[i].state;
    if (irv_type_is_int(type) && type->bits <= 64)
      result.code = irv_signed_of(run->result->bits, type->bits);
  }
  irv_describe_trace(&result.report, machine, IRV_TRACE_ENDS, "");
  if (run->exited)
    irv_buffer_printf(&result.report, "exits with status %lld\n", (long long)run->exit_status);
  else
    irv_describe_end(&result.report, machine, function, "");
  return result;
}

irv_run_result irv_run(const irv_function *function, irv_value *const *arguments,
                       const irv_run_options *options) {
  const irv_run_options given = options ? *options : (irv_run_options){0};
  irv_program program = {0};
  irv_program_start(&program, function->global.module, irv_llvm_rules_of(given.llvm));
  irv_input input = {0};
  irv_input_add_arguments(&input, function);
  const irv_chance chance = {.self = &(launch){function, arguments}, .arguments = give_arguments};
  irv_machine machine = {.program = &program,
                         .setting = {.chance = &chance},
                         .input = &input,
                         .fuel = given.fuel ? given.fuel : IRV_DEFAULT_RUN_FUEL};
  irv_machine_run(&machine, function, &(irv_policy){.checked = given.trace});
  const irv_run_result result = sum_up(&machine, function);
  irv_machine_free(&machine);
  irv_input_free(&input);
  irv_program_free(&program);
  return result;
}

void irv_run_result_free(irv_run_result *result) {
  irv_buffer_free(&result->output);
  irv_buffer_free(&result->value);
  irv_buffer_free(&result->report);
}
