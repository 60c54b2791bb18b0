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
  /** In milliseconds. */
  timeout?: number;
}

/** A result has a few pictures, of up to 1 MB each. */
const MOST_BYTES = 16 << 20;

/** Pi installs no dependencies for a package that it takes from a folder, which then has only `PATH`. */
async function findProgram(): Promise<string> {
  if (process.env.DESKHAND_BIN) return process.env.DESKHAND_BIN;
  const sdk = await import("deskhand").catch(() => undefined);
  return sdk?.executablePath() ?? "deskhand";
}

/** Gives the JSON that it printed, whatever its exit status. */
export async function deskhand<Printed>(args: string[], { input, env, ...rest }: Options = {}): Promise<Printed> {
  const program = await findProgram();
  return new Promise((resolve, reject) => {
    const options = { ...rest, env: { ...process.env, ...env }, maxBuffer: MOST_BYTES };
    const child = execFile(program, ["--json", ...args], options, (error, stdout, stderr) => {
      try {
        resolve(JSON.parse(stdout) as Printed);
      } catch {
        const cause = stderr.trim().split("\n")[0] || `it ended with ${error?.signal ?? error?.code ?? 0}`;
        const fault = error?.code === "ENOENT" ? "was not found" : `gave no JSON (${cause})`;
        reject(rest.signal?.aborted ? error : new Error(`${program} ${fault}.`));
      }
    });
    // If it ends before it has read everything, its own answer says why.
    child.stdin?.on("error", () => {}).end(JSON.stringify(input ?? {}));
  });
}
