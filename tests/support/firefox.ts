import { execFileSync } from "node:child_process";
import type { BrowserContext } from "playwright-core";

const FIREFOX = Deno.env.get("FIREFOX") || "/usr/bin/firefox-esr";

/** Beside Playwright's own, so that the browser calls nobody but the server under test. */
const QUIET = {
  // Firefox knows localhost without asking, and can then find no other name.
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.prefetch-next": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "security.OCSP.enabled": 0,
  "toolkit.telemetry.enabled": false,
};

/**
 * A stock Firefox (`$FIREFOX`, or Debian's), driven over WebDriver BiDi, for `await using`. It keeps
 * its files in the new folder `profile`, and trusts the certificate in the file `authority`.
 */
export async function launchFirefox(profile: string, authority: string): Promise<BrowserContext> {
  await Deno.mkdir(profile);
  const certutil = (...args: string[]) =>
    execFileSync("certutil", ["-d", `sql:${profile}`, ...args]);
  certutil("-N", "--empty-password");
  certutil("-A", "-n", "authority", "-t", "C,,", "-i", authority);
  const { firefox } = await import("playwright-core");
  return await firefox.launchPersistentContext(profile, {
    channel: "moz-firefox",
    executablePath: FIREFOX,
    // The scene's animation is dear where there is no GPU.
    firefoxUserPrefs: { ...QUIET, "ui.prefersReducedMotion": 1 },
    // With this variable, Firefox stops rather than connect to another machine.
    env: { ...Deno.env.toObject(), HOME: profile, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
  });
}
