import { useEffect, useState } from "react";

// A report in a sandboxed frame may not use storage.
function remembered(theme?: string): string | null {
  try {
    if (theme) localStorage.setItem("theme", theme);
    return localStorage.getItem("theme");
  } catch {
    return null;
  }
}

export function ThemeSwitch() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const [theme, setTheme] = useState(remembered() ?? preferred);
  const other = theme === "dark" ? "light" : "dark";
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
  }, [theme]);
  return (
    <button
      className="quiet"
      aria-label={`Switch to the ${other} theme`}
      title={`Switch to the ${other} theme`}
      onClick={() => {
        remembered(other);
        setTheme(other);
      }}
    >
      ◐
    </button>
  );
}
