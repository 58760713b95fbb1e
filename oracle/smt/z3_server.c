// The child's side, and the only file that sees Z3.
#include "oracle/smt/backend.h"

#include "ir/support/vec.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <z3.h>

typedef struct expression {
  Z3_ast ast; // a Bool if the width is 1
  uint32_t width;
  bool is_variable;
} expression;

typedef struct server {
  Z3_context z3;
  Z3_tactic tactic;
  timer_t timer;
  IRV_VEC(expression) nodes;
  IRV_VEC(Z3_ast) held; // references to give up after the query
} server;

typedef Z3_ast z3_binary(Z3_context context, Z3_ast a, Z3_ast b);

// After an error Z3's objects cannot be trusted. The parent starts another child.
static void on_error(Z3_context context, Z3_error_code code) {
  const bool memory = code == Z3_MEMOUT_FAIL || strstr(Z3_get_error_msg(context, code), "memory");
  _exit(memory ? IRV_EXIT_OUT_OF_MEMORY : EXIT_FAILURE);
}

static Z3_ast hold(server *s, Z3_ast ast) {
  Z3_inc_ref(s->z3, ast);
  IRV_PUSH(s->held, ast);
  return ast;
}

static Z3_ast bit(server *s, bool value) {
  return hold(s, Z3_mk_unsigned_int(s->z3, value, Z3_mk_bv_sort(s->z3, 1)));
}

static Z3_ast as_vector(server *s, uint64_t node) {
  const expression e = s->nodes.items[node];
  return e.width > 1 ? e.ast : hold(s, Z3_mk_ite(s->z3, e.ast, bit(s, true), bit(s, false)));
}

static Z3_ast make_constant(server *s, uint32_t width, const uint64_t *words) {
  if (width == 1) return words[0] ? Z3_mk_true(s->z3) : Z3_mk_false(s->z3);
  if (width <= 64) return Z3_mk_unsigned_int64(s->z3, words[0], Z3_mk_bv_sort(s->z3, width));
  mpz_t view;
  char *digits = mpz_get_str(NULL, 10, mpz_roinit_n(view, words, (width + 63) / 64));
  Z3_ast number = Z3_mk_numeral(s->z3, digits, Z3_mk_bv_sort(s->z3, width));
  free(digits);
  return number;
}

static Z3_ast both(Z3_context context, Z3_ast a, Z3_ast b) {
  return Z3_mk_and(context, 2, (Z3_ast[]){a, b});
}

// Returns the result as a bit-vector, unless it is a comparison.
static Z3_ast make_arithmetic(server *s, const irv_wire_node *node, const uint64_t *args) {
  static z3_binary *const binary[IRV_TERM_FADD] = {
      [IRV_TERM_AND] = Z3_mk_bvand,   [IRV_TERM_XOR] = Z3_mk_bvxor,
      [IRV_TERM_ADD] = Z3_mk_bvadd,   [IRV_TERM_MUL] = Z3_mk_bvmul,
      [IRV_TERM_UDIV] = Z3_mk_bvudiv, [IRV_TERM_UREM] = Z3_mk_bvurem,
      [IRV_TERM_SDIV] = Z3_mk_bvsdiv, [IRV_TERM_SREM] = Z3_mk_bvsrem,
      [IRV_TERM_SHL] = Z3_mk_bvshl,   [IRV_TERM_LSHR] = Z3_mk_bvlshr,
      [IRV_TERM_ASHR] = Z3_mk_bvashr, [IRV_TERM_CONCAT] = Z3_mk_concat,
      [IRV_TERM_EQ] = Z3_mk_eq,       [IRV_TERM_ULT] = Z3_mk_bvult,
      [IRV_TERM_SLT] = Z3_mk_bvslt,
  };
  Z3_ast result = as_vector(s, args[0]);
  switch (node->op) {
  case IRV_TERM_NOT: return hold(s, Z3_mk_bvnot(s->z3, result));
  case IRV_TERM_REPEAT: return hold(s, Z3_mk_sign_ext(s->z3, node->width - 1, result));
  case IRV_TERM_EXTRACT:
    return hold(s, Z3_mk_extract(s->z3, node->param + node->width - 1, node->param, result));
  default: break;
  }
  assert(node->op < IRV_TERM_FADD && binary[node->op]);
  for (size_t i = 1; i < node->words; i++)
    result = hold(s, binary[node->op](s->z3, result, as_vector(s, args[i])));
  return result;
}

static Z3_ast make_node(server *s, const irv_wire_node *node, const uint64_t *args) {
  const expression *known = s->nodes.items;
  const bool boolean = node->width == 1;
  if (node->op == IRV_TERM_CONST) return make_constant(s, node->width, args);
  if (node->op == IRV_TERM_VAR)
    return Z3_mk_const(s->z3, Z3_mk_int_symbol(s->z3, (int)s->nodes.count),
                       boolean ? Z3_mk_bool_sort(s->z3) : Z3_mk_bv_sort(s->z3, node->width));
  if (node->op == IRV_TERM_ITE)
    return Z3_mk_ite(s->z3, known[args[0]].ast, known[args[1]].ast, known[args[2]].ast);
  if (boolean && node->op == IRV_TERM_NOT) return Z3_mk_not(s->z3, known[args[0]].ast);
  if (boolean && (node->op == IRV_TERM_AND || node->op == IRV_TERM_XOR)) {
    z3_binary *const combine = node->op == IRV_TERM_AND ? both : Z3_mk_xor;
    Z3_ast result = known[args[0]].ast;
    for (size_t i = 1; i < node->words; i++)
      result = hold(s, combine(s->z3, result, known[args[i]].ast));
    return result;
  }
  Z3_ast result = make_arithmetic(s, node, args);
  return boolean && node->op < IRV_TERM_EQ ? Z3_mk_eq(s->z3, result, bit(s, true)) : result;
}

