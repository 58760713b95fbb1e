#include "corpus/store/signature.h"

#include "corpus/reduce/edits/surgery.h"
#include "corpus/store/shape.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/inst_query.h"
#include "oracle/model/library.h"

// Few rewrites match deeper than this, so what lies below is most likely there by chance.
enum { DEEPEST_OPERAND = 2 };

typedef IRV_VEC(char *) words;

typedef struct rewrite {
  const irv_function *source, *target;
  irv_insts before, after; // the live instructions
  irv_map kept;            // from one in `before` to what it is in `after`
  bool has_names;          // the subject kept the names of values
  bool is_brief;           // only the operations that were rewritten are told
  words done, given;
} rewrite;

static irv_insts live_insts(const irv_function *function) {
  irv_insts all = irv_insts_of(function), work = {0};
  irv_map live = {0};
  for (size_t i = 0; i < all.count; i++)
    if (irv_type_is_void(all.items[i]->value.type) || irv_inst_has_side_effects(all.items[i]))
      IRV_PUSH(work, all.items[i]);
  while (work.count) {
    const irv_inst *inst = IRV_POP(work);
    if (!irv_map_add(&live, inst)) continue;
    for (uint32_t i = 0; i < inst->value.num_operands; i++)
      if (irv_as_inst(irv_inst_operand(inst, i)))
        IRV_PUSH(work, irv_as_inst(irv_inst_operand(inst, i)));
  }
  for (size_t i = 0; i < all.count; i++)
    if (irv_map_find(&live, all.items[i])) IRV_PUSH(work, all.items[i]);
  irv_map_free(&live);
  IRV_VEC_FREE(all);
  return work;
}

bool irv_has_fast_math(const irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block)
      if (irv_inst_fast_math(inst)) return true;
  }
  return false;
}

static bool is_choice(const irv_inst *inst) { return irv_inst_num_successors(inst) > 1; }

static bool is_mere_jump(const irv_inst *inst) {
  return inst->op.code == IRV_OP_RET || (inst->op.code == IRV_OP_BR && !is_choice(inst));
}

static bool same_operation(const irv_inst *a, const irv_inst *b) {
  return a->op.code == b->op.code && irv_inst_intrinsic(a) == irv_inst_intrinsic(b);
}

static bool same_value(const irv_value *a, const irv_value *b) {
  return a == b || (!irv_is_uniqued(a) && a->kind == b->kind && a->name == b->name);
}

// Which constants an instruction has is part of what it is, but for a condition that the reducer
// has fixed. Its other operands may be replaced.
static bool same_operands(const irv_inst *a, const irv_inst *b, bool only_constants) {
  for (uint32_t i = 0; i < a->value.num_operands; i++) {
    const irv_value *operand = irv_inst_operand(a, i);
    if ((!only_constants || (irv_is_constant(operand) && a->op.code != IRV_OP_BR)) &&
        !same_value(operand, irv_inst_operand(b, i)))
      return false;
  }
  return true;
}

typedef enum closeness { IN_PLACE, ANYWHERE, WITH_OTHER_OPERANDS } closeness;

static bool is_kept_as(const rewrite *r, const irv_inst *a, const irv_inst *b, closeness how) {
  return (!r->has_names || a->value.name == b->value.name) && same_operation(a, b) &&
         a->op.predicate == b->op.predicate && a->value.num_operands == b->value.num_operands &&
         (how != IN_PLACE || a->block->value.name == b->block->value.name) &&
         same_operands(a, b, how == WITH_OTHER_OPERANDS);
}

static void match(rewrite *r) {
  for (uint32_t i = 0; i < r->target->num_arguments; i++)
    r->has_names |= irv_function_argument(r->target, i)->name != NULL;
  for (size_t i = 0; i < r->after.count; i++) r->has_names |= r->after.items[i]->value.name != NULL;
  irv_map taken = {0};
  for (closeness how = IN_PLACE; how <= WITH_OTHER_OPERANDS; how++) {
    for (size_t i = 0; i < r->before.count; i++) {
      const irv_inst *old = r->before.items[i];
      for (size_t j = 0; j < r->after.count && !irv_map_find(&r->kept, old); j++)
        if (is_kept_as(r, old, r->after.items[j], how) && irv_map_add(&taken, r->after.items[j]))
          irv_map_put(&r->kept, old, r->after.items[j]);
    }
  }
  irv_map_free(&taken);
}

