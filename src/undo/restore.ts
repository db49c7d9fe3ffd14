// Carries out a plan. What it is about to replace is saved first, as a call of its own.
import type { UndoLimits } from '../shared/types.ts';
import { Incoming } from './contents.ts';
import { hasContentOf, isRegular, whyOf } from './disk.ts';
import { needsOf, outdateSurveys } from './end.ts';
import { unpack, writeIndex, writeRef, writeStashes } from './git/write.ts';
import { type Plan, planUndo, type Step, type Undoable } from './plan.ts';
import type { UndoStore } from './store.ts';
import type { Change } from './types.ts';
import { writeFiles } from './write-files.ts';

/** Returns the steps as they turned out. `record` is called once all is saved, and nothing is touched if it throws. */
export function restore(
  store: UndoStore,
  shown: Plan,
  id: string,
  limits: UndoLimits,
  record: (steps: readonly Step[]) => void,
): Step[] {
  const { call, isForced } = shown;
  // The person may have taken a while to answer.
  const agreed = new Set(shown.steps.flatMap(({ name, obstacle }) => (obstacle ? [] : name)));
  const { steps } = planUndo(store, call, isForced);
  const obstacles = new Map(
    steps.map(({ change, name, obstacle }) => [
      change,
      obstacle ?? (agreed.has(name) ? undefined : 'changed since the plan was shown'),
    ]),
  );
  const due = (): Undoable[] => steps.flatMap(({ change }) => (obstacles.get(change) ? [] : change));
  const outcome = (): Step[] => steps.map((step) => ({ ...step, obstacle: obstacles.get(step.change) }));
  const attempt = (changes: readonly Undoable[], work: () => void): void => {
    try {
      work();
    } catch (error) {
      for (const change of changes) obstacles.set(change, whyOf(error));
    }
  };

  const incoming = new Incoming(store.folder);
  try {
    let room = Math.min(limits.callBytes, limits.maxBytes);
    for (const change of due()) {
      const { before, after } = change.kind === 'file' ? change : {};
      if (change.kind !== 'file' || !isRegular(before) || (after && hasContentOf(change.path, before, after))) continue;
      try {
        if (before.size > room) throw new Error('too large');
        before.content = incoming.addFile(change.path, before.size);
        room -= before.size;
      } catch (error) {
        obstacles.set(change, `what is there now cannot be saved: ${whyOf(error)}`);
      }
    }
    if (due().length > 0) {
      const now = Date.now();
      const changes = due();
      const times = { startedAt: now, endedAt: now, expiresAt: now + limits.maxAgeMs };
      const own = { id, project: call.project, tool: 'undo', summary: `undo ${call.id}`, undoes: call.id, skipped: [] };
      // The clean-up that comes with this commit must leave what is about to be put back.
      const needs = [
        ...needsOf(changes),
        ...needsOf(changes.map(reversed)),
        ...needsOf((call.changes ?? []).filter(({ kind }) => kind === 'commits')),
      ];
      store.commit(
        { ...own, ...times, changes },
        needs.filter((content) => incoming.waiting.has(content) || store.has(content)),
        incoming,
        limits,
      );
    }
  } finally {
    incoming.close();
  }
  if (due().length > 0) {
    try {
      record(outcome());
    } catch (error) {
      store.forget(id);
      throw error;
    }
  }

  const changes = due();
  for (const change of call.changes ?? [])
    if (change.kind === 'commits') attempt([], () => unpack(store.git, store.folder, change));
  const files = changes.filter((change) => change.kind === 'file');
  writeFiles(store, call.id, files, (change, why) => obstacles.set(change, why));
  outdateSurveys(store, files);
  for (const change of changes) {
    if (change.kind === 'ref') attempt([change], () => writeRef(store.git, change));
    if (change.kind === 'stash') attempt([change], () => writeStashes(store.git, change));
  }
  const staged = changes.filter((change) => change.kind === 'index');
  for (const root of new Set(staged.map(({ repository }) => repository.root))) {
    const own = staged.filter(({ repository }) => repository.root === root);
    attempt(own, () => writeIndex(store.git, store.folder, own));
  }

  const result = outcome();
  store.mark(call.id, result.some(({ obstacle }) => obstacle) ? 'partly' : 'wholly');
  if (call.undoes) store.mark(call.undoes, undefined);
  return result;
}

function reversed(change: Undoable): Change {
  return change.kind === 'file' ? { ...change, before: change.after, after: change.before } : change;
}
