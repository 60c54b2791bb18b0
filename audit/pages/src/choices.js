import "choices.js/public/assets/styles/choices.css";
import Choices from "choices.js";
import { options } from "../fleet.js";

export default function render(main) {
  main.innerHTML = `<h1>Cargo note</h1>
    <label for="goods">Goods</label><input id="goods" value="timber,salt,wool">
    <label for="class">Handling</label><select id="class"><option>Keep dry</option><option>Refrigerate</option></select>
    <label for="port">Unload at</label><select id="port">${options}</select>`;
  new Choices("#goods", { removeItemButton: true });
  new Choices("#class");
  new Choices("#port").showDropdown();
}