// One piece of code mostly handles all the operations of a family, so they are named together,
// by what stands before any "=".
static const char *const intrinsic_families[] = {
    "smax/smin",
    "umax/umin",
    "maxnum/minnum=maximum/minimum/maximumnum/minimumnum",
    "fshl/fshr",
    "memcpy/memmove",
    "ceil/floor=nearbyint/rint/round/roundeven/trunc",
    "vector.reduce.smax/vector.reduce.smin",
    "vector.reduce.umax/vector.reduce.umin",
    NULL};
// These have code of their own where they are rewritten, but seldom where they are an operand.
static const char *const operand_families[] = {"fadd/fsub", "fdiv/fmul", "fptosi/fptoui",
                                               "sitofp/uitofp", NULL};
// A cast is moved through any of these alike.
static const char *const cast_operand_families[] = {"arithmetic=fadd/fdiv/fmul/frem/fsub",
                                                    "fptosi/fptoui", "sitofp/uitofp", NULL};

static void add_family(irv_buffer *out, const char *const *families, const char *name) {
  for (; families && *families; families++)
    for (const char *at = *families; *at; at += strcspn(at, "/="), at += *at != '\0')
      if (strcspn(at, "/=") == strlen(name) && !strncmp(at, name, strlen(name))) name = *families;
  irv_buffer_add(out, name, strcspn(name, "="));
}

// A fold that misplaces one fast-math flag mostly misplaces them all, so those are not named.
static char *word_for(const irv_inst *inst, irv_flags flags, const char *const *families) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
  const irv_symbol *name = callee && !callee->first ? callee->global.value.name : NULL;
  irv_buffer word = {0};
  if (intrinsic > IRV_UNKNOWN_INTRINSIC)
    add_family(&word, intrinsic_families, irv_intrinsics[intrinsic].name);
  else if (name && irv_is_library_name(name))
    irv_buffer_puts(&word, name->data);
  else
    add_family(&word, families, irv_inst_name(inst));
  flags &= ~IRV_FLAGS_FAST;
  for (unsigned bit = 0; bit < IRV_NUM_FLAGS; bit++)
    if (flags >> bit & 1) irv_buffer_printf(&word, " %s", irv_flag_name((irv_flag)(1 << bit)));
  return irv_buffer_take(&word);
}

static void say(words *list, const irv_inst *inst, irv_flags flags, const char *suffix) {
  char *word = word_for(inst, flags, NULL);
  IRV_PUSH(*list, irv_format("%s%s", word, suffix));
  free(word);
}

static bool is_gone(const rewrite *r, const irv_inst *inst) {
  return !is_mere_jump(inst) && !irv_map_find(&r->kept, inst);
}

// How an address came about, or what goes round a loop, seldom bears on the fault. A deep operand
// that stays mostly just supplies a fact, such as known bits, which many others would too.
static void give_operands(rewrite *r, const irv_inst *inst, unsigned depth) {
  const irv_opcode code = inst->op.code;
  if (depth == DEEPEST_OPERAND || code == IRV_OP_LOAD || (depth && code == IRV_OP_PHI)) return;
  const bool is_cast = irv_opcodes[code].form == IRV_FORM_CAST;
  for (uint32_t i = 0; i < (code == IRV_OP_STORE ? 1 : inst->value.num_operands); i++) {
    const irv_inst *operand = irv_as_inst(irv_inst_operand(inst, i));
    if (!operand || (depth && !is_gone(r, operand))) continue;
    IRV_PUSH(r->given, word_for(operand, operand->op.flags,
                                is_cast ? cast_operand_families : operand_families));
    give_operands(r, operand, depth + 1);
  }
}

