import "flatpickr/dist/flatpickr.css";
import flatpickr from "flatpickr";

export default function render(main) {
  main.innerHTML = `<h1>Pick a sailing</h1><label>Departure <input></label>`;
  flatpickr("input", { defaultDate: "2024-05-15 09:30", enableTime: true }).open();
}
