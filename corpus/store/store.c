#include "corpus/store/store.h"

#include "ir/support/file.h"
#include "oracle/verdict.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

// It marks the folder as irvet's own from the first moment, before there is a summary.
static const char lock_name[] = ".irvet-lock";

static json_t *empty_summary(const char *command) {
  json_t *summary =
      json_pack("{si ss? si si si s{} si}", "format", IRV_RUN_FORMAT, "command", command,
                "functions", 0, "changed", 0, "vacuous", 0, "verdicts", "findings", 0);
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++)
    irv_json_count(irv_json_child(summary, "verdicts"), irv_verdict_name((irv_verdict)i), 0);
  return summary;
}

static bool take_lock(irv_store *store, const char *summary_path, irv_buffer *error) {
  char *path = irv_format("%s/%s", store->path, lock_name);
  irv_paths entries = {0};
  irv_buffer ignored = {0};
  json_t *summary = irv_json_load(summary_path, UINT32_MAX, &ignored);
  bool ok = irv_folder_make(store->path, error) && irv_folder_list(store->path, &entries, error);
  if (ok && entries.count && access(path, F_OK) != 0 && !json_object_get(summary, "verdicts")) {
    irv_buffer_printf(error, "%s holds something other than a run of irvet; name a new folder",
                      store->path);
    ok = false;
  }
  if (ok) store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (ok && (store->lock < 0 || flock(store->lock, LOCK_EX | LOCK_NB) != 0)) {
    irv_buffer_printf(error, "cannot use %s: %s", store->path,
                      errno == EWOULDBLOCK ? "another run of irvet is using it" : strerror(errno));
    ok = false;
  }
  json_decref(summary);
  irv_buffer_free(&ignored);
  irv_paths_free(&entries);
  free(path);
  return ok;
}

static bool load(irv_store *store, const char *summary_path, const char *command,
                 irv_buffer *error) {
  store->summary = access(summary_path, F_OK) == 0
                       ? irv_json_load(summary_path, IRV_RUN_FORMAT, error)
                       : empty_summary(command);
  if (!store->summary) return false;
  const char *earlier = irv_json_get_text(store->summary, "command");
  if (command && earlier && strcmp(command, earlier) != 0) {
    irv_buffer_printf(error, "%s holds a run of `irvet %s`; name a new folder", store->path,
                      earlier);
    return false;
  }
  char *list = irv_format("%s/findings", store->path);
  const bool ok =
      irv_folder_make(list, error) && irv_findings_load(store->path, &store->findings, error);
  free(list);
  return ok;
}

irv_store *irv_store_open(const char *path, const char *command, irv_buffer *error) {
  irv_store *store = IRV_NEW(irv_store);
  *store = (irv_store){irv_strdup(path), .lock = -1};
  char *summary_path = irv_format("%s/summary.json", path);
  const bool ok =
      take_lock(store, summary_path, error) && load(store, summary_path, command, error);
  free(summary_path);
  if (ok) return store;
  irv_store_close(store);
  return NULL;
}

void irv_store_close(irv_store *store) {
  if (!store) return;
  if (store->lock >= 0) close(store->lock);
  irv_findings_free(&store->findings);
  irv_findings_free(&store->known);
  IRV_VEC_FREE(store->recounted);
  json_decref(store->summary);
  free(store->path);
  free(store);
}

static bool same_group(const irv_finding *a, const irv_finding *b) {
  return a->kind == b->kind && !strcmp(a->pass, b->pass);
}

static irv_finding *find_in(const irv_findings *list, const irv_finding *like) {
  for (size_t i = 0; i < list->count; i++)
    if (same_group(list->items[i], like) && !strcmp(list->items[i]->signature, like->signature))
      return list->items[i];
  return NULL;
}

static void drop_from(irv_findings *list, const irv_finding *finding) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] != finding) list->items[kept++] = list->items[i];
  list->count = kept;
}

irv_finding *irv_store_find(const irv_store *store, const irv_finding *like) {
  return find_in(&store->findings, like);
}

bool irv_store_is_known(const irv_store *store, const irv_finding *finding) {
  return find_in(&store->known, finding);
}

size_t irv_store_count_new(const irv_store *store) {
  size_t count = 0;
  for (size_t i = 0; i < store->findings.count; i++)
    count += !irv_store_is_known(store, store->findings.items[i]);
  return count;
}

static char *folder_of(const irv_store *store, const char *list, const irv_finding *finding) {
  return irv_format("%s/%s/%s", store->path, list, irv_finding_id_of(finding).text);
}

// A folder enters and leaves findings/ by one rename, through this hidden one.
static char *cleared_draft(const irv_store *store) {
  char *draft = irv_format("%s/.irvet-draft", store->path);
  irv_remove_tree(draft);
  return draft;
}

static bool move(const char *from, const char *to, irv_buffer *error) {
  if (rename(from, to) == 0) return true;
  irv_buffer_printf(error, "cannot write %s: %s", to, strerror(errno));
  return false;
}

