/** Locators, assertions and results, on a real app that keeps a journal. */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import * as deskhand from "deskhand";
import { type ExpectOptions, expect } from "deskhand";
import { eventually, journal, LONG, launchForm, newFolder, sandbox, thrown } from "./support.ts";

const NOW = { timeout: 0 };

/** Runs an assertion as it is, and with `not`. */
function bothWays<A extends { not: A }>(assertions: A, claim: (own: A, options: ExpectOptions) => Promise<void>) {
  return [assertions, assertions.not].map((own) => (options: ExpectOptions) => claim(own, options));
}

test("a form is filled in, by locators that were made before it", async (t) => {
  const desktop = await sandbox(t);
  const name = desktop.app("form").getByRole("textbox", { name: "Name" });
  const app = await launchForm(desktop);

  assert.equal((await name.setValue("Zoë")).effect, "confirmed");
  await app.getByText("Agree").click();
  await app.click("button:Ask");
  await app.getByRole("button", { name: "Proceed" }).click({ waitFor: LONG.timeout });

  const events = [["Name", "Zoë"], ["agree", true], ["clicked", "Ask"], ["answered"]];
  await eventually(() => journal(desktop).slice(-4), events);
  assert.deepEqual([await name.value(), await name.text()], ["Zoë", "Zoë"]);
  // JSON does not escape a line separator.
  await name.setValue("a\u2028b");
  assert.equal(await name.value(), "a\u2028b");
  assert.equal((await app.is("Locked", { property: "enabled" })).result, false);
});

test("an app keeps to its window beside a dialog", async (t) => {
  const desktop = await sandbox(t);
  const app = await launchForm(desktop);
  await app.getByText("Suggest").click();
  await expect(app.window("Question")).toContainText("Really?", LONG);
  await app.window("Question").windowFocus({ foreground: true });

  assert.equal((await app.see(LONG)).window?.title, "Form");
  await app.getByText("Proceed").click();

  await eventually(() => journal(desktop).at(-1), ["answered"]);
});

test("a locator is strict, and its names stay literal", async (t) => {
  const desktop = await sandbox(t);
  const names = ['Say "hi"', "button:Start", "e1", "two\nlines", "--help", "保存 🙂"];
  const app = await launchForm(desktop, ...names);
  const remove = app.getByRole("button", { name: "Delete" });

  const error = await thrown(deskhand.AmbiguousTargetError, () => remove.click());
  assert.deepEqual([error.code, error.retrySafe, error.effect], ["AMBIGUOUS_TARGET", true, "refused"]);
  assert.ok(error.hint.includes("near") && String(error).includes(error.hint) && inspect(error).includes("hint:"));
  assert.match(`${error.stack}`, /^AmbiguousTargetError: [\s\S]*locators\.test\.ts/);
  const misuses = [
    () => remove.nth(0),
    () => remove.first().near("Bob"),
    () => app.getByRole("buton", { name: "Start" }),
    () => app.getByRole("button", { name: " " }),
    () => app.getByRole("button", "Start" as never),
    () => app.getByRole("button", { name: /Start/ as never }),
    () => app.window(undefined as never),
    () => app.press("a", "b" as never),
    () => app.click("Agree", { on: "Start" }),
    () => app.click("Agree", { nearr: "Bob" } as never),
    () => app.click("Delete", { nth: Number.NaN }),
    () => expect(app).toContainText(undefined as never),
  ];
  for (const misuse of misuses) await thrown(deskhand.InvalidArgsError, misuse);
  assert.deepEqual(journal(desktop), []);

  const locators = [remove.near("Bob"), remove.nth(3), remove.first(), ...names.map((name) => app.getByText(name))];
  for (const locator of locators) await locator.click();
  await eventually(
    () => journal(desktop).map(([, who]) => who),
    ["Delete Bob", "Delete Carol", "Delete Ada", ...names],
  );
  assert.deepEqual(await Promise.all([remove, remove.first(), remove.nth(4)].map((own) => own.count())), [3, 1, 0]);
});

test("an action that did not take throws", async (t) => {
  const desktop = await sandbox(t);
  const app = await launchForm(desktop);
  const code = app.getByRole("textfield", { name: "Code" });

  const partial = await thrown(deskhand.ActionFailedError, () => code.type("abcdef"));
  assert.deepEqual([partial.effect, partial.retrySafe, journal(desktop).at(-1)], ["partial", false, ["Code", "abc"]]);
  assert.match(String(partial.result), /^partial/);
  const noop = await thrown(deskhand.ActionFailedError, () => code.type("x"));
  assert.deepEqual([noop.effect, journal(desktop).at(-1)], ["suspected_noop", ["Code", "abc"]]);

  await thrown(deskhand.NotActionableError, () => app.getByText("Locked").click({ waitFor: 0 }));
  await thrown(deskhand.NotSupportedError, () => app.getByText("Pin").text());
  const steps = ["Agree", "Nowhere"].map((on) => ({ op: "click", on }));
  const batch = await thrown(deskhand.ElementNotFoundError, () => app.batch(steps));
  assert.deepEqual([(batch.result as deskhand.BatchResult).failedStep, batch.retrySafe], [2, false]);
});

