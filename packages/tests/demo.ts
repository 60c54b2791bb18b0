import { Desktop, expect } from "deskhand";

await using desktop = await Desktop.sandbox();
const app = await desktop.launch("gnome-calculator");
for (const key of "12×34=") {
  await app.getByRole("button", { name: key }).click();
}
await expect(app).toContainText("408", { timeout: 30_000 });
console.log(await desktop.see());
