import type { ComponentChildren, ContextType, JSX } from "preact";
import { Slots } from "../../components/desk/slots.tsx";
import DeskTry from "../../islands/desk_try.tsx";
import { Head } from "../../web/head.ts";
import type { State } from "./define.ts";
import { pageAuditYaml } from "./examples.ts";

/** Fills the pages' slots with the islands that use the browser's key, as this hall's settings allow. */
export function AgentSlots(
  { state, children }: { state: State; children: ComponentChildren },
): JSX.Element {
  const { off = false, trialToken } = state.webmcp ?? {};
  const slots: ContextType<typeof Slots> = {
    tryYourPage() {
      if (state.a2a.members.length === 0) return null;
      return <DeskTry yaml={pageAuditYaml()} />;
    },
  };
  return (
    <Slots.Provider value={slots}>
      {!off && trialToken && (
        <Head>
          <meta http-equiv="origin-trial" content={trialToken} />
        </Head>
      )}
      {children}
    </Slots.Provider>
  );
}
