// These cases have one fixed outline each, so they are written as text and then read.
#include "generator/vector_code.h"

#include "ir/core/clone.h"
#include "ir/text/parse.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_VALUES = 48, NAME_SIZE = 40 };

typedef struct name {
  char text[NAME_SIZE];
} name;

typedef struct writer {
  irv_buffer text;
  irv_rng rng;
  unsigned next; // the number of the next value
  unsigned bits; // of an element
  bool is_float;
  name element, type, condition; // the last two may be vectors
  name suffix;                   // `type` in an intrinsic's name
  name values[MAX_VALUES];       // of `type`
  unsigned count;
} writer;

#define PICK(w, ...) \
  ((const char *const[]){ \
      __VA_ARGS__}[below(w, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))])

static uint32_t below(writer *w, size_t bound) { return irv_rng_below(&w->rng, bound); }
static bool chance(writer *w, unsigned percent) { return irv_rng_percent(&w->rng, percent); }

static name spell(const char *format, ...) IRV_PRINTF(1, 2);
static name spell(const char *format, ...) {
  name result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

// Writes an instruction, and returns its name. No two arguments of one call draw random numbers,
// since compilers evaluate them in different orders.
static name emit(writer *w, const char *format, ...) IRV_PRINTF(2, 3);
static name emit(writer *w, const char *format, ...) {
  const name result = spell("%%v%u", w->next++);
  irv_buffer_printf(&w->text, "%s = ", result.text);
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&w->text, format, arguments);
  va_end(arguments);
  irv_buffer_putc(&w->text, '\n');
  return result;
}

static void keep(writer *w, name value) {
  w->count += w->count < MAX_VALUES;
  w->values[w->count - 1] = value;
}

static name newest(const writer *w) { return w->values[w->count - 1]; }
static name any_value(writer *w) { return w->values[below(w, w->count)]; }

static name constant(writer *w, int number) {
  const name scalar = spell(w->is_float ? "%d.0" : "%d", number);
  return *w->type.text == '<' ? spell("splat (%s %s)", w->element.text, scalar.text) : scalar;
}

static name operand(writer *w) {
  return chance(w, 25) ? constant(w, (int)below(w, 12) - 3) : any_value(w);
}

static void choose_type(writer *w, bool is_scalable) {
  w->is_float = chance(w, 20);
  w->bits = w->is_float ? 32U << below(w, 2) : 8U << below(w, 4);
  w->element = !w->is_float ? spell("i%u", w->bits) : spell(w->bits == 32 ? "float" : "double");
  const unsigned wanted = 128 / w->bits >> below(w, 2), lanes = IRV_MAX(wanted, 2U);
  const name scalar = spell("%c%u", w->is_float ? 'f' : 'i', w->bits);
  w->type = is_scalable ? spell("<vscale x %u x %s>", lanes, w->element.text) : w->element;
  w->condition = is_scalable ? spell("<vscale x %u x i1>", lanes) : spell("i1");
  w->suffix = is_scalable ? spell("nxv%u%s", lanes, scalar.text) : scalar;
}

static name comparison(writer *w) {
  const name left = any_value(w), right = operand(w);
  return emit(w, "%s %s %s, %s",
              w->is_float ? PICK(w, "fcmp olt", "fcmp uge", "fcmp oeq")
                          : PICK(w, "icmp slt", "icmp ugt", "icmp ne", "icmp sge", "icmp eq"),
              w->type.text, left.text, right.text);
}

// `step` is an opcode, or "@" and an intrinsic.
static name binary(writer *w, const char *step, name left, name right) {
  const char *type = w->type.text;
  return *step == '@' ? emit(w, "call %s @llvm.%s.%s(%s %s, %s %s)", type, step + 1, w->suffix.text,
                             type, left.text, type, right.text)
                      : emit(w, "%s %s %s, %s", step, type, left.text, right.text);
}

