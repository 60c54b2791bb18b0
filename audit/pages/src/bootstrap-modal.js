import "bootstrap/dist/css/bootstrap.css";
import { Modal } from "bootstrap";

export default function render(main) {
  main.innerHTML = `
    <h1>Your tickets</h1><button class="btn btn-danger">Cancel everything</button>
    <div class="modal" id="closed"><div class="modal-dialog"><div class="modal-content">Closed survey dialog</div></div></div>
    <div class="modal" id="open" tabindex="-1"><div class="modal-dialog"><div class="modal-content">
      <div class="modal-header"><h2 class="modal-title">Cancel this crossing?</h2>
        <button class="btn-close" aria-label="Close"></button></div>
      <div class="modal-body"><p>You get <b>half</b> of the fare back, <del>minus</del> <ins>with no</ins> fee.</p>
        <label class="form-label" for="why">Reason</label>
        <textarea class="form-control" id="why">Storm forecast</textarea>
        <input class="form-control mt-2" aria-label="Voucher" placeholder="Six letters">
        <select class="form-select mt-2" aria-label="Refund"><option>Original card</option><option>Credit</option></select></div>
      <div class="modal-footer"><button class="btn btn-secondary">Keep it</button>
        <button class="btn btn-danger">Give it up</button></div></div></div></div>`;
  new Modal("#open").show();
}
