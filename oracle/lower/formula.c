#include "oracle/lower/formula.h"

#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/support/alloc.h"
#include "oracle/lower/lane_number.h"
#include "oracle/lower/scalar_callee.h"

#include <ctype.h>

enum { MAX_OPERANDS = 5, MAX_NAME = 256, MAX_LANES = 1 << 14 };

// A value, or the text of a number, `poison` or `undef` that has no type yet.
typedef struct term {
  irv_value *value;
  const char *untyped;
} term;

typedef struct builder {
  irv_lane_scope scope; // its `failed` is the builder's too
  irv_inst *call;
  irv_context *context;
  irv_position at;
  bool is_target;
  const char *text;
  term names[128];
  irv_value *fields;
  irv_flags fast_math; // for each instruction that takes such flags
} builder;

// After a failure any value will do, since nothing more is built.
static irv_value *fail(builder *b) {
  b->scope.failed = true;
  return irv_const_bool(b->context, false);
}

static bool check(builder *b, bool holds) {
  b->scope.failed |= !holds;
  return !b->scope.failed;
}

static uint64_t lanes_of(const irv_type *type) {
  return irv_type_is_vector(type) ? type->count : 0;
}

static const irv_type *with_lanes(const irv_type *scalar, uint64_t lanes) {
  return lanes ? irv_type_vector(scalar, lanes, false) : scalar;
}

static int64_t number(builder *b, term t) {
  return check(b, t.untyped) ? irv_lane_number(&b->scope, t.untyped) : 0;
}

static bool is_indefinite(term t) { return t.untyped && isalpha((unsigned char)*t.untyped); }

static irv_value *constant(builder *b, term t, const irv_type *type) {
  if (is_indefinite(t)) return *t.untyped == 'p' ? irv_const_poison(type) : irv_const_undef(type);
  if (!irv_type_is_vector(type)) {
    const int64_t bits = number(b, t);
    if (irv_type_is_float(type)) return irv_const_from_words(type, &(uint64_t){(uint64_t)bits}, 1);
    return check(b, irv_type_is_int(type)) ? irv_const_int(type, bits) : fail(b);
  }
  irv_value **lanes = IRV_NEW_ARRAY(irv_value *, type->count);
  for (b->scope.lane = 0; b->scope.lane < (int64_t)type->count; b->scope.lane++)
    lanes[b->scope.lane] = constant(b, t, type->element);
  irv_value *vector = b->scope.failed ? fail(b) : irv_const_aggregate(type, lanes);
  free(lanes);
  return vector;
}

static irv_value *emit(builder *b, irv_operation op, irv_value *const *operands, size_t count) {
  if (b->scope.failed) return fail(b);
  irv_inst *inst = irv_as_inst(irv_build(b->at, &op, operands, count));
  if (irv_inst_takes_fast_math(inst)) inst->op.flags |= b->fast_math;
  return &inst->value;
}

static irv_value *cast(builder *b, irv_opcode code, irv_value *value, const irv_type *type) {
  if (value->type == type) return value;
  return check(b, irv_cast_is_valid(code, value->type, type))
             ? irv_build_cast(b->at, code, 0, value, type)
             : fail(b);
}

static irv_value *as_vector(builder *b, irv_value *value) {
  if (irv_type_is_vector(value->type)) return value;
  if (!check(b, irv_type_is_number(value->type) || irv_type_is_pointer(value->type))) return value;
  irv_value *operands[] = {irv_const_poison(with_lanes(value->type, 1)), value,
                           irv_const_null(irv_type_int(b->context, 64))};
  return emit(b, (irv_operation){IRV_OP_INSERTELEMENT}, operands, 3);
}

static irv_value *typed(builder *b, term t, const irv_type *type) {
  if (b->scope.failed) return fail(b);
  if (t.untyped) return constant(b, t, type);
  if (t.value->type == type) return t.value;
  if (!check(b, irv_type_is_vector(type) && type->element == t.value->type)) return fail(b);
  irv_value *one = as_vector(b, t.value);
  irv_value *operands[] = {one, irv_const_poison(one->type),
                           irv_const_null(with_lanes(irv_type_int(b->context, 32), type->count))};
  return emit(b, (irv_operation){IRV_OP_SHUFFLEVECTOR}, operands, 3);
}

