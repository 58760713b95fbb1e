#include "driver/build/unit_list.h"

#include "corpus/store/finding.h"
#include "ir/support/hash.h"
#include "ir/support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <unistd.h>

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static void add_claim(void **claims, const char *text) {
  if (!tfind(text, claims, by_text)) tsearch(irv_strdup(text), claims, by_text);
}

// Returns the units' keys and products, as a tsearch() tree of texts on the heap.
static void *claims_of(const irv_units *units) {
  void *claims = NULL;
  for (size_t i = 0; i < units->count; i++) {
    const irv_unit *unit = &units->items[i];
    add_claim(&claims, unit->key);
    for (size_t k = 0; k < unit->products.count; k++) add_claim(&claims, unit->products.items[k]);
  }
  return claims;
}

static bool is_superseded(const irv_unit *old, void *const *claims) {
  for (size_t k = 0; k < old->products.count; k++)
    if (tfind(old->products.items[k], claims, by_text)) return true;
  return tfind(old->key, claims, by_text) != NULL;
}

static bool still_exists(const irv_unit *unit) {
  if (!unit->key || !unit->program || !unit->folder || !unit->source || !unit->level) return false;
  char *source = irv_unit_path(unit, unit->source);
  const bool exists = access(source, F_OK) == 0;
  free(source);
  return exists;
}

// Returns, on the heap, the file that lists the units of this command, as run from this folder.
static char *list_path(const char *command, const char *folder) {
  char *here = getcwd(NULL, 0);
  const uint64_t hash = irv_hash_mix(irv_hash_bytes(command, strlen(command)),
                                     irv_hash_bytes(here, here ? strlen(here) : 0));
  free(here);
  return irv_format("%s/build-%016" PRIx64 ".json", folder, hash);
}

// To pass over a list that cannot be read would leave its files unjudged.
static bool load_units(const char *path, irv_units *units, irv_buffer *error) {
  if (access(path, F_OK) != 0) return true;
  json_t *stored = irv_json_load(path, IRV_RUN_FORMAT, error);
  if (!stored) irv_buffer_puts(error, "; remove that file, and build everything anew");
  irv_schema_read(&irv_units_schema, json_object_get(stored, "units"), units);
  json_decref(stored);
  return !error->size;
}

static bool save_units(const char *path, const irv_units *units, irv_buffer *error) {
  json_t *stored = json_pack("{si so}", "format", IRV_RUN_FORMAT, "units",
                             irv_schema_write_exactly(&irv_units_schema, units));
  const bool ok = irv_json_save(path, stored, error);
  json_decref(stored);
  return ok;
}

// What a build finds up to date is still a part of it.
static void join_earlier_units(const irv_units *earlier, irv_units *units) {
  void *claims = claims_of(units);
  for (size_t i = 0; i < earlier->count; i++)
    if (still_exists(&earlier->items[i]) && !is_superseded(&earlier->items[i], &claims))
      irv_schema_add(&irv_units_schema, units, &(irv_units){&earlier->items[i], 1});
  tdestroy(claims, free);
}

// Has the compilers note their units in the folder `notes`, which outlasts a watch that is killed.
static bool redirect_notes(const irv_watch *watch, const char *notes, irv_buffer *error) {
  char *link = irv_format("%s/units", watch->folder), *target = irv_absolute_path(notes);
  if (irv_folder_make(notes, error) && (rmdir(link) != 0 || symlink(target, link) != 0))
    irv_buffer_printf(error, "cannot write %s: %s", link, strerror(errno));
  free(link);
  free(target);
  return !error->size;
}

// Moves the units that are noted into `listed`, and into its file.
static bool take_notes(irv_watch *watch, const char *notes, const char *path, irv_units *listed,
                       irv_buffer *error) {
  irv_watch_read_units(watch);
  join_earlier_units(listed, &watch->units);
  irv_schema_free(&irv_units_schema, listed);
  *listed = watch->units;
  watch->units = (irv_units){0};
  if (!save_units(path, listed, error)) return false;
  irv_remove_tree(notes);
  return true;
}

bool irv_build_and_remember(irv_watch *watch, const char *folder, irv_buffer *error) {
  char *path = list_path(watch->command, folder), *notes = irv_format("%s.notes", path);
  irv_units listed = {0};
  // Any notes that are there at the start are those of a run that was killed.
  if (load_units(path, &listed, error) && redirect_notes(watch, notes, error) &&
      take_notes(watch, notes, path, &listed, error) && irv_folder_make(notes, error)) {
    irv_watch_build(watch, &(irv_build_plan){0}, error);
    take_notes(watch, notes, path, &listed, error);
  }
  irv_schema_free(&irv_units_schema, &watch->units);
  watch->units = listed;
  free(notes);
  free(path);
  return !error->size;
}
