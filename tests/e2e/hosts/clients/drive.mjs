// Runs one conversation of a real agent with a mock model, and prints what the model was shown.
// Usage: node drive.mjs CALLS PROGRAM [ARGUMENT...]
// CALLS is JSON: the tool calls that the model makes, one a turn; null ends a turn.
// Run it in a network namespace.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";

/** @typedef {{ name: string, input: object }} Call */
/** @typedef {{ type: string, text?: string, content?: Content, is_error?: boolean }} Block */
/** @typedef {string | Block[]} Content */
/** @typedef {{ role: string, content: Content }} Message */
/** @typedef {{ model: string, system?: Content, tools?: { name: string }[], messages: Message[] }} Request */

// The namespace is ours alone, so the port is free.
const PORT = 8123;
const DEADLINE_MS = 240_000;
const SUB_AGENT = "IDs of declarations that have no description";

const [script, program, ...args] = process.argv.slice(2);
/** @type {{ main: (Call | null)[], sub_agent: Call[] }} */
const calls = JSON.parse(script);
/** @type {{ main?: Request, sub_agent?: Request }} */
const latest = {};

/** @type {(content?: Content) => string} */
const textOf = (content = "") =>
  typeof content === "string" ? content : content.map((it) => it.text ?? textOf(it.content)).join("\n");

/**
 * The messages before the model's first turn, then those after each of its turns.
 * @param {Request} request
 */
function turns(request) {
  /** @type {Block[][]} */
  const groups = [[]];
  for (const { role, content } of request.messages) {
    if (role === "assistant") groups.push([]);
    else groups[groups.length - 1].push(...(typeof content === "string" ? [{ type: "text", text: content }] : content));
  }
  return groups;
}

/** @param {Request} request */
function reply(request) {
  const agent = textOf(request.system).includes(SUB_AGENT) ? "sub_agent" : "main";
  const turn = turns(request).length - 1;
  const call = request.tools?.length ? calls[agent][turn] : undefined;
  if (request.tools?.length) latest[agent] = request;
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `${agent}_${turn}`;
  const [content_block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "done" },
      ];
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: request.model, content: [], usage };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** @param {Request} [request] */
function seenIn(request) {
  if (!request) return null;
  const [opening, ...rest] = turns(request);
  return {
    instructions: `${textOf(request.system)}\n${textOf(opening)}`,
    tools: request.tools?.map((tool) => tool.name),
    results: rest.map((blocks) => ({ text: textOf(blocks), is_error: blocks.some((it) => it.is_error) })),
  };
}

execFileSync("ip", ["link", "set", "lo", "up"]);
const server = createServer(async (incoming, response) => {
  if (incoming.method !== "POST" || incoming.url?.split("?")[0] !== "/v1/messages") {
    return void response.writeHead(404).end();
  }
  const events = reply(/** @type {Request} */ (await json(incoming)));
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
});
await once(server.listen(PORT, "127.0.0.1"), "listening");

const agent = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"], timeout: DEADLINE_MS, killSignal: "SIGKILL" });
const [printed, [code]] = await Promise.all([text(agent.stdout), once(agent, "exit")]);
const seen = { main: seenIn(latest.main), sub_agent: seenIn(latest.sub_agent), printed };
process.stdout.write(JSON.stringify(seen), () => process.exit(code ?? 1));