// Returns the lanes that some terms have together, or 0 if all are scalars.
static uint64_t common_lanes(builder *b, const term *terms, size_t count) {
  b->scope.used_lane = false;
  for (size_t i = 0; i < count; i++) {
    if (terms[i].value && lanes_of(terms[i].value->type)) return terms[i].value->type->count;
    if (terms[i].untyped && !is_indefinite(terms[i])) number(b, terms[i]);
  }
  return b->scope.used_lane ? (uint64_t)irv_lane_number(&b->scope, "[n]") : 0;
}

static const irv_type *result_scalar(const builder *b) {
  const irv_type *type = b->call->value.type;
  return irv_type_scalar(type->kind == IRV_TYPE_STRUCT && type->count ? type->members[0] : type);
}

// Returns the type that some terms have together. Numbers alone have the result's.
static const irv_type *common_type(builder *b, const term *terms, size_t count) {
  const irv_type *scalar = result_scalar(b);
  for (size_t i = count; i-- > 0;)
    if (terms[i].value) scalar = irv_type_scalar(terms[i].value->type);
  if (!check(b, irv_type_is_number(scalar) || irv_type_is_pointer(scalar))) return fail(b)->type;
  return with_lanes(scalar, common_lanes(b, terms, count));
}

static irv_value *alone(builder *b, term t) { return typed(b, t, common_type(b, &t, 1)); }

static irv_value *resize(builder *b, term t, uint32_t bits, bool is_signed) {
  if (!check(b, bits)) return fail(b);
  const irv_type *type = with_lanes(irv_type_int(b->context, bits), common_lanes(b, &t, 1));
  if (t.untyped) return constant(b, t, type);
  const irv_opcode code = irv_type_scalar(t.value->type)->bits > bits ? IRV_OP_TRUNC
                          : is_signed                                 ? IRV_OP_SEXT
                                                                      : IRV_OP_ZEXT;
  return cast(b, code, t.value, type);
}

static irv_value *as_integers(builder *b, irv_value *value) {
  const uint32_t bits = irv_type_scalar(value->type)->bits;
  if (!check(b, bits)) return fail(b);
  return cast(b, IRV_OP_BITCAST, value,
              irv_type_with_scalar(value->type, irv_type_int(b->context, bits)));
}

static irv_value *shuffle(builder *b, int64_t lanes, const term *in, size_t count) {
  if (!check(b, count >= 2 && count <= 3 && in[0].value && lanes > 0 && lanes <= MAX_LANES))
    return fail(b);
  irv_value *first = as_vector(b, in[0].value);
  irv_value *second = count == 3 ? typed(b, in[1], first->type) : irv_const_poison(first->type);
  const irv_type *index = irv_type_int(b->context, 32);
  irv_value **mask = IRV_NEW_ARRAY(irv_value *, (size_t)lanes);
  for (b->scope.lane = 0; b->scope.lane < lanes; b->scope.lane++) {
    const int64_t from = number(b, in[count - 1]);
    check(b, from < (int64_t)((count - 1) * lanes_of(first->type)));
    mask[b->scope.lane] = from < 0 ? irv_const_poison(index) : irv_const_int(index, from);
  }
  irv_value *operands[] = {first, second,
                           irv_const_aggregate(with_lanes(index, (uint64_t)lanes), mask)};
  free(mask);
  return emit(b, (irv_operation){IRV_OP_SHUFFLEVECTOR}, operands, 3);
}

static irv_value *call_intrinsic(builder *b, irv_intrinsic intrinsic,
                                 const irv_type *const *overloads, const term *in, size_t count) {
  const irv_type *found[IRV_MAX_OVERLOADS];
  if (!check(b, *irv_intrinsics[intrinsic].overloads != 'v' || irv_type_is_vector(overloads[0])))
    return fail(b);
  const irv_type *type = irv_intrinsic_type(b->context, intrinsic, overloads);
  if (!check(b, type->num_members == count && irv_intrinsic_match(intrinsic, type, found)))
    return fail(b);
  irv_value *operands[MAX_OPERANDS + 1];
  for (size_t i = 0; i < count; i++) operands[i] = typed(b, in[i], type->members[i]);
  irv_module *module = b->at.block->function->global.module;
  operands[count] = irv_function_value(irv_intrinsic_declare(module, intrinsic, overloads));
  return emit(b, (irv_operation){IRV_OP_CALL, .type = type}, operands, count + 1);
}

