// The parts of a batch fire no hook, and their results go straight to the model.
import type { ToolUse } from '../clients/dialects/dialect.ts';
import type { Assessment, Engine } from '../engine/engine.ts';
import { readBuiltInCall } from '../facts/builtin-tools.ts';
import { isOneOf } from '../facts/words.ts';
import type { Party } from '../shared/types.ts';
import { requireReadable, UnreadableEvent } from './readable.ts';

/** The batch is then read as an unknown tool is, which would not see what these do. */
const NEEDS_OWN_READING = 'apply_patch delegate';
const MAX_PARTS = 64;

/** It goes on only if each part would pass by itself, and has a result that needs no look. */
export function requirePlainParts(parts: readonly ToolUse[], engine: Engine, party: Party): void {
  const { policy } = engine;
  const readsResults =
    policy.secretReplies !== 'pass' ||
    [...policy.ruleSets, ...(policy.floor?.ruleSets ?? [])].some(({ hasReplyRules }) => hasReplyRules);
  const assessed: Assessment[] = [];
  const isPlain = (part: ToolUse): boolean => {
    const plain = readBuiltInCall(part.name, part.input);
    if (!plain || isOneOf(plain.name, NEEDS_OWN_READING)) return false;
    requireReadable(part);
    const assessment = engine.assess({ method: 'tools/call', name: part.name, arguments: part.input, party }, 'spend');
    assessed.push(assessment);
    const { verdict, labels } = assessment;
    return (verdict.outcome === 'allow' || verdict.outcome === 'flag') && !labels.untrusted;
  };
  if (!readsResults && parts.length <= MAX_PARTS && parts.every(isPlain)) return;
  for (const assessment of assessed) engine.refund(assessment);
  throw new UnreadableEvent('a part of this batch needs a check of its own. Make each call by itself.');
}
