import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";

const content = `<h2>Ship's log</h2><p>Wind <strong>westerly</strong>, sea <s>calm</s> choppy, course <code>270</code>.</p>
  <ul><li>Passed the lighthouse</li><li>Sighted two seals</li></ul><blockquote>All well aboard.</blockquote>`;

export default function render(main) {
  main.innerHTML = `<button>Bold</button> <button>Quote</button><div id="editor"></div>`;
  new Editor({ element: main.querySelector("#editor"), extensions: [StarterKit], content });
}
