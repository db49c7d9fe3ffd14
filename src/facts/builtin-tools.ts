// The clients' own tools, each as the plain tool that does the same. One table serves all clients: where two use a
// name, they mean the same by it, and Cursor and VS Code send their own names to Claude Code's hook.

import { expandBraces } from '../shared/glob.ts';
import { isObject, type JsonObject } from '../shared/json.ts';
import type { Category } from '../shared/types.ts';
import { byWord, isOneOf } from './words.ts';

export interface PlainCall {
  readonly name: string;
  readonly arguments: unknown;
  /** It only keeps the client's own books, as a to-do list does. */
  readonly keepsBooks?: boolean;
  /** Where the plain tool's name would suggest others. */
  readonly categories?: readonly Category[] | undefined;
}

interface Kind {
  /** The plain tool. */
  readonly as: string;
  readonly names: string;
  readonly categories?: readonly Category[];
  /** An argument that is not named here keeps its name, and is read as any tool's is. */
  readonly renamed?: Readonly<Record<string, string>>;
  readonly complete?: (given: JsonObject, name: string, client: string | undefined) => JsonObject;
}

const BOOKKEEPING = 'keep_books';
const MAX_FILTERS = 256;
const ADDRESS_IN_TEXT = /\b[a-z][a-z\d+.-]{1,15}:\/\/\S+/gi;

export const KINDS: readonly Kind[] = [
  {
    as: 'run_command',
    names: `Bash Monitor bash run_shell_command exec_command shell shell_command Shell run_in_terminal send_to_terminal`,
    renamed: { dir_path: 'cwd', explanation: 'description' },
  },
  { as: 'run_command', names: 'create_and_run_task', renamed: { workspaceFolder: 'cwd', task: 'step' } },
  {
    as: 'run_command',
    names: 'write_bash write_stdin',
    renamed: { input: 'command', chars: 'command' },
    // With nothing to type, it only waits for output.
    complete: (given) => ({ command: '', ...given }),
  },
  { as: 'run_powershell', names: 'PowerShell powershell write_powershell', renamed: { input: 'command' } },
  { as: 'read_file', names: 'Read NotebookRead LSP read read_file view_image lsp view' },
  { as: 'read_file', names: 'read_many_files', renamed: { include: 'paths' } },
  { as: 'list_directory', names: 'Glob LS glob list list_directory list_dir file_search' },
  {
    as: 'grep',
    names: 'Grep grep grep_search search_file_content rg',
    renamed: {
      dir_path: 'path',
      file_path: 'path',
      paths: 'path',
      query: 'pattern',
      includePattern: 'filter',
      glob: 'filter',
      include: 'filter',
      include_pattern: 'filter',
    },
    complete: withSearchedFiles,
  },
  { as: 'write_file', names: 'Write write write_file create create_file' },
  { as: 'create_directory', names: 'create_directory' },
  { as: 'delete_file', names: 'Delete' },
  {
    as: 'edit_file',
    names: `Edit MultiEdit NotebookEdit edit multiedit replace StrReplace replace_string_in_file
      multi_replace_string_in_file insert_edit_into_file edit_notebook_file`,
    renamed: { new_source: 'content', code: 'content', newCode: 'content', instruction: 'description' },
  },
  {
    as: 'apply_patch',
    names: 'apply_patch patch ApplyPatch',
    renamed: { input: 'patch', command: 'patch', patchText: 'patch' },
    categories: ['write'],
  },
  { as: 'fetch', names: 'WebFetch webfetch fetch_webpage' },
  { as: 'fetch', names: 'web_fetch', complete: withAddressesInPrompt },
  { as: 'web_search', names: 'WebSearch websearch codesearch google_web_search web_search' },
  {
    as: 'delegate',
    names: `Agent Task SendMessage task invoke_agent spawn_agent send_input collaborationspawn_agent
      collaborationsend_message collaborationfollowup_task write_agent runSubagent`,
    renamed: { to: 'topic' },
  },
  {
    as: BOOKKEEPING,
    names: `TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop BashOutput KillShell ToolSearch
      EnterPlanMode ExitPlanMode AskUserQuestion StructuredOutput CronList TeamDelete ListMcpResourcesTool
      update_plan get_goal create_goal update_goal tool_search request_user_input wait_agent close_agent
      collaborationwait_agent collaborationlist_agents list_mcp_resources list_mcp_resource_templates
      write_todos complete_task ask_user enter_plan_mode exit_plan_mode update_topic
      todowrite todoread question plan_enter plan_exit
      update_todo report_intent session_sql session_store_sql read_bash stop_bash list_bash read_agent list_agents
      manage_todo_list get_terminal_output get_task_output`,
  },
];

