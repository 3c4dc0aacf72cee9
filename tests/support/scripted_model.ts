/**
 * A model on loopback that speaks the Anthropic, OpenAI Responses and Gemini APIs. It has a real
 * harness run a list of shell commands, one a turn, and then says that it is done. It keeps no
 * state: the number of tool results in a request says which step is next.
 */

/** What every answer claims to have used. */
export const TOKENS_A_TURN = { input: 100, output: 10 };

/**
 * Serves `steps`, for `await using`. A step is a shell command, or `{ read: PATH }` for the
 * harness's own tool for reading a file, or `{ tool, args }` for one whose name ends in `tool`.
 * `steps` may be a function of the request. With `key`, any
 * other key gets 401. `refuse(request)` may give a Response in place of an answer. `tls` is
 * `{ cert, key }`. `requests` holds all that came, as `{ method, path, key, text }`.
 */
export function scriptedModel({ steps = [], key, refuse, tls } = {}) {
  const requests = [];
  const options = { hostname: "127.0.0.1", port: 0, onListen() {}, ...tls };
  const server = Deno.serve(options, async (incoming) => {
    const { headers, method } = incoming;
    const request = {
      method,
      path: new URL(incoming.url).pathname,
      key: headers.get("x-api-key") ?? headers.get("x-goog-api-key") ??
        headers.get("authorization")?.replace(/^Bearer /, ""),
      text: await incoming.text(),
    };
    // Codex falls back to HTTP at once on this status, and only after retries on any other.
    if (headers.has("upgrade")) return new Response(null, { status: 426 });
    requests.push(request);
    if (key !== undefined && request.key !== key) return refusal(401, "authentication_error");
    const refused = await refuse?.(request);
    if (refused) return refused;
    if (method === "GET" && request.path.endsWith("/models")) {
      return Response.json({ data: [], models: [] });
    }
    const api = APIS.find(({ path }) => method === "POST" && path.test(request.path));
    if (!api) return refusal(404, "not_found_error");
    const body = JSON.parse(request.text);
    const script = typeof steps === "function" ? steps(request) : steps;
    const turn = api.turn(body);
    return api.answer(body, turn === undefined ? undefined : script[turn], `call_${turn}`, request);
  });
  const { port } = server.addr;
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${port}`,
    port,
    requests,
    /** All that the harness has sent, in which to look for what it should not have read. */
    heard: () => requests.map(({ text }) => text).join("\n"),
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

/** A provider's refusal, in a form that all three APIs' clients read. */
export function refusal(status, type, headers = {}) {
  const error = { type, code: status, message: `The scripted model answers ${status}: ${type}` };
  return Response.json({ type: "error", error }, { status, headers });
}

function stream(events) {
  const text = events.map((event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`
  ).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

const DONE = "Done.";

/** The call that carries out `step`, if the harness declares a tool for it. */
function callFor(step, tools) {
  if (step.tool) {
    const tool = tools.find(({ name }) => name?.endsWith(step.tool));
    return tool && { name: tool.name, args: step.args };
  }
  const wanted = step.read ? /^read(_file)?$/i : /^(bash|exec_command|run_shell_command)$/i;
  const tool = tools.find(({ name }) => wanted.test(name));
  if (!tool) return undefined;
  const { required } = tool.input_schema ?? tool.parametersJsonSchema ?? tool.parameters;
  // A strict schema requires every argument, and takes null for those that are optional.
  const isText = (name) => /command|cmd|path|description/i.test(name);
  const args = Object.fromEntries(
    required.map((name) => [name, isText(name) ? step.read ?? step : null]),
  );
  return { name: tool.name, args };
}

const anthropic = {
  path: /\/messages$/,
  turn: ({ tools, messages }) =>
    tools?.length
      ? messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result")
        .length
      : undefined,
  answer({ model, tools }, step, id) {
    const { name, args } = step ? callFor(step, tools) : {};
    const usage = { input_tokens: TOKENS_A_TURN.input, output_tokens: 0 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [] };
    return stream([
      { type: "message_start", message: { ...message, usage } },
      {
        type: "content_block_start",
        index: 0,
        content_block: step
          ? { type: "tool_use", id, name, input: {} }
          : { type: "text", text: "" },
      },
      {
        type: "content_block_delta",
        index: 0,
        delta: step
          ? { type: "input_json_delta", partial_json: JSON.stringify(args) }
          : { type: "text_delta", text: DONE },
      },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: step ? "tool_use" : "end_turn" },
        usage: { output_tokens: TOKENS_A_TURN.output },
      },
      { type: "message_stop" },
    ]);
  },
};

const openai = {
  path: /\/responses$/,
  turn: ({ input }) => input.filter(({ type }) => type?.endsWith("_call_output")).length,
  answer({ model, tools = [] }, step, id) {
    // Codex has no tool for reading. Its default model reaches the shell through `exec` alone.
    const cmd = step?.read ? `cat ${step.read}` : step;
    const call = step && (callFor(step, tools) ?? callFor(cmd, tools));
    const content = [{ type: "output_text", text: DONE, annotations: [] }];
    const ids = { id: `item_${id}`, call_id: id, status: "completed" };
    const item = !step
      ? { type: "message", id: ids.id, role: "assistant", content }
      : call
      ? { type: "function_call", ...ids, name: call.name, arguments: JSON.stringify(call.args) }
      : {
        type: "custom_tool_call",
        ...ids,
        name: "exec",
        input: step.tool
          ? `const { name } = ALL_TOOLS.find(({ name }) => name.endsWith("${step.tool}"));` +
            `text(await tools[name](${JSON.stringify(step.args)}))`
          : `text(await tools.exec_command(${JSON.stringify({ cmd })}))`,
      };
    const { input, output } = TOKENS_A_TURN;
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    return stream([
      { type: "response.created", response: { id: `resp_${id}`, created_at: 0, model } },
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id: `resp_${id}`, status: "completed", usage } },
    ]);
  },
};

const gemini = {
  path: /:(streamG|g)enerateContent$/,
  turn: ({ tools, contents }) =>
    tools?.some(({ functionDeclarations }) => functionDeclarations?.length)
      ? contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse).length
      : undefined,
  answer({ generationConfig, tools }, step, _id, { path }) {
    const functionCall = step &&
      callFor(step, tools.flatMap((tool) => tool.functionDeclarations ?? []));
    // With no model named, Gemini CLI first asks a small one how hard the task is.
    const text = generationConfig?.responseMimeType === "application/json"
      ? JSON.stringify({ complexity_reasoning: DONE, complexity_score: 1 })
      : DONE;
    const { input, output } = TOKENS_A_TURN;
    const answer = {
      candidates: [{
        content: { role: "model", parts: [step ? { functionCall } : { text }] },
        finishReason: "STOP",
      }],
      usageMetadata: {
        promptTokenCount: input,
        candidatesTokenCount: output,
        totalTokenCount: input + output,
      },
    };
    return path.includes(":stream") ? stream([answer]) : Response.json(answer);
  },
};

const APIS = [anthropic, openai, gemini];