// Notes what was done to an instruction, and what it may have depended on.
static void tell(rewrite *r, const irv_inst *inst, const char *what) {
  say(&r->done, inst, r->is_brief ? 0 : inst->op.flags, r->is_brief ? "" : what);
  if (r->is_brief) return;
  give_operands(r, inst, 0);
  const bool is_access = irv_inst_may_read(inst) || irv_inst_may_write(inst);
  for (size_t i = 0; i < r->before.count; i++) {
    const irv_inst *other = r->before.items[i];
    const bool is_rival = same_operation(inst, other) && is_gone(r, inst) && !is_mere_jump(other);
    const bool bears = irv_inst_has_side_effects(other) &&
                       (is_access || irv_inst_intrinsic(other) > IRV_UNKNOWN_INTRINSIC);
    if (other != inst && (is_rival || bears))
      IRV_PUSH(r->given, word_for(other, other->op.flags, operand_families));
  }
}

static bool died_with_a_user(const rewrite *r, const irv_inst *inst) {
  for (size_t i = 0; i < r->before.count; i++) {
    const irv_inst *user = r->before.items[i];
    for (uint32_t j = 0; is_gone(r, user) && j < user->value.num_operands; j++)
      if (irv_inst_operand(user, j) == &inst->value) return true;
  }
  return false;
}

static void tell_removals(rewrite *r) {
  for (size_t i = 0; i < r->before.count; i++) {
    const irv_inst *inst = r->before.items[i];
    if (is_gone(r, inst) && !died_with_a_user(r, inst)) tell(r, inst, "");
  }
  // In a cycle, each died with a user.
  for (size_t i = 0; !r->done.count && i < r->before.count; i++)
    if (is_gone(r, r->before.items[i])) tell(r, r->before.items[i], "");
}

static void tell_gain(rewrite *r, const irv_inst *inst, const char *sigil, const char *name) {
  char *what = irv_format(" gains %s%s", sigil, name);
  tell(r, inst, what);
  free(what);
}

static bool is_gained(const irv_attr *attr, const irv_attr_set *old) {
  const irv_attr *had = attr->kind == IRV_ATTR_STRING ? attr : irv_attr_find(old, attr->kind);
  return !had || !irv_attr_equal(had, attr);
}

// What is inferred of an argument does not depend on the callee, nor on how it is called.
static void tell_call_gains(rewrite *r, const irv_inst *call, const irv_value *argument,
                            const irv_attr_set *old, const irv_attr_set *now) {
  for (uint32_t i = 0; now && i < now->count; i++) {
    if (!is_gained(&now->items[i], old)) continue;
    const char *name = irv_attr_kinds[now->items[i].kind].name;
    if (!argument) {
      tell_gain(r, call, "", name);
      continue;
    }
    IRV_PUSH(r->done, r->is_brief ? irv_strdup("call") : irv_format("call gains %s", name));
    if (!r->is_brief && irv_as_inst(argument)) say(&r->given, irv_as_inst(argument), 0, "");
  }
}

static void tell_promises(rewrite *r) {
  const irv_context *context = r->source->global.module->context;
  for (size_t i = 0; i < r->before.count; i++) {
    const irv_inst *old = r->before.items[i], *now = irv_map_get(&r->kept, old);
    if (!now) continue;
    if (now->op.align > old->op.align) tell_gain(r, old, "", "alignment");
    for (const irv_attachment *each = now->attachments; each; each = each->next)
      if (each->kind != IRV_KIND_DBG && !irv_attachment_get(&old->value, each->kind))
        tell_gain(r, old, "!", irv_md_kind_name(context, each->kind)->data);
    if (!irv_inst_is_call(old)) continue;
    const irv_attr_list *had = old->op.attrs, *has = now->op.attrs;
    tell_call_gains(r, old, NULL, irv_attrs_of_function(had), irv_attrs_of_function(has));
    tell_call_gains(r, old, NULL, irv_attrs_of_result(had), irv_attrs_of_result(has));
    for (uint32_t k = 0; k < irv_call_num_arguments(old); k++)
      tell_call_gains(r, old, irv_inst_operand(old, k), irv_attrs_of_parameter(had, k),
                      irv_attrs_of_parameter(has, k));
  }
}

