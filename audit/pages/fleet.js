// Sample data that the pages share.
export const ports = ["Aberdeen", "Bergen", "Cádiz", "Dunkirk", "Esbjerg", "Falmouth"];

const boats = ["Puffin", "Gannet", "Petrel", "Fulmar", "Skua", "Tern", "Shag", "Eider"];

export const sailings = Array.from({ length: 48 }, (_, index) => ({
  code: `S${100 + index}`,
  boat: boats[index % boats.length],
  port: ports[index % ports.length],
  seats: 20 + ((index * 7) % 90),
}));

export const options = ports.map((port) => `<option>${port}</option>`).join("");
