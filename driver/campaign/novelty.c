#include "driver/campaign/novelty.h"

#include "ir/support/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { SLOTS = 1 << 24 };

// The journal is a list of these, in the order of their generations.
typedef struct entry {
  uint32_t slot;
  uint32_t generation;
} entry;

// It starts with an entry for no slot, which holds the format's version. Release 0.1.0 wrote the
// same list without one.
enum { JOURNAL_FORMAT = 1 };
static const entry header = {UINT32_MAX, JOURNAL_FORMAT};

static bool load_journal(irv_novelty *novelty, irv_buffer *error) {
  irv_buffer journal = {0}, kept = {0};
  bool ok = access(novelty->path, F_OK) != 0 || irv_file_read(novelty->path, &journal, error);
  const entry *at = (const void *)irv_buffer_text(&journal), *end = at + journal.size / sizeof *at;
  const entry *stored_header = at < end && at->slot == header.slot ? at++ : NULL;
  if (stored_header && stored_header->generation > JOURNAL_FORMAT) {
    irv_buffer_printf(error, "%s has a format that needs a later irvet", novelty->path);
    ok = false;
  }
  irv_buffer_add(&kept, &header, sizeof header);
  // A run that was killed may have written more than its summary tells of.
  for (; ok && at < end && at->generation <= novelty->generation; at++) {
    novelty->first_seen[at->slot % SLOTS] = at->generation;
    irv_buffer_add(&kept, at, sizeof *at);
  }
  ok = ok && irv_file_write(novelty->path, kept.data, kept.size, error);
  irv_buffer_free(&journal);
  irv_buffer_free(&kept);
  return ok;
}

bool irv_novelty_open(irv_novelty *novelty, const irv_store *store, unsigned generation,
                      irv_buffer *error) {
  *novelty = (irv_novelty){irv_shared_alloc(SLOTS * sizeof *novelty->first_seen), generation,
                           store ? irv_format("%s/.irvet-shapes", store->path) : NULL};
  return !store || load_journal(novelty, error);
}

void irv_novelty_close(irv_novelty *novelty) {
  irv_shared_free(novelty->first_seen, SLOTS * sizeof *novelty->first_seen);
  free(novelty->path);
}

unsigned irv_novelty_slot(uint64_t hash) { return (unsigned)(hash % SLOTS); }

bool irv_novelty_had(const irv_novelty *novelty, unsigned slot, unsigned generation) {
  const unsigned first = novelty->first_seen[slot];
  return first && first <= generation;
}

static void append(const char *path, const irv_buffer *bytes, irv_buffer *error) {
  const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0 || !irv_fd_write(fd, bytes->data, bytes->size))
    irv_buffer_printf(error, "cannot write %s: %s", path, strerror(errno));
  if (fd >= 0) close(fd);
}

size_t irv_novelty_add(irv_novelty *novelty, const irv_numbers *slots, irv_buffer *error) {
  if (!slots->count) return 0;
  irv_buffer fresh = {0};
  novelty->generation++;
  for (size_t i = 0; i < slots->count; i++) {
    const entry seen = {slots->items[i] % SLOTS, novelty->generation};
    if (novelty->first_seen[seen.slot]) continue;
    novelty->first_seen[seen.slot] = seen.generation;
    irv_buffer_add(&fresh, &seen, sizeof seen);
  }
  if (novelty->path && !error->size) append(novelty->path, &fresh, error);
  const size_t count = fresh.size / sizeof(entry);
  irv_buffer_free(&fresh);
  return count;
}
