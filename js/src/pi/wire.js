// pi's tools and messages, in the component's terms.

/** @import { ContextEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Action, Call } from "../../generated/interfaces/intent-review-core-types.js" */
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { text } from "../text.js";

/** @typedef {ContextEvent["messages"][number]} Message */

/**
 * The path that pi's file tools take an argument to mean.
 * @param {unknown} argument
 */
function meant(argument) {
  const path = text(argument)
    .replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ")
    .replace(/^@/, "")
    .replace(/^~(?=\/|$)/, homedir);
  return path.startsWith("file://") ? fileURLToPath(path) : path;
}

/** @type {(tool: string, input: Record<string, unknown>) => Action} */
function action(tool, input) {
  switch (tool) {
    case "bash":
    case "powershell":
      return { tag: "shell", val: { command: text(input.command), background: false } };
    case "read":
      return { tag: "read", val: meant(input.path) };
    case "grep":
      return { tag: "search", val: { path: meant(input.path) || ".", glob: text(input.glob) || undefined } };
    case "write":
      return { tag: "write", val: { path: meant(input.path), text: text(input.content) } };
    case "edit": {
      // Another extension may have put a tool of its own under this name.
      const edits = Array.isArray(input.edits) ? input.edits : [];
      const replacements = edits.map((edit) => ({ old: text(edit?.oldText), new: text(edit?.newText) }));
      return { tag: "edit", val: { path: meant(input.path), replacements } };
    }
    case "find":
    case "ls":
      return { tag: "inspect" };
    // A script acts only through other tools, whose calls are judged. It may be the model's only way to submit a review.
    case "codemode":
    case "tool_search":
      return { tag: "converse" };
    default:
      return { tag: "other", val: JSON.stringify(input) };
  }
}

/**
 * @param {{ toolName: string, toolCallId: string, input: object }} event
 * @param {string} cwd
 * @param {string | undefined} skill our skill's file, which the model must be able to read before it submits a review
 * @returns {Call}
 */
export function toCall({ toolName, toolCallId, input }, cwd, skill) {
  const does = action(toolName, { ...input });
  const loadsSkill = does.tag === "read" && resolve(cwd, does.val) === skill;
  return { id: toolCallId, tool: toolName, cwd, action: loadsSkill ? { tag: "converse" } : does };
}

/**
 * What the user typed. `pi @file "text"` puts the file before the text, and a file may itself hold the closing tag.
 * @param {string} input
 */
export function typedText(input) {
  const start = process.argv.some((word) => word.startsWith("@")) ? input.indexOf('<file name="/') : -1;
  if (start < 0) return input;
  const end = input.lastIndexOf("</file>\n");
  return end < start ? input : input.slice(0, start) + input.slice(end + "</file>\n".length);
}

/**
 * The text of a message. The summary that a compaction leaves does not count, since a model wrote it.
 * @param {Message} message
 */
export function textOf(message) {
  const content = "content" in message ? message.content : "";
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