static void tell_flags_and_moves(rewrite *r) {
  for (size_t i = 0; i < r->before.count; i++) {
    const irv_inst *old = r->before.items[i], *now = irv_map_get(&r->kept, old);
    if (!now || is_mere_jump(old)) continue;
    const irv_flags gained = now->op.flags & ~old->op.flags;
    // One analysis infers those, from operands and users of any kind.
    if (gained & IRV_FLAGS_FAST)
      say(&r->done, old, 0, r->is_brief ? "" : " gains a fast-math flag");
    else if (gained)
      tell(r, old, " gains a flag");
    if (old->op.flags & ~now->op.flags & ~IRV_FLAGS_OPTIONAL) tell(r, old, " loses a flag");
    const irv_symbol *home = old->block->value.name;
    if (!home || home == now->block->value.name || !irv_function_find(r->target, home)) continue;
    const irv_block *later = now->block;
    while (later && later->value.name != home) later = later->next;
    tell(r, old, later ? " hoisted" : " sunk");
  }
}

static void tell_replacements(rewrite *r) {
  for (size_t i = 0; i < r->before.count; i++) {
    const irv_inst *old = r->before.items[i], *now = irv_map_get(&r->kept, old);
    for (uint32_t j = 0; now && j < old->value.num_operands; j++) {
      const irv_value *operand = irv_inst_operand(old, j);
      if (same_value(operand, irv_inst_operand(now, j))) continue;
      // What holds on one edge is worked out apart from what holds in a block.
      const char *how = old->op.code == IRV_OP_PHI ? " replaced in a phi" : " replaced";
      const char *what = irv_as_block(operand)      ? "block"
                         : irv_is_constant(operand) ? "condition"
                                                    : "argument";
      if (irv_as_inst(operand))
        tell(r, irv_as_inst(operand), how);
      else
        IRV_PUSH(r->done, irv_format("%s%s", what, how));
    }
  }
}

static void tell_gains(rewrite *r, const irv_attr_set *old, const irv_attr_set *now) {
  for (uint32_t i = 0; now && i < now->count; i++)
    if (is_gained(&now->items[i], old))
      IRV_PUSH(r->done, irv_format("%s inferred", irv_attr_kinds[now->items[i].kind].name));
}

