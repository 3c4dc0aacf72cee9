import type { Report } from "./hit.ts";
import { longWordsOf } from "./long_words.ts";
import { eachMatch } from "./matches.ts";
import { isPlaceholder, looksGenerated } from "./placeholder.ts";
import { findSecretlintTokens, hasSecretlintPrefix } from "./secretlint.ts";

/** Tokens that secretlint's separate packages lack. Every repetition has a bound. */
const TOKENS: readonly (readonly [what: string, shape: RegExp])[] = [
  ["an AWS access key", /A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])/],
  ["a Google API key", /AIza[\w-]{35}(?![\w-])/],
  ["a Google OAuth secret", /GOCSPX-[\w-]{28}|ya29\.[\w-]{60,100}/],
  ["an Anthropic key", /sk-ant-[a-z]{3,5}\d\d-[\w-]{60,100}/],
  ["an OpenAI key", /sk-(?:proj|svcacct|admin)-[\w-]{48,100}|sk-[A-Za-z0-9]{48}(?![\w-])/],
  ["an OpenRouter key", /sk-or-v1-[0-9a-f]{64}/],
  ["a Groq key", /gsk_[A-Za-z0-9]{52}/],
  ["an xAI key", /xai-[A-Za-z0-9]{80}/],
  ["a Stripe key", /[sr]k_live_[A-Za-z0-9]{24,99}|whsec_[A-Za-z0-9]{32,64}/],
  ["a SendGrid key", /SG\.[\w-]{22}\.[\w-]{43}/],
  ["a PyPI token", /pypi-AgE[\w-]{50,100}/],
  ["a Notion token", /ntn_\d{11}[A-Za-z0-9]{35}/],
  ["a Cloudflare token", /cf(?:k|ut|at)_[A-Za-z0-9]{48}/],
  ["a DigitalOcean token", /do[por]_v1_[0-9a-f]{64}/],
  ["a Tailscale key", /tskey-[a-z]{2,10}-[A-Za-z0-9]{8,40}-[A-Za-z0-9]{16,60}/],
  ["an Azure storage key", /AccountKey=(?!Eby8vdM02)[A-Za-z0-9+/]{86}==/],
  ["a Discord webhook", /discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/[\w-]{60,80}/],
  ["an age secret key", /AGE-SECRET-KEY-1[A-Z0-9]{58}/],
];
const TOKEN_SHAPES = TOKENS.map(([, shape]) => shape.source);
const ANY_TOKEN = new RegExp(TOKEN_SHAPES.map((shape) => `(${shape})`).join("|"), "g");
const INSIDE_WORD = /(?<=[A-Za-z0-9])(?<!%[0-9A-F]{2})/y;

/** Reports tokens, private keys, and random values given to a secret's name. */
export function findCredentials(text: string, report: Report): void {
  const words = longWordsOf(text);
  if (words.all === "") return;
  const known = new Set<number>();
  const reportToken: Report = (kind, offset, what) => {
    known.add(offset);
    report(kind, offset, what);
  };
  if (hasSecretlintPrefix(words.all)) findSecretlintTokens(text, reportToken);
  if (words.all.search(ANY_TOKEN) !== -1) findTokens(text, reportToken);
  if (words.all.includes("eyJ")) findWebTokens(text, reportToken);
  if (KEY_SIZED.test(words.all)) findPrivateKeys(text, report);
  if (words.mixed.search(NAMED_SECRET) === -1) return;
  // `API_KEY=` before a token of a known sort is one leak, not two.
  findNamedSecrets(text, (kind, offset, what) => {
    if (!known.has(offset)) report(kind, offset, what);
  });
}

function findTokens(text: string, report: Report): void {
  eachMatch(ANY_TOKEN, text, (match) => {
    INSIDE_WORD.lastIndex = match.index;
    if (INSIDE_WORD.test(text) || isPlaceholder(match[0])) return;
    report("credential", match.index, TOKENS[match.indexOf(match[0], 1) - 1]![0]);
  });
}

const WEB_TOKEN = /eyJ(?<![\w-]eyJ)[\w-]{10,1000}\.(eyJ[\w-]{10,8000})\.([\w-]{40,100})/g;
// The claims of the samples in RFC 7519 and on jwt.io, which documentation everywhere repeats.
const SAMPLE_CLAIMS = /^eyJ(?:pc3MiOiJqb2Ui|zdWIiOiIxMjM0NTY3ODkw)/;

function findWebTokens(text: string, report: Report): void {
  eachMatch(WEB_TOKEN, text, ({ index, 1: claims, 2: signature }) => {
    if (SAMPLE_CLAIMS.test(claims!) || isPlaceholder(signature!)) return;
    report("credential", index, "a signed JSON Web Token");
  });
}

// The header alone is in every PEM parser, so a line of key must follow, after any fields such as
// `Proc-Type`. The closing line is not needed: most of a key is as bad as all of it.
const KEY_HEADER = /PRIVATE KEY(?: BLOCK)?-----(?<=BEGIN[A-Z0-9 ]{1,30}-----)|Private-Lines: \d/g;
const KEY_LINE = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{60}/;
const KEY_SIZED = /^.{43}/m;
const JWK_PRIVATE_PART = /\bd["']?\s{0,4}:\s{0,4}["']([\w-]{43,100})/g;

function findPrivateKeys(text: string, report: Report): void {
  const hasHeader = text.includes("PRIVATE KEY") || text.includes("Private-Lines");
  eachMatch(KEY_HEADER, hasHeader ? text : "", ({ index, 0: header }) => {
    const start = index + header.length;
    const line = KEY_LINE.exec(text.slice(start, start + 320).split("-----", 1)[0]!);
    if (line && !isPlaceholder(line[0])) report("credential", index, "a private key");
  });
  if (!text.includes("kty")) return;
  eachMatch(JWK_PRIVATE_PART, text, ({ index, 1: value }) => {
    if (isSecretValue(value!)) report("credential", index, "a private JSON Web Key");
  });
}

// Plain `key` and `token` are left out: they name cache keys and page tokens far more often.
const SECRET_NAME = "secret|passw(?:or)?d|(?:api|secret|access|private)[_-]?key(?:_base)?|" +
  "(?:api|auth|access|refresh|session|bot)[_-]?token";
const NAMED_SECRET = new RegExp(
  `(?:(?:${SECRET_NAME})["']?[ \\t]{0,16}(?::=|=>|[:=])[ \\t]{0,16}["'\`]?|` +
    `authorization["']?[:=, ]{1,4}["'\`]?(?:bearer|basic|token) )([\\w+/~.-]{20,200})`,
  "gi",
);

function findNamedSecrets(text: string, report: Report): void {
  eachMatch(NAMED_SECRET, text, ({ index, 0: whole, 1: value }) => {
    const end = index + whole.length;
    const isCall = text[end] === "(";
    if (isCall || !isSecretValue(value!)) return;
    report("credential", end - value!.length, "a random value under a secret's name");
  });
}

// RFC 7617's `Aladdin:open sesame`, the sample claims' header, and runs of the alphabet.
const SAMPLE_VALUE = /^QWxhZGRpbjpvcGVu|^eyJ|abcdefg|1234567/i;

function isSecretValue(value: string): boolean {
  return !isPlaceholder(value) && !SAMPLE_VALUE.test(value) && looksGenerated(value);
}
