import Chart from "chart.js/auto";

export default function render(main) {
  main.innerHTML = `<h1>Traffic report</h1><div style="width: 600px"><canvas></canvas></div><p>Counted at the gangway.</p>`;
  new Chart(main.querySelector("canvas"), {
    type: "bar",
    data: { labels: ["Spring", "Summer", "Autumn"], datasets: [{ label: "Travellers", data: [20, 60, 40] }] },
    options: { animation: false, scales: { y: { ticks: { stepSize: 30 } } } },
  });
}
