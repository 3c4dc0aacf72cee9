import { hallCard } from "../(_a2a)/cards.ts";
import { define } from "../(_shared)/define.ts";

export const handler = define.handlers({ GET: hallCard });
