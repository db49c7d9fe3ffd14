// Whose tool a hook is asked about: the client's own, a wrapped server's, or that of a server with no wrapper.
import type { Dialect, ToolUse } from '../clients/dialects/dialect.ts';
import { OtherDoor, type RunningWrapper } from '../gate/other-door.ts';
import { at } from '../shared/json.ts';
import { BUILTIN, type Call } from '../shared/types.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import type { ConfiguredServer } from './configured-servers.ts';
import type { Conversation } from './conversation.ts';

export interface Target {
  readonly server: string;
  readonly call: Call;
  /** Set where this wrapper will decide the call, and inspect its result. */
  readonly wrapped?: { readonly wrapper: RunningWrapper; readonly door: OtherDoor };
}

const UNNAMED = 'unnamed-server';
const CONFIGURED_MS = 86_400_000;

export async function targetOf(
  use: ToolUse,
  dialect: Dialect,
  conversation: Conversation,
  state: Store,
): Promise<Target> {
  const { prefix, separator = '' } = dialect.mcpName;
  const resourceServer = use.name === dialect.resourceTool ? at(use.input, 'server') : undefined;
  const told = typeof resourceServer === 'string' ? { server: resourceServer, tool: undefined } : use.mcp;
  const rest = use.name.slice(prefix.length);
  if (!told && (!use.name.startsWith(prefix) || !rest.includes(separator))) return builtIn(use);

  const door = new OtherDoor(state);
  const running = door.wrappers();
  const configured = running.length > 0 || !told ? await configuredFor(conversation, running, state) : [];
  // Both names may hold the separator, so the longest name of a server that fits is taken.
  const [fitting] = [...configured.map(({ name }) => name), ...unlistedOffering(rest, separator, configured, running)]
    .filter((name) => spelt(rest).startsWith(spelt(name + separator)))
    .sort((left, right) => right.length - left.length);
  const named = fitting ?? (prefix ? rest.slice(0, rest.indexOf(separator)) : undefined);
  const server = told?.server ?? (separator ? named : serverOffering(rest, configured, running));
  if (server === undefined) return builtIn(use);
  const tool = told ? told.tool : rest.slice(separator ? server.length + separator.length : 0);
  const call: Call =
    tool === undefined
      ? { method: 'resources/read', name: 'resources/read', arguments: { uri: at(use.input, 'uri') } }
      : { method: 'tools/call', name: tool, arguments: use.input };

  const wrapper = wrapperOf(server, configured, running);
  // With no prefix, a plugin's tool can be named like a server's.
  const isItsTool = told || prefix || wrapper?.tools.some((name) => spelt(name) === spelt(call.name));
  return {
    server: server === BUILTIN ? `mcp-${server}` : server,
    call,
    ...(wrapper && isItsTool && { wrapped: { wrapper, door } }),
  };
}

/** A tool's name alone tells its server only where every server of the client has a wrapper that lists its tools. */
function serverOffering(
  tool: string,
  configured: readonly ConfiguredServer[],
  running: readonly RunningWrapper[],
): string {
  const wrappers = configured.map(({ name }) => wrapperOf(name, configured, running));
  const offering = configured[wrappers.findIndex((wrapper) => wrapper?.tools.includes(tool))];
  return offering && !wrappers.includes(undefined) ? offering.name : UNNAMED;
}

/** Wrappers that no file we read names, as where a flag or a variable gives the client its servers. */
function unlistedOffering(
  name: string,
  separator: string,
  configured: readonly ConfiguredServer[],
  running: readonly RunningWrapper[],
): string[] {
  return running
    .filter(({ server }) => !configured.some(({ wrappedAs }) => wrappedAs === server))
    .filter(({ server, tools }) => tools.some((tool) => spelt(server + separator + tool) === spelt(name)))
    .map(({ server }) => server);
}

function builtIn({ name, input }: ToolUse): Target {
  return { server: BUILTIN, call: { method: 'tools/call', name, arguments: input } };
}

/**
 * A config does not prove a wrapper: the client may have read it before `protect` did. So one has to be running, and
 * where there is any doubt the hook decides.
 */
function wrapperOf(
  server: string,
  configured: readonly ConfiguredServer[],
  running: readonly RunningWrapper[],
): RunningWrapper | undefined {
  const entries = configured.filter(({ name }) => name === server);
  if (entries.some(({ wrappedAs }) => wrappedAs === undefined)) return undefined;
  const isAnothers = (name: string): boolean => configured.some(({ wrappedAs }) => wrappedAs === name);
  return running.findLast(({ server: name }) =>
    entries.length > 0 ? entries.some(({ wrappedAs }) => wrappedAs === name) : name === server && !isAnothers(name),
  );
}

/** A client's files can be large and their readers are, so they are read once for each set of wrappers. */
async function configuredFor(
  { party, project, scope }: Conversation,
  running: readonly RunningWrapper[],
  state: Store,
): Promise<readonly ConfiguredServer[]> {
  const known = new Scoped<readonly ConfiguredServer[]>(state, 'configured-servers', CONFIGURED_MS);
  const key = JSON.stringify([project, running.map(({ runId }) => runId)]);
  const remembered = known.get(scope, key);
  if (remembered) return remembered;
  const servers = (await import('./configured-servers.ts')).configuredServers(party.client ?? '', project);
  known.set(scope, key, servers);
  return servers;
}

/** Clients differ in which characters of a name they replace. */
function spelt(name: string): string {
  return name.replace(/[^a-zA-Z\d]/g, '_');
}
