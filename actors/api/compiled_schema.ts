import * as z from "zod";

const COMPILED = new WeakMap<z.ZodType, z.ZodType>();

/** A schema turned into code on first use, which parses several times as fast. */
export function compiled(schema: z.ZodType): z.ZodType {
  if (!COMPILED.has(schema)) COMPILED.set(schema, z.compile(schema));
  return COMPILED.get(schema)!;
}