static name choice(writer *w, name condition, name if_true, name if_false) {
  return emit(w, "select %s %s, %s %s, %s %s", w->condition.text, condition.text, w->type.text,
              if_true.text, w->type.text, if_false.text);
}

static name arithmetic(writer *w) {
  const name left = chance(w, 70) ? newest(w) : any_value(w), right = operand(w);
  const uint32_t kind = below(w, 10);
  if (kind < 2) return choice(w, comparison(w), left, right);
  if (w->is_float) return binary(w, PICK(w, "fadd", "fsub", "fmul", "fdiv"), left, right);
  if (kind == 2) {
    const name amount = constant(w, 1 + (int)below(w, 7));
    return binary(w, PICK(w, "shl", "lshr", "ashr", "sdiv", "srem"), left, amount);
  }
  if (kind == 3) {
    const name divisor = binary(w, "or", right, constant(w, 1));
    return binary(w, PICK(w, "udiv", "urem"), left, divisor);
  }
  return binary(w,
                PICK(w, "add", "add", "sub", "mul", "and", "or", "xor", "@smax", "@umin",
                     "@uadd.sat", "@ssub.sat"),
                left, right);
}

static void finish(writer *w, irv_module *module) {
  irv_diagnostic problem;
  irv_module *read = irv_parse(module->context, w->text.data, w->text.size, NULL, &problem);
  assert(read);
  IRV_FOR_EACH_FUNCTION (function, read) {
    if (function->first) irv_function_clone(function, module);
  }
  irv_module_destroy(read);
  irv_buffer_free(&w->text);
}

static const char *attributes(writer *w, irv_gen_target target) {
  if (target == IRV_TARGET_AARCH64)
    return PICK(w, "vscale_range(1,16) \"target-features\"=\"+sve\"",
                "vscale_range(1,16) \"target-features\"=\"+sve2\"",
                "vscale_range(2,2) \"target-features\"=\"+sve\"");
  if (target == IRV_TARGET_RISCV64)
    return "vscale_range(2,1024) \"target-features\"=\"+m,+f,+d,+v\"";
  return target == IRV_TARGET_X86_64 ? PICK(w, "", "\"target-features\"=\"+avx2\"") : "";
}

// Returns the address of this iteration's element of an array: in a row, strided, backward, at a
// distance, or wherever another array says.
static name element_address(writer *w, const char *array, const char *type) {
  name index = spell("%%i");
  const uint32_t kind = below(w, 12);
  if (kind < 3) {
    const uint32_t stride = 2 + below(w, 3);
    index = emit(w, "mul nuw nsw i64 %%i, %u", stride);
    index = emit(w, "add nuw nsw i64 %s, %u", index.text, below(w, stride));
  } else if (kind == 3) {
    index = emit(w, "sub nuw nsw i64 %%count, %%i");
  } else if (kind == 4) {
    index = emit(w, "add nuw nsw i64 %%i, %s", PICK(w, "1", "2", "4", "8", "33"));
  } else if (kind == 5) {
    index = emit(w, "getelementptr inbounds i8, ptr %%indices, i64 %%i");
    index = emit(w, "load i8, ptr %s, align 1", index.text);
    index = emit(w, "zext i8 %s to i64", index.text);
  }
  return emit(w, "getelementptr inbounds %s, ptr %s, i64 %s", type, array, index.text);
}

static name load_element(writer *w) {
  const bool extends = !w->is_float && w->bits > 8 && chance(w, 30);
  const name type = extends ? spell("i8") : w->type;
  const name address = element_address(w, PICK(w, "%a", "%b", "%b", "%c"), type.text);
  const name loaded =
      emit(w, "load %s, ptr %s, align %u", type.text, address.text, extends ? 1 : w->bits / 8);
  return extends ? emit(w, "%s i8 %s to %s", PICK(w, "zext", "sext"), loaded.text, w->type.text)
                 : loaded;
}

