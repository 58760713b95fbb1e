#include "ir/core/intrinsic.h"

#include "ir/core/module.h"

#include <stdlib.h>

enum { MAX_PARAMETERS = 8 };

#define NONE IRV_EFFECTS_NONE
#define ANY IRV_EFFECTS_ANY
#define READ IRV_EFFECTS_READ
#define WRITE IRV_EFFECTS_WRITE
#define ARG IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ_WRITE)
#define ARG_READ (ARG & READ)
#define ARG_WRITE (ARG & WRITE)
#define HIDDEN IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_READ_WRITE)
#define S IRV_INTRINSIC_SPECULATABLE
#define C IRV_INTRINSIC_COMMUTATIVE
#define T IRV_INTRINSIC_MAY_THROW
#define R IRV_INTRINSIC_MAY_NOT_RETURN
#define N IRV_INTRINSIC_NEVER_RETURNS
#define P IRV_INTRINSIC_PASSES_ON
#define I IRV_INTRINSIC_IDLE

const irv_intrinsic_info irv_intrinsics[IRV_NUM_INTRINSICS] = {
    [IRV_NOT_INTRINSIC] = {"", "", "", ANY, T | R, IRV_LLVM_OLDEST},
    [IRV_UNKNOWN_INTRINSIC] = {"", "", "", ANY, T | R, IRV_LLVM_OLDEST},
#define X(name, ...) {__VA_ARGS__},
    IRV_INTRINSIC_TABLE(X)
#undef X
};

irv_intrinsic irv_intrinsic_of_name(const irv_symbol *name) {
  if (!irv_symbol_starts_with(name, "llvm.")) return IRV_NOT_INTRINSIC;
  const char *rest = name->data + strlen("llvm.");
  irv_intrinsic best = IRV_UNKNOWN_INTRINSIC;
  size_t best_size = 0;
  for (irv_intrinsic each = IRV_UNKNOWN_INTRINSIC + 1; each < IRV_NUM_INTRINSICS; each++) {
    const irv_intrinsic_info *info = &irv_intrinsics[each];
    if (info->name[0] != rest[0]) continue;
    const size_t size = strlen(info->name);
    if (size <= best_size || strncmp(rest, info->name, size) != 0) continue;
    if (rest + size == name->data + name->size || (rest[size] == '.' && *info->overloads)) {
      best = each;
      best_size = size;
    }
  }
  return best;
}

static const char *next_word(const char *word) {
  word += strcspn(word, *word == '{' ? "}" : " ");
  return word + strspn(word, "} ");
}

static const char *second_field(const char *pair) { return next_word(pair + 1); }

// Returns the type that one word of a signature stands for.
static const irv_type *type_of_word(irv_context *context, const char *word,
                                    const irv_type *const *overloads) {
  switch (*word) {
  case '{': {
    const irv_type *first = type_of_word(context, word + 1, overloads);
    const irv_type *second = type_of_word(context, second_field(word), overloads);
    return irv_type_struct(context, (const irv_type *[]){first, second}, 2, false);
  }
  case 'T': return overloads[word[1] - '0'];
  case 'E': return irv_type_scalar(overloads[word[1] - '0']);
  case 'B': return irv_type_with_scalar(overloads[word[1] - '0'], irv_type_int(context, 1));
  case 'i': return irv_type_int(context, (uint32_t)strtoul(word + 1, NULL, 10));
  case 'p': return irv_type_pointer(context, 0);
  case 'd': return irv_type_simple(context, IRV_TYPE_DOUBLE);
  case 'm': return irv_type_simple(context, IRV_TYPE_METADATA);
  case 't': return irv_type_simple(context, IRV_TYPE_TOKEN);
  default: return irv_type_simple(context, IRV_TYPE_VOID);
  }
}

const irv_type *irv_intrinsic_type(irv_context *context, irv_intrinsic intrinsic,
                                   const irv_type *const *overloads) {
  assert(intrinsic > IRV_UNKNOWN_INTRINSIC);
  const char *word = irv_intrinsics[intrinsic].signature;
  const irv_type *result = type_of_word(context, word, overloads);
  const irv_type *parameters[MAX_PARAMETERS] = {0};
  uint32_t count = 0;
  for (word = next_word(word); *word && *word != '.'; word = next_word(word)) {
    assert(count < MAX_PARAMETERS);
    parameters[count++] = type_of_word(context, word, overloads);
  }
  return irv_type_function(result, parameters, count, *word == '.');
}

static void bind_word(const char *word, const irv_type *type, const irv_type **overloads) {
  if (*word == 'T') overloads[word[1] - '0'] = type;
  if (*word != '{' || type->kind != IRV_TYPE_STRUCT || type->num_members != 2) return;
  bind_word(word + 1, type->members[0], overloads);
  bind_word(second_field(word), type->members[1], overloads);
}

static bool fits_overload(char letter, const irv_type *type) {
  switch (letter) {
  case 'i': return irv_type_is_int_like(type);
  case 'f': return irv_type_is_float_like(type);
  case 'p': return irv_type_is_pointer(type);
  case 'v': return irv_type_is_vector(type);
  default: return true;
  }
}

