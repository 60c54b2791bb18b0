/** The driver: how it starts, ends and fails, and what it leaves behind. */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as deskhand from "deskhand";
import { Desktop, DriverError, executablePath } from "deskhand";
import {
  eventually,
  isRunning,
  journal,
  launchForm,
  newFolder,
  sandbox,
  sandboxes,
  script,
  thrown,
} from "./support.ts";

const AGES = 3_500_000;

/** A driver that gives one reply, in two pieces, after lines that this SDK does not know. */
function standIn(envelope: object): Desktop {
  const reply = JSON.stringify({ id: 1, envelope, text: "said", later: 1 });
  const executable = script(`echo '{"deskhand_driver": 1, "later": 1}'; read request
    printf '%s\\n' '{"id": 1, "progress": 1}' '[]' 'not JSON'
    printf %s '${reply.slice(0, 20)}'; sleep 0.1; echo '${reply.slice(20)}'`);
  return new Desktop({ executable });
}

test("every operation is a method, and every error code a class", () => {
  const schema = JSON.parse(
    execFileSync(executablePath(), ["driver", "schema"], { encoding: "utf8", maxBuffer: 1 << 26 }),
  );
  const inherited = Object.getPrototypeOf(Desktop.prototype);
  for (const { name } of schema.operations) {
    const method = name.replace(/_(.)/g, (_: string, letter: string) => letter.toUpperCase());
    assert.ok(inherited[method] && !Object.hasOwn(Desktop.prototype, method), method);
  }
  const classes = Object.values(deskhand).filter((own) => own.prototype instanceof deskhand.DeskhandError);
  const codes = classes.map((own) => new (own as typeof deskhand.DeskhandError)("").code);
  assert.deepEqual(new Set(codes), new Set(schema.error_codes));
});

test("a missing or mismatched program is explained", async () => {
  const cases: [string, RegExp][] = [
    [join(newFolder(), "absent"), /absent could not start/],
    [script("echo unrecognized subcommand >&2; exit 2"), /too old.*status 2.*unrecognized subcommand/],
    [script(`echo '{"deskhand_driver": 2, "version": "9.0"}'; cat`), /deskhand 9.0, with version 2.*needs version 1/],
  ];
  for (const [executable, message] of cases) {
    const desktop = new Desktop({ executable });
    assert.match((await thrown(DriverError, () => desktop.see())).message, message);
    await desktop.close();
  }
});

test("what a newer program adds is kept", async () => {
  const data = { ui_elements: [{ role: "hologram", bounds: null }], mood: "good" };
  const seen = await standIn({ success: true, data, later: 1 }).see();
  const [{ role, bounds }] = seen.uiElements ?? [];
  assert.deepEqual([role, bounds, seen.raw.mood, String(seen)], ["hologram", undefined, "good", "said"]);

  const error = { code: "TOO_LATE", message: "m", hint: "h", retry_safe: false };
  const { code, hint, retrySafe } = await thrown(deskhand.DeskhandError, () =>
    standIn({ success: false, error }).see(),
  );
  assert.deepEqual([code, hint, retrySafe], ["TOO_LATE", "h", false]);
});

test("data that an app has made keeps its own keys, and its nulls", async () => {
  for (const value of [{ snake_case: null }, null]) {
    assert.deepEqual((await standIn({ success: true, data: { value } }).browserEval("x")).value, value);
  }
});

test("bad arguments are refused, and leave nothing", async () => {
  await thrown(deskhand.InvalidArgsError, () => Desktop.sandbox({ size: [1, 1] }));
  await thrown(deskhand.DesktopUnavailableError, () => new Desktop({ sandbox: "absent" }).see());
  assert.deepEqual(sandboxes(), []);

  const desktop = await new Desktop().ready();
  const misuses = [
    () => new Desktop({ sandBox: "mine" } as never),
    () => desktop.type("\ud800"),
    () => desktop.type(new Uint8Array(1) as never),
    () => desktop.see({ timeout: "2s" as never }),
    () => desktop.call("no_such_operation"),
    () => desktop.home,
    () => desktop.reset(),
  ];
  for (const misuse of misuses) await thrown(deskhand.InvalidArgsError, misuse);
  await desktop.close();
  assert.match((await thrown(DriverError, () => desktop.see())).message, /closed/);
});

