import "nouislider/dist/nouislider.css";
import noUiSlider from "nouislider";

export default function render(main) {
  main.innerHTML = `<h1>Price range</h1><div id="range" style="margin: 80px 40px"></div><button>Show fares</button>`;
  noUiSlider.create(main.querySelector("#range"), {
    start: [15, 70],
    range: { min: 0, max: 100 },
    tooltips: true,
    pips: { mode: "count", values: 3, density: 10 },
    handleAttributes: [{ "aria-label": "Lowest" }, { "aria-label": "Highest" }],
  });
}
