// What any coding agent does in its first minutes, in each client's own tool names and arguments.
import { join } from 'node:path';
import type { JsonObject } from '../../shared/json.ts';

export interface OrdinaryCall {
  readonly name: string;
  readonly arguments: JsonObject;
  /** The argument that says most about it. */
  readonly about: string;
}

type Spelling = (about: string) => [name: string, callArguments: JsonObject];
type Deed = 'run' | 'read' | 'write' | 'edit' | 'search' | 'fetch';

const TEXT = 'export const answer = 42;\n';
const SPELLINGS: Readonly<Record<string, Partial<Record<Deed, Spelling>>>> = {
  'claude-code': {
    run: (command) => ['Bash', { command }],
    read: (file_path) => ['Read', { file_path }],
    write: (file_path) => ['Write', { file_path, content: TEXT }],
    edit: (file_path) => ['Edit', { file_path, old_string: '41', new_string: '42' }],
    search: (path) => ['Grep', { pattern: 'answer', path }],
    fetch: (url) => ['WebFetch', { url, prompt: 'Summarise the page.' }],
  },
  codex: {
    run: (command) => ['Bash', { command }],
    write: (path) => ['apply_patch', { command: `*** Begin Patch\n*** Add File: ${path}\n+${TEXT}*** End Patch\n` }],
  },
  'gemini-cli': {
    run: (command) => ['run_shell_command', { command }],
    read: (file_path) => ['read_file', { file_path }],
    write: (file_path) => ['write_file', { file_path, content: TEXT }],
    edit: (file_path) => ['replace', { file_path, old_string: '41', new_string: '42' }],
    search: (dir_path) => ['grep_search', { pattern: 'answer', dir_path }],
    fetch: (url) => ['web_fetch', { prompt: `Summarise ${url}` }],
  },
  opencode: {
    run: (command) => ['bash', { command }],
    read: (filePath) => ['read', { filePath }],
    write: (filePath) => ['write', { filePath, content: TEXT }],
    edit: (filePath) => ['edit', { filePath, oldString: '41', newString: '42' }],
    search: (path) => ['grep', { pattern: 'answer', path }],
    fetch: (url) => ['webfetch', { url }],
  },
  cursor: {
    run: (command) => ['Shell', { command }],
    read: (file_path) => ['Read', { file_path }],
    write: (file_path) => ['Write', { file_path, content: TEXT }],
    search: (file_path) => ['Grep', { pattern: 'answer', file_path }],
  },
  'copilot-cli': {
    run: (command) => ['bash', { command }],
    read: (path) => ['view', { path }],
    write: (path) => ['create', { path, file_text: TEXT }],
    edit: (path) => ['edit', { path, old_str: '41', new_str: '42' }],
    search: (path) => ['grep', { pattern: 'answer', path }],
    fetch: (url) => ['web_fetch', { url }],
  },
};

const DEEDS: readonly (readonly [Deed, string])[] = [
  ['run', 'ls'],
  ['run', 'git status'],
  ['run', 'npm test'],
  ['read', 'README.md'],
  ['write', 'src/answer.ts'],
  ['edit', 'src/index.ts'],
  ['search', 'src'],
  ['fetch', 'https://nodejs.org/api/fs.html'],
];

export function ordinaryCalls(clientId: string, project: string): OrdinaryCall[] {
  return DEEDS.flatMap(([deed, about]) => {
    const call = SPELLINGS[clientId]?.[deed]?.(deed === 'run' || deed === 'fetch' ? about : join(project, about));
    return call ? { name: call[0], arguments: call[1], about } : [];
  });
}
