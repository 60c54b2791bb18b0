import "tom-select/dist/css/tom-select.css";
import TomSelect from "tom-select";
import { options } from "../fleet.js";

export default function render(main) {
  main.innerHTML = `<h1>Plan a cruise</h1>
    <label for="home">Home port</label><select id="home"><option>Lerwick</option><option>Stromness</option></select>
    <label for="calls">Ports of call</label><select id="calls" multiple>${options}</select>`;
  new TomSelect("#home");
  const calls = new TomSelect("#calls", { items: ["Bergen", "Cádiz"], plugins: ["remove_button"] });
  calls.focus();
}
