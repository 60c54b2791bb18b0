import Swal from "sweetalert2";

export default function render(main) {
  main.innerHTML = "<h1>Berth allocation</h1><button>Release berth</button>";
  Swal.fire({
    icon: "warning",
    title: "Release berth nine?",
    html: "This <b>cannot</b> be undone.",
    input: "text",
    inputLabel: "Name of the vessel",
    inputValue: "Kittiwake",
    showCancelButton: true,
    confirmButtonText: "Release",
    footer: `<a href="#">Harbour bylaws</a>`,
  });
}
