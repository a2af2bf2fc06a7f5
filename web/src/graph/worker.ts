/** Lays the graph out from left to right, off the main thread. */
import { graphlib, layout } from "@dagrejs/dagre";
import type { LayoutJob, Places } from "./geometry";
import { BOX } from "./geometry";

// dagre's time soars with the edges, and a few for each box are enough to place it.
const EDGES_A_BOX = 4;
const [GAP_ACROSS, GAP_DOWN] = [64, 26];

self.onmessage = ({ data: { ids, edges } }: MessageEvent<LayoutJob>) => {
  const linked = new Set(edges.flat());
  const graph = new graphlib.Graph();
  graph.setGraph({
    rankdir: "LR",
    ranker: "tight-tree",
    ranksep: GAP_ACROSS,
    nodesep: GAP_DOWN,
    edgesep: ids.length < 10 ? 90 : 20,
  });
  const boxes = ids
    .filter((id) => linked.has(id))
    .map((id) => [id, { ...BOX, x: 0, y: 0 }] as const);
  for (const [id, box] of boxes) graph.setNode(id, box);
  const many = edges.length > EDGES_A_BOX * ids.length;
  for (const [from, to] of edges) {
    const placed = many && (graph.inEdges(to)?.length ?? 0) >= EDGES_A_BOX;
    if (from !== to && !placed) graph.setEdge(from, to, {});
  }
  if (boxes.length) layout(graph);

  const places: Places = Object.fromEntries(boxes.map(([id, { x, y }]) => [id, { x, y }]));
  // Boxes with no edge go in a grid below, instead of one tall column.
  const alone = ids.filter((id) => !linked.has(id));
  const top = Math.max(0, ...boxes.map(([, box]) => box.y + BOX.height + 2 * GAP_DOWN));
  const across = Math.ceil(Math.sqrt(alone.length / 2));
  alone.forEach((id, at) => {
    const x = BOX.width / 2 + (at % across) * (BOX.width + GAP_ACROSS);
    places[id] = { x, y: top + Math.floor(at / across) * (BOX.height + GAP_DOWN) };
  });
  self.postMessage(places);
};
