#include "ir/support/process.h"

#include "ir/support/file.h"
#include "ir/support/vec.h"
#include "ir/support/worker.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NUM_STREAMS = 3, CHECK_EVERY_NANOSECONDS = 40 * 1000 * 1000 };

// A child's streams are files in memory: unlike pipes they cannot fill up or break, and the parent
// need not wake for each write.
typedef struct child {
  int streams[NUM_STREAMS];
  irv_limits limits;
  pid_t parent;
  pid_t pid;
  sigset_t awaited;
  sigset_t old_mask;
  volatile int start_error;
} child;

static double clock_seconds(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double irv_cpu_seconds(void) { return clock_seconds(CLOCK_PROCESS_CPUTIME_ID); }

double irv_wall_seconds(void) { return clock_seconds(CLOCK_MONOTONIC); }

unsigned irv_core_count(void) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return (unsigned)CPU_COUNT(&cores);
  return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}

// Adds one line of /proc/PID/stat, whose fields proc(5) numbers from 1.
static void add_stat(const char *line, bool with_ended_children, irv_usage *usage) {
  enum { USER_TIME = 14, SYSTEM_TIME, CHILD_USER_TIME, CHILD_SYSTEM_TIME, RESIDENT_PAGES = 24 };
  const int last_time = with_ended_children ? CHILD_SYSTEM_TIME : SYSTEM_TIME;
  const char *at = strrchr(line, ')');
  for (int field = 3; at && (at = strchr(at + 1, ' ')) && field <= RESIDENT_PAGES; field++) {
    const size_t number = strtoul(at, NULL, 10);
    if (field >= USER_TIME && field <= last_time)
      usage->cpu_seconds += (double)number / (double)sysconf(_SC_CLK_TCK);
    if (field == RESIDENT_PAGES) usage->memory_bytes += number * (size_t)sysconf(_SC_PAGESIZE);
  }
}

static double seconds_in(const struct rusage *used) {
  return (double)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
         (double)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) * 1e-6;
}

typedef IRV_VEC(pid_t) pid_list;

static void add_children(pid_t pid, pid_list *children) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, pid);
  irv_buffer text = {0};
  char *at = irv_file_read(path, &text, NULL) ? text.data : NULL;
  for (long found; at && (found = strtol(at, &at, 10)) > 0;) IRV_PUSH(*children, (pid_t)found);
  irv_buffer_free(&text);
}

irv_usage irv_process_usage(pid_t pid, bool with_descendants) {
  irv_usage usage = {0};
  irv_buffer text = {0};
  pid_list work = {0};
  IRV_PUSH(work, pid);
  while (work.count) {
    const pid_t next = IRV_POP(work);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", next);
    if (irv_file_read(path, &text, NULL)) add_stat(text.data, with_descendants, &usage);
    if (with_descendants) add_children(next, &work);
  }
  IRV_VEC_FREE(work);
  irv_buffer_free(&text);
  return usage;
}

double irv_children_cpu_seconds(void) {
  struct rusage ended;
  getrusage(RUSAGE_CHILDREN, &ended);
  pid_list children = {0};
  add_children(getpid(), &children);
  double seconds = seconds_in(&ended);
  for (size_t i = 0; i < children.count; i++) {
    clockid_t clock;
    if (clock_getcpuclockid(children.items[i], &clock) == 0) seconds += clock_seconds(clock);
  }
  IRV_VEC_FREE(children);
  return seconds;
}

