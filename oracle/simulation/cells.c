#include "oracle/simulation/cells.h"

#include "oracle/simulation/alias.h"

// Cells that are one of two, by a condition. They are picked from only when they are read, at the
// width of the read, which is what SSA construction does.
struct sim_merge {
  uint32_t serial;
  irv_term condition;
  const sim_cell *arms[2];
  bool *starts_run;
  sim_set roots;
  bool may_be_undef;
};

static size_t bytes_of(const sim_scalar *scalar) { return (scalar->sym.bits->width + 7) / 8; }

static const irv_type *integer_type(const sim_prover *p, size_t bytes) {
  return irv_type_int(irv_function_type(p->task->source)->context, (uint32_t)(8 * bytes));
}

sim_cell *irv_sim_fill(sim_prover *p, const sim_scalar *byte, size_t count) {
  sim_cell *cells = SIM_NEW(p, sim_cell, count);
  if (byte && irv_term_is_true(byte->is_undef)) byte = NULL;
  for (size_t i = 0; byte && i < count; i++) cells[i].scalar = byte;
  return cells;
}

const sim_scalar *irv_sim_poison_byte(sim_prover *p) {
  if (!p->poison_byte)
    p->poison_byte = irv_sim_scalar(
        p, irv_enc_blank(sim_encoder(p, SIM_SOURCE), integer_type(p, 1)).at[0], NULL);
  return p->poison_byte;
}

// Lists the offset of each scalar of a type, in order.
static uint64_t *lay_out(sim_prover *p, const irv_type *type, uint64_t start, uint64_t *next) {
  const irv_layout *layout = p->problem->layout;
  if (!irv_type_is_aggregate(type) && !irv_type_is_vector(type)) {
    *next = start;
    return next + 1;
  }
  const bool is_vector = irv_type_is_vector(type);
  if (is_vector && irv_layout_bits(layout, type->element) % 8)
    irv_sim_give_up(p, "a vector in memory whose lanes are not whole bytes");
  for (uint64_t i = 0; i < type->count && !p->obstacle; i++) {
    const uint64_t offset = type->kind == IRV_TYPE_STRUCT
                                ? irv_layout_field_offset(layout, type, i)
                                : i * (is_vector ? irv_layout_store_size
                                                 : irv_layout_alloc_size)(layout, type->element);
    next = lay_out(p, irv_type_member(type, i), start + offset, next);
  }
  return next;
}

const sim_cell *irv_sim_to_cells(sim_prover *p, const irv_type *type, const sim_value *value) {
  sim_cell *cells = SIM_NEW(p, sim_cell, irv_layout_store_size(p->problem->layout, type));
  uint64_t *offsets = SIM_NEW(p, uint64_t, value->count);
  lay_out(p, type, 0, offsets);
  for (uint32_t i = 0; i < value->count; i++)
    for (uint32_t k = 0; !irv_term_is_true(value->at[i]->is_undef) && k < bytes_of(value->at[i]);
         k++)
      cells[offsets[i] + k] = (sim_cell){value->at[i], NULL, k};
  return cells;
}

static bool follows(sim_cell a, sim_cell b) {
  if (a.scalar != b.scalar || a.merge != b.merge) return false;
  // Bytes that are all poison, or all unwritten, are as good as one scalar.
  if (!a.merge && (!a.scalar || irv_term_is_true(a.scalar->sym.poison))) return true;
  return b.index == a.index + 1;
}

static size_t contiguous_length(const sim_cell *cells, size_t most) {
  size_t count = 1;
  while (count < most && follows(cells[count - 1], cells[count])) count++;
  return count;
}

static bool starts_run(const sim_cell *cell) {
  return !follows(cell[-1], *cell) || (cell->merge && cell->merge->starts_run[cell->index]);
}

size_t irv_sim_run_length(const sim_cell *cells, size_t most) {
  size_t count = 1;
  while (count < most && !starts_run(&cells[count])) count++;
  return count;
}

void irv_sim_cell_roots(const sim_cell *cells, size_t count, sim_set *roots) {
  for (const sim_cell *cell = cells; cell < cells + count; cell++) {
    if (cell > cells && follows(cell[-1], *cell)) continue;
    if (cell->scalar && cell->scalar->provenance)
      sim_set_unite(roots, &cell->scalar->provenance->may);
    if (cell->merge) sim_set_unite(roots, &cell->merge->roots);
  }
}

