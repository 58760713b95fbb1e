// The loop is run on a copy of its frame. Each bit that changes from one turn to the next becomes
// unknown, until a turn changes no other. If no branch has depended on an unknown bit by then,
// every later turn takes the same path.
#include "oracle/interp/endless.h"

#include "ir/analysis/loops.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/support/alloc.h"
#include "oracle/interp/memory.h"

enum { MAX_TURN_STEPS = 400, MAX_TURNS = 70, MAX_FRAME_WORDS = 4096, LEAST_ENDLESS_DEPTH = 8 };

#define PROGRESS "llvm.loop.mustprogress"

typedef IRV_VEC(const irv_block *) blocks;

static const irv_block *block_of(const irv_op *op) { return irv_as_inst(op->value)->block; }

static bool touches_only_its_frame(const irv_op *op) {
  const irv_opcode code = op->operation->code;
  return op->step == IRV_STEP_INTEGER || op->step == IRV_STEP_COPY || op->step == IRV_STEP_SELECT ||
         op->step == IRV_STEP_LOAD_VARIABLE || op->step == IRV_STEP_STORE_VARIABLE ||
         code == IRV_OP_BR || code == IRV_OP_SWITCH;
}

// Executes ops until an edge leads to `header`, or backward if that is NULL. Returns false if one
// of them does more than arithmetic, or might have gone another way.
static bool go_round(irv_machine *machine, const irv_op *header, blocks *path) {
  irv_run_state *run = &machine->run;
  path->count = 0;
  for (size_t i = 0; i < MAX_TURN_STEPS && touches_only_its_frame(run->next); i++) {
    const irv_op *op = run->op = run->next++;
    run->steps = 0;
    irv_execute(machine, op);
    if (!irv_running(machine) || run->open) return false;
    if (!op->edges) continue;
    IRV_PUSH(*path, block_of(op));
    if (header ? run->next == header : run->edge->backward) return true;
  }
  return false;
}

typedef enum widening { UNCHANGED, WIDENED, CANNOT_WIDEN } widening;

// Makes a word stand for what it has become as well.
static widening widen(irv_word *word, const irv_word *later) {
  if (irv_word_equal(word, later) || word->state & later->state & IRV_POISON) return UNCHANGED;
  const uint8_t states = word->state | later->state;
  if (word->block || later->block || states & (IRV_POISON | IRV_UNDEF)) return CANNOT_WIDEN;
  const irv_word before = *word;
  word->unknown |= later->unknown | (word->bits ^ later->bits);
  word->state = IRV_UNKNOWN_BITS | (states & IRV_MAYBE_POISON);
  return irv_word_equal(word, &before) ? UNCHANGED : WIDENED;
}

static bool keeps_to_one_path(irv_machine *machine, blocks *path) {
  irv_word *words = machine->frame->words;
  const size_t count = machine->frame->code->first_constant;
  if (!go_round(machine, NULL, path)) return false;
  const irv_op *header = machine->run.next;
  // Until a whole turn has run, the frame holds values of earlier code.
  widening worst = go_round(machine, header, path) ? WIDENED : CANNOT_WIDEN;
  irv_word *at_header = IRV_NEW_ARRAY(irv_word, count + 1);
  irv_copy_words(at_header, words, count);
  for (size_t turn = 0; worst == WIDENED && turn < MAX_TURNS; turn++) {
    irv_copy_words(words, at_header, count);
    worst = go_round(machine, header, path) ? UNCHANGED : CANNOT_WIDEN;
    for (size_t i = 0; worst != CANNOT_WIDEN && i < count; i++) {
      const widening change = widen(&at_header[i], &words[i]);
      worst = IRV_MAX(worst, change);
    }
  }
  free(at_header);
  return worst == UNCHANGED;
}

// Says whether a loop that holds all of `count` blocks is marked as having to end.
static bool must_be_left(const irv_function *function, const irv_block *const *path, size_t count) {
  if (!irv_has_loop_property(function, PROGRESS)) return false;
  irv_cfg cfg = irv_cfg_build(function);
  irv_loops loops = irv_loops_build(&cfg);
  bool is_marked = false;
  for (uint32_t loop = 0; loop < loops.num_loops; loop++) {
    size_t held = 0;
    while (held < count && irv_loop_holds(&loops, loop, path[held])) held++;
    const irv_loop *range = &loops.loops[loop];
    for (uint32_t place = range->first; held == count && place < range->end; place++) {
      const irv_inst *latch = loops.order[place]->last;
      for (size_t i = 0; i < irv_inst_num_successors(latch); i++)
        is_marked |= irv_inst_successor(latch, i) == loops.order[range->first] &&
                     irv_branch_has_loop_property(latch, PROGRESS);
    }
  }
  irv_loops_free(&loops);
  irv_cfg_free(&cfg);
  return is_marked;
}

