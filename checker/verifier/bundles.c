// Operand bundles, and the tokens that control convergence.
#include "checker/verifier/rules.h"

// One bundle of a call.
typedef struct bundle {
  const irv_inst *call;
  const irv_symbol *tag;
  const irv_use *operands;
  uint32_t count;
} bundle;

static const irv_value *input(const bundle *b, uint32_t index) { return b->operands[index].value; }

static bool is_number(const irv_value *value, uint32_t bits) {
  return value->kind == IRV_VALUE_INT && value->type->bits == bits;
}

uint32_t irv_count_bundles(const irv_inst *call, const char *tag) {
  uint32_t count = 0;
  for (uint32_t i = 0; call->op.bundles && i < call->op.bundles->count; i++)
    count += irv_symbol_is(call->op.bundles->items[i].tag, tag);
  return count;
}

static bool fits_funclet(const bundle *b) {
  const irv_inst *pad = irv_as_inst(input(b, 0));
  return pad && (pad->op.code == IRV_OP_CATCHPAD || pad->op.code == IRV_OP_CLEANUPPAD);
}

static bool fits_ptrauth(const bundle *b) {
  return is_number(input(b, 0), 32) && irv_is_int_of(input(b, 1)->type, 64) &&
         !irv_call_function(b->call);
}

static bool fits_kcfi(const bundle *b) { return is_number(input(b, 0), 32); }

static bool fits_preallocated(const bundle *b) {
  return irv_calls_intrinsic(input(b, 0), "call.preallocated.setup");
}

static bool fits_attached_call(const bundle *b) {
  static const char *const helpers[] = {
      "objc_retainAutoreleasedReturnValue",      "objc_claimAutoreleasedReturnValue",
      "objc_unsafeClaimAutoreleasedReturnValue", "llvm.objc.retainAutoreleasedReturnValue",
      "llvm.objc.claimAutoreleasedReturnValue",  "llvm.objc.unsafeClaimAutoreleasedReturnValue"};
  const irv_type *result = b->call->value.type;
  if (!irv_type_is_pointer(result) &&
      !(irv_type_is_void(result) && irv_call_has_attr(b->call, IRV_ATTR_NORETURN)))
    return false;
  // Old text has this bundle without a function; LLVM drops it on reading.
  if (!b->count) return true;
  for (size_t i = 0; b->count == 1 && i < IRV_COUNT_OF(helpers); i++)
    if (irv_as_function(input(b, 0)) && irv_symbol_is(input(b, 0)->name, helpers[i])) return true;
  return false;
}

static bool is_convergence_token(const irv_value *value) {
  return irv_calls_intrinsic(value, "experimental.convergence");
}

static bool fits_convergence(const bundle *b) { return is_convergence_token(input(b, 0)); }

enum { ANY_COUNT = -1 };

// The tags that a call has at most once.
static const struct {
  const char *tag;
  unsigned since;
  int count;
  bool (*fits)(const bundle *);
  const char *wants;
} tags[] = {
    {"deopt", 14, ANY_COUNT, NULL, NULL},
    {"gc-transition", 14, ANY_COUNT, NULL, NULL},
    {"gc-live", 14, ANY_COUNT, NULL, NULL},
    {"funclet", 14, 1, fits_funclet, "a catchpad or cleanuppad"},
    {"cfguardtarget", 14, 1, NULL, "one operand"},
    {"ptrauth", 15, 2, fits_ptrauth, "an indirect call, a constant i32 key and an i64"},
    {"kcfi", 16, 1, fits_kcfi, "a constant i32"},
    {"preallocated", 14, 1, fits_preallocated, "a token from llvm.call.preallocated.setup"},
    {"clang.arc.attachedcall", 15, ANY_COUNT, fits_attached_call,
     "a call that gives a pointer, and one of ARC's functions that claim it"},
    {"convergencectrl", 19, 1, fits_convergence, "a token from a convergence intrinsic"},
};

static bool names_attribute(const irv_symbol *tag, irv_attr_kind *kind) {
  for (*kind = 0; *kind < IRV_ATTR_STRING; ++*kind)
    if (irv_symbol_is(tag, irv_attr_kinds[*kind].name)) return true;
  return irv_symbol_is(tag, "nocapture");
}

