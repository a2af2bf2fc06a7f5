/** Every view is in the URL's fragment, so that it can be shared, and works from a file. */
import { useMemo, useSyncExternalStore } from "react";

export type Changes = Record<string, string | string[] | null>;

export interface Route {
  page: string;
  params: URLSearchParams;
}

function subscribe(notify: () => void) {
  window.addEventListener("hashchange", notify);
  return () => window.removeEventListener("hashchange", notify);
}

function parse(hash: string): Route {
  const [page = "", ...query] = hash.replace(/^#\/?/, "").split("?");
  return { page, params: new URLSearchParams(query.join("?")) };
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

export function href(page: string, changes: Changes = {}, base?: URLSearchParams): string {
  const params = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    params.delete(name);
    for (const each of [value].flat()) if (each) params.append(name, each);
  }
  return `#/${page}${params.size ? `?${params.toString()}` : ""}`;
}

/** Changes this page's parameters. A small step, like selecting, is kept out of the Back list. */
export function update(changes: Changes, step: "small" | "large" = "large") {
  const { page, params } = parse(location.hash);
  const target = href(page, changes, params);
  if (step === "small") history.replaceState(null, "", target);
  else history.pushState(null, "", target);
  window.dispatchEvent(new HashChangeEvent("hashchange"));
}