static bool write_new(const irv_store *store, const irv_finding *finding, irv_buffer *error) {
  char *draft = cleared_draft(store), *folder = folder_of(store, "findings", finding);
  const bool ok = irv_folder_make(draft, error) && irv_finding_save(finding, draft, error) &&
                  move(draft, folder, error);
  irv_remove_tree(draft);
  free(draft);
  free(folder);
  return ok;
}

void irv_store_count(irv_store *store, irv_finding *finding, uint64_t amount) {
  finding->count += amount;
  drop_from(&store->recounted, finding);
  IRV_PUSH(store->recounted, finding);
}

bool irv_store_join(irv_store *store, irv_finding *stored, irv_finding *finding,
                    irv_buffer *error) {
  irv_store_count(store, stored, finding->count);
  const uint64_t extra = irv_json_get_count(stored->details, "extra_cases");
  const char *text = finding->files[IRV_FILE_SOURCE], *first = stored->files[IRV_FILE_SOURCE];
  bool ok = true;
  if (extra < IRV_MAX_EXTRA_CASES && text && !(first && !strcmp(text, first))) {
    irv_json_count(stored->details, "extra_cases", 1);
    char *folder = folder_of(store, "findings", stored);
    char *path = irv_format("%s/also-%u.ll", folder, (unsigned)extra + 1);
    ok = irv_file_write(path, text, strlen(text), error);
    free(path);
    free(folder);
  }
  irv_finding_destroy(finding);
  return ok;
}

static bool has_room_for(const irv_store *store, const irv_finding *finding) {
  size_t groups = 0;
  for (size_t i = 0; i < store->findings.count; i++) {
    const irv_finding *other = store->findings.items[i];
    groups += same_group(other, finding) && other->reduced == finding->reduced &&
              !irv_store_is_known(store, other);
  }
  return groups < IRV_MAX_GROUPS;
}

bool irv_store_add(irv_store *store, irv_finding *finding, irv_buffer *error) {
  irv_finding *stored = irv_store_find(store, finding);
  if (stored) return irv_store_join(store, stored, finding, error);
  const bool has_room = has_room_for(store, finding);
  if (has_room && write_new(store, finding, error)) {
    IRV_PUSH(store->findings, finding);
    return true;
  }
  irv_json_count(store->summary, "unsaved", finding->count);
  irv_finding_destroy(finding);
  return !has_room;
}

bool irv_store_replace(irv_store *store, irv_finding *old, irv_finding *better, irv_buffer *error) {
  better->count = old->count;
  if (irv_store_find(store, better) != old) {
    const bool ok = irv_store_add(store, better, error);
    if (ok) irv_store_remove(store, old);
    return ok;
  }
  json_object_update_missing(better->details, old->details);
  const irv_finding replaced = *old;
  *old = *better;
  *better = replaced;
  irv_finding_destroy(better);
  char *folder = folder_of(store, "findings", old);
  const bool ok = irv_finding_save(old, folder, error);
  free(folder);
  return ok;
}

void irv_store_remove(irv_store *store, irv_finding *finding) {
  char *draft = cleared_draft(store), *folder = folder_of(store, "findings", finding);
  rename(folder, draft);
  irv_remove_tree(draft);
  free(draft);
  free(folder);
  drop_from(&store->findings, finding);
  drop_from(&store->recounted, finding);
  irv_finding_destroy(finding);
}

bool irv_store_restart(irv_store *store, irv_buffer *error) {
  char *earlier = irv_format("%s/earlier", store->path);
  bool ok = !store->findings.count || irv_folder_make(earlier, error);
  free(earlier);
  while (ok && store->findings.count) {
    irv_finding *finding = IRV_POP(store->findings);
    char *from = folder_of(store, "findings", finding), *to = folder_of(store, "earlier", finding);
    irv_remove_tree(to);
    ok = move(from, to, error);
    free(from);
    free(to);
    irv_finding_destroy(finding);
  }
  store->recounted.count = 0;
  json_t *summary = empty_summary(irv_json_get_text(store->summary, "command"));
  json_decref(store->summary);
  store->summary = summary;
  return ok;
}

bool irv_store_save_summary(irv_store *store, irv_buffer *error) {
  bool ok = true;
  while (ok && store->recounted.count) {
    irv_finding bare = *IRV_POP(store->recounted);
    memset(bare.files, 0, sizeof bare.files);
    char *folder = folder_of(store, "findings", &bare);
    ok = irv_finding_save(&bare, folder, error);
    free(folder);
  }
  irv_json_set_count(store->summary, "findings", store->findings.count);
  irv_json_set_count(store->summary, "new_findings", irv_store_count_new(store));
  char *path = irv_format("%s/summary.json", store->path);
  ok = ok && irv_json_save(path, store->summary, error);
  free(path);
  return ok;
}

bool irv_store_write(const irv_store *store, const char *name, const irv_buffer *contents,
                     irv_buffer *error) {
  char *folder =
      irv_format("%s/%.*s", store->path, strchr(name, '/') ? (int)strcspn(name, "/") : 0, name);
  char *path = irv_format("%s/%s", store->path, name);
  const bool ok =
      irv_folder_make(folder, error) && irv_file_write(path, contents->data, contents->size, error);
  free(path);
  free(folder);
  return ok;
}
