/** What the tests share. Importing it keeps them from the developer's config, state and sandboxes. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type App, type DeskhandError, Desktop, executablePath, type SandboxOptions } from "deskhand";

export const ROOT = join(import.meta.dirname, "../../..");
/** For whatever must happen in the end, however busy the machine is. */
export const LONG = { timeout: 60_000 };

// A socket's path must be short.
const folder = mkdtempSync(join(tmpdir(), "dh"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
for (const name of ["DESKHAND_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"]) {
  process.env[name] = join(folder, name.split("_")[1].toLowerCase());
}
// The examples name buttons.
process.env.LANGUAGE = "en";
for (const name of ["DISPLAY", "WAYLAND_DISPLAY", "DESKHAND_CONFIG", "DESKHAND_OCR_MODELS"]) delete process.env[name];

export function newFolder(): string {
  return mkdtempSync(join(folder, "t"));
}

export async function sandbox(t: TestContext, options?: SandboxOptions): Promise<Desktop> {
  const desktop = await Desktop.sandbox(options);
  t.after(() => desktop.close());
  return desktop;
}

/** A GTK form that writes what happens to it in a journal. The system's Python has GTK. */
export function launchForm(desktop: Desktop, ...args: string[]): Promise<App> {
  return desktop.launch("/usr/bin/python3", { args: [join(ROOT, "sdk/python/tests/form_app.py"), ...args], ...LONG });
}

export function journal(desktop: Desktop): unknown[][] {
  const file = join(desktop.home, "journal");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

export async function eventually(read: () => unknown, expected: unknown = true): Promise<void> {
  for (const end = Date.now() + LONG.timeout; ; await sleep(50)) {
    const value = await read();
    try {
      return assert.deepEqual(value, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function thrown<E extends DeskhandError>(
  kind: new (message: string) => E,
  act: () => unknown,
): Promise<E> {
  try {
    await act();
  } catch (error) {
    assert.ok(error instanceof kind, `${act} threw ${error}`);
    return error;
  }
  assert.fail(`${act} threw nothing`);
}

export function sandboxes(env = {}): string[] {
  const options = { env: { ...process.env, ...env }, encoding: "utf8" } as const;
  const listed = JSON.parse(execFileSync(executablePath(), ["--json", "sandbox", "list"], options));
  return listed.data.sandboxes.map(({ name }: { name: string }) => name);
}

export function isRunning(pid: number | undefined): boolean {
  assert.ok(pid);
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Writes a shell script, and gives its path. */
export function script(source: string): string {
  const file = join(newFolder(), "script");
  writeFileSync(file, `#!/bin/sh\n${source}\n`, { mode: 0o755 });
  return file;
}
