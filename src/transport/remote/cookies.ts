import { Recent } from '../../shared/recent.ts';

const MOST_COOKIES = 50;
const PAIR = /^([\w!#$%&'*+.^`|~-]+)\s*=\s*([ -~]*)$/;
const LONGEST_PAIR = 4096;

/** What one origin has asked to be sent back, such as a load balancer's choice of machine. It is kept in memory only. */
export class Cookies {
  readonly #kept = new Recent<string, { value: string; expires: number }>(MOST_COOKIES);

  /** Takes `Set-Cookie` lines. `Domain` and `Path` play no part: all requests go to the one server. */
  keep(lines: readonly string[]): void {
    for (const line of lines) {
      const [pair = '', ...attributes] = line.split(';').map((part) => part.trim());
      const [, name, value = ''] = (pair.length <= LONGEST_PAIR && PAIR.exec(pair)) || [];
      if (!name) continue;
      const expires = expiryOf(attributes);
      if (expires > Date.now()) this.#kept.set(name, { value, expires });
      else this.#kept.delete(name);
    }
  }

  /** The header `Cookie`. Those that the person gave stay as they are. */
  header(given: string | undefined): { cookie?: string } {
    const taken = given?.split(';').map((pair) => pair.split('=')[0]?.trim()) ?? [];
    const pairs = [...this.#kept]
      .filter(([name, { expires }]) => expires > Date.now() && !taken.includes(name))
      .map(([name, { value }]) => `${name}=${value}`);
    return pairs.length > 0 ? { cookie: [...(given ? [given] : []), ...pairs].join('; ') } : {};
  }
}

function expiryOf(attributes: readonly string[]): number {
  const read = (name: string): string =>
    attributes.findLast((text) => text.toLowerCase().startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
  const times = [Date.now() + Number.parseInt(read('max-age'), 10) * 1000, Date.parse(read('expires'))];
  return times.find((time) => !Number.isNaN(time)) ?? Number.POSITIVE_INFINITY;
}
