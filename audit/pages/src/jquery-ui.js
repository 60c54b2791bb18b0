import "jquery-ui-dist/jquery-ui.css";
import $ from "jquery";
import { options } from "../fleet.js";

export default async function render(main) {
  window.jQuery = $;
  await import("jquery-ui-dist/jquery-ui.js");
  main.innerHTML = `
    <div id="tabs"><ul><li><a href="#out">Outward</a></li><li><a href="#back">Homeward</a></li></ul>
      <div id="out">Leaves from the north pier.</div><div id="back">Returns after dusk.</div></div>
    <div id="rules"><h3>Pets</h3><div>Dogs stay on a lead.</div><h3>Luggage</h3><div>Two cases each.</div></div>
    <p><label for="port">Destination</label> <select id="port">${options}</select>
      <label for="adults">Adults</label> <input id="adults" value="2"></p>
    <div id="month"></div><div id="notice" title="Tide notice">Low water delays the noon boat.</div>`;
  $("#tabs").tabs();
  $("#rules").accordion();
  $("#port").selectmenu();
  $("#adults").spinner();
  $("#month").datepicker({ defaultDate: new Date(2024, 4, 15) });
  $("#notice").dialog({ position: { at: "right-200 bottom-150" }, buttons: { Understood() {} } });
}
