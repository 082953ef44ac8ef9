// Drives `arac serve` with the official MCP client, and prints what it saw as JSON.
// Usage: node sdk-client.mjs ARAC FOLDER_WITH_NODE_MODULES
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

const [command, installed] = process.argv.slice(2);
const load = createRequire(`${installed}/`);
/** @type {typeof import("@modelcontextprotocol/sdk/client/index.js")} */
const { Client } = load("@modelcontextprotocol/sdk/client/index.js");
/** @type {typeof import("@modelcontextprotocol/sdk/client/stdio.js")} */
const { StdioClientTransport } = load("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "aracne-tests", version: "1.0.0" });
/** @type {string[]} */
const protocolErrors = [];
/** @param {Error} error */
client.onerror = (error) => protocolErrors.push(error.message);
const args = ["serve", "--harness", "generic"];
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command, args, env }));
await client.ping();

/** @param {string} name @param {Record<string, unknown>} [parameters] */
const call = (name, parameters) => client.callTool({ name, arguments: parameters });
const seen = {
  server: client.getServerVersion()?.name,
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  read: await call("read_resource", { ids: ["lunch", "fry"] }),
  edit: await call("edit", { file_path: "pan.py", old_string: "(egg)", new_string: "(egg, oil)" }),
  badArguments: await call("read_resource"),
  unknownTool: await call("fly").catch((error) => error.code),
};
execFileSync(command, ["daemon", "stop"]);
const afterRestart = await call("read_resource", { ids: ["fry"] });
await client.close();
console.log(JSON.stringify({ ...seen, afterRestart, protocolErrors }));
