#include "driver/triage/reduce_progress.h"

#include "driver/report/console.h"
#include "ir/support/worker.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const double seconds_between_lines = 2;

// An event is two messages: this, and its text.
typedef struct heading {
  size_t event, number;
} heading;

typedef struct watch {
  const irv_reduce_file_options *options;
  irv_reduce_job *job;
  void *data;
  irv_buffer input;
  // The last of each event.
  bool has[IRV_NUM_REDUCE_EVENTS];
  size_t numbers[IRV_NUM_REDUCE_EVENTS];
  irv_buffer texts[IRV_NUM_REDUCE_EVENTS];
  double last_line;
} watch;

void irv_reduce_tell(int channel, irv_reduce_event event, size_t number, const char *text) {
  irv_channel_send(channel, &(heading){event, number}, sizeof(heading));
  irv_channel_send(channel, text, text ? strlen(text) : 0);
}

// A pipe has been read already, so the worker gets its bytes as standard input.
static void work(void *data, int channel) {
  const watch *w = data;
  const char *path = w->options->input;
  struct stat status;
  if (!strcmp(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
    const int copy = memfd_create("irvet", MFD_CLOEXEC);
    if (copy < 0 || !irv_fd_write(copy, w->input.data, w->input.size)) {
      irv_reduce_tell(channel, IRV_REDUCE_ERROR, 0, strerror(errno));
      return;
    }
    lseek(copy, 0, SEEK_SET);
    dup2(copy, STDIN_FILENO);
    path = "-";
  }
  w->job(w->data, path, channel);
}

static bool goes_to_file(const watch *w) { return strcmp(w->options->output, "-") != 0; }

static void write_out(const watch *w, const irv_buffer *text, irv_buffer *error) {
  irv_file_write(w->options->output, text->data, text->size, error);
}

static bool has_message_by(int channel, double deadline) {
  for (;;) {
    const double seconds = deadline > 0 ? deadline - irv_wall_seconds() : 1;
    if (seconds <= 0) return false;
    if (poll(&(struct pollfd){channel, POLLIN}, 1, (int)(1000 * IRV_MIN(seconds, 1)) + 1) > 0)
      return true;
  }
}

// Takes one event. Returns false if the worker has gone.
static bool receive(watch *w, int channel, irv_buffer *error) {
  irv_buffer message = {0};
  heading head;
  bool ok = irv_channel_receive(channel, &message);
  if (ok) memcpy(&head, message.data, sizeof head);
  ok = ok && irv_channel_receive(channel, &message);
  if (!ok) {
    irv_buffer_free(&message);
    return false;
  }
  irv_buffer_free(&w->texts[head.event]);
  w->texts[head.event] = message;
  w->numbers[head.event] = head.number;
  w->has[head.event] = true;
  if (head.event == IRV_REDUCE_ERROR) irv_buffer_add(error, message.data, message.size);
  if (head.event != IRV_REDUCE_FAILING_CASE) return true;
  if (goes_to_file(w)) write_out(w, &message, error);
  if (irv_wall_seconds() - w->last_line >= seconds_between_lines) {
    fprintf(stderr, "irvet: %zu instructions left\n", head.number);
    w->last_line = irv_wall_seconds();
  }
  return true;
}

static const char *text_of(watch *w, irv_reduce_event event) {
  return w->texts[event].size ? irv_buffer_text(&w->texts[event]) : NULL;
}

static void conclude(watch *w) {
  const char *output = w->options->output, *kind = text_of(w, IRV_REDUCE_KIND),
             *reason = text_of(w, IRV_REDUCE_REASON),
             *counterexample = text_of(w, IRV_REDUCE_COUNTEREXAMPLE);
  const size_t before = w->numbers[IRV_REDUCE_INPUT_READ],
               after = w->numbers[IRV_REDUCE_FAILING_CASE];
  const bool has_stdout = goes_to_file(w), has_ended = w->has[IRV_REDUCE_ENDED],
             is_stopped = !has_ended || w->numbers[IRV_REDUCE_ENDED];
  if (!has_ended && kind && !strcmp(kind, irv_finding_kind_name(IRV_FINDING_HANG)))
    fputs("irvet: there was no time to confirm the hang under the full --subject-timeout\n",
          stderr);
  if (w->options->json && has_stdout) {
    irv_json_print_line(json_pack("{so sI sI ss? so so sb}", "output", irv_json_text(output),
                                  "instructions_before", (json_int_t)before, "instructions",
                                  (json_int_t)after, "kind", kind, "reason", irv_json_text(reason),
                                  "counterexample", irv_json_text(counterexample), "stopped",
                                  is_stopped));
    return;
  }
  fprintf(has_stdout ? stdout : stderr, "reduced from %zu instructions to %zu%s%s%s\n", before,
          after, has_stdout ? ", in " : "", has_stdout ? output : "",
          is_stopped ? " (stopped by --time)" : "");
  if (!kind || !has_stdout) return;
  printf("%s: %s\n", kind, reason);
  irv_print_indented(counterexample);
}

static void follow(watch *w, irv_worker *worker, double deadline, irv_buffer *error) {
  bool is_alive = true;
  while (is_alive && !error->size && !w->has[IRV_REDUCE_ENDED] &&
         has_message_by(worker->channel, deadline))
    is_alive = receive(w, worker->channel, error);
  const irv_process_result ending = irv_worker_stop(worker);
  if (error->size) return;
  const bool has_case = w->has[IRV_REDUCE_FAILING_CASE];
  if (has_case && !goes_to_file(w)) write_out(w, &w->texts[IRV_REDUCE_FAILING_CASE], error);
  if (!is_alive) {
    irv_buffer_puts(error, "the reducer ");
    irv_process_describe(&ending, error);
    if (has_case) irv_buffer_printf(error, "; the best case so far is in %s", w->options->output);
  } else if (!has_case) {
    write_out(w, &w->input, error);
    if (!error->size)
      irv_buffer_printf(error, "--time ran out before %s was seen to fail, so %s is a copy of it",
                        w->options->name, goes_to_file(w) ? w->options->output : "the output");
  }
  if (!error->size) conclude(w);
}

bool irv_reduce_watch(const irv_reduce_file_options *options, double deadline, irv_reduce_job *job,
                      void *data, irv_buffer *error) {
  watch w = {options, job, data, .last_line = irv_wall_seconds()};
  irv_worker worker;
  if (irv_file_read(options->input, &w.input, error)) {
    if (irv_worker_start(&worker, work, &w))
      follow(&w, &worker, deadline, error);
    else
      irv_buffer_printf(error, "cannot start the reducer: %s", strerror(errno));
  }
  irv_buffer_free(&w.input);
  for (size_t i = 0; i < IRV_NUM_REDUCE_EVENTS; i++) irv_buffer_free(&w.texts[i]);
  return !error->size;
}
