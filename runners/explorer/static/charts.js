import { counted, svg } from "./elements.js";

export function histogram(counts, low, high) {
  const [width, height] = [400, 44];
  const step = width / counts.length;
  const tallest = Math.max(...counts, 1);
  const bars = counts.map((count, i) => {
    const size = count && Math.max(1, (height * count) / tallest);
    const chosen = (2 * (i + 1)) / counts.length > low && (2 * i) / counts.length <= high;
    return svg("rect", {
      x: i * step, y: height - size, width: step - 1, height: size, class: chosen ? "first" : "other",
    }, svg("title", {}, counted(count, "pair")));
  });
  const ticks = [["0", 0, "start"], ["1", width / 2, "middle"], ["2", width, "end"]].map(
    ([text, x, anchor]) => svg("text", { x, y: height + 13, "text-anchor": anchor }, text));
  return svg("svg", {
    viewBox: `0 0 ${width} ${height + 16}`, class: "histogram", role: "img",
    "aria-label": "How many pairs lie at each distance",
  }, bars, ticks);
}

// Labels stand in a column beside the plot, in the order of their dots, so that none overlap.
export function sensePlot(points, [first, second]) {
  const [side, margin, width] = [280, 24, 640];
  const middle = [0, 1].map((axis) => {
    const values = points.map((point) => point.at[axis]);
    return (Math.min(...values) + Math.max(...values)) / 2;
  });
  const reach = Math.max(0.5, ...points.flatMap(({ at }) => at.map((v, i) => Math.abs(v - middle[i]))));
  const place = (point, axis) => side / 2 + ((point.at[axis] - middle[axis]) / reach) * (side / 2 - margin);
  const marks = [...points].sort((a, b) => a.at[1] - b.at[1]).map((point, rank) => {
    const [x, y, line] = [place(point, 0), place(point, 1), ((rank + 0.5) * side) / points.length];
    const kind = { [first.id]: "first", [second.id]: "second" }[point.id] ?? "other";
    const other = point.id === first.id ? second.id : point.id;
    const label = point.sense.length > 48 ? `${point.sense.slice(0, 47)}…` : point.sense;
    return svg("a", { href: `#pair?a=${first.id}&b=${other}` },
      svg("title", {}, `${point.sense}, ${counted(point.notes, "note")}`),
      svg("path", { d: `M${x},${y} L${side},${line} h8` }),
      svg("circle", { cx: x, cy: y, r: 3 + Math.log2(point.notes + 1) * 1.4, class: kind }),
      svg("text", { x: side + 12, y: line + 4, class: `${kind} ${point.ruled ? "ruled" : ""}` }, label));
  });
  return svg("svg", { viewBox: `0 0 ${width} ${side}`, class: "plot", "aria-label": "The senses" },
    svg("rect", { width: side, height: side, rx: 6, class: "ground" }), marks);
}
