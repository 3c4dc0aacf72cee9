import type { Choice } from "./harness.ts";
import type { Provider } from "./providers.ts";

const TIMEOUT_MS = 10_000;

/** `unknown` is any answer that says nothing of the key, as from a gateway with no list of models. */
export type KeyStatus = "accepted" | "rejected" | "unknown" | "unreachable";

/** Asks the provider for its list of models, which costs nothing. */
export async function checkKey(
  api: Provider["api"],
  { url, key }: Choice,
  value: string,
): Promise<KeyStatus> {
  // A subscription's token is good for messages, and may be refused everywhere else.
  if (api === undefined || key.endsWith("_OAUTH_TOKEN")) return "unknown";
  const bearer = { authorization: `Bearer ${value}` };
  const [path, headers] = ({
    anthropic: ["/v1/models", {
      "anthropic-version": "2023-06-01",
      ...key.endsWith("_TOKEN") ? bearer : { "x-api-key": value },
    }],
    openai: ["/models", bearer],
    gemini: ["/v1beta/models", { "x-goog-api-key": value }],
  } as const)[api];
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url + path, { headers, signal, redirect: "manual" });
    if (response.status !== 400 && response.status !== 401) {
      await response.body?.cancel();
      return response.ok ? "accepted" : "unknown";
    }
    const text = await response.text();
    // Google answers a bad key with 400. OpenAI answers 401 to a good one that may not list models.
    const isRejected = response.status === 400
      ? /API_KEY_INVALID/.test(text)
      : !/scope/i.test(text);
    return isRejected ? "rejected" : "unknown";
  } catch {
    return "unreachable";
  }
}
