// Recording failures, and saying where they are.
#include "checker/checker.h"

static const struct {
  const char *name;
  irv_check_group group;
} invariants[] = {
#define X(name, spelling, group) {spelling, IRV_CHECK_##group},
    IRV_INVARIANT_TABLE(X)
#undef X
};

const char *irv_invariant_name(irv_invariant invariant) { return invariants[invariant].name; }

// Bytes that could upset a terminal are escaped, as in LLVM's text.
static void put_escaped(irv_buffer *out, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const unsigned char byte = (unsigned char)bytes[i];
    if (byte < ' ' || byte > '~')
      irv_buffer_printf(out, "\\%02X", byte);
    else
      irv_buffer_putc(out, (char)byte);
  }
}

// Returns the number that an unnamed local has in LLVM's text.
static size_t slot_of(const irv_function *function, const irv_value *local) {
  size_t slot = 0;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    if (&function->arguments[i].value == local) return slot;
    slot += !function->arguments[i].value.name;
  }
  IRV_FOR_EACH_BLOCK (block, function) {
    if (&block->value == local) return slot;
    slot += !block->value.name;
    IRV_FOR_EACH_INST (inst, block) {
      if (&inst->value == local) return slot;
      slot += !inst->value.name && !irv_type_is_void(inst->value.type);
    }
  }
  return slot;
}

// `function` is NULL where its lists cannot be trusted.
static void put_name(irv_buffer *out, const irv_function *function, const irv_value *value) {
  irv_buffer_putc(out, irv_is_global(value) ? '@' : '%');
  if (value->name)
    put_escaped(out, value->name->data, value->name->size);
  else if (function && irv_is_local(value))
    irv_buffer_put_uint(out, slot_of(function, value));
  else
    irv_buffer_puts(out, "(unnamed)");
}

static char *describe_place(const irv_failure *failure, bool lists_hold) {
  irv_buffer out = {0};
  const irv_function *numbered = lists_hold ? failure->function : NULL;
  const irv_value *value = failure->value;
  const irv_inst *inst = irv_as_inst(value);
  const irv_block *block = inst ? inst->block : irv_as_block(value);
  if (failure->function)
    put_name(&out, NULL, irv_function_value(failure->function));
  else if (value && irv_is_global(value))
    put_name(&out, NULL, value);
  if (block) {
    irv_buffer_puts(&out, out.size ? ", block " : "block ");
    put_name(&out, numbered, &block->value);
  }
  if (inst || irv_as_argument(value)) {
    if (out.size) irv_buffer_puts(&out, ", ");
    if (!irv_type_is_void(value->type)) put_name(&out, numbered, value);
    if (inst && !irv_type_is_void(value->type)) irv_buffer_puts(&out, " = ");
    if (inst) irv_buffer_puts(&out, irv_inst_name(inst));
  }
  if (failure->node && failure->node->kind != IRV_NODE_TUPLE)
    irv_buffer_printf(&out, "%s!%s", out.size ? ", " : "", irv_node_kind_name(failure->node->kind));
  return irv_buffer_take(&out);
}

bool irv_check_fail(irv_checker *c, irv_invariant invariant, const char *format, ...) {
  const irv_check_group group = invariants[invariant].group;
  const bool is_rule = group == IRV_CHECK_RULES || group == IRV_CHECK_DEBUG_INFO;
  if (is_rule && !(c->groups & group)) return false;
  const bool debug_info = group == IRV_CHECK_DEBUG_INFO && !c->firm;
  size_t *count = debug_info ? &c->num_debug_faults : &c->num_errors;
  if (++*count > c->limit || !c->failures) return false;

  irv_buffer raw = {0};
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&raw, format, arguments);
  va_end(arguments);
  irv_buffer message = {0};
  put_escaped(&message, raw.data, raw.size);
  irv_buffer_free(&raw);

  irv_failure failure = {.invariant = invariant,
                         .name = invariants[invariant].name,
                         .debug_info = debug_info,
                         .message = irv_buffer_take(&message),
                         .function = c->function ? c->function : irv_as_function(c->at),
                         .value = c->at,
                         .node = c->node};
  if (!failure.function && c->at && irv_is_local(c->at))
    failure.function = irv_value_function(c->at);
  failure.where = describe_place(&failure, is_rule);
  IRV_PUSH(*c->failures, failure);
  return false;
}

const irv_failure *irv_failures_first_error(const irv_failures *failures) {
  for (size_t i = 0; i < failures->count; i++)
    if (!failures->items[i].debug_info) return &failures->items[i];
  return NULL;
}

void irv_failure_describe(irv_buffer *out, const irv_failure *failure) {
  if (*failure->where) irv_buffer_printf(out, "%s: ", failure->where);
  irv_buffer_printf(out, "%s [%s]", failure->message, failure->name);
}

void irv_failures_free(irv_failures *failures) {
  for (size_t i = 0; i < failures->count; i++) {
    free(failures->items[i].message);
    free(failures->items[i].where);
  }
  IRV_VEC_FREE(*failures);
}
