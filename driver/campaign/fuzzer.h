// A campaign's worker. It tests every function, and spends its share of solver time on rewrites
// whose shape is new.
#pragma once

#include "driver/campaign/novelty.h"
#include "driver/campaign/task.h"
#include "driver/worker_pool.h"

typedef struct irv_fuzzer irv_fuzzer;

// Returns the state that each worker starts from.
irv_fuzzer *irv_fuzzer_create(const irv_campaign_options *options, const irv_novelty *novelty);

// Frees it, and ends its solver.
void irv_fuzzer_destroy(irv_fuzzer *fuzzer);

// In a worker: does one task, and sends irv_task_reports on it.
void irv_fuzzer_work(irv_fuzzer *fuzzer, irv_pool_worker *worker, const irv_task *task);
