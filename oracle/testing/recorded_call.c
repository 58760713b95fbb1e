#include "oracle/testing/recorded_call.h"

#include "ir/core/call.h"
#include "oracle/interp/describe.h"
#include "oracle/model/linkage.h"
#include "oracle/testing/state.h"

// A run shows which pages it reads, but goes astray at the first that it had to make up. So it is
// repeated with those filled in, and with ever more of the pages that follow them.
enum { MOST_ROUNDS = 400, MOST_PAGES = 1 << 14, FIRST_READ_AHEAD = 4, ROUNDS_A_DOUBLING = 8 };
enum { FUEL = 50000000, POINTER_BYTES = 8, TRIES_OF_CALLEES = 4 };

typedef struct page {
  irv_block_id block;
  uint64_t offset;
} page;

typedef struct replay {
  const irv_recorded_call *call;
  irv_tester *tester;
  IRV_VEC(irv_input_block) blocks; // by rising address
  IRV_VEC(page) pages;             // those that are filled in
  irv_map is_filled;               // by their addresses
} replay;

void irv_recorded_call_free(irv_recorded_call *call) {
  IRV_VEC_FREE(call->globals);
  IRV_VEC_FREE(call->regions);
}

void irv_recorded_call_result_free(irv_recorded_call_result *result) {
  irv_counterexample_free(result->input);
  free(result->what);
  free(result->details);
  *result = (irv_recorded_call_result){0};
}

bool irv_can_record(const irv_layout *layout, const irv_type *type) {
  const irv_type *scalar = irv_type_is_vector(type) ? type->element : type;
  if (!irv_type_is_int(scalar) && !irv_type_is_float(scalar) && !irv_type_is_pointer(scalar))
    return false;
  if (scalar != type && (type->kind != IRV_TYPE_VECTOR || irv_scalar_bits(layout, scalar) % 8))
    return false;
  return irv_layout_store_size(layout, type) <= IRV_RECORDED_SLOT;
}

static int by_address(const void *a, const void *b) {
  const irv_input_block *x = a, *y = b;
  if (x->address != y->address) return x->address < y->address ? -1 : 1;
  return (x->size < y->size) - (x->size > y->size);
}

static void list_globals(replay *r, const irv_module *source, const irv_module *target) {
  for (size_t i = 0; i < r->call->globals.count; i++) {
    const irv_recorded_global *named = &r->call->globals.items[i];
    const irv_global *global =
        irv_module_find(source, irv_intern(source->context, named->name, strlen(named->name)));
    if (!global || !named->address || global->value.kind > IRV_VALUE_VARIABLE ||
        irv_global_role_of(global, source, target, true) == IRV_GLOBAL_OWN)
      continue;
    const uint64_t size = global->value.kind == IRV_VALUE_FUNCTION ? 1
                          : global->value_type->sized
                              ? irv_layout_alloc_size(source->layout, global->value_type)
                              : 0;
    if (size)
      IRV_PUSH(r->blocks, (irv_input_block){IRV_BLOCK_GLOBAL, named->address, size, global});
  }
  if (r->blocks.count) qsort(r->blocks.items, r->blocks.count, sizeof *r->blocks.items, by_address);
  // The linker may have merged constants.
  size_t kept = 0;
  for (size_t i = 0; i < r->blocks.count; i++)
    if (!kept || r->blocks.items[i].address >=
                     r->blocks.items[kept - 1].address + r->blocks.items[kept - 1].size)
      r->blocks.items[kept++] = r->blocks.items[i];
  r->blocks.count = kept;
}

// Only a global's bounds are known. What lies between two of them, in one region, is one block.
static void list_blocks(replay *r, const irv_module *source, const irv_module *target) {
  list_globals(r, source, target);
  const size_t num_globals = r->blocks.count;
  for (size_t i = 0, next = 0; i < r->call->regions.count; i++) {
    const irv_recorded_region *region = &r->call->regions.items[i];
    const uint64_t end = region->address + region->size;
    for (uint64_t at = region->address; at < end;) {
      while (next < num_globals && r->blocks.items[next].address + r->blocks.items[next].size <= at)
        next++;
      const irv_input_block global =
          next < num_globals ? r->blocks.items[next] : (irv_input_block){.address = end};
      const uint64_t stop = IRV_MIN(global.address, end);
      if (stop > at) IRV_PUSH(r->blocks, (irv_input_block){IRV_BLOCK_OUTSIDE, at, stop - at});
      at = global.address + global.size;
    }
  }
  if (r->blocks.count) qsort(r->blocks.items, r->blocks.count, sizeof *r->blocks.items, by_address);
}

