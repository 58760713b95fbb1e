#include "driver/triage/overlooked.h"

#include "corpus/reduce/edits/surgery.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"

static const double solver_seconds = 1;

irv_refine_result irv_pair_rejudge(const irv_fault *fault, const irv_pair *pair) {
  irv_refine_options options = fault->refine;
  options.llvm = fault->subject.llvm;
  options.local_view = fault->subject.local_view;
  options.timeout = IRV_MIN(options.timeout, solver_seconds);
  irv_counterexample *input = irv_counterexample_read(fault->input, NULL);
  options.replay = input;
  const irv_refine_result result = irv_refine(fault->oracle, pair->source, pair->target, &options);
  irv_counterexample_free(input);
  return result;
}

bool irv_pair_is_wrong(const irv_fault *fault, const irv_pair *pair) {
  irv_refine_result result = irv_pair_rejudge(fault, pair);
  irv_refine_result_free(&result);
  return result.verdict == IRV_VERDICT_WRONG;
}

// Copies of a pair's functions, with their instructions.
typedef struct sides {
  irv_function *source, *target;
  irv_insts before, after;
  unsigned llvm;
} sides;

// Each of these edits the sides so that a rule no longer bears on them, and says whether it did.

// A rewrite needs its flag on every instruction that it takes in.
static bool spread_rewrite_flags(sides *s) {
  const irv_flags rewriting = IRV_FLAG_REASSOC | IRV_FLAG_ARCP | IRV_FLAG_CONTRACT | IRV_FLAG_AFN;
  irv_flags some = 0, all = IRV_FLAGS_FAST;
  for (size_t i = 0; i < s->before.count; i++) {
    if (!irv_inst_takes_fast_math(s->before.items[i])) continue;
    some |= s->before.items[i]->op.flags;
    all &= s->before.items[i]->op.flags;
  }
  for (size_t i = 0; i < s->before.count; i++)
    if (irv_inst_takes_fast_math(s->before.items[i]))
      s->before.items[i]->op.flags |= some & (rewriting | IRV_FLAG_NSZ);
  return some & ~all & rewriting;
}

static void drop_nsz(irv_inst *inst) { inst->op.flags &= ~(irv_flags)IRV_FLAG_NSZ; }

// Adding +0 changes no number but -0.
static void make_zero_positive(irv_inst *inst) {
  irv_value *zero = irv_const_null(inst->value.type);
  drop_nsz(inst);
  if (!irv_type_is_float_like(zero->type) || inst->op.code == IRV_OP_PHI) return;
  irv_value *sum = irv_build_binary(irv_after(inst), IRV_OP_FADD, 0, &inst->value, &inst->value);
  irv_replace_all_uses(&inst->value, sum);
  irv_set_operand(sum, 0, &inst->value);
  irv_set_operand(sum, 1, zero);
}

// Returns the source's instruction of the same name and operation, or NULL.
static irv_inst *as_it_was(const sides *s, const irv_inst *now) {
  irv_value *namesake = now->value.name ? irv_function_find(s->source, now->value.name) : NULL;
  irv_inst *old = namesake ? irv_as_inst(namesake) : NULL;
  return old && old->op.code == now->op.code && irv_inst_intrinsic(old) == irv_inst_intrinsic(now)
             ? old
             : NULL;
}

// An nsz on an instruction that the source lacks is that rewrite's own fault.
static bool edit_kept_nsz(sides *s, void (*edit)(irv_inst *)) {
  bool has_edited = false;
  for (size_t i = 0; i < s->after.count; i++) {
    irv_inst *now = s->after.items[i], *old = as_it_was(s, now);
    if (!old || !(old->op.flags & now->op.flags & IRV_FLAG_NSZ)) continue;
    edit(old);
    edit(now);
    has_edited = true;
  }
  return has_edited;
}

static bool drop_kept_nsz(sides *s) { return edit_kept_nsz(s, drop_nsz); }

// LLVM's analyses take the result of an nsz instruction never to be -0.
static bool rule_out_negative_zero(sides *s) { return edit_kept_nsz(s, make_zero_positive); }

static bool drop_kept_noundef(sides *s, bool of_moved_calls) {
  irv_context *context = s->source->global.module->context;
  bool has_dropped = false;
  for (size_t i = 0; i < s->after.count; i++) {
    irv_inst *now = s->after.items[i];
    const irv_inst *old = irv_inst_is_call(now) ? as_it_was(s, now) : NULL;
    if (!old || !irv_attr_has(irv_attrs_of_result(old->op.attrs), IRV_ATTR_NOUNDEF) ||
        (old->block->value.name != now->block->value.name) != of_moved_calls)
      continue;
    const irv_attr_set *rest =
        irv_attr_set_remove(context, irv_attrs_of_result(now->op.attrs), IRV_ATTR_NOUNDEF);
    now->op.attrs = irv_attr_list_with(context, now->op.attrs, IRV_ON_RESULT, 0, rest);
    has_dropped = true;
  }
  return has_dropped;
}

