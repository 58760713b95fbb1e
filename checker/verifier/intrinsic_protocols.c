// Intrinsics that the library gives no meaning, but whose calls must follow a protocol: constrained
// floating point, statepoints, preallocated arguments, matrices and others.
#include "checker/verifier/rules.h"

static const irv_value *argument(const irv_inst *call, size_t index) {
  return irv_inst_operand(call, index);
}

// Returns a constant argument's number, or UINT64_MAX.
static uint64_t number_at(const irv_inst *call, size_t index) {
  uint64_t number;
  return irv_const_to_uint(argument(call, index), &number) ? number : UINT64_MAX;
}

static const irv_symbol *text_at(const irv_inst *call, size_t index) {
  return irv_md_text(irv_value_as_md(argument(call, index)));
}

static bool is_called(const irv_inst *call, const char *name) {
  return irv_calls_intrinsic(&call->value, name);
}

static bool is_listed(const irv_symbol *text, const char *const *list) {
  while (*list && !irv_symbol_is(text, *list)) list++;
  return *list;
}

bool irv_is_rounding_mode(const irv_symbol *text) {
  static const char *const modes[] = {"round.dynamic",
                                      "round.tonearest",
                                      "round.downward",
                                      "round.towardzero",
                                      "round.tonearestaway",
                                      "round.upward",
                                      NULL};
  return is_listed(text, modes);
}

static bool is_predicate(const irv_symbol *text, irv_predicate first, irv_predicate last) {
  for (irv_predicate predicate = first; predicate <= last; predicate++)
    if (irv_symbol_is(text, irv_predicate_name(predicate))) return true;
  return false;
}

// `name` is what follows the family's prefix; it may be that of a cast, as "fptrunc.f32.f64".
static bool cast_by_name(irv_checker *c, const irv_inst *call, const char *name) {
  for (unsigned code = IRV_OP_TRUNC; code < IRV_OP_BITCAST; code++) {
    const size_t size = strlen(irv_opcodes[code].name);
    if (strncmp(name, irv_opcodes[code].name, size) != 0 || name[size] != '.') continue;
    IRV_REQUIRE(irv_cast_is_valid((irv_opcode)code, argument(call, 0)->type, call->value.type),
                INTRINSIC_SIGNATURE, "%s cannot convert these types", irv_opcodes[code].name);
  }
  return true;
}

static bool constrained(irv_checker *c, const irv_inst *call) {
  static const char *const behaviours[] = {"fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict",
                                           NULL};
  const char *name = irv_call_callee(call)->name->data + strlen("llvm.experimental.constrained.");
  const uint32_t last = irv_call_num_arguments(call) - 1;
  IRV_REQUIRE(is_listed(text_at(call, last), behaviours), INTRINSIC_ARGUMENT,
              "the last argument says how exceptions behave");
  if (!strncmp(name, "fcmp", 4))
    IRV_REQUIRE(is_predicate(text_at(call, last - 1), IRV_FCMP_OEQ, IRV_FCMP_UNE),
                INTRINSIC_ARGUMENT, "the predicate is not one of fcmp");
  else if (argument(call, last - 1)->kind == IRV_VALUE_METADATA)
    IRV_REQUIRE(irv_is_rounding_mode(text_at(call, last - 1)), INTRINSIC_ARGUMENT,
                "the rounding mode is unknown");
  const char *stem = name + strspn(name, "l");
  IRV_REQUIRE(stem == name || *stem != 'r' || !irv_type_is_vector(call->value.type),
              INTRINSIC_SIGNATURE, "this intrinsic takes no vectors");
  return !strncmp(name, "trunc", 5) || cast_by_name(c, call, name);
}

static bool predicated(irv_checker *c, const irv_inst *call) {
  const bool on_floats = is_called(call, "vp.fcmp");
  if (on_floats || is_called(call, "vp.icmp"))
    IRV_REQUIRE(is_predicate(text_at(call, 2), on_floats ? IRV_FCMP_OEQ : IRV_ICMP_EQ,
                             on_floats ? IRV_FCMP_UNE : IRV_ICMP_SLE),
                INTRINSIC_ARGUMENT, "the predicate is not one of this comparison");
  IRV_REQUIRE(!is_called(call, "vp.is.fpclass") || number_at(call, 1) <= IRV_FP_ALL,
              INTRINSIC_ARGUMENT, "the mask names no class");
  return cast_by_name(c, call, irv_call_callee(call)->name->data + strlen("llvm.vp."));
}

static bool is_statepoint(const irv_value *value) {
  return irv_calls_intrinsic(value, "experimental.gc.statepoint") &&
         irv_call_num_arguments(irv_as_inst(value)) >= 5;
}