void irv_process_detach(pid_t parent, int signal_number) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, signal_number);
  if (getppid() != parent) _exit(1);
  signal(SIGINT, SIG_DFL);
  signal(SIGTERM, SIG_DFL);
  signal(SIGPIPE, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

static void prepare(child *c, const void *input, size_t input_size, const irv_limits *limits) {
  *c = (child){.limits = limits ? *limits : (irv_limits){0}, .parent = getpid(), .pid = -1};
  for (int i = 0; i < NUM_STREAMS; i++)
    if ((c->streams[i] = memfd_create("irvet", MFD_CLOEXEC)) < 0) c->start_error = errno;
  if (!c->start_error && !irv_fd_write(c->streams[0], input, input_size)) c->start_error = errno;
  lseek(c->streams[0], 0, SEEK_SET);
  sigemptyset(&c->awaited);
  sigaddset(&c->awaited, SIGCHLD);
  // A signal that would end this process first ends the child's whole group.
  static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
  sigprocmask(SIG_BLOCK, NULL, &c->old_mask);
  for (size_t i = 0; i < IRV_COUNT_OF(fatal); i++) {
    struct sigaction action;
    sigaction(fatal[i], NULL, &action);
    if (action.sa_handler == SIG_DFL && !sigismember(&c->old_mask, fatal[i]))
      sigaddset(&c->awaited, fatal[i]);
  }
  sigprocmask(SIG_BLOCK, &c->awaited, NULL);
}

static void enter(const child *c) {
  irv_process_detach(c->parent, SIGKILL);
  for (int i = 0; i < NUM_STREAMS; i++) dup2(c->streams[i], i);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // The parent enforces the limit. This one stops a grandchild whose watchers were killed outright.
  const rlim_t seconds = (rlim_t)c->limits.cpu_seconds * 2 + 10;
  if (c->limits.cpu_seconds > 0) setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
}

static irv_ending broken_limit(const child *c, double started) {
  const irv_limits *limits = &c->limits;
  if (limits->wall_seconds > 0 && irv_wall_seconds() - started > limits->wall_seconds)
    return IRV_ENDED_TIME;
  if (limits->cpu_seconds <= 0 && !limits->memory_bytes) return IRV_ENDED_EXIT;
  irv_usage usage = irv_process_usage(c->pid, true);
  if (limits->cpu_seconds > 0 && usage.cpu_seconds > limits->cpu_seconds) return IRV_ENDED_TIME;
  struct stat file;
  for (int i = 1; i < NUM_STREAMS; i++)
    if (fstat(c->streams[i], &file) == 0) usage.memory_bytes += (size_t)file.st_size;
  const bool too_big = limits->memory_bytes && usage.memory_bytes > limits->memory_bytes;
  return too_big ? IRV_ENDED_MEMORY : IRV_ENDED_EXIT;
}

// Leaves the child a zombie, so that its process group cannot yet be someone else's.
static bool has_ended(pid_t pid) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void await(const child *c, irv_process_result *result) {
  const double started = irv_wall_seconds();
  while (result->ending == IRV_ENDED_EXIT && !has_ended(c->pid)) {
    const int got = sigtimedwait(&c->awaited, NULL, &(struct timespec){0, CHECK_EVERY_NANOSECONDS});
    if (got < 0) result->ending = broken_limit(c, started);
    if (got > 0 && got != SIGCHLD) {
      raise(got); // delivered when the mask is restored
      break;
    }
  }
  kill(-c->pid, SIGKILL);
  kill(c->pid, SIGKILL);
  int status = 0;
  struct rusage used = {0};
  while (wait4(c->pid, &status, 0, &used) < 0 && errno == EINTR) continue;
  result->cpu_seconds = seconds_in(&used);
  if (result->ending != IRV_ENDED_EXIT) return;
  result->ending = WIFSIGNALED(status) ? IRV_ENDED_SIGNAL : IRV_ENDED_EXIT;
  result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

static irv_process_result finish(child *c) {
  irv_process_result result = {0};
  if (c->pid > 0) await(c, &result);
  sigprocmask(SIG_SETMASK, &c->old_mask, NULL);
  if (c->start_error) {
    result.ending = IRV_ENDED_NOT_STARTED;
    result.code = c->start_error;
  }
  for (int i = 0; i < NUM_STREAMS; i++) {
    irv_buffer *text = i == STDOUT_FILENO ? &result.out : &result.err;
    if (i != STDIN_FILENO) {
      lseek(c->streams[i], 0, SEEK_SET);
      irv_fd_read(c->streams[i], text, IRV_MAX_FILE_SIZE);
    }
    close(c->streams[i]);
  }
  return result;
}

// fork() would copy the caller's page tables, and then make it fault on every page that it writes.
static __attribute__((noinline)) void spawn(child *c, const char *const *argv) {
  // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn() cannot set limits or a death signal
  const pid_t pid = vfork();
  if (pid == 0) {
    enter(c);
    execvp(argv[0], (char *const *)argv);
    c->start_error = errno;
    _exit(127);
  }
  if (pid < 0) c->start_error = errno;
  c->pid = pid;
}

irv_process_result irv_process_run(const char *const *argv, const void *input, size_t input_size,
                                   const irv_limits *limits) {
  child c;
  prepare(&c, input, input_size, limits);
  if (!c.start_error) spawn(&c, argv);
  return finish(&c);
}

irv_process_result irv_process_call(int (*body)(void *data), void *data, const irv_limits *limits) {
  child c;
  fflush(NULL);
  prepare(&c, NULL, 0, limits);
  if (!c.start_error && (c.pid = fork()) < 0) c.start_error = errno;
  if (c.pid == 0) {
    enter(&c);
    const int status = body(data);
    fflush(NULL);
    _exit(status);
  }
  return finish(&c);
}

// A request to a fork server is a child's description, with its streams attached, and then its
// words in one message. The answer is the child's pid, or a negated errno.
typedef struct envelope {
  struct msghdr header;
  struct iovec contents;
  _Alignas(struct cmsghdr) char attachment[CMSG_SPACE(sizeof(int[NUM_STREAMS]))];
} envelope;

static struct cmsghdr *address_envelope(envelope *e, child *c) {
  *e = (envelope){.header = {.msg_iov = &e->contents,
                             .msg_iovlen = 1,
                             .msg_control = e->attachment,
                             .msg_controllen = sizeof e->attachment},
                  .contents = {c, sizeof *c}};
  return CMSG_FIRSTHDR(&e->header);
}

static bool send_request(int channel, child *c, const char *const *argv) {
  envelope e;
  struct cmsghdr *streams = address_envelope(&e, c);
  *streams = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof c->streams), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(streams), c->streams, sizeof c->streams);
  irv_buffer words = {0};
  for (; *argv; argv++) irv_buffer_add(&words, *argv, strlen(*argv) + 1);
  const bool sent = sendmsg(channel, &e.header, MSG_NOSIGNAL) == sizeof *c &&
                    irv_channel_send(channel, words.data, words.size);
  irv_buffer_free(&words);
  return sent;
}

