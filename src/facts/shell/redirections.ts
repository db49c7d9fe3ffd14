import type { Redirection } from 'unbash';
import { isOneOf } from '../words.ts';
import type { Expander } from './expand.ts';
import type { Invocation } from './invocation.ts';
import { ANYTHING, concatenate, derived, EMPTY, FROM_SOCKET, literal, Mark, UNKNOWN, type Value } from './value.ts';

const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)\/(.*)$/;

/** Runs `command` with its input as redirected, and returns what is left of its output. */
export function redirect(
  redirections: readonly Redirection[],
  expander: Expander,
  run: Invocation,
  command: (input: Value) => Value,
): Value {
  const { contents } = run.report;
  const writers: ((output: Value) => void)[] = [];
  let { input } = run;
  let isDiverted = false;

  const receive = (descriptor: string, content: Value): void => {
    if (descriptor === '0') input = content;
    else contents.set(`/dev/fd/${descriptor}`, content);
  };
  const connect = (descriptor: string): void => {
    // `bash -i >& /dev/tcp/... 0>&1` takes its input from where its output goes.
    receive(descriptor, FROM_SOCKET);
    writers.push((output) => {
      run.send(output);
      if (output.marks & Mark.session) run.deed('reverse-shell');
    });
  };

  for (const redirection of redirections) {
    const { operator } = redirection;
    const descriptor = descriptorOf(redirection);
    if (redirection.type === 'HereDoc') {
      const { parts, text } = redirection.body;
      const value = redirection.delimiter?.quoted ? text : text.replace(/\\(?:([$`\\])|\n)/g, '$1');
      receive(descriptor, expander.whole({ parts, value }));
    } else if (!redirection.target) continue;
    else if (redirection.type === 'HereString') {
      receive(descriptor, concatenate(expander.whole(redirection.target), literal('\n')));
    } else {
      for (const target of expander.fields(redirection.target)) {
        const [, host, port = ''] = SOCKET.exec(target.text) ?? [];
        if (host !== undefined) {
          run.contact(`tcp://${host.includes(':') ? `[${host}]` : host}${/^\d+$/.test(port) ? `:${port}` : ''}`);
          run.send(target);
          connect(descriptor);
        } else if (operator.endsWith('&') && /^(\d+-?|-|\uE000)$/.test(target.text)) {
          const source = contents.get(`/dev/fd/${target.text}`) ?? ANYTHING;
          if (source.marks & Mark.socket && descriptor === '0' && operator === '>&') run.deed('reverse-shell');
          if (source.marks & Mark.socket) connect(descriptor);
          else if (operator === '<&') receive(descriptor, source);
        } else {
          if (operator.startsWith('<')) receive(descriptor, run.read(target));
          if (operator === '<') continue;
          const access = operator.endsWith('>>') ? 'append' : 'write';
          writers.push((output) => run.write(target, descriptor === '1' ? output : derived(output), access));
          isDiverted ||= descriptor === '1' && !isOneOf(target.text, '/dev/stdout /dev/fd/1');
        }
      }
    }
  }
  const output = command(input);
  for (const write of writers) write(output);
  return isDiverted ? EMPTY : output;
}

function descriptorOf({ descriptor, operator }: Redirection): string {
  if (descriptor) return descriptor.type === 'FileDescriptor' ? String(descriptor.value) : UNKNOWN;
  return operator.startsWith('<') ? '0' : '1';
}
