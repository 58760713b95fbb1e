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
  atomic_uint_least64_t position;
  atomic_uint_least64_t heartbeats;
} progress;

struct irv_pool_worker {
  const irv_worker_pool *pool;
  progress *progress;
  int channel; // in the worker
  // The rest is the coordinator's.
  irv_worker process;
  void *task; // NULL while it is idle
  uint64_t heartbeats_seen;
  double cpu_at_heartbeat;
};

static bool send_value(int channel, const irv_schema *schema, const void *value) {
  json_t *json = irv_schema_write_exactly(schema, value);
  char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
  const bool sent = irv_channel_send(channel, text, strlen(text));
  free(text);
  json_decref(json);
  return sent;
}

// Stores a new value on the heap, or NULL for an empty message, which ends a task.
static bool receive_value(int channel, const irv_schema *schema, void **value) {
  irv_buffer text = {0};
  const bool received = irv_channel_receive(channel, &text);
  *value = received && text.size ? irv_alloc(1, schema->size) : NULL;
  if (*value) {
    json_t *json = json_loadb(text.data, text.size, JSON_DECODE_ANY, NULL);
    irv_schema_read(schema, json, *value);
    json_decref(json);
  }
  irv_buffer_free(&text);
  return received;
}

static void free_value(const irv_schema *schema, void *value) {
  if (value) irv_schema_free(schema, value);
  free(value);
}

void irv_worker_send(irv_pool_worker *worker, const void *message) {
  if (!send_value(worker->channel, worker->pool->message_schema, message)) _exit(1);
}

void irv_worker_note_position(irv_pool_worker *worker, uint64_t position) {
  atomic_store_explicit(&worker->progress->position, position, memory_order_relaxed);
  atomic_fetch_add_explicit(&worker->progress->heartbeats, 1, memory_order_relaxed);
}

static void serve(void *data, int channel) {
  irv_pool_worker *worker = data;
  const irv_worker_pool *pool = worker->pool;
  worker->channel = channel;
  for (void *task; receive_value(channel, pool->task_schema, &task);) {
    pool->work(pool->data, worker, task);
    free_value(pool->task_schema, task);
    irv_channel_send(channel, "", 0);
  }
  if (pool->on_exit) pool->on_exit(pool->data);
}

// Ends a worker. `cause` is why the coordinator does so; with NULL, the worker died by itself.
static void end_worker(irv_pool_worker *worker, const char *cause, bool is_failure) {
  if (!worker->task) {
    irv_worker_join(&worker->process);
    return;
  }
  const irv_process_result ending = irv_worker_stop(&worker->process);
  irv_buffer how = {0};
  irv_buffer_puts(&how, "irvet ");
  if (cause)
    irv_buffer_puts(&how, cause);
  else
    irv_process_describe(&ending, &how);
  const bool killed =
      ending.ending == IRV_ENDED_SIGNAL && (ending.code == SIGKILL || ending.code == SIGTERM);
  const irv_worker_failure failure = {worker->progress->position,
                                      is_failure ? irv_buffer_text(&how) : NULL, !cause && !killed};
  worker->pool->on_end(worker->pool->data, worker->task, &failure);
  irv_buffer_free(&how);
  worker->task = NULL;
}

static bool assign(irv_pool_worker *worker, irv_buffer *error) {
  if (worker->task || !(worker->task = worker->pool->next_task(worker->pool->data))) return true;
  irv_worker_note_position(worker, IRV_NO_POSITION);
  if (worker->process.pid &&
      send_value(worker->process.channel, worker->pool->task_schema, worker->task))
    return true;
  if (worker->process.pid) irv_worker_stop(&worker->process);
  if (irv_worker_start(&worker->process, serve, worker)) {
    send_value(worker->process.channel, worker->pool->task_schema,
               worker->task); // if it died already, listen_to() finds out
    return true;
  }
  irv_buffer_printf(error, "cannot start a worker: %s", strerror(errno));
  worker->pool->on_end(worker->pool->data, worker->task, &(irv_worker_failure){IRV_NO_POSITION});
  worker->task = NULL;
  return false;
}