static bool drop_noundef_of_moved_calls(sides *s) { return drop_kept_noundef(s, true); }

static bool drop_noundef_of_other_calls(sides *s) { return drop_kept_noundef(s, false); }

static bool skip_round_trips(sides *s) {
  const irv_layout *layout = s->source->global.module->layout;
  bool has_skipped = false;
  for (size_t i = 0; i < s->before.count; i++) {
    irv_inst *back = s->before.items[i];
    const irv_inst *there =
        back->op.code == IRV_OP_INTTOPTR ? irv_as_inst(irv_inst_operand(back, 0)) : NULL;
    if (!there || there->op.code != IRV_OP_PTRTOINT ||
        irv_inst_operand(there, 0)->type != back->value.type ||
        irv_layout_bits(layout, there->value.type) < irv_layout_bits(layout, back->value.type))
      continue;
    irv_replace_all_uses(&back->value, irv_inst_operand(there, 0));
    has_skipped = true;
  }
  return has_skipped;
}

// Reduction has left the function no other attribute that it does not need.
static bool keep_denormals(sides *s) {
  irv_context *context = s->source->global.module->context;
  const irv_attr_set *attrs = irv_attrs_of_function(s->source->global.props.attrs);
  const irv_attr_list **lists[] = {&s->source->global.props.attrs, &s->target->global.props.attrs};
  for (size_t i = 0; i < IRV_COUNT_OF(lists); i++)
    *lists[i] = irv_attr_list_with(context, *lists[i], IRV_ON_FUNCTION, 0, NULL);
  return irv_attr_denormal_mode(attrs, irv_type_simple(context, IRV_TYPE_FLOAT), true, s->llvm) ||
         irv_attr_denormal_mode(attrs, irv_type_simple(context, IRV_TYPE_DOUBLE), true, s->llvm);
}

// A plain access beside a volatile one gives the source the promise that its pointer is valid.
static bool access_plainly_too(sides *s) {
  bool has_added = false;
  for (size_t i = 0; i < s->before.count; i++) {
    irv_inst *access = s->before.items[i];
    const bool is_store = access->op.code == IRV_OP_STORE;
    if (!(access->op.flags & IRV_FLAG_VOLATILE) || (!is_store && access->op.code != IRV_OP_LOAD))
      continue;
    irv_build_load(irv_before(access), irv_type_int(s->source->global.module->context, 8),
                   irv_inst_operand(access, is_store), 1);
    has_added = true;
  }
  return has_added;
}

static const struct {
  bool (*lift)(sides *s);
  irv_cause cause;
  const char *phrase; // if it has no cause
} rules[] = {
    {spread_rewrite_flags, IRV_CAUSE_REWRITE_FLAG},
    {drop_kept_nsz, IRV_CAUSE_NSZ_ZERO},
    {rule_out_negative_zero, IRV_CAUSE_NSZ_ZERO},
    {skip_round_trips, IRV_CAUSE_INTTOPTR_OF_PTRTOINT},
    {keep_denormals, IRV_CAUSE_NONE, "a denormal operand is not flushed to zero"},
    {access_plainly_too, IRV_CAUSE_NONE, "the pointer of a volatile access is taken to be valid"},
    {drop_noundef_of_moved_calls, IRV_CAUSE_NONE, "a call is moved, and keeps its noundef"},
    {drop_noundef_of_other_calls, IRV_CAUSE_NONE, "a call gets poison, and keeps its noundef"},
};

static irv_function *copy_of(const irv_function *function) {
  irv_module *module = irv_module_clone(function->global.module);
  return irv_as_function(&irv_module_find(module, function->global.value.name)->value);
}

const char *irv_overlooked_rule(const irv_fault *fault, const irv_pair *pair, irv_cause *cause) {
  for (size_t i = 0; i < IRV_COUNT_OF(rules); i++) {
    sides s = {copy_of(pair->source), copy_of(pair->target), .llvm = fault->subject.llvm};
    s.before = irv_insts_of(s.source);
    s.after = irv_insts_of(s.target);
    // Testing alone may miss the one input that still shows it.
    irv_fault proving = *fault;
    proving.refine.rungs = IRV_RUNGS_ALL;
    const bool is_mended =
        rules[i].lift(&s) && !irv_pair_is_wrong(&proving, &(irv_pair){s.source, s.target});
    IRV_VEC_FREE(s.before);
    IRV_VEC_FREE(s.after);
    irv_module_destroy(s.source->global.module);
    irv_module_destroy(s.target->global.module);
    if (!is_mended) continue;
    *cause = rules[i].cause;
    return *cause ? irv_cause_phrase(*cause) : rules[i].phrase;
  }
  return NULL;
}