static Z3_ast read_formula(server *s, const irv_wire_request *request) {
  const irv_wire_node *node = (const void *)(request + 1);
  s->nodes.count = 0;
  for (uint64_t i = 0; i < request->nodes; i++) {
    const uint64_t *words = (const void *)(node + 1);
    const expression e = {hold(s, make_node(s, node, words)), node->width,
                          node->op == IRV_TERM_VAR};
    IRV_PUSH(s->nodes, e);
    node = (const void *)(words + node->words);
  }
  return IRV_LAST(s->nodes).ast;
}

static void write_model(server *s, Z3_solver solver, irv_buffer *reply) {
  Z3_model model = Z3_solver_get_model(s->z3, solver);
  Z3_model_inc_ref(s->z3, model);
  mpz_t number;
  mpz_init(number);
  for (size_t i = 0; i < s->nodes.count; i++) {
    const expression e = s->nodes.items[i];
    Z3_ast value = NULL;
    if (!e.is_variable) continue;
    if (!Z3_model_eval(s->z3, model, e.ast, true, &value)) _exit(EXIT_FAILURE);
    hold(s, value);
    if (e.width == 1)
      mpz_set_ui(number, Z3_get_bool_value(s->z3, value) == Z3_L_TRUE);
    else
      mpz_set_str(number, Z3_get_numeral_string(s->z3, value), 10);
    for (uint32_t low = 0; low < e.width; low += 64)
      irv_buffer_add(reply, &(uint64_t){mpz_getlimbn(number, low / 64)}, sizeof(uint64_t));
  }
  mpz_clear(number);
  Z3_model_dec_ref(s->z3, model);
}

// Z3's own timeout counts wall-clock time. But it also stops at a SIGINT, which a CPU timer can
// send. Should that go unheeded, SIGPROF ends the process a little later. 0 cancels both.
static void limit_time(const server *s, double seconds) {
  enum { REPEAT_NS = 20 * 1000 * 1000 };
  const struct timespec soft = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  timer_settime(s->timer, 0, &(struct itimerspec){{0, REPEAT_NS}, soft}, NULL);
  const double later = seconds > 0 ? 1.1 * seconds + 0.2 : 0;
  const struct timeval hard = {(time_t)later, (long)((later - (double)(time_t)later) * 1e6)};
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, hard}, NULL);
}

static irv_solver_answer solve(server *s, const irv_wire_request *request, irv_buffer *reply) {
  const double deadline = irv_cpu_seconds() + request->seconds;
  limit_time(s, IRV_MIN(request->seconds, 1e8) + 1e-6);
  Z3_solver solver = Z3_mk_solver_from_tactic(s->z3, s->tactic);
  Z3_solver_inc_ref(s->z3, solver);
  Z3_solver_assert(s->z3, solver, read_formula(s, request));
  const Z3_lbool result = Z3_solver_check(s->z3, solver);
  limit_time(s, 0);
  irv_solver_answer answer = result == Z3_L_TRUE ? IRV_SAT : IRV_UNSAT;
  if (result == Z3_L_TRUE) write_model(s, solver, reply);
  if (result == Z3_L_UNDEF) {
    answer = irv_cpu_seconds() + 0.01 > deadline ? IRV_OUT_OF_TIME : IRV_GAVE_UP;
    if (strstr(Z3_solver_get_reason_unknown(s->z3, solver), "mem")) answer = IRV_OUT_OF_MEMORY;
  }
  Z3_solver_dec_ref(s->z3, solver);
  while (s->held.count) Z3_dec_ref(s->z3, IRV_POP(s->held));
  return answer;
}

static Z3_tactic make_tactic(Z3_context z3) {
  static const char *const steps[] = {
      "simplify", "propagate-values", "solve-eqs", "simplify", "bit-blast", "aig", "sat"};
  Z3_tactic all = NULL;
  for (size_t i = 0; i < IRV_COUNT_OF(steps); i++) {
    Z3_tactic step = Z3_mk_tactic(z3, steps[i]);
    Z3_tactic_inc_ref(z3, step);
    all = all ? Z3_tactic_and_then(z3, all, step) : step;
    Z3_tactic_inc_ref(z3, all);
  }
  return all;
}

void irv_z3_serve(void *solver, int channel) {
  char megabytes[24];
  snprintf(megabytes, sizeof megabytes, "%zu", ((const irv_solver *)solver)->memory_mb);
  Z3_global_param_set("memory_max_size", megabytes);
  Z3_config config = Z3_mk_config();
  server s = {.z3 = Z3_mk_context_rc(config)};
  Z3_del_config(config);
  if (!s.z3) _exit(IRV_EXIT_OUT_OF_MEMORY);
  Z3_set_error_handler(s.z3, on_error);
  s.tactic = make_tactic(s.z3);
  signal(SIGINT, SIG_IGN);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &s.timer)) _exit(EXIT_FAILURE);

  irv_buffer request = {0};
  irv_buffer reply = {0};
  for (double reported = 0; irv_channel_receive(channel, &request);) {
    irv_wire_reply head = {0};
    reply.size = 0;
    irv_buffer_add(&reply, &head, sizeof head);
    head.answer = solve(&s, (const void *)request.data, &reply);
    head.seconds = irv_cpu_seconds() - reported;
    reported += head.seconds;
    memcpy(reply.data, &head, sizeof head);
    if (!irv_channel_send(channel, reply.data, reply.size)) break;
  }
  _exit(EXIT_SUCCESS);
}