test("expect waits, and then says what it saw", async (t) => {
  const app = await launchForm(await sandbox(t));
  const [name, status] = [app.getByText("Name"), app.getByRole("text").first()];
  await Promise.all([expect(app).toContainText("Finished", LONG), app.getByText("Start").click()]);
  await name.type("Ada");

  const cases = [
    bothWays(expect(app), (it, wait) => it.toContainText("Finished", wait)),
    bothWays(expect(app).not, (it, wait) => it.toContainText("Idle", wait)),
    bothWays(expect(name), (it, wait) => it.toHaveValue("Ada", wait)),
    bothWays(expect(name).not, (it, wait) => it.toHaveValue("Ad", wait)),
    bothWays(expect(status), (it, wait) => it.toHaveText(/finished \d+/gi, wait)),
    bothWays(expect(status).not, (it, wait) => it.toHaveText(/Finished|42/, wait)),
    bothWays(expect(status), (it, wait) => it.toContainText("42", wait)),
    bothWays(expect(status).not, (it, wait) => it.toContainText("4.", wait)),
    bothWays(expect(app.getByText("Agree")).not, (it, wait) => it.toBeChecked(wait)),
    bothWays(expect(name), (it, wait) => it.toBeEnabled(wait)),
    bothWays(expect(name), (it, wait) => it.toBeVisible(wait)),
    bothWays(expect(app.getByText("Locked")), (it, wait) => it.toBeDisabled(wait)),
    bothWays(expect(app.getByText("Idle")), (it, wait) => it.toBeHidden(wait)),
    bothWays(expect(app.getByText("Delete")), (it, wait) => it.toHaveCount(3, wait)),
  ];
  for (const [holds, opposite] of cases) {
    await holds(LONG);
    await assert.rejects(opposite(NOW), assert.AssertionError);
  }
  await assert.rejects(
    expect(status).toHaveText("Idle", NOW),
    /to have the text 'Idle', and waited 0 ms.\n.*Finished 42/,
  );
  assert.equal((await app.verify({ text: "Idle", timeout: 300 })).success, false);
});

test("what is unknown passes neither way", async (t) => {
  const desktop = await sandbox(t);
  const app = await launchForm(desktop, "--canvas");
  await eventually(async () => String(await app.see(LONG)).includes("opaque"));
  const drawn = app.getByText("Drawn words only");

  const cases = [
    bothWays(expect(app), (it, wait) => it.toContainText("Drawn words", wait)),
    bothWays(expect(drawn), (it, wait) => it.toBeVisible(wait)),
    bothWays(expect(drawn), (it, wait) => it.toHaveCount(0, wait)),
    bothWays(expect(app.getByText("Pin")), (it, wait) => it.toHaveText("1234", wait)),
    bothWays(expect(app.getByText("Delete")), (it, wait) => it.toBeEnabled(wait)),
    bothWays(expect(desktop.app("no-such-app")), (it, wait) => it.toContainText("Idle", wait)),
    bothWays(expect(desktop.app("no-such-app")), (it, wait) => it.toBeHidden(wait)),
  ];
  for (const claim of cases.flat()) await assert.rejects(claim(NOW), assert.AssertionError);
});

test("results are in camelCase, and pictures are bytes", async (t) => {
  const desktop = await sandbox(t, { size: [900, 700] });
  const app = await launchForm(desktop);
  const sizeOf = (png: Uint8Array) => [16, 20].map((offset) => Buffer.from(png).readUInt32BE(offset));
  process.chdir(newFolder());

  const seen = await app.see({ image: true, includeBounds: true, screenshot: "a picture.png", ...LONG });

  const start = seen.uiElements?.find(({ name }) => name === "Start");
  assert.ok(start?.bounds && seen.image && seen.screenshot && Array.isArray(seen.raw.ui_elements));
  assert.ok(String(seen).includes(`${start.id} button "Start"`) && inspect(seen) === String(seen));
  assert.deepEqual([start.value, start.children, start.source], ["", [], undefined]);
  assert.deepEqual(sizeOf(seen.image.data), [seen.image.width, seen.image.height]);
  assert.deepEqual(sizeOf(await app.screenshot()), sizeOf(readFileSync("a picture.png")));
  assert.deepEqual(sizeOf(await desktop.screenshot()), [900, 700]);
  await app.click({ at: [start.bounds.x + 9, start.bounds.y + 9] });
  await eventually(() => journal(desktop), [["clicked", "Start"]]);
});

test("documents of one process are kept apart", async (t) => {
  const desktop = await sandbox(t);
  const files = ["first one.txt", "second.txt"].map((name) => join(desktop.home, name));
  for (const file of files) writeFileSync(file, "");
  const first = await desktop.launch("mousepad", { open: files[0], ...LONG });
  const second = await desktop.launch("mousepad", { args: ["--opening-mode=window", files[1]], ...LONG });
  assert.equal(first.pid, second.pid);

  for (const [index, app] of [first, second].entries()) {
    await app.getByRole("textfield").type(`text ${index}`);
    await app.press("ctrl+s");
  }

  await eventually(() => files.map((file) => readFileSync(file, "utf8").trim()), ["text 0", "text 1"]);
});
