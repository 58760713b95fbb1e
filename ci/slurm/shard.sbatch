#!/usr/bin/env bash
# One task of the job array. `submit` passes: IRVET DIR SHARDS FUZZ-OPTION...
set -euo pipefail
irvet=$1 folder=$2 shards=$3
shift 3

exec "$irvet" fuzz "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --seed "$(<"$folder/seed")" \
  -j "$SLURM_CPUS_PER_TASK" -o "$folder/shard-$SLURM_ARRAY_TASK_ID"
