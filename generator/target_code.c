#include "generator/target_code.h"

#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/support/alloc.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_CALLS = 3, MAX_ARGUMENTS = 4, MAX_LANES = 32 };

// Intrinsics with one signature: a result and its arguments. A type is spelt as in an intrinsic's
// name; or it is T, the vector type that is drawn for the case, or P, its predicate. An intrinsic
// with a T is overloaded on it.
typedef struct family {
  const char *signature, *names;
  bool is_float; // T's elements are
} family;

// clang-format off
static const family x86[] = {
    {"v16i8 v8i16 v8i16", "sse2.packsswb.128 sse2.packuswb.128"},
    {"v8i16 v4i32 v4i32", "sse2.packssdw.128 sse41.packusdw"},
    {"v16i16 v8i32 v8i32", "avx2.packssdw avx2.packusdw"},
    {"v16i8 v16i8 v16i8", "ssse3.pshuf.b.128 ssse3.pshuf.b.128 sse2.pavg.b ssse3.psign.b.128"},
    {"v32i8 v32i8 v32i8", "avx2.pshuf.b"},
    {"v16i8 v16i8 v16i8 v16i8", "sse41.pblendvb"},
    {"v8i16 v8i16 v8i16", "sse2.pmulh.w sse2.pmulhu.w ssse3.pmul.hr.sw.128 ssse3.phadd.w.128 "
                          "ssse3.phsub.sw.128 sse2.psll.w sse2.psrl.w sse2.psra.w"},
    {"v8i16 v8i16 i32", "sse2.pslli.w sse2.psrli.w sse2.psrai.w"},
    {"v4i32 v4i32 i32", "sse2.pslli.d sse2.psrli.d sse2.psrai.d"},
    {"v4i32 v4i32 v4i32", "avx2.psllv.d avx2.psrlv.d avx2.psrav.d sse2.psll.d sse2.psra.d ssse3.phadd.d.128"},
    {"v2i64 v2i64 v2i64", "avx2.psllv.q avx2.psrlv.q sse2.psll.q sse2.psrl.q"},
    {"v8i32 v8i32 v8i32", "avx2.permd avx2.psrav.d.256 avx2.phsub.d"},
    {"v4i32 v8i16 v8i16", "sse2.pmadd.wd"},
    {"v8i16 v16i8 v16i8", "ssse3.pmadd.ub.sw.128"},
    {"v2i64 v16i8 v16i8", "sse2.psad.bw"},
    {"i32 v16i8", "sse2.pmovmskb.128"},
    {"i32 v4f32", "sse.movmsk.ps"},
    {"i32 v2i64 v2i64", "sse41.ptestz sse41.ptestc"},
    {"v4f32 v4f32 v4i32", "avx.vpermilvar.ps"},
    {"v2f64 v2f64 v2i64", "avx.vpermilvar.pd"},
    {"v4f32 v4f32 v4f32", "sse.min.ps sse.max.ps sse.min.ss sse.max.ss sse3.hadd.ps sse3.addsub.ps"},
    {"v4f32 v4f32 v4f32 v4f32", "sse41.blendvps"},
    {"i32 v4f32 v4f32", "sse.comieq.ss sse.ucomilt.ss sse.comige.ss"},
    {"i32 i32 i32", "bmi.bextr.32 bmi.bzhi.32 bmi.pext.32 bmi.pdep.32"},
};

static const family neon[] = {
    {"T T T", "smax umin sqadd uqadd sqsub uqsub sabd uabd shadd uhadd srhadd urhadd shsub uhsub "
              "addp smaxp uminp"},
    {"T T", "abs sqabs sqneg"},
    {"T T T", "fmax fmin fmaxnm fminnm fabd faddp fmulx", true},
    {"v4i32 v4i16 v4i16", "smull.v4i32 umull.v4i32"},
    {"v8i16 v8i8 v8i8", "smull.v8i16 umull.v8i16"},
    {"v4i16 v4i32", "sqxtn.v4i16 sqxtun.v4i16 uqxtn.v4i16"},
    {"v8i16 v8i16 v8i16", "sqdmulh.v8i16 sqrdmulh.v8i16"},
    {"v4i32 v8i16", "saddlp.v4i32.v8i16 uaddlp.v4i32.v8i16"},
    {"v8i8 v16i8 v8i8", "tbl1.v8i8"},
    {"v16i8 v16i8 v16i8 v16i8", "tbl2.v16i8 tbx1.v16i8"},
};

static const family sve[] = {
    {"T P T T", "add sub subr mul and orr eor bic smax umin sabd uabd lsl lsr asr smulh umulh sel"},
    {"T P T T", "add sub mul and orr eor lsl lsr asr sel"},
    {"T P T T T", "mla mls mad msb"},
    {"T T P T", "abs neg not cnot clz rbit"},
    {"P P T T", "cmpeq cmpne cmpge cmpgt cmphs cmphi"},
    {"T T T", "zip1 zip2 uzp1 uzp2 trn1 trn2 tbl"},
    {"T P T T", "fadd fsub fmul fdiv fmax fminnm sel", true},
    {"T P T T T", "fmla fmls fmad fnmsb", true},
    {"T T P T", "fabs fneg frintz", true},
};
// clang-format on

