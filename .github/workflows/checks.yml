name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Install the programs that the tests start
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends jq zsh fish redis-server postgresql
      - run: make lint
      - run: make conformance
      - run: make test-slow
      - run: make test
