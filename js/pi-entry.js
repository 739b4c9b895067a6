// The script that pi loads. pi refuses to start if an extension fails to load, so this one imports nothing up front.

/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */

/** @param {ExtensionAPI} pi */
export default async function load(pi) {
  if (process.env.INTENT_REVIEW_OFF === "1") return;
  try {
    const { register } = await import("./src/pi/index.js");
    register(pi);
  } catch (error) {
    const told =
      `[intent-review] failed to load: ${error}. Run \`intent-review init --host pi\` in a terminal, and restart pi. ` +
      "To go on without intent-review, start pi with INTENT_REVIEW_OFF=1 set.";
    pi.on("session_start", (_, { hasUI, ui }) => (hasUI ? ui.notify(told, "error") : console.error(told)));
    pi.on("tool_call", () => ({ block: true, reason: told }));
  }
}
