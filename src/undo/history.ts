// The calls that can be undone, as a person finds them.
import { existsSync } from 'node:fs';
import { isWithin } from '../facts/locations.ts';
import { isVast } from './aims.ts';
import { type Bytes, toText } from './bytes.ts';
import { isWorthUndoing } from './end.ts';
import { repositoryAround } from './git/repository.ts';
import { nameOf, type Plan, planUndo } from './plan.ts';
import type { UndoStore } from './store.ts';
import type { Bounds, Change, Omission, SavedCall } from './types.ts';
import { changesOf } from './unended.ts';

/** These names are public. No content is ever among them. */
export interface Listing {
  readonly callId: string;
  readonly time: string;
  readonly project: string;
  readonly tool: string;
  readonly summary: string;
  /** False where the call was declined, ran in the background or is still running. */
  readonly ended: boolean;
  readonly undone: 'wholly' | 'partly' | null;
  /** For an undo, the call that it took back. */
  readonly undoes: string | null;
  readonly changes: readonly { readonly name: string; readonly change: 'created' | 'deleted' | 'changed' }[];
  readonly skipped: readonly Omission[];
}

export function savedCall(store: UndoStore, id: string): SavedCall | undefined {
  return existsSync(store.path) ? store.call(id) : undefined;
}

/** Those that changed something in the project around `here` and are not wholly undone, the newest first. */
export function* callsAround(store: UndoStore, here: Bounds): Generator<[SavedCall, readonly Change[]]> {
  const root = repositoryAround(here.project)?.root;
  const area = root === undefined || isVast(root, here) ? here.project : root;
  const isInArea = (path: Bytes): boolean => path === area || (!isVast(area, here) && isWithin(path, area));
  // A folder of projects is not the project of a repository inside it.
  const isAround = (project: Bytes): boolean => area !== root && !isVast(project, here) && isWithin(area, project);
  for (const { id, project } of existsSync(store.path) ? store.ids() : []) {
    const call = store.call(id);
    if (!call || call.undone === 'wholly') continue;
    const places = [...(call.snapshot?.named ?? []).map(([path]) => path), ...(call.changes ?? []).map(placeOf)];
    if (!isInArea(project) && !isAround(project) && !places.some(isInArea)) continue;
    const changes = changesOf(store, call);
    if (call.undoes || changes.some(isWorthUndoing)) yield [call, changes];
  }
}

/** An undo is taken back only by its id, so that repeating the command walks back. */
export function planNewest(store: UndoStore, here: Bounds, isForced: boolean): Plan | undefined {
  let stuck: Plan | undefined;
  for (const [call] of callsAround(store, here)) {
    const plan = call.undoes ? undefined : planUndo(store, call, isForced);
    if (!plan || plan.steps.length === 0) continue;
    if ((call.changes && !call.undone) || plan.steps.some(({ obstacle }) => !obstacle)) return plan;
    stuck ??= plan;
  }
  return stuck;
}

export function listingOf(call: SavedCall, changes: readonly Change[]): Listing {
  return {
    callId: call.id,
    time: new Date(call.startedAt).toISOString(),
    project: toText(call.project),
    tool: call.tool,
    summary: call.summary,
    ended: call.endedAt !== undefined,
    undone: call.undone ?? null,
    undoes: call.undoes ?? null,
    changes: changes.flatMap((change) => {
      if (change.kind === 'commits') return [];
      const how = change.before === undefined ? 'created' : change.after === undefined ? 'deleted' : 'changed';
      return { name: nameOf(change, call.project), change: how } as const;
    }),
    skipped: call.skipped,
  };
}

function placeOf(change: Change): Bytes {
  return change.kind === 'file' ? change.path : change.repository.root;
}
