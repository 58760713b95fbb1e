// Names instructions and globals in a way that holds for another copy of their module.
#pragma once

#include "ir/core/module.h"
#include "oracle/testing/records.h"

// Returns the record of a site, which may have no instruction. Runs start in `entry`.
irv_site_record irv_record_site(irv_site site, const irv_function *entry);

// Returns the site that a record names. It has no instruction if the module has no such one.
irv_site irv_find_site(const irv_site_record *record, const irv_function *entry);

// Returns how many globals of the same name, or with none like it, come before `global`.
uint64_t irv_ordinal_of_global(const irv_global *global);

// Returns the global with that name and ordinal, or NULL.
const irv_global *irv_find_global(const irv_module *module, uint64_t name, uint64_t ordinal);
