# A sharded nightly run. Copy it to .github/workflows/, set the repository variable
# IRVET_REPOSITORY to irvet's OWNER/NAME, and change the subject under `env`.
#
# The last night's run is kept in the cache: its corpus seeds this one, and its findings are known,
# so the workflow fails only on a new one.
name: irvet nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: irvet-nightly

env:
  LLVM: "22"
  PASSES: default<O2>
  TIME: 4h

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.IRVET_REPOSITORY }}
      - run: |
          ci/install-packages build package
          cmake -B build
          cmake --build build --parallel "$(nproc)" --target package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/irvet_*.deb

  fuzz:
    needs: package
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: apt-get update && apt-get install --yes ./irvet_*.deb "llvm-$LLVM" zstd
      - uses: actions/cache/restore@v4
        with:
          path: earlier
          key: irvet-nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: irvet-nightly-
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          seeds=()
          if [[ -d earlier/corpus ]]; then seeds=(--seeds earlier/corpus); fi
          # A finding is status 1. The merge decides whether it is new.
          irvet fuzz --opt "opt-$LLVM" --passes "$PASSES" --time "$TIME" "${seeds[@]}" \
            --seed "$GITHUB_RUN_ID" --shard "$SHARD" -o shard || (($? == 1))
      - if: ${{ always() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
      - run: apt-get update && apt-get install --yes ./package/irvet_*.deb "llvm-$LLVM" zstd
      - uses: actions/cache/restore@v4
        with:
          path: earlier
          key: irvet-nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: irvet-nightly-
      - name: Merge, and fail on a new finding or a lost shard
        run: |
          mkdir -p earlier/findings
          irvet merge shard-* --opt "opt-$LLVM" --passes "$PASSES" --known earlier -o merged
      - name: Remember tonight's findings and corpus
        if: ${{ !cancelled() && hashFiles('merged/summary.json') != '' }}
        run: |
          cat merged/summary.md >>"$GITHUB_STEP_SUMMARY"
          # Old findings stay known, since a rare one may not be met every night.
          if [[ -d merged/findings ]]; then cp -r merged/findings earlier; fi
          if [[ -d merged/corpus ]]; then rm -rf earlier/corpus && cp -r merged/corpus earlier; fi
      - if: ${{ !cancelled() && hashFiles('merged/summary.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: earlier
          key: irvet-nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: merged

  library:
    needs: package
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: apt-get update && apt-get install --yes ./irvet_*.deb
      - name: Stress the IR library
        run: irvet stress --time 30m -o stress
      - name: Prove the shipped rules
        if: ${{ !cancelled() }}
        run: irvet prove /usr/share/irvet/shipped.opt
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: stress
          path: stress
