// Events and verdicts as JSON lines. See conformance/README.md.

/** @import { EventKind, Verdict } from "./generated/interfaces/intent-review-core-hooks.js" */
/** @import { Action } from "./generated/interfaces/intent-review-core-types.js" */
import { createInterface } from "node:readline";

/**
 * @param {Record<string, any>} line
 * @param {string} cwd
 * @returns {EventKind}
 */
function eventKind(line, cwd) {
  /** @type {(action: Action) => EventKind} */
  const callEvent = (action) => {
    const call = { tool: action.tag, cwd, action };
    if (!("succeeded" in line)) return { tag: "before-call", val: call };
    return { tag: "after-call", val: { call, succeeded: line.succeeded } };
  };
  if ("start" in line) return { tag: "start", val: line.start };
  if ("message" in line) return { tag: "message", val: { text: line.message, origin: "typed" } };
  if ("shell" in line) return callEvent({ tag: "shell", val: { command: line.shell, background: false } });
  if ("read" in line) return callEvent({ tag: "read", val: line.read });
  if ("write" in line) return callEvent({ tag: "write", val: { path: line.write, text: line.text } });
  if ("stop" in line) return { tag: "stop", val: line.stop };
  throw new Error(`not an event: ${JSON.stringify(line)}`);
}

/**
 * Prints a verdict for each event on standard input.
 * @param {string} project
 * @param {(session: string, kind: EventKind, agent?: string) => Verdict | Promise<Verdict>} decide
 */
export async function serve(project, decide) {
  for await (const json of createInterface({ input: process.stdin })) {
    const line = JSON.parse(json);
    const { decision, context, notice } = await decide(line.session, eventKind(line, project), line.agent);
    const text = "val" in decision ? decision.val : undefined;
    console.log(JSON.stringify({ decision: decision.tag, text, context, notice }));
  }
}
