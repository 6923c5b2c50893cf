// Calls call_tool through the TypeScript SDK, answers its question, and prints what happened.
const { sdk, url, token, call, agree } = JSON.parse(process.argv[2]);

const about = { name: "typescript", version: "1" };
const capabilities = { elicitation: { form: {} } };
const questions = [];

function answer(request) {
  questions.push(request.params.message);
  return agree ? { action: "accept", content: { confirm: true } } : { action: "decline" };
}

async function version1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client(about, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, answer);
  return [client, http.StreamableHTTPClientTransport];
}

async function version2() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client(about, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("elicitation/create", answer);
  return [client, StreamableHTTPClientTransport];
}

const [client, Transport] = await (sdk === 1 ? version1() : version2());
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
const transport = new Transport(new URL(url), { requestInit });
await client.connect(transport);
const result = await client.callTool({ name: "call_tool", arguments: call });
console.log(JSON.stringify({ protocol: transport.protocolVersion, questions, result }));
await client.close();