// The access inherits what the call says of aliasing, and the alignment of a pointer that it
// shares.
static irv_value *access_memory(builder *b, bool stores, const term *in) {
  if (!check(b, in[stores].value && in[stores + 1].value)) return fail(b);
  const irv_type *pointer = in[stores].value->type;
  const irv_type *data = with_lanes(irv_type_scalar(common_type(b, &in[stores ? 0 : 2], 1)),
                                    lanes_of(in[stores + 1].value->type));
  const irv_intrinsic intrinsic =
      irv_type_is_vector(pointer)
          ? stores ? IRV_INTRINSIC_MASKED_SCATTER : IRV_INTRINSIC_MASKED_GATHER
      : stores ? IRV_INTRINSIC_MASKED_STORE
               : IRV_INTRINSIC_MASKED_LOAD;
  irv_inst *access =
      irv_as_inst(call_intrinsic(b, intrinsic, (const irv_type *[]){data, pointer}, in, 3));
  if (!access) return fail(b);
  if (b->call->op.tail == IRV_TAIL_MAY) access->op.tail = IRV_TAIL_MAY;
  irv_attachments_copy(&access->value, &b->call->value);
  irv_attachment_remove(&access->value, IRV_KIND_RANGE);
  irv_attachment_remove(&access->value, IRV_KIND_NOUNDEF);
  for (uint32_t i = 0; i < irv_call_num_arguments(b->call); i++) {
    const irv_attr *align = irv_call_argument_attr(b->call, i, IRV_ATTR_ALIGN);
    if (align && b->names['a' + i].value == in[stores].value)
      access->op.attrs = irv_attr_list_with(b->context, NULL, IRV_ON_PARAMETER, stores,
                                            irv_attr_set_get(b->context, align, 1));
  }
  return &access->value;
}

static irv_value *elementwise(builder *b, irv_operation op, const term *in, size_t count) {
  const irv_type *type = common_type(b, in, count);
  const irv_opcode_info *info = &irv_opcodes[op.code];
  if (!check(b, count == info->min_operands && irv_domain_holds(info->operand, type)))
    return fail(b);
  irv_value *operands[2];
  for (size_t i = 0; i < count; i++) operands[i] = typed(b, in[i], type);
  return emit(b, op, operands, count);
}

// Returns NULL if `name` is no predicate.
static irv_value *compare(builder *b, const char *name, const term *in, size_t count) {
  bool is_float = false;
  for (size_t i = 0; i < count; i++)
    is_float |= in[i].value && irv_type_is_float_like(in[i].value->type);
  const irv_predicate last = is_float ? IRV_FCMP_TRUE : IRV_ICMP_SLE;
  for (irv_predicate predicate = is_float ? IRV_FCMP_FALSE : IRV_ICMP_EQ; predicate <= last;
       predicate++)
    if (!strcmp(name, irv_predicate_name(predicate)))
      return elementwise(b, (irv_operation){is_float ? IRV_OP_FCMP : IRV_OP_ICMP, predicate}, in,
                         count);
  return NULL;
}

static irv_value *choose(builder *b, const term *in) {
  const irv_type *scalar = irv_type_scalar(common_type(b, in + 1, 2));
  const uint64_t lanes = common_lanes(b, in, 3);
  const irv_type *type = with_lanes(scalar, lanes);
  irv_value *operands[] = {typed(b, in[0], with_lanes(irv_type_int(b->context, 1), lanes)), NULL,
                           NULL};
  for (size_t i = 1; i < 3; i++) operands[i] = typed(b, in[i], type);
  if (b->scope.failed) return fail(b);
  // It takes no fast-math flags, which speak only of the call's result.
  return irv_build_select(b->at, operands[0], operands[1], operands[2]);
}

