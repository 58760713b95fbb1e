#include "ir/analysis/loops.h"

#include "ir/core/attachment.h"
#include "ir/support/vec.h"

typedef struct finder {
  const irv_cfg *cfg;
  irv_loops result;
  uint32_t placed;
} finder;

typedef IRV_VEC(irv_block *) block_list;

static int compare_numbers(const void *a, const void *b) {
  const uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
  return (x > y) - (x < y);
}

static bool is_placed(const finder *f, const irv_block *block) {
  return f->result.place[block->value.index] != IRV_UNREACHED;
}

// Moves into a new loop the unplaced blocks of `parent` that lead to `header`. Since blocks are
// taken in reverse post-order, those are its strongly connected component, as in Kosaraju's
// algorithm. Returns them in `body`, which stays empty if there is no cycle.
static void gather(finder *f, irv_block *header, uint32_t parent, block_list *body) {
  uint32_t *innermost = f->result.innermost;
  for (size_t next = 0; next <= body->count; next++) {
    const irv_cfg_node *node = irv_cfg_at(f->cfg, next ? body->items[next - 1] : header);
    for (uint32_t i = 0; i < node->num_predecessors; i++) {
      irv_block *from = node->predecessors[i];
      if (!irv_cfg_reaches(f->cfg, from) || is_placed(f, from)) continue;
      if (innermost[from->value.index] != parent) continue;
      innermost[from->value.index] = f->result.num_loops;
      IRV_PUSH(*body, from);
    }
  }
}

static void place_blocks(finder *f, irv_block *const *blocks, size_t count, uint32_t parent,
                         unsigned depth);

static void place_loop(finder *f, block_list body, uint32_t parent, unsigned depth) {
  uint32_t *ranks = IRV_NEW_ARRAY(uint32_t, body.count);
  for (size_t i = 0; i < body.count; i++) ranks[i] = irv_cfg_at(f->cfg, body.items[i])->order;
  qsort(ranks, body.count, sizeof *ranks, compare_numbers);
  bool reducible = true;
  for (size_t i = 0; i < body.count; i++) {
    body.items[i] = f->cfg->order[ranks[i]];
    reducible = reducible && irv_block_dominates(f->cfg, body.items[0], body.items[i]);
  }
  free(ranks);
  const uint32_t loop = f->result.num_loops++;
  f->result.loops[loop] =
      (irv_loop){f->placed, f->placed + (uint32_t)body.count, parent, reducible};
  f->result.place[body.items[0]->value.index] = f->placed;
  f->result.order[f->placed++] = body.items[0];
  place_blocks(f, body.items + 1, body.count - 1, loop, depth + 1);
}

// Places the blocks of loop `parent`, which come in reverse post-order.
static void place_blocks(finder *f, irv_block *const *blocks, size_t count, uint32_t parent,
                         unsigned depth) {
  for (size_t i = 0; i < count; i++) {
    if (is_placed(f, blocks[i])) continue;
    block_list body = {0};
    if (depth < IRV_MAX_LOOP_DEPTH)
      gather(f, blocks[i], parent, &body);
    else
      f->result.too_deep = true;
    if (body.count) {
      place_loop(f, body, parent, depth);
    } else {
      f->result.place[blocks[i]->value.index] = f->placed;
      f->result.order[f->placed++] = blocks[i];
    }
    IRV_VEC_FREE(body);
  }
}

irv_loops irv_loops_build(const irv_cfg *cfg) {
  const uint32_t all = cfg->function->num_blocks;
  finder f = {.cfg = cfg,
              .result = {.order = IRV_NEW_ARRAY(irv_block *, all),
                         .num_blocks = cfg->num_reachable,
                         .place = IRV_NEW_ARRAY(uint32_t, all),
                         .innermost = IRV_NEW_ARRAY(uint32_t, all),
                         .loops = IRV_NEW_ARRAY(irv_loop, all)}};
  for (uint32_t i = 0; i < all; i++) {
    f.result.place[i] = IRV_UNREACHED;
    f.result.innermost[i] = IRV_NO_LOOP;
  }
  place_blocks(&f, cfg->order, cfg->num_reachable, IRV_NO_LOOP, 0);
  return f.result;
}

void irv_loops_free(irv_loops *loops) {
  free(loops->order);
  free(loops->place);
  free(loops->innermost);
  free(loops->loops);
  *loops = (irv_loops){0};
}

bool irv_branch_has_loop_property(const irv_inst *branch, const char *name) {
  const irv_md_node *loop = irv_attachment_get(&branch->value, IRV_KIND_LOOP);
  for (uint32_t i = 1; loop && i < loop->num_operands; i++) {
    const irv_md_node *property = irv_as_node_of(irv_node_operand(loop, i), IRV_NODE_TUPLE);
    if (property && property->num_operands &&
        irv_symbol_is(irv_md_text(irv_node_operand(property, 0)), name))
      return true;
  }
  return false;
}

bool irv_has_loop_property(const irv_function *function, const char *name) {
  IRV_FOR_EACH_BLOCK (block, function)
    if (irv_branch_has_loop_property(block->last, name)) return true;
  return false;
}
