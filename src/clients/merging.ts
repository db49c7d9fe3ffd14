// Codex and opencode merge the entries of one name key by key, so a change to one file changes what another means.
import { isDeepStrictEqual } from 'node:util';
import { at, isObject, type JsonObject } from '../shared/json.ts';
import { made } from '../shared/maps.ts';
import { without, wrappedBody } from './bodies.ts';
import { type ConfigFile, readConfigFile } from './config-file.ts';
import { type Entry, serverOf, withBody, wrapperOf } from './entry.ts';
import { headersAsFlags, headersOfWrapper, VARIABLE_HEADER_KEYS } from './headers.ts';
import { PORTABLE_LAUNCHER } from './launcher.ts';
import { type Machine, pathsIn } from './locations.ts';
import { obstacleTo } from './obstacles.ts';

interface Layer {
  readonly file: ConfigFile;
  readonly entry: Entry;
  /** It is another project's, so this run leaves it as it is. */
  readonly isOutOfView: boolean;
}

/** Codex refuses its whole configuration where a program has one of these. */
const REMOTE_ONLY = ['http_headers', 'oauth_resource', ...VARIABLE_HEADER_KEYS];
/** Codex reads one of these at a time, and only when it is named. */
const PROFILE = /\.config\.toml$/;

/** Gives each entry what the client makes of it, and an obstacle where wrapping would change that. */
export function withMerges(files: readonly ConfigFile[], machine: Machine): ConfigFile[] {
  const changed = new Map<Entry, Entry>();
  for (const layers of namesakes(files, machine)) {
    const clash = clashAmong(layers, ({ file, entry }) =>
      wrapperOf(entry) || obstacleTo(entry, file)
        ? entry.body
        : wrappedBody(entry, { launcher: PORTABLE_LAUNCHER, flags: [] }),
    );
    for (const layer of layers) {
      const { entry } = layer;
      const beneath = layers.filter((other) => liesUnder(other, layer) && !PROFILE.test(other.file.path));
      const other = clash?.find((found) => found !== layer) ?? (meaningOf(entry) ? undefined : beneath.at(-1));
      const advice = clash
        ? 'and wrapped they would not start the same server. Give one another name'
        : 'which says how it starts';
      const obstacle =
        entry.obstacle ?? (other && `${entry.client.title} merges it with the entry in ${other.file.path}, ${advice}`);
      const body = [...beneath, layer].map((found) => found.entry.body).reduce(mergedBody);
      const merged = beneath.length > 0 ? withBody({ ...entry, obstacle }, body) : undefined;
      changed.set(entry, { ...entry, obstacle, merged });
    }
  }
  return files.map((file) => ({ ...file, entries: file.entries.map((entry) => changed.get(entry) ?? entry) }));
}

/** What to tell the person where `unprotect` takes one half of a merged entry, and cannot reach the other. */
export function halfUnwrapped(
  changes: readonly { readonly entry: Entry; readonly wanted: JsonObject }[],
  files: readonly ConfigFile[],
  machine: Machine,
): string[] {
  const wanted = new Map(changes.map((change) => [change.entry, change.wanted]));
  return namesakes(files, machine).flatMap((layers) => {
    const left = clashAmong(layers, ({ entry }) => wanted.get(entry) ?? entry.body)?.find(
      ({ entry }) => !wanted.has(entry),
    );
    return left
      ? `${left.entry.name} is merged with its entry in ${left.file.path}, and will not start there until that is unprotected too.`
      : [];
  });
}

/** The entries that share a client and a name, the lowest first. */
function namesakes(files: readonly ConfigFile[], machine: Machine): Layer[][] {
  const merging = files.filter(({ clients }) => clients[0].merges);
  const groups = new Map<string, Layer[]>();
  for (const file of [...merging, ...otherProjects(merging, machine)].sort((left, right) => left.rank - right.rank)) {
    for (const entry of file.entries) {
      const key = JSON.stringify([entry.client.id, entry.keys]);
      made(groups, key, () => []).push({ file, entry, isOutOfView: !merging.includes(file) });
    }
  }
  return [...groups.values()].filter((layers) => layers.length > 1);
}

/** Codex reads a project's file only once it is trusted, and its global file lists those that are. */
function otherProjects(files: readonly ConfigFile[], machine: Machine): ConfigFile[] {
  return files.flatMap(({ scope, document, clients }) => {
    const projects = scope === 'global' ? at(document?.value, 'projects') : undefined;
    const trusted = Object.keys(isObject(projects) ? projects : {}).filter(
      (folder) => at(projects, folder, 'trust_level') === 'trusted',
    );
    return trusted.flatMap((folder) =>
      clients[0].project
        .flatMap((pattern) => pathsIn(folder, pattern, machine))
        .filter((path) => !files.some((file) => file.path === path || file.realPath === path))
        .map((path) =>
          readConfigFile({ path, realPath: path, scope: 'project', folder, isManaged: false, rank: 1, clients }),
        ),
    );
  });
}

/** Two layers that start a server together now, and would start another or none once they are changed. */
function clashAmong(layers: readonly Layer[], change: (layer: Layer) => JsonObject): [Layer, Layer] | undefined {
  const after = (layer: Layer): JsonObject => (layer.isOutOfView ? layer.entry.body : change(layer));
  return layers
    .flatMap((upper) =>
      layers.filter((lower) => liesUnder(lower, upper)).map((lower): [Layer, Layer] => [lower, upper]),
    )
    .find(([lower, upper]) => {
      const now = meaningOf(withBody(upper.entry, mergedBody(lower.entry.body, upper.entry.body)));
      return now && !isDeepStrictEqual(now, meaningOf(withBody(upper.entry, mergedBody(after(lower), after(upper)))));
    });
}

function liesUnder(lower: Layer, upper: Layer): boolean {
  if (lower.isOutOfView || (upper.isOutOfView && lower.file.scope === 'project')) return false;
  if (lower.file.rank !== upper.file.rank) return lower.file.rank < upper.file.rank;
  // Two homes of a client stand in for each other, as do two profiles.
  const [lowerIsProfile, upperIsProfile] = [lower, upper].map(({ file }) => PROFILE.test(file.path));
  if (lowerIsProfile || upperIsProfile) return !lowerIsProfile && lower.file.folder === upper.file.folder;
  return lower.file.folder === upper.file.folder && lower.file.path < upper.file.path;
}

/** The server that an entry reaches and the headers that it sends, with a wrapper or without. */
function meaningOf(entry: Entry): unknown {
  const { launch, body } = entry;
  if (launch.kind === 'invalid' || launch.kind === 'elsewhere') return undefined;
  if (launch.kind === 'local' && REMOTE_ONLY.some((key) => key in body)) return undefined;
  const flags = launch.kind === 'remote' ? headersAsFlags(entry, launch.headers).flags : (launch.wrapper?.flags ?? []);
  return [serverOf(entry), new Set(headersOfWrapper({ flags }).map(([name]) => name.toLowerCase()))];
}

/** In opencode `type` decides, and the keys of the other type are passed over. */
function mergedBody(lower: JsonObject, upper: JsonObject): JsonObject {
  const passedOver = upper.type === 'local' ? ['url'] : upper.type === 'remote' ? ['command'] : [];
  return merged(without(lower, passedOver), upper);
}

function merged(lower: JsonObject, upper: JsonObject): JsonObject {
  const members = Object.entries(upper).map(([key, value]) => {
    const beneath = lower[key];
    return [key, isObject(beneath) && isObject(value) ? merged(beneath, value) : value];
  });
  return { ...lower, ...Object.fromEntries(members) };
}
