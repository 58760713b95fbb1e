// Chooses or enumerates the inputs, runs the pair, and collects the suspects.
#include "oracle/lanes/runner.h"

#include "oracle/testing/numbers.h"

enum {
  DEFAULT_INPUTS = 512,
  DEFAULT_ENUMERATE = 4096,
  POOL_SIZE = 32,
  POISON_PERCENT = 3,
  SOURCE_RETRIES = 6
};

irv_lanes_engine irv_lanes_default_engine(void) {
  const char *name = getenv("IRVET_LANES");
  return name && strcmp(name, "portable") == 0 ? IRV_LANES_PORTABLE : IRV_LANES_FASTEST;
}

irv_lanes *irv_lanes_create(irv_lanes_engine engine) {
  irv_lanes *lanes = IRV_NEW(irv_lanes);
  lanes->kernel = engine == IRV_LANES_FASTEST ? irv_lane_fastest_kernel() : irv_lane_run_portable;
  return lanes;
}

void irv_lanes_destroy(irv_lanes *lanes) {
  if (!lanes) return;
  irv_lane_program_free(&lanes->program);
  IRV_VEC_FREE(lanes->source.choices);
  IRV_VEC_FREE(lanes->target.choices);
  IRV_VEC_FREE(lanes->source.reached);
  IRV_VEC_FREE(lanes->target.reached);
  IRV_VEC_FREE(lanes->inputs);
  IRV_VEC_FREE(lanes->firm.values);
  IRV_VEC_FREE(lanes->with_choices.values);
  free(lanes->rows.storage);
  free(lanes);
}

static void add_choices(irv_lanes *lanes, const irv_lane_side *side) {
  for (size_t i = 0; i < side->choices.count; i++) {
    const irv_lane_choice choice = side->choices.items[i];
    IRV_PUSH(lanes->inputs,
             (irv_lane_source){choice.row, IRV_ROW_FALSE, choice.freeze->value.type->bits});
  }
}

static void add_comparison(irv_lanes *lanes) {
  irv_lane_program *p = &lanes->program;
  irv_row differs = lanes->target.undefined;
  for (size_t i = 0; i < IRV_LANE_FIELDS; i++) {
    const irv_lane_value from = lanes->source.result[i];
    const irv_lane_value to = lanes->target.result[i];
    const irv_row other = irv_lane_or(p, to.poison, irv_lane_differ(p, from.bits, to.bits));
    differs = irv_lane_or(p, differs, irv_lane_and(p, other, irv_lane_not(p, from.poison)));
  }
  lanes->differs = irv_lane_and(p, differs, irv_lane_not(p, lanes->source.undefined));
}

static bool load(irv_lanes *lanes, const irv_function *source, const irv_function *target,
                 unsigned llvm) {
  const irv_type *type = irv_function_type(source);
  if (type != irv_function_type(target) || type->variadic ||
      source->global.props.calling_convention != target->global.props.calling_convention)
    return false;
  for (size_t i = 0; i < type->num_members; i++)
    if (!irv_type_is_int(type->members[i]) || type->members[i]->bits > 64) return false;
  irv_lane_program *p = &lanes->program;
  irv_lane_program_reset(p);
  lanes->inputs.count = 0;
  lanes->num_arguments = type->num_members;
  irv_lane_value *arguments = IRV_NEW_ARRAY(irv_lane_value, type->num_members);
  for (size_t i = 0; i < type->num_members; i++) {
    // Poison for a noundef parameter of the source would only make it undefined.
    const irv_attr_set *attrs = irv_attrs_of_parameter(source->global.props.attrs, i);
    arguments[i].bits = irv_lane_input(p);
    arguments[i].poison = irv_attr_has(attrs, IRV_ATTR_NOUNDEF) ? IRV_ROW_FALSE : irv_lane_input(p);
    IRV_PUSH(lanes->inputs,
             (irv_lane_source){arguments[i].bits, arguments[i].poison, type->members[i]->bits});
  }
  const bool compiled = irv_lane_compile(p, source, arguments, llvm, &lanes->source) &&
                        irv_lane_compile(p, target, arguments, llvm, &lanes->target);
  free(arguments);
  if (!compiled) return false;
  add_choices(lanes, &lanes->target);
  lanes->num_outer = lanes->inputs.count;
  add_choices(lanes, &lanes->source);
  add_comparison(lanes);
  irv_lane_rows_prepare(&lanes->rows, p);
  return true;
}

static uint64_t *row(const irv_lanes *lanes, irv_row number) {
  return lanes->rows.at[number].lanes;
}

// The lanes that no run of the source has yet explained, over its choices.
typedef struct batch {
  irv_lane_row open;
  irv_lane_row undefined;
} batch;