const kindOf = byWord(KINDS.map((kind) => [kind.names, kind]));

/** Undefined for a tool that the table does not know. */
export function readBuiltInCall(name: string, given: unknown, client?: string): PlainCall | undefined {
  const kind = kindOf(name);
  if (!kind) return undefined;
  if (kind.as === BOOKKEEPING) return { name: kind.as, arguments: {}, keepsBooks: true, categories: [] };
  if (kind.as === 'apply_patch' && typeof given === 'string') return readBuiltInCall(name, { patch: given });
  if (!isObject(given)) return { name: kind.as, arguments: given };
  const plain = new Map(Object.entries(given));
  for (const [from, to] of Object.entries(kind.renamed ?? {})) {
    if (!plain.has(from)) continue;
    // An argument that the client ignores must not stand in for the one that it uses, so both are read.
    plain.set(to, plain.has(to) ? [plain.get(from), plain.get(to)].flat() : plain.get(from));
    plain.delete(from);
  }
  const renamed = Object.fromEntries(plain);
  // Cursor's search shows itself by this argument also where it calls Claude Code's hook.
  const sender = 'file_path' in given ? 'cursor' : client;
  return { name: kind.as, arguments: kind.complete?.(renamed, name, sender) ?? renamed, categories: kind.categories };
}

/** A search prints the lines of the files that its filter names, in its folder or else where it runs. */
function withSearchedFiles(given: JsonObject, name: string, client: string | undefined): JsonObject {
  // The others have no modes, and ignore an argument that names one.
  const listsByDefault = client === 'copilot' || (name === 'Grep' && client !== 'cursor');
  // Gemini CLI's and VS Code's ignore case.
  const case_sensitive = given.case_sensitive ?? isOneOf(name, 'Grep grep rg');
  const folders = textsOf(given.path || '.');
  const filters = textsOf(given.filter)
    .flatMap((filter) => expandBraces(filter, MAX_FILTERS) ?? filter)
    .flatMap((filter) => filter.split(/[\s,]+/))
    .filter((filter) => filter !== '' && !filter.startsWith('!'))
    // The least that `.env*` matches.
    .map((filter) => filter.replace(/(?<=\w)\*$/, ''));
  const asksForLines = !listsByDefault || (given.output_mode ?? 'content') === 'content';
  const files = asksForLines ? folders.flatMap((folder) => filters.map((filter) => `${folder}/${filter}`)) : [];
  const mode = listsByDefault ? (given.output_mode ?? 'files_with_matches') : 'content';
  return { ...given, case_sensitive, output_mode: mode, path: [...folders, ...files] };
}

function withAddressesInPrompt(given: JsonObject): JsonObject {
  const addresses = textsOf(given.prompt).flatMap((prompt) => prompt.match(ADDRESS_IN_TEXT) ?? []);
  return { ...given, url: [...textsOf(given.url), ...addresses.map(withoutPunctuation)] };
}

/** What ends the sentence or closes a bracket would otherwise be read as part of the host. */
function withoutPunctuation(address: string): string {
  return address.replace(/[)>"'`.,;:!?]{1,8}$/, '');
}

function textsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}