static void listen_to(irv_pool_worker *worker) {
  const irv_worker_pool *pool = worker->pool;
  void *message;
  if (!receive_value(worker->process.channel, pool->message_schema, &message)) {
    end_worker(worker, NULL, true);
  } else if (message) {
    pool->on_message(pool->data, worker->task, message);
    free_value(pool->message_schema, message);
  } else {
    pool->on_end(pool->data, worker->task, NULL);
    worker->task = NULL;
  }
}

// The subject and the solver are the worker's children, and have limits of their own.
static void watch(irv_pool_worker *worker) {
  const irv_usage usage = irv_process_usage(worker->process.pid, false);
  const uint64_t heartbeats = worker->progress->heartbeats;
  if (heartbeats != worker->heartbeats_seen) worker->cpu_at_heartbeat = usage.cpu_seconds;
  worker->heartbeats_seen = heartbeats;
  if (usage.cpu_seconds - worker->cpu_at_heartbeat > worker->pool->stall_seconds)
    end_worker(worker, "passed its own time limit", true);
  else if (usage.memory_bytes >> 20 > WORKER_MEMORY_MIB)
    end_worker(worker, "passed its own memory limit", true);
}

static irv_workers_end coordinate(const irv_worker_pool *pool, irv_pool_worker *workers,
                                  struct pollfd *waits, irv_buffer *error) {
  for (double last_tick = irv_wall_seconds();;) {
    bool busy = false;
    for (unsigned i = 0; i < pool->size; i++) {
      if (!assign(&workers[i], error)) return IRV_WORKERS_FAILED;
      waits[i] = (struct pollfd){workers[i].task ? workers[i].process.channel : -1, POLLIN};
      busy |= workers[i].task != NULL;
    }
    if (!busy) return IRV_WORKERS_DONE;
    poll(waits, pool->size + 1, TICK_MILLISECONDS);
    for (unsigned i = 0; i < pool->size; i++)
      if (waits[i].revents) listen_to(&workers[i]);
    if (waits[pool->size].revents) return IRV_WORKERS_INTERRUPTED;
    if (irv_wall_seconds() - last_tick < (double)TICK_MILLISECONDS / 1000) continue;
    last_tick = irv_wall_seconds();
    for (unsigned i = 0; i < pool->size; i++)
      if (workers[i].task) watch(&workers[i]);
    if (pool->on_tick && !pool->on_tick(pool->data)) return IRV_WORKERS_STOPPED;
  }
}

irv_workers_end irv_worker_pool_run(const irv_worker_pool *pool, irv_buffer *error) {
  sigset_t interrupts, old_mask;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  sigprocmask(SIG_BLOCK, &interrupts, &old_mask);
  const int signals = signalfd(-1, &interrupts, SFD_CLOEXEC | SFD_NONBLOCK);

  progress *shared = irv_shared_alloc(pool->size * sizeof *shared);
  irv_pool_worker *workers = IRV_NEW_ARRAY(irv_pool_worker, pool->size);
  struct pollfd *waits = IRV_NEW_ARRAY(struct pollfd, pool->size + 1);
  for (unsigned i = 0; i < pool->size; i++) workers[i] = (irv_pool_worker){pool, &shared[i]};
  waits[pool->size] = (struct pollfd){signals, POLLIN};
  const irv_workers_end end = coordinate(pool, workers, waits, error);
  for (unsigned i = 0; i < pool->size; i++)
    if (workers[i].process.pid) end_worker(&workers[i], "was stopped", false);

  for (struct signalfd_siginfo taken; read(signals, &taken, sizeof taken) > 0;) continue;
  close(signals);
  sigprocmask(SIG_SETMASK, &old_mask, NULL);
  free(waits);
  free(workers);
  irv_shared_free(shared, pool->size * sizeof *shared);
  return end;
}
