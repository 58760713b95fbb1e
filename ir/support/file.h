// Whole files and folders. On failure a function appends one line to `error`, which may be NULL:
// "cannot read PATH: cause".
#pragma once

#include "ir/support/buffer.h"
#include "ir/support/vec.h"

#define IRV_MAX_FILE_SIZE ((size_t)1 << 30)

// Replaces `contents` by the file's bytes, NUL-terminated. "-" is standard input. A file past
// IRV_MAX_FILE_SIZE is refused.
bool irv_file_read(const char *path, irv_buffer *contents, irv_buffer *error);

// Writes a file so that it is at all times either whole or as it was. "-" is standard output; a
// device or pipe is written in place, and a symbolic link is followed.
bool irv_file_write(const char *path, const void *bytes, size_t size, irv_buffer *error);

// Says whether `path` is a folder.
bool irv_is_folder(const char *path);

// Says whether two paths name one existing file.
bool irv_same_file(const char *a, const char *b);

// Makes a folder and those above it, unless they exist.
bool irv_folder_make(const char *path, irv_buffer *error);

// Makes a new folder under $TMPDIR or /tmp, and returns its path on the heap; else NULL.
char *irv_temporary_folder(irv_buffer *error);

// Removes a file, or a folder with all that it holds. Symbolic links are not followed.
void irv_remove_tree(const char *path);

// Heap strings. Release them with irv_paths_free().
typedef IRV_VEC(char *) irv_paths;

// Appends the paths of a folder's entries, but for hidden ones, sorted by name.
bool irv_folder_list(const char *path, irv_paths *entries, irv_buffer *error);

// Appends `path` if it is no folder, else all .ll and .bc files under it, sorted, but for hidden
// ones. Links are followed, and no folder is entered twice. Appends one line to `unreadable` for
// each folder, link or file that could not be read, and goes on.
void irv_ir_files_under(const char *path, irv_paths *files, irv_paths *unreadable);

// Releases the strings and leaves the list empty.
void irv_paths_free(irv_paths *paths);

// Appends what is left to read from `fd`, NUL-terminated. Sets errno on failure, to EFBIG if
// `contents` would pass `limit` bytes.
bool irv_fd_read(int fd, irv_buffer *contents, size_t limit);

// Writes all `size` bytes. Sets errno on failure.
bool irv_fd_write(int fd, const void *bytes, size_t size);
