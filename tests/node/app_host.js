// A host for MCP Apps, on the official AppBridge. tests/support/app_host.py bundles and drives it.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What a host applies to a page that asks for no origins.
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

window.showApp = async ({ html, input, result, hostContext }) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; border: 0";
  document.body.style.margin = 0;

  const capabilities = { serverTools: {}, openLinks: {} };
  const bridge = new AppBridge(null, { name: "Test", version: "1" }, capabilities, { hostContext });
  bridge.oncalltool = (params) => window.callServer(params);
  bridge.onopenlink = ({ url }) => window.openLink(url);
  bridge.onerror = reportError;
  bridge.addEventListener("sizechange", ({ height }) => (frame.style.height = `${height}px`));
  const initialized = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  frame.srcdoc = html.replace("<head>", `<head>${policy}`);
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
  window.bridge = bridge;
};