static irv_value *move_lane(builder *b, irv_opcode code, const term *in, size_t count) {
  if (!check(b, count == irv_opcodes[code].min_operands && in[0].value &&
                    irv_type_is_vector(in[0].value->type)))
    return fail(b);
  irv_value *operands[3] = {in[0].value};
  if (count == 3) operands[1] = typed(b, in[1], in[0].value->type->element);
  operands[count - 1] = resize(b, in[count - 1], 64, false);
  check(b, irv_type_is_int(operands[count - 1]->type));
  return emit(b, (irv_operation){code}, operands, count);
}

static irv_value *unspecified(builder *b, const term *in, size_t count) {
  irv_value *result = irv_const_undef(b->call->value.type);
  for (size_t i = 0; i < count && !b->is_target; i++) {
    const term masked[] = {{as_integers(b, alone(b, in[i]))}, {NULL, "0"}};
    const term zeros[] = {{elementwise(b, (irv_operation){IRV_OP_AND}, masked, 2)}, {NULL, "0"}};
    irv_value *always = compare(b, "eq", zeros, 2);
    result = choose(b, (term[]){{always}, {result}, {result}});
  }
  return result;
}

// Returns NULL if `name` is none of the operators that change a width.
static irv_value *convert(builder *b, const char *name, term t) {
  if ((*name == 'u' || *name == 's') && isdigit((unsigned char)name[1]))
    return resize(b, t, (uint32_t)strtoul(name + 1, NULL, 10), *name == 's');
  if (!strcmp(name + 1, "fit")) return resize(b, t, result_scalar(b)->bits, *name == 's');
  if (!t.value) return NULL;
  const uint32_t bits = irv_type_scalar(t.value->type)->bits;
  if (!strcmp(name, "fwide"))
    return cast(b, IRV_OP_FPEXT, t.value,
                irv_type_with_scalar(t.value->type, irv_type_simple(b->context, IRV_TYPE_DOUBLE)));
  if (!strcmp(name, "address"))
    return cast(b, IRV_OP_INTTOPTR, t.value,
                irv_type_with_scalar(t.value->type, irv_type_pointer(b->context, 0)));
  if (!strcmp(name + 1, "wide")) return resize(b, t, 2 * bits, *name == 's');
  if (!strcmp(name, "narrow")) return resize(b, t, bits / 2, false);
  if (!strcmp(name, "bits")) return as_integers(b, t.value);
  if (strncmp(name, "as", 2) != 0 || !isdigit((unsigned char)name[2])) return NULL;
  const uint32_t each = (uint32_t)strtoul(name + 2, NULL, 10);
  return cast(
      b, IRV_OP_BITCAST, t.value,
      with_lanes(irv_type_int(b->context, each), irv_type_primitive_bits(t.value->type) / each));
}

// Returns NULL if `name` is no opcode.
static irv_value *instruction(builder *b, const char *name, const term *in, size_t count) {
  irv_opcode code = IRV_OP_FNEG;
  while (code <= IRV_OP_INSERTELEMENT && strcmp(name, irv_opcodes[code].name) != 0) code++;
  if (code > IRV_OP_INSERTELEMENT) return NULL;
  if (code >= IRV_OP_EXTRACTELEMENT) return move_lane(b, code, in, count);
  if (code == IRV_OP_SELECT || code == IRV_OP_LOAD || code == IRV_OP_STORE)
    return !check(b, count == 3)   ? fail(b)
           : code == IRV_OP_SELECT ? choose(b, in)
                                   : access_memory(b, code == IRV_OP_STORE, in);
  if (irv_opcodes[code].form != IRV_FORM_CAST)
    return elementwise(b, (irv_operation){code}, in, count);
  if (!check(b, in[0].value && irv_domain_holds(irv_opcodes[code].result, b->call->value.type)))
    return fail(b);
  return cast(b, code, in[0].value, irv_type_with_scalar(in[0].value->type, result_scalar(b)));
}

