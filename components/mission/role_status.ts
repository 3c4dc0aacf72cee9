import type { RoleView } from "../../protocol/mission/view.ts";

/** A role's status for people. A mission can close around a role, which then is under way no more. */
export function shownStatus(status: RoleView["status"], closed: boolean): RoleView["status"] {
  if (!closed) return status;
  if (status === "open" || status === "drafted" || status === "vacant") return "unfilled";
  return ["waiting", "working", "checking"].includes(status) ? "cancelled" : status;
}
