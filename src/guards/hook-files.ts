import { alternatives } from './places.ts';

// Every path here is in the form that `comparable` gives, and stands for all that is below it.

interface ClientFolder {
  /** Its names, in a home or in a project. */
  readonly names: string;
  /** The files in it that install hooks or plugins, or switch them off. */
  readonly settings: string;
  /** What the client loads and runs from it. Another hook or plugin can change a call after ours has judged it. */
  readonly code: string;
  /** It is mostly about other things, so removing it says nothing about hooks. */
  readonly isShared?: boolean;
}

/** Managed settings lie in the system's folders, which `system-change` covers. */
const CLIENT_FOLDERS: readonly ClientFolder[] = [
  {
    names: '.claude',
    settings: 'settings.json settings.local.json remote-settings.json',
    code: 'hooks plugins skills/*/.claude-plugin skills/*/hooks/hooks.json shell-snapshots session-env',
  },
  { names: '.codex', settings: 'config.toml *.config.toml hooks.json', code: 'hooks plugins' },
  { names: '.gemini', settings: 'settings.json trustedfolders.json trusted_hooks.json', code: 'hooks extensions' },
  {
    names: '.opencode .config/opencode',
    settings: 'opencode.json opencode.jsonc config.json package.json',
    code: 'plugin plugins tool tools',
  },
  { names: '.cursor', settings: 'hooks.json', code: 'hooks plugins' },
  { names: '.copilot', settings: 'settings.json config.json hooks/*.json', code: 'hooks installed-plugins extensions' },
  {
    names: '.github',
    settings: 'copilot/settings.json copilot/settings.local.json hooks/*.json',
    code: 'hooks extensions',
    isShared: true,
  },
];

/** The files that hold our hook and nothing else. */
export const OWN_HOOK_FILES = ['~/.config/opencode/plugins/portcullis.js', '~/.copilot/hooks/portcullis.json'];

/** People keep a second account in a folder such as `~/.claude-work`. This is the ending, in a path from the home. */
export const SECOND_ACCOUNT = /(?<=^\/\.(claude|codex))[-_][^/]+/;

/** Files that are edited every day, each with the text by which it would come to be about hooks. */
export const MAY_HOLD_HOOKS: readonly (readonly [file: RegExp, text: RegExp])[] = [
  [/\/\.(claude|copilot|github)\/(agents|skills|commands)\/.*\.md$/, /(^|[\n'"+]|\\n)hooks["']? ?:/],
  [/\/(\.vscode|user(\/profiles\/[^/]+)?)\/settings\.json$|\.code-workspace$/, /chat\.[\w.]{0,32}hook/i],
];

let patterns: Readonly<Record<'settings' | 'code' | 'folder', RegExp>> | undefined;

/** What the path is to some client, if anything. */
export function hookRoleOf(path: string): 'settings' | 'code' | 'folder' | undefined {
  patterns ??= {
    settings: new RegExp(`/(${rowsOf('settings')}|opencode\\.jsonc?)$`),
    code: new RegExp(`/(${rowsOf('code')})(/|$)`),
    folder: new RegExp(
      `/(${CLIENT_FOLDERS.flatMap(({ names, isShared }) => (isShared ? [] : anyOf(names))).join('|')})$`,
    ),
  };
  if (patterns.settings.test(path)) return 'settings';
  // A plugin keeps its data beside its code.
  if (patterns.code.test(path)) return path.includes('/plugins/data/') ? undefined : 'code';
  return patterns.folder.test(path) ? 'folder' : undefined;
}

function rowsOf(column: 'settings' | 'code'): string {
  return CLIENT_FOLDERS.map((row) => `(${anyOf(row.names)})/(${anyOf(row[column])})`).join('|');
}

function anyOf(names: string): string {
  return alternatives(names.split(' '));
}
