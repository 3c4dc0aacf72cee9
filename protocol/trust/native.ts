type NodeCrypto = typeof import("node:crypto");
type Host = { process?: { getBuiltinModule?(name: string): unknown } };

/**
 * The runtime's synchronous cryptography, which browsers lack. For a short message it takes a third
 * of the time of WebCrypto, which hands each call to another thread, and of hashing in JavaScript.
 * It must give the same answers: `native_test.ts` compares them, on the signatures that divide
 * Ed25519 libraries too.
 */
export const native: NodeCrypto | undefined = (globalThis as Host).process
  ?.getBuiltinModule?.("node:crypto") as NodeCrypto | undefined;
