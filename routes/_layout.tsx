import { define } from "./(_shared)/define.ts";
import { AgentSlots } from "./(_shared)/desk.tsx";

// A context that pages read is provided here, since `_app` is rendered apart from them.
export default define.page(({ Component, state }) => (
  <AgentSlots state={state}>
    <Component />
  </AgentSlots>
));
