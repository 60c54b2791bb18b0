import "quill/dist/quill.snow.css";
import Quill from "quill";

export default function render(main) {
  main.innerHTML = `<h1>Notice to passengers</h1>
    <div id="editor"><h2>Winter hours</h2><p>The café is <strong>closed</strong> on <em>Mondays</em>, and the shop is
      un<u>staffed</u>.</p><ol><li>Bring a flask</li><li>Read the <a href="#">menu</a></li></ol></div>`;
  new Quill("#editor", { theme: "snow" });
}
