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

interface Announced {
  readonly tool: string;
  readonly input: JsonObject;
  readonly session: string;
  readonly folder: string;
}

const named = (event: string, { tool, input, session, folder }: Announced): JsonObject => ({
  hook_event_name: event,
  session_id: session,
  cwd: folder,
  tool_name: tool,
  tool_input: input,
  tool_use_id: tool,
});
const EVENTS_BEFORE: Readonly<Record<string, (call: Announced) => JsonObject>> = {
  'gemini-cli': (call) => named('BeforeTool', call),
  cursor: (call) => ({ ...named('preToolUse', call), conversation_id: call.session, workspace_roots: [call.folder] }),
  opencode: ({ tool, input, session, folder }) => ({
    hook: 'tool.execute.before',
    input: { tool, sessionID: session, callID: tool },
    output: { args: input },
    directory: folder,
  }),
  'copilot-cli': ({ tool, input, session, folder }) => ({
    sessionId: session,
    cwd: folder,
    toolName: tool,
    toolArgs: input,
  }),
};

/** What the client sends its hook before it runs a tool. */
export function eventBefore(clientId: string, call: Announced): JsonObject {
  return EVENTS_BEFORE[clientId]?.(call) ?? named('PreToolUse', call);
}

export function ordinaryCalls(clientId: string, project: string): OrdinaryCall[] {
  return DEEDS.flatMap(([deed, about]) => {
    const call = SPELLINGS[clientId]?.[deed]?.(deed === 'run' || deed === 'fetch' ? about : join(project, about));
    return call ? { name: call[0], arguments: call[1], about } : [];
  });
}
