import { Calendar } from "fullcalendar";

const events = [
  { title: "Hull survey", start: "2024-05-06", end: "2024-05-09" },
  { title: "Regatta", start: "2024-05-18T14:00" },
  { title: "Crew payday", start: "2024-05-24" },
];

export default function render(main) {
  const headerToolbar = { start: "prev,next today", center: "title", end: "dayGridMonth,listWeek" };
  new Calendar(main, { initialDate: "2024-05-15", height: 540, headerToolbar, events }).render();
}
