# The Home Assistant add-on. It stands at the top, because Home Assistant builds an add-on from the
# folder of this file, and the Dockerfile needs cli/ and provider/.
name: Music Assistant with MCP Gateway
slug: music_assistant_mcp_gateway
version: "2.0.0"
description: >-
  Music Assistant's stable server with the MCP Gateway plugin, for AI clients. It runs in place of
  Music Assistant's own add-on.
stage: experimental
arch: [aarch64, amd64]

# The rest is what Music Assistant's own add-on asks for, since the same server runs here.
init: false
tmpfs: true
host_network: true # to find speakers
audio: true
apparmor: true
uart: false
map:
  - { type: media, read_only: false }
  - { type: ssl, read_only: true }

auth_api: true
homeassistant_api: true
hassio_api: true
hassio_role: manager # the Supervisor mounts network shares for the server
discovery: [music_assistant, mcp] # mcp announces Music Assistant's built-in MCP server
ingress: true
ingress_port: 8094
panel_admin: false
panel_icon: mdi:music-assistant
panel_title: Music Assistant

backup_exclude: [.cache/*, cache.db, collage_images/*, library.db.backup]
options: { log_level: info, safe_mode: false }
schema:
  log_level: list(debug|info|warning|error)
  safe_mode: bool
