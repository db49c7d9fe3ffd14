// Every request of the page.
import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../shared/errors.ts';
import { at } from '../../shared/json.ts';
import { HEARTBEAT_MS, type Pulse } from '../shapes.ts';
import { adoptToken, ownToken, shareToken } from './token.ts';

export type Contact = 'connecting' | 'live' | 'lost' | 'resting' | 'locked';

export interface Loaded<Value> {
  readonly value?: Value | undefined;
  readonly error?: string | undefined;
  /** The path that `value` answers. It lags behind while another loads. */
  readonly path?: string;
}

const NO_ANSWER = 'The dashboard does not answer.';
const RETRY_MS = 1500;
const SILENCE_MS = 3 * HEARTBEAT_MS;
/** Under a flood of calls, a view is redrawn no oftener than it can be read. */
const REST_MS = 400;

export async function ask<Value>(path: string, options: RequestInit = {}): Promise<Value> {
  const response = await send(path, options).catch(() => Promise.reject(new Error(NO_ANSWER)));
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export function post<Value>(path: string, body: object = {}): Promise<Value> {
  return ask(path, { method: 'POST', body: JSON.stringify(body) });
}

/** Loads `path`, and again whenever `revision` changes, one request at a time. */
export function useLoaded<Value>(path: string, revision: unknown): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  const reload = useRef(() => {});
  useEffect(() => {
    const left = new AbortController();
    let [isBusy, isStale] = [false, false];
    reload.current = async () => {
      isStale = true;
      if (isBusy) return;
      for (isBusy = true; isStale && !left.signal.aborted; await sleep(REST_MS)) {
        isStale = false;
        const next = await ask<Value>(path, { signal: left.signal }).then(
          (value) => ({ value }),
          (error) => ({ error: messageOf(error) }),
        );
        // What the server says is gone must go. Where it says nothing, the last that it said stays.
        const keeps = (last: Loaded<Value>): boolean => last.path === path && at(next, 'error') === NO_ANSWER;
        if (!left.signal.aborted) setLoaded((last) => ({ value: keeps(last) ? last.value : undefined, path, ...next }));
      }
      isBusy = false;
    };
    return () => left.abort();
  }, [path]);
  useEffect(() => void reload.current(), [path, revision]);
  return loaded;
}

/** `onPulse` is called straight from the stream, because a browser slows the timers of a hidden tab. */
export async function followPulse(
  onPulse: (pulse: Pulse) => void,
  onContact: (contact: Contact) => void,
): Promise<void> {
  for (;;) {
    const token = ownToken();
    const ending = await listen((pulse) => {
      shareToken(token ?? '');
      onPulse(pulse);
      onContact('live');
    });
    if (ending === 'locked' && adoptToken(token)) continue;
    onContact(ending);
    // A link that is opened in another tab unlocks this one too.
    if (ending === 'locked') await nextEvent('storage');
    else await (ending === 'resting' ? nextEvent('focus', 'pointerdown') : sleep(RETRY_MS));
  }
}

/** Until the stream ends or falls silent: a server that is suspended keeps its connections open. */
async function listen(onPulse: (pulse: Pulse) => void): Promise<'lost' | 'resting' | 'locked'> {
  const silence = new AbortController();
  const inTime = <Value>(work: Promise<Value>): Promise<Value | undefined> => {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    return work.catch(() => undefined).finally(() => clearTimeout(timer));
  };
  const response = await inTime(send('pulse', { signal: silence.signal }));
  if (response?.status === 401) return 'locked';
  const reader = response?.ok ? response.body?.pipeThrough(new TextDecoderStream()).getReader() : undefined;
  for (let rest = ''; ; ) {
    const text = reader && (await inTime(reader.read()))?.value;
    if (text === undefined) return 'lost';
    const events = (rest + text).split('\n\n');
    rest = events.pop() ?? '';
    for (const event of events.filter((one) => one.startsWith('data:'))) {
      const pulse: Pulse | null = JSON.parse(event.slice('data:'.length));
      if (!pulse) return 'resting';
      onPulse(pulse);
    }
  }
}

function send(path: string, options: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${ownToken()}` };
  return fetch(`/api/${path}`, { ...options, headers });
}

function nextEvent(...types: string[]): Promise<unknown> {
  return new Promise((resolve) => {
    for (const type of types) addEventListener(type, resolve, { once: true });
  });
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
