name: CI

on:
  push:
    branches: [main]
  pull_request:
  # New releases of Music Assistant and FastMCP can break the plugin without any commit.
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: astral-sh/setup-uv@36300bab3f61b84e19f32b6bd26b7897f3c7e951 # v10.4.2
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@8fccf151e3ba8038c300f83b40c8fd1e94f9c5ce # v7.2.0
        with:
          node-version: 26
      # Ubuntu restricts the user namespaces that .ci/isolated needs.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  newest:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: astral-sh/setup-uv@36300bab3f61b84e19f32b6bd26b7897f3c7e951 # v10.4.2
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          # 3.13 runs Hermes Agent, one of the real clients.
          python-version: |
            3.13
            3.14
      - uses: actions/setup-node@8fccf151e3ba8038c300f83b40c8fd1e94f9c5ce # v7.2.0
        with:
          node-version: 26
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run --newest

  lint-packaging:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: docker run --rm -v "$PWD:/repo" -w /repo hadolint/hadolint hadolint Dockerfile
      - run: docker run --rm -v "$PWD:/repo" -w /repo rhysd/actionlint
      - run: apparmor_parser --skip-kernel-load --skip-cache apparmor.txt

  real-server:
    name: Integration tests on Music Assistant ${{ matrix.tag }}
    strategy:
      fail-fast: false
      matrix:
        tag: [stable, beta]
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - name: Add the plugin and its requirements to the published image
        run: docker build --pull --build-arg MA_TAG=${{ matrix.tag }} --tag under-test .
      # The image has Python, uv and ffmpeg. The tests start their own servers in it.
      - name: Start a container
        run: >-
          docker run --detach --init --name tests --volume "$PWD:/checkout" --workdir /checkout
          --env MA_PYTHON=/app/venv/bin/python --env UV_PROJECT_ENVIRONMENT=/tmp/venv
          --entrypoint sleep under-test infinity
      - name: Install the test tools
        run: |
          docker exec tests uv sync --quiet --compile-bytecode
          # The servers are started through music_assistant.testing, which imports pytest.
          docker exec tests uv pip install --directory / --python /app/venv/bin/python pytest
      - name: Check the plugin against the server's source
        run: docker exec tests uv run --no-sync ma-mcp release-check /app/venv
      # Otherwise the servers would look the test library up at online metadata services.
      - name: Leave the container only loopback, with a multicast route
        if: ${{ !cancelled() }}
        run: |
          docker network disconnect bridge tests
          process_id=$(docker inspect --format '{{.State.Pid}}' tests)
          sudo nsenter --target "$process_id" --net ip route add 224.0.0.0/4 dev lo
      - name: Run the integration tests
        if: ${{ !cancelled() }}
        run: docker exec tests uv run --no-sync pytest -q -rs tests/integration

  compose-file:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: astral-sh/setup-uv@36300bab3f61b84e19f32b6bd26b7897f3c7e951 # v10.4.2
      - run: docker compose -f docker-compose.dev.yml up --detach
      - run: uv run python -m tools.smoke http://127.0.0.1:8095
      - if: failure()
        run: docker compose -f docker-compose.dev.yml logs
