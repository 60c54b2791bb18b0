/** Runs the deskhand program. Every call is one process, so ending it cancels the call and nothing stays behind. */

import { execFile } from "node:child_process";

export interface Failure {
  message: string;
  hint: string;
  details?: { switched_off?: boolean };
}

export interface Envelope<Data> {
  data?: Data;
  error?: Failure;
}

export interface Options {
  input?: unknown;
  cwd?: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** A batch may return a picture for each of its steps. */
const MOST_BYTES = 128 << 20;

/** Gives the JSON that it printed, whatever its exit status. */
export function deskhand<Printed>(args: string[], { input, cwd, env, signal }: Options = {}): Promise<Printed> {
  const program = process.env.DESKHAND_BIN || "deskhand";
  return new Promise((resolve, reject) => {
    const options = { cwd, signal, env: { ...process.env, ...env }, maxBuffer: MOST_BYTES };
    const child = execFile(program, ["--json", ...args], options, (error, stdout) => {
      try {
        resolve(JSON.parse(stdout) as Printed);
      } catch {
        const missing = `${program} was not found. Install deskhand, or set DESKHAND_BIN to its path.`;
        reject(error?.code === "ENOENT" ? new Error(missing) : (error ?? new Error(`${program} printed no JSON.`)));
      }
    });
    // If it ends before it has read everything, its own answer says why.
    child.stdin?.on("error", () => {}).end(JSON.stringify(input ?? {}));
  });
}