static irv_value *generic_intrinsic(builder *b, const char *name, const term *in, size_t count) {
  if (*name == '@') name++;
  irv_intrinsic intrinsic = IRV_UNKNOWN_INTRINSIC;
  while (intrinsic < IRV_NUM_INTRINSICS && strcmp(name, irv_intrinsics[intrinsic].name) != 0)
    intrinsic++;
  if (!check(b, intrinsic < IRV_NUM_INTRINSICS)) return fail(b);
  const irv_type *overloads[IRV_MAX_OVERLOADS] = {common_type(b, in, count)};
  if (strlen(irv_intrinsics[intrinsic].overloads) == 2) {
    if (!check(b, irv_type_is_int(result_scalar(b)))) return fail(b);
    overloads[1] = overloads[0];
    overloads[0] = irv_type_with_scalar(overloads[1], result_scalar(b));
  }
  return call_intrinsic(b, intrinsic, overloads, in, count);
}

static irv_value *set_field(builder *b, const term *in) {
  const irv_type *type = b->call->value.type;
  const uint64_t index = (uint64_t)number(b, in[1]);
  if (!check(b, type->kind == IRV_TYPE_STRUCT && index < type->count)) return fail(b);
  irv_value *field = in[0].value && lanes_of(in[0].value->type)
                         ? cast(b, IRV_OP_BITCAST, in[0].value, type->members[index])
                         : typed(b, in[0], type->members[index]);
  if (b->scope.failed) return fail(b);
  return b->fields = irv_build_insert_value(b->at, b->fields ? b->fields : irv_const_poison(type),
                                            field, index);
}

static irv_value *offset_pointer(builder *b, const term *in) {
  irv_value *operands[] = {in[0].value, resize(b, in[1], 64, true)};
  if (!check(b, operands[0] && irv_type_is_pointer_like(operands[0]->type) &&
                    (!lanes_of(operands[0]->type) || !lanes_of(operands[1]->type) ||
                     operands[0]->type->count == operands[1]->type->count)))
    return fail(b);
  return emit(b, (irv_operation){IRV_OP_GEP, .type = irv_type_int(b->context, 8)}, operands, 2);
}

static irv_value *call_on_each_lane(builder *b, const char *name, const term *in, size_t count,
                                    bool is_masked) {
  const irv_type *parameters[MAX_OPERANDS];
  const uint64_t lanes = common_lanes(b, in, count);
  for (size_t i = 0; i < count; i++) {
    if (!check(b, !b->scope.unit.is_real && in[i].value && lanes_of(in[i].value->type) == lanes))
      return fail(b);
    parameters[i] = irv_type_scalar(in[i].value->type);
  }
  if (!check(b, irv_type_is_number(result_scalar(b)) &&
                    (!is_masked || irv_type_is_bool(parameters[0]))))
    return fail(b);
  const irv_type *type = irv_type_function(result_scalar(b), parameters + is_masked,
                                           (uint32_t)count - is_masked, false);
  irv_function *callee = irv_scalar_callee(b->call, name, type);
  if (!check(b, irv_function_type(callee) == type)) return fail(b);
  if (is_masked) callee = irv_masked_callee(callee, b->is_target);
  const irv_operation call = {IRV_OP_CALL, .type = irv_function_type(callee),
                              .attrs = irv_attrs_of_each_lane(b->call)};
  irv_value *result = irv_const_poison(with_lanes(type->element, lanes));
  for (uint64_t lane = 0; lane < IRV_MAX(lanes, 1U); lane++) {
    const term index = {irv_const_int(irv_type_int(b->context, 64), (int64_t)lane)};
    irv_value *operands[MAX_OPERANDS + 1];
    for (size_t i = 0; i < count; i++)
      operands[i] =
          lanes ? move_lane(b, IRV_OP_EXTRACTELEMENT, (term[]){in[i], index}, 2) : in[i].value;
    operands[count] = irv_function_value(callee);
    irv_value *one = emit(b, call, operands, count + 1);
    result = lanes ? move_lane(b, IRV_OP_INSERTELEMENT, (term[]){{result}, {one}, index}, 3) : one;
  }
  return result;
}

