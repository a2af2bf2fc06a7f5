import type { Layout } from "./geometry";
import { BOX, edgeId, edgePath, shortened } from "./geometry";

export interface Label {
  id: string;
  title: string;
  subtitle: string;
  colour: string;
}

const MARGIN = 48;

/** Built with DOM calls, so that names stay text. */
export function exportSvg(
  name: string,
  labels: Label[],
  edges: [string, string][],
  { places, lanes }: Layout,
) {
  const make = (
    parent: Element | null,
    tag: string,
    attributes: Record<string, string | number>,
  ) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
    return parent?.appendChild(element) ?? element;
  };
  const extent = (axis: "x" | "y", size: number) => {
    const values = Object.values(places).map((place) => place[axis]);
    const start = Math.min(...values) - MARGIN;
    return [start, Math.max(...values) + size + MARGIN - start] as const;
  };
  const [[x, width], [y, height]] = [extent("x", BOX.width), extent("y", BOX.height)];
  const svg = make(null, "svg", {
    viewBox: `${x} ${y} ${width} ${height}`,
    width,
    height,
    "font-family": "sans-serif",
  });
  make(svg, "rect", { x, y, width, height, fill: "#fff" });
  const marker = make(svg, "marker", {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 8,
    markerHeight: 8,
    orient: "auto",
  });
  make(marker, "path", { d: "M0,0L8,4L0,8z", fill: "#8a94a3" });

  for (const edge of edges) {
    const [from, to] = edge.map((id) => places[id]);
    if (!from || !to) continue;
    const d = edgePath(
      from.x + BOX.width,
      from.y + BOX.height / 2,
      to.x,
      to.y + BOX.height / 2,
      lanes[edgeId(...edge)],
    );
    make(svg, "path", { d, fill: "none", stroke: "#8a94a3", "marker-end": "url(#arrow)" });
  }
  for (const { id, title, subtitle, colour } of labels) {
    const box = make(svg, "svg", { ...places[id], ...BOX });
    make(box, "rect", { ...BOX, fill: "#fff", stroke: "#b8c0cc", "stroke-width": 2 });
    make(box, "rect", { width: 5, height: BOX.height, fill: colour });
    make(box, "text", { x: 14, y: 27, "font-size": 13, "font-weight": 600 }).textContent =
      shortened(title);
    make(box, "title", {}).textContent = title;
    make(box, "text", { x: 14, y: 49, "font-size": 12, fill: "#555" }).textContent = subtitle;
  }

  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }),
  );
  link.download = `${name}.svg`;
  link.click();
  URL.revokeObjectURL(link.href);
}
