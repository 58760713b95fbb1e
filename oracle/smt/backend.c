#include "oracle/smt/backend.h"

#include "oracle/term/walk.h"

#include <poll.h>
#include <signal.h>

enum { DEFAULT_MEMORY_MB = 2048, POLL_MS = 100, LEAST_STEPS = 4096, MOST_GRAINS = 16 };

// The work of sending Z3 a node, and of one of its steps in each theory.
static const double NODE_WORK = 2e-6;
static const double STEP_WORK[] = {[IRV_AS_BITS] = 0.2e-6, [IRV_AS_INTEGERS] = 0.35e-6};

// Some of Z3's loops count no steps, so a counted call still ends after this much CPU time.
static double backstop(double work) { return 0.5 + 10 * work; }

irv_solver *irv_solver_new(size_t memory_mb) {
  irv_solver *solver = IRV_NEW(irv_solver);
  solver->memory_mb = memory_mb ? memory_mb : DEFAULT_MEMORY_MB;
  return solver;
}

void irv_solver_free(irv_solver *solver) {
  if (!solver) return;
  if (solver->child.pid) irv_worker_stop(&solver->child);
  irv_buffer_free(&solver->message);
  free(solver);
}

irv_solver_stats irv_solver_totals(const irv_solver *solver) { return solver->stats; }

double irv_solver_clock(const irv_solver *solver) {
  if (solver->counted) return solver->work + irv_terms_work(solver->counted);
  return irv_cpu_seconds() + solver->stats.seconds;
}

static uint32_t words_of(irv_term t) { return (t->width + 63) / 64; }

static void write_request(irv_buffer *out, const irv_term_list *nodes, irv_wire_request head) {
  irv_map numbers = {0};
  out->size = 0;
  head.nodes = nodes->count;
  irv_buffer_add(out, &head, sizeof head);
  for (size_t i = 0; i < nodes->count; i++) {
    const irv_term t = nodes->items[i];
    irv_map_at(&numbers, t)->number = i;
    const bool constant = irv_term_is_const(t);
    const irv_wire_node node = {t->op, t->width, t->param, constant ? words_of(t) : t->count};
    irv_buffer_add(out, &node, sizeof node);
    if (constant) irv_buffer_add(out, irv_term_words(t), node.words * sizeof(uint64_t));
    for (size_t k = 0; k < t->count; k++)
      irv_buffer_add(out, &irv_map_at(&numbers, t->args[k])->number, sizeof(uint64_t));
  }
  irv_map_free(&numbers);
}

static irv_solver_answer read_reply(irv_solver *solver, const irv_term_list *nodes,
                                    irv_model *model, uint64_t *steps) {
  const irv_wire_reply *reply = (const void *)solver->message.data;
  solver->stats.seconds += reply->seconds;
  *steps = reply->steps;
  const uint64_t *words = (const void *)(reply + 1);
  for (size_t i = 0; reply->answer == IRV_SAT && i < nodes->count; i++) {
    const irv_term t = nodes->items[i];
    if (t->op != IRV_TERM_VAR) continue;
    irv_model_set(model, t, irv_bv_words(t->graph, t->width, words));
    words += words_of(t);
  }
  return (irv_solver_answer)reply->answer;
}

// Ends the child, and returns the cause that its death shows, or else `otherwise`.
static irv_solver_answer end_child(irv_solver *solver, irv_solver_answer otherwise) {
  const irv_process_result end = irv_worker_stop(&solver->child);
  solver->stats.restarts++;
  if (end.ending == IRV_ENDED_SIGNAL && end.code == SIGPROF) return IRV_OUT_OF_TIME;
  if (end.ending == IRV_ENDED_EXIT && end.code == IRV_EXIT_OUT_OF_MEMORY) return IRV_OUT_OF_MEMORY;
  return otherwise;
}

// Waits until the child answers or dies. Returns false, with the cause, if it passes a limit first.
// The child watches its own CPU time; the wall clock is only a backstop.
static bool await_child(const irv_solver *solver, double seconds, irv_solver_answer *cause) {
  const double give_up = irv_wall_seconds() + 30 + 30 * seconds;
  struct pollfd channel = {.fd = solver->child.channel, .events = POLLIN};
  while (poll(&channel, 1, POLL_MS) <= 0) {
    const size_t resident = irv_process_usage(solver->child.pid, false).memory_bytes;
    const bool too_big = resident > solver->inherited_bytes + (solver->memory_mb << 20);
    *cause = too_big ? IRV_OUT_OF_MEMORY : IRV_OUT_OF_TIME;
    if (too_big || irv_wall_seconds() > give_up) return false;
  }
  return true;
}

static bool start_child(irv_solver *solver) {
  if (!irv_worker_start(&solver->child, irv_z3_serve, solver)) return false;
  solver->inherited_bytes = irv_process_usage(solver->child.pid, false).memory_bytes;
  return true;
}

static irv_wire_request request_for(const irv_solver *solver, irv_theory theory, double seconds) {
  if (!solver->counted) return (irv_wire_request){seconds, .theory = theory};
  const double steps = IRV_MIN(1 + seconds / STEP_WORK[theory], (double)INT32_MAX);
  // What a context has seen decides how it numbers terms, and so how it searches.
  return (irv_wire_request){backstop(seconds), (uint64_t)steps, theory, !solver->owns_context};
}

// In Z3 5, a few steps come and go with the addresses that malloc() gives. Rounding up hides that,
// and pays for the call itself.
static uint64_t rounded(uint64_t steps) {
  uint64_t grain = LEAST_STEPS;
  while (grain * MOST_GRAINS < steps) grain *= 2;
  return (steps / grain + 1) * grain;
}

irv_solver_answer irv_backend_check(irv_solver *solver, irv_term formula, irv_theory theory,
                                    double deadline, irv_model *model) {
  if (irv_term_is_const(formula)) return irv_term_is_true(formula) ? IRV_SAT : IRV_UNSAT;
  const double seconds = deadline - irv_solver_clock(solver);
  if (seconds <= 0) return IRV_OUT_OF_TIME;
  if (!solver->child.pid && !start_child(solver)) return IRV_GAVE_UP;
  irv_term_list nodes = {0};
  irv_term_collect(&formula, 1, &nodes);
  const irv_wire_request request = request_for(solver, theory, seconds);
  write_request(&solver->message, &nodes, request);
  uint64_t steps = 0;
  solver->stats.solved_by_z3++;
  irv_solver_answer answer = IRV_GAVE_UP;
  irv_solver_answer cause = IRV_GAVE_UP;
  const bool sent =
      irv_channel_send(solver->child.channel, solver->message.data, solver->message.size);
  const bool in_limits = !sent || await_child(solver, request.seconds, &cause);
  if (sent && in_limits && irv_channel_receive(solver->child.channel, &solver->message)) {
    answer = read_reply(solver, &nodes, model, &steps);
    if (answer == IRV_OUT_OF_MEMORY) end_child(solver, answer);
  } else {
    answer = end_child(solver, in_limits ? IRV_GAVE_UP : cause);
    if (answer == IRV_OUT_OF_TIME) solver->stats.seconds += request.seconds;
  }
  // A call that is cut short costs the same, and leaves the same behind, whichever limit ended it.
  const bool is_cut_short = answer == IRV_OUT_OF_TIME || answer == IRV_OUT_OF_MEMORY;
  solver->owns_context = !is_cut_short;
  solver->work += NODE_WORK * (double)nodes.count +
                  STEP_WORK[theory] * (double)(is_cut_short ? request.steps : rounded(steps));
  IRV_VEC_FREE(nodes);
  return answer;
}
