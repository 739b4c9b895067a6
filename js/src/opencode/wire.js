// OpenCode's tools and messages, in the component's terms.

/** @import { Part } from "@opencode-ai/sdk" */
/** @import { Message } from "../../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Action, Call } from "../../generated/interfaces/intent-review-core-types.js" */
import { realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { text } from "../text.js";

/**
 * The folder that `grep` searches. Given a file, or a path with nothing at it, it searches the whole folder around that.
 * @type {(path: string, directory: string) => string}
 */
function searched(path, directory) {
  try {
    const real = realpathSync(resolve(directory, path));
    return statSync(real).isDirectory() ? path : dirname(real);
  } catch {
    return dirname(resolve(directory, path));
  }
}

/** @type {(tool: string, args: Record<string, unknown>, directory: string) => Action} */
function action(tool, args, directory) {
  const path = text(args.filePath);
  switch (tool) {
    case "bash":
      return { tag: "shell", val: { command: text(args.command), background: false } };
    case "read":
    case "lsp":
      return { tag: "read", val: path };
    case "grep": {
      const folder = searched(text(args.path) || ".", directory);
      return { tag: "search", val: { path: folder, glob: text(args.include) || undefined } };
    }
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
  return { id: callID, tool, cwd, action: action(tool, args, directory) };
}

/** A symbol survives OpenCode's copying of a part, and is never saved with it. */
const COMMAND = Symbol("the command that the user typed");

/** @typedef {Part & { [COMMAND]?: string }} PromptPart */

/**
 * A slash command or skill becomes its template, with the output of its shell commands. OpenCode does not mark
 * that text as its own, so each part is marked here with the line that the user typed.
 * @param {PromptPart[]} parts
 * @param {{ command: string, arguments: string }} typed
 */
export function markCommand(parts, typed) {
  for (const part of parts) part[COMMAND] = `/${typed.command} ${typed.arguments}`.trim();
}

/** An editor that uses the Agent Client Protocol sends an attached file as text that begins with its address. */
const ATTACHMENT = /^\[(?:\/|[A-Za-z]:\/|[a-z][\w+.-]*:\/\/)[^\n]*\]\n/;

/**
 * What the user typed. Files, editor selections and OpenCode's own prompts come as synthetic parts.
 * @param {PromptPart[]} parts
 */
export function typedText(parts) {
  const command = parts.find((part) => part[COMMAND])?.[COMMAND];
  if (command) return command;
  const fromEditor = process.argv.includes("acp");
  /** @type {(part: Part) => string} */
  const typed = (part) => {
    if (part.type !== "text" || part.ignored) return "";
    // The desktop app wraps a comment that the user typed on a line of code in a synthetic part.
    if (part.synthetic) return text(/** @type {{ comment?: unknown }} */ (part.metadata?.opencodeComment)?.comment);
    return fromEditor && ATTACHMENT.test(part.text) ? "" : part.text;
  };
  return parts.map(typed).filter(Boolean).join("\n");
}

/**
 * The message for one answer to the question tool. The model wrote the question, so it is kept apart.
 * @param {{ question: string } | undefined} asked
 * @param {string[]} answer
 * @returns {Message}
 */
export function toAnswer(asked, answer) {
  return { text: answer.join("\n"), origin: "reply", question: asked?.question };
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
