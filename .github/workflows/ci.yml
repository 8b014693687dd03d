name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # The test scripts install Debian's packages. Sandboxes need namespaces, and a /tmp that is no overlay.
    container:
      image: node:20-bookworm
      options: --privileged --init --volume /tmp
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Allow user namespaces
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          echo 0 > /proc/sys/kernel/apparmor_restrict_unprivileged_userns
      # A plain clone has no sample data beside it, so the tests that read it are left out.
      - run: TWIN_TEST_REQUIRE_SAMPLES='' .ci/run
