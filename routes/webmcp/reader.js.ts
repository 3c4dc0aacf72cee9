import { parse } from "../../protocol/parse.ts";
import { DECLARATION_PATH, Site } from "../../protocol/settlement/declaration.ts";
import { define } from "../(_shared)/define.ts";
import { POLICY_HEADER } from "../(_shared)/policy.ts";

// A page may connect to the hall alone. A worker has a policy of its own, so this one may fetch one
// site's declaration and nothing else. It takes no message, and the hall itself calls no site.

export const handler = define.handlers({
  GET({ url }) {
    const address = parse(Site, url.searchParams.get("site"), "The site") + DECLARATION_PATH;
    const script = `fetch(${JSON.stringify(address)}, {
  redirect: "error",
  credentials: "omit",
  referrerPolicy: "no-referrer",
  cache: "no-store",
}).then(async ({ status, body }) => {
  postMessage({ status });
  const reader = body.getReader();
  for (let part; !part?.done;) postMessage(part = await reader.read());
}).catch(reportError);
`;
    return new Response(script, {
      headers: {
        "content-type": "text/javascript; charset=utf-8",
        [POLICY_HEADER]: `default-src 'none'; connect-src ${address}`,
      },
    });
  },
});
