/** A desktop, and the apps on it. */

/// <reference lib="esnext.disposable" preserve="true" />

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Connection, type Hello } from "./connection.ts";
import { executablePath } from "./executable.ts";
import { type AppLaunchOptions, DesktopOperations } from "./generated/desktop.ts";
import { InvalidArgsError } from "./generated/errors.ts";
import type { SeeOptions } from "./generated/window.ts";
import { Scope } from "./locator.ts";
import type { Json, Result } from "./result.ts";
import { type CallOptions, given, onlyKnown, run } from "./runner.ts";
import * as wire from "./wire.ts";

interface ConnectionOptions {
  /** Another machine, as `user@machine`, which is reached through ssh. */
  host?: string | undefined;
  /** A session with a name has its own last window, and keeps a trace. */
  session?: string | undefined;
  /** Added to the environment of deskhand, and of the apps that it launches on this machine. */
  env?: Record<string, string> | undefined;
  /** The deskhand program, in place of `executablePath()`. */
  executable?: string | undefined;
}

export interface DesktopOptions extends ConnectionOptions {
  /** The name of a sandbox that is running. */
  sandbox?: string | undefined;
}

export interface SandboxOptions extends ConnectionOptions {
  size?: readonly [width: number, height: number] | undefined;
  /** A folder that the home starts as a copy of. */
  homeFrom?: string | undefined;
  windowManager?: string | undefined;
  /** How long it may take to start, in ms [default: 60000] */
  timeout?: number | undefined;
}

export interface AppTarget {
  pid?: number | undefined;
  windowId?: string | undefined;
  windowTitle?: string | undefined;
}

/** The arguments of `sandbox start`, by the options that `Desktop.sandbox` gives to the constructor. */
const newSandboxes = new WeakMap<DesktopOptions, string[]>();

/**
 * The person's own desktop, or that of another `host`, or a running `sandbox`. Every operation is a method. One that names
 * no window uses the one that its session last named. Calls that are not awaited in turn run side by side.
 */
export class Desktop extends DesktopOperations implements AsyncDisposable {
  #connection: Connection;
  /** The target of each app that `launch` gave. */
  #launched: Json[] = [];

  constructor(options: DesktopOptions = {}) {
    super();
    const { env, executable, ...where } = onlyKnown(options, "host", "sandbox", "session", "env", "executable");
    const args = [...flags(where), "driver", "serve", ...(newSandboxes.get(options) ?? [])];
    this.#connection = new Connection(executable ?? executablePath(), args, env);
  }

  /** A new, invisible desktop with a home of its own. It ends with its apps when it is closed, or this process ends. */
  static async sandbox(options: SandboxOptions = {}): Promise<Desktop> {
    onlyKnown(options, "size", "homeFrom", "windowManager", "timeout", "host", "session", "env", "executable");
    const { size, homeFrom, windowManager, timeout = 60_000, ...rest } = options;
    const start = {
      size: size && [size].flat().join("x"),
      "home-from": homeFrom,
      "window-manager": windowManager,
      timeout: wire.milliseconds(timeout),
    };
    newSandboxes.set(rest, ["--new-sandbox", "--", ...flags(start), ...(homeFrom == null ? ["--private-home"] : [])]);
    return await new Desktop(rest).ready();
  }

  /** Waits until it is connected. Calls do so by themselves. */
  async ready(): Promise<this> {
    await this.#connection.ready();
    return this;
  }

  /** Cancels any running calls. A sandbox that `Desktop.sandbox` started has ended when this resolves. */
  async close(): Promise<void> {
    await this.#connection.close();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  override toString(): string {
    return "Desktop";
  }

  /** The deskhand program in use. */
  get executable(): string {
    return this.#connection.executable;
  }

  /** The name for `--sandbox`, if this desktop is a sandbox. */
  get sandboxName(): string | undefined {
    return this.#sandbox?.name;
  }

