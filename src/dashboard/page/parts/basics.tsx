import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../shared/errors.ts';
import { isObject } from '../../../shared/json.ts';
import { printable } from '../../../shared/terminal.ts';
import { visible } from '../format.ts';
import type { Tone } from '../outcomes.ts';
import { Icon, type IconName } from './icon.tsx';

interface Parent {
  readonly children?: ComponentChildren;
}

const COPIED_MS = 1500;

export function Heading({
  title,
  about,
  children,
}: Parent & { title: string; about?: string | undefined }): JSX.Element {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        {about && <p class="quiet">{about}</p>}
      </div>
      {children}
    </header>
  );
}

export function Card({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Badge({ tone, children }: Parent & { tone: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, children }: Parent & { tone: Tone }): JSX.Element {
  return (
    <p class={`notice ${tone}`} role={tone === 'blocked' ? 'alert' : 'status'}>
      {children}
    </p>
  );
}

export function Failure({ error }: { error: string | undefined }): JSX.Element | null {
  return error ? <Notice tone="blocked">{visible(error)}</Notice> : null;
}

export function Empty({ icon, title, children }: Parent & { icon: IconName; title: string }): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Command({ text }: { text: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <div class="command">
      <pre>{visible(text.trimEnd())}</pre>
      <button type="button" onClick={copy}>
        {isCopied ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}

/** Each member in a box of its own, so that no text can pose as another member, or as words of ours. */
export function Values({ value }: { value: unknown }): JSX.Element {
  const members: [string, unknown][] = isObject(value) ? Object.entries(value) : [['', value]];
  if (members.length === 0) return <p class="quiet">None.</p>;
  return (
    <dl class="values">
      {members.map(([name, member]) => (
        <div key={name}>
          {name && <dt>{printable(name)}</dt>}
          <dd>
            <pre>
              {visible(typeof member === 'string' && member ? member : (JSON.stringify(member, null, 2) ?? ''))}
            </pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** For buttons that change something. */
export function useAction(): { isBusy: boolean; error: string | undefined; run(work: () => Promise<unknown>): void } {
  const [state, setState] = useState({ isBusy: false, error: undefined as string | undefined });
  return {
    ...state,
    run(work) {
      setState({ isBusy: true, error: undefined });
      work().then(
        () => setState({ isBusy: false, error: undefined }),
        (error) => setState({ isBusy: false, error: messageOf(error) }),
      );
    },
  };
}
