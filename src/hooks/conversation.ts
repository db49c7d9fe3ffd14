// What outlives a hook's process: which conversation an event belongs to, its project, and what was typed in it.

import { newRunId } from '../audit/ids.ts';
import type { HookEvent, Prompt } from '../clients/dialects/dialect.ts';
import { sha256 } from '../shared/digest.ts';
import { at } from '../shared/json.ts';
import type { Party } from '../shared/types.ts';
import { Scoped, scopeOf } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';

export interface Conversation {
  readonly party: Party;
  readonly project: string;
  /** All its hooks record under one run, so that `replay` and the dashboard show its calls together. */
  readonly runId: string;
  readonly scope: string;
}

interface Known {
  readonly project: string;
  readonly runId: string;
  /** For a subagent that has an id of its own: the conversation that it is part of. */
  readonly partOf?: string;
}

const KEPT_MS = 90 * 86_400_000;
/** The arguments in which a model writes what a client may later submit as a prompt: to a subagent, or on a schedule. */
const PROMPT_ARGUMENTS = ['prompt', 'message'];

export function conversationOf(state: Store, client: string, event: HookEvent): Conversation {
  const id = event.conversation;
  if (id === undefined) return unknownConversation(client, event);
  const conversations = new Scoped<Known>(state, 'conversation', KEPT_MS);
  const scope = scopeOf(id, '');
  const isCurrent = (known: Known | undefined): known is Known =>
    known !== undefined &&
    (event.parent === undefined || known.partOf !== undefined) &&
    known.project === (event.project ?? known.project);
  const stored = conversations.get(scope);
  // Under the lock, because the first calls of a conversation may come at once.
  const { project, runId, partOf } = isCurrent(stored)
    ? stored
    : state.transaction(() => {
        const earlier = conversations.get(scopeOf(event.parent ?? id, ''));
        const known = {
          project: event.project ?? earlier?.project ?? event.folder ?? process.cwd(),
          runId: earlier?.runId ?? newRunId(),
          partOf: earlier?.partOf ?? event.parent,
        };
        conversations.set(scope, '', known);
        return known;
      });
  const party = { client, conversation: partOf ?? id, subagent: partOf ? id : event.subagent };
  return { party, project, runId, scope: scopeOf(party.conversation, runId) };
}

/** As far as the event alone tells. */
export function unknownConversation(client: string, event: HookEvent): Conversation {
  const { conversation, subagent, project, folder } = event;
  const runId = newRunId();
  const party = { client, conversation, subagent };
  return { party, project: project ?? folder ?? process.cwd(), runId, scope: scopeOf(conversation, runId) };
}

export function noteWrittenPrompts(state: Store, { scope }: Conversation, input: unknown): void {
  for (const text of PROMPT_ARGUMENTS.map((name) => at(input, name))) {
    if (typeof text === 'string') writtenPrompts(state).set(scope, digestOf(text), true);
  }
}

/** The person's own words in a prompt, if it has any. */
export function typedIn(state: Store, { party, scope }: Conversation, { typed }: Prompt): string | undefined {
  const isPersons = party.subagent === undefined && typed !== '' && !writtenPrompts(state).get(scope, digestOf(typed));
  return isPersons ? typed : undefined;
}

function writtenPrompts(state: Store): Scoped<true> {
  return new Scoped(state, 'written-prompt', KEPT_MS);
}

function digestOf(text: string): string {
  return sha256(text.trim());
}
