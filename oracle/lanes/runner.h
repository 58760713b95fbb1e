// The state of a runner.
#pragma once

#include "oracle/lanes/lanes.h"
#include "oracle/lanes/program.h"

enum { IRV_LANE_MAX_SUSPECTS = 4 };

// The rows of one run that differed: each input in turn, arguments first.
typedef struct irv_lane_suspects {
  IRV_VEC(uint64_t) values;
  uint32_t count;
} irv_lane_suspects;

// A row that the runner fills.
typedef struct irv_lane_source {
  irv_row bits;
  irv_row poison; // IRV_ROW_FALSE if it cannot be poison
  uint32_t width;
} irv_lane_source;

struct irv_lanes {
  irv_lane_kernel *kernel;
  irv_lane_program program;
  irv_lane_side source;
  irv_lane_side target;
  irv_row differs; // the source is defined, and does not allow what the target did
  // The arguments, then the target's choices, then the source's.
  IRV_VEC(irv_lane_source) inputs;
  size_t num_arguments;
  size_t num_outer; // arguments and the target's choices
  irv_lane_rows rows;
  irv_changes *changes; // or NULL
  // Where the source had no choice or all of them were tried, and where it had others. A suspect
  // holds the bits and the poison of each outer input.
  irv_lane_suspects firm;
  irv_lane_suspects with_choices;
};
