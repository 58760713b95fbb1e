#include "oracle/model/startup.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/memory.h"
#include "oracle/model/library.h"

enum { FUEL = 20000000, MAX_VARIABLE_BYTES = 1 << 24 };

const irv_value *irv_special_list(const irv_module *module, const char *name) {
  const irv_global *list =
      irv_module_find(module, irv_symbol_find(module->context, name, strlen(name)));
  const bool is_array =
      list && list->value.kind == IRV_VALUE_VARIABLE && list->value_type->kind == IRV_TYPE_ARRAY;
  return is_array ? irv_global_target(list) : NULL;
}

irv_structors irv_structors_of(const irv_module *module, const char *name) {
  irv_structors list = {0};
  const irv_value *array = irv_special_list(module, name);
  for (size_t i = 0; array && i < array->num_operands; i++) {
    const irv_value *fields = irv_operand(array, i);
    if (fields->num_operands < 2 || irv_const_is_null(irv_operand(fields, 1))) continue;
    irv_structor entry = {.function = irv_strip_pointer_casts(irv_operand(fields, 1))};
    irv_const_to_uint(irv_operand(fields, 0), &entry.priority);
    if (fields->num_operands > 2 && !irv_const_is_null(irv_operand(fields, 2)))
      entry.data = irv_strip_pointer_casts(irv_operand(fields, 2));
    IRV_PUSH(list, entry);
    size_t at = list.count - 1;
    for (; at && list.items[at - 1].priority > entry.priority; at--)
      list.items[at] = list.items[at - 1];
    list.items[at] = entry;
  }
  return list;
}

// Returns the constant for a pointer into a global, or NULL.
static irv_value *pointer_constant(const irv_machine *machine, const irv_type *type,
                                   const irv_word *word) {
  const irv_object *object = irv_base_at(machine, word->block);
  if (!object) return irv_const_uint(type, word->bits);
  if (object->kind != IRV_OBJECT_GLOBAL || object->maker->type != type) return NULL;
  irv_value *operands[] = {
      (irv_value *)object->maker,
      irv_const_uint(irv_type_int(type->context, 64), word->bits - object->address)};
  const irv_operation gep = {.code = IRV_OP_GEP, .type = irv_type_int(type->context, 8)};
  return word->bits == object->address ? operands[0]
                                       : irv_const_expression(&gep, type, operands, 2);
}

// Returns the constant for a scalar or vector, or NULL if there is none.
static irv_value *constant_of_words(const irv_machine *machine, const irv_type *type,
                                    const irv_word *words) {
  if (irv_type_is_vector(type)) {
    irv_value **lanes = IRV_NEW_ARRAY(irv_value *, type->count);
    bool complete = true;
    for (size_t i = 0; complete && i < type->count; i++) {
      lanes[i] =
          constant_of_words(machine, type->element, words + i * irv_scalar_words(type->element));
      complete = lanes[i];
    }
    irv_value *vector = complete ? irv_const_aggregate(type, lanes) : NULL;
    free((void *)lanes);
    return vector;
  }
  if (words->state & IRV_POISON) return irv_const_poison(type);
  const uint32_t bits = irv_scalar_bits(machine->program->layout, type);
  if (words->state == IRV_UNDEF && words->unknown == irv_word_mask(bits, 0))
    return irv_const_undef(type);
  if (words->state) return NULL;
  if (irv_type_is_pointer(type)) return pointer_constant(machine, type, words);
  uint64_t *number = IRV_NEW_ARRAY(uint64_t, irv_scalar_words(type));
  for (size_t i = 0; i < irv_scalar_words(type); i++) number[i] = words[i].bits;
  irv_value *constant = irv_const_from_words(type, number, irv_scalar_words(type));
  free(number);
  return constant;
}

// Returns the constant that `bytes` hold, which is `before` where none was written; or NULL.
static irv_value *constant_of_bytes(irv_machine *machine, irv_value *before, irv_byte *bytes) {
  const irv_layout *layout = machine->program->layout;
  const irv_type *type = before->type;
  const uint64_t size = irv_layout_store_size(layout, type);
  uint64_t untouched = 0;
  while (untouched < size && !(bytes[untouched].state & IRV_WRITTEN)) untouched++;
  if (untouched == size) return before;
  if (!irv_type_is_aggregate(type)) {
    if (irv_unsupported_type(layout, type)) return NULL;
    irv_word *words = IRV_NEW_ARRAY(irv_word, irv_words_of(type));
    irv_decode(machine, type, bytes, words);
    irv_value *constant = constant_of_words(machine, type, words);
    free(words);
    return constant;
  }
  irv_value **members = IRV_NEW_ARRAY(irv_value *, type->count);
  bool complete = true;
  for (size_t i = 0; complete && i < type->count; i++) {
    irv_value *member = irv_const_element(before, i);
    complete = member && (members[i] = constant_of_bytes(
                              machine, member, bytes + irv_member_offset(layout, type, i)));
  }
  irv_value *aggregate = complete ? irv_const_aggregate(type, members) : NULL;
  free((void *)members);
  return aggregate;
}