// Runs the program, and returns whether a lane is still open.
static bool run(const irv_lanes *lanes, batch *b, bool first) {
  lanes->kernel(lanes->program.steps.items, lanes->program.steps.count, lanes->rows.at);
  const uint64_t *differs = row(lanes, lanes->differs);
  const uint64_t *undefined = row(lanes, lanes->source.undefined);
  uint64_t any = 0;
  for (size_t i = 0; i < IRV_LANE_COUNT; i++) {
    b->open.lanes[i] = differs[i] & (first | b->open.lanes[i]);
    b->undefined.lanes[i] = undefined[i] | (first ? 0 : b->undefined.lanes[i]);
    any |= b->open.lanes[i];
  }
  return any;
}

static void note_blocks(const irv_lanes *lanes, const batch *b, size_t count) {
  irv_changes *changes = lanes->changes;
  for (size_t i = 0; changes && changes->reached < changes->changed && i < changes->blocks.count;
       i++) {
    if (changes->blocks.items[i] != IRV_CHANGE_UNREACHED) continue;
    const uint64_t *reached = row(lanes, lanes->target.reached.items[i]);
    uint64_t any = 0;
    for (size_t lane = 0; lane < count; lane++) any |= reached[lane] & ~b->undefined.lanes[lane];
    if (any) irv_reach_block(changes, i);
  }
}

static void tally(irv_lanes *lanes, const batch *b, size_t count, irv_lanes_result *result) {
  note_blocks(lanes, b, count);
  uint64_t undefined = 0, open = 0, not_agreed = 0;
  for (size_t lane = 0; lane < count; lane++) {
    undefined += b->undefined.lanes[lane];
    open |= b->open.lanes[lane];
    not_agreed += b->undefined.lanes[lane] | b->open.lanes[lane];
  }
  result->undefined += undefined;
  result->agreed += count - not_agreed;
  for (size_t lane = 0; open && lane < count; lane++) {
    if (!b->open.lanes[lane]) continue;
    const bool firm = result->exhaustive || !row(lanes, lanes->source.chose)[lane];
    irv_lane_suspects *list = firm ? &lanes->firm : &lanes->with_choices;
    if (list->count == IRV_LANE_MAX_SUSPECTS) continue;
    list->count++;
    for (size_t i = 0; i < lanes->num_outer; i++) {
      IRV_PUSH(list->values, row(lanes, lanes->inputs.items[i].bits)[lane]);
      IRV_PUSH(list->values, row(lanes, lanes->inputs.items[i].poison)[lane]);
    }
  }
}

static uint64_t states_of(irv_lane_source input) {
  return (UINT64_C(1) << input.width) + (input.poison != IRV_ROW_FALSE);
}

// Returns the combinations of inputs `from` to `to`, or 0 if they are more than `limit`.
static uint64_t combinations(const irv_lanes *lanes, size_t from, size_t to, uint64_t limit) {
  uint64_t product = 1;
  for (size_t i = from; i < to; i++)
    if (lanes->inputs.items[i].width > 40 ||
        __builtin_mul_overflow(product, states_of(lanes->inputs.items[i]), &product))
      return 0;
  return product <= limit ? product : 0;
}

// Puts combination `first` of inputs `from` to `to` in lane 0, and `step` further in each next one.
static void fill_in_order(const irv_lanes *lanes, size_t from, size_t to, uint64_t first,
                          uint64_t step) {
  uint64_t carries[IRV_LANE_COUNT] = {0};
  for (size_t lane = 1; lane < IRV_LANE_COUNT; lane++) carries[lane] = step;
  for (size_t i = from; i < to; i++) {
    const irv_lane_source input = lanes->inputs.items[i];
    const uint64_t states = states_of(input);
    uint64_t state = first % states;
    first /= states;
    for (size_t lane = 0; lane < IRV_LANE_COUNT; lane++) {
      state += carries[lane];
      carries[lane] = state == states;
      if (state == states) state = 0;
      row(lanes, input.bits)[lane] = state & irv_lane_mask(input.width);
      if (input.poison != IRV_ROW_FALSE) row(lanes, input.poison)[lane] = state >> input.width;
    }
  }
}

static void enumerate(irv_lanes *lanes, uint64_t outer, uint64_t inner, irv_lanes_result *result) {
  batch b = {0};
  for (uint64_t first = 0; first < outer && !lanes->firm.count; first += IRV_LANE_COUNT) {
    fill_in_order(lanes, 0, lanes->num_outer, first, 1);
    for (uint64_t choice = 0; choice < inner; choice++) {
      fill_in_order(lanes, lanes->num_outer, lanes->inputs.count, choice, 0);
      if (!run(lanes, &b, choice == 0)) break;
    }
    tally(lanes, &b, IRV_MIN(outer - first, IRV_LANE_COUNT), result);
  }
}

