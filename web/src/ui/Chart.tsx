import type { Point } from "../api";
import { when } from "./parts";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [640, 170, 72, 12, 12, 26];

/** Values over time. A failed point is a square, so that it does not rely on its colour. */
export function Chart({ points, label }: { points: Point[]; label: string }) {
  const known = points.flatMap((it) =>
    typeof it.value === "number" ? [{ ...it, value: it.value }] : [],
  );
  const [first, last] = [known[0], known.at(-1)];
  if (!first || !last) return null;
  const sorted = known.toSorted((a, b) => a.value - b.value);
  const [low = first, high = first] = [sorted[0], sorted.at(-1)];
  const share = (value: number, from: number, to: number) =>
    to > from ? (value - from) / (to - from) : 0.5;
  const x = (at: number) => LEFT + share(at, first.at, last.at) * (WIDTH - LEFT - RIGHT);
  const y = (value: number) =>
    TOP + (1 - share(value, low.value, high.value)) * (HEIGHT - TOP - BOTTOM - 8);

  return (
    <svg
      className="chart"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={`${label}, from ${first.text} to ${last.text}`}
    >
      {(low.value === high.value ? [low] : [low, high]).map(({ value, text }) => (
        <g key={value}>
          <line x1={LEFT} x2={WIDTH - RIGHT} y1={y(value)} y2={y(value)} />
          <text x={LEFT - 10} y={y(value) + 4} textAnchor="end">
            {text}
          </text>
        </g>
      ))}
      <polyline points={known.map((it) => `${x(it.at)},${y(it.value)}`).join(" ")} />
      {known.map((it, at) => (
        <rect
          key={at}
          x={x(it.at) - 4}
          y={y(it.value) - 4}
          width={8}
          height={8}
          rx={it.status === "failed" ? 0 : 4}
          className={it.status ?? ""}
        >
          <title>{`${when(it.at)}: ${it.text}`}</title>
        </rect>
      ))}
      <text x={LEFT} y={HEIGHT - 4}>
        {when(first.at)}
      </text>
      <text x={WIDTH - RIGHT} y={HEIGHT - 4} textAnchor="end">
        {when(last.at)}
      </text>
    </svg>
  );
}
