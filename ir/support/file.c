#include "ir/support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(irv_buffer *error, const char *action, const char *path) {
  const bool too_big = errno == EFBIG && !strcmp(action, "read");
  if (error)
    irv_buffer_printf(error, "cannot %s %s: %s", action, path,
                      too_big ? "it is larger than the limit of 1 GiB" : strerror(errno));
  return false;
}

bool irv_fd_read(int fd, irv_buffer *contents, size_t limit) {
  struct stat file;
  size_t expected = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) ? (size_t)file.st_size : 0;
  ssize_t got = -1;
  while (got && contents->size + expected <= limit) {
    if (contents->capacity - contents->size <= expected + 1)
      irv_buffer_reserve(contents, expected + 4096);
    got = read(fd, contents->data + contents->size, contents->capacity - contents->size - 1);
    if (got < 0 && errno != EINTR) break;
    if (got > 0) contents->size += (size_t)got;
    expected = 0;
  }
  const int cause = contents->size + expected > limit ? EFBIG : errno;
  irv_buffer_text(contents);
  errno = cause;
  return got == 0;
}

bool irv_fd_write(int fd, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t put = write(fd, (const char *)bytes + done, size - done);
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) done += (size_t)put;
  }
  return true;
}

bool irv_file_read(const char *path, irv_buffer *contents, irv_buffer *error) {
  const bool is_stdin = !strcmp(path, "-");
  const int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  contents->size = 0;
  if (fd < 0) return fail(error, "read", path);
  const bool ok = irv_fd_read(fd, contents, IRV_MAX_FILE_SIZE) || fail(error, "read", path);
  if (!is_stdin) close(fd);
  return ok;
}

static bool write_and_close(int fd, const void *bytes, size_t size) {
  if (fd < 0) return false;
  const bool written = irv_fd_write(fd, bytes, size);
  return close(fd) == 0 && written;
}

// Writes beside `path` under a hidden name, then renames.
static bool replace(const char *path, const struct stat *old, const void *bytes, size_t size) {
  const char *slash = strrchr(path, '/');
  char *draft =
      irv_format("%.*s.irvet-%d.tmp", slash ? (int)(slash + 1 - path) : 0, path, getpid());
  const int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (fd >= 0 && old) fchmod(fd, old->st_mode & 0777);
  const bool ok = write_and_close(fd, bytes, size) && rename(draft, path) == 0;
  const int cause = errno;
  if (!ok) unlink(draft);
  free(draft);
  errno = cause;
  return ok;
}

bool irv_file_write(const char *path, const void *bytes, size_t size, irv_buffer *error) {
  if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
    return (!fflush(stdout) && irv_fd_write(STDOUT_FILENO, bytes, size)) ||
           fail(error, "write", "to standard output");
  struct stat old;
  if (stat(path, &old) != 0) return replace(path, NULL, bytes, size) || fail(error, "write", path);
  char *real = S_ISREG(old.st_mode) ? realpath(path, NULL) : NULL;
  const bool ok = real ? access(real, W_OK) == 0 && replace(real, &old, bytes, size)
                       : write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes, size);
  if (!ok) fail(error, "write", path);
  free(real);
  return ok;
}

bool irv_is_folder(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

bool irv_same_file(const char *a, const char *b) {
  struct stat x, y;
  return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool irv_folder_make(const char *path, irv_buffer *error) {
  char *prefix = irv_strdup(path);
  for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(prefix, 0777);
    *slash = '/';
  }
  free(prefix);
  if (mkdir(path, 0777) == 0) return true;
  const int cause = errno;
  if (irv_is_folder(path)) return true;
  errno = cause;
  return fail(error, "make the folder", path);
}

char *irv_temporary_folder(irv_buffer *error) {
  const char *parent = getenv("TMPDIR");
  char *path = irv_format("%s/irvet-XXXXXX", parent && *parent ? parent : "/tmp");
  if (mkdtemp(path)) return path;
  fail(error, "make the folder", path);
  free(path);
  return NULL;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place) {
  (void)file, (void)type, (void)place;
  return remove(path);
}

void irv_remove_tree(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

static int by_name(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort_from(irv_paths *paths, size_t first) {
  if (paths->count > first)
    qsort(paths->items + first, paths->count - first, sizeof(char *), by_name);
}

bool irv_folder_list(const char *path, irv_paths *entries, irv_buffer *error) {
  DIR *folder = opendir(path);
  if (!folder) return fail(error, "read", path);
  const size_t first = entries->count;
  const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (entry->d_name[0] != '.')
      IRV_PUSH(*entries, irv_format("%s%s%s", path, separator, entry->d_name));
  closedir(folder);
  sort_from(entries, first);
  return true;
}

static bool is_ir_name(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && (!strcmp(dot, ".ll") || !strcmp(dot, ".bc"));
}

static int by_identity(const void *a, const void *b) {
  const struct stat *x = a, *y = b;
  if (x->st_dev != y->st_dev) return x->st_dev < y->st_dev ? -1 : 1;
  return (x->st_ino > y->st_ino) - (x->st_ino < y->st_ino);
}

typedef struct walk {
  irv_paths work;
  irv_paths links; // to folders; they wait, so that a folder is found by its own name if it can be
  void *entered;   // a tsearch() tree of the folders' stats
  irv_paths *files;
} walk;

static void enter(walk *w, const char *path, irv_buffer *error) {
  struct stat *folder = IRV_NEW(struct stat);
  if (stat(path, folder) == 0 &&
      *(struct stat **)tsearch(folder, &w->entered, by_identity) == folder)
    irv_folder_list(path, &w->work, error);
  else
    free(folder);
}

static void visit(walk *w, const char *path, irv_buffer *error) {
  struct stat file, link;
  if (stat(path, &file) != 0) {
    // What has another extension was hardly meant to be a folder.
    if (is_ir_name(path) || !strchr(strrchr(path, '/'), '.')) fail(error, "read", path);
  } else if (S_ISDIR(file.st_mode)) {
    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode))
      IRV_PUSH(w->links, irv_strdup(path));
    else
      enter(w, path, error);
  } else if (is_ir_name(path)) {
    if (!S_ISREG(file.st_mode))
      irv_buffer_printf(error, "cannot read %s: it is no regular file", path);
    else if (access(path, R_OK) != 0)
      fail(error, "read", path);
    else
      IRV_PUSH(*w->files, irv_strdup(path));
  }
}

void irv_ir_files_under(const char *path, irv_paths *files, irv_paths *unreadable) {
  if (!irv_is_folder(path)) {
    IRV_PUSH(*files, irv_strdup(path));
    return;
  }
  const size_t first = files->count, first_unreadable = unreadable->count;
  walk w = {.files = files};
  IRV_PUSH(w.links, irv_strdup(path));
  while (w.work.count || w.links.count) {
    irv_buffer error = {0};
    const bool is_link = !w.work.count;
    char *next = is_link ? IRV_POP(w.links) : IRV_POP(w.work);
    (is_link ? enter : visit)(&w, next, &error);
    if (error.size) IRV_PUSH(*unreadable, irv_buffer_take(&error));
    free(next);
  }
  irv_paths_free(&w.work);
  irv_paths_free(&w.links);
  tdestroy(w.entered, free);
  sort_from(files, first);
  sort_from(unreadable, first_unreadable);
}

void irv_paths_free(irv_paths *paths) {
  for (size_t i = 0; i < paths->count; i++) free(paths->items[i]);
  IRV_VEC_FREE(*paths);
}
