// Dominators by the Semi-NCA algorithm, without recursion.
#include "ir/analysis/cfg.h"

#include "ir/support/vec.h"

// A reachable block, at its place in the depth-first walk. The fields are such places.
typedef struct vertex {
  irv_block *block;
  uint32_t dominator; // at first its parent in the walk
  uint32_t ancestor;  // its parent, or one further up once its path is compressed
  uint32_t semi;      // its semidominator
  uint32_t lowest;    // the least semidominator from it up to `ancestor`
  uint32_t size;      // of its dominator subtree
  uint32_t next_edge;
} vertex;

static irv_cfg_node *node_of(const irv_cfg *cfg, const irv_block *block) {
  return &cfg->nodes[block->value.index];
}

static uint32_t count_edges(const irv_block *block) {
  return block->last ? irv_inst_num_successors(block->last) : 0;
}

// Returns a successor, or NULL if ill-formed IR has something else there.
static irv_block *edge_target(const irv_block *block, size_t edge) {
  irv_block *target = irv_inst_successor(block->last, edge);
  return target && target->function == block->function ? target : NULL;
}

// Counts each block's predecessors, and lists them too once there is storage.
static size_t visit_edges(const irv_cfg *cfg) {
  size_t total = 0;
  IRV_FOR_EACH_BLOCK (block, cfg->function) {
    const uint32_t edges = count_edges(block);
    for (size_t edge = 0; edge < edges; edge++) {
      const irv_block *target = edge_target(block, edge);
      if (!target) continue;
      irv_cfg_node *node = node_of(cfg, target);
      if (cfg->edges) node->predecessors[node->num_predecessors] = block;
      node->num_predecessors++;
      total++;
    }
  }
  return total;
}

static void find_predecessors(irv_cfg *cfg) {
  const size_t total = visit_edges(cfg);
  irv_block **next = cfg->edges = IRV_NEW_ARRAY(irv_block *, total);
  IRV_FOR_EACH_BLOCK (block, cfg->function) {
    irv_cfg_node *node = node_of(cfg, block);
    const uint32_t count = node->num_predecessors;
    *node = (irv_cfg_node){.block = block, .predecessors = next, .order = IRV_UNREACHED};
    next += count;
  }
  visit_edges(cfg);
}

// Lists the blocks in reverse post-order. Until the end, `order` holds a block's vertex.
static void walk(irv_cfg *cfg, vertex *vertices) {
  uint32_t count = 1;
  uint32_t finished = 0;
  vertices[0] = (vertex){.block = cfg->function->first, .size = 1};
  cfg->nodes[0].order = 0;
  for (uint32_t at = 0; finished < count;) {
    vertex *v = &vertices[at];
    if (v->next_edge == count_edges(v->block)) {
      cfg->order[finished++] = v->block;
      at = v->dominator;
      continue;
    }
    irv_block *target = edge_target(v->block, v->next_edge++);
    if (!target || irv_cfg_reaches(cfg, target)) continue;
    node_of(cfg, target)->order = count;
    vertices[count] = (vertex){target, at, at, count, count, 1, 0};
    at = count++;
  }
  cfg->num_reachable = count;
  for (size_t i = 0; i < count / 2; i++) {
    irv_block *front = cfg->order[i];
    cfg->order[i] = cfg->order[count - 1 - i];
    cfg->order[count - 1 - i] = front;
  }
}

// Returns the least semidominator on the path up from `from` through the vertices past `current`.
static uint32_t lowest_above(vertex *vertices, uint32_t from, uint32_t current, uint32_t *path) {
  if (from <= current) return from;
  size_t length = 0;
  for (uint32_t at = from; vertices[at].ancestor > current; at = vertices[at].ancestor)
    path[length++] = at;
  while (length) {
    vertex *v = &vertices[path[--length]];
    const vertex *above = &vertices[v->ancestor];
    v->lowest = IRV_MIN(v->lowest, above->lowest);
    v->ancestor = above->ancestor;
  }
  return vertices[from].lowest;
}

static void find_dominators(const irv_cfg *cfg, vertex *vertices) {
  uint32_t *path = IRV_NEW_ARRAY(uint32_t, cfg->num_reachable);
  for (uint32_t at = cfg->num_reachable - 1; at > 0; at--) {
    vertex *v = &vertices[at];
    const irv_cfg_node *node = node_of(cfg, v->block);
    for (size_t i = 0; i < node->num_predecessors; i++) {
      const uint32_t from = node_of(cfg, node->predecessors[i])->order;
      if (from == IRV_UNREACHED) continue;
      const uint32_t lowest = lowest_above(vertices, from, at, path);
      v->semi = IRV_MIN(v->semi, lowest);
    }
    v->lowest = v->semi;
  }
  free(path);
  for (uint32_t at = 1; at < cfg->num_reachable; at++) {
    vertex *v = &vertices[at];
    while (v->dominator > v->semi) v->dominator = vertices[v->dominator].dominator;
  }
}

