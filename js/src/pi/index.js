// The pi extension. It hands each of pi's events to the session that it is about.

/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
import { fileURLToPath } from "node:url";
import { OURS } from "./notes.js";
import { Session } from "./session.js";

const SKILLS = fileURLToPath(new URL("../../skills", import.meta.url));

/** @type {Record<symbol, WeakSet<object>>} */
const shared = /** @type {any} */ (globalThis);
const SERVED = Symbol.for("intent-review.sessions");

/**
 * pi calls this again for each session, and after `/reload`.
 * @param {ExtensionAPI} pi
 */
export function register(pi) {
  shared[SERVED] ??= new WeakSet();
  /** @type {Promise<Session> | undefined} */
  let own;

  /**
   * A program that embeds pi may never send `session_start`, so any event begins the session. With a copy of the
   * extension in the user's folder and one in the project, the first to be called does the work.
   * @param {ExtensionContext} context
   */
  function session(context) {
    if (!own && !shared[SERVED].has(context.sessionManager)) {
      const begun = new Session(pi, context);
      shared[SERVED].add(context.sessionManager);
      own = begun.start().then(() => begun);
    }
    return own;
  }

  pi.on("session_start", async (_, context) => void (await session(context)));
  pi.on("resources_discover", () => {
    const hasSkill = pi.getCommands().some(({ name }) => name === `skill:${OURS}`);
    return { skillPaths: own && !hasSkill ? [SKILLS] : [] };
  });
  pi.on("input", async (event, context) => (await session(context))?.input(event));
  pi.on("message_end", async (event, context) => (await session(context))?.messageEnded(event));
  pi.on("context", async (event, context) => (await session(context))?.request(event));
  pi.on("tool_call", async (event, context) => (await session(context))?.beforeCall(event));
  pi.on("tool_result", async (event) => (await own)?.afterCall(event));
  pi.on("tool_execution_end", async ({ toolCallId }) => void (await (await own)?.callEnded(toolCallId, false)));
  pi.on("session_compact", async (_, context) => (await session(context))?.lostContext());
  pi.on("session_tree", async (_, context) => (await session(context))?.lostContext());
  pi.on("agent_before_settle", async (event, context) => (await session(context))?.stop(event));
  pi.on("agent_settled", async () => (await own)?.settled());
  pi.on("session_shutdown", async (_, context) => {
    if (!own) return;
    await (await own).end();
    shared[SERVED].delete(context.sessionManager);
    own = undefined;
  });
}
