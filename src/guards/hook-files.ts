import { PathTable } from './path-table.ts';

// Every path here is in the form that `comparable` gives, and stands for all that is below it.

/** The files that install a client's hooks or plugins, or switch them off. `system-change` covers managed settings. */
const SETTINGS = new PathTable(`
  .claude/settings.json, .claude/settings.local.json, .claude/remote-settings.json, .codex/config.toml,
  .codex/*.config.toml, .codex/hooks.json, .gemini/settings.json, .gemini/trustedfolders.json,
  .gemini/trusted_hooks.json, .opencode/config.json, .opencode/package.json, .config/opencode/config.json,
  .config/opencode/package.json, .cursor/hooks.json, .copilot/settings.json,
  .copilot/config.json, .copilot/hooks/*.json, .github/copilot/settings.json, .github/copilot/settings.local.json,
  .github/hooks/*.json, opencode.json, opencode.jsonc`);
/** What a client loads and runs. Another hook or plugin can change a call after ours has judged it. */
const CODE = new PathTable(`
  .claude/hooks, .claude/plugins, .claude/skills/*/.claude-plugin, .claude/skills/*/hooks/hooks.json,
  .claude/shell-snapshots, .claude/session-env, .codex/hooks, .codex/plugins, .gemini/hooks, .gemini/extensions,
  .opencode/plugin, .opencode/plugins, .opencode/tool, .opencode/tools, .config/opencode/plugin,
  .config/opencode/plugins, .config/opencode/tool, .config/opencode/tools, .cursor/hooks, .cursor/plugins,
  .copilot/hooks, .copilot/installed-plugins, .copilot/extensions, .github/hooks, .github/extensions`);
/** `.github` is mostly about other things, so removing it says nothing about hooks. */
const FOLDERS = new PathTable('.claude, .codex, .gemini, .opencode, .config/opencode, .cursor, .copilot');

/** The files that hold our hook and nothing else. */
export const OWN_HOOK_FILES = ['~/.config/opencode/plugins/portcullis.js', '~/.copilot/hooks/portcullis.json'];

/** People keep a second account in a folder such as `~/.claude-work`. This is the ending, in a path from the home. */
export const SECOND_ACCOUNT = /(?<=^\/\.(claude|codex))[-_][^/]+/;

/** Files that are edited every day, each with the text by which it would come to be about hooks. */
export const MAY_HOLD_HOOKS: readonly (readonly [file: RegExp, text: RegExp])[] = [
  [/\/\.(claude|copilot|github)\/(agents|skills|commands)\/.*\.md$/, /(^|[\n'"+]|\\n)hooks["']? ?:/],
  [/\/(\.vscode|user(\/profiles\/[^/]+)?)\/settings\.json$|\.code-workspace$/, /chat\.[\w.]{0,32}hook/i],
];

/** What the path is to some client, if anything. */
export function hookRoleOf(path: string): 'settings' | 'code' | 'folder' | undefined {
  if (SETTINGS.names(path)) return 'settings';
  // A plugin keeps its data beside its code.
  if (CODE.holds(path)) return path.includes('/plugins/data/') ? undefined : 'code';
  return FOLDERS.names(path) ? 'folder' : undefined;
}
