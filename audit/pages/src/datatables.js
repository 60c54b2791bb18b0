import "datatables.net-dt/css/dataTables.dataTables.css";
import DataTable from "datatables.net-dt";
import { sailings } from "../fleet.js";

export default function render(main) {
  main.innerHTML = `<table class="display"><caption>All departures</caption></table>`;
  const columns = Object.keys(sailings[0]).map((key) => ({ title: key, data: key }));
  new DataTable("table", { data: sailings, columns });
}
