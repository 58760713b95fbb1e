#include "driver/worker_pool.h"

#include "ir/support/alloc.h"
#include "ir/support/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 200, WORKER_MEMORY_MIB = 4096 };

// In shared memory.
typedef struct progress {
  atomic_uint_least64_t mark;
  atomic_uint_least64_t beats;
} progress;

struct irv_hand {
  const irv_crew *crew;
  progress *progress;
  int channel; // in the worker
  // The rest is the coordinator's.
  irv_worker worker;
  json_t *task; // NULL while it is idle
  uint64_t beats_seen;
  double cpu_at_beat;
};

static bool send_json(int channel, const json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT);
  const bool sent = irv_channel_send(channel, text, strlen(text));
  free(text);
  return sent;
}

// An empty message gives NULL.
static bool receive_json(int channel, json_t **value) {
  irv_buffer text = {0};
  const bool received = irv_channel_receive(channel, &text);
  *value = text.size ? json_loadb(text.data, text.size, 0, NULL) : NULL;
  irv_buffer_free(&text);
  return received;
}

void irv_hand_send(irv_hand *hand, json_t *message) {
  if (!send_json(hand->channel, message)) _exit(1);
  json_decref(message);
}

void irv_hand_mark(irv_hand *hand, uint64_t mark) {
  atomic_store_explicit(&hand->progress->mark, mark, memory_order_relaxed);
  atomic_fetch_add_explicit(&hand->progress->beats, 1, memory_order_relaxed);
}

static void serve(void *data, int channel) {
  irv_hand *hand = data;
  hand->channel = channel;
  for (json_t *task; receive_json(channel, &task); json_decref(task)) {
    hand->crew->work(hand->crew->data, hand, task);
    irv_channel_send(channel, "", 0);
  }
  if (hand->crew->rest) hand->crew->rest(hand->crew->data);
}

// Ends a worker. `cause` is why the coordinator does so; with NULL, the worker died by itself.
static void dismiss(irv_hand *hand, const char *cause, bool blame) {
  if (!hand->task) {
    irv_worker_join(&hand->worker);
    return;
  }
  const irv_process_result ending = irv_worker_stop(&hand->worker);
  irv_buffer how = {0};
  irv_buffer_puts(&how, "irvet ");
  if (cause)
    irv_buffer_puts(&how, cause);
  else
    irv_process_describe(&ending, &how);
  const bool killed =
      ending.ending == IRV_ENDED_SIGNAL && (ending.code == SIGKILL || ending.code == SIGTERM);
  const irv_mishap mishap = {hand->progress->mark, blame ? irv_buffer_text(&how) : NULL,
                             !cause && !killed};
  hand->crew->lose(hand->crew->data, hand->task, &mishap);
  irv_buffer_free(&how);
  json_decref(hand->task);
  hand->task = NULL;
}

static bool assign(irv_hand *hand, irv_buffer *error) {
  if (hand->task || !(hand->task = hand->crew->next(hand->crew->data))) return true;
  irv_hand_mark(hand, IRV_NO_MARK);
  if (hand->worker.pid && send_json(hand->worker.channel, hand->task)) return true;
  if (hand->worker.pid) irv_worker_stop(&hand->worker);
  if (irv_worker_start(&hand->worker, serve, hand)) {
    send_json(hand->worker.channel, hand->task); // if it died already, listen_to() finds out
    return true;
  }
  irv_buffer_printf(error, "cannot start a worker: %s", strerror(errno));
  json_decref(hand->task);
  hand->task = NULL;
  return false;
}

static void listen_to(irv_hand *hand) {
  json_t *message;
  if (!receive_json(hand->worker.channel, &message)) {
    dismiss(hand, NULL, true);
    return;
  }
  hand->crew->hear(hand->crew->data, hand->task, message);
  if (!message) {
    json_decref(hand->task);
    hand->task = NULL;
  }
  json_decref(message);
}

// The subject and the solver are the worker's children, and have limits of their own.
static void watch(irv_hand *hand) {
  const irv_usage usage = irv_process_usage(hand->worker.pid, false);
  const uint64_t beats = hand->progress->beats;
  if (beats != hand->beats_seen) hand->cpu_at_beat = usage.cpu_seconds;
  hand->beats_seen = beats;
  if (usage.cpu_seconds - hand->cpu_at_beat > hand->crew->patience)
    dismiss(hand, "passed its own time limit", true);
  else if (usage.memory_bytes >> 20 > WORKER_MEMORY_MIB)
    dismiss(hand, "passed its own memory limit", true);
}

static irv_crew_end coordinate(const irv_crew *crew, irv_hand *hands, struct pollfd *waits,
                               irv_buffer *error) {
  for (double last_tick = irv_wall_seconds();;) {
    bool busy = false;
    for (unsigned i = 0; i < crew->size; i++) {
      if (!assign(&hands[i], error)) return IRV_CREW_FAILED;
      waits[i] = (struct pollfd){hands[i].task ? hands[i].worker.channel : -1, POLLIN};
      busy |= hands[i].task != NULL;
    }
    if (!busy) return IRV_CREW_DONE;
    poll(waits, crew->size + 1, TICK_MILLISECONDS);
    for (unsigned i = 0; i < crew->size; i++)
      if (waits[i].revents) listen_to(&hands[i]);
    if (waits[crew->size].revents) return IRV_CREW_INTERRUPTED;
    if (irv_wall_seconds() - last_tick < (double)TICK_MILLISECONDS / 1000) continue;
    last_tick = irv_wall_seconds();
    for (unsigned i = 0; i < crew->size; i++)
      if (hands[i].task) watch(&hands[i]);
    if (crew->tick && !crew->tick(crew->data)) return IRV_CREW_STOPPED;
  }
}

irv_crew_end irv_crew_run(const irv_crew *crew, irv_buffer *error) {
  sigset_t interrupts, old_mask;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  sigprocmask(SIG_BLOCK, &interrupts, &old_mask);
  const int signals = signalfd(-1, &interrupts, SFD_CLOEXEC | SFD_NONBLOCK);

  progress *shared = irv_shared_alloc(crew->size * sizeof *shared);
  irv_hand *hands = IRV_NEW_ARRAY(irv_hand, crew->size);
  struct pollfd *waits = IRV_NEW_ARRAY(struct pollfd, crew->size + 1);
  for (unsigned i = 0; i < crew->size; i++) hands[i] = (irv_hand){crew, &shared[i]};
  waits[crew->size] = (struct pollfd){signals, POLLIN};
  const irv_crew_end end = coordinate(crew, hands, waits, error);
  for (unsigned i = 0; i < crew->size; i++)
    if (hands[i].worker.pid) dismiss(&hands[i], "was stopped", false);

  for (struct signalfd_siginfo taken; read(signals, &taken, sizeof taken) > 0;) continue;
  close(signals);
  sigprocmask(SIG_SETMASK, &old_mask, NULL);
  free(waits);
  free(hands);
  irv_shared_free(shared, crew->size * sizeof *shared);
  return end;
}