bool irv_sim_cells_may_be_undef(const sim_cell *cells, size_t count) {
  for (const sim_cell *cell = cells; cell < cells + count; cell++)
    if (cell->merge ? cell->merge->may_be_undef
                    : !cell->scalar || cell->scalar->undefs || cell->scalar->sym.bits->width % 8)
      return true;
  return false;
}

const sim_cell *irv_sim_pick_cells(sim_prover *p, irv_term condition, const sim_cell *a,
                                   const sim_cell *b, size_t count) {
  sim_cell *picked = NULL;
  for (size_t first = 0, end = 0; a != b && first < count; first = end + 1) {
    for (end = first; end < count && !sim_same_cell(a[end], b[end]);) end++;
    if (end == first) continue;
    if (!picked) picked = irv_pool_copy(&p->pool, a, count * sizeof *a);
    const size_t size = end - first;
    sim_merge *merge = SIM_COPY(
        p,
        (sim_merge){sim_next_serial(p), condition, {a + first, b + first}, SIM_NEW(p, bool, size)});
    for (size_t arm = 0; arm < 2; arm++) {
      irv_sim_cell_roots(merge->arms[arm], size, &merge->roots);
      merge->may_be_undef |= irv_sim_cells_may_be_undef(merge->arms[arm], size);
    }
    for (uint32_t i = 0; i < size; i++) {
      merge->starts_run[i] = !i || starts_run(a + first + i) || starts_run(b + first + i);
      picked[first + i] = (sim_cell){NULL, merge, i};
    }
  }
  return picked ? picked : a;
}

// What is being read from some cells.
typedef struct reading {
  const irv_type *type; // an integer's bytes keep their object
  uint32_t low;         // the bit of the whole value at which this part lies
  bool keeps_object;
} reading;

static const sim_scalar *assemble(sim_prover *p, const sim_cell *cells, size_t count, reading how);

static void add_undef_source(sim_prover *p, sim_scalar *scalar, uint32_t source) {
  sim_scalar part = {.undefs = SIM_COPY(p, (sim_set){{UINT64_C(1) << source}}),
                     .may_be_undef = p->yes};
  irv_sim_add_undefs(p, scalar, &part);
}

// Returns `bytes`, an integer of whole bytes that may have an object, as what is being read.
static const sim_scalar *convert(sim_prover *p, sim_scalar bytes, reading how) {
  irv_side *side = sim_encoder(p, SIM_SOURCE);
  const irv_term object = bytes.sym.object;
  bytes.sym = irv_enc_scalar(side, how.type,
                             irv_bv_extract(bytes.sym.bits, 0, irv_enc_width(side, how.type)),
                             bytes.sym.poison);
  if (bytes.sym.object && !object)
    bytes.provenance = irv_term_is_const(bytes.sym.bits) ? irv_sim_outside_provenance(p, NULL)
                                                         : irv_sim_any_provenance(p);
  if (bytes.sym.object || how.keeps_object)
    bytes.sym.object = object || !bytes.sym.object ? object : irv_enc_object(side, IRV_OBJECT_WILD);
  if (!bytes.sym.object) bytes.provenance = NULL;
  return irv_pool_copy(&p->pool, &bytes, sizeof bytes);
}

static const sim_scalar *slice(sim_prover *p, sim_cell first, size_t count, reading how) {
  irv_side *side = sim_encoder(p, SIM_SOURCE);
  const sim_scalar *whole = first.scalar;
  const uint32_t width = (uint32_t)(8 * count);
  if (!whole || irv_term_is_true(whole->sym.poison)) {
    irv_sym sym = irv_enc_blank(side, how.type).at[0];
    sim_scalar *nothing = irv_sim_scalar(p, sym, irv_sim_constant_provenance(p, sym));
    if (whole) return nothing;
    nothing->sym =
        irv_enc_scalar(side, how.type, irv_sim_undef_bits(p, how.low, sym.bits->width), p->no);
    nothing->is_undef = p->yes;
    add_undef_source(p, nothing, SIM_UNDEF_UNWRITTEN);
    return nothing;
  }
  if (whole->sym.type == how.type && !first.index &&
      (how.keeps_object || irv_type_is_pointer(how.type) || !whole->sym.object))
    return whole;
  sim_scalar part = *whole;
  const size_t size = bytes_of(whole);
  const uint32_t used = whole->sym.bits->width;
  if (used % 8) {
    part.sym.bits = irv_bv_concat(irv_sim_undef_bits(p, used, 8 - used % 8), part.sym.bits);
    add_undef_source(p, &part, SIM_UNDEF_CONSTANT);
  }
  const size_t low = p->problem->layout->big_endian ? size - first.index - count : first.index;
  part.sym.bits = irv_bv_extract(part.sym.bits, (uint32_t)(8 * low), width);
  return convert(p, part, how);
}

