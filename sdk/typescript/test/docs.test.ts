/** The TypeScript examples in the docs pass tsc, and run. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { newFolder, ROOT, sandboxes } from "./support.ts";

const SDK = join(ROOT, "sdk/typescript");
// An example that is a test must report by itself, and not to this run.
const env = { ...process.env, NODE_TEST_CONTEXT: undefined };

for (const page of ["docs/sdk.md", "sdk/typescript/README.md"]) {
  test(page, () => {
    const examples = [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n(.*?)^```/gms)];
    assert.ok(examples.length > 0);
    const cwd = newFolder();
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(SDK, join(cwd, "node_modules/deskhand"));
    const compilerOptions = { noEmit: false, typeRoots: [join(SDK, "node_modules/@types")] };
    const config = { extends: join(SDK, "tsconfig.json"), compilerOptions, include: ["*.mts"] };
    writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(config));
    for (const [index, [, source]] of examples.entries()) writeFileSync(join(cwd, `${index}.mts`), source);

    for (const program of [join(SDK, "node_modules/typescript/bin/tsc"), ...examples.map((_, i) => `${i}.mjs`)]) {
      const { status, stdout, stderr } = spawnSync(process.execPath, [program], { cwd, env, encoding: "utf8" });
      assert.equal(status, 0, `${program}: ${stdout}${stderr}`);
    }
    assert.deepEqual(sandboxes(), []);
  });
}
