// Works out what OpenCode does not tell a plugin: whether a session is new, resumed, forked or a subagent's.

/** @import { PluginInput } from "@opencode-ai/plugin" */
/** @import { UserMessage } from "@opencode-ai/sdk" */
/** @import { StartKind } from "../../generated/interfaces/intent-review-core-hooks.js" */

/**
 * @typedef {object} Session
 * @property {string} id The conversation's. A subagent has its parent's.
 * @property {string} [agent]
 * @property {string} [forkedFrom]
 * @property {StartKind} [start] Until the component has been told.
 * @property {UserMessage} [prompted] The latest prompt, which names the agent and the model.
 * @property {string[]} [subtasks] The prompts that the user's latest command hands straight to a subagent.
 * @property {boolean} [keptGoing] This turn began because the last one was not allowed to end.
 * @property {boolean} [interrupted]
 */

/** A fork keeps no link to its origin, but copies its metadata. So each session is marked with its own id. */
const MARK = "intent-review.session";

export class Sessions {
  /** @type {Map<string, Promise<Session>>} */
  #known = new Map();

  /** @param {PluginInput["client"]} client */
  constructor(client) {
    this.client = client;
  }

  /** @param {string} id */
  get(id) {
    const session = this.#known.get(id) ?? this.#look(id);
    this.#known.set(id, session);
    session.catch(() => this.#known.delete(id));
    return session;
  }

  /** @param {string} id */
  seen(id) {
    return this.#known.get(id);
  }

  /**
   * The text of the session's newest message, if that is the agent's.
   * @param {string} id
   */
  async lastReply(id) {
    const { data } = await this.client.session.messages({ path: { id }, query: { limit: 1 } });
    const newest = data?.at(-1);
    if (newest?.info.role !== "assistant") return undefined;
    return newest.parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
  }

  /** @type {(id: string) => Promise<Session>} */
  async #look(id) {
    const { data } = await this.client.session.get({ path: { id }, throwOnError: true });
    if (data.parentID) return { id: (await this.get(data.parentID)).id, agent: id, start: "fresh" };

    // The client's types lag behind the server, which has `metadata`.
    const { metadata } = /** @type {{ metadata?: Record<string, string> }} */ (data);
    const marked = metadata?.[MARK];
    if (marked === id) return { id, start: "resumed" };
    const body = /** @type {object} */ ({ metadata: { ...metadata, [MARK]: id } });
    await this.client.session.update({ path: { id }, body, throwOnError: true });
    return { id, start: marked ? "forked" : "fresh", forkedFrom: marked };
  }
}
