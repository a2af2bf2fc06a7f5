import { useEffect, useMemo, useRef, useState } from "react";
import type { GraphNode } from "../api";
import { href } from "../route";
import { useStore } from "../store";
import { LevelBadge } from "./parts";

const SHOWN = 12;

interface Hit {
  node: GraphNode;
  column?: string;
}

/** Names that start with the text come first, then names that hold it, then columns. */
function find(nodes: GraphNode[], text: string): Hit[] {
  const [starts, holds, columns]: [Hit[], Hit[], Hit[]] = [[], [], []];
  for (const node of nodes) {
    const at = node.name.toLowerCase().indexOf(text);
    if (at >= 0) (at ? holds : starts).push({ node });
    else if (columns.length < SHOWN) {
      const column = node.columns.find((name) => name.toLowerCase().includes(text));
      if (column) columns.push({ node, column });
    }
  }
  starts.sort((a, b) => a.node.name.length - b.node.name.length);
  return [...starts, ...holds, ...columns].slice(0, SHOWN);
}

export function Search() {
  const { project, levelOf } = useStore();
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const wanted = text.trim().toLowerCase();
  const hits = useMemo(() => (wanted ? find(project.nodes, wanted) : []), [project, wanted]);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, dialog")) return;
      event.preventDefault();
      input.current?.focus();
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);

  const open = (hit: Hit | undefined) => {
    if (hit) location.hash = href("lineage", { id: hit.node.id, column: hit.column ?? null });
    input.current?.blur();
  };
  return (
    <div className="search" role="search">
      <input
        ref={input}
        role="combobox"
        aria-label="Search datasets and columns"
        aria-expanded={hits.length > 0}
        aria-controls="hits"
        aria-activedescendant={hits.length ? `hit-${active}` : undefined}
        placeholder="Search datasets and columns  ( / )"
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setActive(0);
        }}
        onBlur={() => setText("")}
        onKeyDown={({ key }) => {
          if (key === "Enter") open(hits[active]);
          if (key === "Escape") open(undefined);
          if (key === "ArrowDown") setActive(Math.min(active + 1, hits.length - 1));
          if (key === "ArrowUp") setActive(Math.max(active - 1, 0));
        }}
      />
      <ul id="hits" role="listbox" aria-label="Matches" className="popup" hidden={!hits.length}>
        {hits.map((hit, at) => (
          <li
            key={hit.node.id}
            id={`hit-${at}`}
            role="option"
            aria-selected={at === active}
            onMouseDown={() => open(hit)}
          >
            <span className="clip">
              {hit.node.name}{" "}
              <span className="muted">{hit.column ? `column ${hit.column}` : hit.node.type}</span>
            </span>
            <LevelBadge level={levelOf(hit.node)} />
          </li>
        ))}
      </ul>
      {wanted && !hits.length && (
        <p className="popup muted">Nothing has that in its name or columns.</p>
      )}
    </div>
  );
}