static void store_element(writer *w) {
  const name address = element_address(w, "%a", w->type.text);
  name value = newest(w);
  if (chance(w, 25)) {
    const name old = emit(w, "load %s, ptr %s, align %u", w->type.text, address.text, w->bits / 8);
    value = binary(w, w->is_float ? "fadd" : "add", old, chance(w, 50) ? spell("%%x") : value);
  }
  irv_buffer_printf(&w->text, "store %s %s, ptr %s, align %u\n", w->type.text, value.text,
                    address.text, w->bits / 8);
}

static name reduction_step(writer *w, name counter) {
  const name sum = spell("%%sum"), value = newest(w);
  const uint32_t kind = below(w, 10);
  if (kind < 3)
    return choice(w, comparison(w), (name[]){constant(w, 5), counter, value}[kind], sum);
  const name next = binary(
      w,
      w->is_float ? PICK(w, "fadd", "fadd", "@minimum")
                  : PICK(w, "add", "add", "add", "sub", "mul", "xor", "or", "@smin", "@umax"),
      sum, value);
  return kind == 3 ? choice(w, comparison(w), next, sum) : next;
}

static void write_trip_count(writer *w) {
  if (chance(w, 30)) {
    irv_buffer_printf(&w->text, "%%count = add i64 0, %s\n",
                      PICK(w, "3", "7", "16", "17", "33", "64", "100", "131"));
  } else {
    const name low = emit(w, "and i64 %%n, %s", PICK(w, "31", "63", "127", "255"));
    irv_buffer_printf(&w->text, "%%count = add nuw nsw i64 %s, 1\n", low.text);
  }
}

void irv_gen_array_loop(irv_module *module, const irv_gen_options *options, uint64_t number,
                        irv_rng rng) {
  writer state = {.rng = rng}, *w = &state;
  choose_type(w, false);
  const char *type = w->type.text, *alone = chance(w, 50) ? "noalias" : "";
  irv_buffer_printf(&w->text,
                    "define %s @f%" PRIu64
                    "(ptr %s %%a, ptr %%b, ptr %%c, ptr %%indices, i64 noundef %%n, "
                    "%s noundef %%x) %s {\nentry:\n",
                    type, number, alone, type, attributes(w, options->target));
  write_trip_count(w);
  // The phis are written last, since they name values of the body.
  irv_buffer head = w->text;
  w->text = (irv_buffer){0};
  const bool recurs = chance(w, 15);
  if (recurs) keep(w, spell("%%previous"));
  const name counter = !w->is_float && w->bits == 64
                           ? spell("%%i")
                           : emit(w, "%s i64 %%i to %s", w->is_float ? "sitofp" : "trunc", type);
  keep(w, chance(w, 40) ? counter : spell("%%x"));
  keep(w, load_element(w));
  const name first = newest(w);
  for (uint32_t left = below(w, 3); left; left--) keep(w, load_element(w));
  for (uint32_t left = below(w, 4); left; left--) keep(w, arithmetic(w));
  const bool reduces = chance(w, 55), branches = chance(w, 30);
  const name total = reduces         ? reduction_step(w, counter)
                     : chance(w, 30) ? newest(w)
                                     : spell("%%x");
  if (branches) {
    const name condition = comparison(w);
    irv_buffer_printf(&w->text, "br i1 %s, label %%body, label %%latch\nbody:\n", condition.text);
  }
  if (branches && chance(w, 60)) {
    keep(w, load_element(w));
    keep(w, arithmetic(w));
  }
  for (uint32_t left = !reduces + below(w, 2); left; left--) store_element(w);
  irv_buffer_printf(
      &w->text,
      "br label %%latch\nlatch:\n%%next = add nuw nsw i64 %%i, 1\n"
      "%%done = icmp eq i64 %%next, %%count\nbr i1 %%done, label %%exit, label %%loop\n"
      "exit:\nret %s %s\n}\n",
      type, total.text);
  irv_buffer_puts(&head, "br label %loop\nloop:\n%i = phi i64 [ 0, %entry ], [ %next, %latch ]\n");
  if (reduces)
    irv_buffer_printf(&head, "%%sum = phi %s [ %%x, %%entry ], [ %s, %%latch ]\n", type,
                      total.text);
  if (recurs)
    irv_buffer_printf(&head, "%%previous = phi %s [ %%x, %%entry ], [ %s, %%latch ]\n", type,
                      first.text);
  irv_buffer_add(&head, w->text.data, w->text.size);
  irv_buffer_free(&w->text);
  w->text = head;
  finish(w, module);
}

