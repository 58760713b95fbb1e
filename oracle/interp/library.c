#include "oracle/interp/library.h"

#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/unknown.h"

#include <math.h>

enum { ERRNO_BYTES = 4 };

// Below the blocks that testing places.
enum { ERRNO_ADDRESS = 0x80 };

static void do_integer_function(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *x = words + op->in[0];
  const uint64_t bits = x->bits;
  uint64_t result;
  switch (op->library->meaning) {
  case IRV_LIBRARY_ISDIGIT: result = bits - '0' < 10; break;
  case IRV_LIBRARY_ISASCII: result = bits < 128; break;
  case IRV_LIBRARY_TOASCII: result = bits & 127; break;
  case IRV_LIBRARY_FFS: result = (uint64_t)__builtin_ffsll((long long)bits); break;
  default: result = bits ? 64 - (uint64_t)__builtin_clzll(bits) : 0; break;
  }
  irv_return_integer(op, words, result);
  if (x->state & IRV_POISON)
    words[op->out] = *x;
  else if (x->state)
    irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
}

// Where there is an outside, exit and abort are calls like any other to it.
static void do_exit(irv_machine *machine, const irv_op *op, irv_word *words) {
  if (machine->setting.source) {
    irv_call_unknown(machine, op, irv_call_function(irv_as_inst(op->value)), words);
    return;
  }
  machine->run.exited = irv_call_num_arguments(irv_as_inst(op->value));
  if (machine->run.exited)
    machine->run.exit_status = irv_signed_of(words[op->in[0]].bits, irv_op_type(op, 0)->bits);
  irv_stop(machine, IRV_END_NEVER, "it calls abort");
}

static void do_no_effect(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine;
  irv_return_integer(op, words, 0);
}

// Returns the object of errno, or NULL if no run in this input has asked where that is.
static irv_object *errno_object(irv_machine *machine) {
  const irv_input *input = machine->input;
  for (size_t i = 0; i < input->blocks.count; i++)
    if (input->blocks.items[i].address == ERRNO_ADDRESS &&
        input->blocks.items[i].size <= ERRNO_BYTES)
      return irv_object_of_block(machine, (irv_block_id)i + 1);
  return NULL;
}

bool irv_is_errno(const irv_object *object) {
  return object->kind == IRV_OBJECT_OUTSIDE && object->address == ERRNO_ADDRESS &&
         object->size <= ERRNO_BYTES;
}

static void do_errno_location(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_input_block block = {IRV_BLOCK_OUTSIDE, ERRNO_ADDRESS, ERRNO_BYTES, .has_fill = true};
  if (!errno_object(machine)) {
    if (irv_input_find_room(machine->input, ERRNO_ADDRESS, ERRNO_BYTES, 1, 0) != ERRNO_ADDRESS)
      irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_ADDRESS);
    irv_input_add_block(machine->input, block);
  }
  machine->run.lenient = true;
  words[op->out] = irv_pointer_to(errno_object(machine));
}

// Returns the errno that a result stands for, or 0. Whether an underflow sets it is left open by C.
static uint8_t error_of(const irv_op *op, const irv_word *words) {
  const irv_float_format *format = irv_float_format_of(op->value->type);
  bool is_finite = true;
  for (size_t i = 0; i < op->scalar.arity; i++) {
    const irv_word *in = words + op->in[i];
    const double x =
        irv_type_is_float(op->scalar.in[i]) ? irv_float_to_double(format, in->bits) : 0;
    if (in->state || isnan(x)) return 0;
    is_finite &= isfinite(x) != 0;
  }
  const double result = irv_float_to_double(format, words[op->out].bits);
  return isnan(result) ? IRV_ERRNO_DOMAIN : isinf(result) && is_finite ? IRV_ERRNO_RANGE : 0;
}

void irv_set_errno(irv_machine *machine, uint8_t error) {
  irv_object *object = errno_object(machine);
  irv_byte bytes[ERRNO_BYTES] = {{0}};
  bytes[machine->program->layout->big_endian ? ERRNO_BYTES - 1 : 0].bits = error;
  if (object && object->size == ERRNO_BYTES)
    irv_write_bytes(machine, object, 0, ERRNO_BYTES, bytes);
}

