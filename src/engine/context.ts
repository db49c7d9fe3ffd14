// What a run knew about a call besides its arguments. The log keeps it, so that the call can be decided again.
import { gistOf } from '../facts/effects/description.ts';
import type { PolicyOverrides } from '../policy/policy.ts';
import { at, isObject, listOf } from '../shared/json.ts';
import { JUDGE_PROVIDERS, MODES } from '../shared/types.ts';

/** What flags and the environment said about the policy. */
export interface PolicyChoice extends Pick<PolicyOverrides, 'mode' | 'profile' | 'root' | 'judgeProvider'> {
  readonly config?: string | undefined;
}

export interface CallContext extends PolicyChoice {
  readonly workingDirectory: string;
  /** The folders on the server's command line, then the client's roots. */
  readonly folders: readonly string[];
  /** Where a client's own tool ran. */
  readonly currentFolder?: string | undefined;
  readonly isRemote?: boolean | undefined;
  readonly description?: string | undefined;
  readonly inputSchema?: unknown;
  readonly annotations?: unknown;
  /** The log had no room for all of the schema. */
  readonly truncated?: boolean;
}

/** The keywords of a schema that `facts/` reads, besides those that nest. */
const KEYWORDS = ['type', 'format', 'enum', 'description'];
const DESCRIPTION_LENGTH = 400;

export function describeContext(run: CallContext, definition: unknown): CallContext {
  const { workingDirectory, folders, currentFolder, config, mode, profile, root, judgeProvider } = run;
  const destructiveHint = at(definition, 'annotations', 'destructiveHint') === true;
  return {
    ...{ workingDirectory, folders, currentFolder, config, mode, profile, root, judgeProvider },
    isRemote: run.isRemote || undefined,
    description: gistOf(at(definition, 'description')),
    inputSchema: essenceOf(at(definition, 'inputSchema')),
    annotations: destructiveHint ? { destructiveHint } : undefined,
  };
}

/** Undefined for anything that is no context. A file given to `replay` may hold anything. */
export function parseContext(value: unknown): CallContext | undefined {
  if (!isObject(value) || typeof value.workingDirectory !== 'string') return undefined;
  const text = (member: unknown): string | undefined => (typeof member === 'string' ? member : undefined);
  return {
    workingDirectory: value.workingDirectory,
    folders: listOf(value.folders).flatMap((folder) => text(folder) ?? []),
    currentFolder: text(value.currentFolder),
    isRemote: value.isRemote === true,
    config: text(value.config),
    mode: MODES.find((mode) => mode === value.mode),
    profile: text(value.profile),
    root: text(value.root),
    judgeProvider: JUDGE_PROVIDERS.find((provider) => provider === value.judgeProvider),
    description: text(value.description),
    inputSchema: value.inputSchema,
    annotations: value.annotations,
    truncated: value.truncated === true,
  };
}

function essenceOf(schema: unknown): unknown {
  if (!isObject(schema)) return undefined;
  const { description, properties, items } = schema;
  const members = isObject(properties) ? Object.entries(properties) : undefined;
  return {
    ...Object.fromEntries(KEYWORDS.map((keyword) => [keyword, schema[keyword]])),
    ...(typeof description === 'string' && { description: description.slice(0, DESCRIPTION_LENGTH) }),
    properties: members && Object.fromEntries(members.map(([name, member]) => [name, essenceOf(member) ?? {}])),
    items: essenceOf(items),
  };
}
