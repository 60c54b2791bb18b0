// The text that is drawn on each canvas, which the DOM does not keep.
const drawn = new WeakMap();

export function watchCanvases() {
  const context = CanvasRenderingContext2D.prototype;
  const { fillText, clearRect } = context;
  context.fillText = function (text, ...rest) {
    drawn.set(this.canvas, [...canvasText(this.canvas), String(text)]);
    fillText.call(this, text, ...rest);
  };
  context.clearRect = function (...area) {
    drawn.delete(this.canvas);
    clearRect.apply(this, area);
  };
}

export function canvasText(canvas) {
  return drawn.get(canvas) ?? [];
}