// Returns the type of the function that a statepoint calls, or NULL.
static const irv_type *wrapped_type(const irv_inst *statepoint) {
  const irv_attr *attr =
      irv_attr_find(irv_attrs_of_parameter(statepoint->op.attrs, 2), IRV_ATTR_ELEMENTTYPE);
  return attr && attr->type->kind == IRV_TYPE_FUNCTION ? attr->type : NULL;
}

static bool statepoint(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(c->function->global.props.gc, GARBAGE_COLLECTION, "the function names no collector");
  const irv_type *type = wrapped_type(call);
  IRV_REQUIRE_SINCE(15, type, GARBAGE_COLLECTION, "the callee needs its type as elementtype");
  const uint64_t count = number_at(call, 3);
  IRV_REQUIRE(number_at(call, 1) <= INT32_MAX && number_at(call, 4) <= 3 && count <= INT32_MAX &&
                  count + 7 == irv_call_num_arguments(call) && !number_at(call, count + 5) &&
                  !number_at(call, count + 6),
              GARBAGE_COLLECTION, "its counts and flags do not describe its arguments");
  IRV_REQUIRE(!type || (type->variadic ? count >= type->num_members : count == type->num_members),
              GARBAGE_COLLECTION, "it passes the callee another number of arguments");
  for (uint32_t i = 0; type && i < type->num_members; i++)
    IRV_REQUIRE(argument(call, 5 + i)->type == type->members[i], GARBAGE_COLLECTION,
                "the callee's argument %u has the wrong type", i);
  IRV_FOR_EACH_USE (use, &call->value)
    IRV_REQUIRE(irv_calls_intrinsic(use->user, "experimental.gc.result") ||
                    irv_calls_intrinsic(use->user, "experimental.gc.relocate"),
                GARBAGE_COLLECTION, "only gc.result and gc.relocate take its token");
  return true;
}

static bool is_unspecified(const irv_value *value) {
  return value->kind == IRV_VALUE_UNDEF || value->kind == IRV_VALUE_POISON;
}

static bool statepoint_result(irv_checker *c, const irv_inst *call) {
  const irv_value *token = argument(call, 0);
  if (is_unspecified(token)) return true;
  IRV_REQUIRE(is_statepoint(token), GARBAGE_COLLECTION, "the token is no statepoint's");
  const irv_type *type = wrapped_type(irv_as_inst(token));
  IRV_REQUIRE(!type || type->element == call->value.type, GARBAGE_COLLECTION,
              "the statepoint's callee returns another type");
  return true;
}

// Returns the live pointer at `index` of a statepoint, or NULL.
static const irv_value *live_pointer(const irv_inst *statepoint, uint64_t index) {
  uint32_t first = irv_call_num_arguments(statepoint);
  for (uint32_t i = 0; statepoint->op.bundles && i < statepoint->op.bundles->count; i++) {
    const irv_bundle *bundle = &statepoint->op.bundles->items[i];
    if (irv_symbol_is(bundle->tag, "gc-live"))
      return index < bundle->num_operands ? argument(statepoint, first + index) : NULL;
    first += bundle->num_operands;
  }
  return index < irv_call_num_arguments(statepoint) ? argument(statepoint, index) : NULL;
}

static bool relocation(irv_checker *c, const irv_inst *call) {
  const irv_value *token = argument(call, 0);
  const irv_inst *source = irv_as_inst(token);
  const irv_type *type = call->value.type;
  IRV_REQUIRE(irv_type_is_pointer_like(type), GARBAGE_COLLECTION, "only pointers are relocated");
  if (is_unspecified(token)) return true;
  if (source && source->op.code == IRV_OP_LANDINGPAD && c->body.cfg.nodes) {
    const irv_cfg_node *node = irv_cfg_at(&c->body.cfg, source->block);
    source = node->num_predecessors == 1 ? node->predecessors[0]->last : NULL;
  }
  IRV_REQUIRE(source && is_statepoint(&source->value), GARBAGE_COLLECTION,
              "the token is no statepoint's");
  const irv_value *derived = live_pointer(source, number_at(call, 2));
  IRV_REQUIRE(derived && live_pointer(source, number_at(call, 1)), GARBAGE_COLLECTION,
              "an index names no live pointer");
  IRV_REQUIRE(irv_type_scalar(derived->type) == irv_type_scalar(type) &&
                  irv_type_is_vector(derived->type) == irv_type_is_vector(type),
              GARBAGE_COLLECTION, "relocation cannot change a pointer's type");
  return true;
}

