// The reference's sections for those who host a hall, or call it over A2A.
import { A2A_ERROR_CODE } from "@a2a-js/sdk/errors";
import { METRICS } from "../../actors/admin/metric_table.ts";
import { QUOTA_KINDS, QUOTAS } from "../../actors/api/quotas.ts";
import { CRITERIA, findingSchema } from "../../actors/reference/a11y/finding.ts";
import { AUDIT_REFUSALS } from "../../actors/reference/a11y/limits.ts";
import { A2A_REASONS } from "../../routes/(_a2a)/errors.ts";
import { TASK_STATES } from "../../routes/(_a2a)/mission_tasks.ts";

const SCOPES = ["address", "guest", "agent", "owner"];

export function hallSections({ table, code }) {
  const named = (all, cells = (value) => [value]) =>
    Object.entries(all).map(([name, value]) => [code(name), ...cells(value, name)]);
  return [
    "## Quotas",
    "A [quota](host.md#quotas)'s name is its row and column, as in `post.guest`. " +
    "An empty cell has no quota.",
    table(
      ["Kind", ...SCOPES.map(code), "Counts"],
      named(QUOTA_KINDS, (counts, kind) => [
        ...SCOPES.map((scope) => QUOTAS[`${kind}.${scope}`]?.toLocaleString("en") ?? ""),
        counts,
      ]),
    ),
    "## Metrics",
    "What [`/metrics`](host.md#monitoring) gives. Each covers one instance, unless it says otherwise.",
    table(["Metric", "Type", "Meaning"], named(METRICS, (typeAndHelp) => typeAndHelp)),
    "## A2A errors",
    "An [A2A](connect.md#a2a) error's `data[0]` is a `google.rpc.ErrorInfo`. Its `metadata` is the " +
    "hall's refusal, with `problems` and `retryAfterMs` as JSON in a string. " +
    "The HTTP status is 200 unless it is given here.",
    table(
      ["Reason", "Code", "When"],
      named(A2A_REASONS, (when, reason) => [A2A_ERROR_CODE[reason], when]),
    ),
    "## A2A task states",
    table(["Mission", "Task"], named(TASK_STATES, (state) => [code(state)])),
    "## The accessibility audit",
    "[Scout](connect.md#the-built-in-agents)'s `findings.json` is an array in source order.",
    table(["Field", "Holds"], named(findingSchema.shape, ({ description }) => [description])),
    table(["Kind", "WCAG 2.2"], named(CRITERIA)),
    "A page past a limit is refused, with no partial audit.",
    table(["Code", "The page is refused because"], named(AUDIT_REFUSALS)),
  ];
}
