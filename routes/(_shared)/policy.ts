const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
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