typedef struct extension {
  const char *prefix, *features;
  const family *families;
  size_t count;
  bool is_scalable;
} extension;

static const extension avx2_extension = {"x86", "+avx2,+bmi,+bmi2", x86, IRV_COUNT_OF(x86)},
                       neon_extension = {"aarch64.neon", "+neon", neon, IRV_COUNT_OF(neon)},
                       sve_extension = {"aarch64.sve", "+sve", sve, IRV_COUNT_OF(sve), true};

typedef struct writer {
  irv_module *module;
  const irv_gen_options *options;
  irv_rng rng;
  const extension *extension;
  unsigned bits; // of T's integer elements
  irv_position at;
  irv_value *last; // the result of the last call
} writer;

static uint32_t below(writer *w, size_t bound) { return irv_rng_below(&w->rng, bound); }
static bool chance(writer *w, unsigned percent) { return irv_rng_percent(&w->rng, percent); }

static const char *next_word(const char *word) {
  word += strcspn(word, " ");
  return word + (*word == ' ');
}

static const irv_type *scalar_type(irv_context *context, bool is_float, unsigned bits) {
  return is_float ? irv_type_simple(context, bits == 64 ? IRV_TYPE_DOUBLE : IRV_TYPE_FLOAT)
                  : irv_type_int(context, bits);
}

static const irv_type *type_spelt(const writer *w, const family *f, const char *word) {
  irv_context *context = w->module->context;
  if (*word == 'T' || *word == 'P') {
    const unsigned bits = f->is_float ? IRV_MAX(w->bits, 32U) : w->bits;
    return irv_type_vector(*word == 'P' ? irv_type_int(context, 1)
                                        : scalar_type(context, f->is_float, bits),
                           128 / bits, w->extension->is_scalable);
  }
  char *rest = (char *)word;
  const uint64_t lanes = *word == 'v' ? strtoul(word + 1, &rest, 10) : 0;
  const irv_type *scalar =
      scalar_type(context, *rest == 'f', (unsigned)strtoul(rest + 1, NULL, 10));
  return lanes ? irv_type_vector(scalar, lanes, false) : scalar;
}

static irv_function *declare(const writer *w, const char *name, size_t size,
                             const irv_type *overload, const irv_type *type) {
  irv_buffer whole = {0};
  irv_buffer_printf(&whole, "llvm.%s.%.*s", w->extension->prefix, (int)size, name);
  if (overload)
    irv_buffer_printf(&whole, ".%s%" PRIu64 "%c%u", w->extension->is_scalable ? "nxv" : "v",
                      overload->count, irv_type_is_float(overload->element) ? 'f' : 'i',
                      overload->element->bits);
  irv_function *function = irv_module_find_function(w->module, irv_buffer_text(&whole));
  if (!function) function = irv_function_create(w->module, whole.data, type);
  irv_buffer_free(&whole);
  return function;
}

static irv_function *draw_intrinsic(writer *w) {
  const family *f = &w->extension->families[below(w, w->extension->count)];
  const irv_type *parameters[MAX_ARGUMENTS];
  uint32_t count = 0;
  for (const char *word = next_word(f->signature); *word; word = next_word(word))
    parameters[count++] = type_spelt(w, f, word);
  const char *name = f->names;
  size_t seen = 0;
  for (const char *word = f->names; *word; word = next_word(word))
    if (!below(w, ++seen)) name = word;
  return declare(w, name, strcspn(name, " "),
                 strchr(f->signature, 'T') ? type_spelt(w, f, "T") : NULL,
                 irv_type_function(type_spelt(w, f, f->signature), parameters, count, false));
}

// Shifts, indices and saturation all turn on small numbers, the width and the sign.
static irv_value *scalar_constant(writer *w, const irv_type *type) {
  const uint64_t sign = UINT64_C(1) << (type->bits - 1), random = irv_rng_next(&w->rng);
  const uint64_t one = type->bits == 64 ? 0x3FF0000000000000 : 0x3F800000;
  const uint64_t integers[] = {
      0, 1, UINT64_MAX, sign, sign - 1, type->bits - random % 2, random % 16, random};
  const uint64_t floats[] = {0, sign, one, one | sign, one | (sign >> 1), random};
  if (irv_type_is_int(type))
    return irv_const_int(type, (int64_t)integers[below(w, IRV_COUNT_OF(integers))]);
  const uint64_t bits = floats[below(w, IRV_COUNT_OF(floats))] & (2 * sign - 1);
  return irv_const_from_words(type, &bits, 1);
}