// An address at which one block ends may have been made from that one as well as from the next.
static irv_block_id block_at(const replay *r, uint64_t address) {
  size_t low = 0;
  for (size_t high = r->blocks.count; low < high;) {
    const size_t middle = (low + high) / 2;
    if (r->blocks.items[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  const irv_input_block *block = low ? &r->blocks.items[low - 1] : NULL;
  if (!block || address > block->address + block->size) return IRV_NO_BLOCK;
  const bool is_at_seam = low > 1 && block[-1].address + block[-1].size == address;
  return is_at_seam ? IRV_ANY_BLOCK : (irv_block_id)low;
}

static const uint8_t *bytes_at(const replay *r, uint64_t address, uint64_t size) {
  for (size_t i = 0; i < r->call->regions.count; i++) {
    const irv_recorded_region *region = &r->call->regions.items[i];
    if (address - region->address < region->size &&
        size <= region->size - (address - region->address))
      return region->bytes + (address - region->address);
  }
  return NULL;
}

// Memory does not say what is a pointer. An aligned word that holds a block's address is taken for
// one, which does no harm to a number.
static void fill_page(const replay *r, irv_input *input, page p) {
  const irv_input_block *block = &r->blocks.items[p.block - 1];
  const uint64_t start = block->address + p.offset,
                 size = IRV_MIN(block->size - p.offset, IRV_INPUT_PAGE_SIZE);
  irv_byte *out = irv_input_page_bytes(input, irv_input_page_at(input, p.block, p.offset));
  uint64_t word = 0;
  irv_block_id pointee = IRV_NO_BLOCK;
  for (uint64_t i = 0; i < size; i++) {
    const unsigned part = (start + i) % POINTER_BYTES;
    if (!i || !part) {
      const uint8_t *bytes = bytes_at(r, start + i - part, POINTER_BYTES);
      if (!bytes) return;
      memcpy(&word, bytes, sizeof word);
      pointee = block_at(r, word);
    }
    out[i] = (irv_byte){(uint8_t)(word >> 8 * part), .piece = pointee ? (uint8_t)(part + 1) : 0,
                        .block = pointee};
  }
}

static void fill_arguments(const replay *r, irv_word *words) {
  const irv_function *function = r->tester->source.function;
  const irv_layout *layout = function->global.module->layout;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    const irv_type *scalar = irv_type_is_vector(type) ? type->element : type;
    const uint32_t bits = irv_scalar_bits(layout, scalar), bytes = (bits + 7) / 8;
    const uint8_t *slot = r->call->arguments + (size_t)i * IRV_RECORDED_SLOT;
    for (uint32_t lane = 0; lane < irv_lanes_of(type); lane++, slot += bytes) {
      for (uint32_t part = 0; part < irv_scalar_words(scalar); part++, words++) {
        memcpy(&words->bits, slot + 8 * part, IRV_MIN(bytes - 8 * part, 8U));
        words->bits &= irv_word_mask(bits, part);
        if (irv_type_is_pointer(scalar)) words->block = block_at(r, words->bits);
      }
    }
  }
}

static bool note_page(replay *r, page p) {
  const irv_input_block *block = &r->blocks.items[p.block - 1];
  if (p.offset >= block->size || r->pages.count >= MOST_PAGES ||
      !irv_map_add(&r->is_filled, (void *)(uintptr_t)(block->address + p.offset)))
    return false;
  IRV_PUSH(r->pages, p);
  return true;
}

// Judges the pair until its runs read no page that is not the recording's. Says whether they did.
static bool judge_until_filled(replay *r, uint64_t seed, irv_judgement *judgement) {
  for (unsigned round = 0; round < MOST_ROUNDS; round++) {
    irv_input *input = irv_tester_new_input(r->tester);
    input->rng.state = seed;
    for (size_t i = 0; i < r->blocks.count; i++) irv_input_add_block(input, r->blocks.items[i]);
    for (size_t i = 0; i < r->pages.count; i++) fill_page(r, input, r->pages.items[i]);
    fill_arguments(r, input->arguments);
    const size_t filled = input->pages.count;
    *judgement = irv_tester_judge(r->tester);
    const uint64_t ahead = (uint64_t)FIRST_READ_AHEAD << IRV_MIN(round / ROUNDS_A_DOUBLING, 8U);
    bool is_news = false;
    for (size_t i = filled; i < input->pages.count; i++) {
      const irv_input_page *read = &input->pages.items[i];
      for (uint64_t k = 0; read->block && read->block <= r->blocks.count && k < ahead; k++)
        is_news |= note_page(r, (page){read->block, read->offset + k * IRV_INPUT_PAGE_SIZE});
    }
    if (!is_news) return r->pages.count < MOST_PAGES;
  }
  return false;
}

// A callee's outcome, or a block that the recording lacks, was made up. So were the bounds of the
// heap's blocks, which is what a library function may object to.
static bool is_undefined_for_sure(const replay *r) {
  const irv_input *input = &r->tester->input;
  const irv_run_state *run = &r->tester->source.machine.run;
  if (run->end != IRV_END_UB || !run->op || run->approximation || input->outcomes.count)
    return false;
  for (size_t i = r->blocks.count; i < input->blocks.count; i++) {
    const irv_input_block *block = &input->blocks.items[i];
    const irv_global *global = block->global;
    const bool is_fixed =
        global && (global->props.is_constant || global->value.kind == IRV_VALUE_FUNCTION);
    if (block->kind != IRV_BLOCK_LOCAL && !is_fixed) return false;
  }
  const irv_inst *inst = irv_as_inst(run->op->value);
  const irv_function *callee = inst && irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
  return inst && (run->by_poison || run->by_undef || !callee || callee->first || callee->intrinsic);
}

static void describe_undefined(const replay *r, irv_recorded_call_result *result) {
  irv_machine *machine = &r->tester->source.machine;
  const irv_run_state *run = &machine->run;
  const irv_origin *origin =
      run->blamed_origin ? &machine->origins.items[run->blamed_origin - 1] : NULL;
  const irv_inst *maker = origin && origin->value ? irv_as_inst(origin->value) : NULL;
  result->undefined_at = maker ? maker : irv_as_inst(run->op->value);
  result->what = run->by_undef ? irv_format("an uninitialised value is used (%s)", run->why)
                               : irv_strdup(maker ? origin->why : run->why);
  irv_buffer details = {0};
  irv_describe_end(&details, machine, r->tester->source.function, "");
  result->details = irv_buffer_take(&details);
}

static bool fits(const irv_function *function, const irv_recorded_call *call) {
  for (uint32_t i = 0; i < function->num_arguments; i++)
    if (!irv_can_record(function->global.module->layout, irv_function_argument(function, i)->type))
      return false;
  return (uint64_t)function->num_arguments * IRV_RECORDED_SLOT == call->argument_bytes;
}

irv_recorded_call_result irv_judge_recorded_call(const irv_function *source,
                                                 const irv_function *target,
                                                 const irv_recorded_call *call, unsigned llvm) {
  irv_recorded_call_result result = {0};
  replay r = {call, irv_tester_create()};
  const irv_test_options options = {
      .llvm = llvm, .no_undef = true, .local_view = true, .fuel = FUEL};
  bool goes_on = fits(source, call) && irv_function_type(source) == irv_function_type(target) &&
                 irv_tester_load(r.tester, source, target, &options);
  if (goes_on) list_blocks(&r, source->global.module, target->global.module);
  // What unknown callees did was not recorded, so several outcomes are tried.
  for (uint64_t seed = 1; goes_on && seed <= TRIES_OF_CALLEES; seed++) {
    irv_judgement judgement;
    const bool is_filled = judge_until_filled(&r, seed, &judgement);
    if (is_filled && is_undefined_for_sure(&r)) describe_undefined(&r, &result);
    if (judgement == IRV_JUDGED_WRONG || judgement == IRV_JUDGED_SUSPECT) {
      irv_refine_result report = {judgement == IRV_JUDGED_WRONG ? IRV_VERDICT_WRONG
                                                                : IRV_VERDICT_SUSPECT};
      irv_tester_report(r.tester, &report);
      result.input = irv_counterexample_copy(report.input);
      irv_refine_result_free(&report);
    }
    goes_on = is_filled && !result.input && !result.undefined_at && r.tester->input.outcomes.count;
  }
  irv_tester_destroy(r.tester);
  IRV_VEC_FREE(r.blocks);
  IRV_VEC_FREE(r.pages);
  irv_map_free(&r.is_filled);
  return result;
}
