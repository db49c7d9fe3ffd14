import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { followLinks, isAbsolute, normalise, withSlashes } from './locations.ts';
import type { Access, PathFact, Surroundings } from './types.ts';

const MAX_DECODINGS = 3;
/** A path made of these has one reading, which spares most calls the search for others. */
const PLAIN = /^[\w/][\w./-]*$/;
/** Overlong UTF-8 and `%u002f`, which lenient decoders take for ASCII. */
const ODD_ESCAPE = /%c([01])%([89ab][\da-f])|%u00([\da-f]{2})/gi;
const HOME = /^(~|\$HOME|\$\{HOME\}|%USERPROFILE%|%HOMEDRIVE%%HOMEPATH%|%HOMEPATH%|\$env:(USERPROFILE|HOME))(?=\/|$)/i;
/** Windows variables, with their usual values. */
const WINDOWS_VARIABLES: readonly (readonly [RegExp, string])[] = [
  [/^(%APPDATA%|\$env:APPDATA)(?=\/|$)/i, '~/AppData/Roaming'],
  [/^(%LOCALAPPDATA%|\$env:LOCALAPPDATA)(?=\/|$)/i, '~/AppData/Local'],
  [/^(%TE?MP%|\$env:TE?MP)(?=\/|$)/i, '~/AppData/Local/Temp'],
  [/^(%(SystemRoot|windir)%|\$env:(SystemRoot|windir))(?=\/|$)/i, 'C:/Windows'],
  [/^(%ProgramFiles%|\$env:ProgramFiles)(?=\/|$)/i, 'C:/Program Files'],
  [/^(%ProgramData%|\$env:ProgramData)(?=\/|$)/i, 'C:/ProgramData'],
  [/^(%(System|Home)Drive%|\$env:(System|Home)Drive|C:)(\/|$)/i, 'C:/'],
  [/^\$PROFILE(\.\w+)?$/i, '~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1'],
];
/** Other doors to the same files. */
const PREFIXES: readonly (readonly [RegExp, string])[] = [
  [/^\/\/[?.]\/(?=[a-z]:)/i, ''],
  [/^\/(?=[a-z]:\/)/i, ''],
  [/^\/+proc\/[^/]+\/root(?=\/)/, ''],
  [/^\/+proc\/self\/cwd(?=\/|$)/, '.'],
];

/** Finds every place that a path may mean, since we cannot know how the server will decode it. */
export function readPath(written: string, access: Access, surroundings: Surroundings): PathFact {
  const locations = new Set<string>();
  let target: string | undefined;
  let climbs = false;
  for (const reading of readingsOf(written, surroundings.home)) {
    const climbsHere = isClimbing(reading);
    for (const base of isAbsolute(reading) ? ['/'] : surroundings.bases) {
      const asWritten = normalise(reading, base);
      const real = surroundings.isRemote ? asWritten : followLinks(reading, base);
      locations.add(asWritten).add(real);
      // After a link, `..` leads one way for the system and another for a server that normalises first.
      if (climbsHere && !surroundings.isRemote) locations.add(followLinks(asWritten, '/'));
      if (target === undefined || (climbsHere && !climbs)) target = real;
      climbs ||= climbsHere;
    }
  }
  return { written, access, locations: [...locations], target: target ?? written, climbs };
}

export function isClimbing(path: string): boolean {
  return `/${path}/`.includes('/../');
}

export function remotePath(written: string, access: Access): PathFact {
  const target = normalise(withSlashes(percentDecode(written)), '/');
  return { written, access, locations: [target], target, climbs: false, remote: true };
}

export function isEnvTemplate(path: string): boolean {
  return /\.env\.(example|sample|template|dist)$/i.test(path);
}

export function expandHome(path: string, home: string): string {
  if (!'~$%'.includes(path.charAt(0))) return path;
  const [, user] = /^~([a-z_][\w.-]*)(?=\/|$)/i.exec(path) ?? [];
  if (user === undefined) return path.replace(HOME, () => home);
  const homes = home === '/root' ? '/home' : posix.dirname(home);
  return (user === 'root' ? '/root' : `${homes}/${user}`) + path.slice(user.length + 1);
}

function readingsOf(written: string, home: string): Iterable<string> {
  if (PLAIN.test(written) && !written.includes('proc/')) return [written];
  const readings = new Set<string>();
  const tidied = written.trim().replace(/^(["'])(.*)\1$/, '$2');
  let text = /^file:/i.test(tidied) ? pathOfFileUrl(tidied) : tidied;
  for (let round = 0; round <= MAX_DECODINGS; round++) {
    // A server written in C stops at a NUL. File systems differ in which Unicode forms they take for one name.
    const [beforeNul = ''] = text.split('\0', 1);
    for (const form of [beforeNul, beforeNul.normalize('NFC'), beforeNul.normalize('NFD')]) {
      readings.add(plainForm(form, home));
    }
    const decoded = percentDecode(text.replace(ODD_ESCAPE, usualEscape));
    if (decoded === text) break;
    text = decoded;
  }
  // Outside Windows, backslashes, quotes and edge spaces are also ordinary characters of a name.
  if (process.platform !== 'win32' && (tidied !== written || /^[^:~]*\\/.test(written))) readings.add(written);
  return readings;
}

function usualEscape(_whole: string, lead?: string, trail?: string, code?: string): string {
  return `%${code ?? (Number(lead) * 64 + Number.parseInt(trail ?? '', 16) - 0x80).toString(16).padStart(2, '0')}`;
}

function plainForm(path: string, home: string): string {
  let form = withSlashes(path);
  for (const [pattern, replacement] of [...PREFIXES, ...WINDOWS_VARIABLES]) form = form.replace(pattern, replacement);
  return expandHome(form, home);
}

/** By hand, because `URL` would resolve `..` before we had seen it. */
function pathOfFileUrl(url: string): string {
  const path = withSlashes(url).replace(/^file:(\/\/(localhost(?=\/))?)?/i, '');
  return percentDecode(path.replace(/[\t\n\r]|[?#].*$/gs, ''));
}