static bool preallocated_setup(irv_checker *c, const irv_inst *call) {
  const uint64_t count = number_at(call, 0);
  IRV_REQUIRE(count != UINT64_MAX, PREALLOCATED, "the number of arguments must be constant");
  unsigned calls = 0;
  IRV_FOR_EACH_USE (use, &call->value) {
    const irv_inst *user = irv_as_inst(use->user);
    IRV_REQUIRE(user && irv_inst_is_call(user), PREALLOCATED, "only calls take its token");
    if (is_called(user, "call.preallocated.teardown")) continue;
    if (is_called(user, "call.preallocated.arg")) {
      IRV_REQUIRE(number_at(user, 1) < count, PREALLOCATED, "an argument's index is too high");
      continue;
    }
    uint64_t marked = 0;
    for (uint32_t i = 0; i < irv_call_num_arguments(user); i++)
      marked += irv_call_argument_attr(user, i, IRV_ATTR_PREALLOCATED) != NULL;
    IRV_REQUIRE(!calls++ && marked && marked == count && irv_count_bundles(user, "preallocated"),
                PREALLOCATED, "one call takes its token, with as many preallocated arguments");
  }
  return true;
}

static bool preallocated_use(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(irv_calls_intrinsic(argument(call, 0), "call.preallocated.setup"), PREALLOCATED,
              "the token must come from llvm.call.preallocated.setup");
  IRV_REQUIRE(!is_called(call, "call.preallocated.arg") ||
                  irv_call_has_attr(call, IRV_ATTR_PREALLOCATED),
              PREALLOCATED, "the call must give the argument's type as preallocated");
  return true;
}

static bool matrix_shape(irv_checker *c, const irv_type *type, uint64_t rows, uint64_t columns) {
  IRV_REQUIRE(rows != UINT64_MAX && columns != UINT64_MAX, IMMEDIATE, "dimensions are constant");
  IRV_REQUIRE(irv_type_is_vector(type) && !irv_type_is_pointer_like(type) &&
                  type->count == rows * columns,
              INTRINSIC_ARGUMENT, "a matrix is a vector with a number for each row and column");
  return true;
}

static bool matrix_product(irv_checker *c, const irv_inst *call) {
  return matrix_shape(c, argument(call, 0)->type, number_at(call, 2), number_at(call, 3)) &&
         matrix_shape(c, argument(call, 1)->type, number_at(call, 3), number_at(call, 4)) &&
         matrix_shape(c, call->value.type, number_at(call, 2), number_at(call, 4));
}

// A transposition, load or store: the last two arguments are the dimensions.
static bool matrix_move(irv_checker *c, const irv_inst *call) {
  const uint32_t count = irv_call_num_arguments(call);
  const irv_type *type = call->value.type;
  IRV_REQUIRE(count < 5 || number_at(call, count - 4) >= number_at(call, count - 2) ||
                  number_at(call, count - 2) == UINT64_MAX,
              INTRINSIC_ARGUMENT, "the stride is less than a column");
  return matrix_shape(c, irv_type_is_void(type) ? argument(call, 0)->type : type,
                      number_at(call, count - 2), number_at(call, count - 1));
}

static bool splice(irv_checker *c, const irv_inst *call) {
  if (c->llvm >= IRV_SINCE_ANY_SPLICE_INDEX) return true;
  const irv_attr_set *set = irv_attrs_of_function(c->function->global.props.attrs);
  const uint64_t scale = irv_attr_number(set, IRV_ATTR_VSCALE_RANGE) >> 32;
  const int64_t lanes = (int64_t)(call->value.type->count * IRV_MAX(scale, 1));
  int64_t index = 0;
  IRV_REQUIRE(!irv_const_to_int(argument(call, 2), &index) || (index >= -lanes && index <= lanes),
              INTRINSIC_ARGUMENT, "the index lies outside the vectors");
  return true;
}

static bool vector_length(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(number_at(call, 1) - 1 < INT32_MAX, INTRINSIC_ARGUMENT,
              "the vectorisation factor must be a number above zero");
  return true;
}

static bool dynamic_area(irv_checker *c, const irv_inst *call) {
  const irv_layout *layout = c->module->layout;
  IRV_REQUIRE(irv_is_int_of(call->value.type,
                            irv_layout_pointer(layout, layout->alloca_address_space)->pointer_bits),
              INTRINSIC_SIGNATURE, "the result must be as wide as a pointer to the stack");
  return true;
}

static bool pattern(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(argument(call, 1)->type->sized, SIZED, "the pattern has no size");
  return true;
}

static bool typed_pointer(irv_checker *c, const irv_inst *call) {
  for (uint32_t i = 0; i < 2; i++)
    if (irv_attr_has(irv_attrs_of_parameter(call->op.attrs, i), IRV_ATTR_ELEMENTTYPE)) return true;
  return irv_check_fail(c, IRV_INV_INTRINSIC_ARGUMENT, "its pointer needs an elementtype");
}

