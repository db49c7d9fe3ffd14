// Every client that takes a hook: where ours goes, and how it is spelled there.
import type { JsonObject } from '../../shared/json.ts';

export type Moment = 'before' | 'after' | 'prompt';
/** With `powershell-pipe`, the client writes the line behind a `|` of its own. */
export type Shell = 'sh' | 'powershell' | 'powershell-pipe';

export interface HookClient {
  readonly id: string;
  readonly title: string;
  /** Below the user's home. The client counts as installed where it exists. */
  readonly folder: string;
  /** The variable that moves the folder, and the way from its value to the folder. */
  readonly movedBy?: readonly [variable: string, below: string];
  readonly file: string;
  /** Left out where the file is a plugin, and all ours. */
  readonly settings?: HookSettings;
  /** It skips a hook until the person has trusted it, and keeps that in this file. */
  readonly trustFile?: string;
  /** Known from its maker's documentation alone. */
  readonly isUntried?: true;
}

/** A JSON file whose `hooks` holds a list for each event. */
export interface HookSettings {
  readonly events: Readonly<Record<string, Moment>>;
  /** The matcher for every tool. With one, the list holds groups of handlers; without, the handlers themselves. */
  readonly everyTool?: string;
  /** What the file needs beside `hooks`. */
  readonly requires?: JsonObject;
  /** What makes the client pass over the file and go on unguarded. Trailing commas count as comments. */
  readonly ignoredWith: readonly ('mark' | 'comments')[];
  readonly windowsShell: Shell;
  handler(line: string, use: Use): JsonObject;
}

export interface Use {
  readonly moment: Moment;
  readonly shell: Shell;
  readonly failsClosed: boolean;
}

/** The hook gives up by itself before this, since most clients run a call whose hook timed out. */
export const TIMEOUT_SECONDS = 300;

const blockingHandler = (command: string, { failsClosed }: Use): JsonObject => ({
  type: 'command',
  command,
  timeout: TIMEOUT_SECONDS,
  ...(failsClosed && { onFailure: 'block' }),
});

export const HOOK_CLIENTS: readonly HookClient[] = [
  {
    id: 'claude-code',
    title: 'Claude Code',
    folder: '.claude',
    movedBy: ['CLAUDE_CONFIG_DIR', ''],
    file: 'settings.json',
    settings: {
      events: { PreToolUse: 'before', PostToolUse: 'after', PostToolUseFailure: 'after', UserPromptSubmit: 'prompt' },
      everyTool: '*',
      ignoredWith: ['comments'],
      // Git Bash.
      windowsShell: 'sh',
      handler: blockingHandler,
    },
  },
  {
    id: 'codex',
    title: 'Codex CLI',
    folder: '.codex',
    movedBy: ['CODEX_HOME', ''],
    file: 'hooks.json',
    trustFile: 'config.toml',
    settings: {
      events: { PreToolUse: 'before', PostToolUse: 'after', UserPromptSubmit: 'prompt' },
      everyTool: '.*',
      ignoredWith: ['mark', 'comments'],
      windowsShell: 'powershell',
      handler: blockingHandler,
    },
  },
  {
    id: 'gemini-cli',
    title: 'Gemini CLI',
    folder: '.gemini',
    movedBy: ['GEMINI_CLI_HOME', '.gemini'],
    file: 'settings.json',
    settings: {
      events: { BeforeTool: 'before', AfterTool: 'after', BeforeAgent: 'prompt' },
      everyTool: '.*',
      ignoredWith: [],
      windowsShell: 'powershell',
      // Without a name it shows the whole line at every call.
      handler: (command) => ({ name: 'portcullis', type: 'command', command, timeout: TIMEOUT_SECONDS * 1000 }),
    },
  },
  {
    id: 'opencode',
    title: 'opencode',
    folder: '.config/opencode',
    movedBy: ['XDG_CONFIG_HOME', 'opencode'],
    file: 'plugins/portcullis.js',
  },
  {
    id: 'cursor',
    title: 'Cursor',
    folder: '.cursor',
    file: 'hooks.json',
    isUntried: true,
    settings: {
      events: { preToolUse: 'before', postToolUse: 'after', postToolUseFailure: 'after', beforeSubmitPrompt: 'prompt' },
      requires: { version: 1 },
      ignoredWith: [],
      windowsShell: 'powershell-pipe',
      handler: (command, { moment, failsClosed }) => ({
        command,
        timeout: TIMEOUT_SECONDS,
        ...(failsClosed && moment === 'before' && { failClosed: true }),
      }),
    },
  },
  {
    id: 'copilot-cli',
    title: 'Copilot CLI',
    folder: '.copilot',
    movedBy: ['COPILOT_HOME', ''],
    file: 'hooks/portcullis.json',
    isUntried: true,
    settings: {
      events: {
        preToolUse: 'before',
        postToolUse: 'after',
        postToolUseFailure: 'after',
        userPromptSubmitted: 'prompt',
      },
      requires: { version: 1 },
      ignoredWith: ['mark', 'comments'],
      windowsShell: 'powershell',
      handler: (line, { shell }) => ({
        type: 'command',
        [shell === 'sh' ? 'bash' : 'powershell']: line,
        timeoutSec: TIMEOUT_SECONDS,
      }),
    },
  },
];
