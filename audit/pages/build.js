// Bundles each page in src, and the probe, into the folder that the first argument names.
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const pages = readdirSync(`${import.meta.dirname}/src`).map((file) => `src/${file}`);
await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: [...pages, "probe.js"],
  entryNames: "[name]",
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  loader: { ".png": "dataurl", ".svg": "dataurl" },
  logLevel: "error",
});
