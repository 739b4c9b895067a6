// The verdicts for when the component cannot decide, and the pause that lets the user carry on.

/** @import { EventKind, Verdict } from "../generated/interfaces/intent-review-core-hooks.js" */

/** @type {Verdict} */
export const PASS = { decision: { tag: "pass" } };

/** @type {(reason: string) => Verdict} */
export const withhold = (reason) => ({ decision: { tag: "withhold", val: reason } });

export const PAUSED = withhold(
  "intent-review is paused for this session: nothing is recorded or enforced. " +
    "Send `intent-review resume` to turn it back on.",
);
export const RESUMED = withhold("intent-review is back on for this session.");

/**
 * The two commands that must work even when the component does not.
 * @param {string} message
 */
export function switchIn(message) {
  return /^[\s`]*intent-review\s+(pause|resume)[\s`]*$/.exec(message)?.[1];
}

/**
 * Tool calls are denied, because they could break a constraint unnoticed. Every other event goes on.
 * @type {(harness: string, kind: EventKind, error: unknown) => Verdict}
 */
export function afterFailure(harness, kind, error) {
  const cause = error instanceof Error ? error.message : JSON.stringify(error);
  const told =
    `[intent-review] failed: ${cause}. Run \`intent-review init --host ${harness}\` in a terminal, and restart the agent. ` +
    "To go on without intent-review in this session, send `intent-review pause` as a whole chat message.";
  if (kind.tag === "before-call" && kind.val.action.tag !== "converse") {
    return {
      decision: { tag: "deny", val: `${told}\nThis call was not run. Do not work around this: tell the user.` },
    };
  }
  return ["message", "stop"].includes(kind.tag) ? { ...PASS, notice: told } : PASS;
}