static bool receive_request(int channel, child *c, irv_buffer *words) {
  envelope e;
  struct cmsghdr *streams = address_envelope(&e, c);
  if (recvmsg(channel, &e.header, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *c ||
      streams->cmsg_len != CMSG_LEN(sizeof c->streams))
    return false;
  memcpy(c->streams, CMSG_DATA(streams), sizeof c->streams);
  return irv_channel_receive(channel, words);
}

void irv_process_serve(int channel, int (*body)(void *data, const char *const *argv), void *data) {
  irv_buffer words = {0};
  for (child c; receive_request(channel, &c, &words);) {
    // The copy becomes a child of the process that asked, which then waits for it, limits it and
    // counts its time like any other.
    pid_t pid = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, NULL, NULL, NULL, NULL);
    if (pid == 0) {
      close(channel);
      enter(&c);
      IRV_VEC(const char *) argv = {0};
      for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
        IRV_PUSH(argv, words.data + at);
      IRV_PUSH(argv, NULL);
      _exit(body(data, argv.items));
    }
    if (pid < 0) pid = -errno;
    for (int i = 0; i < NUM_STREAMS; i++) close(c.streams[i]);
    irv_channel_send(channel, &pid, sizeof pid);
  }
  irv_buffer_free(&words);
}

irv_process_result irv_process_request(int channel, const char *const *argv, const void *input,
                                       size_t input_size, const irv_limits *limits) {
  child c;
  prepare(&c, input, input_size, limits);
  if (!c.start_error) {
    irv_buffer answer = {0};
    c.pid = -EPIPE;
    if (send_request(channel, &c, argv) && irv_channel_receive(channel, &answer))
      memcpy(&c.pid, answer.data, sizeof c.pid);
    if (c.pid < 0) c.start_error = -c.pid;
    irv_buffer_free(&answer);
  }
  return finish(&c);
}

void irv_process_describe(const irv_process_result *result, irv_buffer *text) {
  switch (result->ending) {
  case IRV_ENDED_EXIT: irv_buffer_printf(text, "exited with status %d", result->code); break;
  case IRV_ENDED_SIGNAL:
    irv_buffer_printf(text, "died of signal %d (%s)", result->code, strsignal(result->code));
    break;
  case IRV_ENDED_TIME: irv_buffer_puts(text, "passed its time limit"); break;
  case IRV_ENDED_MEMORY: irv_buffer_puts(text, "passed its memory limit"); break;
  case IRV_ENDED_NOT_STARTED:
    irv_buffer_printf(text, "could not be started: %s", strerror(result->code));
    break;
  }
}

void irv_process_result_free(irv_process_result *result) {
  irv_buffer_free(&result->out);
  irv_buffer_free(&result->err);
}
