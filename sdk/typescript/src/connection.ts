/** The connection to a driver: a child process that takes requests and gives replies, as lines of JSON. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { DeskhandError } from "./error.ts";
import { DriverError, TimeoutError } from "./generated/errors.ts";
import { PROTOCOL } from "./generated/tables.ts";
import type { Failure, Json, Reply } from "./result.ts";
import { isPlainObject } from "./runner.ts";
import { encode, exception } from "./wire.ts";

/** A driver has shorter limits of its own. These are for a program that is stuck, or is no driver. */
const START_TIMEOUT_MS = 300_000;
const CLOSE_TIMEOUT_MS = 60_000;
/** How long a driver's pipes may outlast it, since a process that it started may hold them. */
const DRAIN_TIMEOUT_MS = 2_000;
const KEPT_STDERR = 1_000;

/** The driver's first line. */
export interface Hello {
  deskhand_driver?: number;
  version?: string;
  sandbox?: { name: string; home?: string; env?: Record<string, string> };
  error?: Failure;
}

export class Connection {
  readonly executable: string;
  #child: ChildProcessWithoutNullStreams;
  #hello?: Hello;
  #greeted: Promise<void>;
  #exited: Promise<void>;
  /** Each gets its reply, or nothing if the driver ends first. */
  #pending = new Map<number, (reply?: Reply) => void>();
  #lastId = 0;
  #waiters = 0;
  #stderr = "";
  #spawnError?: Error;
  /** Why no more requests are taken. */
  #ended?: string;

  constructor(executable: string, args: string[], env?: Record<string, string>) {
    this.executable = executable;
    // It is detached since Ctrl-C is for this process, which may want to go on using the desktop.
    const child = spawn(executable, args, { env: { ...process.env, ...env }, detached: true, windowsHide: true });
    this.#child = child;
    // If the driver has gone, its end fails the request.
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    this.#exited = new Promise<void>((resolve) => {
      child.on("close", () => resolve());
      child.on("exit", () => setTimeout(resolve, DRAIN_TIMEOUT_MS).unref());
      child.on("error", (error) => {
        this.#spawnError = error;
      });
    }).then(() => this.#end());
    this.#greeted = new Promise((resolve) => {
      const timer = setTimeout(() => child.kill("SIGKILL"), START_TIMEOUT_MS).unref();
      this.#exited.then(resolve);
      this.#onMessage((message) => {
        if (this.#hello) return this.#deliver(message);
        this.#hello = message;
        if (!this.hello) return void child.stdin.end();
        clearTimeout(timer);
        resolve();
      });
    });
    this.#keepAlive(0);
  }

  /** Undefined until the driver has started well. */
  get hello(): Hello | undefined {
    return this.#hello?.deskhand_driver === PROTOCOL && !this.#hello.error ? this.#hello : undefined;
  }

  async ready(): Promise<Hello> {
    if (!this.hello) await this.#wait(this.#greeted);
    if (!this.hello) throw this.#refusal();
    return this.hello;
  }

  async request(request: Json, signal?: AbortSignal): Promise<Reply> {
    const id = ++this.#lastId;
    const line = encode({ id, ...request });
    await this.ready();
    if (this.#ended) throw new DriverError(this.#ended, "Make a new Desktop.");
    if (signal?.aborted) throw new TimeoutError("The call was cancelled.", "Call again.", true, { kind: "cancelled" });
    const cancel = (): unknown => this.#child.stdin.write(encode({ cancel: id }));
    signal?.addEventListener("abort", cancel);
    const answered = new Promise<Reply | undefined>((resolve) => this.#pending.set(id, resolve));
    this.#child.stdin.write(line);
    const reply = await this.#wait(answered);
    signal?.removeEventListener("abort", cancel);
    if (!reply) throw new DriverError(`${this.#ended}`, "Make a new Desktop.", false);
    return reply;
  }

  /** Cancels the calls that are running, and waits until the driver and its sandbox have ended. */
  async close(): Promise<void> {
    const wasOpen = !this.#ended;
    this.#ended ??= "This Desktop is closed.";
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), CLOSE_TIMEOUT_MS);
    await this.#wait(this.#exited);
    clearTimeout(timer);
    // A driver that another's signal has ended has left the cleaning up to its watchdog.
    if (wasOpen && this.hello && (this.#child.exitCode || this.#child.killed)) {
      throw new DriverError(`The driver could not clean up, and ${this.#fate()}`, "See `deskhand sandbox list`.");
    }
  }

  /** Node's readline also ends a line at U+2028, which JSON leaves as it is. */
  #onMessage(take: (message: Json) => void): void {
    let rest = "";
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) take(parse(line));
    });
  }

  #deliver(message: Json): void {
    if (!message.envelope) return;
    const id = message.id as number;
    this.#pending.get(id)?.(message as unknown as Reply);
    this.#pending.delete(id);
  }

  async #wait<T>(promise: Promise<T>): Promise<T> {
    this.#keepAlive(1);
    const value = await promise;
    this.#keepAlive(-1);
    return value;
  }

  /** An idle connection lets Node exit, so a script that forgets to close it still ends, and its sandbox with it. */
  #keepAlive(more: number): void {
    this.#waiters += more;
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...([stdin, stdout, stderr] as Socket[])]) {
      if (this.#waiters > 0) handle.ref();
      else handle.unref();
    }
  }

  #end(): void {
    this.#ended ??= `The driver ${this.#fate()}`;
    for (const stream of this.#child.stdio) stream?.destroy();
    for (const answer of this.#pending.values()) answer();
    this.#pending.clear();
  }

  #fate(): string {
    const { exitCode, signalCode } = this.#child;
    const said = this.#stderr.trim();
    return `ended ${signalCode ? `by ${signalCode}` : `with status ${exitCode}`}.${said && ` It said: ${said}`}`;
  }

  #refusal(): DeskhandError {
    const { deskhand_driver: protocol, version, error } = this.#hello ?? {};
    if (protocol === PROTOCOL && error) return exception(error);
    if (this.#spawnError) {
      const hint =
        "Install the package deskhand with its optional dependencies, or set DESKHAND_BIN to the program's path.";
      return new DriverError(`${this.executable} could not start: ${this.#spawnError.message}.`, hint);
    }
    const problem = protocol
      ? `is deskhand ${version}, with version ${protocol} of the driver protocol. This SDK needs version ${PROTOCOL}.`
      : `did not answer as a driver, and may be too old for this SDK. It ${this.#fate()}`;
    const hint = "Install the package and the program of one release, or check DESKHAND_BIN.";
    return new DriverError(`${this.executable} ${problem}`, hint);
  }
}

function parse(line: string): Json {
  try {
    const message: unknown = JSON.parse(line);
    return isPlainObject(message) ? message : {};
  } catch {
    return {};
  }
}