static irv_value *constant(writer *w, const irv_type *type) {
  if (!irv_type_is_vector(type)) return scalar_constant(w, type);
  if (type->has_scalable || chance(w, 40))
    return irv_const_splat(type, scalar_constant(w, type->element));
  irv_value *lanes[MAX_LANES];
  for (size_t i = 0; i < type->count; i++) lanes[i] = scalar_constant(w, type->element);
  if (!w->options->no_poison && chance(w, 15)) {
    const bool is_undef = w->options->undef && chance(w, 50);
    lanes[below(w, type->count)] = (is_undef ? irv_const_undef : irv_const_poison)(type->element);
  }
  return irv_const_aggregate(type, lanes);
}

static irv_value *predicate(writer *w, irv_value *parameter) {
  enum { ALL_LANES = 31, FEW_PATTERNS = 5 };
  const irv_type *type = parameter->type, *i32 = irv_type_int(type->context, 32);
  if (w->last && w->last->type == type) return w->last;
  if (chance(w, 45)) return chance(w, 25) ? irv_const_null(type) : parameter;
  irv_value *pattern = irv_const_int(i32, chance(w, 75) ? ALL_LANES : below(w, FEW_PATTERNS));
  irv_function *ptrue =
      declare(w, "ptrue", strlen("ptrue"), type, irv_type_function(type, &i32, 1, false));
  return irv_build_call(w->at, ptrue, &pattern, 1);
}

static irv_value *operand(writer *w, irv_value *parameter) {
  const irv_type *type = parameter->type;
  if (irv_type_is_bool(irv_type_scalar(type))) return predicate(w, parameter);
  if (chance(w, 35)) return constant(w, type);
  if (!w->last || !irv_cast_is_valid(IRV_OP_BITCAST, w->last->type, type) || chance(w, 25))
    return parameter;
  return w->last->type == type ? w->last : irv_build_cast(w->at, IRV_OP_BITCAST, 0, w->last, type);
}

static void state_features(const writer *w, irv_function *function) {
  irv_context *context = w->module->context;
  const irv_attr attrs[] = {{IRV_ATTR_STRING, .key = irv_intern_text(context, "target-features"),
                             .text = irv_intern_text(context, w->extension->features)},
                            {IRV_ATTR_VSCALE_RANGE, .number = UINT64_C(1) << 32 | 16}};
  function->global.props.attrs =
      irv_attr_list_with(context, NULL, IRV_ON_FUNCTION, 0,
                         irv_attr_set_get(context, attrs, 1U + w->extension->is_scalable));
}

bool irv_gen_has_target_code(irv_gen_target machine) {
  return machine == IRV_TARGET_X86_64 || machine == IRV_TARGET_I686 ||
         machine == IRV_TARGET_AARCH64;
}

void irv_gen_target_code(irv_module *module, const irv_gen_options *options, uint64_t number,
                         irv_rng rng) {
  writer state = {module, options, rng, &avx2_extension}, *w = &state;
  if (irv_gen_machine(options) == IRV_TARGET_AARCH64)
    w->extension = chance(w, 50) ? &neon_extension : &sve_extension;
  // Few of NEON's intrinsics have a form for 64-bit integers.
  w->bits = 8U << below(w, w->extension->is_scalable ? 4 : 3);
  irv_function *callees[MAX_CALLS];
  const irv_type *parameters[MAX_CALLS * MAX_ARGUMENTS];
  const uint32_t calls = 1 + below(w, MAX_CALLS);
  uint32_t count = 0;
  for (uint32_t i = 0; i < calls; i++) {
    const irv_type *type = irv_function_type(callees[i] = draw_intrinsic(w));
    for (uint32_t k = 0; k < type->num_members; k++) parameters[count++] = type->members[k];
  }
  // With one lane used, a pass may simplify what the others come from.
  const irv_type *result = irv_function_type(callees[calls - 1])->element;
  const bool extracts = irv_type_is_vector(result) && chance(w, 30);
  char name[24];
  snprintf(name, sizeof name, "f%" PRIu64, number);
  irv_function *function = irv_function_create(
      module, name,
      irv_type_function(extracts ? result->element : result, parameters, count, false));
  state_features(w, function);
  w->at = irv_at_end(irv_block_append(function, NULL));
  for (uint32_t i = 0, next = 0; i < calls; i++) {
    irv_value *operands[MAX_ARGUMENTS];
    for (uint32_t k = 0; k < callees[i]->num_arguments; k++)
      operands[k] = operand(w, irv_function_argument(function, next++));
    w->last = irv_build_call(w->at, callees[i], operands, callees[i]->num_arguments);
  }
  if (extracts) {
    irv_value *lane = irv_const_int(irv_type_int(module->context, 64), below(w, result->count));
    w->last = irv_build(w->at, &(irv_operation){IRV_OP_EXTRACTELEMENT},
                        (irv_value *[]){w->last, lane}, 2);
  }
  irv_build_ret(w->at, w->last);
}
