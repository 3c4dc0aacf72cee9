import type { Hit } from "./hit.ts";

// For tests only. Credentials are put together at run time, so that none is ever committed.

const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const LETTERS = ALPHANUMERIC.slice(0, 52);
const HEX = "0123456789abcdef";

/** `length` characters that look random and depend only on `seed`. */
export function noise(length: number, seed = 1, alphabet = ALPHANUMERIC): string {
  let state = seed;
  return Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return alphabet[(state >>> 12) % alphabet.length];
  }).join("");
}

/** One token of each sort that has a prefix, with the name that a hit gives it. */
export function sampleTokens(seed = 1): (readonly [what: string, token: string])[] {
  const some = (length: number, alphabet?: string): string => noise(length, seed, alphabet);
  const digits = (length: number): string => some(length, "123456789");
  return [
    ["a GitHub token", `ghp_${some(36)}`],
    ["a GitHub token", `github_pat_${some(22)}_${some(59)}`],
    ["a 1Password token", `ops_${btoa(JSON.stringify({ key: some(90) }))}`],
    ["an Anthropic key", `sk-ant-api03-${some(93)}AA`],
    ["an Anthropic key", `sk-ant-oat01-${some(95)}`],
    ["a Databricks token", `dapi${some(32, HEX)}`],
    ["a Docker token", `dckr_pat_${some(27)}`],
    ["a Figma token", `figd_${some(40)}`],
    ["a GitLab token", `glpat-${some(20)}`],
    ["a Grafana token", `glsa_${some(32)}_${some(8, HEX)}`],
    ["a Vault token", `hvs.${some(95)}`],
    ["a Hugging Face token", `hf_${some(34, LETTERS)}`],
    ["a Linear key", `lin_api_${some(40)}`],
    ["an npm token", `npm_${some(36)}`],
    ["an OpenAI key", `sk-${some(20)}${btoa("OpenAI")}${some(20)}`],
    ["an OpenAI key", `sk-proj-${some(120)}`],
    ["a Shopify token", `shpat_${some(32, HEX)}`],
    ["a Slack token", `xoxb-${digits(12)}-${digits(12)}-${some(24)}`],
    ["a Slack webhook", `https://hooks.slack.com/services/T${some(8)}/B${some(8)}/${some(24)}`],
    ["an AWS access key", `AKIA${some(16).toUpperCase()}`],
    ["a Google API key", `AIza${some(35)}`],
    ["a Google OAuth secret", `GOCSPX-${some(28)}`],
    ["an OpenRouter key", `sk-or-v1-${some(64, HEX)}`],
    ["a Groq key", `gsk_${some(52)}`],
    ["an xAI key", `xai-${some(80)}`],
    ["a Stripe key", `sk_live_${some(24)}`],
    ["a SendGrid key", `SG.${some(22)}.${some(43)}`],
    ["a PyPI token", `pypi-AgE${some(80)}`],
    ["a Notion token", `ntn_${digits(11)}${some(35)}`],
    ["a Cloudflare token", `cfut_${some(48)}`],
    ["a DigitalOcean token", `dop_v1_${some(64, HEX)}`],
    ["a Tailscale key", `tskey-auth-${some(12)}-${some(32)}`],
    ["an Azure storage key", `AccountKey=${some(86)}==`],
    ["a Discord webhook", `discord.com/api/webhooks/${digits(18)}/${some(68)}`],
    ["an age secret key", `AGE-SECRET-KEY-1${some(58).toUpperCase()}`],
    ["a signed JSON Web Token", `eyJ${some(30)}.eyJ${some(60)}.${some(43)}`],
  ];
}

/** `text` in tag characters, which are drawn as nothing. */
export function inTags(text: string): string {
  return String.fromCodePoint(...[...text].map((char) => 0xe0000 + char.charCodeAt(0)));
}

/** Each hit as `kind:line`. */
export function places(hits: readonly Hit[]): string[] {
  return hits.map(({ kind, line }) => `${kind}:${line}`);
}