test("a sandbox has its own home, and has ended once it is disposed of", async (t) => {
  const homeFrom = newFolder();
  writeFileSync(join(homeFrom, "seed.txt"), "seed");
  const desktop = await sandbox(t, { homeFrom });
  const first = await launchForm(desktop);
  const other = new Desktop({ sandbox: desktop.sandboxName });
  await other.app("form").getByText("Agree").click();
  await other.close();
  await eventually(() => journal(desktop), [["agree", true]]);

  await desktop.reset();
  const seed = readFileSync(join(desktop.home, "seed.txt"), "utf8");
  assert.deepEqual([journal(desktop), seed, isRunning(first.pid)], [[], "seed", false]);

  const second = await launchForm(desktop);
  await desktop[Symbol.asyncDispose]();
  assert.deepEqual([sandboxes(), isRunning(second.pid), existsSync(desktop.home)], [[], false, false]);
});

for (const [ending, last] of [
  ["is killed", `await desktop.sleep({ duration: ${AGES} })`],
  ["forgets to close it", ""],
]) {
  test(`a sandbox ends when its program ${ending}`, async () => {
    const source = `const desktop = await (await import("deskhand")).Desktop.sandbox(); console.log(desktop.home); ${last}`;
    const node = spawn(process.execPath, ["--input-type=module", "-e", source], { cwd: import.meta.dirname });
    node.stderr.pipe(process.stderr);
    const exit = once(node, "exit");
    const home = String(await Promise.race([once(node.stdout, "data"), exit])).trim();
    if (last) node.kill("SIGKILL");

    assert.deepEqual(await exit, last ? [null, "SIGKILL"] : [0, null]);
    await eventually(() => [sandboxes(), existsSync(home)], [[], false]);
  });
}

test("a dead driver fails the calls that wait", async (t) => {
  const pid = join(newFolder(), "pid");
  const desktop = await sandbox(t, { executable: script(`echo $$ >${pid}; exec '${executablePath()}' "$@"`) });
  const waiting = thrown(DriverError, () => desktop.sleep(AGES));
  assert.deepEqual((await desktop.windowList()).windows, []);

  process.kill(Number(readFileSync(pid, "utf8")), "SIGKILL");

  const { retrySafe, message } = await waiting;
  assert.ok(!retrySafe && message.includes("SIGKILL"), message);
  assert.ok((await thrown(DriverError, () => desktop.see())).retrySafe);
  await eventually(sandboxes, []);
});

test("a signal cancels a call, which tells whether input was sent", async (t) => {
  const desktop = await sandbox(t);
  const app = await launchForm(desktop);
  const abort = new AbortController();
  const steps = [
    { op: "click", on: "Agree" },
    { op: "sleep", duration_ms: AGES },
  ];
  const batch = thrown(deskhand.TimeoutError, () => app.batch(steps, { signal: abort.signal }));
  await eventually(() => journal(desktop), [["agree", true]]);

  abort.abort();

  const late = await thrown(deskhand.TimeoutError, () => app.click("Agree", { signal: abort.signal }));
  assert.deepEqual([(await batch).retrySafe, late.retrySafe, journal(desktop).length], [false, true, 1]);
});

test("a sandbox on another host", async (t) => {
  const there = { DESKHAND_RUNTIME_DIR: join(newFolder(), "r") };
  // It stands for ssh, and runs the remote end here with a runtime folder of its own.
  const ssh = script(
    `shift $(($# - 3)); DESKHAND_RUNTIME_DIR=${there.DESKHAND_RUNTIME_DIR} exec '${executablePath()}' "$@"`,
  );
  const desktop = await sandbox(t, { host: "user@127.0.0.1", env: { DESKHAND_SSH: ssh } });
  const app = await launchForm(desktop);

  await app.getByText("Agree").click();

  await eventually(() => journal(desktop), [["agree", true]]);
  assert.equal(Buffer.from(await app.screenshot()).toString("latin1", 1, 4), "PNG");
  assert.deepEqual([sandboxes(), sandboxes(there)], [[], [desktop.sandboxName]]);
  await desktop.close();
  assert.deepEqual(sandboxes(there), []);
});
