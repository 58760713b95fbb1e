# A gate for the pull requests of a pass's repository. Copy it to .github/workflows/, set the
# repository variable IRVET_REPOSITORY to irvet's OWNER/NAME, and change `env` and the step that
# builds the pass.
name: irvet gate

on: pull_request

permissions:
  contents: read

env:
  LLVM: "22"
  PLUGIN: build/MyPass.so
  PASSES: my-pass
  TESTS: test

defaults:
  run:
    shell: bash

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: |
          apt-get update
          apt-get install --yes git ca-certificates g++ "llvm-$LLVM" "llvm-$LLVM-dev"
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.IRVET_REPOSITORY }}
          path: .irvet
      - name: Install irvet
        run: |
          .irvet/ci/install-packages build
          cmake -S .irvet -B .irvet/build
          cmake --build .irvet/build --parallel "$(nproc)"
          cmake --install .irvet/build
      - name: Build the pass
        run: |
          cmake -B build -DLLVM_DIR="/usr/lib/llvm-$LLVM/cmake"
          cmake --build build --parallel "$(nproc)"
      - name: Gate
        run: |
          irvet gate --opt "opt-$LLVM" --load-pass-plugin "$PLUGIN" --passes "$PASSES" \
            "$TESTS" --time 5m -o gate
      - if: ${{ !cancelled() && hashFiles('gate/summary.md') != '' }}
        run: cat gate/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: irvet-gate
          path: gate
