#include "driver/campaign/novelty.h"

#include "ir/support/file.h"
#include "ir/support/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { SLOTS = 1 << 24 };

// The journal is a list of these, in the order of their moments.
typedef struct entry {
  uint32_t slot;
  uint32_t moment;
} entry;

bool irv_novelty_open(irv_novelty *novelty, const irv_store *store, uint32_t moment,
                      irv_buffer *error) {
  *novelty = (irv_novelty){irv_shared_alloc(SLOTS * sizeof *novelty->first_seen), moment,
                           irv_format("%s/.irvet-shapes", store->path)};
  irv_buffer journal = {0};
  bool ok = access(novelty->path, F_OK) != 0 || irv_file_read(novelty->path, &journal, error);
  const entry *entries = (const void *)irv_buffer_text(&journal);
  size_t kept = 0;
  // A run that was killed may have written more than its summary tells of.
  for (; ok && kept < journal.size / sizeof(entry) && entries[kept].moment <= moment; kept++)
    novelty->first_seen[entries[kept].slot % SLOTS] = entries[kept].moment;
  ok = ok && irv_file_write(novelty->path, entries, kept * sizeof(entry), error);
  irv_buffer_free(&journal);
  return ok;
}

void irv_novelty_close(irv_novelty *novelty) {
  irv_shared_free(novelty->first_seen, SLOTS * sizeof *novelty->first_seen);
  free(novelty->path);
}

uint32_t irv_novelty_slot(uint64_t hash) { return (uint32_t)(hash % SLOTS); }

bool irv_novelty_had(const irv_novelty *novelty, uint32_t slot, uint32_t moment) {
  const uint32_t first = novelty->first_seen[slot];
  return first && first <= moment;
}

static void append(const char *path, const irv_buffer *bytes, irv_buffer *error) {
  const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0 || !irv_fd_write(fd, bytes->data, bytes->size))
    irv_buffer_printf(error, "cannot write %s: %s", path, strerror(errno));
  if (fd >= 0) close(fd);
}

size_t irv_novelty_add(irv_novelty *novelty, const json_t *slots, irv_buffer *error) {
  if (!json_array_size(slots)) return 0;
  irv_buffer fresh = {0};
  novelty->moment++;
  for (size_t i = 0; i < json_array_size(slots); i++) {
    const entry seen = {(uint32_t)json_integer_value(json_array_get(slots, i)), novelty->moment};
    if (novelty->first_seen[seen.slot]) continue;
    novelty->first_seen[seen.slot] = seen.moment;
    irv_buffer_add(&fresh, &seen, sizeof seen);
  }
  if (!error->size) append(novelty->path, &fresh, error);
  const size_t count = fresh.size / sizeof(entry);
  irv_buffer_free(&fresh);
  return count;
}