// Choosing a number costs far more than running a function on it. So each batch draws a small pool
// for an input, whose values meet those of the other inputs in many combinations.
static void fill_at_random(const irv_lanes *lanes, size_t index, const irv_hints *hints,
                           irv_rng *rng) {
  const irv_lane_source input = lanes->inputs.items[index];
  uint64_t pool[POOL_SIZE];
  for (size_t i = 0; i < POOL_SIZE; i++) pool[i] = irv_choose_integer(hints, rng, input.width);
  uint64_t *bits = row(lanes, input.bits);
  const uint64_t *other = row(lanes, lanes->inputs.items[irv_rng_below(rng, index)].bits);
  for (size_t lane = 0; lane < IRV_LANE_COUNT; lane++) {
    const uint64_t dice = irv_rng_next(rng);
    const uint64_t chosen = pool[dice % POOL_SIZE];
    const uint64_t relative = index ? other[lane] : pool[lane % POOL_SIZE];
    const uint64_t small = (dice >> 8 & 3) - 1;
    const uint64_t forms[8] = {chosen,
                               chosen + small,
                               dice * dice + (dice >> 32),
                               chosen ^ UINT64_C(1) << (dice >> 58),
                               relative + small,
                               small - relative,
                               chosen - relative,
                               chosen + relative};
    // Half the lanes take the first form without regard to the rest.
    bits[lane] = forms[(dice >> 12 & 7) * (dice >> 15 & 1)] & irv_lane_mask(input.width);
    if (input.poison != IRV_ROW_FALSE)
      row(lanes, input.poison)[lane] = (dice >> 16 & 0xffff) < 0x10000 * POISON_PERCENT / 100;
  }
}

// Gives the source the choices most likely to explain the target: first the target's own, in
// order, then its result, then zero, then the other inputs.
static void fill_source_choices(const irv_lanes *lanes, size_t attempt) {
  const size_t targets = lanes->num_outer - lanes->num_arguments;
  for (size_t i = lanes->num_outer; i < lanes->inputs.count; i++) {
    const irv_lane_source input = lanes->inputs.items[i];
    const size_t place = i - lanes->num_outer;
    irv_row from = attempt == 1 ? lanes->target.result[0].bits : IRV_ROW_FALSE;
    if (attempt == 0 && targets)
      from = lanes->inputs.items[lanes->num_arguments + place % targets].bits;
    if (attempt > 2 && lanes->num_outer)
      from = lanes->inputs.items[(attempt + place) % lanes->num_outer].bits;
    for (size_t lane = 0; lane < IRV_LANE_COUNT; lane++)
      row(lanes, input.bits)[lane] = row(lanes, from)[lane] & irv_lane_mask(input.width);
  }
}

static void sample(irv_lanes *lanes, const irv_hints *hints, const irv_lanes_options *options,
                   irv_lanes_result *result) {
  irv_rng rng = {options->seed};
  batch b = {0};
  const size_t attempts = lanes->source.choices.count ? SOURCE_RETRIES : 1;
  const uint64_t wanted = options->inputs ? options->inputs : DEFAULT_INPUTS;
  for (uint64_t done = 0; done < wanted && !lanes->firm.count; done += IRV_LANE_COUNT) {
    for (size_t i = 0; i < lanes->num_outer; i++) fill_at_random(lanes, i, hints, &rng);
    for (size_t attempt = 0; attempt < attempts; attempt++) {
      fill_source_choices(lanes, attempt);
      if (!run(lanes, &b, attempt == 0)) break;
    }
    tally(lanes, &b, IRV_LANE_COUNT, result);
  }
}

bool irv_lanes_run(irv_lanes *lanes, const irv_function *source, const irv_function *target,
                   const irv_lanes_options *options, irv_lanes_result *result) {
  *result = (irv_lanes_result){0};
  lanes->firm.count = lanes->with_choices.count = 0;
  lanes->firm.values.count = lanes->with_choices.values.count = 0;
  if (!load(lanes, source, target, options->llvm)) return false;
  lanes->changes = options->changes && options->changes->target == target ? options->changes : NULL;
  const uint64_t limit = options->enumerate ? options->enumerate : DEFAULT_ENUMERATE;
  const uint64_t outer = combinations(lanes, 0, lanes->num_outer, limit);
  const uint64_t room = outer ? limit / IRV_MAX(outer, IRV_LANE_COUNT) : 0;
  const uint64_t inner = combinations(lanes, lanes->num_outer, lanes->inputs.count, room);
  result->exhaustive = inner;
  if (result->exhaustive)
    enumerate(lanes, outer, inner, result);
  else {
    irv_hints hints = {0};
    irv_hints_gather(&hints, source);
    irv_hints_gather(&hints, target);
    sample(lanes, &hints, options, result);
  }
  result->suspects = lanes->firm.count + lanes->with_choices.count;
  return true;
}
