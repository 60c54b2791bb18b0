import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";

export default function render(main) {
  main.innerHTML = `
    <sl-alert open>Lifeboat drill at <strong>ten</strong> sharp.</sl-alert>
    <sl-tab-group><sl-tab slot="nav" panel="cabin">Cabin</sl-tab><sl-tab slot="nav" panel="meals">Meals</sl-tab>
      <sl-tab-panel name="cabin">Two berths and a porthole.</sl-tab-panel>
      <sl-tab-panel name="meals">Soup is served all night.</sl-tab-panel></sl-tab-group>
    <sl-input label="Lead guest" value="Marta Silva" help-text="Printed on the key card"></sl-input>
    <sl-select label="Pillow" value="firm"><sl-option value="firm">Firm foam</sl-option>
      <sl-option value="soft">Goose down</sl-option></sl-select>
    <p><sl-checkbox checked>Wake me</sl-checkbox> <sl-switch>Sea view</sl-switch> <sl-badge>Popular</sl-badge></p>
    <sl-details summary="House rules">Folded smoking ban</sl-details>
    <sl-dialog label="Closed tip dialog">Leave a gratuity</sl-dialog>
    <sl-dropdown open><sl-button slot="trigger" caret>Extras</sl-button>
      <sl-menu><sl-menu-item>Spare blanket</sl-menu-item><sl-menu-item type="checkbox" checked>Kettle</sl-menu-item></sl-menu>
    </sl-dropdown>`;
}
