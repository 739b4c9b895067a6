/** @param {unknown} value A plugin may be shown arguments that the tool will go on to refuse. */
export const text = (value) => (typeof value === "string" ? value : "");

/** @type {(...texts: (string | undefined)[]) => string} */
export const joined = (...texts) => texts.filter(Boolean).join("\n\n");
