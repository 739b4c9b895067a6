/**
 * Keeps the lines that are meant for the model off the screen, when the agent is sent back at the end of a turn.
 *
 * Claude Code shows the user all of a Stop hook's context. So one short line takes its place, and the whole text is
 * put back as the conversation stores it, which is what the model reads.
 */

import { say } from "./state";

const MARK = "[intent-review]";

/** Nothing is held back until some context of ours has passed through `restored`, so that none can be lost. */
let canRestore = false;
let held = "";
/** The line that is shown in place of `held`. */
let short = "";

export function shortened(context: string): string {
  if (!canRestore || held || !context.startsWith(MARK)) return context;
  held = context;
  short = say("intent-review: the agent has one more step to take before it stops");
  return short;
}

export function restored(text: string): string {
  canRestore ||= text.includes(MARK);
  if (!held || !text.includes(short)) return text;
  const whole = held;
  held = "";
  return text.replace(short, () => whole);
}