static const sim_scalar *read_merged(sim_prover *p, sim_cell first, size_t count, reading how) {
  const sim_merge *merge = first.merge;
  const irv_term key = irv_sim_key(p, (uint64_t)merge->serial << 32 | first.index,
                                   (uint64_t)how.low << 32 | count << 8 |
                                       (size_t)how.type->kind << 1 | how.keeps_object,
                                   (uint64_t)how.type->bits << 32 | how.type->address_space);
  const sim_scalar *known = irv_map_get(&p->assembled, key);
  if (known) return known;
  const sim_scalar *a = assemble(p, merge->arms[0] + first.index, count, how);
  const sim_scalar *picked =
      irv_sim_pick(p, merge->condition, a, assemble(p, merge->arms[1] + first.index, count, how));
  irv_map_put(&p->assembled, key, (void *)picked);
  return picked;
}

// Returns the object of a pointer whose parts have these, which only they decide.
static irv_term joined_object(sim_prover *p, const irv_term_list *objects) {
  for (size_t i = 1; i < objects->count; i++)
    if (objects->items[i] != objects->items[0])
      return irv_bv_zext(irv_sim_named(p, SIM_NAME_JOINED_OBJECT, IRV_OUTER_OBJECT_BITS,
                                       objects->items, objects->count),
                         IRV_OBJECT_BITS);
  return objects->items[0];
}

static const sim_scalar *concatenate(sim_prover *p, const sim_cell *cells, size_t count,
                                     reading how) {
  const bool is_big = p->problem->layout->big_endian;
  const bool has_object = how.keeps_object || irv_type_is_pointer(how.type);
  const irv_term wild = irv_enc_object(sim_encoder(p, SIM_SOURCE), IRV_OBJECT_WILD);
  sim_scalar whole = {{.poison = p->no}, .may_be_undef = p->no, .is_undef = p->yes};
  irv_term_list objects = {0};
  const sim_set unwritten = {{UINT64_C(1) << SIM_UNDEF_UNWRITTEN}};
  bool is_shared = false;
  for (size_t at = 0, size = 0; at < count; at += size) {
    size = contiguous_length(cells + at, count - at);
    const uint32_t low = how.low + (uint32_t)(8 * (is_big ? count - at - size : at));
    const sim_scalar *part =
        assemble(p, cells + at, size, (reading){integer_type(p, size), low, has_object});
    whole.sym.bits = !at      ? part->sym.bits
                     : is_big ? irv_bv_concat(whole.sym.bits, part->sym.bits)
                              : irv_bv_concat(part->sym.bits, whole.sym.bits);
    whole.sym.poison = either(whole.sym.poison, part->sym.poison);
    whole.is_undef = both(whole.is_undef, part->is_undef);
    whole.provenance =
        at ? irv_sim_either_provenance(p, whole.provenance, part->provenance) : part->provenance;
    IRV_PUSH(objects, part->sym.object ? part->sym.object : wild);
    // Unwritten bytes each take their own bits of the constant.
    sim_set shared = part->undefs && whole.undefs ? *part->undefs : (sim_set){0};
    sim_set_subtract(&shared, &unwritten);
    is_shared |= whole.undefs && sim_set_meets(&shared, whole.undefs);
    irv_sim_add_undefs(p, &whole, part);
  }
  if (whole.provenance) whole.sym.object = joined_object(p, &objects);
  IRV_VEC_FREE(objects);
  is_shared |= whole.undefs && sim_set_has(whole.undefs, SIM_UNDEF_CONSTANT) &&
               sim_set_has(whole.undefs, SIM_UNDEF_UNWRITTEN);
  if (is_shared) irv_sim_make_opaque(p, &whole, irv_sim_key(p, 0, 0, count));
  return convert(p, whole, how);
}

