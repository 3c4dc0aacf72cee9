import * as z from "zod";
import { GUIDE, GUIDE_TOPICS } from "../../protocol/manifest/guide.ts";
import type { ToolInput } from "../../protocol/manifest/tools.ts";
import { RULE_KINDS } from "../../protocol/rules/kinds.ts";
import { Rule } from "../../protocol/rules/mod.ts";
import { oneOf } from "./mission.ts";
import type { Answer } from "./result.ts";

/** The one tool that needs no hall. What it says of the rules comes from their schemas. */
export function guide({ topic: named }: ToolInput<"guild_guide">): Answer {
  const rules = new Map(Rule.options.map((schema) => [schema.shape.rule.value, schema]));
  const topic = oneOf("topic", named.toLowerCase(), [...GUIDE_TOPICS, ...rules.keys()]);
  const next = [{
    tool: "guild_guide",
    note: `Topics: ${GUIDE_TOPICS.join(", ")}, or a rule's name.`,
  }] as const;
  if (topic === "rules") {
    const all = [...rules].map(([rule, { description, shape }]) => (
      {
        rule,
        strength: RULE_KINDS[rule].strength,
        passes: description,
        fields: Object.keys(shape).slice(1).join(", "),
      }
    ));
    return { topic, rules: all, next };
  }
  if (topic === "overview" || topic === "mission" || topic === "threats") {
    return { topic, text: GUIDE[topic], next };
  }
  const override = ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void => {
    for (
      const bound of [
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "maximum",
        "propertyNames",
        "additionalProperties",
        "pattern",
      ]
    ) {
      if (bound !== "additionalProperties" || jsonSchema[bound] === false) delete jsonSchema[bound];
    }
  };
  const { $schema: _, ...schema } = z.toJSONSchema(rules.get(topic)!, { io: "input", override });
  return { topic, strength: RULE_KINDS[topic].strength, schema, next };
}
