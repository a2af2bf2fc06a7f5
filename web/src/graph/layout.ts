import type { LayoutJob, Places } from "./geometry";

declare const LAYOUT_WORKER: string;

const worker = new Worker(
  URL.createObjectURL(new Blob([LAYOUT_WORKER], { type: "text/javascript" })),
);

// The worker answers in the order in which it was asked.
const waiting: { resolve: (places: Places) => void; reject: (error: Error) => void }[] = [];
worker.onmessage = (event: MessageEvent<Places>) => waiting.shift()?.resolve(event.data);
worker.onerror = (event) =>
  waiting.shift()?.reject(new Error(`The graph cannot be laid out: ${event.message}`));

export function layOut(job: LayoutJob): Promise<Places> {
  worker.postMessage(job);
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}
