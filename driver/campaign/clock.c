#include "driver/campaign/clock.h"

// The window bounds the workers that can be busy, and delays feedback by as much. So it starts
// small and grows with the run, as does the part of it that may be triage.
enum {
  SMALLEST_WINDOW = 8,
  BATCHES_FOR_ONE_MORE = 2,
  FEWEST_TRIAGES_OPEN = 4,
  TRIAGES_FOR_ONE_MORE = 8,
};

static const double least_grace_seconds = 15;

// What triage may spend for each unit of fuzzing: on likely duplicates, and on anything else.
static const struct {
  double duplicates, novel, novel_at_once;
} budgets[] = {
    [IRV_CLOCK_TIME] = {0.15 / 0.85, 0.6 / 0.4, 2.5}, // 15% and 60% of all CPU time
    [IRV_CLOCK_COUNT] = {1.0 / 16, 1.0 / 2, 0},
};

irv_clock irv_clock_start(const irv_campaign_options *options) {
  return (irv_clock){options, options->count ? IRV_CLOCK_COUNT : IRV_CLOCK_TIME,
                     .last_fuzzing = irv_wall_seconds()};
}

bool irv_clock_has_time(const irv_clock *clock) {
  return clock->options->seconds > 0 && (clock->until == 0 || irv_wall_seconds() < clock->until);
}

double irv_clock_deadline(irv_clock *clock) {
  if (clock->until == 0) clock->until = irv_wall_seconds() + clock->options->seconds;
  return clock->until;
}

bool irv_clock_is_overdue(const irv_clock *clock) {
  const double seconds = clock->options->seconds;
  return seconds > 0 &&
         irv_wall_seconds() >= clock->last_fuzzing + IRV_MAX(seconds / 4, least_grace_seconds);
}

size_t irv_clock_window(const irv_clock *clock) {
  if (clock->kind == IRV_CLOCK_TIME) return 0;
  return IRV_MIN(SMALLEST_WINDOW + clock->batches / BATCHES_FOR_ONE_MORE, IRV_MOST_JOBS_AHEAD);
}

bool irv_clock_allows_triage(const irv_clock *clock, size_t open, bool is_fuzzing) {
  if (clock->kind == IRV_CLOCK_COUNT)
    return open < FEWEST_TRIAGES_OPEN + clock->triages / TRIAGES_FOR_ONE_MORE;
  return is_fuzzing ? open < (clock->options->jobs + 1) / 2 : !irv_clock_is_overdue(clock);
}

irv_urgency irv_clock_triage_budget(const irv_clock *clock, size_t open) {
  const bool by_count = clock->kind == IRV_CLOCK_COUNT;
  const double fuzzing = by_count ? (double)clock->batches : clock->fuzz_seconds,
               triage = by_count ? (double)(clock->triages + open) : clock->triage_seconds;
  if (triage < budgets[clock->kind].duplicates * fuzzing) return IRV_TRIAGE_ALL;
  return triage < budgets[clock->kind].novel * fuzzing + budgets[clock->kind].novel_at_once
             ? IRV_TRIAGE_NOVEL
             : IRV_TRIAGE_NOTHING;
}
