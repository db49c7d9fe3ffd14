// Which words start Portcullis in a given file.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { goesThroughCmd, isOneWordInCmd } from './cmd-words.ts';
import { isInstalled, PORTABLE_LAUNCHER } from './launcher.ts';
import type { Location, Machine } from './locations.ts';

export interface Launching {
  readonly machine: Machine;
  readonly platform: NodeJS.Platform;
  /** This run's own full paths. */
  readonly launcher: readonly string[];
}

export function launcherFor(file: Location, { machine, platform, launcher }: Launching): readonly string[] {
  if (file.scope === 'project') return PORTABLE_LAUNCHER;
  const fallsApart = goesThroughCmd(file.clients[0], platform) && !launcher.every(isOneWordInCmd);
  return (fallsApart || isSynced(file)) && isInstalled(machine) ? PORTABLE_LAUNCHER : launcher;
}

/** VS Code's Settings Sync, which copies the file to the person's other machines, keeps its state in `User/sync`. */
export function isSynced({ path, clients }: Location): boolean {
  const [, userFolder] = /^(.*[\\/]User)[\\/](profiles[\\/][^\\/]+[\\/])?mcp\.json$/.exec(path) ?? [];
  return clients[0].id === 'vscode' && userFolder !== undefined && existsSync(join(userFolder, 'sync'));
}
