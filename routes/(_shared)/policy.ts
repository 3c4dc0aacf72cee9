const SCRIPTS = "script-src 'self'";

const PAGE_POLICY = [
  "default-src 'none'",
  SCRIPTS,
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
];

export const POLICY_HEADER = "content-security-policy";

/** A page's policy. It loads nothing from another origin, but may frame the origins `sites`. */
export function pagePolicy(sites: readonly string[] = []): string {
  const frames = sites.length > 0 ? [`frame-src ${[...new Set(sites)].join(" ")}`] : [];
  return [...PAGE_POLICY, ...frames].join("; ");
}

/** Where Fresh notes, on a page's response, the nonce of the inline script that wakes its islands. */
const NONCE = Symbol.for("__freshNonce");

/** Gives `response` what keeps a browser from misreading it, and a page its policy. */
export function addSafetyHeaders(response: Response & { [NONCE]?: string }): void {
  const { headers, [NONCE]: nonce } = response;
  headers.set("x-content-type-options", "nosniff");
  if (!headers.get("content-type")?.startsWith("text/html")) return;
  const policy = headers.get(POLICY_HEADER) ?? pagePolicy();
  headers.set(POLICY_HEADER, nonce ? policy.replace(SCRIPTS, `$& 'nonce-${nonce}'`) : policy);
  // WebMCP needs it, and browsers differ in their default.
  headers.set("origin-agent-cluster", "?1");
  headers.set("referrer-policy", "same-origin");
}