bool irv_intrinsic_match(irv_intrinsic intrinsic, const irv_type *type,
                         const irv_type *overloads[IRV_MAX_OVERLOADS]) {
  if (intrinsic <= IRV_UNKNOWN_INTRINSIC) return false;
  const irv_intrinsic_info *info = &irv_intrinsics[intrinsic];
  for (size_t i = 0; i < IRV_MAX_OVERLOADS; i++) overloads[i] = NULL;
  const char *word = info->signature;
  bind_word(word, type->element, overloads);
  for (size_t i = 0; i < type->num_members && *(word = next_word(word)); i++)
    bind_word(word, type->members[i], overloads);
  for (size_t i = 0; info->overloads[i]; i++)
    if (!overloads[i] || !fits_overload(info->overloads[i], overloads[i])) return false;
  return irv_intrinsic_type(type->context, intrinsic, overloads) == type;
}

bool irv_intrinsic_wants_immediate(irv_intrinsic intrinsic, size_t index) {
  const char *word = next_word(irv_intrinsics[intrinsic].signature);
  for (; *word && index; index--) word = next_word(word);
  return word[strcspn(word, " !")] == '!';
}

static void mangle(irv_buffer *out, const irv_type *type);

static void mangle_members(irv_buffer *out, const irv_type *type, const char *separator) {
  for (size_t i = 0; i < type->num_members; i++) {
    irv_buffer_puts(out, separator);
    mangle(out, type->members[i]);
  }
}

static void put_counted(irv_buffer *out, const char *prefix, uint64_t count) {
  irv_buffer_puts(out, prefix);
  irv_buffer_put_uint(out, count);
}

static void mangle(irv_buffer *out, const irv_type *type) {
  switch (type->kind) {
  case IRV_TYPE_INT: put_counted(out, "i", type->bits); break;
  case IRV_TYPE_BYTE: put_counted(out, "b", type->bits); break;
  case IRV_TYPE_POINTER: put_counted(out, "p", type->address_space); break;
  case IRV_TYPE_HALF:
  case IRV_TYPE_FLOAT:
  case IRV_TYPE_DOUBLE:
  case IRV_TYPE_X86_FP80:
  case IRV_TYPE_FP128: put_counted(out, "f", type->bits); break;
  case IRV_TYPE_BFLOAT: irv_buffer_puts(out, "bf16"); break;
  case IRV_TYPE_PPC_FP128: irv_buffer_puts(out, "ppcf128"); break;
  case IRV_TYPE_X86_AMX: irv_buffer_puts(out, "x86amx"); break;
  case IRV_TYPE_VOID: irv_buffer_puts(out, "isVoid"); break;
  case IRV_TYPE_METADATA: irv_buffer_puts(out, "Metadata"); break;
  case IRV_TYPE_LABEL:
  case IRV_TYPE_TOKEN: irv_buffer_puts(out, irv_type_kind_spelling(type->kind)); break;
  case IRV_TYPE_ARRAY:
  case IRV_TYPE_VECTOR:
    put_counted(out, type->scalable ? "nxv" : irv_type_is_vector(type) ? "v" : "a", type->count);
    mangle(out, type->element);
    break;
  case IRV_TYPE_STRUCT:
    irv_buffer_puts(out, type->name ? "s_" : "sl_");
    if (!type->name) mangle_members(out, type, "");
    if (type->name && !type->numbered) irv_buffer_add(out, type->name->data, type->name->size);
    irv_buffer_putc(out, 's');
    break;
  case IRV_TYPE_FUNCTION:
    irv_buffer_puts(out, "f_");
    mangle(out, type->element);
    mangle_members(out, type, "");
    irv_buffer_puts(out, type->variadic ? "varargf" : "f");
    break;
  case IRV_TYPE_TARGET:
    irv_buffer_printf(out, "t%s", type->name->data);
    mangle_members(out, type, "_");
    for (size_t i = 0; i < type->count; i++) put_counted(out, "_", type->numbers[i]);
    irv_buffer_putc(out, 't');
    break;
  }
}

void irv_intrinsic_name(irv_buffer *out, irv_intrinsic intrinsic,
                        const irv_type *const *overloads) {
  const irv_intrinsic_info *info = &irv_intrinsics[intrinsic];
  irv_buffer_puts(out, "llvm.");
  irv_buffer_puts(out, info->name);
  for (size_t i = 0; info->overloads[i]; i++) {
    irv_buffer_putc(out, '.');
    mangle(out, overloads[i]);
  }
}

irv_function *irv_intrinsic_declare(irv_module *module, irv_intrinsic intrinsic,
                                    const irv_type *const *overloads) {
  irv_buffer name = {0};
  irv_intrinsic_name(&name, intrinsic, overloads);
  irv_function *function = irv_module_find_function(module, irv_buffer_text(&name));
  if (!function)
    function = irv_function_create(module, name.data,
                                   irv_intrinsic_type(module->context, intrinsic, overloads));
  irv_buffer_free(&name);
  return function;
}