  /** The variables that name this sandbox's display, buses and folders. Empty for another desktop. */
  get env(): Record<string, string> {
    return { ...this.#sandbox?.env };
  }

  /** The home folder of a sandbox that has its own. With `host`, it is on that machine. */
  get home(): string {
    const home = this.#sandbox?.home;
    if (!home) throw new InvalidArgsError("This desktop has no private home.", "Make one with Desktop.sandbox().");
    return home;
  }

  /** Ends the sandbox's apps, and puts a private home back as it started. */
  async reset(): Promise<void> {
    await this.#manageSandbox("reset");
  }

  /** The address of a page that shows the sandbox live. */
  async view(): Promise<string> {
    return (await this.#manageSandbox("view")).url as string;
  }

  /** Starts an app, or uses the one that is running, and waits until its window can be read. */
  async launch(name: string, options: Omit<AppLaunchOptions, "waitReady"> = {}): Promise<App> {
    onlyKnown(options, "args", "open", "newInstance", "cdp", "foreground", "timeout", "signal");
    const before = (await this.windowList()).windows;
    const { pid, window } = await this.appLaunch(name, { ...options, waitReady: true });
    const target = given({ pid, mainWindow: window?.id });
    if (window) {
      this.#launched.push(target);
      // Once its window has closed, an app goes on to another of its process. That must not be another document.
      if (before.some((old) => old.pid === pid && old.id !== window.id && !old.modal)) {
        for (const own of this.#launched) if (own.pid === pid) own.windowId = own.mainWindow;
      }
    }
    return new App(this, target);
  }

  /** A running app, or one window. It is looked up at each call. */
  app(name: string, target?: AppTarget): App;
  app(target: AppTarget): App;
  app(first: string | AppTarget, second: AppTarget = {}): App {
    const [app, rest] = typeof first === "string" ? [first, second] : [undefined, first ?? {}];
    const target = given({ app, ...onlyKnown(rest, "pid", "windowId", "windowTitle") });
    if (Object.keys(target).length > 0) return new App(this, target);
    throw new InvalidArgsError("No app is named.", "Give a name, pid, windowId or windowTitle.");
  }

  /** A whole screen at full size, as PNG. */
  async screenshot(options: { screen?: number | undefined } = {}): Promise<Uint8Array> {
    return await screenshot(this, { screen: onlyKnown(options, "screen").screen ?? 0 });
  }

  /**
   * Any operation, with its parameters as a batch step has them. `raw` has the result's data. With `agent`, the call is
   * read and restricted as a model's tool call is.
   */
  async call(op: string, params: Json = {}, options: CallOptions & { agent?: boolean } = {}): Promise<Result> {
    const { agent, signal } = onlyKnown(options, "agent", "signal");
    return wire.result(await this.#connection.request({ op, params, agent }, signal));
  }

  async [run]<R extends Result>(op: string, { signal, ...options }: Json & CallOptions): Promise<R> {
    return wire.result(await this.#connection.request({ op, params: wire.params(op, options) }, signal), op) as R;
  }

  get #sandbox(): Hello["sandbox"] {
    const { hello } = this.#connection;
    if (!hello) throw new InvalidArgsError("This Desktop is not connected.", "Await its ready() first.");
    return hello.sandbox;
  }

  async #manageSandbox(verb: string): Promise<Json> {
    // Without a name, the command would go to the sandbox called "default".
    if (!(await this.#connection.ready()).sandbox) {
      throw new InvalidArgsError(`Only a sandbox has ${verb}.`, "Use Desktop.sandbox() or new Desktop({ sandbox }).");
    }
    return wire.result(await this.#connection.request({ command: ["sandbox", verb] })).raw;
  }
}

/** An app on a desktop. Every operation that takes a window is a method, and goes to this app's. */
export class App extends Scope {
  #desktop: Desktop;
  #target: Json;

  constructor(desktop: Desktop, target: Json) {
    super();
    this.#desktop = desktop;
    this.#target = target;
  }

  override toString(): string {
    return `App(${JSON.stringify({ ...this.#target, mainWindow: undefined })})`;
  }

  /** Its process, if it was launched or named by that. */
  get pid(): number | undefined {
    return this.#target.pid as number | undefined;
  }

  /** The window of this app whose title has this text. */
  window(title: string): App {
    if (typeof title !== "string")
      throw new InvalidArgsError("No title is given.", "Give a part of the window's title.");
    const { app, pid } = this.#target;
    return new App(this.#desktop, { ...(app || pid ? given({ app, pid }) : this.#target), windowTitle: title });
  }

  /** The window at full size, as PNG, even if it is covered. */
  async screenshot(): Promise<Uint8Array> {
    return await screenshot(this, { noElements: true });
  }

  [run]<R extends Result>(op: string, options: Json): Promise<R> {
    return this.#desktop[run](op, { ...this.#target, ...given(options) });
  }
}

function flags(options: object): string[] {
  return Object.entries(given(options)).map(([name, value]) => `--${name}=${value}`);
}

/** An inline picture is made for a model, and so may be shrunk or lossy. */
async function screenshot(scope: Scope, options: SeeOptions): Promise<Uint8Array> {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-"));
  try {
    const file = join(folder, "screenshot.png");
    await scope.see({ ...options, screenshot: file });
    return await readFile(file);
  } finally {
    await rm(folder, { recursive: true });
  }
}
