// What a person can say, and the words for it. The page uses them too.
import { printable, shorten } from '../shared/terminal.ts';

export type Choice = 'once' | 'run' | 'deny';
/** Where the person answered. */
export type Approver = 'client' | 'terminal' | 'command' | 'dashboard';

export interface Answer {
  readonly choice: Choice;
  readonly approver: Approver;
}

export interface Option {
  readonly choice: Choice;
  readonly label: string;
}

/** Who asks. A wrapper of an earlier version says none of it. */
export interface Asker {
  readonly client?: string | undefined;
  readonly project?: string | undefined;
  readonly conversation?: string | undefined;
  readonly runId?: string | undefined;
}

/** The part of a prompt that decides which answers it takes. */
export interface Stakes extends Asker {
  readonly tool: string;
  readonly ruleIds: readonly string[];
  /** How the tool's definition changed, as the lines of a diff. */
  readonly changes: readonly string[];
  /** What a yes for the conversation or run would cover: each a target and its rule. */
  readonly covers?: readonly string[];
}

export const PLACES: Readonly<Record<Approver, string>> = {
  client: "in the client's prompt",
  terminal: 'on the terminal',
  command: 'with "portcullis approvals"',
  dashboard: 'in the dashboard',
};
const NAMED_ON_A_BUTTON = 3;
const LONGEST_NAME = 120;

/** The answers that a request takes, each with all that it does. */
export function optionsOf(prompt: Stakes): Option[] {
  const deny = { choice: 'deny', label: 'Deny' } as const;
  if (prompt.changes.length > 0)
    return [{ choice: 'once', label: 'Allow, and accept the new definition for good' }, deny];
  const once = { choice: 'once', label: 'Allow once' } as const;
  const covers = coversOf(prompt);
  if (covers.length === 0) return [once, deny];
  const named = covers.slice(0, NAMED_ON_A_BUTTON).map((line) => shorten(printable(line), LONGEST_NAME));
  const more = covers.length > named.length ? ` and ${covers.length - named.length} more` : '';
  return [once, { choice: 'run', label: `Allow for this ${spanOf(prompt)}: ${named.join(', ')}${more}` }, deny];
}

/** A wrapper of an earlier version knows no targets. */
export function coversOf({ covers, tool, ruleIds }: Stakes): readonly string[] {
  return covers ?? [`every call of ${tool} (${ruleIds.join(', ')})`];
}

export function spanOf({ conversation }: Asker): 'conversation' | 'run' {
  return conversation === undefined ? 'run' : 'conversation';
}

export function describeAsker({ client, project, conversation, runId }: Asker): string {
  const span = conversation === undefined ? runId && `, run ${runId}` : `, conversation ${conversation}`;
  return printable(`${client ?? 'an unnamed client'}${project ? ` in ${project}` : ''}${span ?? ''}`);
}

/** Completes "It was ...". */
export function describeAnswer({ choice, approver }: Answer): string {
  return `${choice === 'deny' ? 'denied' : 'allowed'} ${PLACES[approver]}`;
}
