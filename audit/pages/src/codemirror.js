import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";

const doc = `def fare(age, miles):
    # Children pay half.
    price = 4 + miles * 0.25
    if age < 16:
        return price / 2
    return price

print("Total due", fare(34, 60))`;

export default function render(main) {
  main.innerHTML = "<h1>Fare rules</h1>";
  new EditorView({ doc, extensions: [basicSetup, python()], parent: main });
}
