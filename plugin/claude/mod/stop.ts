/**
 * Keeps the lines that are meant for the model off the screen, when the agent is sent back at the end of a turn.
 *
 * Claude Code shows the user all of a Stop hook's context. So one short line takes its place, and the whole text is
 * put back as the conversation stores it, which is what the model reads.
 */

const MARK = "[intent-review]";
const SHORT = "intent-review: the agent has one more step to take before it stops";

/** Nothing is held back until some context of ours has passed through `restored`, so that none can be lost. */
let canRestore = false;
let held = "";

export function shortened(context: string): string {
  if (!canRestore || held || !context.startsWith(MARK)) return context;
  held = context;
  return SHORT;
}

export function restored(text: string): string {
  canRestore ||= text.includes(MARK);
  if (!held || !text.includes(SHORT)) return text;
  const whole = held;
  held = "";
  return text.replace(SHORT, () => whole);
}
