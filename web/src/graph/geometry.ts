export const BOX = { width: 232, height: 66 };

export type Places = Record<string, { x: number; y: number }>;

export interface LayoutJob {
  ids: string[];
  edges: [string, string][];
}

/** From one box's right side to another's left. An edge that runs back loops under the boxes. */
export function edgePath(fromX: number, fromY: number, toX: number, toY: number): string {
  if (toX > fromX) {
    const middle = (fromX + toX) / 2;
    return `M${fromX},${fromY} C${middle},${fromY} ${middle},${toY} ${toX},${toY}`;
  }
  const under = Math.max(fromY, toY) + BOX.height / 2 + 12;
  return (
    `M${fromX},${fromY} C${fromX + 36},${fromY} ${fromX + 36},${under} ${fromX},${under} ` +
    `L${toX},${under} C${toX - 44},${under} ${toX - 44},${toY} ${toX},${toY}`
  );
}
