import { type ErrorBody, GuildError } from "../../protocol/errors.ts";
import { parse, quote } from "../../protocol/parse.ts";
import { Declaration, DECLARATION_TOOL } from "../../protocol/settlement/declaration.ts";
import type { Statement } from "../../protocol/settlement/statement.ts";
import type { AgentId, Signer } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { declared, type SiteAction, type SiteTool, toolsOfAction } from "./actions.ts";
import { type StepOptions, Steps } from "./steps.ts";
import { vetCall } from "./vet_call.ts";

export const MCP_PATH = "/guildhall/mcp";
export const PAGE_PATH = "/guildhall/tools";

export interface ParticipantOptions extends StepOptions {
  readonly origin: string;
  readonly signer: Signer;
  readonly actions: Readonly<Record<string, SiteAction>>;
  /** The keys of the halls whose journal it believes. Default: any. */
  readonly halls?: readonly AgentId[];
}

/** A refusal is a value, since WebMCP loses the message of a throw. It says nothing of the step. */
export type Answer = Statement | Declaration | { readonly error: ErrorBody };

/** A tool as MCP and WebMCP both list it. */
export interface Listed {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { type: "object"; [keyword: string]: unknown };
  readonly annotations: { readonly readOnlyHint: boolean };
}

const CALL_SCHEMA: Listed["inputSchema"] = {
  type: "object",
  properties: {
    intent: { type: "object", description: 'The requester\'s signed "intend" command.' },
    acknowledgement: { type: "object", description: "The hall's acknowledgement of the intent." },
    input: { type: "object", description: "The step's arguments, to reserve or execute." },
    files: { type: "object", description: "The outputs that input names, in base64, by digest." },
  },
  required: ["intent", "acknowledgement"],
};

/** A site's tools, apart from any way of reaching them. */
export class Participant {
  readonly #steps: Steps;
  readonly #tools: SiteTool[];

  /** Throws `invalid_input` if the origin or the actions make no valid declaration. */
  static async of(options: ParticipantOptions): Promise<Participant> {
    const { origin, signer, actions } = options;
    const payload = parse(Declaration.shape.payload, {
      version: 1,
      site: origin,
      key: signer.id,
      mcp: MCP_PATH,
      page: PAGE_PATH,
      actions: Object.fromEntries(
        Object.entries(actions).map(([name, action]) => [name, declared(name, action)]),
      ),
    }, "The site");
    return new Participant(options, await sign(signer, "declaration", payload));
  }

  private constructor(
    private readonly options: ParticipantOptions,
    readonly declaration: Declaration,
  ) {
    this.#steps = new Steps(options);
    this.#tools = Object.entries(options.actions).flatMap((entry) => toolsOfAction(...entry));
  }

  get tools(): Listed[] {
    return [
      {
        name: DECLARATION_TOOL,
        description: "This site's signed declaration: what can be taken back of each action.",
        inputSchema: { type: "object", properties: {} },
        annotations: { readOnlyHint: true },
      },
      ...this.#tools.map(({ name, action, move }) => ({
        name,
        description: `The "${move}" move of ${action}, in a Guildhall settlement. ` +
          "It needs a signed, journalled intent, and gives this site's signed statement.",
        inputSchema: CALL_SCHEMA,
        // Even asking writes: a step that was never begun is closed for good.
        annotations: { readOnlyHint: false },
      })),
    ];
  }

  /** Never rejects. */
  async call(name: string, input: unknown): Promise<Answer> {
    try {
      return name === DECLARATION_TOOL ? this.declaration : await this.#statement(name, input);
    } catch (error) {
      if (error instanceof GuildError) return { error: error.toJSON() };
      (this.options.report ?? console.error)(error);
      const message = "The site failed, and the move may or may not have been made.";
      return { error: { code: "internal", message, next: "Ask for the step's status." } };
    }
  }

  async #statement(name: string, input: unknown): Promise<Statement> {
    const { signer, actions, halls } = this.options;
    const tool = this.#tools.find((tool) => tool.name === name);
    if (!tool) {
      throw new GuildError("not_found", `This site has no tool ${quote(name)}.`, {
        next: `Call ${DECLARATION_TOOL}.`,
      });
    }
    const call = await vetCall(input, signer.id, tool);
    if (halls && !halls.includes(call.journalled.hall)) {
      throw new GuildError("wrong_hall", "This site takes no calls that this hall journalled.", {
        next: "Ask the site to admit the hall.",
      });
    }
    const effect = await this.#steps.answer(call, actions[tool.action]!);
    const { intent, body: { plan, step } } = call;
    return await sign(signer, "statement", { plan, step, intent, effect });
  }
}
