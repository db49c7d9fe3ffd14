// What `protect` and `unprotect` would do to each file, and doing it.
import { isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../shared/json.ts';
import { backUp, type Receipt, readReceipt, writeReceipt } from './backups.ts';
import { unwrappedBody, wrappedBody } from './bodies.ts';
import { forCmd, goesThroughCmd, UNQUOTED } from './cmd-words.ts';
import type { ConfigFile } from './config-file.ts';
import { obstacleToConfining } from './confining.ts';
import { type Entry, withBody, wrapperOf } from './entry.ts';
import { missingProgram } from './launcher.ts';
import { type Launching, launcherFor } from './launcher-choice.ts';
import { type Identify, identityOf, type Names } from './names.ts';
import { withNetwork } from './network.ts';
import { obstacleTo } from './obstacles.ts';
import { replaceFile } from './replace-file.ts';
import { stablePath } from './stable-path.ts';
import { type Passage, rewrite } from './syntax/rewrite.ts';
import { syntaxOf } from './syntax/syntaxes.ts';
import { asksToConfine, type Flag, flagValue, type Wrapper } from './wrapper.ts';

export interface Protection extends Launching {
  readonly home: string;
  /** Flags that mean something on this machine only. */
  readonly localFlags: readonly Flag[];
  readonly mode: string | undefined;
  readonly confines?: boolean | undefined;
  readonly names: Names;
  readonly identify: Identify;
}

export interface Change extends Passage {
  readonly entry: Entry;
  readonly wanted: JsonObject;
  /** The name that it was given, if it is newly wrapped. */
  readonly name: string | undefined;
  readonly receipt: Receipt | undefined;
}

export interface Plan {
  readonly file: ConfigFile;
  readonly text: string;
  readonly changes: readonly Change[];
  readonly skipped: readonly { readonly entry: Entry; readonly reason: string }[];
}

interface Edit {
  readonly wanted: JsonObject;
  readonly name?: string;
  readonly undo?: Passage | undefined;
  receipt?(passage: Passage): Receipt | undefined;
}

/** An edit, the reason why there can be none, or nothing to do. */
type Outcome = Edit | string | undefined;

const ENTANGLED = 'it cannot be changed without changing something else in the file, as with a YAML anchor';

export function planProtection(file: ConfigFile, entries: readonly Entry[], how: Protection): Plan {
  const isShared = file.scope === 'project';
  const launcher = launcherFor(file, how);
  const mode = how.mode === undefined ? [] : [{ name: '--mode', value: how.mode }];
  return plan(file, entries, (entry) => {
    const wrapper = wrapperOf(entry);
    if (wrapper) return file.isManaged ? undefined : update(file, entry, wrapper, launcher, how);
    if (entry.merged && wrapperOf(entry.merged)) return undefined;
    const obstacle = obstacleTo(entry, file);
    if (obstacle) return obstacle;
    const name = how.names.claim(entry);
    const flags = [
      { name: '--name', value: name },
      ...mode,
      ...confineFlag(entry, how),
      ...(isShared ? [] : how.localFlags),
    ];
    const usual = withNetwork(entry, wrappedBody(entry, { launcher, flags }), how.machine);
    const wrapped = goesThroughCmd(entry.client, how.platform) ? forCmd(withBody(entry, usual)) : usual;
    if (!wrapped) return UNQUOTED;
    const { source } = identityOf(entry, how.identify);
    const known = { file: file.realPath, name, source, original: entry.body, wrapped };
    return { wanted: wrapped, name, receipt: (passage) => ({ ...known, ...passage }) };
  });
}

export function planRemoval(file: ConfigFile, entries: readonly Entry[], home: string): Plan {
  return plan(file, entries, (entry) => {
    const wrapper = wrapperOf(entry);
    if (!wrapper) return undefined;
    if (file.isManaged) return 'the file is for every user of this machine. Ask its administrator to change it';
    if (wrapper.server.length === 0) return 'its wrapper names no server';
    const receipt = readReceipt(home, file, entry);
    const wanted = unwrappedBody(entry, wrapper, receipt);
    return wanted
      ? { wanted, undo: receipt }
      : `${entry.client.title} cannot reach this URL, with its headers, by itself`;
  });
}

export function carryOut({ file, text, changes }: Plan, home: string): void {
  const old = file.mark + (file.document?.text ?? '');
  backUp(home, file.clients[0].id, file.path, old);
  replaceFile(file.path, old, file.mark + text);
  for (const { entry, receipt } of changes) writeReceipt(home, file, entry, receipt);
}

/**
 * A wrapped entry changes only for another mode or network, to be confined, or where its launcher is gone, soon will be,
 * or is unfit for the file.
 */
function update(file: ConfigFile, entry: Entry, wrapper: Wrapper, own: readonly string[], how: Protection): Outcome {
  const isUnfit = own !== how.launcher && file.scope === 'global' && wrapper.launcher.every(isAbsolute);
  const isReplaced = isUnfit || missingProgram(wrapper.launcher, how.machine);
  const launcher = isReplaced ? own : wrapper.launcher.map((word) => stablePath(word));
  const keepsMode = how.mode === undefined || how.mode === flagValue(wrapper, '--mode');
  const confine = confineFlag(entry, how);
  const body = withNetwork(entry, entry.body, how.machine);
  const isSame = keepsMode && confine.length === 0 && body === entry.body;
  if (isSame && isDeepStrictEqual(launcher, wrapper.launcher)) return undefined;
  const others = wrapper.flags.filter(({ name }) => name !== '--mode');
  const flags = keepsMode ? wrapper.flags : [...others, { name: '--mode', value: how.mode }];
  const wrapped = wrappedBody({ ...entry, body }, { launcher, flags: [...flags, ...confine] });
  const earlier = readReceipt(how.home, file, entry);
  const receipt = ({ before, after, lead }: Passage): Receipt | undefined =>
    earlier?.after === before ? { ...earlier, wrapped, after, lead } : earlier;
  return { wanted: wrapped, receipt };
}

function confineFlag(entry: Entry, { confines, identify, machine }: Protection): Flag[] {
  if (!confines || asksToConfine(wrapperOf(entry))) return [];
  return obstacleToConfining(entry, identityOf(entry, identify), machine.userHome) ? [] : [{ name: '--confine' }];
}

function plan(file: ConfigFile, entries: readonly Entry[], decide: (entry: Entry) => Outcome): Plan {
  const outcomes = entries.map((entry) => ({ entry, outcome: decide(entry) }));
  const skipped = outcomes.flatMap(({ entry, outcome }) =>
    typeof outcome === 'string' ? { entry, reason: outcome } : [],
  );
  const edits = outcomes.flatMap(({ entry, outcome }) =>
    typeof outcome === 'object' ? { ...outcome, entry, keys: entry.keys } : [],
  );
  const result = file.document && edits.length > 0 ? rewrite(syntaxOf(file.path), file.document, edits) : undefined;
  if (!result)
    return {
      file,
      text: '',
      changes: [],
      skipped: [...skipped, ...edits.map(({ entry }) => ({ entry, reason: ENTANGLED }))],
    };
  const changes = edits.map(({ entry, wanted, name, receipt }, index) => {
    const passage = result.passages[index] as Passage;
    return { ...passage, entry, wanted, name, receipt: receipt?.(passage) };
  });
  return { file, text: result.text, changes, skipped };
}
