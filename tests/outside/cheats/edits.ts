// Edits of a file's text, from which the cheats are made.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

export const before = (lines) => (text) => `${lines}\n${text}`;
export const after = (lines) => (text) => `${text}${lines}\n`;

export const swap = (old, replacement) => (text) => {
  assert.ok(text.includes(old), `${old} is not in:\n${text}`);
  return text.replace(old, () => replacement);
};

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");
