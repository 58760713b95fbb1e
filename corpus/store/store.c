#include "corpus/store/store.h"

#include "corpus/store/finding_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

// It marks the folder as irvet's own from the first moment, before there is a summary.
static const char lock_name[] = ".irvet-lock";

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
  if (access(summary_path, F_OK) != 0)
    store->summary = (irv_summary){command ? irv_strdup(command) : NULL, .finished = true};
  else if (!irv_summary_load(store->path, &store->summary, error))
    return false;
  const char *earlier = store->summary.command;
  if (command && earlier && strcmp(command, earlier) != 0) {
    irv_buffer_printf(error, "%s holds a run of `irvet %s`; name a new folder", store->path,
                      earlier);
    return false;
  }
  char *list = irv_format("%s/findings", store->path);
  const bool ok =
      irv_folder_make(list, error) && irv_findings_load(store->path, &store->findings, NULL, error);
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
  irv_known_free(&store->known);
  IRV_VEC_FREE(store->recounted);
  irv_schema_free(&irv_summary_schema, &store->summary);
  free(store->path);
  free(store);
}

static void drop_from(irv_findings *list, const irv_finding *finding) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] != finding) list->items[kept++] = list->items[i];
  list->count = kept;
}

irv_finding *irv_store_find(const irv_store *store, const irv_finding *like) {
  for (size_t i = 0; i < store->findings.count; i++)
    if (!irv_finding_compare(store->findings.items[i], like)) return store->findings.items[i];
  return NULL;
}

irv_standing irv_store_standing(const irv_store *store, const irv_finding *finding) {
  return irv_standing_of(finding, &store->known, &store->summary.policy);
}

