name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # This runs as the runner's own user, on the system as it comes. A skipped test fails.
  portable:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Allow user namespaces, which Ubuntu restricts through AppArmor
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build, and run the portable tests
        run: make -j"$(getconf _NPROCESSORS_ONLN)" test ONLY=portable
        env:
          DGC_TEST_NO_SKIP: "1"
      - name: Show what Seatbelt denied
        if: failure() && runner.os == 'macOS'
        run: sudo log show --last 15m --style compact --predicate 'sender == "Sandbox"' | tail -n 500

  # .ci/run allows no skip, so it needs a bubblewrap with overlays, which Ubuntu's lacks, and the
  # clang-format that the sources are laid out by. Debian 12 has both. As root there, it also runs
  # tests as a second user.
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Allow user namespaces, which Ubuntu restricts through AppArmor
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Docker's own filter would stop bubblewrap. The volumes put the tests' files on a real file
      # system, since the container's root is an overlay already.
      - name: Run .ci/run
        run: >
          docker run --rm --init --privileged --shm-size 1g
          --volume "$GITHUB_WORKSPACE:/checkout:ro" --volume /srv --volume /tmp --volume /var/tmp
          debian:12 sh -c 'cp -R /checkout /srv/dgc && /srv/dgc/.ci/run'
