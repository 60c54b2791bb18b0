import "@xterm/xterm/css/xterm.css";
import { Terminal } from "@xterm/xterm";

export default function render(main) {
  main.innerHTML = `<h1>Engine console</h1><div id="console"></div>`;
  const terminal = new Terminal({ rows: 12 });
  terminal.open(main.querySelector("#console"));
  const output = "$ status\r\nport engine \x1b[32mrunning\x1b[0m\r\nbilge pump \x1b[31mstopped\x1b[0m\r\n$ ";
  return new Promise((resolve) => terminal.write(output, resolve));
}
