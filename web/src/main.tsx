import "@xyflow/react/dist/base.css";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/graph.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
