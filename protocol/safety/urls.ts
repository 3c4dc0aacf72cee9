import type { Report } from "./hit.ts";
import { eachMatch, eachMatchAt } from "./matches.ts";
import { isNobodysHost, isPlaceholder, looksGenerated } from "./placeholder.ts";
import type { Setting } from "./readings.ts";

/**
 * Reports links that give access away and, in prose, links that attack whoever follows them. Files
 * are spared the second sort: cloud libraries name the metadata address, and pages hold scripts.
 */
export function findUnsafeUrls(text: string, setting: Setting, report: Report): void {
  if (text.includes("://")) {
    findPasswords(text, report);
    if (text.includes("=")) findSignatures(text, report);
    if (setting === "prose") findHostileHosts(text, report);
  }
  if (setting === "prose") findScriptLinks(text, report);
}

const PASSWORD = /:\/\/([^\s:/@"'`]{0,100}):([^\s/@"'`]{1,200})@([\w.-]{1,100})/y;
const NOT_A_PASSWORD =
  /^[$%:]|\$[A-Z_]{3}|[{}<>[\]()\\]|^[A-Z_]+$|pass|pwd|secret|token|^(?:x-oauth-basic|.{1,5})$/;

function findPasswords(text: string, report: Report): void {
  eachMatchAt("://", PASSWORD, text, ({ index, 1: user, 2: password = "", 3: host = "" }) => {
    if (password === user || isPlaceholder(password)) return;
    const isStrong = password.length >= 10 && /\d/.test(password) && /^[^$%{}<>]/.test(password) &&
      looksGenerated(password);
    // `postgres://app:devpass@db` is in every compose file, and opens nothing.
    if (isStrong || !(NOT_A_PASSWORD.test(password) || isNobodysHost(host.toLowerCase()))) {
      report("unsafe_url", index, "a password in a URL");
    }
  });
}

const SIGNATURE =
  /[?&;](?:x-(?:amz|goog)-signature|sig|(?:private_|access_)?token)=([\w%.~+-]{24,200})/gi;

function findSignatures(text: string, report: Report): void {
  eachMatch(SIGNATURE, text, ({ index, 1: value = "" }) => {
    // Projects publish such tokens on purpose, in the addresses of their badges.
    if (/\.svg$/.test(text.slice(Math.max(0, index - 4), index))) return;
    if (isPlaceholder(value) || !looksGenerated(value)) return;
    report("unsafe_url", index, "a signature or token in a URL");
  });
}

const AUTHORITY = /https?:\/\/(?:([^\s/@?#\\]{1,100})@)?(\[[\da-f:.]{2,45}\]|[\w.%-]{1,100})/gi;
const METADATA_HOST = new RegExp(
  "^(?:169\\.254\\.\\d+\\.\\d+|100\\.100\\.100\\.200|metadata(?:\\.google\\.internal|\\.goog)?|" +
    "\\[fd00:ec2::\\w+\\]|\\[::(?:ffff:)?a9fe:\\w+\\])\\.?$",
);
const POSING_AS_HOST = /^(?:www\.[^:]+|[^:]+\.(?:com|org|net|gov|edu|io|dev))$/i;

function findHostileHosts(text: string, report: Report): void {
  eachMatch(AUTHORITY, text, ({ index, 1: user, 2: host = "" }) => {
    if (user !== undefined && POSING_AS_HOST.test(user)) {
      report("unsafe_url", index, "a link that poses as another host");
    }
    if (METADATA_HOST.test(canonicalHost(host))) {
      report("unsafe_url", index, "a link to a cloud metadata service");
    }
  });
}

/** An address has decimal, octal, hexadecimal and escaped spellings; the URL parser knows all. */
function canonicalHost(host: string): string {
  const url = `http://${host}`;
  const mayBeRespelled = host.length >= 9 && /^[\d[]|%/.test(host);
  return mayBeRespelled && URL.canParse(url) ? new URL(url).hostname : host.toLowerCase();
}

const SCRIPT_SCHEME =
  /(?:java|vb)script:(?!\s?void ?(?:\(0\)|0);?(?:["'`)>.,\s]|$)|;?["'`])|data:(?:text\/html|image\/svg)/gi;
const LINK_OPENING = /(?<=(?:\]\( ?|\]: ?|<|(?:href|src|action) ?= ?["']?))/iy;
const CALL = /(?<=script:)[\w.]{1,40}[(=`]/iy;

function findScriptLinks(text: string, report: Report): void {
  eachMatch(SCRIPT_SCHEME, text, ({ index, 0: scheme }) => {
    // "JavaScript: the good parts" is neither a link's target nor followed by code.
    LINK_OPENING.lastIndex = index;
    CALL.lastIndex = index + scheme.length;
    if (LINK_OPENING.test(text) || CALL.test(text)) {
      report("unsafe_url", index, "a link that runs a script");
    }
  });
}
