import { rootCertificates } from "node:tls";
import {
  createMitmCA,
  disposeMitmCASync,
  generateCa,
  type MitmCA,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js";
import { mintLeafCert } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js";
import { entryAt, realPath } from "../files/paths.ts";
import { pickVariables, TLS_VARIABLES, type Variables } from "./environment.ts";

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

let shared: MitmCA | undefined;

/** The authority that commands trust in place of a secret's host. Its key is never on disk. */
export function proxyAuthority(): MitmCA {
  // Keys are slow to make, so a process makes them once. Certificates expire, so a run makes its own.
  if (shared === undefined) {
    const { certPem, keyPem } = generateCa({ cn: "Guildhall sandbox" });
    shared = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem });
    disposeMitmCASync(shared);
    mintLeafCert(shared, "localhost");
  }
  return { ...shared, leafCerts: new Map(), secureContexts: new Map() };
}

/** The public roots, the system's, and those in the files that the user's variables name. */
export function trustedRoots(host: Variables): string[] {
  const named = Object.values(pickVariables(host, TLS_VARIABLES));
  const files = [...new Set([...SYSTEM_BUNDLES, ...named].map(realPath))]
    .filter((path) => entryAt(path)?.isFile);
  // Certificates only: such a file can hold a private key too, and the command gets these.
  const own = files.flatMap((path) => Deno.readTextFileSync(path).match(CERTIFICATE) ?? []);
  return [...new Set([...rootCertificates, ...own])];
}
