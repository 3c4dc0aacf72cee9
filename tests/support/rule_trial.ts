import assert from "node:assert/strict";
import type { Material, RecomputedRule, RuleResult } from "../../protocol/rules/rule.ts";
import { utf8 } from "../../protocol/text/decode.ts";

type Content = string | Uint8Array;

export function bytesOf(content: Content): Uint8Array {
  return typeof content === "string" ? utf8(content) : content;
}

export function fileOf(content: Content): Material {
  return { kind: "file", read: () => Promise.resolve(bytesOf(content)) };
}

export function folderOf(files: Record<string, Content>): Material {
  const read = (path: string): Promise<Uint8Array> => Promise.resolve(bytesOf(files[path]!));
  return {
    kind: "folder",
    paths: new Set(Object.keys(files)),
    links: new Set(),
    executables: new Set(),
    read,
  };
}

/** A sealed sample, which is hidden if it has no `content`. */
export function sealedOf(content?: Content): Material {
  const bytes = content === undefined ? undefined : bytesOf(content);
  return { kind: "sealed", read: () => Promise.resolve(bytes) };
}

/** `text` as UTF-16, with a byte order mark if `marked`. */
export function utf16(text: string, order: "le" | "be", marked: boolean): Uint8Array {
  const units = marked ? `\ufeff${text}` : text;
  const view = new DataView(new ArrayBuffer(units.length * 2));
  for (let at = 0; at < units.length; at++) {
    view.setUint16(at * 2, units.charCodeAt(at), order === "le");
  }
  return new Uint8Array(view.buffer);
}

/** One rule on an output called `name`, taken along the road that a mission takes it. */
export class RuleTrial<Rule extends { rule: string }> {
  constructor(
    private readonly kind: RecomputedRule<Rule>,
    private readonly rule: Rule,
    private readonly name: string,
    private readonly materials: Record<string, Material> = {},
  ) {}

  /** What `vet` finds, as `path: message` lines. */
  async faults(): Promise<string> {
    assert.deepEqual(this.kind.schema.parse(this.rule), this.rule, "the schema changed the rule");
    const faults = await this.kind.vet(
      this.rule,
      this.name,
      new Map(Object.entries(this.materials)),
    );
    return faults.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n");
  }

  async check(content: Content): Promise<RuleResult> {
    assert.equal(await this.faults(), "");
    const output = { name: this.name, bytes: bytesOf(content) };
    return await this.kind.check(this.rule, output, new Map(Object.entries(this.materials)));
  }

  async passes(content: Content): Promise<void> {
    assert.deepEqual(await this.check(content), { status: "pass", code: "ok", reasons: [] });
  }

  async fails(content: Content, code: string, message?: RegExp): Promise<void> {
    const result = await this.check(content);
    const told = result.reasons.map((reason) => reason.message).join("\n");
    assert.deepEqual([result.status, result.code], ["fail", code], `${result.code}: ${told}`);
    if (message !== undefined) assert.match(told, message);
  }
}
