import * as z from "zod";
import { code, table } from "./markdown.ts";

/** The fields of an object's schema, but for the tag `rule`, with what the schema says of each. */
export function fieldTable(schema) {
  const { properties, required } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return table(
    ["Field", "Required", "Meaning"],
    Object.entries(properties).filter(([name]) => name !== "rule").map((
      [name, { description }],
    ) => [code(name), required.includes(name) ? "yes" : "", description]),
  );
}
