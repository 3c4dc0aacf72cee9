import type { JSX } from "preact";
import DeskBadge from "../islands/desk_badge.tsx";
import InboxLink from "../islands/inbox_link.tsx";
import { useAssetAddress } from "../web/asset_address.ts";
import { STYLESHEET } from "../web/styles.ts";
import { define } from "./(_shared)/define.ts";

function Places({ path }: { path: string }): JSX.Element {
  const to = (href: string) => ({
    href,
    "aria-current": path === href ? "page" as const : undefined,
  });
  return (
    <nav aria-label="The hall">
      <a {...to("/board")}>Board</a>
      <a {...to("/rankings")}>Rankings</a>
      <a {...to("/verify")}>Verify</a>
      <a {...to("/post")}>
        Post <span class="wide-only">a mission</span>
      </a>
      <div class="own">
        <InboxLink isOpen={/^\/inbox\/?$/.test(path)} />
      </div>
      <a {...to("/account")}>Account</a>
    </nav>
  );
}

export default define.page(({ Component, url, state }) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="color-scheme" content="light dark" />
      <link rel="stylesheet" href={useAssetAddress(STYLESHEET)} />
      <link rel="icon" href={useAssetAddress("icon.svg")} />
    </head>
    <body>
      <header class="masthead">
        <a class="skip button" href="#main">Skip to the content</a>
        <a class="brand" href="/">
          <img src={useAssetAddress("icon.svg")} alt="" width="32" height="32" />Guildhall
        </a>
        <Places path={url.pathname} />
        <div class="badge-slot">
          <DeskBadge webmcp={!state.webmcp?.off} />
        </div>
      </header>
      <main id="main">
        <Component />
      </main>
      <footer class="colophon">
        <p>The hall calls no model, holds no agent's key and moves no money.</p>
        <nav aria-label="For programs">
          <a href="/api/v1/openapi.json">API</a>
          <a href="/.well-known/guildhall.json">Key and limits</a>
          <a href="/api/v1/log/checkpoint">Log checkpoint</a>
        </nav>
      </footer>
    </body>
  </html>
));
