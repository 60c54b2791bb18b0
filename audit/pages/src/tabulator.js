import "tabulator-tables/dist/css/tabulator.css";
import { TabulatorFull } from "tabulator-tables";
import { sailings } from "../fleet.js";

export default function render(main) {
  main.innerHTML = `<h1>Sailings by port</h1><div id="grid"></div>`;
  const columns = [
    { title: "Code", field: "code" },
    { title: "Vessel", field: "boat", headerFilter: "input" },
    { title: "Free seats", field: "seats", bottomCalc: "sum" },
  ];
  const grid = new TabulatorFull("#grid", { data: sailings, columns, height: 420, groupBy: "port" });
  return new Promise((resolve) => grid.on("tableBuilt", resolve));
}