static irv_value *apply(builder *b, const char *name, const term *in, size_t count) {
  if (!check(b, count)) return fail(b);
  irv_value *result = NULL;
  if (*name == '&' || *name == '?') return call_on_each_lane(b, name + 1, in, count, *name == '?');
  if (!strcmp(name, "pick")) return shuffle(b, irv_lane_number(&b->scope, "[n]"), in, count);
  if (!strcmp(name, "take")) return shuffle(b, number(b, in[0]), in + 1, count - 1);
  if (!strcmp(name, "unspecified")) return unspecified(b, in, count);
  if (!strcmp(name, "unsettled"))
    return (b->is_target ? irv_const_undef : irv_const_poison)(common_type(b, in, 1));
  if (!strcmp(name, "lenient"))
    return b->is_target ? elementwise(b, (irv_operation){IRV_OP_FREEZE}, in, 1) : alone(b, in[0]);
  if (!strcmp(name, "field") && count == 2) return set_field(b, in);
  if (!strcmp(name, "gep") && count == 2) return offset_pointer(b, in);
  if (!strcmp(name, "like") && count == 2 && in[1].value)
    return in[0].value ? cast(b, IRV_OP_BITCAST, in[0].value, in[1].value->type)
                       : typed(b, in[0], in[1].value->type);
  if (!strcmp(name, "cmp") && in[0].value) {
    const irv_symbol *text = irv_md_text(irv_value_as_md(in[0].value));
    return text && (result = compare(b, text->data, in + 1, count - 1)) ? result : fail(b);
  }
  if (count == 1) result = convert(b, name, in[0]);
  if (!result) result = compare(b, name, in, count);
  if (!result) result = instruction(b, name, in, count);
  return result ? result : generic_intrinsic(b, name, in, count);
}

static term read_term(builder *b);

static bool has_term(builder *b) {
  b->text += strspn(b->text, " ");
  return *b->text && *b->text != ')' && !b->scope.failed;
}

static term read_row(builder *b) {
  term last = {0};
  while (has_term(b)) last = read_term(b);
  return last;
}

static term repeat(builder *b) {
  const int64_t count = has_term(b) ? number(b, read_term(b)) : 0, outer = b->scope.iteration;
  const char *body = b->text;
  term last = {0};
  check(b, count > 0 && count <= MAX_LANES);
  for (int64_t j = 0; j < count && !b->scope.failed; j++) {
    b->text = body;
    b->scope.iteration = j;
    last = read_row(b);
  }
  b->scope.iteration = outer;
  return last;
}

static term read_application(builder *b) {
  char name[MAX_NAME] = "";
  const size_t size = strcspn(++b->text, " )");
  memcpy(name, b->text, IRV_MIN(size, sizeof name - 1));
  b->text += size;
  term result, in[MAX_OPERANDS];
  if (!strcmp(name, "each")) {
    result = repeat(b);
  } else if (!strcmp(name, "strict")) {
    const irv_flags outer = b->fast_math;
    b->fast_math = 0;
    result = read_row(b);
    b->fast_math = outer;
  } else {
    size_t count = 0;
    while (has_term(b) && check(b, count < MAX_OPERANDS)) in[count++] = read_term(b);
    result = (term){apply(b, name, in, count)};
  }
  if (check(b, *b->text == ')')) b->text++;
  return result;
}

static term read_term(builder *b) {
  const char *start = b->text;
  term result = {NULL, start};
  if (*start == '(') {
    result = read_application(b);
  } else if (start[1] == '=') {
    b->text += 2;
    result = read_term(b);
    b->names[*start & 127] = result;
  } else {
    b->text += *start == '[' ? strcspn(start, "]") + 1 : strcspn(start, " )");
    if (b->text == start + 1 && isalpha((unsigned char)*start)) result = b->names[*start & 127];
  }
  return check(b, result.value || result.untyped) ? result : (term){fail(b)};
}

irv_value *irv_formula_build(const char *formula, irv_inst *call, irv_value *const *arguments,
                             irv_vector_unit unit, bool is_target) {
  const irv_type *type = call->value.type;
  builder b = {{call, unit},
               call,
               type->context,
               irv_before(call),
               is_target,
               formula,
               .fast_math = irv_inst_fast_math(call)};
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++) {
    check(&b, !arguments[i]->type->has_scalable);
    b.names['a' + i].value = arguments[i];
  }
  const term last = read_row(&b);
  if (b.scope.failed) return NULL;
  irv_value *result = irv_type_is_void(type) ? last.value
                      : last.value && last.value->type != irv_type_scalar(type)
                          ? cast(&b, IRV_OP_BITCAST, last.value, type)
                          : typed(&b, last, type);
  return b.scope.failed ? NULL : result;
}
