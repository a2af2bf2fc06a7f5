/** Lays the graph out from left to right, off the main thread. */
import { graphlib, layout } from "@dagrejs/dagre";
import type { Layout, LayoutJob, Place, Places } from "./geometry";
import { BOX, edgeId } from "./geometry";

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
  });
  const boxes = ids
    .filter((id) => linked.has(id))
    .map((id) => [id, { ...BOX, x: 0, y: 0 }] as const);
  for (const [id, box] of boxes) graph.setNode(id, box);
  const routes = new Map<string, { points?: Place[] }>();
  const many = edges.length > EDGES_A_BOX * ids.length;
  for (const [from, to] of edges) {
    const placed = many && (graph.inEdges(to)?.length ?? 0) >= EDGES_A_BOX;
    const route: { points?: Place[] } = {};
    if (from === to || placed) continue;
    graph.setEdge(from, to, route);
    routes.set(edgeId(from, to), route);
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
  // Between its ends, a route's points alternate between the gaps and the columns of boxes.
  const lanes: Layout["lanes"] = {};
  for (const [id, { points = [] }] of routes) {
    const beside = points.slice(1, -1).filter((_, at) => at % 2);
    lanes[id] = beside.map(({ x, y }) => ({ x, y: y + BOX.height / 2 }));
  }
  self.postMessage({ places, lanes } satisfies Layout);
};
