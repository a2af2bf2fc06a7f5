import type { Layout, LayoutJob } from "./geometry";

declare const LAYOUT_WORKER: string;

const worker = new Worker(
  URL.createObjectURL(new Blob([LAYOUT_WORKER], { type: "text/javascript" })),
);

// The worker answers in the order in which it was asked.
const waiting: { resolve: (layout: Layout) => void; reject: (error: Error) => void }[] = [];
worker.onmessage = (event: MessageEvent<Layout>) => waiting.shift()?.resolve(event.data);
worker.onerror = (event) =>
  waiting.shift()?.reject(new Error(`The graph cannot be laid out: ${event.message}`));

export function layOut(job: LayoutJob): Promise<Layout> {
  worker.postMessage(job);
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}
