// Moving lanes, and masked access to memory.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"

static uint32_t lane_cells(const irv_type *vector) { return irv_scalar_cells(vector->element); }

// Reads a lane's index. Returns false, with the result made poison, if it may be out of range.
static bool read_index(irv_machine *machine, const irv_op *op, irv_cell *cells, size_t operand,
                       size_t *lane) {
  const irv_cell *index = cells + op->in[operand];
  irv_cell *out = cells + op->out;
  if (index->state & IRV_POISON) {
    for (size_t i = 0; i < op->num_cells; i++) out[i] = *index;
    return false;
  }
  const bool exact = index->state == IRV_UNDEF;
  bool inside = (index->bits | (exact ? index->loose : 0)) < irv_op_type(op, 0)->count;
  for (size_t i = 1; i < irv_scalar_cells(irv_op_type(op, operand)); i++)
    inside &= !index[i].bits && !(exact && index[i].loose);
  machine->run.open |= index->state && (inside || !exact);
  if (!inside) irv_make_poison(machine, out, op->num_cells, "its index is out of range");
  irv_cell seen = *index;
  irv_observe(machine, &seen, IRV_MIN(irv_op_type(op, operand)->bits, 64), (int)operand, 0);
  *lane = seen.bits < irv_op_type(op, 0)->count ? seen.bits : 0;
  return inside;
}

void irv_do_extractelement(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  size_t lane;
  if (read_index(machine, op, cells, 1, &lane))
    irv_copy_cells(cells + op->out, cells + op->in[0] + lane * op->num_cells, op->num_cells);
}

void irv_do_insertelement(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  size_t lane;
  if (!read_index(machine, op, cells, 2, &lane)) return;
  const uint32_t words = lane_cells(op->value->type);
  irv_do_identity(machine, op, cells);
  irv_copy_cells(cells + op->out + lane * words, cells + op->in[1], words);
}

void irv_do_shufflevector(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  const irv_type *type = op->value->type;
  const size_t words = lane_cells(type), count = irv_op_type(op, 0)->count;
  for (size_t lane = 0; lane < type->count; lane++) {
    const irv_cell *index = cells + op->in[2] + lane;
    irv_cell *out = cells + op->out + lane * words;
    if (!index->state) {
      irv_copy_cells(out, cells + op->in[index->bits >= count] + index->bits % count * words,
                     words);
    } else if (machine->program->rules.undef_mask_gives_undef) {
      for (size_t i = 0; i < words; i++) out[i] = (irv_cell){0};
      irv_loosen(out, irv_scalar_bits(machine->program->layout, type->element), IRV_UNDEF);
    } else {
      irv_make_poison(machine, out, words, "a lane of its mask is poison");
    }
  }
}

void irv_do_vector_reverse(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  (void)machine;
  const uint32_t words = lane_cells(op->value->type);
  for (uint32_t at = 0; at < op->num_cells; at += words)
    irv_copy_cells(cells + op->out + at, cells + op->in[0] + op->num_cells - words - at, words);
}

// Finds the first cell of a subvector, or makes the result poison.
static bool find_part(irv_machine *machine, const irv_op *op, irv_cell *cells, uint64_t lane,
                      const irv_type *part, size_t *first) {
  const irv_type *whole = irv_op_type(op, 0);
  *first = lane * lane_cells(whole);
  if (lane <= whole->count && part->count <= whole->count - lane) return true;
  irv_make_poison(machine, cells + op->out, op->num_cells, "its index is out of range");
  return false;
}

void irv_do_vector_insert(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  size_t first;
  if (!find_part(machine, op, cells, cells[op->in[2]].bits, irv_op_type(op, 1), &first)) return;
  irv_do_identity(machine, op, cells);
  irv_copy_cells(cells + op->out + first, cells + op->in[1], irv_cells_of(irv_op_type(op, 1)));
}

void irv_do_vector_extract(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  size_t first;
  if (find_part(machine, op, cells, cells[op->in[1]].bits, op->value->type, &first))
    irv_copy_cells(cells + op->out, cells + op->in[0] + first, op->num_cells);
}

void irv_do_stepvector(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  (void)machine;
  const uint32_t words = lane_cells(op->value->type);
  const uint64_t mask = irv_low_mask(op->value->type->element->bits);
  for (uint32_t at = 0; at < op->num_cells; at++)
    cells[op->out + at] = (irv_cell){.bits = at % words ? 0 : at / words & mask};
}

void irv_do_active_lane_mask(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  const irv_cell *base = cells + op->in[0], *limit = cells + op->in[1];
  if (base->state || limit->state || !limit->bits || irv_op_type(op, 0)->bits > 64)
    irv_doubt(machine, "llvm.get.active.lane.mask on such operands");
  for (uint32_t lane = 0; lane < op->num_cells; lane++)
    cells[op->out + lane] =
        (irv_cell){.bits = base->bits < limit->bits && lane < limit->bits - base->bits};
}

// Loads or stores each lane of `vector` that the mask enables. The mask follows the pointer.
static void masked(irv_machine *machine, const irv_op *op, irv_cell *cells, const irv_type *type,
                   irv_cell *vector, size_t pointer) {
  const irv_layout *layout = machine->program->layout;
  const irv_inst *call = irv_as_inst(op->value);
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  const bool scattered = irv_type_is_vector(irv_op_type(op, pointer));
  const bool packed = intrinsic >= IRV_INTRINSIC_MASKED_EXPANDLOAD;
  const uint64_t size = irv_layout_store_size(layout, type->element);
  if (irv_scalar_bits(layout, type->element) % 8) {
    irv_stop(machine, IRV_END_UNSUPPORTED, "masked access to lanes that are not whole bytes");
    return;
  }
  for (size_t lane = 0, done = 0; lane < type->count && irv_running(machine); lane++) {
    const irv_cell *enabled = cells + op->in[pointer + 1] + lane;
    if (enabled->state) irv_doubt(machine, "a mask with a poison or undef lane");
    if (!enabled->bits) continue;
    irv_cell address = cells[op->in[pointer] + (scattered ? lane : 0)];
    if (!scattered) address.bits += (packed ? done++ : lane) * size;
    irv_cell *value = vector + lane * lane_cells(type);
    if (pointer)
      irv_store(machine, &address, type->element, size, 1, value);
    else
      irv_load(machine, &address, type->element, size, 1, value);
  }
}

void irv_do_masked_load(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  irv_copy_cells(cells + op->out, cells + op->in[2], op->num_cells);
  masked(machine, op, cells, op->value->type, cells + op->out, 0);
}

void irv_do_masked_store(irv_machine *machine, const irv_op *op, irv_cell *cells) {
  masked(machine, op, cells, irv_op_type(op, 0), cells + op->in[0], 1);
}