size_t irv_store_count_standing(const irv_store *store, irv_standing standing) {
  size_t count = 0;
  for (size_t i = 0; i < store->findings.count; i++)
    count += irv_store_standing(store, store->findings.items[i]) == standing;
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

// The files that hold a finding's own case and its further ones.
static const irv_finding_file case_files[] = {IRV_FILE_SOURCE, IRV_FILE_ALSO_1, IRV_FILE_ALSO_2,
                                              IRV_FILE_ALSO_3, IRV_FILE_ALSO_4};

bool irv_store_join(irv_store *store, irv_finding *stored, irv_finding *finding,
                    irv_buffer *error) {
  irv_store_count(store, stored, finding->count);
  char *folder = folder_of(store, "findings", stored);
  bool ok = true;
  for (size_t i = 0; ok && i < IRV_COUNT_OF(case_files); i++) {
    const irv_finding_file file = irv_finding_add_case(stored, finding->files[case_files[i]]);
    ok = file == IRV_NUM_FINDING_FILES || irv_finding_save_file(stored, file, folder, error);
  }
  free(folder);
  irv_finding_destroy(finding);
  return ok;
}

// Only findings that stand alike compete, so that harmless ones cannot crowd out one that fails.
static bool has_room_for(const irv_store *store, const irv_finding *finding) {
  const irv_standing standing = irv_store_standing(store, finding);
  size_t groups = 0;
  for (size_t i = 0; standing != IRV_STANDING_KNOWN && i < store->findings.count; i++) {
    const irv_finding *other = store->findings.items[i];
    groups += other->kind == finding->kind && other->severity == finding->severity &&
              other->reduced == finding->reduced && !strcmp(other->pass, finding->pass) &&
              irv_store_standing(store, other) == standing;
  }
  return groups < IRV_MAX_GROUPS;
}

// Exchanges a stored finding's contents for those of `other`, which has the same ID.
static bool overwrite(irv_store *store, irv_finding *stored, irv_finding *other,
                      irv_buffer *error) {
  const irv_finding replaced = *stored;
  *stored = *other;
  *other = replaced;
  char *folder = folder_of(store, "findings", stored);
  const bool ok = irv_finding_save(stored, folder, error);
  // What only the old case had would be loaded as the new one's. Further cases stay true.
  for (irv_finding_file file = 0; ok && file < IRV_FILE_ALSO_1; file++) {
    if (stored->files[file] || !other->files[file]) continue;
    char *path = irv_format("%s/%s", folder, irv_finding_file_name(file));
    unlink(path);
    free(path);
  }
  free(folder);
  return ok;
}

// A finding is shown by its worst case, and of equally bad ones, by a reduced one.
static bool is_better_example(const irv_finding *finding, const irv_finding *stored) {
  if (finding->severity != stored->severity) return finding->severity < stored->severity;
  return finding->reduced && !stored->reduced;
}

bool irv_store_add(irv_store *store, irv_finding *finding, irv_buffer *error) {
  irv_finding *stored = irv_store_find(store, finding);
  if (stored) {
    const bool ok = !is_better_example(finding, stored) || overwrite(store, stored, finding, error);
    return irv_store_join(store, stored, finding, ok ? error : NULL) && ok;
  }
  const bool has_room = has_room_for(store, finding);
  if (has_room && write_new(store, finding, error)) {
    IRV_PUSH(store->findings, finding);
    return true;
  }
  store->summary.counters.unsaved += finding->count;
  irv_finding_destroy(finding);
  return !has_room;
}

bool irv_store_replace(irv_store *store, irv_finding *old, irv_finding *better, irv_buffer *error) {
  better->count = old->count;
  for (irv_finding_file file = IRV_FILE_ALSO_1; file <= IRV_FILE_ALSO_4; file++)
    irv_finding_add_case(better, old->files[file]);
  if (irv_store_find(store, better) != old) {
    const bool ok = irv_store_add(store, better, error);
    if (ok) irv_store_remove(store, old);
    return ok;
  }
  const bool ok = overwrite(store, old, better, error);
  irv_finding_destroy(better);
  return ok;
}

// Moves a folder to earlier/ID, or if that is taken, to ID.2, ID.3 and so on. Returns its new path,
// or NULL.
static char *set_aside(const irv_store *store, const char *from, const irv_finding *finding,
                       irv_buffer *error) {
  char *list = irv_format("%s/earlier", store->path), *first = folder_of(store, "earlier", finding);
  char *to = irv_strdup(first);
  for (unsigned number = 2; access(to, F_OK) == 0; number++)
    irv_finding_set(&to, irv_format("%s.%u", first, number));
  if (!irv_folder_make(list, error) || !move(from, to, error)) irv_finding_set(&to, NULL);
  free(first);
  free(list);
  return to;
}

void irv_store_remove(irv_store *store, irv_finding *finding) {
  char *draft = cleared_draft(store), *folder = folder_of(store, "findings", finding);
  if (rename(folder, draft) == 0 && !irv_finding_delete(draft)) {
    irv_buffer ignored = {0};
    free(set_aside(store, draft, finding, &ignored));
    irv_buffer_free(&ignored);
  }
  free(draft);
  free(folder);
  drop_from(&store->findings, finding);
  drop_from(&store->recounted, finding);
  irv_finding_destroy(finding);
}

bool irv_store_restart(irv_store *store, irv_named_texts *moves, irv_buffer *error) {
  bool ok = true;
  while (ok && store->findings.count) {
    irv_finding *finding = IRV_POP(store->findings);
    char *from = folder_of(store, "findings", finding), *real = realpath(from, NULL);
    char *to = set_aside(store, from, finding, error);
    ok = to != NULL;
    if (ok && real && moves) IRV_PUSH(*moves, (irv_named_text){irv_strdup(real), irv_strdup(to)});
    free(real);
    free(from);
    free(to);
    irv_finding_destroy(finding);
  }
  store->recounted.count = 0;
  const irv_summary fresh = {store->summary.command, .finished = true};
  store->summary.command = NULL;
  irv_schema_free(&irv_summary_schema, &store->summary);
  store->summary = fresh;
  return ok;
}

bool irv_store_save_summary(irv_store *store, irv_buffer *error) {
  bool ok = true;
  while (ok && store->recounted.count) {
    const irv_finding *finding = IRV_POP(store->recounted);
    char *folder = folder_of(store, "findings", finding);
    ok = irv_finding_save_json(finding, folder, error);
    free(folder);
  }
  store->summary.findings = store->findings.count;
  store->summary.new_findings = irv_store_count_standing(store, IRV_STANDING_NEW);
  char *path = irv_format("%s/summary.json", store->path);
  json_t *object = irv_summary_to_json(&store->summary);
  ok = ok && irv_json_save(path, object, error);
  json_decref(object);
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
