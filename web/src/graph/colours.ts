/** What a node's colour stands for. Each colour comes with the words that say the same. */
import type { GraphNode, Level } from "../api";
import { LEVEL_LABELS } from "../ui/parts";
import { foldOf } from "./view";

export const COLOURINGS = ["health", "score", "layer", "owner"] as const;
export type Colouring = (typeof COLOURINGS)[number];

export interface Tint {
  label: string;
  colour: string;
}

const NEUTRAL = "#8a94a3";
const LEVELS = { ok: "#2f9e63", warning: "#e0a014", error: "#e0483e" };
const RANKS = ["#2f9e63", "#7fb93f", "#e0a014", "#e0483e"];
const PALETTE = [
  "#4c7fe0",
  "#e08a2e",
  "#2fa39a",
  "#a56be0",
  "#d9579b",
  "#7a9b2e",
  "#3aa6d9",
  "#b0763f",
];

export function tinter(
  nodes: GraphNode[],
  by: Colouring,
  levelOf: (node: GraphNode) => Level | null,
) {
  const nameOf = (node: GraphNode) => (by === "owner" ? node.owners[0] : foldOf(node));
  const names = [...new Set(nodes.map(nameOf))].filter(Boolean).sort();
  return (node: GraphNode): Tint => {
    const [level, score, name] = [levelOf(node), node.score, nameOf(node)];
    if (by === "health")
      return level
        ? { label: LEVEL_LABELS[level], colour: LEVELS[level] }
        : { label: "Not judged", colour: NEUTRAL };
    if (by === "score")
      return { label: score?.badge ?? "No score", colour: RANKS[score?.rank ?? -1] ?? NEUTRAL };
    return {
      label: name ?? "No owner",
      colour: PALETTE[names.indexOf(name) % PALETTE.length] ?? NEUTRAL,
    };
  };
}