static bool names_catchpad(irv_checker *c, const irv_inst *call) {
  const irv_inst *pad = irv_as_inst(argument(call, 0));
  IRV_REQUIRE(pad && pad->op.code == IRV_OP_CATCHPAD, INTRINSIC_ARGUMENT, "it takes a catchpad");
  return true;
}

static bool trampoline(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(irv_as_function(irv_strip_pointer_casts(argument(call, 1))), INTRINSIC_ARGUMENT,
              "a trampoline leads to a function");
  return true;
}

static bool stack_protector(irv_checker *c, const irv_inst *call) {
  const irv_inst *slot = irv_as_inst(irv_strip_pointer_casts(argument(call, 1)));
  IRV_REQUIRE(slot && slot->op.code == IRV_OP_ALLOCA, INTRINSIC_ARGUMENT,
              "the guard's slot must be an alloca");
  return true;
}

static bool indirect_result(irv_checker *c, const irv_inst *call) {
  const irv_inst *branch = irv_as_inst(argument(call, 0));
  IRV_REQUIRE(branch && branch->op.code == IRV_OP_CALLBR && !call->previous &&
                  irv_cfg_at(&c->body.cfg, call->block)->num_predecessors == 1 &&
                  irv_cfg_at(&c->body.cfg, call->block)->predecessors[0] == branch->block &&
                  irv_inst_successor(branch, 0) != call->block,
              INTRINSIC_USE, "it must open an indirect successor that only its callbr reaches");
  return true;
}

static bool convergence(irv_checker *c, const irv_inst *call) {
  IRV_REQUIRE(call->value.type->kind == IRV_TYPE_TOKEN, INTRINSIC_SIGNATURE, "it gives a token");
  return c->body.controls_convergence = true;
}

static const struct protocol {
  const char *name;
  unsigned since;
  uint32_t least_arguments;
  bool (*rule)(irv_checker *, const irv_inst *);
} protocols[] = {
    {"experimental.constrained", 14, 2, constrained},
    {"vp", 15, 3, predicated},
    {"experimental.gc.statepoint", 14, 5, statepoint},
    {"experimental.gc.result", 14, 1, statepoint_result},
    {"experimental.gc.relocate", 14, 3, relocation},
    {"call.preallocated.setup", 14, 1, preallocated_setup},
    {"call.preallocated", 14, 1, preallocated_use},
    {"matrix.multiply", 19, 5, matrix_product},
    {"matrix", 14, 3, matrix_move},
    {"vector.splice", 19, 3, splice},
    {"experimental.vector.splice", 14, 3, splice},
    {"experimental.get.vector.length", 19, 3, vector_length},
    {"get.dynamic.area.offset", 22, 0, dynamic_area},
    {"experimental.memset.pattern", 22, 4, pattern},
    {"preserve.array.access.index", 14, 3, typed_pointer},
    {"preserve.struct.access.index", 14, 3, typed_pointer},
    {"aarch64.ldxr", 15, 1, typed_pointer},
    {"aarch64.ldaxr", 15, 1, typed_pointer},
    {"aarch64.stxr", 15, 2, typed_pointer},
    {"aarch64.stlxr", 15, 2, typed_pointer},
    {"arm.ldrex", 15, 1, typed_pointer},
    {"arm.ldaex", 15, 1, typed_pointer},
    {"arm.strex", 15, 2, typed_pointer},
    {"arm.stlex", 15, 2, typed_pointer},
    {"eh.exceptioncode", 14, 1, names_catchpad},
    {"eh.exceptionpointer", 14, 1, names_catchpad},
    {"init.trampoline", 14, 3, trampoline},
    {"stackprotector", 14, 2, stack_protector},
    {"callbr.landingpad", 19, 1, indirect_result},
    {"experimental.convergence", 19, 0, convergence},
};

bool irv_rule_intrinsic_protocol(irv_checker *c, const irv_inst *call, const irv_function *callee) {
  const irv_symbol *name = callee->global.value.name;
  for (size_t i = 0; i < IRV_COUNT_OF(protocols); i++) {
    const struct protocol *protocol = &protocols[i];
    if (c->llvm < protocol->since || !irv_names_intrinsic(name, protocol->name)) continue;
    // A family's bare name is no intrinsic.
    if ((protocol->rule == constrained || protocol->rule == predicated) &&
        name->size == strlen("llvm.") + strlen(protocol->name))
      return true;
    IRV_REQUIRE(irv_call_num_arguments(call) >= protocol->least_arguments, INTRINSIC_SIGNATURE,
                "llvm.%s takes more arguments", protocol->name);
    return protocol->rule(c, call);
  }
  return true;
}
