// The child's side: it answers each request within its limits.
#include "oracle/smt/z3.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

// After an error Z3's objects cannot be trusted. The parent starts another child.
static void on_error(Z3_context context, Z3_error_code code) {
  const bool memory = code == Z3_MEMOUT_FAIL || strstr(Z3_get_error_msg(context, code), "memory");
  _exit(memory ? IRV_EXIT_OUT_OF_MEMORY : EXIT_FAILURE);
}

static void read_nodes(irv_z3 *s, const irv_wire_request *request) {
  const irv_wire_node *node = (const void *)(request + 1);
  s->nodes.count = 0;
  for (uint64_t i = 0; i < request->nodes; i++) {
    const uint64_t *words = (const void *)(node + 1);
    IRV_PUSH(s->nodes, (irv_z3_node){*node, words});
    node = (const void *)(words + node->words);
  }
}

static void write_model(irv_z3 *s, Z3_solver solver, irv_buffer *reply) {
  Z3_model model = Z3_solver_get_model(s->z3, solver);
  Z3_model_inc_ref(s->z3, model);
  mpz_t number;
  mpz_init(number);
  for (size_t i = 0; i < s->nodes.count; i++) {
    const irv_z3_node e = s->nodes.items[i];
    Z3_ast value = NULL;
    if (e.head.op != IRV_TERM_VAR) continue;
    if (!Z3_model_eval(s->z3, model, e.ast, true, &value)) _exit(EXIT_FAILURE);
    irv_z3_hold(s, value);
    if (e.head.width == 1)
      mpz_set_ui(number, Z3_get_bool_value(s->z3, value) == Z3_L_TRUE);
    else
      mpz_set_str(number, Z3_get_numeral_string(s->z3, value), 10);
    for (uint32_t low = 0; low < e.head.width; low += 64)
      irv_buffer_add(reply, &(uint64_t){mpz_getlimbn(number, low / 64)}, sizeof(uint64_t));
  }
  mpz_clear(number);
  Z3_model_dec_ref(s->z3, model);
}

static sigset_t alarm_alone(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGALRM);
  return set;
}

// Interrupting Z3 takes locks that its search may hold, so a signal handler must not do it.
static void *watch(void *state) {
  irv_z3 *s = state;
  const sigset_t alarm = alarm_alone();
  for (int number; sigwait(&alarm, &number) == 0;) {
    pthread_mutex_lock(&s->lock);
    if (s->searching && irv_cpu_seconds() >= s->deadline) Z3_solver_interrupt(s->z3, s->searching);
    pthread_mutex_unlock(&s->lock);
  }
  return NULL;
}

static void set_searching(irv_z3 *s, Z3_solver solver, double deadline) {
  pthread_mutex_lock(&s->lock);
  s->searching = solver;
  s->deadline = deadline;
  pthread_mutex_unlock(&s->lock);
}

// Z3's own timeout counts wall-clock time, so a CPU timer wakes watch() instead. Should that go
// unheeded, SIGPROF ends the process a little later. 0 cancels both.
static void limit_time(const irv_z3 *s, double seconds) {
  enum { REPEAT_NS = 20 * 1000 * 1000 };
  const struct timespec soft = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  timer_settime(s->timer, 0, &(struct itimerspec){{0, REPEAT_NS}, soft}, NULL);
  const double later = seconds > 0 ? 1.1 * seconds + 0.2 : 0;
  const struct timeval hard = {(time_t)later, (long)((later - (double)(time_t)later) * 1e6)};
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, hard}, NULL);
}

static Z3_tactic make_tactic(Z3_context z3) {
  static const char *const steps[] = {"simplify", "bit-blast", "sat"};
  Z3_tactic all = NULL;
  for (size_t i = 0; i < IRV_COUNT_OF(steps); i++) {
    Z3_tactic step = Z3_mk_tactic(z3, steps[i]);
    Z3_tactic_inc_ref(z3, step);
    all = all ? Z3_tactic_and_then(z3, all, step) : step;
    Z3_tactic_inc_ref(z3, all);
  }
  return all;
}

static void renew_context(irv_z3 *s) {
  if (s->z3) Z3_del_context(s->z3);
  Z3_config config = Z3_mk_config();
  s->z3 = Z3_mk_context_rc(config);
  Z3_del_config(config);
  if (!s->z3) _exit(IRV_EXIT_OUT_OF_MEMORY);
  Z3_set_error_handler(s->z3, on_error);
  s->tactic = make_tactic(s->z3);
  s->steps = 0;
}