// The bundles of llvm.assume state attributes.
static bool assumption(irv_checker *c, const bundle *b) {
  if (irv_symbol_is(b->tag, "ignore")) return true;
  IRV_REQUIRE_SINCE(22, irv_const_is_one(irv_inst_operand(b->call, 0)), BUNDLE,
                    "an assume with bundles must have the condition true");
  const bool on_pointer = b->count && irv_type_is_pointer(input(b, 0)->type);
  if (irv_symbol_is(b->tag, "separate_storage")) {
    IRV_REQUIRE(b->count == 2 && on_pointer && irv_type_is_pointer(input(b, 1)->type), BUNDLE,
                "\"separate_storage\" takes two pointers");
    return true;
  }
  irv_attr_kind kind;
  IRV_REQUIRE(names_attribute(b->tag, &kind), BUNDLE, "\"%s\" is no attribute", b->tag->data);
  IRV_REQUIRE_SINCE(IRV_SINCE_FEW_ASSUME_BUNDLES,
                    kind == IRV_ATTR_ALIGN || kind == IRV_ATTR_COLD ||
                        kind == IRV_ATTR_DEREFERENCEABLE ||
                        kind == IRV_ATTR_DEREFERENCEABLE_OR_NULL || kind == IRV_ATTR_NONNULL ||
                        kind == IRV_ATTR_NOUNDEF,
                    BUNDLE, "\"%s\" cannot be assumed", b->tag->data);
  if (kind == IRV_ATTR_ALIGN ||
      (kind == IRV_ATTR_DEREFERENCEABLE && c->llvm >= IRV_SINCE_DEREFERENCEABLE_BUNDLE)) {
    IRV_REQUIRE((b->count == 2 || (b->count == 3 && kind == IRV_ATTR_ALIGN)) && on_pointer &&
                    irv_type_is_int(input(b, 1)->type) &&
                    irv_type_is_int(input(b, b->count - 1)->type),
                BUNDLE, "\"%s\" takes a pointer and an integer", b->tag->data);
  } else if (irv_attr_kinds[kind].form == IRV_ATTR_FORM_NUMBER) {
    IRV_REQUIRE(b->count == 2 && input(b, 1)->kind == IRV_VALUE_INT, BUNDLE,
                "\"%s\" takes a value and a number", b->tag->data);
  } else if (kind != IRV_ATTR_STRING) {
    const unsigned places = irv_attr_kinds[kind].places;
    IRV_REQUIRE(places & IRV_ON_PARAMETER ? b->count == 1 : !b->count, BUNDLE,
                "\"%s\" has the wrong number of operands", b->tag->data);
  }
  return true;
}

bool irv_rule_bundles(irv_checker *c, const irv_inst *call) {
  const bool assumes = irv_inst_intrinsic(call) == IRV_INTRINSIC_ASSUME;
  bundle b = {.call = call, .operands = call->value.operands + irv_call_num_arguments(call)};
  unsigned seen = 0;
  for (uint32_t i = 0; i < call->op.bundles->count; i++, b.operands += b.count) {
    b.tag = call->op.bundles->items[i].tag;
    b.count = call->op.bundles->items[i].num_operands;
    if (assumes && !assumption(c, &b)) return false;
    for (unsigned k = 0; k < IRV_COUNT_OF(tags); k++) {
      if (c->llvm < tags[k].since || !irv_symbol_is(b.tag, tags[k].tag)) continue;
      IRV_REQUIRE(!(seen >> k & 1), BUNDLE, "it has two \"%s\" bundles", tags[k].tag);
      IRV_REQUIRE((tags[k].count == ANY_COUNT || b.count == (uint32_t)tags[k].count) &&
                      (!tags[k].fits || tags[k].fits(&b)),
                  BUNDLE, "\"%s\" needs %s", tags[k].tag, tags[k].wants);
      seen |= 1U << k;
      c->body.controls_convergence |= tags[k].fits == fits_convergence;
    }
  }
  return true;
}

// `follows` says that the block has had a convergent call, and is updated.
static bool convergent_call(irv_checker *c, const irv_inst *call, bool *follows) {
  const bool has_token = irv_count_bundles(call, "convergencectrl");
  const bool is_first = !*follows;
  if (!is_convergence_token(&call->value)) {
    const bool convergent = irv_call_has_attr(call, IRV_ATTR_CONVERGENT);
    *follows |= convergent;
    IRV_REQUIRE(!convergent || has_token, CONVERGENCE,
                "the function controls convergence, but this call has no token");
    return true;
  }
  *follows = true;
  const bool loops = irv_calls_intrinsic(&call->value, "experimental.convergence.loop");
  const bool enters = irv_calls_intrinsic(&call->value, "experimental.convergence.entry");
  IRV_REQUIRE(has_token == loops, CONVERGENCE, "of these intrinsics just the loop takes a token");
  IRV_REQUIRE(is_first || !(loops || enters), CONVERGENCE,
              "it must be its block's first convergent call");
  IRV_REQUIRE(!enters || (call->block == c->function->first &&
                          irv_function_has_attr(c->function, IRV_ATTR_CONVERGENT)),
              CONVERGENCE, "it must stand in the entry block of a convergent function");
  return true;
}

void irv_rule_convergence(irv_checker *c) {
  IRV_FOR_EACH_BLOCK (block, c->function) {
    bool follows = false;
    IRV_FOR_EACH_INST (inst, block) {
      c->at = &inst->value;
      if (irv_inst_is_call(inst)) convergent_call(c, inst, &follows);
    }
  }
}