// A dominator comes before all that it dominates, in the walk and in reverse post-order alike.
static void number_tree(const irv_cfg *cfg, vertex *vertices) {
  for (uint32_t at = cfg->num_reachable - 1; at > 0; at--)
    vertices[vertices[at].dominator].size += vertices[at].size;
  for (uint32_t place = 0; place < cfg->num_reachable; place++) {
    irv_cfg_node *node = node_of(cfg, cfg->order[place]);
    const vertex *v = &vertices[node->order];
    if (place) {
      node->dominator = vertices[v->dominator].block;
      irv_cfg_node *parent = node_of(cfg, node->dominator);
      node->tree_enter = parent->tree_exit;
      parent->tree_exit += v->size;
    }
    node->tree_exit = node->tree_enter + 1;
    node->order = place;
    cfg->tree_order[node->tree_enter] = node->block;
  }
}

irv_cfg irv_cfg_build(const irv_function *function) {
  assert(function->first);
  irv_function_number(function);
  const size_t count = function->num_blocks;
  irv_cfg cfg = {.function = function,
                 .nodes = IRV_NEW_ARRAY(irv_cfg_node, count),
                 .order = IRV_NEW_ARRAY(irv_block *, 2 * count)};
  cfg.tree_order = cfg.order + count;
  vertex *vertices = IRV_NEW_ARRAY(vertex, count);
  find_predecessors(&cfg);
  walk(&cfg, vertices);
  find_dominators(&cfg, vertices);
  number_tree(&cfg, vertices);
  free(vertices);
  return cfg;
}

void irv_cfg_free(irv_cfg *cfg) {
  free(cfg->nodes);
  free(cfg->order);
  free(cfg->edges);
  *cfg = (irv_cfg){0};
}

bool irv_block_dominates(const irv_cfg *cfg, const irv_block *a, const irv_block *b) {
  const irv_cfg_node *above = node_of(cfg, a);
  const irv_cfg_node *below = node_of(cfg, b);
  return below->order == IRV_UNREACHED ||
         (above->tree_enter <= below->tree_enter && below->tree_enter < above->tree_exit);
}

bool irv_edge_dominates(const irv_cfg *cfg, const irv_block *from, const irv_block *to,
                        const irv_block *block) {
  if (!irv_cfg_reaches(cfg, block)) return true;
  if (!irv_block_dominates(cfg, to, block) || !irv_cfg_reaches(cfg, from)) return false;
  // Every other way into `to` must come from within what it dominates.
  const irv_cfg_node *node = node_of(cfg, to);
  size_t ways_from = 0;
  for (size_t i = 0; i < node->num_predecessors; i++) {
    if (node->predecessors[i] == from)
      ways_from++;
    else if (!irv_block_dominates(cfg, to, node->predecessors[i]))
      return false;
  }
  return ways_from == 1 && node->dominator;
}

static bool defined_on_an_edge(const irv_inst *inst) {
  return inst->op.code == IRV_OP_INVOKE && inst == inst->block->last &&
         irv_inst_num_successors(inst) && edge_target(inst->block, 0);
}

// Says whether `definition` is made on every path to the terminator of `block`.
static bool reaches_block(const irv_cfg *cfg, const irv_inst *definition, const irv_block *block) {
  if (!definition->block || definition->block->function != cfg->function) return false;
  if (defined_on_an_edge(definition))
    return irv_edge_dominates(cfg, definition->block, irv_inst_successor(definition, 0), block);
  return irv_block_dominates(cfg, definition->block, block);
}

bool irv_dominates_inst(const irv_cfg *cfg, const irv_value *value, const irv_inst *inst) {
  const irv_inst *definition = irv_as_inst(value);
  if (!definition) return true;
  if (definition->block != inst->block) return reaches_block(cfg, definition, inst->block);
  irv_function_number(cfg->function);
  return value->index < inst->value.index || !irv_cfg_reaches(cfg, inst->block);
}

bool irv_dominates_use(const irv_cfg *cfg, const irv_value *value, const irv_use *use) {
  const irv_inst *definition = irv_as_inst(value);
  const irv_inst *user = irv_as_inst(use->user);
  if (!definition || user->op.code != IRV_OP_PHI) return irv_dominates_inst(cfg, value, user);
  const irv_block *from = irv_phi_block(user, irv_use_index(use) / 2);
  if (from == definition->block && defined_on_an_edge(definition))
    return irv_inst_successor(definition, 0) == user->block || !irv_cfg_reaches(cfg, from);
  return reaches_block(cfg, definition, from);
}
