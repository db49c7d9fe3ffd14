import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../shared/errors.ts';
import { readTextFile } from '../shared/text-file.ts';
import { DEFAULT_POLICY } from './default-policy.ts';

export interface PolicyLookup {
  readonly home: string;
  readonly workingDirectory: string;
  /** `--config` or `MCP_POLICY_PATH`, made absolute. */
  readonly named: string | undefined;
  /** A file that may only tighten, whatever else is in force. */
  readonly stranger?: string | undefined;
  readonly isTrusted: (path: string, text: string) => boolean;
  /** Where the home has no policy yet, the default is used without being written. */
  readonly readOnly?: boolean;
}

export interface PolicyText {
  readonly path: string;
  readonly text: string;
  readonly trusted: boolean;
}

/** Many tools have a `policies.yaml`, so it is ours only if it has profiles by name. */
const PROJECT_FILES: Readonly<Record<string, RegExp>> = {
  'portcullis.yaml': /^/,
  'rampart.yaml': /^/,
  'seatbelt.config.json': /^/,
  'policies.yaml': /(^|^\{[\s\S]*?[\s,]|^\{)["']?profiles["']?\s*:(?!\s*[-[])/m,
};

/** The files in force, the one whose settings count first. */
export function findPolicyTexts(lookup: PolicyLookup, onMissing: 'create' | 'fail'): PolicyText[] {
  const texts = findOwnTexts(lookup, onMissing);
  const { stranger } = lookup;
  if (stranger === undefined || texts.some(({ path }) => path === stranger)) return texts;
  return [...texts, { ...readRequired(stranger), trusted: false }];
}

function findOwnTexts(lookup: PolicyLookup, onMissing: 'create' | 'fail'): PolicyText[] {
  if (lookup.named !== undefined) return [readRequired(lookup.named)];
  const project = findProjectFiles(lookup.workingDirectory).map(({ path, text }) => ({
    path,
    text,
    trusted: lookup.isTrusted(path, text),
  }));
  const strangers = project.filter((file) => !file.trusted);
  if (strangers.length < project.length) return [...project.filter((file) => file.trusted), ...strangers];
  const path = join(lookup.home, 'policy.yaml');
  if (onMissing === 'fail') return [readRequired(path), ...strangers];
  const text = readTextFile(path) ?? (lookup.readOnly ? DEFAULT_POLICY : writeDefault(lookup.home, path));
  return [{ path, text, trusted: true }, ...strangers];
}

export function findProjectFiles(folder: string): Omit<PolicyText, 'trusted'>[] {
  return Object.entries(PROJECT_FILES).flatMap(([name, mark]) => {
    const path = join(folder, name);
    const text = readTextFile(path);
    return text !== undefined && mark.test(text) ? [{ path, text }] : [];
  });
}

function readRequired(path: string): PolicyText {
  const text = readTextFile(path);
  if (text === undefined) throw new UserError(`${path}: there is no such policy file.`);
  return { path, text, trusted: true };
}

function writeDefault(home: string, path: string): string {
  // Whole or not at all: an empty policy would load, and allow more.
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(draft, DEFAULT_POLICY, { mode: 0o600 });
    linkSync(draft, path);
  } catch {
    // Another wrapper was first, or the home cannot be written, which the log will report. The text is the same.
  }
  if (existsSync(draft)) rmSync(draft);
  return DEFAULT_POLICY;
}
