import topLevelDomains from "tlds" with { type: "json" };
import type { Report } from "./hit.ts";
import { eachMatchAt, lineBefore } from "./matches.ts";
import { isNobodysHost } from "./placeholder.ts";

// The search starts at the `@`, so that text without one costs next to nothing.
const ADDRESS = /@(?<=(\w[\w.+%-]{0,63})@)([a-z0-9][a-z0-9.-]{2,100})/iy;
const TOP_LEVEL: ReadonlySet<string> = new Set(topLevelDomains);
const NOBODY =
  /^(?:git|hg|no-?reply|do-?not-?reply|example|someone|user(?:name)?|you|your[._-]?(?:name|email))$/i;
// `@openssh.com` and `@libssh.org` end the names of SSH algorithms.
const NOT_A_MAIL_HOST =
  /^\d+\.\d+\.|^\d(?:\.\d+)?x\.|(?:^|\.)noreply\.|^(?:openssh\.com|libssh\.org|(?:your-?|my)?domain\.com)$/;
const NOT_A_MAILBOX = /:\/\/[^\s/"'<>,]*$|^(?:Message-Id|In-Reply-To|References):/i;
/** npm copies a package's public notice of deprecation, contact and all, into lock files. */
const DEPRECATION = /^ +"?deprecated"?: /;
/** What follows is a call, a longer name, or the path of `scp` and `git`. */
const CODE_FOLLOWS = /[(_]|:[\w~.-]{0,40}\//y;

/** Reports addresses at which a person could be reached. */
export function findEmails(text: string, report: Report): void {
  let mayBeLock: boolean | undefined;
  eachMatchAt("@", ADDRESS, text, ({ index, 0: whole, 1: mailbox = "", 2: rest = "" }) => {
    const host = hostOf(rest);
    if (!TOP_LEVEL.has(host.slice(host.lastIndexOf(".") + 1))) return;
    if (isNobodysHost(host) || NOT_A_MAIL_HOST.test(host) || NOBODY.test(mailbox)) return;
    CODE_FOLLOWS.lastIndex = index + whole.length;
    if (CODE_FOLLOWS.test(text) || NOT_A_MAILBOX.test(lineBefore(text, index, 120))) return;
    mayBeLock ??= text.includes("lockfileVersion");
    if (mayBeLock && DEPRECATION.test(lineBefore(text, index, 400))) return;
    report("email", index, "an email address");
  });
}

/** The host, without the stop or dash of the sentence around it. */
function hostOf(rest: string): string {
  let end = rest.length;
  while (rest[end - 1] === "." || rest[end - 1] === "-") end--;
  return rest.slice(0, end).toLowerCase();
}
