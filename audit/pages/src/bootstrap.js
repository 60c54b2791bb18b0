import "bootstrap/dist/css/bootstrap.css";
import { Dropdown } from "bootstrap";

export default function render(main) {
  main.innerHTML = `
    <nav><ol class="breadcrumb"><li class="breadcrumb-item"><a href="#">Harbour</a></li>
      <li class="breadcrumb-item active">Bookings</li></ol></nav>
    <h1>Crossings <span class="badge text-bg-secondary">12 open</span></h1>
    <div class="alert alert-warning" role="alert">Do <strong>not</strong> board before the <em>green</em> light.
      Quote <code>GATE4</code> or press <kbd>Help</kbd>, <mark>today</mark> <small>only</small>.</div>
    <div class="nav nav-tabs" role="tablist">
      <button class="nav-link active" role="tab" aria-selected="true">Passengers</button>
      <button class="nav-link" role="tab">Freight</button></div>
    <div class="tab-content mb-3"><div class="tab-pane active" role="tabpanel">Foot passengers check in upstairs.</div>
      <div class="tab-pane" role="tabpanel">Lorries queue at the weighbridge.</div></div>
    <div class="input-group mb-3"><span class="input-group-text">Fare</span>
      <input class="form-control" aria-label="Amount" value="18.50"><span class="input-group-text">euros</span></div>
    <div class="form-check form-switch"><input class="form-check-input" type="checkbox" id="bike" checked>
      <label class="form-check-label" for="bike">Bringing a bicycle</label></div>
    <div class="progress my-3" role="progressbar" aria-label="Deck load" aria-valuenow="65">
      <div class="progress-bar" style="width: 65%">65% loaded</div></div>
    <p class="invisible">Invisible surcharge applies</p><p class="visually-hidden">Spoken hint</p>
    <div class="collapse">Collapsed refund terms</div>
    <div class="dropdown"><button class="btn btn-primary dropdown-toggle" data-bs-toggle="dropdown">Manage</button>
      <div class="dropdown-menu"><h6 class="dropdown-header">This ticket</h6>
        <a class="dropdown-item" href="#">Change date</a><a class="dropdown-item disabled">Upgrade cabin</a></div></div>`;
  new Dropdown(main.querySelector(".dropdown-toggle")).show();
}
