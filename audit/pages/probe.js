// Loads one page, and then reports its visible text to the audit's server whenever that asks.
import { watchCanvases } from "./canvas-text.js";
import { survey } from "./survey.js";

async function tell(answer) {
  const reply = await fetch("/answer", { method: "POST", body: JSON.stringify(answer) });
  return reply.json();
}

async function load() {
  const { page } = document.querySelector("script[data-page]").dataset;
  const address = `/${page}.js`;
  const { default: render } = await import(address);
  await render(document.querySelector("main"));
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return {};
}

async function attempt(step) {
  try {
    return await step();
  } catch (error) {
    return { error: String(error) };
  }
}

watchCanvases();
let order = await tell(await attempt(load));
while (!order.open) order = await tell(await attempt(survey));
location.replace(order.open);