static void tell_attributes(rewrite *r) {
  const irv_attr_list *old = r->source->global.props.attrs, *now = r->target->global.props.attrs;
  tell_gains(r, irv_attrs_of_function(old), irv_attrs_of_function(now));
  tell_gains(r, irv_attrs_of_result(old), irv_attrs_of_result(now));
  for (uint32_t i = 0; i < r->target->num_arguments; i++)
    tell_gains(r, irv_attrs_of_parameter(old, i), irv_attrs_of_parameter(now, i));
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

// Appends each different word once, and releases the list.
static void add_words(irv_buffer *out, const char *lead, words *list) {
  if (list->count) qsort(list->items, list->count, sizeof *list->items, by_text);
  for (size_t i = 0; i < list->count; i++)
    if (!i || strcmp(list->items[i], list->items[i - 1]) != 0)
      irv_buffer_printf(out, "%s%s", i ? ", " : lead, list->items[i]);
  for (size_t i = 0; i < list->count; i++) free(list->items[i]);
  IRV_VEC_FREE(*list);
}

static void add_new_operations(irv_buffer *out, const rewrite *r) {
  words added = {0};
  for (size_t i = 0; i < r->after.count; i++) {
    const irv_inst *inst = r->after.items[i];
    // A sum of constants is folded at once, so it comes and goes with the case.
    bool is_new = !is_mere_jump(inst) && inst->op.code != IRV_OP_ADD && inst->op.code != IRV_OP_SUB;
    for (size_t j = 0; is_new && j < r->before.count; j++)
      is_new = !same_operation(inst, r->before.items[j]);
    if (is_new) say(&added, inst, 0, "");
  }
  add_words(out, " -> ", &added);
}

// Appends nothing if it sees no change. A graver kind of change hides those that follow from it.
static void add_rewrite(irv_buffer *out, const char *lead, const irv_function *source,
                        const irv_function *target, bool is_brief) {
  rewrite r = {source, target, live_insts(source), live_insts(target), .is_brief = is_brief};
  match(&r);
  tell_removals(&r);
  if (!r.done.count) tell_flags_and_moves(&r);
  if (!r.done.count) tell_replacements(&r);
  for (size_t i = 0; r.done.count && !is_brief && i < r.before.count; i++)
    if (is_choice(r.before.items[i])) IRV_PUSH(r.given, irv_strdup("a branch"));
  if (!r.done.count) tell_attributes(&r);
  if (!r.done.count) tell_promises(&r);
  add_words(out, lead, &r.done);
  if (out->size && !is_brief) add_new_operations(out, &r);
  if (out->size && !is_brief && irv_has_fast_math(source))
    IRV_PUSH(r.given, irv_strdup("fast-math flags"));
  add_words(out, ", given ", &r.given);
  irv_map_free(&r.kept);
  IRV_VEC_FREE(r.before);
  IRV_VEC_FREE(r.after);
}

static void add_operations(irv_buffer *out, const irv_function *function) {
  irv_insts insts = live_insts(function);
  words all = {0};
  for (size_t i = 0; i < insts.count; i++)
    if (!is_mere_jump(insts.items[i])) say(&all, insts.items[i], insts.items[i]->op.flags, "");
  add_words(out, "", &all);
  if (!out->size) irv_buffer_puts(out, "nothing");
  IRV_VEC_FREE(insts);
}

// Returns the definition to which a function only passes its arguments on, or NULL.
static const irv_function *forwarded_to(const irv_function *function) {
  const irv_inst *call = function->first->first;
  if (call->op.code != IRV_OP_CALL || call->next->op.code != IRV_OP_RET) return NULL;
  const irv_function *callee = irv_call_function(call);
  return callee && callee->first && irv_function_type(callee) == irv_function_type(function)
             ? callee
             : NULL;
}

static bool calls(const irv_function *function, const irv_function *callee) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_function *called = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      if (called && called->global.value.name == callee->global.value.name) return true;
    }
  }
  return false;
}

static void add_shape_words(irv_buffer *out, const char *lead, const irv_shape_items *items) {
  words all = {0};
  for (size_t i = 0; i < items->count; i++)
    say(&all, items->items[i].inst, items->items[i].inst->op.flags, "");
  add_words(out, lead, &all);
}

// What two merged functions do has no bearing on the fault, which lies in how they differ.
static void add_merger(irv_buffer *out, const irv_function *source, const irv_function *twin) {
  irv_shape shape = {0};
  irv_shape_of(&shape, source, twin);
  irv_buffer_puts(out, "merged with another function");
  add_shape_words(out, ", which lacks ", &shape.removed);
  add_shape_words(out, ", which has ", &shape.added);
  irv_shape_free(&shape);
}

static void add_change(irv_buffer *out, const char *lead, const irv_function *source,
                       const irv_function *target) {
  const irv_function *twin = forwarded_to(source) ? NULL : forwarded_to(target);
  if (twin && !calls(source, twin))
    add_merger(out, source, twin);
  else
    add_rewrite(out, lead, source, target, false);
}

char *irv_signature_of(const irv_function *source, const irv_function *target) {
  irv_buffer out = {0};
  if (target) add_change(&out, "", source, target);
  IRV_FOR_EACH_FUNCTION (other, source->global.module) {
    if (!target || out.size || other == source || !other->first || !other->global.value.name)
      continue;
    const irv_global *found = irv_module_find(target->global.module, other->global.value.name);
    const irv_function *now = found ? irv_as_function(&found->value) : NULL;
    if (now && now->first) add_change(&out, "in a callee: ", other, now);
  }
  if (!out.size) add_operations(&out, source);
  return irv_buffer_take(&out);
}

char *irv_rewritten_operations(const irv_function *source, const irv_function *target) {
  irv_buffer out = {0};
  add_rewrite(&out, "", source, target, true);
  return irv_buffer_take(&out);
}
