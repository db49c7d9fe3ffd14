// Reads a confined server's errors for a path that it was refused, and tells the person what would allow it.
import { dirname, resolve } from 'node:path';
import type { Launch } from './launch.ts';
import { accessTo, grantLine, routeTo } from './paths.ts';
import type { Request, View } from './types.ts';

const FAILURE =
  /\bE(NOENT|ACCES|ROFS|PERM|BUSY)\b|no such file|permission denied|read-only file|not permitted|resource busy|does not exist|cannot find module/i;
const ON_WRITING = /EROFS|EBUSY|read-only file|resource busy|mkdir|rename|unlink/i;
const NO_NETWORK =
  /ENETUNREACH|EAI_AGAIN|ENOTCACHED|network is unreachable|failure in name resolution|network was disabled/i;
/** In quotes, absolute and bare, or between colons as in `cat: .env: Permission denied`. */
const PATH =
  /'([^'\n]{1,1024})'|"(\/[^"\n]{1,1024})"|(?<![\w./~-])(\/[^\s'",:;()]{1,1024})|(?<=: )([\w.][\w./-]{0,1024})(?=: )/g;
/** An error is short, and a long message is a result that would cost time to read. */
const MAX_BYTES = 8192;
const LIMITS = { paths: 16, told: 20 };

export class Failures {
  readonly #request: Request;
  readonly #view: View;
  readonly #privateHome: string;
  readonly #told = new Set<string>();

  constructor(request: Request, { view, privateHome }: Launch) {
    this.#request = request;
    this.#view = view;
    this.#privateHome = privateHome;
  }

  /** Only an error counts: a result may quote any text. */
  readReply(chunk: Buffer): void {
    if (chunk.length > MAX_BYTES || !(chunk.includes('"isError"') || chunk.includes('"error"'))) return;
    const text = chunk.toString();
    if (/"isError":\s*true|"error":\s*\{/.test(text))
      this.#read(text.replaceAll('\\n', '\n').replace(/\\(["/])/g, '$1'));
  }

  readErrors(chunk: Buffer): void {
    this.#read(chunk.toString('utf8', 0, MAX_BYTES));
  }

  #read(text: string): void {
    const { name, settings, workingDirectory, userHome } = this.#request;
    if (settings.network !== 'any' && NO_NETWORK.test(text)) {
      const cause = 'npx and uvx need it for their first start';
      this.#tell(`it failed to reach the network, which "network" under confine.servers limits for ${name}. ${cause}.`);
    }
    const lines = text.split('\n').filter((line) => FAILURE.test(line));
    const found = lines.flatMap((line) => [...line.matchAll(PATH)].map((match) => ({ line, match })));
    for (const { line, match } of found.slice(0, LIMITS.paths)) {
      const named = resolve(workingDirectory, match.slice(1).find(Boolean) ?? '');
      // With srt, that is what the server takes for the home.
      const path = named.startsWith(`${this.#privateHome}/`) ? userHome + named.slice(this.#privateHome.length) : named;
      const advice = this.#adviceOn(path, ON_WRITING.test(line));
      if (advice) this.#tell(`it failed on ${path}, ${advice}`);
    }
  }

  /** Nothing where the failure would have been the same unconfined. */
  #adviceOn(path: string, isWriting: boolean): string | undefined {
    const { knows, name, userHome } = this.#request;
    const own = routeTo(path);
    const route = own ?? routeTo(dirname(path));
    if (!route || /^\/(dev|proc)(\/|$)/.test(route.real)) return undefined;
    const access = accessTo(route.real, this.#view.places);
    if (access === 'write' || (access === 'read' && !isWriting) || knows.holdsHome(route.real)) return undefined;
    if (!own && !isWriting && (access || route.real === '/tmp')) return undefined;
    if (knows.isOurs(route.real)) return "which is Portcullis's own. No setting allows it.";
    const line = grantLine(name, isWriting || !own ? 'write' : 'read', route.real, userHome);
    const risks: [boolean, string][] = [
      [knows.isSecret(route.real), 'holds secrets'],
      [!route.isFile && !route.isFolder, 'leads to a program outside the sandbox'],
      [isWriting && knows.isReadOnly(route.real, route.isFolder), 'is run or obeyed outside the sandbox'],
    ];
    const risk = risks.find(([holds]) => holds)?.[1];
    return risk
      ? `which ${risk}. If you trust it with that, add to the policy: ${line}`
      : `which confinement keeps from it. To allow it, add to the policy: ${line}`;
  }

  #tell(line: string): void {
    if (this.#told.has(line) || this.#told.size >= LIMITS.told) return;
    this.#told.add(line);
    this.#request.tell(line);
  }
}
