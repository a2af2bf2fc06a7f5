import { useEffect, useRef, useState } from "react";

export interface MenuProps {
  x: number;
  y: number;
  items: [label: string, choose: () => void][];
  onClose: () => void;
}

export function Menu({ x, y, items, onClose }: MenuProps) {
  const element = useRef<HTMLDivElement>(null);
  const [opener] = useState(document.activeElement);
  useEffect(() => element.current?.querySelector("button")?.focus(), []);
  const close = () => {
    if (opener instanceof HTMLElement) opener.focus();
    onClose();
  };
  const place = {
    left: Math.min(x, innerWidth - 240),
    top: Math.min(y, innerHeight - 38 * items.length - 16),
  };
  return (
    <div
      ref={element}
      role="menu"
      aria-label="Actions on the selection"
      className="popup menu"
      style={place}
      onBlur={(event) => element.current?.contains(event.relatedTarget) || onClose()}
      onMouseDown={(event) => event.preventDefault()}
      onKeyDown={({ key, target }) => {
        const { nextElementSibling, previousElementSibling } = target as HTMLElement;
        const next = { ArrowDown: nextElementSibling, ArrowUp: previousElementSibling }[key];
        if (next instanceof HTMLElement) next.focus();
        if (key === "Escape") close();
      }}
    >
      {items.map(([label, choose]) => (
        <button
          key={label}
          role="menuitem"
          onClick={() => {
            close();
            choose();
          }}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
