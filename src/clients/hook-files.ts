// Where each client keeps our hook. The hook loads this for its messages, so it imports no parser.
import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { HOOK_CLIENTS, type HookClient } from './hooks/table.ts';
import type { Machine } from './locations.ts';

export function hookFileOf(clientId: string, machine: Machine): string {
  const client = HOOK_CLIENTS.find(({ id }) => id === clientId);
  if (!client) throw new Error(`${clientId} takes no hook`);
  return join(hookFolderOf(client, machine), client.file);
}

export function isOnMachine(client: HookClient, machine: Machine): boolean {
  return existsSync(hookFolderOf(client, machine) + sep);
}

export function hookFolderOf({ folder, movedBy }: HookClient, machine: Machine): string {
  const moved = movedBy && machine.environment[movedBy[0]];
  return moved ? resolve(machine.workingDirectory, moved, movedBy[1]) : join(machine.userHome, folder);
}
