import { homedir } from 'node:os';
import { realLocation } from './locations.ts';
import { expandHome } from './paths.ts';

/** Where a client's file or folder really is, and the place below `~` that it stands for. */
export type MovedPlace = readonly [real: string, usual: string];

/** The variables that move a client's settings, each with the place that it names when it is not set. */
export const CLIENT_VARIABLES: Readonly<Record<string, string>> = {
  CLAUDE_CONFIG_DIR: '~/.claude',
  CODEX_HOME: '~/.codex',
  COPILOT_HOME: '~/.copilot',
  CURSOR_CONFIG_DIR: '~/.cursor',
  GEMINI_CLI_HOME: '~',
  GEMINI_CLI_SYSTEM_SETTINGS_PATH: '~/.gemini/settings.json',
  OPENCODE_CONFIG: '~/.config/opencode/opencode.json',
  OPENCODE_CONFIG_DIR: '~/.config/opencode',
  XDG_CONFIG_HOME: '~/.config',
};

/** People keep these among their dotfiles, and link to them. */
const OFTEN_LINKED = `
  ~/.claude ~/.claude/settings.json ~/.codex ~/.codex/config.toml ~/.codex/hooks.json ~/.gemini ~/.gemini/settings.json
  ~/.config/opencode ~/.config/opencode/opencode.json ~/.config/opencode/plugins ~/.copilot ~/.copilot/hooks
  ~/.copilot/settings.json ~/.cursor ~/.cursor/hooks.json`;

/** The clients' settings that a variable or a link has put somewhere else. */
export function findMovedPlaces(environment: NodeJS.ProcessEnv, userHome: string = homedir()): MovedPlace[] {
  const home = realLocation(userHome);
  return OFTEN_LINKED.trim()
    .split(/\s+/)
    .flatMap((usual) => {
      const moved = Object.entries(CLIENT_VARIABLES).flatMap(([name, start]) => {
        const isMoved = environment[name] && `${usual}/`.startsWith(start === '~' ? '~/.gemini/' : `${start}/`);
        return isMoved ? environment[name] + usual.slice(start.length) : [];
      });
      return [usual, ...moved].map((path): MovedPlace => [realLocation(expandHome(path, home)), usual]);
    })
    .filter(([real, usual]) => real !== expandHome(usual, home));
}