bool irv_may_be_in_finite_loop(const irv_frame *frame, const irv_op *op) {
  if (!frame->code->has_loop_metadata) return false;
  // A pass may turn the metadata of any branch that the run can still reach into that of its loop.
  blocks work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, block_of(op));
  bool is_marked = false;
  while (work.count && !is_marked) {
    const irv_inst *last = IRV_POP(work)->last;
    is_marked = irv_branch_has_loop_property(last, PROGRESS);
    for (size_t i = 0; i < irv_inst_num_successors(last); i++)
      if (irv_map_add(&seen, irv_inst_successor(last, i)))
        IRV_PUSH(work, irv_inst_successor(last, i));
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return is_marked;
}

bool irv_stop_if_endless(irv_machine *machine) {
  irv_frame *frame = machine->frame;
  if (frame->code->num_words > MAX_FRAME_WORDS || !touches_only_its_frame(machine->run.next))
    return false;
  const irv_run_state run = machine->run;
  const irv_policy policy = machine->policy;
  irv_word *words = frame->words;
  frame->words = IRV_NEW_ARRAY(irv_word, frame->code->num_words + 1);
  irv_copy_words(frame->words, words, frame->code->num_words);
  machine->policy = (irv_policy){0};
  machine->run.open = false;
  blocks path = {0};
  const bool is_endless = keeps_to_one_path(machine, &path);
  const irv_op *latch = machine->run.op;
  free(frame->words);
  frame->words = words;
  machine->policy = policy;
  machine->run = run;
  if (is_endless) {
    machine->run.op = latch;
    if (machine->setting.is_target && must_be_left(frame->code->function, path.items, path.count))
      irv_undefined(machine, "a loop that is marked llvm.loop.mustprogress never ends");
    irv_stop_forever(machine, false);
  }
  IRV_VEC_FREE(path);
  return is_endless;
}

// As in Brent's method, a call is compared with the one at the last power of two.
void irv_watch_for_endless_recursion(irv_machine *machine) {
  if (machine->depth < LEAST_ENDLESS_DEPTH) return;
  const size_t mark = (size_t)1 << (63 - __builtin_clzll(machine->depth - 1));
  const irv_frame *now = machine->frame, *then = machine->frames.items[mark - 1];
  if (then->code != now->code || then->changes != now->changes) return;
  for (size_t i = 0; i < now->code->ops->out; i++) {
    const irv_word *a = &then->words[i], *b = &now->words[i];
    if (a->bits != b->bits || a->state != b->state || a->state & IRV_UNKNOWN_BITS ||
        a->unknown != b->unknown ||
        (!a->state && irv_base_at(machine, a->block) != irv_base_at(machine, b->block)))
      return;
  }
  // A cycle that only some of its functions must leave is for neither side to rely on.
  for (size_t i = mark - 1; i < machine->depth; i++)
    if (machine->frames.items[i]->mustprogress != now->mustprogress) return;
  irv_stop_forever(machine, then->progress != now->progress);
  if (machine->run.end == IRV_END_NEVER) machine->run.why = "it recurses for ever";
}

static bool may_leave(const irv_block *block) {
  IRV_FOR_EACH_INST (inst, block)
    if (irv_inst_is_call(inst) && !irv_inst_intrinsic(inst)) return true;
  const irv_opcode code = block->last->op.code;
  return code != IRV_OP_BR && code != IRV_OP_SWITCH && code != IRV_OP_UNREACHABLE;
}

bool irv_machine_is_trapped(const irv_machine *machine) {
  const irv_inst *at = machine->run.op ? irv_as_inst(machine->run.op->value) : NULL;
  if (!at) return false;
  blocks work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, at->block);
  bool trapped = true;
  while (work.count && trapped) {
    const irv_block *block = IRV_POP(work);
    const irv_inst *last = block->last;
    trapped = !may_leave(block);
    uint64_t truth;
    const bool decided = last->op.code == IRV_OP_BR && last->value.num_operands == 3 &&
                         irv_const_to_uint(irv_inst_operand(last, 0), &truth);
    for (size_t i = 0; i < irv_inst_num_successors(last); i++)
      if ((!decided || i != truth) && irv_map_add(&seen, irv_inst_successor(last, i)))
        IRV_PUSH(work, irv_inst_successor(last, i));
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return trapped;
}
