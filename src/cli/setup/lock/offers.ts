// What one entry's server offers. A wrapper would filter that, so the server itself is started.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { headersOfWrapper } from '../../../clients/headers.ts';
import type { Start } from '../../../clients/start.ts';
import { readWrapper, type Wrapper } from '../../../clients/wrapper.ts';
import { canonical } from '../../../pins/canonical.ts';
import { INSTRUCTIONS } from '../../../pins/standing.ts';
import type { Redactor } from '../../../secrets/redactor.ts';
import { at, jsonIn } from '../../../shared/json.ts';
import { isWebAddress } from '../../../shared/web-address.ts';
import { readAddress } from '../../../transport/remote/address.ts';
import { prepareConfined } from '../../run/confined-server.ts';
import { linkTo } from '../../run/remote.ts';
import { confinementAt } from '../entry-confinement.ts';
import { shakeHands } from '../probe/exchanges.ts';
import { Failure, failAfter, type Run, withRun } from '../probe/trial-run.ts';

export interface Asking {
  readonly start: Start;
  readonly isRemote: boolean;
  readonly throughCmd: boolean | undefined;
  readonly project: string;
  readonly home: string;
  /** Learns a remote server's credentials. */
  readonly redactor: Redactor;
}

/** Time for `npx` to fetch a package on a machine that has nothing. */
const LIMIT_MS = 60_000;
const MAX_PAGES = 1000;
const LIMITS = { messageBytes: 2 ** 26, depth: 200 };
/** Some servers have more tools for a client that can do more, and the lock is for every client. */
const CAPABILITIES = { roots: {}, sampling: {}, elicitation: { form: {}, url: {} } };

/** Canonical JSON by name, as in a `LockedServer`. */
export async function offersOf(asking: Asking): Promise<Map<string, string>> {
  const { start, isRemote, throughCmd, project, home } = asking;
  const wrapper = readWrapper(start.words);
  const words = wrapper?.server ?? start.words;
  const work = (run: Run): Promise<Map<string, string>> => listAll(run, project);
  if (wrapper && (isRemote || isWebAddress(words[0] ?? ''))) return withRemote(wrapper, asking, work);
  if (words.length === 0) throw new Failure('absent', 'its wrapper names no server');
  return withRun((await confinedStart(start, home)) ?? { ...start, words }, { limitMs: LIMIT_MS, throughCmd }, work);
}

/** The server goes without its wrapper, but not without the sandbox that the wrapper would give it. */
async function confinedStart(start: Start, home: string): Promise<Start | undefined> {
  const confined = await confinementAt(start, home);
  if (!confined) return undefined;
  const { launch } = await prepareConfined(confined.server, confined.settings, confined.policy);
  return { words: [launch.program, ...launch.words], environment: launch.environment, folder: launch.directory };
}

async function listAll(run: Run, project: string): Promise<Map<string, string>> {
  const { offer, ask } = await shakeHands(run, CAPABILITIES, [{ uri: pathToFileURL(project).href }]);
  const instructions = at(offer, 'instructions');
  const offers = new Map(instructions ? [[INSTRUCTIONS, canonical(instructions)]] : []);
  let cursor: unknown;
  for (let page = 0; page < MAX_PAGES; page++) {
    // A client may list the tools of a server that announces none.
    const reply = await ask('tools/list', { cursor });
    const tools = at(reply, 'result', 'tools');
    if (!Array.isArray(tools)) {
      if (page === 0 && !at(offer, 'capabilities', 'tools')) return offers;
      throw new Failure('answer', `the list of tools failed: ${at(reply, 'error', 'message') ?? 'it holds no list'}`);
    }
    for (const tool of tools) {
      const [name, json] = [at(tool, 'name'), canonical(tool)];
      if (typeof name !== 'string' || name === INSTRUCTIONS) throw new Failure('answer', 'a tool has no name');
      if ((offers.get(name) ?? json) !== json) throw new Failure('answer', `two of its tools are named ${name}`);
      offers.set(name, json);
    }
    cursor = at(reply, 'result', 'nextCursor');
    if (typeof cursor !== 'string') return offers;
  }
  throw new Failure('answer', `its list of tools has more than ${MAX_PAGES} pages`);
}

async function withRemote<Result>(
  wrapper: Wrapper,
  { start, home, redactor }: Asking,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const headers = headersOfWrapper(wrapper).map(([name, value]) => `${name}: ${value}`);
  const address = readAddress(wrapper.server[0] ?? '', headers, start.environment);
  const link = linkTo(address, { home, redactor, limits: () => LIMITS });
  const timer = new AbortController();
  const ended = failAfter(LIMIT_MS, timer.signal);
  const run: Run = { input: link.input, onLine: () => {}, ended, said: () => '' };
  createInterface({ input: link.output }).on('line', (line) => run.onLine(jsonIn(line)));
  try {
    return await work(run);
  } finally {
    timer.abort();
    link.stop('politely');
    await link.ended;
  }
}
