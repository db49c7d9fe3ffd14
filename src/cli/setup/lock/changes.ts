// What `lock` shows: how the servers differ from the lock, and what in them is poisoned.
import { differencesOf } from '../../../pins/difference.ts';
import { type LockedServer, lockText } from '../../../pins/lock/file.ts';
import { findPoison } from '../../../pins/poison.ts';
import { labelOf } from '../../../pins/standing.ts';
import { counted, printDifferences, printIn } from '../../common/output.ts';
import type { LiveServer } from './gather.ts';

/** As it goes into the lock. A definition that the lock already matches keeps its spelling there. */
export function asLocked({ name, definitions, portable }: LiveServer, locked: readonly LockedServer[]): LockedServer {
  const namesakes = locked.filter((server) => server.name === name);
  const spelled = [...definitions].map(([tool, offered]): [string, string] => {
    const known = namesakes.flatMap((server) => server.definitions.get(tool) ?? []);
    return [tool, known.find((json) => portable.compare(json, offered) !== 'different') ?? portable.of(offered)];
  });
  return { name, definitions: new Map(spelled) };
}

function distinct(servers: readonly LockedServer[]): Map<string, LockedServer> {
  return new Map(servers.map((server) => [lockText([server]), server]));
}

/** Says how many servers differ. */
export function printChanges(locked: readonly LockedServer[], live: readonly LockedServer[]): number {
  const [before, after] = [distinct(locked), distinct(live)];
  const gone = [...before].flatMap(([text, server]) => (after.has(text) ? [] : server));
  const come = [...after].flatMap(([text, server]) => (before.has(text) ? [] : server));
  for (const server of come) {
    const index = gone.findIndex(({ name }) => name === server.name);
    const [old] = index < 0 ? [] : gone.splice(index, 1);
    const like = old ?? locked.find(({ name }) => name === server.name);
    if (!old) printIn('bold', `${server.name}: a server that is not in the lock`);
    printServer(like?.definitions ?? new Map(), server);
  }
  for (const { name } of gone) printIn('bold', `${name}: a server that is no longer in the project's configs`);
  return come.length + gone.length;
}

/** Says how many definitions are poisoned. What it prints of them holds no secret. */
export function printPoison(servers: readonly (LockedServer & Partial<LiveServer>)[]): number {
  const lines = servers.flatMap(({ name, definitions, portable }) =>
    [...definitions].flatMap(([tool, json]) => {
      const poison = findPoison(JSON.parse(json));
      const excerpt = poison && findPoison(JSON.parse(portable?.of(json) ?? json))?.excerpt;
      return poison
        ? `${name}: ${labelOf(tool)} is poisoned. It ${poison.problem}${excerpt ? `: ${excerpt}` : ''}`
        : [];
    }),
  );
  for (const line of new Set(lines)) printIn('yellow', line);
  return lines.length;
}

export function summaryOf(servers: readonly LockedServer[]): string {
  const tools = [...distinct(servers).values()].map(({ definitions }) => [...definitions.keys()].filter(Boolean));
  return `${counted(tools.length, 'server')} with ${counted(tools.flat().length, 'tool')}`;
}

function printServer(before: LockedServer['definitions'], { name, definitions }: LockedServer): void {
  for (const tool of [...new Set([...before.keys(), ...definitions.keys()])].sort()) {
    const [pinned, offered] = [before.get(tool), definitions.get(tool)];
    if (pinned === offered) continue;
    const status = offered === undefined ? 'removed' : pinned === undefined ? 'added' : 'changed';
    printIn('bold', `${name}: ${labelOf(tool)} (${status})`);
    if (offered !== undefined) printDifferences(differencesOf({ name: tool, pinned, offered }));
  }
}
