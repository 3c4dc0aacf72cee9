export const APIS = ["anthropic", "openai", "gemini"] as const;

/** Where a harness's model is, and what pays for it. */
export interface Provider {
  /** Variables that may hold the credential. The first that is set is used. */
  readonly keys: readonly string[];
  /** Its host is the one that the sandbox admits. */
  readonly url: string;
  /** The variable that names a gateway or a local model in place of `url`. */
  readonly urlVariable?: string;
  /** Lets the credential be tried before any work is taken. */
  readonly api?: (typeof APIS)[number];
  /** How to come by a credential, besides the obvious way. */
  readonly advice?: string;
}

export const ANTHROPIC: Provider = {
  keys: ["ANTHROPIC_API_KEY"],
  url: "https://api.anthropic.com",
  urlVariable: "ANTHROPIC_BASE_URL",
  api: "anthropic",
};

export const OPENAI: Provider = {
  keys: ["OPENAI_API_KEY"],
  url: "https://api.openai.com/v1",
  urlVariable: "OPENAI_BASE_URL",
  api: "openai",
};

export const GOOGLE: Provider = {
  keys: ["GEMINI_API_KEY"],
  url: "https://generativelanguage.googleapis.com",
  urlVariable: "GOOGLE_GEMINI_BASE_URL",
  api: "gemini",
};

/** `url` up to the API's version, as the client libraries of opencode and Pi want it. */
export function versioned(provider: string, url: string): string {
  const version = { anthropic: "/v1", google: "/v1beta" }[provider] ?? "";
  return url.endsWith(version) ? url : url + version;
}
