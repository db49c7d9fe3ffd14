// The shell that runs first inside the sandbox. It makes the probe, says how that went, and starts the server.
import type { Readable } from 'node:stream';
import type { Inside } from './types.ts';

export const KEEPER = 'portcullis-keeper';
const [CONFINED, EXPOSED] = ['portcullis-confined\n', 'portcullis-exposed\n'];
const SHELL_NAME = /^[a-z_]\w*$/i;

/** It stays, since srt loses the status of a server that a signal ends. Its own words on that go nowhere. */
function script(carriers: readonly string[]): string {
  const restore = carriers.map((name) => `-u ${name} `).join('') + carriers.map((name) => `"$${name}" `).join('');
  return `cd "$1" || exit; shift; unset OLDPWD
while [ "$1" != -- ]; do if [ -s "$1" ] && [ -r "$1" ]; then printf '${EXPOSED}'; echo "the sandbox does not hide $1" >&2; exit 1; fi; shift; done; shift
while [ "$1" != -- ]; do export "$1"; shift; done; shift
printf '${CONFINED}'; trap : TERM INT HUP; exec 9>&2 2>/dev/null
(exec ${carriers.length > 0 ? `/usr/bin/env ${restore}` : ''}"$@" 2>&9 9>&-); exit`;
}

/** `probed` are files that hold something, and must not be readable inside. */
export function insideOf(
  commandLine: readonly string[],
  folder: string,
  environment: NodeJS.ProcessEnv,
  probed: readonly string[],
): Inside {
  // A shell drops a variable with a name such as `a.b`, so each travels as the value of another.
  const odd = Object.entries(environment).filter(([name]) => !SHELL_NAME.test(name));
  const carriers = Object.fromEntries(odd.map((pair, index) => [`PORTCULLIS_CARRIED_${index}`, pair.join('=')]));
  return (variables) => ({
    words: [
      ...['/bin/sh', '-c', script(Object.keys(carriers)), KEEPER, folder],
      ...[...probed, '--', ...Object.entries(variables).map((pair) => pair.join('=')), '--'],
      ...commandLine,
    ],
    environment: { ...environment, ...carriers },
  });
}

/** Takes the keeper's line from the server's output, and leaves the rest for the next reader. */
export function readProbe(output: Readable): Promise<'confined' | 'exposed' | 'failed'> {
  return new Promise((resolve) => {
    let seen = Buffer.alloc(0);
    const onData = (chunk: Buffer): void => {
      seen = Buffer.concat([seen, chunk]);
      if (seen.includes(EXPOSED) && !seen.includes(CONFINED)) resolve('exposed');
      const start = seen.indexOf(CONFINED);
      if (start === -1) return;
      output.off('data', onData).pause();
      output.unshift(seen.subarray(start + CONFINED.length));
      // A stream that was paused by hand does not flow again for a new listener.
      output.once('newListener', function flow(event) {
        if (event === 'data') output.resume();
        else output.once('newListener', flow);
      });
      resolve('confined');
    };
    output.on('data', onData).once('close', () => resolve('failed'));
  });
}