static const char *name_of(const irv_value *global) {
  return global->name ? global->name->data : "<unnamed>";
}

// Keeps what a run has left in a variable. Returns why it cannot, on the heap, or NULL.
static char *keep_contents(irv_startup *startup, irv_machine *machine, irv_object *object) {
  const irv_global *global = irv_as_global(object->maker);
  bool is_written = false;
  for (size_t i = 0; i < object->pages.count; i++) is_written |= object->pages.items[i]->written;
  if (irv_global_is_interposable(global) || global->props.externally_initialized ||
      (is_written && global->props.thread_local_mode))
    return irv_format("uses @%s, whose initializer may not be what the program sees",
                      name_of(object->maker));
  if (!is_written) return NULL;
  irv_value *constant = NULL;
  if (object->size <= MAX_VARIABLE_BYTES) {
    irv_byte *bytes = IRV_NEW_ARRAY(irv_byte, object->size);
    irv_read_bytes(machine, object, 0, object->size, bytes);
    constant = constant_of_bytes(machine, irv_initializer_in(startup, global), bytes);
    free(bytes);
  }
  if (!constant) return irv_format("leaves no plain constant in @%s", name_of(object->maker));
  if (irv_map_add(&startup->initializers, global)) IRV_PUSH(startup->written, global);
  irv_map_put(&startup->initializers, global, constant);
  return NULL;
}

// Returns why a run that has ended is none that initialisers can stand for, or NULL.
static char *obstacle(irv_startup *startup, const irv_machine *machine) {
  const irv_run_state *run = &machine->run;
  const irv_inst *last = run->op ? irv_as_inst(run->op->value) : NULL;
  const irv_function *callee = last && irv_inst_is_call(last) ? irv_call_function(last) : NULL;
  if (machine->output.size) {
    startup->is_visible = true;
    return irv_strdup("prints");
  }
  if (run->end == IRV_END_UNSUPPORTED && callee && !callee->first) {
    startup->is_visible = !callee->intrinsic && irv_call_effects(last) & IRV_EFFECTS_WRITE &&
                          !irv_is_library_name(callee->global.value.name);
    return irv_format("calls @%s", name_of(irv_function_value(callee)));
  }
  if (run->end != IRV_END_RETURNED)
    return irv_format("could not be run to its end (%s)", run->why ? run->why : "it unwinds");
  return NULL;
}

static void run_constructor(irv_startup *startup, irv_program *program, const irv_value *entry) {
  const irv_function *function = irv_as_function(entry);
  if (!function || !irv_is_followed(function) || function->num_arguments) {
    startup->is_visible = function && !function->first;
    startup->why = irv_strdup("has no body here that can be run");
    return;
  }
  irv_input input = {0};
  irv_input_add_arguments(&input, function);
  irv_machine machine = {.program = program,
                         .setting = {.chance = &(irv_chance){0}, .startup = startup},
                         .input = &input,
                         .fuel = FUEL};
  irv_machine_run(&machine, function, &(irv_policy){0});
  startup->why = obstacle(startup, &machine);
  machine.run.end = IRV_RUNNING; // reading a variable may evaluate the rest of its initialiser
  for (size_t i = 0; i < machine.objects.count && !startup->why; i++) {
    irv_object *object = machine.objects.items[i];
    if (object->kind == IRV_OBJECT_GLOBAL && object->pages.count)
      startup->why = keep_contents(startup, &machine, object);
  }
  irv_machine_free(&machine);
  irv_input_free(&input);
}

irv_startup irv_run_dropped_constructors(const irv_module *source, const irv_module *target,
                                         unsigned llvm) {
  irv_startup startup = {0};
  irv_structors before = irv_structors_of(source, "llvm.global_ctors");
  irv_structors after = irv_structors_of(target, "llvm.global_ctors");
  irv_program program = {0};
  size_t kept = 0;
  for (size_t i = 0; before.count > after.count && i < before.count && !startup.why; i++) {
    const irv_structor *entry = &before.items[i];
    if (kept < after.count && after.items[kept].function->name == entry->function->name) {
      kept++;
      continue;
    }
    if (!program.module) irv_program_start(&program, source, irv_llvm_rules_of(llvm));
    const size_t written = startup.written.count;
    run_constructor(&startup, &program, entry->function);
    if (!startup.why && startup.written.count > written && kept &&
        after.items[0].priority < entry->priority)
      startup.why = irv_strdup("has to run after one that is still there");
    if (startup.why) startup.failed = entry->function;
  }
  irv_program_free(&program);
  IRV_VEC_FREE(before);
  IRV_VEC_FREE(after);
  return startup;
}

void irv_startup_free(irv_startup *startup) {
  irv_map_free(&startup->initializers);
  IRV_VEC_FREE(startup->written);
  free(startup->why);
  *startup = (irv_startup){0};
}
