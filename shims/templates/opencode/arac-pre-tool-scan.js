// Written by `arac setup`. Delete this line to keep your own changes.
//
// Shows OpenCode's tool calls to `arac-hook` and applies its answers. Where the hook is missing,
// late or silent, a call goes on untouched, so this file is safe to commit.

import { execFile } from "node:child_process";

/** @typedef {{ command?: string, deny?: string, output?: string, message?: string }} Answer */

const TOOLS = new Set(["bash", "read", "grep", "edit", "multiedit", "write", "patch", "apply_patch"]);

// The hook gives up by itself, much sooner. This ends one that cannot.
const TIMEOUT_MS = 5000 + (Number(process.env.ARACNE_HOOK_TIMEOUT_MS) || 0);

// OpenCode loads both a global and a project's copy of this file, and one answer is enough.
const everywhere = /** @type {{ aracneSeen?: WeakSet<object> }} */ (globalThis);
const seen = (everywhere.aracneSeen ??= new WeakSet());

/**
 * @param {object} event
 * @returns {Promise<Answer>}
 */
async function ask(event) {
  try {
    /** @type {string} */
    const reply = await new Promise((resolve) => {
      const options = { timeout: TIMEOUT_MS, maxBuffer: 64 << 20, windowsHide: true };
      const hook = execFile("arac-hook", ["opencode"], options, (error, stdout) => resolve(error ? "" : stdout));
      hook.stdin?.on("error", () => {}).end(JSON.stringify(event));
    });
    return JSON.parse(reply) ?? {};
  } catch {
    return {};
  }
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Aracne = async ({ directory }) => {
  void ask({ hook_event_name: "session.start", cwd: directory });

  // Asked once a session, so that its system prompt stays the same and can be cached.
  /** @type {Map<string, Promise<Answer>>} */
  const openings = new Map();

  /**
   * @param {string} name
   * @param {{ tool: string, sessionID: string }} call
   * @param {object} output What OpenCode lets plugins change for this event.
   * @param {object} details
   * @returns {Promise<Answer>}
   */
  async function report(name, { tool, sessionID }, output, details) {
    if (!TOOLS.has(tool) || seen.has(output)) return {};
    seen.add(output);
    return ask({ hook_event_name: name, session_id: sessionID, cwd: directory, tool_name: tool, ...details });
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID || seen.has(output)) return;
      seen.add(output);
      const opening =
        openings.get(sessionID) ?? ask({ hook_event_name: "session.start", session_id: sessionID, cwd: directory });
      openings.set(sessionID, opening);
      const { message } = await opening;
      if (typeof message === "string") output.system.push(message);
    },
    "tool.execute.before": async (call, output) => {
      const answer = await report("tool.execute.before", call, output, { tool_input: output.args });
      if (typeof answer.deny === "string") throw new Error(answer.deny);
      if (typeof answer.command === "string") output.args.command = answer.command;
    },
    "tool.execute.after": async (call, output) => {
      if (typeof output?.output !== "string") return;
      const answer = await report("tool.execute.after", call, output, {
        tool_input: call.args,
        tool_response: { output: output.output, exit: output.metadata?.exit },
      });
      if (typeof answer.output === "string") output.output = answer.output;
      if (typeof answer.message === "string") output.output += `\n\n${answer.message}`;
    },
  };
};
