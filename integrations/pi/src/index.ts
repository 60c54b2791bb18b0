/** deskhand for Pi. The tools, their schemas and their behaviour all come from the program; this passes calls on. */

import type { ContextEvent, ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { deskhand, type Envelope, type Failure } from "./deskhand.ts";

type Content = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

interface Tool {
  name: string;
  description: string;
  input_schema: ToolDefinition["parameters"];
}

interface Result {
  content?: Content[];
  isError?: boolean;
  error?: Failure | null;
}

interface Status {
  version: string;
  capabilities: { name: string; available: boolean; detail: string; remedy?: string }[];
}

const NUDGE = "Use desktop_observe and desktop_act, not shell commands, to read or operate desktop apps.";
const USAGE = "Usage: /desktop [jev on|off | reset]";
const KEPT_SCREENSHOTS = 2;

export default async function desktopExtension(pi: ExtensionAPI): Promise<void> {
  const listed = await deskhand<Envelope<{ core_tools: Tool[] }>>(["tools"]);
  const tools = listed.data?.core_tools ?? [];
  let jev = false;
  let used = false;
  let last: Promise<unknown> = Promise.resolve();

  /** One at a time, in order, so that a reset or a shutdown waits for the call in progress. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  }

  const sessionOf = (ctx: ExtensionContext): string => `pi-${ctx.sessionManager.getSessionId()}`;
  const endSession = (ctx: ExtensionContext): Promise<unknown> =>
    inTurn(async () => used && deskhand(["session", "end", sessionOf(ctx)]));

  pi.registerFlag("desktop-foreground", {
    description: "Let desktop tools use your own pointer and keyboard when they ask to",
    type: "boolean",
  });

  for (const { name, description, input_schema } of tools) {
    pi.registerTool({
      name,
      label: name.replace("_", " "),
      description,
      promptGuidelines: name === tools[0].name ? [NUDGE] : [],
      parameters: input_schema,
      executionMode: "sequential",
      execute: (_id, input, signal, _onUpdate, ctx) =>
        inTurn(async () => {
          signal?.throwIfAborted();
          used = true;
          const foreground = pi.getFlag("desktop-foreground") ? ["--allow-foreground"] : [];
          const args = ["tools", "call", name, "--session", sessionOf(ctx), ...foreground];
          const env = { DESKHAND_JEV: jev ? "on" : "off" };
          const { content, isError, error } = await deskhand<Result>(args, { input, cwd: ctx.cwd, env, signal });
          if (error?.details?.switched_off) {
            jev = false;
            ctx.ui.notify(error.message, "warning");
          }
          if (!content) throw new Error(`${error?.message} ${error?.hint}`);
          return { content, isError, details: undefined };
        }),
    });
  }

  pi.registerCommand("desktop", {
    description: "Show the desktop's status; jev on|off for targets by description; reset to forget this session",
    handler: async (args, ctx) => {
      const order = args.trim().split(/\s+/).join(" ");
      if (order === "") {
        const { data, error } = await deskhand<Envelope<Status>>(["status", "--session", sessionOf(ctx)]);
        used = true;
        const own = `session ${sessionOf(ctx)}, JEV ${jev ? "on" : "off"}`;
        ctx.ui.notify(`${data ? describe(data) : error?.message}\n${own}`, data ? "info" : "error");
      } else if (order === "jev on" || order === "jev off") {
        jev = order === "jev on";
        // It makes the daemon try a key again that was refused before.
        if (jev && used) await inTurn(() => deskhand(["session", "start", sessionOf(ctx)]));
        ctx.ui.notify(jev ? "JEV is on: the labels of controls are sent to its gateway." : "JEV is off.", "info");
      } else if (order === "reset") {
        await endSession(ctx);
        ctx.ui.notify("The desktop session starts afresh.", "info");
      } else {
        ctx.ui.notify(USAGE, "warning");
      }
    },
  });

  pi.on("context", ({ messages }) => dropOldScreenshots(messages, new Set(tools.map((tool) => tool.name))));
  pi.on("session_shutdown", async (_event, ctx) => {
    await endSession(ctx);
  });
}

function describe({ version, capabilities }: Status): string {
  const gaps = capabilities.filter(({ available }) => !available);
  const lines = gaps.map(({ name, detail, remedy }) => `missing ${name}: ${detail} ${remedy ?? ""}`);
  return [`deskhand ${version}${gaps.length === 0 ? ": everything works" : ""}`, ...lines].join("\n");
}

/** The messages are Pi's copy for one request, so the stored session keeps its pictures. */
function dropOldScreenshots(messages: ContextEvent["messages"], ours: Set<string>): Partial<ContextEvent> | undefined {
  const results = messages
    .filter((message) => message.role === "toolResult")
    .filter(({ toolName }) => ours.has(toolName));
  const images = results.flatMap(({ content }) => content.filter((block) => block.type === "image"));
  const old = new Set<unknown>(images.slice(0, -KEPT_SCREENSHOTS));
  for (const result of results) {
    result.content = result.content.map((block) =>
      old.has(block) ? { type: "text", text: "(an older screenshot)" } : block,
    );
  }
  return old.size > 0 ? { messages } : undefined;
}
