# Music Assistant's published image with this checkout's provider/ mounted. See docs/sandbox.md.
#   docker compose -f docker-compose.dev.yml up
name: ma-mcp-gateway-dev

services:
  music-assistant:
    image: ghcr.io/music-assistant/server:${MA_IMAGE_TAG:-latest}
    # Loopback only. To discover real speakers, use `network_mode: host` instead.
    ports:
      - 127.0.0.1:8095:8095
    environment:
      PLUGIN: /mnt/plugin
      CHECKOUT: ${MA_SERVER_ROOT:+/mnt/server}
    volumes:
      - type: bind
        source: ${MA_DATA_DIR:-./.ma-data}
        target: /data
        bind: { create_host_path: true }
      - type: bind
        source: ./provider
        target: /mnt/plugin
        read_only: true
      # A mount cannot be optional, so without a checkout this one is a spare that nothing reads.
      - type: bind
        source: ${MA_SERVER_ROOT:-./provider}
        target: /mnt/server
        read_only: true
        bind: { create_host_path: false }
    entrypoint:
      - sh
      - -euc
      - |
        refuse() { echo "Refusing to start: $$1" >&2; exit 1; }
        folder_of() {
          python -c 'import importlib.util, pathlib, sys
        print(pathlib.Path(importlib.util.find_spec(sys.argv[1]).origin).parent.resolve())' "$$1"
        }

        if [ -n "$$CHECKOUT" ]; then
          [ -f "$$CHECKOUT/music_assistant/mass.py" ] ||
            refuse "MA_SERVER_ROOT is not a checkout of music-assistant/server"
          # Run a copy, so that nothing is written into the checkout.
          export PYTHONPATH="$$(mktemp -d)"
          cp -R "$$CHECKOUT/music_assistant" "$$PYTHONPATH"
        fi

        link="$$(folder_of music_assistant)/providers/mcp_gateway"
        [ -e "$$link" ] || ln -sfn "$$PLUGIN" "$$link"
        found="$$(folder_of music_assistant.providers.mcp_gateway)"
        [ "$$found" = "$$(realpath "$$PLUGIN")" ] ||
          refuse "the plugin would be imported from $$found, not from provider/"

        # Music Assistant itself installs only requirements that are pinned with ==.
        python -c 'import json, sys; print(*json.load(sys.stdin)["requirements"], sep="\n")' \
          < "$$PLUGIN/manifest.json" | uv pip install --requirement -
        exec mass --data-dir /data --cache-dir /data/.cache