// LLVM keeps every domain error, so a run notes those for its caller. It overlooks many an
// overflow, which therefore counts only for code that has asked where errno is.
void irv_do_math(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_lanes(machine, op, words);
  irv_approximate_function(machine, op, words);
  irv_memory_effects effects = op->library->effects & irv_call_effects(irv_as_inst(op->value));
  if (!effects) return;
  const uint8_t error = op->operation->flags ? 0 : error_of(op, words);
  if (error) irv_set_errno(machine, error);
  effects &= machine->frame->all_effects;
  if (error && (machine->setting.is_target || (effects && !errno_object(machine))))
    machine->run.math_error = error;
  // Where a target's result is in doubt, so is whether it had an error.
  if (machine->setting.is_target && (op->operation->flags || words[op->out].state))
    machine->run.math_error = IRV_ERRNO_DOMAIN;
}

bool irv_passes_size_check(irv_machine *machine, const irv_op *op, const irv_word *words,
                           uint64_t size) {
  if (!op->library || !(op->library->traits & IRV_LIBRARY_CHECKS_SIZE)) return true;
  const irv_word *room = words + op->in[irv_call_num_arguments(irv_as_inst(op->value)) - 1];
  // What llvm.objectsize gives is never less than a defined write needs.
  if (room->state & IRV_UNKNOWN_BITS && machine->run.inexact) return true;
  if (!irv_require_fixed(machine, room, "a library function is given poison or undef"))
    return false;
  if (size > room->bits) irv_stop_forever(machine, true);
  return irv_running(machine);
}

static void do_mempcpy(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_memcpy(machine, op, words);
  if (!(words[op->out].state & IRV_POISON)) words[op->out].bits += words[op->in[2]].bits;
}

irv_handler *irv_library_handler(irv_library_meaning meaning) {
#define DOES(name, handler) [IRV_LIBRARY_##name] = handler
  static irv_handler *const handlers[IRV_NUM_LIBRARY_MEANINGS] = {
      DOES(ALLOCATOR, irv_do_allocator),
      DOES(ARITHMETIC, irv_do_math),
      DOES(MEMCPY, irv_do_memcpy),
      DOES(MEMPCPY, do_mempcpy),
      DOES(MEMMOVE, irv_do_memmove),
      DOES(MEMSET, irv_do_memset),
      DOES(MEMCMP, irv_do_memcmp),
      DOES(BCMP, irv_do_memcmp),
      DOES(MEMCHR, irv_do_memchr),
      DOES(MEMRCHR, irv_do_memchr),
      DOES(STRLEN, irv_do_strlen),
      DOES(STRCMP, irv_do_strcmp),
      DOES(STRCHR, irv_do_strchr),
      DOES(STRRCHR, irv_do_strchr),
      DOES(STRCPY, irv_do_strcpy),
      DOES(STPCPY, irv_do_strcpy),
      DOES(STRCAT, irv_do_strcat),
      DOES(MEMCCPY, irv_do_memccpy),
      DOES(BZERO, irv_do_bzero),
      DOES(BCOPY, irv_do_bcopy),
      DOES(STRSPN, irv_do_strspn),
      DOES(STRCSPN, irv_do_strspn),
      DOES(STRSTR, irv_do_strstr),
      DOES(STRTOL, irv_do_strtol),
      DOES(STRTOUL, irv_do_strtol),
      DOES(STRDUP, irv_do_strdup),
      DOES(FFS, do_integer_function),
      DOES(FLS, do_integer_function),
      DOES(ISDIGIT, do_integer_function),
      DOES(ISASCII, do_integer_function),
      DOES(TOASCII, do_integer_function),
      DOES(PRINTF, irv_do_printf),
      DOES(FPRINTF, irv_do_printf),
      DOES(SPRINTF, irv_do_printf),
      DOES(PUTS, irv_do_puts),
      DOES(PUTCHAR, irv_do_putchar),
      DOES(FWRITE, irv_do_fwrite),
      DOES(EXIT, do_exit),
      DOES(ERRNO_LOCATION, do_errno_location),
      DOES(NO_EFFECT, do_no_effect),
  };
  return handlers[meaning];
}
