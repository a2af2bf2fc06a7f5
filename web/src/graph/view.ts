/** Choosing which part of the graph to draw. A drawing stays small, whatever the project's size. */
import type { GraphNode, Level, ProjectView } from "../api";

export const MOST_DRAWN = 120;
export const MOST_OF_A_LAYER = 24;
const MOST_UNFOLDED = 60;

export interface Graph {
  nodes: GraphNode[];
  byId: Map<string, GraphNode>;
  up: (node: GraphNode) => GraphNode[];
  down: (node: GraphNode) => GraphNode[];
}

/** A box on the canvas: one node, or a folded layer of them. */
export interface Box {
  id: string;
  node?: GraphNode;
  members?: GraphNode[];
}

export interface Drawing {
  boxes: Box[];
  edges: [string, string][];
  /** How many nodes were asked for and left out. */
  hidden: number;
}

export function indexGraph({ nodes }: ProjectView): Graph {
  const up = (node: GraphNode) => node.parents.flatMap((at) => nodes[at] ?? []);
  const children = new Map<GraphNode, GraphNode[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const parent of up(node)) children.get(parent)?.push(node);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return { nodes, byId, up, down: (node) => children.get(node) ?? [] };
}

export const foldOf = (node: GraphNode) =>
  node.layer ?? (node.type === "model" ? "other models" : `${node.type}s`);

const GRAVITY = { error: 0, warning: 1, ok: 2 };

export function worstFirst(nodes: GraphNode[], levelOf: (node: GraphNode) => Level | null) {
  const rank = (node: GraphNode) =>
    GRAVITY[levelOf(node) ?? "ok"] * 100 + (node.score?.value ?? 10);
  return nodes.toSorted((a, b) => rank(a) - rank(b));
}

/** The node, then what is one step and two steps from it. The second step only if it fits. */
export function neighbourhood(graph: Graph, centre: GraphNode): GraphNode[] {
  const [up, down] = [graph.up(centre), graph.down(centre)];
  const near = new Set([centre, ...up, ...down]);
  const far = new Set([...near, ...up.flatMap(graph.up), ...down.flatMap(graph.down)]);
  return [...(far.size <= 16 ? far : near)];
}

/** `wanted` is in order of importance. What the reader has expanded is drawn beyond the cap. */
export function draw(
  graph: Graph,
  wanted: GraphNode[],
  up: string[],
  down: string[],
  most: number,
): Drawing {
  const around = (ids: string[], step: Graph["up"]) =>
    ids.flatMap((id) => {
      const node = graph.byId.get(id);
      return node ? step(node) : [];
    });
  const expanded = [...around(up, graph.up), ...around(down, graph.down)];
  const shown = new Set([...wanted.slice(0, most), ...expanded.slice(0, 2 * MOST_DRAWN)]);
  const edges = [...shown].flatMap((node) =>
    graph
      .up(node)
      .flatMap((parent): Drawing["edges"] => (shown.has(parent) ? [[parent.id, node.id]] : [])),
  );
  const hidden = new Set([...wanted, ...expanded]).size - shown.size;
  return { boxes: [...shown].map((node) => ({ id: node.id, node })), edges, hidden };
}

export const isLarge = (graph: Graph) => graph.nodes.length > MOST_UNFOLDED;

export function drawFolded(graph: Graph): Drawing {
  const folds = new Map<string, GraphNode[]>();
  const edges = new Map<string, [string, string]>();
  for (const node of graph.nodes) {
    const fold = foldOf(node);
    if (!folds.get(fold)?.push(node)) folds.set(fold, [node]);
    for (const from of graph.up(node).map(foldOf))
      if (from !== fold) edges.set(`${from}\n${fold}`, [from, fold]);
  }
  const boxes = [...folds].map(([id, members]) => ({ id, members }));
  return { boxes, edges: [...edges.values()], hidden: 0 };
}
