#!/usr/bin/env bash
# Joins the shards. `submit` passes: IRVET DIR SHARDS MERGE-OPTION...
set -euo pipefail
irvet=$1 folder=$2 shards=$3
shift 3

runs=()
for ((shard = 0; shard < shards; shard++)); do runs+=("$folder/shard-$shard"); done
exec "$irvet" merge "${runs[@]}" "$@" -j "$SLURM_CPUS_PER_TASK" -o "$folder/merged"