static void limit_steps(const irv_z3 *s, uint64_t steps) {
  char digits[16];
  snprintf(digits, sizeof digits, "%u", (unsigned)steps);
  Z3_update_param_value(s->z3, "rlimit", digits);
}

// Returns the steps that the context has counted since the last call.
static uint64_t take_steps(irv_z3 *s, Z3_solver solver) {
  const uint64_t before = s->steps;
  Z3_stats stats = Z3_solver_get_statistics(s->z3, solver);
  Z3_stats_inc_ref(s->z3, stats);
  for (unsigned i = 0; i < Z3_stats_size(s->z3, stats); i++)
    if (!strcmp(Z3_stats_get_key(s->z3, stats, i), "rlimit count"))
      s->steps = Z3_stats_is_uint(s->z3, stats, i)
                     ? Z3_stats_get_uint_value(s->z3, stats, i)
                     : (uint64_t)Z3_stats_get_double_value(s->z3, stats, i);
  Z3_stats_dec_ref(s->z3, stats);
  return (uint32_t)(s->steps - before); // older releases report only the low half
}

static irv_solver_answer solve(irv_z3 *s, const irv_wire_request *request, irv_buffer *reply,
                               uint64_t *steps) {
  limit_steps(s, request->steps);
  const double deadline = irv_cpu_seconds() + request->seconds;
  limit_time(s, IRV_MIN(request->seconds, 1e8) + 1e-6);
  const bool as_bits = request->theory == IRV_AS_BITS;
  Z3_solver solver =
      as_bits ? Z3_mk_solver_from_tactic(s->z3, s->tactic) : Z3_mk_simple_solver(s->z3);
  Z3_solver_inc_ref(s->z3, solver);
  read_nodes(s, request);
  (as_bits ? irv_z3_assert_bits : irv_z3_assert_integers)(s, solver);
  set_searching(s, solver, deadline);
  const Z3_lbool result = Z3_solver_check(s->z3, solver);
  set_searching(s, NULL, 0);
  limit_time(s, 0);
  if (request->steps) *steps = take_steps(s, solver);
  irv_solver_answer answer = result == Z3_L_TRUE ? IRV_SAT : IRV_UNSAT;
  if (result == Z3_L_TRUE) write_model(s, solver, reply);
  if (result == Z3_L_UNDEF) {
    const bool is_spent = request->steps && *steps >= request->steps;
    answer = is_spent || irv_cpu_seconds() + 0.01 > deadline ? IRV_OUT_OF_TIME : IRV_GAVE_UP;
    if (strstr(Z3_solver_get_reason_unknown(s->z3, solver), "mem")) answer = IRV_OUT_OF_MEMORY;
  }
  Z3_solver_dec_ref(s->z3, solver);
  while (s->held.count) Z3_dec_ref(s->z3, IRV_POP(s->held));
  return answer;
}

void irv_z3_serve(void *solver, int channel) {
  char megabytes[24];
  snprintf(megabytes, sizeof megabytes, "%zu", ((const irv_solver *)solver)->memory_mb);
  Z3_global_param_set("memory_max_size", megabytes);
  irv_z3 s = {.lock = PTHREAD_MUTEX_INITIALIZER};
  const sigset_t alarm = alarm_alone();
  pthread_sigmask(SIG_BLOCK, &alarm, NULL);
  pthread_t watcher;
  if (pthread_create(&watcher, NULL, watch, &s)) _exit(EXIT_FAILURE);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &s.timer)) _exit(EXIT_FAILURE);

  irv_buffer request = {0};
  irv_buffer reply = {0};
  for (double reported = 0; irv_channel_receive(channel, &request);) {
    irv_wire_reply head = {0};
    reply.size = 0;
    irv_buffer_add(&reply, &head, sizeof head);
    const irv_wire_request *asked = (const void *)request.data;
    if (!s.z3 || asked->afresh) renew_context(&s);
    head.answer = solve(&s, asked, &reply, &head.steps);
    head.seconds = irv_cpu_seconds() - reported;
    reported += head.seconds;
    memcpy(reply.data, &head, sizeof head);
    if (!irv_channel_send(channel, reply.data, reply.size)) break;
  }
  _exit(EXIT_SUCCESS);
}
