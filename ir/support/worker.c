#include "ir/support/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A worker makes and frees megabytes for each job, and fresh pages would cost more than a small
// job.
static void keep_freed_memory(void) {
  enum { LARGEST_REUSED_BYTES = 32 << 20 };
  mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES);
  mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED_BYTES);
}

bool irv_worker_start(irv_worker *worker, irv_worker_main *body, void *data) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
  fflush(NULL);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    // SIGTERM rather than SIGKILL, so that irv_process_run() can first end its process group.
    irv_process_detach(parent, SIGTERM);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const int channel = dup3(ends[1], STDERR_FILENO + 1, O_CLOEXEC);
    closefrom(channel + 1);
    keep_freed_memory();
    body(data, channel);
    fflush(NULL);
    _exit(0);
  }
  close(ends[1]);
  if (pid < 0) close(ends[0]);
  if (pid > 0) *worker = (irv_worker){pid, ends[0]};
  return pid > 0;
}

static irv_process_result reap(irv_worker *worker) {
  int status = 0;
  while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR) continue;
  close(worker->channel);
  *worker = (irv_worker){0};
  if (WIFSIGNALED(status)) return (irv_process_result){IRV_ENDED_SIGNAL, WTERMSIG(status)};
  return (irv_process_result){IRV_ENDED_EXIT, WEXITSTATUS(status)};
}

irv_process_result irv_worker_stop(irv_worker *worker) {
  assert(worker->pid > 0);
  kill(worker->pid, SIGTERM);
  kill(worker->pid, SIGCONT);
  return reap(worker);
}

void irv_worker_join(irv_worker *worker) {
  assert(worker->pid > 0);
  shutdown(worker->channel, SHUT_WR);
  reap(worker);
}

static bool send_all(int channel, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t sent = send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) done += (size_t)sent;
  }
  return true;
}

static bool receive_all(int channel, void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = recv(channel, (char *)bytes + done, size - done, MSG_WAITALL);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += (size_t)got;
  }
  return true;
}

bool irv_channel_send(int channel, const void *bytes, size_t size) {
  return send_all(channel, &size, sizeof size) && send_all(channel, bytes, size);
}

bool irv_channel_receive(int channel, irv_buffer *message) {
  size_t size;
  message->size = 0;
  if (!receive_all(channel, &size, sizeof size)) return false;
  irv_buffer_reserve(message, size);
  if (!receive_all(channel, message->data, size)) return false;
  message->size = size;
  return true;
}

void *irv_shared_alloc(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) return memory;
  fputs("irvet: out of memory\n", stderr);
  abort();
}

void irv_shared_free(void *memory, size_t size) { munmap(memory, size); }
