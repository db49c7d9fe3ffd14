// The view and its filters live in the fragment, so that Back and Reload work.
import { useEffect, useState } from 'preact/hooks';
import type { Pulse } from '../shapes.ts';

export type Query = Readonly<Record<string, string | undefined>>;

export interface ViewProps {
  readonly query: Query;
  readonly pulse: Pulse;
}

export function useRoute(): { view: string; query: Query } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [view = '', search] = hash.slice(2).split('?');
  return { view, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function hrefOf(view: string, query: Query = {}): string {
  return `#/${withQuery(view, query)}`;
}

export function withQuery(path: string, query: Query): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value) as string[][]).toString();
  return search ? `${path}?${search}` : path;
}

/** Changes every minute, for what moves on with the clock alone. */
export function useMinutes(): number {
  const [minutes, setMinutes] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setMinutes((before) => before + 1), 60_000);
    return () => clearInterval(timer);
  }, []);
  return minutes;
}