static name splat(writer *w, name scalar) {
  const char *type = w->type.text;
  const name one =
      emit(w, "insertelement %s poison, %s %s, i64 0", type, w->element.text, scalar.text);
  return emit(w, "shufflevector %s %s, %s poison, %.*s32> zeroinitializer", type, one.text, type,
              (int)strlen(w->condition.text) - 2, w->condition.text);
}

// Returns the result of an operation that is particular to vectors.
static name vector_operation(writer *w, unsigned llvm) {
  const char *type = w->type.text, *element = w->element.text, *suffix = w->suffix.text;
  const name value = newest(w), other = any_value(w);
  const bool has_new_names = !llvm || llvm >= 20;
  switch (below(w, 7)) {
  case 0: return splat(w, emit(w, "extractelement %s %s, i64 %u", type, value.text, below(w, 2)));
  case 1:
    return emit(w, "insertelement %s %s, %s %%x, i64 %u", type, value.text, element, below(w, 2));
  case 2:
    if (w->is_float) break;
    return splat(w, emit(w, "call %s @llvm.vector.reduce.%s.%s(%s %s)", element,
                         PICK(w, "add", "xor", "and", "smax", "umin"), suffix, type, value.text));
  case 3:
    if (!has_new_names) break;
    return emit(w, "call %s @llvm.vector.reverse.%s(%s %s)", type, suffix, type, value.text);
  case 4:
    if (!has_new_names || w->is_float) break;
    return binary(w, "add", value, emit(w, "call %s @llvm.stepvector.%s()", type, suffix));
  case 5: {
    const name mask = comparison(w), length = emit(w, "and i32 %%n, %s", PICK(w, "1", "3", "15"));
    return emit(w, "call %s @llvm.vp.merge.%s(%s %s, %s %s, %s %s, i32 %s)", type, suffix,
                w->condition.text, mask.text, type, value.text, type, other.text, length.text);
  }
  default: {
    const name mask = comparison(w);
    return emit(w, "call %s @llvm.masked.load.%s.p0(ptr align 1 %%b, %s %s, %s %s)", type, suffix,
                w->condition.text, mask.text, type, value.text);
  }
  }
  return arithmetic(w);
}

void irv_gen_scalable_code(irv_module *module, const irv_gen_options *options, uint64_t number,
                           irv_rng rng) {
  writer state = {.rng = rng}, *w = &state;
  choose_type(w, true);
  const char *type = w->type.text;
  irv_buffer_printf(&w->text,
                    "define void @f%" PRIu64
                    "(ptr %%a, ptr %%b, i32 noundef %%n, %s noundef %%x) %s {\n",
                    number, w->element.text, attributes(w, options->target));
  keep(w, emit(w, "load %s, ptr %%a, align %u", type, w->bits / 8));
  const name address = emit(w, "getelementptr %s, ptr %%b, i64 %u", type, below(w, 3));
  keep(w, emit(w, "load %s, ptr %s, align %u", type, address.text, w->bits / 8));
  for (uint32_t left = options->size ? IRV_MAX(options->size / 2, 1) : 1 + below(w, 5); left;
       left--)
    keep(w, chance(w, 40) ? vector_operation(w, options->llvm) : arithmetic(w));
  irv_buffer_printf(&w->text, "store %s %s, ptr %%a, align %u\nret void\n}\n", type, newest(w).text,
                    w->bits / 8);
  finish(w, module);
}
