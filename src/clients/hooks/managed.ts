// Our hook where an administrator put it, in a client's managed settings. We only ever read these files.
import { at, isObject, listOf } from '../../shared/json.ts';
import { valueInFile } from '../config-file.ts';
import { type Machine, pathsOf } from '../locations.ts';
import { CLAUDE_MANAGED, CODEX_REQUIRED, inEach, SYSTEM_FOLDERS } from '../system-folders.ts';
import { type Handler, seesEveryTool } from './handlers.ts';
import type { Installed } from './installed.ts';
import type { HookLaunch } from './line.ts';
import type { HookClient } from './table.ts';

export interface Managed extends Pick<Installed, 'client' | 'place' | 'handlers'> {
  readonly isManaged: true;
  /** The events for which no handler of ours sees every tool. */
  readonly lacking: readonly string[];
  /** Known where every handler has the manual's line. */
  readonly launch: HookLaunch | undefined;
}

/** With the variable set, the client reads that file instead. */
const PLACES: Readonly<Record<string, { readonly files: readonly string[]; readonly movedBy?: string }>> = {
  'claude-code': { files: CLAUDE_MANAGED },
  codex: { files: CODEX_REQUIRED },
  'gemini-cli': { files: inEach(SYSTEM_FOLDERS.gemini, 'settings.json'), movedBy: 'GEMINI_CLI_SYSTEM_SETTINGS_PATH' },
};
const WORD = String.raw`'[^']*'|"[^"$\x60\\]*"|[\w/.@+~-]+`;
const REFUSAL = String.raw`\|\| (?:exit 2|\{ echo [^;]*>&2; exit 2; \})`;

/** Undefined where no managed file starts our hook. */
export function readManaged(client: HookClient, machine: Machine): Managed | undefined {
  const { files = [], movedBy } = PLACES[client.id] ?? {};
  const events = Object.keys(client.settings?.events ?? {});
  const found = (movedBy && machine.environment[movedBy] ? [`$${movedBy}`] : files)
    .flatMap((pattern) => pathsOf(pattern, machine))
    .map((path) => ({ path, handlers: oursIn(valueInFile(path), events, client.id) }));
  const path = found.find(({ handlers }) => handlers.length > 0)?.path;
  if (path === undefined) return undefined;
  const handlers = found.flatMap((file) => file.handlers);
  const [line = '', other] = new Set(handlers.map((handler) => handler.line));
  const isSeen = (event: string): boolean =>
    handlers.some((handler) => handler.event === event && seesEveryTool(handler) && !handler.body.async);
  return {
    client,
    place: { id: client.id, path, platform: process.platform },
    handlers,
    isManaged: true,
    lacking: events.filter((event) => !isSeen(event)),
    launch: other === undefined ? launchOf(line, client.id, machine) : undefined,
  };
}

function oursIn(settings: unknown, events: readonly string[], id: string): Handler[] {
  return events.flatMap((event) =>
    listOf(at(settings, 'hooks', event)).flatMap((group) =>
      listOf(at(group, 'hooks')).flatMap((body) => {
        const line = at(body, 'command');
        const isOurs = typeof line === 'string' && line.includes('portcullis') && line.includes(` hook ${id}`);
        return isOurs && isObject(body) ? { event, keys: [], matcher: at(group, 'matcher'), body, line } : [];
      }),
    ),
  );
}

function launchOf(line: string, id: string, { userHome }: Machine): HookLaunch | undefined {
  const pattern = `^NODE_OPTIONS= (${WORD}) (${WORD}) hook ${id} --home (${WORD})(?: --mode ([a-z]+))? ${REFUSAL}$`;
  const words = new RegExp(pattern).exec(line.trim())?.map((word) => word?.replace(/^(["'])(.*)\1$/, '$2'));
  if (!words) return undefined;
  const [, node = '', script = '', home = '', mode] = words;
  return { userHome, launcher: [node, script], home: home.replace(/^~(?=\/)/, () => userHome), mode };
}
