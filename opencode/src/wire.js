// OpenCode's tools and messages, in the component's terms.

/** @import { Part } from "@opencode-ai/sdk" */
/** @import { Action, Call } from "../generated/interfaces/intent-review-core-types.js" */
import { resolve } from "node:path";

/** @param {unknown} value A plugin may be shown arguments that the tool will go on to refuse. */
const text = (value) => (typeof value === "string" ? value : "");

/** @type {(tool: string, args: Record<string, unknown>) => Action} */
function action(tool, args) {
  const path = text(args.filePath);
  switch (tool) {
    case "bash":
      return { tag: "shell", val: { command: text(args.command), background: false } };
    case "read":
      return { tag: "read", val: path };
    case "grep":
      return { tag: "search", val: { path: text(args.path) || ".", glob: text(args.include) || undefined } };
    case "write":
      return { tag: "write", val: { path, text: text(args.content) } };
    case "edit":
      return { tag: "edit", val: { path, replacements: [{ old: text(args.oldString), new: text(args.newString) }] } };
    case "apply_patch":
      return { tag: "patch", val: text(args.patchText) };
    case "question":
    case "skill":
      return { tag: "converse" };
    case "glob":
    case "todowrite":
    case "plan_exit":
    case "invalid":
      return { tag: "inspect" };
    case "task":
      return { tag: "delegate" };
    default:
      return { tag: "other", val: JSON.stringify(args) };
  }
}

/** @type {(input: { tool: string, callID: string }, args: Record<string, unknown>, directory: string) => Call} */
export function toCall({ tool, callID }, args, directory) {
  const cwd = resolve(directory, tool === "bash" ? text(args.workdir) : "");
  return { id: callID, tool, cwd, action: action(tool, args) };
}

/**
 * What the user typed. The contents of attached files come as synthetic parts, and are no source for a quote.
 * @param {Part[]} parts
 */
export function typedText(parts) {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
}

/**
 * What the model will see of a part. OpenCode blanks old tool output, and marks it as compacted.
 * @param {Part} part
 * @returns {string[]}
 */
export function visibleText(part) {
  if (part.type === "text") return part.ignored ? [] : [part.text];
  if (part.type !== "tool") return [];
  if (part.state.status === "error") return [part.state.error];
  return part.state.status === "completed" && !part.state.time.compacted ? [part.state.output] : [];
}

/** The key in a call's metadata for the command that the model really sent. */
export const REPLACED = "intent-review.replaced";

/**
 * OpenCode records a substitute as the model's own call. The model would lose sight of what
 * it had submitted, and learn to send the substitute.
 * @param {Part} part
 */
export function undoSubstitution(part) {
  if (part.type === "tool" && part.state.status === "completed" && part.state.metadata?.[REPLACED]) {
    part.state.input.command = part.state.metadata[REPLACED];
  }
}

/**
 * What the user typed when refusing permission, if that is why a call failed.
 * @param {string} error
 */
export function feedback(error) {
  return /^The user rejected permission .*? with the following feedback: (.*)/s.exec(error)?.[1];
}
