#include "driver/judge/proved_steps.h"

#include "driver/judge/verdict_cache.h"
#include "ir/support/hash.h"
#include "ir/support/worker.h"

#include <stdatomic.h>

enum { CAPACITY = 1 << 16, MAX_PROBES = 32 };

// Each step is there twice: by its opcodes, which are quick to hash, and by all that it rests on.
struct irv_proved_steps {
  atomic_uint_least64_t hashes[CAPACITY]; // 0 where there is none
};

irv_proved_steps *irv_proved_steps_create(void) {
  return irv_shared_alloc(sizeof(irv_proved_steps));
}

void irv_proved_steps_destroy(irv_proved_steps *set) {
  if (set) irv_shared_free(set, sizeof *set);
}

static uint64_t hash_of_opcodes(const irv_function *before, const irv_function *after) {
  uint64_t hash = 1;
  for (size_t side = 0; side < 2; side++) {
    IRV_FOR_EACH_BLOCK (block, side ? after : before)
      IRV_FOR_EACH_INST (inst, block) hash = irv_hash_mix(hash, inst->op.code);
  }
  return hash;
}

// Returns 0 if there is none.
static uint64_t hash_of_step(const irv_function *before, const irv_function *after) {
  bool rests_on_module = false;
  const uint64_t source = irv_hash_of_reach(before, &rests_on_module),
                 target = irv_hash_of_reach(after, &rests_on_module);
  return rests_on_module ? 0 : irv_hash_mix(source, target);
}

static bool has(const irv_proved_steps *set, uint64_t hash) {
  for (size_t i = 0; hash && i < MAX_PROBES; i++)
    if (set->hashes[(hash + i) % CAPACITY] == hash) return true;
  return false;
}

static void add(irv_proved_steps *set, uint64_t hash) {
  for (size_t i = 0; i < MAX_PROBES; i++) {
    uint_least64_t found = 0;
    if (atomic_compare_exchange_strong(&set->hashes[(hash + i) % CAPACITY], &found, hash) ||
        found == hash)
      return;
  }
}

bool irv_proved_steps_has(const irv_proved_steps *set, const irv_function *before,
                          const irv_function *after) {
  return set && has(set, hash_of_opcodes(before, after)) && has(set, hash_of_step(before, after));
}

void irv_proved_steps_add(irv_proved_steps *set, const irv_function *before,
                          const irv_function *after) {
  const uint64_t hash = set ? hash_of_step(before, after) : 0;
  if (!hash) return;
  add(set, hash);
  add(set, hash_of_opcodes(before, after));
}
