// Keeps a build under watch when it starts a program with an environment of its own, as `env -i`
// and SCons do. It may run after vfork(), so it allocates nothing.
#include "driver/build/preload/protocol.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static const char *const needed[] = {IRV_WATCH_VARIABLE "=", IRV_SELF_VARIABLE "=",
                                     "LD_PRELOAD=", "CCC_OVERRIDE_OPTIONS=", "CCACHE_DISABLE="};

enum { NUM_NEEDED = sizeof needed / sizeof *needed };

typedef int exec_function(const char *path, char *const *words, char *const *variables);
typedef __typeof__(posix_spawn) spawn_function;

static char *kept[NUM_NEEDED];
static exec_function *real_execve, *real_execvpe;
static spawn_function *real_spawn, *real_spawnp;

static char *find(char *const *variables, const char *start) {
  for (; variables && *variables; variables++)
    if (!strncmp(*variables, start, strlen(start))) return *variables;
  return NULL;
}

// Another library's constructor may start a program before this one has run.
__attribute__((constructor)) static void start(void) {
  if (real_execve) return;
  for (size_t i = 0; i < NUM_NEEDED; i++) kept[i] = find(environ, needed[i]);
  *(void **)&real_execvpe = dlsym(RTLD_NEXT, "execvpe");
  *(void **)&real_spawn = dlsym(RTLD_NEXT, "posix_spawn");
  *(void **)&real_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
  *(void **)&real_execve = dlsym(RTLD_NEXT, "execve");
}

static size_t room_for(char *const *variables) {
  size_t count = 0;
  while (variables && variables[count]) count++;
  return count + NUM_NEEDED + 1;
}

// Returns `variables`, or if they have lost the watch, a copy in `room` that has it again.
static char *const *with_watch(char *const *variables, char **room) {
  start();
  if (!kept[0] || find(variables, needed[0])) return variables;
  char **next = room;
  for (char *const *own = variables; own && *own; own++) *next++ = *own;
  for (size_t i = 0; i < NUM_NEEDED; i++)
    if (kept[i] && !find(variables, needed[i])) *next++ = kept[i];
  *next = NULL;
  return room;
}

#define WITH_WATCH(variables) \
  with_watch(variables, __builtin_alloca(room_for(variables) * sizeof(char *)))

int execve(const char *path, char *const argv[], char *const envp[]) {
  char *const *variables = WITH_WATCH(envp);
  return real_execve(path, argv, variables);
}

int execvpe(const char *file, char *const argv[], char *const envp[]) {
  char *const *variables = WITH_WATCH(envp);
  return real_execvpe(file, argv, variables);
}

int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  char *const *variables = WITH_WATCH(envp);
  return real_spawn(pid, path, file_actions, attrp, argv, variables);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  char *const *variables = WITH_WATCH(envp);
  return real_spawnp(pid, file, file_actions, attrp, argv, variables);
}