static const sim_scalar *assemble(sim_prover *p, const sim_cell *cells, size_t count, reading how) {
  if (contiguous_length(cells, count) < count) return concatenate(p, cells, count, how);
  return cells->merge ? read_merged(p, *cells, count, how) : slice(p, *cells, count, how);
}

// Once read, unwritten bytes are bits of the constant like any others.
static const sim_scalar *read_scalar(sim_prover *p, const sim_cell *cells, size_t count,
                                     reading how) {
  const sim_scalar *scalar = assemble(p, cells, count, how);
  if (!scalar->undefs || !sim_set_has(scalar->undefs, SIM_UNDEF_UNWRITTEN)) return scalar;
  sim_scalar *read = irv_pool_copy(&p->pool, scalar, sizeof *scalar);
  sim_set *undefs = irv_pool_copy(&p->pool, scalar->undefs, sizeof *undefs);
  sim_set_subtract(undefs, &(sim_set){{UINT64_C(1) << SIM_UNDEF_UNWRITTEN}});
  sim_set_add(undefs, SIM_UNDEF_CONSTANT);
  read->undefs = undefs;
  return read;
}

const sim_value *irv_sim_from_cells(sim_prover *p, const irv_type *type, const sim_cell *cells) {
  const irv_syms shape = irv_enc_blank(sim_encoder(p, SIM_SOURCE), type);
  sim_value *value = irv_sim_new_value(p, shape.count);
  uint64_t *offsets = SIM_NEW(p, uint64_t, shape.count);
  lay_out(p, type, 0, offsets);
  for (uint32_t i = 0; i < shape.count; i++)
    value->at[i] = read_scalar(p, cells + offsets[i], (shape.at[i].bits->width + 7) / 8,
                               (reading){shape.at[i].type});
  return value;
}

// Returns the type of a scalar that the cells are the whole of on some path, or NULL.
static const irv_type *whole_type(const sim_cell *cells, size_t count, unsigned depth) {
  if (cells->scalar) {
    const irv_sym sym = cells->scalar->sym;
    return !cells->index && bytes_of(cells->scalar) == count && !irv_term_is_true(sym.poison)
               ? sym.type
               : NULL;
  }
  const irv_type *type = NULL;
  for (size_t arm = 0; cells->merge && depth && !type && arm < 2; arm++)
    type = whole_type(cells->merge->arms[arm] + cells->index, count, depth - 1);
  return type;
}

const sim_scalar *irv_sim_run(sim_prover *p, const sim_cell *cells, size_t count) {
  const irv_type *type = whole_type(cells, count, 6);
  // On another path a merge may hold more bits, or the pointer, that this type would lose.
  const bool is_exact = type && (!cells->merge || irv_type_is_pointer(type));
  return read_scalar(p, cells, count, (reading){is_exact ? type : integer_type(p, count), 0, true});
}

const sim_scalar *irv_sim_as_one(sim_prover *p, const sim_cell *cells, size_t count,
                                 const irv_type *type) {
  const sim_scalar *first = NULL;
  for (size_t at = 0, size = 0; at < count; at += size) {
    size = irv_sim_run_length(cells + at, count - at);
    const sim_scalar *run = irv_sim_run(p, cells + at, size);
    if (!first) first = run;
    if (run->sym.poison != first->sym.poison || run->sym.object != first->sym.object) return NULL;
  }
  return read_scalar(p, cells, count, (reading){type, 0, true});
}

bool irv_sim_cells_refine(sim_prover *p, const sim_path *path, const sim_cell *source,
                          const sim_cell *target, size_t count, sim_effort effort) {
  for (size_t at = 0, size = 0; at < count; at += size) {
    size = irv_sim_run_length(source + at, count - at);
    if (sim_same_cell(source[at], target[at]) && contiguous_length(target + at, size) == size)
      continue;
    const sim_scalar *wanted = irv_sim_run(p, source + at, size);
    if (!irv_sim_refines(p, path, wanted,
                         read_scalar(p, target + at, size, (reading){wanted->sym.type, 0, true}),
                         effort))
      return false;
  }
  return true;
}
